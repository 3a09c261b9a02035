"""Naive versions of the metrics, straight from their definitions."""

import math
from collections import Counter
from itertools import combinations
from pathlib import Path

import editdistance
import numpy as np
import pytest
from scipy.stats import spearmanr


@pytest.fixture(scope="session")
def emerged():
    """A language from the authors' code on D(3,4); its right scores lie beside it."""
    return Path(__file__).parent / "data" / "language_d3_4.csv"


@pytest.fixture(scope="session")
def naive():
    return naive_analysis


def entropy(items):
    return -sum(n / len(items) * math.log(n / len(items)) for n in Counter(items).values())


def information(first, second):
    return entropy(first) + entropy(second) - entropy(list(zip(first, second, strict=True)))


def mean_gap(parts, concepts):
    gaps = []
    for part in parts:
        if len(set(part)) > 1:
            ranked = sorted(information(part, column) for column in zip(*concepts, strict=True))
            gaps.append((ranked[-1] - ranked[-2]) / entropy(part))
    return np.mean(gaps)


def cut(message):
    return message[: message.index(0)] if 0 in message else message


def preferred_symbol(has_value, messages, paper):
    best, chosen = 1e-12, None
    for symbol in sorted({s for message in messages for s in message}):
        said = [symbol in message for message in messages]
        strength = information(has_value, said)
        if paper:
            strength /= (entropy(has_value) + entropy(said)) / 2
        elif symbol == 0 or np.cov(has_value, said)[0, 1] <= 0:
            continue
        if strength > best + 1e-12:
            best, chosen = strength, symbol
    return chosen


def distinct_topsim(concepts, words):
    rows = set(zip(concepts, words, strict=True))
    distances = [
        (sum(x != y for x, y in zip(a, b, strict=True)), editdistance.eval(first, second))
        for (a, first), (b, second) in combinations(rows, 2)
        if a != b
    ]
    return spearmanr(distances).statistic


def naive_analysis(concepts, messages, convention, level=None):
    """The scores of all rounds, or of one level's."""
    paper, width = convention == "paper", messages.shape[1]
    concepts, messages = (list(map(tuple, array.tolist())) for array in (concepts, messages))
    if not paper:
        messages = [(cut(message) + (0,) * width)[:width] for message in messages]
    preferred = {
        (i, value): preferred_symbol([c[i] == value for c in concepts], messages, paper)
        for i, value in {pair for concept in concepts for pair in enumerate(concept)}
    }
    rounds = [
        (concept, message)
        for concept, message in zip(concepts, messages, strict=True)
        if level in (None, sum(value >= 0 for value in concept))
    ]
    concepts, messages = zip(*rounds, strict=True)
    shared, words = information(concepts, messages), messages if paper else map(cut, messages)
    symbols = range(1, max(map(max, messages)) + 1)
    return {
        "nmi": 2 * shared / (entropy(concepts) + entropy(messages)),
        "effectiveness": shared / entropy(concepts),
        "consistency": shared / entropy(messages),
        "topsim": spearmanr(
            [sum(x != y for x, y in zip(a, b, strict=True)) for a, b in combinations(concepts, 2)],
            [editdistance.eval(a, b) for a, b in combinations(words, 2)],
        ).statistic,
        "topsim_distinct": distinct_topsim(concepts, messages if paper else map(cut, messages)),
        "posdis": mean_gap(zip(*messages, strict=True), concepts),
        "bosdis": mean_gap(([m.count(s) for m in messages] for s in symbols), concepts),
        "message_length": np.mean([len(cut(message)) for message in messages]),
        "symbol_redundancy": np.mean(
            [m.count(preferred[i, v]) for c, m in rounds for i, v in enumerate(c) if v >= 0]
        ),
        "symbol_occurrences": [np.mean([m.count(s) for m in messages]) for s in symbols],
    }
