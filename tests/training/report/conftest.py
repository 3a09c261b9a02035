from dataclasses import asdict

import numpy as np
import pytest

from hrg_env import Dataset, GameConfig, deal
from hrg_env.evaluation import analyze
from hrg_env.policies import ScriptedSender
from hrg_training import Run, TrainConfig
from hrg_training.settings.games import game_to_json


@pytest.fixture(scope="session")
def made_up_run():
    """Makes a run without training: the explicit language, with noise in `language_paper` only."""

    def make(game=None, seed=0, accuracy=0.9, epochs=3, rounds=150, own=None, **settings):
        game, rng = game or GameConfig(), np.random.default_rng(seed)
        train = deal(game, rounds, rng)
        messages = ScriptedSender(game).messages(train.concepts)
        noise = rng.integers(game.num_symbols, size=messages.shape)
        sampled = np.where(rng.random(messages.shape) < 0.2, noise, messages)
        splits = ["train", "validation", "test"][: 2 if settings.get("holdout") == "none" else 3]
        results = {
            "accuracy": {split: accuracy - 0.1 * i for i, split in enumerate(splits)},
            "shuffled_accuracy": dict.fromkeys(splits, 0.111),
            "epochs": epochs,
            "steps": 10 * epochs,
            "train_seconds": 1.0,
        }
        for block, said, convention in [
            ("language", messages, "default"),
            ("language_paper", sampled, "paper"),
        ]:
            scores = analyze(train.concepts, said, convention, vocab_size=game.num_symbols)
            results[block] = scores.to_dict()
        return Run(
            config={
                "game": game_to_json(game),
                "training": asdict(TrainConfig(**settings)),
                "seed": seed,
                "data_seed": seed,
                "own": own or {},
            },
            data=Dataset(train, train[:20], train[:20]),
            messages=messages,
            metrics=[
                {"epoch": epoch, "steps": 10 * epoch}
                | {"validation_accuracy": accuracy * (epoch / epochs) ** 0.3}
                for epoch in range(1, epochs + 1)
            ],
            results=results,
            folder=None,
        )

    return make


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of two briefly trained runs."""
    from hrg_training import train_seeds

    folder = tmp_path_factory.mktemp("trained")
    game = GameConfig(attributes=2, values=3)
    options = {"epochs": 4, "analyze_every": 2, "workers": 1, "progress": False}
    train_seeds(game, seeds=[0, 1], out=folder, device="cpu", **options)
    return folder
