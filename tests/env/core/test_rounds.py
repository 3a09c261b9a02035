"""Settings, rounds and observations, against values worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, InputError, Rounds, split_observation

SMALL = GameConfig(attributes=2, values=(2, 3), distractors=1, vocab_size=3)
ARRAYS = {
    "objects": [[1, 2], [0, 1]],
    "relevance": [[False, True], [True, True]],
    "candidates": [[[1, 0], [0, 2]], [[0, 1], [1, 1]]],
}


def test_sizes_follow_the_settings():
    config = GameConfig()
    assert (config.num_symbols, config.num_positions, config.num_candidates) == (16, 3, 11)
    assert (config.num_features, config.world) == (12, "D(3,4)")
    larger = replace(config, attributes=4, values=8)
    assert (larger.num_symbols, larger.num_positions, larger.num_features) == (28, 4, 32)
    unequal = GameConfig(values=np.array([5, 4, 12]), vocab_factor=1, max_length=np.int64(9))
    assert unequal == GameConfig(values=[5, 4, 12], vocab_factor=1, max_length=9)
    assert (unequal.num_symbols, unequal.num_positions, unequal.world) == (14, 9, "D(3,5x4x12)")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("attributes", value) for value in (0, 2.5, "3", None, True, 10**9)],
        *[("values", value) for value in (1, [4, 4], [4, 1, 4], [4, [4], 4], 4.0, "4", 10**30)],
        ("distractors", 0),
        ("distractor_sampling", "random"),
        ("vocab_size", 1),
        ("vocab_factor", 0),
        ("max_length", 0),
        ("fixed_length", "yes"),
        ("samples_per_level", 0),
    ],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"^{name} "):
        GameConfig(**{name: value})


def test_the_constructor_finds_targets_concepts_and_levels():
    rounds = Rounds(SMALL, **ARRAYS)
    assert rounds.targets.tolist() == [1, 0]
    assert rounds.concepts.tolist() == [[-1, 2], [0, 1]]
    assert rounds.levels.tolist() == [1, 2]
    for index in (1, -1, [1], slice(1, None), rounds.levels == 2):
        assert rounds[index].candidates.tolist() == ARRAYS["candidates"][1:]
    assert len(rounds[[]]) == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"candidates": [[[1, 0], [0, 2]], [[1, 0], [1, 1]]]}, "Round 1 has no instance"),
        ({"candidates": [[[1, 2], [0, 2]], [[0, 1], [1, 1]]]}, "Round 0 has more than one"),
        ({"candidates": [[[1, 2]], [[0, 1]]]}, r"candidates must have shape \(2, 2, 2\)"),
        ({"relevance": [[0, 0], [1, 1]]}, "Round 0 has no relevant attribute"),
        ({"relevance": [[0, 1], [2, 1]]}, "Round 1 has relevance outside"),
        ({"objects": [[1, 2], [256, 1]]}, "Round 1 has objects outside"),
        ({"objects": [[-1, 2], [0, 1]]}, "Round 0 has objects outside"),
        ({"objects": [[1, 2], [0]]}, "objects cannot be read as an array"),
        ({"objects": [[1, 2], [0.5, 1]]}, "objects must hold integers"),
        ({"targets": [1, 1]}, "Round 1 has a target that is not the instance"),
    ],
)
def test_rounds_that_break_the_rules_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Rounds(SMALL, **ARRAYS | changes)


def test_observations_are_laid_out_as_documented():
    env = hrg_env.env(rounds=Rounds(SMALL, **ARRAYS)[0])
    env.reset()
    concept, candidates = [0, 1, 0, 0, 1, 0, 1], [0, 1, 1, 0, 0, 1, 0, 0, 0, 1]
    for symbol, message, turn in [
        (None, [0, 0, 0, 0, 0, 0], [1, 0]),
        (2, [0, 0, 1, 0, 0, 0], [1, 0]),
        (0, [0, 0, 1, 1, 0, 0], [0, 1]),
    ]:
        if symbol is not None:
            env.step(symbol)
        assert env.observe("sender_0").tolist() == concept + message + turn
        assert env.observe("receiver_0").tolist() == message + candidates + turn
        assert env.state().tolist() == concept + message + candidates + turn

    parts = split_observation(SMALL, np.broadcast_to(env.state(), (4, 7, 25)))
    assert {name: part[3, 6].tolist() for name, part in parts.items()} == {
        "object": [0, 1, 0, 0, 1],
        "relevance": [0, 1],
        "message": [[0, 0, 1], [1, 0, 0]],
        "candidates": [[0, 1, 1, 0, 0], [1, 0, 0, 0, 1]],
        "turn": [0, 1],
    }
    assert list(split_observation(SMALL, env.last()[0])) == ["message", "candidates", "turn"]
    with pytest.raises(InputError, match="width 25 is not from this D"):
        split_observation(GameConfig(), env.state())
