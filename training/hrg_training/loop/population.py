"""A run's agents: one pair or a population, and the generations that take their places."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

from hrg_agents import greedy
from hrg_agents.batch import DeviceRounds
from hrg_agents.objectives.speaking import rehearse, repeating, spoken
from hrg_env import Policy
from hrg_env.core.players import Pair, checked_pairs
from hrg_env.core.spec import Role
from hrg_training.planning.jobs import Job
from hrg_training.settings.agents import ROLES, as_policies, build, member_name, seeded, stream
from hrg_training.settings.config import TrainConfig


class Population(nn.ModuleDict):
    """The networks under their names in a checkpoint. Those that do not learn are frozen.

    Attributes:
        pairs: who plays whom in training.
    """

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job, settings = job, job.settings
        self.pairs = checked_pairs(settings.senders, settings.receivers, settings.pairs)
        for role in ROLES:
            for index, name in enumerate(self.names(role)):
                self[name] = self._build(role, name)
                if job.start:
                    job.start.load_into(self[name], role, index)
                if role not in job.learners:
                    self[name].requires_grad_(False)

    def names(self, role: str) -> list[str]:
        """The names of the members in a role, by their number."""
        return [
            member_name(role, index) for index in range(getattr(self._job.settings, f"{role}s"))
        ]

    def members(self, *roles: str) -> Iterator[nn.Module]:
        return (self[name] for role in roles for name in self.names(role))

    def pair(self, pair: Pair) -> tuple[nn.Module, nn.Module]:
        return self[member_name("sender", pair[0])], self[member_name("receiver", pair[1])]

    def policies(self, pair: Pair = (0, 0)) -> tuple[Policy, Policy]:
        return as_policies(*self.pair(pair), self._job.game)

    def draw_pairs(self, steps: int, generator: torch.Generator) -> list[Pair]:
        """The pair of each step. With only one, nothing is drawn."""
        if len(self.pairs) == 1:
            return list(self.pairs) * steps
        drawn = torch.randint(
            len(self.pairs), (steps,), generator=generator, device=generator.device
        )
        return [self.pairs[index] for index in drawn.tolist()]

    def groups_by_speed(self) -> list[dict[str, Any]]:
        """The weights that learn, as the optimiser's groups. Each has its factor on the rate."""
        groups: dict[float, list[nn.Parameter]] = {}
        for role in ROLES:
            speeds = getattr(self._job.settings, f"{role}_speeds")
            for index, member in enumerate(self.members(role)):
                weights = [weight for weight in member.parameters() if weight.requires_grad]
                groups.setdefault(speeds[index] if speeds else 1.0, []).extend(weights)
        return [{"params": weights, "speed": speed} for speed, weights in groups.items() if weights]

    def begin_generation(self, generation: int, rounds: DeviceRounds) -> None:
        """Give the replaced members new weights; a new sender may first imitate the old one.

        The result depends only on the agents and the seed, so a run resumes exactly.
        """
        job, device = self._job, rounds.device
        for role in job.replaced:
            for name in self.names(role):
                learner = self._build(role, f"{name} of generation {generation}").to(device)
                if role == "sender" and job.settings.imitation_steps:
                    with seeded(stream(job.seed, f"{name} imitates {generation}"), device):
                        _imitate(learner, self[name], self._partner_of(name), rounds, job.settings)
                self[name].load_state_dict(learner.state_dict())

    def _partner_of(self, sender: str) -> nn.Module:
        """The first receiver that trains with this sender."""
        index = self.names("sender").index(sender)
        return self.pair(min(pair for pair in self.pairs if pair[0] == index))[1]

    def _build(self, role: Role, name: str) -> nn.Module:
        job = self._job
        return build(role, job.parts, job.game, job.settings, job.seed, name)


def _imitate(
    learner: nn.Module,
    teacher: nn.Module,
    receiver: nn.Module,
    rounds: DeviceRounds,
    settings: TrainConfig,
) -> None:
    """Teach the learner to say what the teacher says, in a sample of the rounds.

    In a dialogue, both hear the replies that the `receiver` gives to the teacher.
    """
    sample = torch.randperm(len(rounds))[: settings.imitation_rounds].to(rounds.device)
    optimizer = torch.optim.Adam(learner.parameters(), settings.learning_rate)
    learner.train()
    for _ in range(settings.imitation_steps or 0):
        batch = rounds[sample[torch.randperm(len(sample))[: settings.batch_size]]]
        with torch.no_grad():
            lesson = rehearse(teacher, receiver, batch, greedy)
        logits, said = rehearse(learner, receiver, batch, repeating(lesson)).logits, lesson.sent
        loss = -((logits.log_softmax(-1) * said).sum(-1) * spoken(batch.config, said)).sum(1).mean()
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
