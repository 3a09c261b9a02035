"""The Gumbel-softmax loss through `torch.compile`, which pays in long runs on a CPU."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import torch
from torch import nn

from hrg_agents import Batch, GumbelSoftmax, Step, gumbel_noise
from hrg_agents.objectives.estimators import Objective, Outcome
from hrg_env import GameConfig, InputError
from hrg_training.settings.config import TrainConfig


def compiled(objective: GumbelSoftmax, settings: TrainConfig) -> Objective:
    """Wrap the objective so that it is compiled when it gets its first whole batch."""
    shared = replace(settings, holdout="none", data_seed=None)

    def play(sender: nn.Module, receiver: nn.Module, batch: Batch, step: Step) -> Outcome:
        if len(batch) < settings.batch_size:  # one batch an epoch is not worth a second graph
            return objective(sender, receiver, batch, step)
        noise, schedule = gumbel_noise(batch, step.generator), objective.schedule(step)
        numbers = (noise.new_tensor(number) for number in schedule)  # floats would be baked in
        try:
            return _loss(objective, batch.config, shared)(sender, receiver, batch, noise, *numbers)
        except RuntimeError as error:
            cause = " ".join(str(error).partition("\n\n")[0].split())
            raise InputError(f"compile failed, so train without it: {cause}") from error

    return play


@lru_cache(maxsize=1)
def _loss(
    objective: GumbelSoftmax, game: GameConfig, settings: TrainConfig
) -> Callable[..., Outcome]:
    """Compile the loss once for runs that agree in the arguments. Torch keeps only a few graphs."""
    torch.compiler.reset()
    return torch.compile(
        objective.loss,
        fullgraph=True,
        dynamic=False,
        options={"compile_threads": 1},  # the other cores have runs of their own
    )
