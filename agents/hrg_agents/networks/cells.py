"""Recurrent cells whose input product is made ahead of time.

A symbol's dense map and a cell's input weights are both linear, so they fold into one small
matrix, and each step needs only the product with the state.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_env.errors import check_choice

_CELLS = {"gru": nn.GRUCell, "lstm": nn.LSTMCell, "rnn": nn.RNNCell}


class SharedLinear:
    """`linear(inputs, weight, bias)` for `uses` inputs of `rows` rows; others cost the usual.

    The weight's gradient is made in one product. Autograd would write a full matrix of gradients
    for each use and add them up, which is slower.
    """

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
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, use_bias: Tensor, bias: Tensor) -> Any:
        ctx.save_for_backward(inputs, weight)
        return linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        inputs, weight = ctx.saved_tensors
        if torch.is_grad_enabled():  # a second derivative needs the whole graph
            return gradient @ weight, gradient.T @ inputs, None, gradient.sum(0)
        return gradient @ weight, None, gradient, None


def make_cell(kind: str, embedding_size: int, hidden_size: int) -> nn.RNNCellBase:
    """PyTorch's cell of this kind, which holds and initialises the weights."""
    check_choice("cell", kind, _CELLS)
    cell: nn.RNNCellBase = _CELLS[kind](embedding_size, hidden_size)
    return cell


def fold(cell: nn.RNNCellBase, embeddings: Tensor) -> Tensor:
    """[V, G] the input to the cell's gates from each of the `embeddings` [V, E]."""
    return linear(embeddings, cell.weight_ih)


def carry(cell: nn.RNNCellBase, uses: int, rows: int) -> SharedLinear:
    """The product with the state, for one pass over a batch of messages."""
    return SharedLinear(cell.weight_hh, cell.bias_hh, uses, rows)


def advance(
    cell: nn.RNNCellBase,
    product: SharedLinear,
    inputs: Tensor,
    hidden: Tensor | None,
    memory: Tensor | None,
) -> tuple[Tensor, Tensor | None]:
    """One step from `inputs` [B, G], the input's product with its bias. `None` is a zero state."""
    carried = cell.bias_hh if hidden is None else product(hidden)
    if isinstance(cell, nn.GRUCell):
        sizes = [2 * cell.hidden_size, cell.hidden_size]
        gates_in, new_in = inputs.split_with_sizes(sizes, -1)
        gates, new = carried.split_with_sizes(sizes, -1)
        reset, keep = (gates_in + gates).sigmoid().chunk(2, -1)
        new = torch.addcmul(new_in, reset, new).tanh()
        return new - keep * new if hidden is None else torch.lerp(new, hidden, keep), None
    if isinstance(cell, nn.LSTMCell):
        write, keep, new, read = (inputs + carried).chunk(4, -1)
        written = write.sigmoid() * new.tanh()
        memory = written if memory is None else written + keep.sigmoid() * memory
        return read.sigmoid() * memory.tanh(), memory
    return (inputs + carried).tanh(), None
