"""The blocks of `results.json`: how well a pair plays, and what language it speaks."""

from collections.abc import Mapping
from typing import Any

from hrg_env import Played, Rounds
from hrg_env.evaluation import analyze
from hrg_env.game.rounds import Ints


def accuracy_blocks(played: Mapping[str, Played]) -> dict[str, Any]:
    """The accuracies of each split that was `played`, and the game's further scores."""
    blocks: dict[str, Any] = {
        "accuracy": {split: p.accuracy for split, p in played.items()},
        "shuffled_accuracy": {split: p.shuffled_accuracy for split, p in played.items()},
        "gap_interval": {split: list(p.gap_interval) for split, p in played.items()},
        "accuracy_by_level": {split: _by_level(p) for split, p in played.items()},
    }
    ours = {split: p.measures for split, p in played.items()}
    if ours["train"]:
        shuffled = {split: p.shuffled_measures for split, p in played.items()}
        blocks["measures"] = {
            name: {
                "value": {split: ours[split][name] for split in played},
                "shuffled": {split: shuffled[split][name] for split in played},
            }
            for name in ours["train"]
        }
    return blocks


def _by_level(played: Played) -> list[float | None]:
    found = played.accuracy_by_level
    return [found.get(level) for level in range(1, played.rounds.config.attributes + 1)]


def language_block(rounds: Rounds, messages: Ints, *, as_paper: bool = False) -> dict[str, Any]:
    """A language block of `results.json`, for the training `rounds` and their messages [N, L]."""
    convention: Any = "paper" if as_paper else "default"
    analysis = analyze(
        rounds.concepts,
        messages,
        convention,
        vocab_size=rounds.config.num_symbols,
        fixed_length=rounds.config.fixed_length,
    )
    decoding = "sampled" if as_paper else "greedy"
    return {"split": "train", "decoding": decoding, "convention": convention, **analysis.to_dict()}
