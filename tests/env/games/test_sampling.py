"""The samplings against their rules, written out for one round at a time."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from hrg_env import GameConfig, InputError, Rounds, deal

SAMPLINGS = ["unbalanced", "balanced", "symmetric"]
ALPHA = 1e-4

pytestmark = pytest.mark.parametrize("sampling", SAMPLINGS)


def dealt(sampling, size, values, **settings):
    config = GameConfig(
        attributes=len(values), values=values, distractor_sampling=sampling, **settings
    )
    return deal(config, size, np.random.default_rng(0))


def naive_round(sampling, counts, size, rng):
    """The object, the relevant attributes, the target and the distractors."""
    attributes = range(len(counts))
    object_ = [rng.randrange(count) for count in counts]

    def subset():
        return rng.sample(attributes, rng.randint(1, len(counts)))

    def other(i):
        return rng.choice([value for value in range(counts[i]) if value != object_[i]])

    def instance(values):
        return [values[i] if i in relevant else rng.randrange(counts[i]) for i in attributes]

    def spoiled(values):
        i = rng.choice(relevant)
        return [*values[:i], other(i), *values[i + 1 :]]

    def relative():
        kept = subset()
        return [object_[i] if i in kept else other(i) for i in attributes]

    relevant = subset()
    if sampling != "symmetric":
        starts = [
            relative() if sampling == "balanced" else instance(object_) for _ in range(size - 1)
        ]
        return object_, relevant, instance(object_), [spoiled(start) for start in starts]

    sides = dict.fromkeys(relevant, 2)  # `relevant` is in random order
    for i in relevant * max(counts):
        if math.prod(sides.values()) < size and sides[i] < counts[i]:
            sides[i] += 1
    box = list(itertools.product(*map(range, sides.values())))
    cells = rng.sample(box, min(size, len(box)))
    cells += [rng.choice(cells[1:])] * (size - len(cells))
    names = {}
    for i, position in zip(relevant, cells[0], strict=True):
        names[i] = rng.sample([v for v in range(counts[i]) if v != object_[i]], sides[i] - 1)
        names[i].insert(position, object_[i])
    target, *distractors = (
        instance({i: names[i][at] for i, at in zip(relevant, cell, strict=True)}) for cell in cells
    )
    return object_, relevant, target, rng.sample(distractors, len(distractors))


def summaries(object_, relevant, target, distractors):
    """Views of a round that are coarse enough to count, and together miss little."""
    relevant, candidates = tuple(sorted(relevant)), [target, *distractors]
    first, last = distractors[0], distractors[-1]

    def same(one, another):
        return tuple(a == b for a, b in zip(one, another, strict=True))

    cells = Counter(tuple(candidate[i] for i in relevant) for candidate in candidates)
    return (
        (relevant, *object_),
        (relevant, same(target, object_)),
        (relevant, same(first, object_)),
        (relevant, same(last, target)),
        (relevant, same(first, last)),
        (object_[-1], target[-1], last[-1]),
        (relevant, *(len({candidate[i] for candidate in candidates}) for i in relevant)),
        (len(relevant), *sorted(cells.values())),
    )


def alike(ours, theirs):
    """The p-value of two samples having one distribution, with rare outcomes pooled."""
    ours, theirs = Counter(ours), Counter(theirs)
    table = np.array([[ours[key], theirs[key]] for key in ours | theirs])
    rare = table.sum(axis=1) < 10
    return stats.chi2_contingency([*table[~rare], table[rare].sum(axis=0) + 1]).pvalue


@pytest.mark.parametrize(("values", "distractors"), [((4, 4, 4), 10), ((2, 3, 6), 4)])
def test_rounds_are_distributed_as_the_naive_ones(sampling, values, distractors):
    rounds, rng = dealt(sampling, 4000, values, distractors=distractors), random.Random(0)
    ours = []
    arrays = rounds.objects, rounds.relevance, rounds.candidates, rounds.targets
    for object_, relevance, candidates, index in zip(*(a.tolist() for a in arrays), strict=True):
        target = candidates.pop(index)
        relevant = [i for i, flag in enumerate(relevance) if flag]
        ours.append(summaries(object_, relevant, target, candidates))
    theirs = [summaries(*naive_round(sampling, values, distractors + 1, rng)) for _ in ours]
    for i in range(len(ours[0])):
        assert alike([row[i] for row in ours], [row[i] for row in theirs]) > ALPHA, i


@pytest.mark.parametrize(
    ("values", "distractors"),
    [
        ((2,), 1),
        ((2,), 10),
        ((4, 4, 4), 10),
        ((2, 5, 3, 2), 23),
        ((127, 127), 3),
        ((128, 10_000), 300),
        ((10,) * 10, 10),
        ((2, 3) * 35, 10),
    ],
    ids=lambda value: str(value)[:16],
)
def test_the_target_is_the_only_instance(sampling, values, distractors):
    rounds = dealt(sampling, 200, values, distractors=distractors)
    assert rounds.candidates.shape == (200, distractors + 1, len(values))
    for concept, candidates, target in zip(
        rounds.concepts, rounds.candidates, rounds.targets, strict=True
    ):
        relevant = concept >= 0
        fits = (candidates[:, relevant] == concept[relevant]).all(axis=1)
        assert np.flatnonzero(fits).tolist() == [target]
    assert ((rounds.candidates >= 0) & (rounds.candidates < np.array(values))).all()
    Rounds(rounds.config, rounds.objects, rounds.relevance, rounds.candidates, rounds.targets)


def test_levels_objects_and_target_positions_are_uniform_and_independent(sampling):
    rounds = dealt(sampling, 30_000, (2, 3, 4))
    digits = rounds.levels - 1, rounds.targets, *rounds.objects.T
    counts = np.bincount(np.ravel_multi_index(digits, (3, 11, 2, 3, 4)), minlength=3 * 11 * 24)
    assert stats.chisquare(counts).pvalue > ALPHA


def test_the_order_of_the_candidates_tells_nothing(sampling):
    """Each way to arrange one set of candidates, target included, is as frequent as the others."""
    rounds = dealt(sampling, 60_000, (2, 3), distractors=3)
    names = rounds.candidates @ [3, 1] + 6 * (np.arange(4) == rounds.targets[:, None])
    arrangements = Counter(map(tuple, names.tolist()))
    statistic = freedom = 0
    for members in {tuple(sorted(arrangement)) for arrangement in arrangements}:
        counts = [arrangements[order] for order in set(itertools.permutations(members))]
        if (mean := np.mean(counts)) >= 5:
            statistic += np.sum((counts - mean) ** 2) / mean
            freedom += len(counts) - 1
    assert freedom > 500
    assert stats.chi2.sf(statistic, freedom) > ALPHA


def test_a_seed_repeats_and_bad_arguments_are_refused(sampling):
    first, again = dealt(sampling, 50, (4, 4)), dealt(sampling, 50, (4, 4))
    assert np.array_equal(first.candidates, again.candidates)
    assert len(dealt(sampling, 0, (4, 4))) == 0
    for size in (-1, 2.5, 10**12):
        with pytest.raises(InputError, match="size must be"):
            dealt(sampling, size, (4, 4))
    with pytest.raises(InputError, match="rng must be a generator"):
        deal(first.config, 5, 0)
