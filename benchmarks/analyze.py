"""The CPU time of `analyze` on small languages, against a release's and against SciPy's topsim.

    python benchmarks/analyze.py [RELEASE]

The release is a commit or a folder, and edaaadf unless given. Both versions must give the same
scores and chance levels. It needs editdistance, which comes with the tests.
"""

import json
import sys
import time
import timeit

import editdistance
import numpy as np
from releases import ROOT, assert_same, checkout, python

import hrg_env
from hrg_env.evaluation import analyze
from hrg_env.policies import ScriptedSender

# Attributes, values and rows. A tenth of the symbols are drawn at random.
LANGUAGES = [(3, 4, 100), (3, 4, 2_000), (4, 8, 2_000)]
TURNS, CALLS = 3, 7


def language(attributes, values, rows):
    game, rng = hrg_env.GameConfig(attributes=attributes, values=values), np.random.default_rng(0)
    concepts = rng.integers(-1, values, (2 * rows, attributes))
    concepts = concepts[(concepts >= 0).any(axis=1)][:rows]
    messages = ScriptedSender(game, "explicit").messages(concepts)
    drawn = rng.integers(1, game.num_symbols, messages.shape)
    return concepts, np.where(rng.random(messages.shape) < 0.1, drawn, messages)


def measure(concepts, messages):
    """The median seconds of a call, and its scores."""
    seconds = timeit.repeat(
        lambda: analyze(concepts, messages), timer=time.process_time, number=1, repeat=CALLS
    )
    return np.median(seconds), analyze(concepts, messages).to_dict()


def scipy_topsim(concepts, messages):
    """The seconds and the value of topsim as it is usually computed: with a call for each pair."""
    from scipy.spatial.distance import pdist
    from scipy.stats import spearmanr

    start = time.process_time()
    value = spearmanr(pdist(concepts, "hamming"), pdist(messages, editdistance.eval)).statistic
    return time.process_time() - start, value


def main(release="edaaadf"):
    with checkout(release) as old:
        turns = [
            [json.loads(python(code, __file__, "--measure")) for code in (ROOT, old)]
            for _ in range(TURNS)
        ]
    for i, (attributes, values, rows) in enumerate(LANGUAGES):
        scores, their_scores = (side[i][1] for side in turns[0])
        assert_same(scores, their_scores)
        ours, theirs = np.median([[side[i][0] for side in turn] for turn in turns], axis=0)
        print(
            f"{rows:,} rows of D({attributes},{values}): {1000 * ours:.1f} ms against the "
            f"release's {1000 * theirs:.1f} ms, {theirs / ours:.2f} times as fast"
        )
        if rows >= 2_000:
            seconds, topsim = scipy_topsim(*language(attributes, values, rows))
            assert_same(scores["topsim"], topsim)
            print(
                f"  SciPy's topsim alone takes {seconds:.1f} s: {seconds / ours:.0f} times as long "
                f"as ours, and {seconds / theirs:.0f} times as long as the release's"
            )


if __name__ == "__main__":
    if sys.argv[1:] == ["--measure"]:
        print(json.dumps([measure(*language(*size)) for size in LANGUAGES]))
    else:
        main(*sys.argv[1:])
