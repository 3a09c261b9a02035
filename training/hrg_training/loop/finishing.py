"""The end of a run: its agents are scored, and its last files written."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from hrg_agents.batch import DeviceRounds
from hrg_env import Dataset
from hrg_env.game.noise import is_clean, transmit
from hrg_env.play import speak
from hrg_training.loop.population import Population
from hrg_training.loop.scoring import sampled_messages
from hrg_training.planning.jobs import Job
from hrg_training.runs.diagnosis import diagnose
from hrg_training.runs.folder import HEARD, RESULTS
from hrg_training.runs.populations import play_in_turns, population_blocks
from hrg_training.runs.run import Run
from hrg_training.runs.scores import accuracy_blocks, language_block
from hrg_training.settings.agents import seeded, stream
from hrg_training.settings.games import own_parts


def finish(
    job: Job,
    data: Dataset,
    rounds: DeviceRounds,
    agents: Population,
    metrics: list[dict[str, Any]],
    counts: Mapping[str, float],
) -> Run:
    """The finished run. `rounds` are the training rounds, and `counts` go into its results."""
    settings, train = job.settings, data.train
    generator = torch.Generator(rounds.device).manual_seed(stream(job.seed, "language"))
    temperature = None if settings.straight_through else metrics[-1].get("temperature")
    with seeded(stream(job.seed, "scoring"), rounds.device):
        pairs = [agents.policies(pair) for pair in agents.pairs]
        splits = {**data.splits, **job.tests}
        played = {name: play_in_turns(pairs, split) for name, split in splits.items() if split}
        sampled = sampled_messages(agents["sender"], rounds, temperature, generator)
        results, messages, heard = (
            accuracy_blocks(played),
            played["train"].messages,
            played["train"].heard,
        )
        if settings.senders > 1 or settings.receivers > 1:
            senders = [agents.policies((i, 0))[0] for i in range(settings.senders)]
            receivers = [agents.policies((0, j))[1] for j in range(settings.receivers)]
            results |= population_blocks(senders, receivers, agents.pairs, data)
            rng = np.random.default_rng(0)
            messages = speak(senders[0], train, rng)
            heard = None if is_clean(job.game) else transmit(job.game, messages, rng)
    results["language"] = language_block(train, messages)
    results["language_paper"] = language_block(train, sampled, as_paper=True)
    if settings.generations > 1:
        last_epochs = {line["generation"]: line for line in metrics if "generation" in line}
        results["generations"] = list(last_epochs.values())
    results |= counts

    config = job.folder.read_config() if job.folder else job.config()
    results["warnings"] = diagnose(job.game, config, results, metrics, messages)
    if job.folder:
        job.folder.write_language(train.concepts, messages)
        if heard is not None:
            job.folder.write_language(train.concepts, heard, HEARD)
        job.folder.write_json(RESULTS, results)
    return Run(
        config=config,
        data=data,
        messages=messages,
        heard=heard,
        metrics=metrics,
        results=results,
        folder=job.folder.path if job.folder else None,
        _own=own_parts(job.game),
        _weights={name: weight.cpu() for name, weight in agents.state_dict().items()},
    )
