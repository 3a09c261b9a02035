"""Equal tuning: the same number of trials for all, judged on two folds that follow the holdout."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from hrg_env import InputError, Rounds
from hrg_env.core.protocol import HOLDOUTS
from hrg_env.core.rounds import Bools, Ints
from hrg_env.errors import check_integer

Settings = dict[str, Any]
Space = Mapping[str, Sequence[Any]]
Who = TypeVar("Who")

MOST_TRIALS = 1_000
USUAL_TRIALS = 12  # as in the `paper` suite
TUNING_SEED = 100  # apart from the seeds that are reported


class Attempt(NamedTuple):
    """One trial's settings, learned and scored on one of the `two_folds` with `TUNING_SEED`.

    Without a fold it is a final fit, which learns from all training rounds and is tested.
    """

    trial: int
    fold: int | None = None


@dataclass
class Search:
    """The tuning of one algorithm on one task.

    Attributes:
        trials: the settings to try, the defaults first.
        accuracies: of the attempts made so far; `None` for one that failed.
    """

    trials: Sequence[Settings]
    accuracies: dict[Attempt, float | None] = field(default_factory=dict)

    @property
    def attempts(self) -> list[Attempt]:
        """The attempts that the choice needs: none, if there is only one trial to choose from."""
        trials = range(len(self.trials)) if len(self.trials) > 1 else ()
        return [Attempt(trial, fold) for trial in trials for fold in (0, 1)]

    @property
    def finished(self) -> bool:
        return all(attempt in self.accuracies for attempt in self.attempts)

    @property
    def best(self) -> int | None:
        """The trial to use; `None` while attempts are missing, or if every trial failed."""
        if not self.attempts:
            return 0
        if not self.finished:
            return None
        trials = range(len(self.trials))
        return best_trial([[self.accuracies[Attempt(t, fold)] for fold in (0, 1)] for t in trials])


def fit_and_tune(
    searches: Mapping[Who, Search],
    make_fits: Callable[[list[tuple[Who, Attempt]], bool], Sequence[float | None]],
    *,
    with_defaults: bool,
) -> None:
    """Try every search's trials on both folds, and then make a final fit with each one's best.

    Args:
        make_fits: makes these fits, which do not depend on each other, and is told whether they
            are the last. It returns each one's accuracy on its fold, or `None` if there is none.
        with_defaults: also make a final fit with the defaults, before tuning.
    """
    defaults = [Attempt(0)] if with_defaults else []
    tuned = {who: search.attempts for who, search in searches.items() if search.attempts}
    planned = [(who, attempt) for who in tuned for attempt in defaults + tuned[who]]
    for (who, attempt), accuracy in zip(planned, make_fits(planned, False), strict=True):
        if attempt.fold is not None:
            searches[who].accuracies[attempt] = accuracy
    make_fits([(who, Attempt(s.best)) for who, s in searches.items() if s.best is not None], True)


def check_space(space: object) -> dict[str, list[Any]]:
    """Return the space as lists of distinct plain values, which can be stored."""
    if not isinstance(space, Mapping):
        raise InputError(f"A search space must map settings to lists of values, not {space!r}.")
    checked = {}
    for name, values in space.items():
        listed = list(values) if isinstance(values, list | tuple | range | np.ndarray) else []
        listed = [value.item() if isinstance(value, np.generic) else value for value in listed]
        plain = all(
            math.isfinite(v) if isinstance(v, float) else isinstance(v, str | int | None)
            for v in listed
        )
        if not (isinstance(name, str) and listed and plain):
            raise InputError(
                f"The search space must list numbers, strings, booleans or None for {name!r}, "
                f"not {values!r}."
            )
        checked[name] = list({json.dumps(value): value for value in listed}.values())
    return checked


def draw_trials(
    space: Space, count: int, defaults: Mapping[str, Any] | None = None
) -> list[Settings]:
    """`count` different settings, or all that the space has. The first is `{}`: the defaults.

    Each setting goes through all its values before it repeats one, so that a few trials spread
    over the space. A draw that only spells out the `defaults` is skipped.
    """
    space, count = check_space(space), check_integer("trials", count, 1)
    rng, defaults = np.random.default_rng(TUNING_SEED), defaults or {}
    draws = zip(*(_dealt(len(values), rng) for values in space.values()), strict=True)
    size = math.prod(map(len, space.values())) if space else 0
    trials: list[Settings] = [{}]
    seen: set[tuple[int, ...]] = set()
    while len(trials) < count and len(seen) < size:
        if (draw := next(draws)) not in seen:
            seen.add(draw)
            trial = {name: space[name][i] for name, i in zip(space, draw, strict=True)}
            if any(name not in defaults or defaults[name] != trial[name] for name in trial):
                trials.append(trial)
    return trials


def two_folds(rounds: Rounds, holdout: str, seed: int = TUNING_SEED) -> list[tuple[Bools, Bools]]:
    """Two pairs of masks [N]: the rounds to learn from, and the rounds to score on.

    What the holdout keeps from training is halved, and each fold keeps one half from training: the
    sender's objects, each level's concepts, or the values that occur as irrelevant. Folds by
    round, which `"none"` gives, reward memorising. Where a level is held out, both folds keep the
    nearest training level from training, and each is scored on half of its concepts.
    """
    if holdout not in HOLDOUTS:
        raise InputError(
            f"Tuning has folds for {', '.join(HOLDOUTS)}, and none for the holdout {holdout!r}."
        )
    rng = np.random.default_rng(seed)
    unseen = np.zeros(len(rounds), bool)  # kept from training in both folds
    if holdout in ("specific", "generic") and len(rounds):
        levels = rounds.levels
        unseen = levels == (levels.max() if holdout == "specific" else levels.min())
        first = np.zeros(len(rounds), bool)
        first[unseen] = _half(rounds.concepts[unseen], rng)
        scored = [first, unseen & ~first]
    elif holdout == "abstractions":
        ignored = np.where(rounds.relevance, -1, rounds.objects)
        halves = np.array_split(rng.permutation(np.unique(ignored[ignored >= 0])), 2)
        scored = [np.isin(ignored, half).max(axis=1) for half in halves]
    else:
        first = np.zeros(len(rounds), bool)
        if holdout == "concepts":
            for level in np.unique(rounds.levels):
                rows = rounds.levels == level
                first[rows] = _half(rounds.concepts[rows], rng)
        elif len(rounds):
            by_object = holdout in ("objects", "unseen")
            groups = rounds.objects if by_object else np.arange(len(rounds))[:, None]
            first = _half(groups, rng)
        scored = [first, ~first]
    if any((mask | unseen).all() or not mask.any() for mask in scored):
        raise InputError(f"{rounds} are too few for two folds under the holdout {holdout!r}.")
    return [(~mask & ~unseen, mask) for mask in scored]


def best_trial(scores: Sequence[Sequence[float | None]]) -> int | None:
    """The trial with the highest mean over its folds, among those with no `None` for a failure.

    Ties go to the earliest, so the defaults stay unless they are beaten.
    """
    means = {i: np.mean(np.array(row)) for i, row in enumerate(scores) if None not in row}
    return max(means, key=lambda i: means[i], default=None)


def _dealt(size: int, rng: Generator) -> Iterator[int]:
    while True:
        yield from rng.permutation(size).tolist()


def _half(groups: Ints, rng: Generator) -> Bools:
    """[N] True for the members of a random half of the distinct rows of `groups` [N, m]."""
    distinct, numbers = np.unique(groups, axis=0, return_inverse=True)
    first: Bools = rng.permutation(len(distinct))[numbers.ravel()] < len(distinct) // 2
    return first
