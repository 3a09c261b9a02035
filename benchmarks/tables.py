"""How the CPU time of `make_dataset` grows with a table's rows, up to the limit of 5,000."""

import time
import timeit
from functools import partial

import numpy as np

from hrg_env import GameConfig, make_dataset

ROWS = (50, 500, 5_000)


def random_table(rows, counts):
    numbers = np.random.default_rng(0).choice(np.prod(counts), rows, replace=False)
    return dict(enumerate(np.unravel_index(numbers, counts)))


def seconds(game, rows, counts):
    work = partial(make_dataset, GameConfig(game=game, objects=random_table(rows, counts)))
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


print(f"Seconds for {ROWS} rows, and the factor from each to the next")
for counts in ((20, 20, 20), (10, 10, 10, 10), (6, 8, 10, 12, 15)):
    for game in ("hierarchical", "reconstruction", "concept"):
        times = np.array([seconds(game, rows, counts) for rows in ROWS])
        factors = times[1:] / times[:-1]
        print(f"{counts!s:<20} {game:<15} {times.round(3)}  {factors.round(1)}", flush=True)
