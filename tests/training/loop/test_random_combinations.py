"""Random combinations of all choices: each trains, loads, resumes and reports, or says why not.

`HRG_COMBINATIONS=100 pytest ...` draws more than the usual dozen.
"""

import os
import random

import numpy as np
import pytest
from own_games import Asked

from hrg_env import GameConfig, InputError
from hrg_training import load_run
from hrg_training.report import write_report

TABLE = {"coat": [*"aaabbcc"], "home": [*"xyzxyyz"]}
VECTORS = np.random.default_rng(0).normal(size=(7, 5))
GRID = {"attributes": 2, "values": 3}
NEED_ATTRIBUTES = ("reconstruction", "concept", "task-and-talk")
GAME_CHOICES = [
    [
        {"game": game}
        for game in ("hierarchical", "reconstruction", "concept", "task-and-talk", Asked())
    ],
    [
        GRID,
        GRID | {"frequencies": "zipf"},
        GRID | {"pixels": True},
        {"objects": TABLE},
        {"objects": TABLE, "frequencies": range(1, 8)},
        {"objects": TABLE, "features": VECTORS},
        {"features": VECTORS},
    ],
    [
        {},
        {"noise": 0.2},
        {"erasure": 0.2},
        {"symbol_cost": 0.1},
        {"fixed_length": True, "erasure": 0.2},
    ],
    [
        {},
        {"exchanges": 2},
        {"exchanges": 2, "reply_length": 0},
        {"first_speaker": "receiver", "reply_length": 2, "reply_vocab_size": 3},
    ],
]
TRAINING_CHOICES = [
    [
        {},
        {"senders": 2, "receivers": 2},
        {"generations": 2, "new_learner": "both", "imitation_steps": 1},
        {"freeze": "sender"},
    ],
    [
        {},
        {"straight_through": True},
        {"algorithm": "reinforce"},
        {"algorithm": "reinforce", "reward_only": True},
    ],
    [{"cell": cell} for cell in ("none", "gru", "lstm", "rnn", "transformer")],
]


def drawn(choices, rng):
    return {name: value for options in choices for name, value in rng.choice(options).items()}


def interrupt(epoch):
    if epoch.number == 2:
        raise ZeroDivisionError


@pytest.mark.parametrize("seed", range(int(os.environ.get("HRG_COMBINATIONS", "12"))))
def test_a_random_combination(train, tmp_path, seed):
    rng = random.Random(seed)
    settings, options = drawn(GAME_CHOICES, rng), drawn(TRAINING_CHOICES, rng)
    if "features" in settings and "objects" not in settings and settings["game"] in NEED_ATTRIBUTES:
        with pytest.raises(InputError, match=r"add objects|asks for two attributes"):
            GameConfig(**settings)
        return
    game = GameConfig(**settings, samples_per_level=2)
    options |= {"preset": "fast", "epochs": 2, "out": tmp_path}
    with pytest.raises(ZeroDivisionError):
        train(game, **options, callback=interrupt)
    with pytest.warns(UserWarning, match="changes its callback"):
        run = train(game, **options, callback=lambda epoch: None, resume=True)
    stored = load_run(tmp_path, game=game)
    assert stored.results == run.results
    assert stored.transcript(0) == run.transcript(0)
    write_report(stored, tmp_path / "page.html")
    assert f"{run.results['accuracy']['train']:.3f}" in (tmp_path / "page.html").read_text("utf-8")
