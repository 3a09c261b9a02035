"""The `paper` training step on D(4,8) against the plain PyTorch version, in one run.

python benchmarks/step.py          # one CPU core
python benchmarks/step.py compile  # also with `compile`, which takes minutes to start
python benchmarks/step.py cuda     # also a stack of 40 runs, and the time for the whole paper
"""

import statistics
import sys
import time
from dataclasses import replace

import torch
from plain import PlainReceiver, PlainSender, plain_loss

from hrg_agents import gumbel_noise
from hrg_training.loop.devices import cpu_threads
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan

STEPS, REPEATS, STACKED = 20, 9, 40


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
    if device == "cuda":
        from hrg_training.cli import main as hrg

        hrg(["reproduce", "--device", "cuda", "--estimate"])


if __name__ == "__main__":
    with cpu_threads(1):
        main(*sys.argv[1:])
