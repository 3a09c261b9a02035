"""Recurrent cells whose input product is made ahead of time.

A symbol's dense map and a cell's input weights are both linear, so they fold into one small
matrix, and each step needs only the product with the state.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from hrg_agents.networks.shared_linear import SharedLinear
from hrg_env.errors import check_choice

_CELLS = {"gru": nn.GRUCell, "lstm": nn.LSTMCell, "rnn": nn.RNNCell}


def make_cell(kind: str, embedding_size: int, hidden_size: int) -> nn.RNNCellBase:
    """PyTorch's cell of this kind, which holds and initialises the weights."""
    check_choice("cell", kind, _CELLS)
    cell: nn.RNNCellBase = _CELLS[kind](embedding_size, hidden_size)
    return cell


def fold(cell: nn.RNNCellBase, embeddings: Tensor) -> Tensor:
    """[V, G] what each of the `embeddings` [V, E] adds to the cell's gates."""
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
