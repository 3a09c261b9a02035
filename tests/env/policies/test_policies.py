"""Scripted, random and deaf policies, against messages worked by hand and known accuracies."""

import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest

from hrg_env import GameConfig, InputError, deal, evaluate
from hrg_env.play.policy_turns import choose
from hrg_env.policies import (
    DeafReceiver,
    RandomReceiver,
    RandomSender,
    ScriptedReceiver,
    ScriptedSender,
    scripted_pair,
)

LANGUAGES = ["explicit", "implicit", "holistic"]
SAMPLINGS = ["unbalanced", "balanced", "symmetric"]
D34 = GameConfig()


def dealt(size, **settings):
    return deal(GameConfig(**settings), size, np.random.default_rng(0))


def test_scripted_messages():
    concepts = [[0, 3, 1], [-1, 2, -1], [3, -1, 0]]
    assert ScriptedSender(D34).messages(concepts).tolist() == [[1, 4, 2], [5, 3, 5], [4, 5, 1]]
    implicit = ScriptedSender(D34, "implicit").messages(concepts)
    assert implicit.tolist() == [[1, 8, 10], [7, 0, 0], [4, 9, 0]]
    assert ScriptedSender(D34, unsaid=0).messages(concepts)[:, 0].tolist() == [5, 5, 5]


def test_holistic_messages_are_distinct_of_full_length_and_seeded():
    config = GameConfig(vocab_size=6)  # just enough: 125 messages
    concepts = list(itertools.product(range(-1, 4), repeat=3))
    first, again, other = (
        ScriptedSender(config, "holistic", seed=seed).messages(concepts) for seed in (0, 0, 1)
    )
    assert len(np.unique(first, axis=0)) == 125
    assert first.min() == 1
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"values": (2, 7, 3), "distractor_sampling": "symmetric", "max_length": 20},
        {"fixed_length": True, "distractor_sampling": "balanced"},
        {"attributes": 1, "values": 127},
    ],
    ids=["default", "unequal", "fixed", "wide"],
)
def test_a_scripted_pair_always_wins_and_survives_nonsense(language, settings):
    rounds = dealt(500, **settings)
    sender, receiver = scripted_pair(rounds.config, language)
    played = evaluate(sender, receiver, rounds)
    assert played.accuracy == 1
    assert played.shuffled_accuracy < 0.2
    assert np.array_equal(played.messages, sender.messages(rounds.concepts))
    assert evaluate(RandomSender(rounds.config), receiver, rounds).accuracy < 0.2


def test_random_policies_are_uniform():
    played = evaluate(RandomSender(D34), RandomReceiver(D34), dealt(10_000))
    assert np.bincount(played.messages[:, 0]) / 10_000 == pytest.approx([1 / 16] * 16, abs=0.01)
    assert np.bincount(played.choices) / 10_000 == pytest.approx([1 / 11] * 11, abs=0.01)


def test_a_tie_is_broken_without_regard_to_position():
    choices = evaluate(lambda seen, rng: [0] * len(seen), ScriptedReceiver(D34), dealt(10_000))
    assert np.bincount(choices.choices) / 10_000 == pytest.approx([1 / 11] * 11, abs=0.01)


@pytest.mark.parametrize(("sampling", "accuracy"), [("unbalanced", 0.27), ("symmetric", 0.49)])
def test_what_an_unsaid_attribute_costs(sampling, accuracy):
    rounds = dealt(30_000, distractor_sampling=sampling)
    played = evaluate(*scripted_pair(rounds.config, unsaid=1), rounds[rounds.levels == 3])
    assert played.accuracy == pytest.approx(accuracy, abs=0.015)


def deaf_choices(rounds):
    silence = np.zeros((len(rounds), rounds.config.num_positions), int)
    return choose(DeafReceiver(rounds.config), rounds, silence, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("sampling", "attributes", "values", "accuracy"),
    [
        ("unbalanced", 3, 4, 0.84),
        ("unbalanced", 4, 8, 0.80),
        ("symmetric", 2, 4, 1 / 2 * 1 / 3 + 1 / 2 * 1 / 11),
        ("symmetric", 3, 4, 1 / 3 * 1 / 3 + 2 / 3 * 1 / 11),
        ("symmetric", 3, 16, 1 / 11),
    ],
)
def test_the_deaf_receivers_accuracy(sampling, attributes, values, accuracy):
    rounds = dealt(20_000, attributes=attributes, values=values, distractor_sampling=sampling)
    assert np.mean(deaf_choices(rounds) == rounds.targets) == pytest.approx(accuracy, abs=0.01)


@pytest.mark.parametrize(
    ("sampling", "values", "distractors"),
    [("unbalanced", (2, 3), 3), ("balanced", (2, 3), 3), ("symmetric", (3, 2), 3)],
)
def test_no_table_of_candidate_sets_beats_the_deaf_receiver(sampling, values, distractors):
    """In a tiny world the best pick for each set of candidates can be found by counting."""
    rounds = dealt(
        60_000, attributes=2, values=values, distractors=distractors, distractor_sampling=sampling
    )
    names = rounds.candidates @ [3, 1]
    targets = defaultdict(Counter)
    for row, target in zip(names.tolist(), rounds.targets.tolist(), strict=True):
        targets[tuple(sorted(row))][row[target]] += 1
    best = sum(max(counts.values()) for counts in targets.values()) / len(rounds)
    # The table has seen the answers, so it is a little better than any receiver can be.
    assert best - 0.01 < np.mean(deaf_choices(rounds) == rounds.targets) < best + 0.005


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_deaf_receiver_ignores_the_message(sampling):
    rounds = dealt(200, distractor_sampling=sampling)
    messages = ScriptedSender(D34).messages(rounds.concepts)
    heard = choose(DeafReceiver(rounds.config), rounds, messages, np.random.default_rng(0))
    assert np.array_equal(heard, deaf_choices(rounds))


MISTAKES = {
    "language must be one of": lambda: ScriptedSender(D34, "english"),
    "config must be a GameConfig": lambda: DeafReceiver("unbalanced"),
    "config must be a GameConfig, not 11": lambda: RandomReceiver(11),
    "unsaid must be at most 2": lambda: ScriptedSender(D34, unsaid=3),
    "concepts must be rows of 3": lambda: ScriptedSender(D34).messages([[0, 4, 0]]),
    "concepts cannot be read": lambda: ScriptedSender(D34).messages([[0, 1, 0], [1]]),
    "vocab_size of 17": lambda: ScriptedSender(GameConfig(attributes=4), "implicit"),
    "needs 125 messages": lambda: ScriptedSender(GameConfig(vocab_size=5), "holistic"),
    "limit of 20,000,000": lambda: ScriptedSender(GameConfig(attributes=10, values=10), "holistic"),
    "limit of 5,000,000": lambda: DeafReceiver(GameConfig(attributes=1000)),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named(cause):
    with pytest.raises(InputError, match=cause):
        MISTAKES[cause]()
