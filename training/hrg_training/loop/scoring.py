"""Scoring a run's networks, after each epoch and at the end. Training's streams are not touched."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from hrg_agents import Batch, categorical, greedy, gumbel_noise, play, relaxed
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.speaking import rehearse
from hrg_env import Dataset, Rounds
from hrg_env.core.config import script_of
from hrg_env.core.observations import width
from hrg_env.core.rounds import Ints
from hrg_env.evaluation.catalogue import LOGGED
from hrg_env.play.policy_turns import speak
from hrg_training.loop.population import Population
from hrg_training.loop.recording import record, write_ending
from hrg_training.planning.jobs import Job
from hrg_training.planning.limits import MOST_SCORED_ENTRIES, SCORED_AT_ONCE
from hrg_training.runs.results.accuracies import scored_rounds
from hrg_training.runs.results.languages import language_block
from hrg_training.runs.results.populations import play_in_turns, population_blocks
from hrg_training.runs.run import Run
from hrg_training.settings.agents import seeded, stream

_BLOCK = {"cpu": SCORED_AT_ONCE, "cuda": 16_384}  # rounds at a time
_VALIDATED_PAIRS = 3


@torch.no_grad()
def greedy_accuracy(sender: nn.Module, receiver: nn.Module, rounds: DeviceRounds) -> float:
    """The mean reward when both agents take their likeliest action."""
    hits = sum(play(sender, receiver, batch, greedy).hits.sum().item() for batch in _blocks(rounds))
    return hits / len(rounds)


def validate(agents: Population, rounds: DeviceRounds, epoch: int) -> float:
    """The greedy accuracy. A population's is that of a few pairs, which change each epoch."""
    count = min(len(agents.pairs), _VALIDATED_PAIRS)
    pairs = [agents.pairs[(epoch * count + i) % len(agents.pairs)] for i in range(count)]
    return sum(greedy_accuracy(*agents.pair(pair), rounds) for pair in pairs) / count


def language_scores(agents: Population, rounds: Rounds, *, chance: bool = False) -> dict[str, Any]:
    """The scores that are logged, of the first sender's greedy messages."""
    sender, receiver = agents.policies(min(agents.pairs))
    language = language_block(rounds, speak(sender, rounds, np.random.default_rng(0), receiver))
    scores = {name: language[name] for name in LOGGED}
    if chance:
        scores |= {
            f"chance_{name}": language["chance"][name]
            for name in LOGGED
            if name in language["chance"]
        }
    return scores


def generation_scores(agents: Population, data: Dataset) -> dict[str, Any]:
    """The accuracies and language scores that are logged at the end of each generation."""
    pairs, scores = [agents.policies(pair) for pair in agents.pairs], {}
    for split in ("validation", "test"):
        if rounds := data.splits[split]:
            played = play_in_turns(pairs, scored_rounds(rounds))
            scores[f"{split}_accuracy"] = played.accuracy
            scores[f"{split}_shuffled_accuracy"] = played.shuffled_accuracy
    return {**scores, **language_scores(agents, data.train, chance=True)}


@torch.no_grad()
def sampled_messages(
    sender: nn.Module,
    receiver: nn.Module,
    rounds: DeviceRounds,
    temperature: float | None,
    generator: torch.Generator,
) -> Ints:
    """[N, L] messages as the paper took them: the argmax of training's samples, at all positions.

    With a `temperature` the sender hears its own relaxed symbols, as it does in training.
    """
    # Made at once: small arrays kept between the large ones would stop freed memory from returning.
    messages, done = np.empty((len(rounds), script_of(rounds.config).message_slots), np.int64), 0
    for batch in _blocks(rounds, only_sender=not script_of(rounds.config).is_dialogue):
        noise = gumbel_noise(batch, generator)
        sampler = categorical(noise) if temperature is None else relaxed(noise, temperature)
        symbols = rehearse(sender, receiver, batch, sampler).sent.argmax(-1)
        messages[done : done + len(batch)] = symbols.cpu().numpy()
        done += len(batch)
    return messages


def _blocks(rounds: DeviceRounds, *, only_sender: bool = False) -> Iterator[Batch]:
    size = min(
        _BLOCK[rounds.device.type], max(1, MOST_SCORED_ENTRIES // width(rounds.config, "state"))
    )
    for start in range(0, len(rounds), size):
        yield rounds.batch(slice(start, start + size), only_sender=only_sender)


def finish(
    job: Job,
    data: Dataset,
    rounds: DeviceRounds,
    agents: Population,
    metrics: list[dict[str, Any]],
    counts: Mapping[str, float],
) -> Run:
    """The finished run. `rounds` are the training rounds, and `counts` go into its results."""
    settings = job.settings
    generator = torch.Generator(rounds.device).manual_seed(stream(job.seed, "language"))
    temperature = None if settings.straight_through else metrics[-1].get("temperature")
    further: dict[str, Any] = {}
    with seeded(stream(job.seed, "scoring"), rounds.device):
        sampled = sampled_messages(*agents.pair(min(agents.pairs)), rounds, temperature, generator)
        further["language_paper"] = language_block(data.train, sampled, as_paper=True)
        if settings.senders > 1 or settings.receivers > 1:
            senders = [agents.policies((i, 0))[0] for i in range(settings.senders)]
            receivers = [agents.policies((0, j))[1] for j in range(settings.receivers)]
            further |= population_blocks(senders, receivers, agents.pairs, data)
    if settings.generations > 1:
        last_epochs = {line["generation"]: line for line in metrics if "generation" in line}
        further["generations"] = list(last_epochs.values())
    pairs = [agents.policies(pair) for pair in agents.pairs]
    with seeded(stream(job.seed, "scoring"), rounds.device):
        run = record(job, data, pairs, metrics, {**further, **counts})
    if job.folder:
        run = write_ending(run, job.folder)
    return replace(run, _weights={k: weight.cpu() for k, weight in agents.state_dict().items()})
