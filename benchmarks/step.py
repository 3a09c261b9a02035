"""The `paper` training step on D(4,8) against the plain PyTorch version, in one run.

python benchmarks/step.py          # one CPU core, with the floor: only the products and Adam
python benchmarks/step.py compile  # also with `compile`, which takes minutes to start
python benchmarks/step.py cuda     # also a stack of 40 runs, and the time for the whole paper
"""

import statistics
import sys
import time
from dataclasses import replace
from functools import partial

import torch
from plain import PlainReceiver, PlainSender, plain_loss
from torch.utils._python_dispatch import TorchDispatchMode

from hrg_agents import gumbel_noise
from hrg_training.loop.devices import cpu_threads
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan

STEPS, REPEATS, STACKED = 20, 9, 40
PRODUCTS = ("mm", "addmm", "bmm", "baddbmm", "mv", "addmv")


def plain_epoch(trainer):
    """Steps of the plain version, on the trainer's own batches."""
    sender, receiver = (
        network(trainer.job.game).to(trainer.device) for network in (PlainSender, PlainReceiver)
    )
    optimizer = torch.optim.Adam([*sender.parameters(), *receiver.parameters()], 0.0005)

    def train_epoch(order, generator):
        for rows in order.split(32):
            batch = trainer.rounds[rows]
            loss = plain_loss(sender, receiver, batch, gumbel_noise(batch, generator), 1.5).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            loss.item()

    return train_epoch


class ProductLog(TorchDispatchMode):
    """Keeps each matrix product that is computed, forwards or backwards, with its operands."""

    def __init__(self):
        super().__init__()
        self.products = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        if operation.overloadpacket.__name__ in PRODUCTS:
            self.products.append((operation.overloadpacket.__name__, arguments, options or {}))
        return operation(*arguments, **(options or {}))


def floor_epoch(trainer, order, generator):
    """Steps with nothing but the matrix products of one of the trainer's, and its Adam update."""
    with ProductLog() as log:
        trainer.train_epoch(order[:32], generator)
    products = [partial(getattr(torch, name), *args, **more) for name, args, more in log.products]

    @torch.no_grad()
    def train_epoch():
        for _ in range(STEPS):
            for product in products:
                product()
            trainer.optimizer.step()

    return train_epoch


def main(mode="cpu"):
    device = "cuda" if mode == "cuda" else "cpu"
    clock = time.perf_counter if device == "cuda" else time.process_time
    seeds = range(STACKED if device == "cuda" else 1)
    jobs = plan({"attributes": 4, "values": 8}, {"preset": "paper"}, seeds, None, device=device)
    trainers = [Trainer(job) for job in jobs]
    order, generator = trainers[0].begin_epoch()[0][: 32 * STEPS], torch.Generator(device)
    plain = plain_epoch(trainers[0])
    versions = {"plain": (lambda: plain(order, generator), 1)}
    if device == "cuda":
        from hrg_training.loop.stacking.stack import Stack

        stack, epochs = Stack(trainers), dict.fromkeys(range(STACKED), (order, generator))
        versions["stacked"] = lambda: stack.train_epoch(epochs), STACKED
    else:
        versions["ours"] = lambda: trainers[0].train_epoch(order, generator), 1
        versions["floor"] = floor_epoch(Trainer(jobs[0]), order, generator), 1
    if mode == "compile":
        compiled = Trainer(replace(jobs[0], settings=replace(jobs[0].settings, compile=True)))
        versions["compiled"] = lambda: compiled.train_epoch(order, generator), 1

    rates = {name: [] for name in versions}
    for _ in range(1 + REPEATS):  # in turns, so that a busy moment slows both
        for name, (train, runs) in versions.items():
            start = clock()
            train()
            rates[name].append(runs * STEPS / (clock() - start))
    for name, (first, *timed) in rates.items():
        ratios = [rate / other for rate, other in zip(timed, rates["plain"][1:], strict=True)]
        print(
            f"{name:9}{statistics.median(timed):9,.0f} run-steps a second, "
            f"{statistics.median(ratios):.2f} times plain ({min(ratios):.2f} to {max(ratios):.2f})",
            f"after a warm-up of {versions[name][1] * STEPS / first:.0f} s",
        )
    for name in [name for name in ("ours", "compiled") if name in rates]:
        ratios = [floor / rate for floor, rate in zip(rates["floor"], rates[name], strict=True)]
        print(f"A step of {name!r} takes {statistics.median(ratios[1:]):.2f} times the floor.")
    if device == "cuda":
        from hrg_training.cli import main as hrg

        hrg(["reproduce", "--device", "cuda", "--estimate"])


if __name__ == "__main__":
    with cpu_threads(1):
        main(*sys.argv[1:])
