"""Passing a language on: new agents take the old ones' places, and may first imitate them."""

import torch
from torch import nn

from hrg_agents import greedy
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.record import reached, unroll
from hrg_training.loop.population import Population
from hrg_training.planning.jobs import Job
from hrg_training.settings.agents import ROLES, seeded, stream
from hrg_training.settings.config import TrainConfig


def begin_generation(job: Job, agents: Population, rounds: DeviceRounds, generation: int) -> None:
    """Replace the agents in place. It depends only on them and the seed, so it resumes exactly."""
    for role in ROLES:
        if role not in job.replaced:
            continue
        for name in agents.names(role):
            learner = agents.newborn(role, name, generation).to(rounds.device)
            if role == "sender" and job.settings.imitation_steps:
                with seeded(stream(job.seed, f"{name} imitates {generation}"), rounds.device):
                    _imitate(learner, agents[name], rounds, job.settings)
            agents[name].load_state_dict(learner.state_dict())


def _imitate(
    learner: nn.Module, teacher: nn.Module, rounds: DeviceRounds, settings: TrainConfig
) -> None:
    """Teach the learner to say what the teacher says, in a sample of the rounds."""
    sample = torch.randperm(len(rounds))[: settings.imitation_rounds].to(rounds.device)
    optimizer = torch.optim.Adam(learner.parameters(), settings.learning_rate)
    learner.train()
    for _ in range(settings.imitation_steps or 0):
        batch = rounds[sample[torch.randperm(len(sample))[: settings.batch_size]]]
        with torch.no_grad():
            _, said = unroll(teacher, batch, greedy)
        logits, _ = unroll(learner, batch, lambda _, position, said=said: said[:, position])  # type: ignore[misc]
        before_the_end = reached(batch.config, said)[:, :-1]
        loss = -((logits.log_softmax(-1) * said).sum(-1) * before_the_end).sum(1).mean()
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
