"""The end of a run that our trainer made: its networks are scored."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch

from hrg_agents.batch import DeviceRounds
from hrg_env import Dataset
from hrg_training.loop.population import Population
from hrg_training.loop.recording import record, write_ending
from hrg_training.loop.scoring import sampled_messages
from hrg_training.planning.jobs import Job
from hrg_training.runs.results.languages import language_block
from hrg_training.runs.results.populations import population_blocks
from hrg_training.runs.run import Run
from hrg_training.settings.agents import seeded, stream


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
        sampled = sampled_messages(agents["sender"], rounds, temperature, generator)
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
