"""How long a D(4,8) data set takes to make, and how much memory D(6,8) needs at its peak."""

import resource
import sys
import time
import timeit
from functools import partial

import hrg_env

for sampling in ("unbalanced", "balanced", "symmetric"):
    config = hrg_env.GameConfig(attributes=4, values=8, distractor_sampling=sampling)
    seconds = min(timeit.repeat(partial(hrg_env.make_dataset, config), number=1, repeat=3))
    print(f"D(4,8) {sampling:<10} {seconds:6.2f} s")

start = time.perf_counter()
data = hrg_env.make_dataset(hrg_env.GameConfig(attributes=6, values=8))
seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
rounds = sum(map(len, data.splits.values()))
print(f"D(6,8) unbalanced {seconds:6.2f} s, {rounds:,} rounds, {peak / 1e9:.2f} GB at the peak")
