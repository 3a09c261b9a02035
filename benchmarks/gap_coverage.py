"""How often the gap's 95% interval is wrong, in simulated tests on held-out units.

A scripted receiver hears a sender that knows each held-out unit with some probability, and
otherwise says the message of a random held-out unit. Knowing none, it has no gap, and the lower
end should be above 0 in 2.5% of the trials at most. Otherwise the true gap is the mean over all
trials, which the interval should cover in 95%. `Copies` is `samples_per_level`.

    python benchmarks/gap_coverage.py [TRIALS]
"""

import sys
from dataclasses import replace

import numpy as np

from hrg_env import GameConfig, make_dataset
from hrg_env.core.protocol import game_of, rewards_of
from hrg_env.play.gap import gap_interval, interval_over_rounds, units_of
from hrg_env.play.policy_turns import choose
from hrg_env.policies import scripted_pair

KNOWN = (0.1, 0.5, 0.9, 1.0)  # the probabilities that the sender knows a unit
COPIES = (1, 10, 50)


def four_objects(rounds):
    """A user's holdout."""
    return (rounds.objects[:, :2] == 0).all(axis=1)


def cases():
    """By name: a game, its holdout, and the kind of unit that the sender knows or not."""
    hierarchical = GameConfig(distractor_sampling="symmetric")
    games = {
        "hierarchical": hierarchical,
        "reconstruction": GameConfig(game="reconstruction"),
        "concept": GameConfig(game="concept", game_size=3),
    }
    found = {
        f"{name}, {holdout}": (game, holdout, kind)
        for name, game in games.items()
        for holdout in game_of(game).holdouts
        for kind in ["objects" if holdout in ("objects", "unseen") else "concepts"]
        if holdout != "none"
    }
    features = GameConfig(features=np.random.default_rng(0).normal(size=(60, 5)), vocab_size=62)
    return found | {
        "whole objects": (replace(hierarchical, levels=(3,)), "objects", "objects"),
        "a function, 4 objects": (hierarchical, four_objects, "objects"),
        "features, 60 items": (features, "objects", "objects"),
    }


class Simulation:
    """The test rounds of one case, and what each earns with the message of each unit."""

    def __init__(self, game, holdout, kind, copies, seed=0):
        self.rng = np.random.default_rng(seed)
        game = replace(game, samples_per_level=copies)
        self.rounds = rounds = make_dataset(game, holdout, seed).test
        self.units = units_of(rounds)
        self.unit = self.units[kind]
        sender, receiver = scripted_pair(game)

        def earned(said):
            return rewards_of(rounds, choose(receiver, rounds, said, self.rng))

        self.borrowed = np.stack(
            [earned(self._said_for(unit, kind, sender)) for unit in range(self.unit.max() + 1)]
        )

    def _said_for(self, unit, kind, sender):
        """[N, L] the messages if the sender takes every round's unit for this one."""
        rounds, first = self.rounds, np.argmax(self.unit == unit)
        if kind == "objects":
            return sender.messages(np.where(rounds.relevance, rounds.objects[first], -1))
        return sender.messages(rounds.concepts[[first]]).repeat(len(rounds), axis=0)

    def gains(self, known):
        """[N] one trial's rewards, minus those with the units' messages shuffled among rounds."""
        rng, size, rows = self.rng, len(self.borrowed), np.arange(len(self.rounds))
        # Drawn by its share of the rounds, as in the shuffle, so that knowing none gives no gap.
        lenders = rng.choice(self.unit, size)
        taken_for = np.where(rng.random(size) < known, np.arange(size), lenders)[self.unit]
        return self.borrowed[taken_for, rows] - self.borrowed[rng.permutation(taken_for), rows]

    def false_alarms(self, trials):
        """How often the lower end is above 0 without a gap: over units, and over rounds."""
        gains = (self.gains(0) for _ in range(trials))
        lows = [(gap_interval(g, self.units)[0], interval_over_rounds(g)[0]) for g in gains]
        return np.mean(np.array(lows) > 0, axis=0)

    def coverage(self, known, trials):
        gains = (self.gains(known) for _ in range(trials))
        gaps, lows, highs = np.array([(g.mean(), *gap_interval(g, self.units)) for g in gains]).T
        return np.mean((lows <= gaps.mean()) & (gaps.mean() <= highs))


def main(trials=2_000):
    print("| Case | Copies | Units | Above 0 | Above 0, over rounds | Least coverage |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, case in cases().items():
        for copies in COPIES:
            simulation = Simulation(*case, copies)
            ours, over_rounds = simulation.false_alarms(trials)
            coverage = min(simulation.coverage(known, trials) for known in KNOWN)
            figures = f"{ours:.1%} | {over_rounds:.1%} | {coverage:.1%}"
            print(f"| {name} | {copies} | {len(simulation.borrowed)} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
