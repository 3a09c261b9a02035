"""A dense layer that is used at every position, with its weight's gradient made in one product.

Autograd would write a full matrix of gradients for each position and add them up, which is slower.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


class SharedLinear:
    """`linear(inputs, weight, bias)` for `uses` inputs of `rows` rows; others cost the usual."""

    def __init__(self, weight: Tensor, bias: Tensor, uses: int, rows: int) -> None:
        self.weight, self.bias = weight, bias
        self._inputs: list[Tensor] = []
        self._biases: tuple[Tensor, ...] = ()
        # `torch.func` swaps parameters for tensors of its own, and batches the products itself.
        learns = isinstance(weight, nn.Parameter) and weight.requires_grad
        if learns and torch.is_grad_enabled() and uses > 1 and not torch.compiler.is_compiling():
            self._biases = _Collect.apply(weight, bias.expand(uses, rows, -1), self._inputs)  # type: ignore[no-untyped-call, unused-ignore]

    def __call__(self, inputs: Tensor) -> Tensor:
        use = len(self._inputs)
        if use == len(self._biases) or len(inputs) != len(self._biases[use]):
            return linear(inputs, self.weight, self.bias)
        self._inputs.append(inputs.detach())
        outputs: Tensor = _Product.apply(inputs, self.weight, self._biases[use], self.bias)  # type: ignore[no-untyped-call, unused-ignore]
        return outputs


class _Collect(torch.autograd.Function):
    """Hands each use a bias [B, G] of its own, whose gradient is that of the use's output."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, biases: Tensor, inputs: list[Tensor]) -> Any:
        ctx.inputs = inputs  # filled as the uses come
        return biases.unbind()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        stacked = torch.stack(gradients)
        return stacked[: len(ctx.inputs)].flatten(0, 1).T @ torch.cat(ctx.inputs), stacked, None


class _Product(torch.autograd.Function):
    """One use, which leaves the gradients of the weight and the bias to `_Collect`."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, own_bias: Tensor, bias: Tensor) -> Any:
        ctx.save_for_backward(inputs, weight)
        return linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        inputs, weight = ctx.saved_tensors
        if torch.is_grad_enabled():  # a second derivative needs the whole graph
            return gradient @ weight, gradient.T @ inputs, None, gradient.sum(0)
        return gradient @ weight, None, gradient, None
