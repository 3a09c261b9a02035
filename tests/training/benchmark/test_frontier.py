"""The suite `frontier`, its entrants, and the results that ship with it."""

import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import torch

from hrg_agents import ReceiverPolicy, SenderPolicy
from hrg_env import GameConfig, evaluate, make_dataset
from hrg_training.algorithms.algorithm import fingerprint, trials_of
from hrg_training.algorithms.entrants import ALGORITHMS
from hrg_training.algorithms.entrants.episodes import play_episodes, replay
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.benchmark import Task
from hrg_training.benchmark.results import REFERENCE, Entry, Results, load_results, shipped_results
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.summary import Summary, summarize
from hrg_training.benchmark.task_rounds import checksum, rounds_of

SUITE = load_suite("frontier")
SECOND = Path(__file__).with_name("data") / "frontier_second_seeds.jsonl"
EXAMPLE = Path(__file__).parents[3] / "examples" / "my_entrant.py"
NETWORKS = feedforward(hidden_size=16, layer_norm=True, attention="gate")
STALE = "The shipped results are out of date: run benchmarks/frontier.py frontier."


@pytest.fixture(scope="module")
def shipped():
    results = shipped_results(SUITE)
    assert results, STALE
    return results


def rows_of(results):
    return {row.entry.name: row for league in Summary(results).leagues for row in league.rows}


def test_the_shipped_results_are_those_of_this_suite_and_these_entrants(shipped):
    assert shipped.checksum == SUITE.checksum == checksum(SUITE), STALE
    rounds_of.cache_clear()
    stored = {
        name: (entry.fingerprint, entry.trials)
        for name, entry in shipped.entries.items()
        if entry.given != REFERENCE
    }
    now = {n: (fingerprint(a), trials_of(a, SUITE.trials)) for n, a in ALGORITHMS.items()}
    assert stored == now, STALE
    assert {len(trials) for _, trials in now.values()} == {SUITE.trials}  # all tuned equally
    assert fingerprint(replace(ALGORITHMS["ppo"], version="next")) != stored["ppo"][0]


def test_the_suite_leaves_room_and_every_task_can_be_solved(shipped):
    rows = rows_of(shipped).values()
    for row in rows:
        assert 0 < row.estimate.value < 0.8
    for task, (floor, scripted) in Summary(shipped).rule.bounds.items():
        means = [row.on([task]).estimate.value for row in rows if task in row.tasks]
        assert min(means) < 0.95
        assert max(means) > 0.1
        assert floor < 0.51
        assert scripted > (0.95 if task == "Noise" else 0.999)


def test_entrants_that_are_told_apart_keep_their_order_on_other_seeds(shipped):
    second = load_results(SECOND)
    assert second.entries == shipped.entries
    assert not set(second.suite.seeds) & set(SUITE.seeds)
    again, apart = rows_of(second), 0
    for league in Summary(shipped).leagues:
        tasks = league.task_sets[0]
        for better, worse in combinations(league.rows, 2):
            if better.on(tasks).estimate.low > worse.on(tasks).estimate.high:
                apart += 1
                first, last = (again[row.entry.name].on(tasks) for row in (better, worse))
                assert first.estimate.value > last.estimate.value
    assert apart >= 3


def test_our_results_stand_beside_a_users_on_the_same_rounds_only(shipped):
    def names(suite, rounds):
        results = Results(suite, rounds)
        results.declare(Entry("ppo", "reward"))
        leagues = summarize(results).to_dict()["leagues"].values()
        return {row["algorithm"]: row["shipped"] for league in leagues for row in league["rows"]}

    ours = {name: True for name in ALGORITHMS if name != "ppo"}
    assert names(SUITE, SUITE.checksum) == ours | {"ppo": False, "ppo (shipped)": True}
    assert names(SUITE, "other rounds") == {"ppo": False}
    assert names(replace(SUITE, seeds=(7,)), SUITE.checksum) == {"ppo": False}
    assert names(load_suite("frontier-smoke"), SUITE.checksum) == {"ppo": False}


@pytest.mark.parametrize("name", [*ALGORITHMS, f"{EXAMPLE}:my_entrant"], ids=lambda n: n[-16:])
def test_an_entrant_learns_and_plays_every_game(name, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    [entrant] = find_algorithms([name])

    def train(game, budget):
        data = make_dataset(game)
        task = Task(data.train, budget, labels=entrant.given != "reward")
        [sender], [receiver] = entrant.train(task, 0)
        assert task.rounds_played == budget
        return evaluate(sender, receiver, data.validation)

    small = {"attributes": 1, "distractors": 1, "samples_per_level": 200}
    played = train(GameConfig(**small, fixed_length=True, max_length=2), 10_240)
    assert played.accuracy > played.shuffled_accuracy + 0.25
    for game in ("hierarchical", "reconstruction", "concept"):  # with messages that may end
        first, again = (train(GameConfig(game=game, attributes=2, noise=0.1), 64) for _ in "12")
        assert np.array_equal(first.messages, again.messages)
        assert np.array_equal(first.choices, again.choices)


def test_replaying_gives_the_probabilities_that_the_policies_have():
    game = GameConfig(attributes=2, vocab_size=3)
    env, (sender, receiver) = Task(make_dataset(game).train, 80).batched_env(40), NETWORKS(game)
    env.reset(seed=0)
    episodes, as_played = play_episodes(env, sender, receiver)
    assert torch.allclose(as_played, replay(game, sender, receiver, episodes)[0], atol=1e-5)

    env.reset(seed=0)
    rows, message = np.arange(40), np.ones(40)
    for symbols in episodes.said.argmax(-1).numpy().T:
        chances = SenderPolicy(sender, game).probabilities(env.observe("sender_0"))
        message *= np.where(env.speaking, chances[rows, symbols], 1)
        env.say(symbols)
    answer = ReceiverPolicy(receiver, game).probabilities(env.observe("receiver_0"))
    expected = np.stack([message, answer[rows, episodes.answers]], 1)
    assert as_played.exp().numpy() == pytest.approx(expected, abs=1e-5)


def test_only_the_pair_that_plays_learns():
    game = GameConfig(attributes=2)
    task = Task(make_dataset(game).train, 64, labels=True, pairs=[(0, 0), (0, 1), (1, 1)])
    learners = Learners(task, 0, NETWORKS, learning_rate=0.1, weight_decay=0.3, anneal=False)
    networks = [policy.network for role in learners.policies() for policy in role]
    for _ in task.batches(8):
        before = [next(network.parameters()).clone() for network in networks]
        learners.learn(sum(next(network.parameters()).sum() for network in learners.playing))
        moved = [
            not torch.equal(w, next(n.parameters())) for w, n in zip(before, networks, strict=True)
        ]
        assert np.flatnonzero(moved).tolist() == [task.pair[0], 2 + task.pair[1]]
