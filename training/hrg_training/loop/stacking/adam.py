"""AdamW for R runs at once, each with its own rate and step count, and free to sit a step out."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn


class StackedAdam:
    """Holds all weights in one tensor [R, P], padded with zeros to the largest run's shapes.

    The runs' own weights and optimiser states are pointed at their parts of it.
    """

    def __init__(
        self,
        runs: Sequence[Mapping[str, nn.Parameter]],
        optimizers: Sequence[torch.optim.Optimizer],
    ) -> None:
        self._settings = optimizers[0].defaults
        self._shapes = {
            name: max((weights[name].shape for weights in runs), key=torch.Size.numel)
            for name in runs[0]
        }
        size = sum(shape.numel() for shape in self._shapes.values())
        self._weights = next(iter(runs[0].values())).new_zeros(len(runs), size)
        self._moments = {k: torch.zeros_like(self._weights) for k in ("exp_avg", "exp_avg_sq")}
        self._steps = self._weights.new_zeros(len(runs))

        stacked = self.named_weights()
        moments = {part: self._named(moment) for part, moment in self._moments.items()}
        for run, (weights, optimizer) in enumerate(zip(runs, optimizers, strict=True)):
            for name, weight in weights.items():
                place: tuple[int | slice, ...] = (run, *(slice(size) for size in weight.shape))
                weight.data = stacked[name][place].copy_(weight.detach())
                state = {part: moment[name][place] for part, moment in moments.items()}
                state["step"] = self._steps[run]
                for part, value in optimizer.state[weight].items():
                    state[part].copy_(value)
                optimizer.state[weight] = state
        self._weights.requires_grad_()

    def named_weights(self) -> dict[str, Tensor]:
        """Views [R, ...] that the losses are to be computed from."""
        return self._named(self._weights)

    def step(self, losses: Tensor, rates: Tensor, active: Tensor) -> None:
        """Descend on `losses` [R] at `rates` [R]. Runs that are not `active` [R] stay put."""
        (gradient,) = torch.autograd.grad(losses.sum(), self._weights)
        beta1, beta2 = self._settings["betas"]
        mean, square = self._moments.values()
        with torch.no_grad():
            on = active[:, None].to(gradient.dtype)
            self._steps += active
            steps, rates = self._steps[:, None].clamp(min=1).double(), rates[:, None] * on
            bias1, bias2 = ((1 - beta**steps).to(gradient.dtype) for beta in (beta1, beta2))
            mean.lerp_(gradient, on * (1 - beta1))
            square.lerp_(gradient.square_(), on * (1 - beta2))
            deviation = (square / bias2).sqrt_().add_(self._settings["eps"])
            if self._settings["weight_decay"]:
                self._weights.mul_(1 - rates * self._settings["weight_decay"])
            self._weights.addcdiv_(mean * (-rates / bias1), deviation)

    def _named(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split_with_sizes([shape.numel() for shape in self._shapes.values()], 1)
        return {
            name: part.unflatten(1, shape)  # type: ignore[no-untyped-call]
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }
