from dataclasses import replace

import pytest

from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_training.algorithms import parts
from hrg_training.algorithms.algorithm import fingerprint
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.benchmark import Task
from hrg_training.loop.trainer import Trainer
from hrg_training.settings.presets import resolve

DATA = make_dataset(GameConfig(attributes=2))


@pytest.mark.parametrize(
    ("name", "given", "method"),
    [
        ("gumbel", "gradients", {"algorithm": "gumbel"}),
        ("reinforce", "labels", {"algorithm": "reinforce"}),
        ("reinforce-reward", "reward", {"algorithm": "reinforce", "reward_only": True}),
    ],
)
def test_the_trainer_plays_what_the_task_counts(name, given, method, monkeypatch):
    played, runs, loss, train = [], [], Trainer._loss, parts.train

    def counting_loss(self, pair, batch, step):
        played.append(len(batch))
        return loss(self, pair, batch, step)

    monkeypatch.setattr(Trainer, "_loss", counting_loss)
    monkeypatch.setattr(parts, "train", lambda *a, **k: runs.append(train(*a, **k)) or runs[0])
    [algorithm] = find_algorithms([name])
    preset = resolve(DATA.config, method)
    task = Task(DATA.train, 10 * preset.batch_size + 1, labels=given != "reward")
    pair = algorithm.train(task, 0, learning_rate_factor=2, entropy_factor=4)
    assert sum(played) == task.rounds_played == task.budget - 1
    settings = runs[0].settings
    assert (algorithm.given, settings.algorithm) == (given, method["algorithm"])
    assert settings.reward_only == (given == "reward")
    assert (settings.learning_rate, settings.entropy_penalty) == (2 * 0.01, 0)  # as released
    assert settings.entropy_bonus == 4 * preset.entropy_bonus > 0
    assert len(evaluate(*pair, DATA.test).hits) == len(DATA.test)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(InputError, match=r"gumbel, reinforce, reinforce-reward, .*ppmi"):
        find_algorithms(["gumble"])


def test_a_built_in_algorithm_keeps_the_fingerprint_of_its_stored_results():
    """Even a renamed variable in its function would have users' fits made anew."""
    released = {
        "gumbel": "5ff89b29d876a43b",
        "reinforce": "eda6991dbb851efc",
        "reinforce-reward": "0e4e9a901585b215",
        "lookup": "abe62d3ce8fe4bae",
        "compression": "e903cd3860bbd35d",
        "ppmi": "f568e399ca211696",
        "svd": "05cf69b0539d6321",
        "sgns": "44c93b0c6e673e3c",
        "glove": "5cf8dbd0b5e7d201",
        "neural": "732ed51dedf00529",
    }
    found = find_algorithms(released)
    assert {a.name: fingerprint(replace(a, version="")) for a in found} == released
