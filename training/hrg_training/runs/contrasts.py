"""The difference that a variable makes to a score, with its interval and p-value over the seeds."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from hrg_env import InputError
from hrg_env.core.rounds import split_id
from hrg_training.runs.conditions import conditions_of
from hrg_training.runs.labels import value_text
from hrg_training.runs.rows import score_columns
from hrg_training.runs.run import Run

Score = str | Callable[[Run], float]
"""A column of a sweep's table, or a function that gives a run's score."""

FEW_SEEDS = 5  # with fewer, one failed run misleads the test, and only a large difference shows
TOO_FEW = " With so few seeds, a real difference is easily missed."
_ROUNDING = 1e-12
_STAND_FOR_ALL_SETTINGS = ("folder", "name")


@dataclass(frozen=True)
class Contrast:
    """The difference between two conditions. Printed, it is a sentence.

    Attributes:
        score: the name of what was compared.
        labels, means, seeds: each condition's name, mean score and number of runs.
        interval: the difference's 95% interval.
        p_value: two-sided. It is NaN if the difference is the same in every seed. It and the
            interval are NaN if a condition has a single run.
        paired: whether the t-test compared each seed with itself. Otherwise it is Welch's.
    """

    score: str
    labels: tuple[str, str]
    means: tuple[float, float]
    seeds: tuple[int, int]
    interval: tuple[float, float]
    p_value: float
    paired: bool

    @property
    def difference(self) -> float:
        """The second condition's mean minus the first's."""
        return self.means[1] - self.means[0]

    def __str__(self) -> str:
        (first, second), (low, high) = self.labels, self.interval
        text = (
            f"{self.score} is {self.means[1]:.3f} with {second} and {self.means[0]:.3f} with "
            f"{first}, a difference of {self.difference:+z.3f}"
        )
        if min(self.seeds) < 2:
            return f"{text}. One seed is too few to tell it from luck."
        if low == high:
            return f"{text}. It is the same in every seed, so no test applies."
        test = f"paired t-test over {self.seeds[0]}"
        if not self.paired:
            test = f"Welch's t-test over {self.seeds[0]} and {self.seeds[1]}"
        text += f" (95% interval {low:+.3f} to {high:+.3f}, {p_text(self.p_value)}, {test} seeds)."
        return text + TOO_FEW * (min(self.seeds) < FEW_SEEDS)


class Runs(list[Run]):
    """A list of runs whose conditions can be compared."""

    def contrast(
        self,
        variable: str,
        first: Any,
        second: Any,
        *,
        score: Score = "test_accuracy",
        where: Mapping[str, Any] | None = None,
    ) -> Contrast:
        """How much higher the score is with the `second` value of a variable than with the `first`.

        The test is paired if both conditions have the same seeds, each with the same data in both.

        Args:
            variable: a sweep's variable or any setting; or `"folder"`, to compare two `out`s.
            score: a column of a sweep's table, or a function that takes a run and gives a number.
            where: a value for each other variable, if the runs differ in several.
        """
        if not isinstance(where, Mapping | None) or variable in (where or {}):
            raise InputError(f"where must be a dict of the other variables' values, not {where!r}.")
        runs: Sequence[Run] = self
        for name, value in (where or {}).items():
            runs = _with_value(runs, name, value)
        labels = f"{variable} {value_text(first)}", f"{variable} {value_text(second)}"
        firsts = _of_one_condition(_with_value(runs, variable, first), labels[0])
        seconds = _of_one_condition(_with_value(runs, variable, second), labels[1])
        if firsts[0] is seconds[0]:
            raise InputError(f"Give two different values of {variable}.")
        others = [name for name in _differences([firsts[0], seconds[0]]) if name != variable]
        if others and variable not in _STAND_FOR_ALL_SETTINGS:
            warnings.warn(
                f"The runs differ not only in {variable}, but also in {', '.join(others)}.",
                stacklevel=2,
            )
        return contrast_of(firsts, seconds, score, labels)


def contrast_of(
    firsts: Sequence[Run], seconds: Sequence[Run], score: Score, labels: tuple[str, str]
) -> Contrast:
    """The contrast between the runs of two conditions."""
    sides = [sorted(runs, key=lambda run: (run.seed, run.data_seed)) for runs in (firsts, seconds)]
    draws = [[(run.seed, split_id(run.data.train)) for run in runs] for runs in sides]
    paired = draws[0] == draws[1]
    first, second = ([_score_of(run, score) for run in runs] for runs in sides)
    name = score if isinstance(score, str) else getattr(score, "__name__", "<score>")
    return Contrast(
        "The score" if name.startswith("<") else name,
        labels,
        (fmean(first), fmean(second)),
        (len(first), len(second)),
        *t_test(first, second, paired=paired),
        paired,
    )


def t_test(
    first: Sequence[float], second: Sequence[float], *, paired: bool
) -> tuple[tuple[float, float], float]:
    """The 95% interval of the second mean minus the first, and the two-sided p-value."""
    from scipy import stats  # which takes a second to load

    if min(len(first), len(second)) < 2:
        return (math.nan, math.nan), math.nan
    # SciPy warns of scores that are the same in all seeds, as a perfect accuracy is.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if paired:
            test: Any = stats.ttest_rel(second, first)
        else:
            test = stats.ttest_ind(second, first, equal_var=False)
        low, high = map(float, test.confidence_interval())
    if not high - low > _ROUNDING * abs(high):  # nothing varies, so there is no spread to test with
        difference = fmean(second) - fmean(first)
        return (difference, difference), math.nan
    return (low, high), float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number (Holm 1979).

    If none of the differences is real, any of these is below 0.05 in at most 5% of studies.
    """
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values, np.float64)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return list(map(float, corrected))


def p_text(p_value: float) -> str:
    """`p = 0.031`, or `p < 0.001`."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def _with_value(runs: Sequence[Run], name: str, value: Any) -> list[Run]:
    """The runs in which the variable has this value. Values go by their text, so 0 is 0.0."""
    settings = [
        {"folder": run.folder and run.folder.resolve().parent, **run.condition, **run.variables}
        for run in runs
    ]
    known = list(dict.fromkeys(key for each in settings for key in each))
    if name not in known:
        raise InputError(f"{name!r} is no variable or setting of these runs{_hint(name, known)}")
    texts = [value_text(each.get(name)) for each in settings]
    wanted = value_text(Path(str(value)).resolve() if name == "folder" else value)
    if wanted not in texts:
        raise InputError(
            f"No run has {name} {value_text(value)}: choose from {', '.join(dict.fromkeys(texts))}."
        )
    return [run for run, text in zip(runs, texts, strict=True) if text == wanted]


def _of_one_condition(runs: Sequence[Run], label: str) -> list[Run]:
    """The runs without repeats. Several conditions are refused, since they are no more seeds."""
    conditions = conditions_of(runs)
    if len(conditions) > 1:
        examples = [condition.runs[0] for condition in conditions]
        names = _differences(examples) or _differences(examples, of_variables=False)
        value = {**examples[0].condition, **examples[0].variables}.get(names[0])
        raise InputError(
            f"The runs with {label} differ in {', '.join(names)}: choose among them, as in "
            f"where={ {names[0]: value}!r}."
        )
    return conditions[0].runs


def _differences(runs: Sequence[Run], *, of_variables: bool = True) -> list[str]:
    """The names of what differs among the runs: of a sweep's variables, or else of any setting."""
    of_variables = of_variables and all(run.variables for run in runs)
    settings = [run.variables if of_variables else run.condition for run in runs]
    names = dict.fromkeys(name for each in settings for name in each)
    return [name for name in names if len({value_text(each.get(name)) for each in settings}) > 1]


def _score_of(run: Run, score: Score) -> float:
    if callable(score):
        value: Any = score(run)
    else:
        columns = {k: v for k, v in score_columns(run).items() if not isinstance(v, str)}
        if not isinstance(score, str) or score not in columns:
            raise InputError(f"{run} has no score {score!r}{_hint(score, list(columns))}")
        value = columns[score]
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"The score is no finite number, but {value!r}, for {run}.")
    return float(value)


def _hint(name: object, known: Sequence[str]) -> str:
    """The end of a sentence about an unknown name."""
    close = get_close_matches(str(name), known)
    return (
        f": did you mean {' or '.join(close)}?" if close else f": choose from {', '.join(known)}."
    )
