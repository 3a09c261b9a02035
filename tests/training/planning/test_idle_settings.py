"""A setting that changes nothing gets one warning, and a setting that changes something none."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

from hrg_env import GameConfig
from hrg_env.policies import scripted_pair
from hrg_training import sweep

REINFORCE, FROZEN, FIXED = {"algorithm": "reinforce"}, {"freeze": "sender"}, {"fixed_length": True}
POLICY = {"sender_policy": "scripted"}
REBORN = {"generations": 2, "new_learner": "sender"}
ITEMS = {"attributes": 3, "values": 4, "features": np.eye(9)}


@pytest.fixture
def trained(train, game):
    """The weights of a tiny run under these settings, and its warnings of idle ones."""

    def run(settings):
        of_game = {k: v for k, v in settings.items() if k in GameConfig.__dataclass_fields__}
        config = replace(game, **of_game)
        options = {k: v for k, v in settings.items() if k not in of_game}
        if "sender_policy" in options:
            options["sender_policy"] = scripted_pair(config)[0]
        with warnings.catch_warnings(record=True, action="always") as raised:
            weights = train(config, **{"epochs": 2, **options})._weights
        said = [str(each.message) for each in raised if "changes nothing" in str(each.message)]
        return np.concatenate([w.numpy().ravel() for w in weights.values()]), said

    return run


@pytest.mark.parametrize(
    ("name", "value", "others", "idle"),
    [
        ("length_cost", 0.5, FIXED, True),
        ("length_cost", 0.5, FIXED | REINFORCE, True),
        ("length_cost", 0.5, FROZEN, True),
        ("length_cost", 0.5, FROZEN | REINFORCE | {"reward_only": True}, True),
        ("length_cost", 0.5, {"freeze": "receiver"}, False),
        ("symbol_cost", 0.5, FIXED, True),
        ("symbol_cost", 0.5, FIXED | REINFORCE, True),
        ("symbol_cost", 0.5, POLICY, True),
        ("symbol_cost", 0.5, {}, False),
        ("length_cost_power", 2, {"symbol_cost": 0.5}, True),
        ("length_cost_power", 2, FIXED | {"length_cost": 0.5}, True),
        ("length_cost_power", 2, {"length_cost": 0.5}, False),
        ("imitation_rounds", 2, REBORN, True),
        ("imitation_rounds", 2, REBORN | {"imitation_steps": 2}, False),
        ("vocab_factor", 5, {"vocab_size": 7}, True),
        ("vocab_factor", 5, ITEMS, True),
        ("vocab_factor", 5, {}, False),
        ("entropy_bonus", 0.5, FROZEN, True),
        ("entropy_bonus", 0.5, POLICY | REINFORCE, True),
        ("entropy_bonus", 0.5, FROZEN | REINFORCE | {"reward_only": True}, False),
        ("entropy_penalty", 0.5, FROZEN, True),
        ("layer_norm", True, {"cell": "transformer"}, True),
        ("layer_norm", True, {}, False),
        ("sender_speeds", [2], FROZEN, True),
        ("receiver_speeds", [2], {"freeze": "receiver"}, True),
        ("receiver_speeds", [2], FROZEN, False),
        ("temperature", 5, POLICY, True),
        ("temperature", 5, FROZEN, False),
        ("straight_through", True, POLICY, True),
        ("temperature_decay", 0.5, {"temperature": 0.4}, True),
        ("temperature_decay", 0.5, {}, False),
        ("min_temperature", 1.4, {"temperature_decay": 1}, True),
        ("min_temperature", 1.4, {"temperature_decay": 0.5}, False),
    ],
)
def test_a_setting_is_warned_of_if_the_weights_are_the_same_without_it(
    trained, name, value, others, idle
):
    (plain, before), (weights, after) = trained(others), trained({**others, name: value})
    # A cost that is the same for all messages still changes how REINFORCE's rewards are rounded.
    assert (plain.shape == weights.shape and np.allclose(plain, weights, atol=1e-5)) == idle
    assert [text.split()[0] for text in after if text not in before] == [name] * idle


@pytest.mark.parametrize("settings", [FIXED, FROZEN, {"cell": "transformer"}, {"length_cost": 0}])
def test_a_presets_own_values_get_no_warning(trained, settings):
    _, said = trained({"preset": "concise", **settings})
    assert said == []


def test_the_command_warns_once_and_not_when_it_resumes(hrg_train, tiny_flags):
    flags = [*tiny_flags, "--fixed-length", "--length-cost=0.1", "--out=a", "--seeds", 0, 1]
    code, _, said = hrg_train(*flags)
    assert (code, said.count("length_cost changes nothing")) == (0, 1)
    code, _, said = hrg_train("--resume", "--out=a", "--seeds", 0, 1, 2, "--workers=1")
    assert (code, said.count("changes nothing")) == (0, 0)


@pytest.mark.usefixtures("no_workers")
def test_a_sweep_warns_once(game, tmp_path):
    options = {"steps": 1, "out": tmp_path, "workers": 1, "progress": False, **FROZEN}
    with pytest.warns(UserWarning, match="entropy_bonus changes nothing") as raised:
        sweep(game, {"entropy_bonus": [0.3, 0.4]}, **options)
    assert len(raised) == 1
