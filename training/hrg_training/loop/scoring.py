"""How well a pair plays, and what language it speaks. Scoring draws on no stream of the run's."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from hrg_agents import Batch, categorical, greedy, gumbel_noise, play, relaxed
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.record import unroll
from hrg_env import Policy, Rounds, evaluate
from hrg_env.evaluation import analyze
from hrg_env.game.rounds import Ints

_BLOCK = {"cpu": 512, "cuda": 16_384}  # rounds at a time


@torch.no_grad()
def greedy_accuracy(sender: nn.Module, receiver: nn.Module, rounds: DeviceRounds) -> float:
    """The mean reward when both agents take their likeliest action."""
    hits = sum(play(sender, receiver, batch, greedy).hits.sum().item() for batch in _blocks(rounds))
    return hits / len(rounds)


def accuracies(
    sender: Policy, receiver: Policy, splits: Mapping[str, Rounds]
) -> tuple[dict[str, Any], Ints]:
    """The accuracy blocks of `results.json`, and the messages [N, L] for the training rounds."""
    played = {name: evaluate(sender, receiver, rounds) for name, rounds in splits.items() if rounds}
    blocks: dict[str, Any] = {
        "accuracy": {name: p.accuracy for name, p in played.items()},
        "shuffled_accuracy": {name: p.shuffled_accuracy for name, p in played.items()},
        "accuracy_by_level": {
            name: [p.accuracy_by_level.get(i + 1) for i in range(p.rounds.config.attributes)]
            for name, p in played.items()
        },
    }
    if names := played["train"].measures:
        ours = {split: p.measures for split, p in played.items()}
        shuffled = {split: p.shuffled_measures for split, p in played.items()}
        blocks["measures"] = {
            name: {
                "value": {split: ours[split][name] for split in played},
                "shuffled": {split: shuffled[split][name] for split in played},
            }
            for name in names
        }
    return blocks, played["train"].messages


@torch.no_grad()
def sampled_messages(
    sender: nn.Module, rounds: DeviceRounds, temperature: float | None, generator: torch.Generator
) -> Ints:
    """[N, L] messages as the paper took them: the argmax of training's samples, at all positions.

    With a `temperature` the sender hears its own relaxed symbols, as it does in training.
    """
    messages = []
    for batch in _blocks(rounds):
        noise = gumbel_noise(batch, generator)
        sampler = categorical(noise) if temperature is None else relaxed(noise, temperature)
        messages.append(unroll(sender, batch, sampler)[1].argmax(-1).cpu().numpy())
    return np.concatenate(messages)


def language(rounds: Rounds, messages: Ints, *, as_paper: bool = False) -> dict[str, Any]:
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


def _blocks(rounds: DeviceRounds) -> Iterator[Batch]:
    size = _BLOCK[rounds.device.type]
    return (rounds[start : start + size] for start in range(0, len(rounds), size))
