"""The device and the threads that a run trains on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import nn

from hrg_env import InputError
from hrg_env.errors import check_choice


def choose_device(device: str) -> str:
    """`cpu` or `cuda`; `auto` takes a GPU when there is one."""
    check_choice("device", device, ("auto", "cpu", "cuda"))
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but PyTorch finds no GPU here: use 'cpu' or 'auto'.")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


@contextmanager
def passing_gradients(frozen: Iterable[nn.Module]) -> Iterator[None]:
    """Let gradients pass through the recurrent layers of agents that are in `eval()`.

    cuDNN has a backward pass only for layers in training mode. Without dropout, that mode computes
    the same as `eval()`.
    """
    layers = [part for agent in frozen for part in agent.modules() if isinstance(part, nn.RNNBase)]
    dropouts = [layer.dropout for layer in layers]
    for layer in layers:
        layer.training, layer.dropout = True, 0.0
    try:
        yield
    finally:
        for layer, dropout in zip(layers, dropouts, strict=True):
            layer.training, layer.dropout = False, dropout


@contextmanager
def cpu_threads(threads: int) -> Iterator[None]:
    """Use this many threads for a while. Denormal numbers, which are very slow, count as 0."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
