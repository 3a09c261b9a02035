"""Drawing the candidates of a round.

The private functions keep the B rounds on the last axis, where NumPy's inner loop is long. Each
sampling takes `objects` [n, B] and `relevance` [n, B], and returns candidates [C, n, B] with the
target first and the distractors in an order that tells nothing.
"""

import numpy as np
from numpy.random import Generator

from hrg_env.core.config import GameConfig
from hrg_env.core.random_draws import below, blend, distinct, subsets
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.world.object_sets import Allowed
from hrg_env.core.world.objects import counts_column

_BLOCK = 1 << 17  # candidate values drawn at a time, so that temporaries stay in the cache
_NUMBERED_SIDES = 40  # a box with more sides has too many cells to number
_REPLACEMENTS = 5  # after these, the whole round is drawn again


def draw_candidates(
    config: GameConfig, objects: Ints, relevance: Bools, rng: Generator, allowed: Allowed | None
) -> tuple[Ints, Ints]:
    """Candidates [N, C, n] and targets [N], for `objects` [N, n] and `relevance` [N, n]."""
    sampling = _SAMPLINGS[config.distractor_sampling]
    shape = (config.num_candidates, config.attributes)
    candidates = np.empty((len(objects), *shape), config.dtype)
    targets = rng.integers(config.num_candidates, size=len(objects))
    block = max(1, _BLOCK // (shape[0] * shape[1]))
    for start in range(0, len(objects), block):
        rows = slice(start, start + block)
        concepts = objects[rows].T.copy(), relevance[rows].T.copy()
        drawn = sampling(config, *concepts, rng)
        if allowed:
            _replace_forbidden(config, drawn, *concepts, rng, allowed)
        placed, everyone = candidates[rows], np.arange(drawn.shape[2])
        placed[:] = drawn.transpose(2, 0, 1)
        placed[:, 0] = placed[everyone, targets[rows]]
        placed[everyone, targets[rows]] = drawn[0].T
    return candidates, targets


def _replace_forbidden(
    config: GameConfig,
    candidates: Ints,
    objects: Ints,
    relevance: Bools,
    rng: Generator,
    allowed: Allowed,
) -> None:
    """Draw again, a few times, each of the `candidates` [C, n, B] that is not `allowed`."""
    for _ in range(_REPLACEMENTS):
        forbidden = ~allowed(candidates.transpose(0, 2, 1))
        rows = np.flatnonzero(forbidden.any(axis=0))
        if len(rows) == 0:
            break
        old = candidates[:, :, rows]
        if config.distractor_sampling == "symmetric":  # a candidate must stay in its cell
            new = _fill_irrelevant(config, old, relevance[:, rows], rng)
        else:
            sampling = _SAMPLINGS[config.distractor_sampling]
            new = sampling(config, objects[:, rows], relevance[:, rows], rng)
        candidates[:, :, rows] = np.where(forbidden[:, None, rows], new, old)
    if config.distractor_sampling == "symmetric":
        # A cell with no allowed object copies one distractor, as the spare cells of a small box do.
        # Drawing the whole box again would favour some targets.
        distractors = candidates[1:]
        is_allowed = allowed(distractors.transpose(0, 2, 1))
        copied = (is_allowed + rng.random(is_allowed.shape)).argmax(axis=0)
        copies = np.take_along_axis(distractors, copied[None, None], axis=0)
        candidates[1:] = np.where(is_allowed[:, None], distractors, copies)


def _unbalanced(config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Ints:
    """Each distractor is an instance but for one relevant attribute."""
    candidates = _fill_irrelevant(config, objects, relevance, rng)
    candidates[1:] = _spoil(config, candidates[1:], objects, relevance, rng)
    return candidates


def _balanced(config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Ints:
    """Each distractor shares a uniform number of values with the object, then misses one."""
    shape = (config.distractors, *objects.shape)
    levels = below(config.attributes, (shape[0], shape[2]), rng) + 1
    kept = subsets(config.attributes, levels, rng).swapaxes(0, 1)
    others = below(counts_column(config) - 1, shape, rng, config.dtype)
    distractors = blend(kept, objects, others + (others >= objects))
    candidates = _fill_irrelevant(config, objects, relevance, rng)
    candidates[1:] = _spoil(config, distractors, objects, relevance, rng)
    return candidates


def _symmetric(config: GameConfig, objects: Ints, relevance: Bools, rng: Generator) -> Ints:
    """The candidates are different cells of a small box, so any could have been the target."""
    size = config.num_candidates
    sides = _box(config, relevance, rng)
    numbered = np.where(relevance.cumsum(axis=0) <= _NUMBERED_SIDES, sides, 1)
    volume = numbered.prod(axis=0)
    cells = distinct(volume, size, rng)
    if len(small := np.flatnonzero(volume < size)):
        filled = blend(np.arange(size)[:, None] < volume[small], cells[:, small], cells[1, small])
        cells[1:, small] = rng.permuted(filled[1:], axis=0)

    values = np.empty((size, *objects.shape), config.dtype)
    everyone = np.arange(len(volume))
    for i, count in enumerate(config.value_counts):
        side = numbered[i].astype(cells.dtype)
        rest = (cells / side).astype(cells.dtype)  # exact, and quicker than integer division
        cells, positions = rest, cells - rest * side
        if i >= _NUMBERED_SIDES:  # the cells already differ, so further sides are free
            positions += below(sides[i] // side, positions.shape, rng, cells.dtype)
        others = distinct(np.full_like(volume, count - 1), int(sides[i].max()) - 1, rng)
        choices = np.vstack([objects[i], others + (others >= objects[i])])
        # The target's position takes the first choice, and those before it move up by one.
        rows = (positions + (positions < positions[0])) * (positions != positions[0])
        values[:, i] = choices.take(rows * np.intp(len(volume)) + everyone)
    return _fill_irrelevant(config, values, relevance, rng)


_SAMPLINGS = {"unbalanced": _unbalanced, "balanced": _balanced, "symmetric": _symmetric}


def _box(config: GameConfig, relevance: Bools, rng: Generator) -> Ints:
    """[n, B] sides, grown in turn until there is a cell per candidate; 1 where irrelevant."""
    sides = 1 + relevance.astype(np.int64)
    limits = np.where(relevance, counts_column(config), 1)
    order = rng.random(sides.shape).argsort(axis=0)
    volume = sides.prod(axis=0, dtype=float)
    growing = np.arange(len(volume))
    while len(growing):
        for attributes in order:
            at = attributes[growing], growing
            grow = (volume[growing] < config.num_candidates) & (sides[at] < limits[at])
            volume[growing] += grow * volume[growing] / sides[at]
            sides[at] += grow
        growing = np.flatnonzero((volume < config.num_candidates) & (sides < limits).any(axis=0))
    return sides


def _fill_irrelevant(config: GameConfig, values: Ints, relevance: Bools, rng: Generator) -> Ints:
    """[C, n, B] `values` where they are relevant, and uniform ones elsewhere."""
    drawn = below(
        counts_column(config), (config.num_candidates, *relevance.shape), rng, config.dtype
    )
    return blend(relevance, values, drawn)


def _spoil(
    config: GameConfig, distractors: Ints, objects: Ints, relevance: Bools, rng: Generator
) -> Ints:
    """Give one relevant attribute of each distractor [D, n, B] a value unlike the object's."""
    shape = (len(distractors), 1, objects.shape[1])
    ranks = relevance.cumsum(axis=0, dtype=np.int16)
    chosen = ranks * relevance == below(ranks[-1], shape, rng, np.int16) + 1
    others = below(counts_column(config) - 1, shape, rng, config.dtype)
    return blend(chosen, others + (others >= objects), distractors)
