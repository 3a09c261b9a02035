"""Ease of teaching, on languages whose structure is known."""

from collections import Counter

import numpy as np
import pytest

import hrg_env
from hrg_env import InputError
from hrg_env.evaluation import read_language
from hrg_env.policies import ScriptedSender
from hrg_training.baselines import ease_of_teaching
from hrg_training.baselines.teaching import _permuted, as_reconstruction


def spoken(language, **settings):
    game = hrg_env.GameConfig(**settings)
    rounds = hrg_env.deal(game, 1000, np.random.default_rng(0))
    return rounds, ScriptedSender(game, language).messages(rounds.concepts)


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction"])
def test_a_compositional_language_is_easier_and_a_holistic_one_is_not(game):
    explicit, holistic = (
        ease_of_teaching(*spoken(language, game=game), receivers=2, steps=40)
        for language in ("explicit", "holistic")
    )
    assert explicit.ease == pytest.approx(explicit.accuracy - explicit.permuted_accuracy)
    assert explicit.ease > 0.2
    assert abs(holistic.ease) < 0.06


def test_the_control_keeps_one_message_for_each_concept_and_all_messages():
    rounds, messages = spoken("explicit")
    permuted = _permuted(rounds, messages, np.random.default_rng(0))
    pairs = set(zip(map(tuple, rounds.concepts), map(tuple, permuted), strict=True))
    assert Counter(message for _, message in pairs) == Counter(set(map(tuple, messages)))
    assert np.mean(np.all(permuted == messages, axis=1)) < 0.1


def test_a_file_becomes_rounds_with_small_numbers():
    table = {"a": [90, 210, -1], "b": ["x", "y", "y"], "message": ["0 70", "70", "5 0"]}
    rounds, messages = as_reconstruction(read_language(table, fixed_length=True), True)
    assert rounds.concepts.tolist() == [[-1, 1], [0, 0], [1, 1]]
    assert messages.tolist() == [[2, 1], [1, 3], [3, 0]]


def test_a_seed_repeats_and_bad_arguments_are_refused():
    given = spoken("explicit", attributes=2)
    assert len({ease_of_teaching(*given, receivers=2, steps=3, seed=s) for s in (0, 0, 1)}) == 2
    with pytest.raises(InputError, match="receivers must be at least 2"):
        ease_of_teaching(*given, receivers=1)
    with pytest.raises(InputError, match="must have shape"):
        ease_of_teaching(given[0], given[1][:5])
