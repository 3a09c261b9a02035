"""The device and the threads that a run trains on."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hrg_env import InputError
from hrg_env.errors import check_choice


def choose_device(device: str) -> str:
    """`cpu` or `cuda`; `auto` takes a GPU when there is one."""
    check_choice("device", device, ("auto", "cpu", "cuda"))
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but PyTorch finds no GPU here: use 'cpu' or 'auto'.")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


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
