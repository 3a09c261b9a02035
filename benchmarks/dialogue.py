"""What dialogue costs: a turn's CPU time as the transcript grows, and one message beside a release.

python benchmarks/dialogue.py [RELEASE]    # a commit or a folder; edaaadf unless given
"""

import sys
import time

import torch
from releases import ROOT, checkout, python

import hrg_env
from hrg_agents import Batch, FeedforwardReceiver, FeedforwardSender, greedy, play

EXCHANGES = (10, 100, 1_000)
ONE_MESSAGE = """
import time, hrg_env, hrg_training
hrg_training.train(hrg_env.GameConfig(), steps=9, progress=False)
times = []
hrg_training.train(
    hrg_env.GameConfig(), epochs=30, progress=False,
    callback=lambda epoch: times.append(time.process_time()),
)
env, start = hrg_env.env(), time.process_time()
for seed in range(3_000):
    env.reset(seed=None if seed else 0)
    for agent in env.agent_iter():
        env.step(None if env.last()[2] else 1)
print(times[-1] - times[0], time.process_time() - start)
"""


def in_the_environment(config):
    env = hrg_env.env(config)
    env.reset(seed=0)
    start = time.process_time()
    for _ in range(EXCHANGES[-1] // config.exchanges):
        env.reset()
        for _ in env.agent_iter():
            env.step(None if env.last()[2] else 1)
    return (time.process_time() - start) / EXCHANGES[-1]


@torch.no_grad()
def with_networks(config):
    pair = FeedforwardSender(config), FeedforwardReceiver(config)
    batch = Batch.of(hrg_env.make_dataset(config).train[:32])
    start = time.process_time()
    for _ in range(EXCHANGES[-1] // config.exchanges):
        play(*pair, batch, greedy)
    return (time.process_time() - start) / EXCHANGES[-1]


torch.set_num_threads(1)
print(f"CPU milliseconds for an exchange, in rounds of {EXCHANGES} exchanges")
for work in (in_the_environment, with_networks):
    games = [hrg_env.GameConfig(exchanges=n, max_length=1, vocab_size=4) for n in EXCHANGES]
    print(work.__name__, *(f"{1000 * work(game):.3f}" for game in games))

with checkout(sys.argv[1] if sys.argv[1:] else "edaaadf") as release:
    runs = [python(code, "-P", "-c", ONE_MESSAGE).split() for code in (ROOT, release) * 3]
for index, name in enumerate(("training", "the AEC environment")):
    ours, theirs = (min(float(run[index]) for run in runs[side::2]) for side in (0, 1))
    print(f"One message, {name}: {ours / theirs:.2f} of the release's CPU time")
