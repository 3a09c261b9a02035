"""Each value of a sweep's variable against its first: the tests, their tables and their caveats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hrg_training.display.numbers import grouped, range_text
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.score_tables import table
from hrg_training.report.series import series_by_variable, value_in
from hrg_training.runs.conditions import Condition
from hrg_training.runs.contrasts import FEW_SEEDS, TOO_FEW, Contrast, contrast_of, holm
from hrg_training.runs.labels import value_text
from hrg_training.runs.run import Run

_LEVEL = 0.05
_MOST_ROWS = 12  # a longer table is folded
_MOST_STATED = 3  # of one variable's differences, in the opening sentences
_TOPSIM = "Topsim"


@dataclass(frozen=True)
class Difference:
    """One score's contrast between a value of a variable and the first value.

    Attributes:
        shared: the other variables' values, which both conditions have.
        corrected: the p-value after Holm's correction for all the page's tests; NaN without a test.
    """

    variable: str
    shared: str
    values: tuple[str, str]
    contrast: Contrast
    corrected: float = math.nan

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.contrast.p_value)


def differences_of(conditions: list[Condition]) -> list[Difference]:
    """The differences in accuracy and in topsim, along every series of every variable."""
    found = [
        difference
        for variable, series in series_by_variable(conditions).items()
        for shared, (first, *others) in series.items()
        for other in others
        for difference in _between(first, other, variable, shared)
    ]
    corrected = iter(holm([each.contrast.p_value for each in found if each.is_tested]))
    return [replace(each, corrected=next(corrected)) if each.is_tested else each for each in found]


def _between(
    first: Condition, second: Condition, variable: str, shared: str
) -> Iterator[Difference]:
    runs = first.runs + second.runs
    split = "test" if all("test" in run.results["accuracy"] for run in runs) else "validation"
    values = value_text(value_in(first, variable)), value_text(value_in(second, variable))
    labels = f"{variable} {values[0]}", f"{variable} {values[1]}"
    scores = {f"{split.capitalize()} accuracy": partial(_accuracy, split=split)}
    if None not in first.language("topsim_distinct") + second.language("topsim_distinct"):
        scores[_TOPSIM] = partial(_topsim)
    for name, score in scores.items():
        contrast = replace(contrast_of(first.runs, second.runs, score, labels), score=name)
        yield Difference(variable, shared, values, contrast)


def _accuracy(run: Run, split: str) -> float:
    return float(run.results["accuracy"][split])


def _topsim(run: Run) -> float:
    return float(Condition([run]).language("topsim_distinct")[0])


def difference_blocks(differences: Sequence[Difference], variable: str) -> list[Block]:
    """How to read one variable's differences, and a table of them for each score."""
    own = [each for each in differences if each.variable == variable]
    if not own:
        return []
    tables = list(map(_table, grouped(own, lambda each: each.contrast.score)))
    blocks: list[Block] = [_caveats(own, sum(each.is_tested for each in differences)), *tables]
    if max(len(each.rows) for each in tables) > _MOST_ROWS:
        return [Section("Each value against the first", blocks, folded=True)]
    return blocks


def _caveats(differences: Sequence[Difference], tests: int) -> str:
    seeds = [min(each.contrast.seeds) for each in differences]
    text = "The tables set each value against the first. "
    if max(seeds) < 2:
        return text + "One seed is too few to tell a difference from luck: add more with --seeds."
    text += "The t-test is paired where the seeds share their data, and otherwise Welch's."
    if min(seeds) < FEW_SEEDS:
        text += (
            f" With as few seeds as {min(seeds)}, only a large difference can be told from luck, "
            "so a high p does not mean that there is none."
        )
    if tests > 1:
        text += (
            f" This page makes {tests} tests, and one in twenty gives p < 0.05 by luck alone. The "
            "corrected p (Holm's) allows for their number; the intervals do not."
        )
    if not all(each.is_tested for each in differences):
        text += " There is no test with one seed, or where all seeds give the same difference."
    return text


def _table(differences: Sequence[Difference]) -> Table:
    rows = []
    for each in differences:
        contrast, test = each.contrast, [""] * 4
        if each.is_tested:
            test = [
                "{:+z.3f} to {:+z.3f}".format(*contrast.interval),
                *map(_p_cell, (contrast.p_value, each.corrected)),
                "paired" if contrast.paired else "Welch",
            ]
        values = f"{each.values[1]} against {each.values[0]}"
        rows.append([each.shared, values, f"{contrast.difference:+z.3f}", *test])
    first = differences[0]
    header = ["With", first.variable, "Difference", "95% interval", "p", "Corrected p", "Test"]
    labels = 1 + any(each.shared for each in differences)
    return replace(table(header, rows, f"{first.contrast.score}."), labels=labels)


def _p_cell(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def difference_sentences(differences: Sequence[Difference]) -> Iterator[str]:
    """For each variable: its differences in accuracy if they are few, or else their count."""
    accuracies = [each for each in differences if each.contrast.score != _TOPSIM]
    tests = sum(each.is_tested for each in differences)
    for own in grouped(accuracies, lambda each: each.variable):
        if len(own) > _MOST_STATED:
            yield _counted(own, tests)
            continue
        for each in own:
            text = f"With {each.shared}: {each.contrast}" if each.shared else str(each.contrast)
            if each.contrast.p_value < _LEVEL <= each.corrected:
                text += f" Among the report's {tests} tests, that may be luck."
            yield text


def _counted(differences: Sequence[Difference], tests: int) -> str:
    changes = range_text([each.contrast.difference for each in differences], "+z.3f")
    variable = differences[0].variable
    text = f"Against the first value of {variable}, the others change the accuracy by {changes}."
    seeds = [min(each.contrast.seeds) for each in differences]
    if max(seeds) < 2:
        return f"{text} One seed is too few to tell that from luck."
    clear = sum(each.corrected < _LEVEL for each in differences)
    text += (
        f" Of these {len(differences)} differences, {clear or 'none'} "
        f"{'are' if clear > 1 else 'is'} significant (p < 0.05, corrected for {tests} tests)."
    )
    return text + TOO_FEW * (min(seeds) < FEW_SEEDS)
