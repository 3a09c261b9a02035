import sys

import pytest
import torch
from safetensors.torch import load_file

import hrg_training
from hrg_env import GameConfig
from hrg_training.cli import main

GAME = {"attributes": 2, "values": 3, "distractors": 3, "samples_per_level": 4}
SMALL = {"preset": "paper", "hidden_size": 8, "device": "cpu"}


@pytest.fixture(scope="session")
def game():
    """A world of 72 rounds: 42 to train on, in two batches of unequal size."""
    return GameConfig(**GAME)


@pytest.fixture(scope="session")
def train(game):
    """`hrg_training.train` at a tiny size. With `seeds`, it trains them in this process."""

    def tiny(game=game, **options):
        small = {**SMALL, "progress": False} | ({} if "steps" in options else {"epochs": 3})
        if all({role, f"{role}_policy"} & set(options) for role in ("sender", "receiver")):
            del small["hidden_size"]
        if "seeds" in options:
            return hrg_training.train_seeds(game, **small | {"workers": 1} | options)
        return hrg_training.train(game, **small | options)

    return tiny


@pytest.fixture(scope="session")
def tiny_flags():
    """The same tiny run, as flags of `hrg train`."""
    settings = GAME | SMALL | {"epochs": 3, "workers": 1}
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


@pytest.fixture
def pretend_gpu(monkeypatch):
    """Our code finds a GPU. PyTorch's own does not, as a CUDA build would then ask for a driver."""
    real = torch.cuda.is_available

    def is_available():
        return sys._getframe(1).f_globals["__name__"].startswith("hrg_") or real()

    monkeypatch.setattr(torch.cuda, "is_available", is_available)


@pytest.fixture
def hrg_train(capsys, tmp_path, monkeypatch):
    """Run `hrg train` in an empty folder, for its exit code, standard output and error."""
    monkeypatch.chdir(tmp_path)

    def command(*flags):
        try:
            code = main(["train", *map(str, flags)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def same_weights():
    """Whether two networks, or two runs' agents, are equal bit for bit."""

    def weights(owner):
        networks = [owner] if isinstance(owner, torch.nn.Module) else [owner.sender, owner.receiver]
        return [weight for network in networks for weight in network.state_dict().values()]

    return lambda a, b: all(torch.equal(x, y) for x, y in zip(weights(a), weights(b), strict=True))


@pytest.fixture(scope="session")
def contents():
    """All that a run's folder holds but its clock, in a form that `==` compares bit for bit."""

    def read(folder):
        run = hrg_training.load_run(folder)
        tensors = load_file(run.folder / "checkpoint.safetensors")
        del tensors["train_seconds"], run.results["train_seconds"]
        return {
            "files": sorted(path.name for path in run.folder.iterdir()),
            "checkpoint": {name: tensor.numpy().tobytes() for name, tensor in tensors.items()},
            "condition": {k: v for k, v in run.condition.items() if k != "own_callback"},
            "metrics": run.metrics,
            "results": run.results,
            "messages": run.messages.tolist(),
        }

    return read
