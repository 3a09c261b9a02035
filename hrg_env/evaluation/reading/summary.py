"""Sentences on how a table was read, which let the user notice a mistake."""

import numpy as np

from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.evaluation.reading.cells import NULL
from hrg_env.evaluation.reading.layout import Log
from hrg_env.evaluation.reading.masks import is_mask, may_be_vectors
from hrg_env.inputs.table_checks import odd_rows, odd_values

_MOST_LISTED = 20
_END_ROWS = 500


def summary(log: Log, concepts: Ints, values: tuple[dict[int, str], ...]) -> tuple[str, ...]:
    """The rounds, the meaning's columns, the rows left out, one parsed row, and any doubts."""
    said, meaning, example = log.said, [], []
    for column, codes, names in zip(log.attributes, concepts.T, values, strict=True):
        irrelevant = int(np.sum(codes == IRRELEVANT))
        rest = f", irrelevant in {_counted(irrelevant, 'round')}" if irrelevant else ""
        meaning.append(f"{column.name} ({_counted(len(names), 'value')}{rest})")
        example.append(f"{column.name} = {names.get(codes[0], '_')}")
    symbols = ", ".join(map(repr, said.cells[said.index[0]]))
    sentences = [
        f"Read {_counted(len(concepts), 'round')}. The meaning is {_listed(meaning)}. "
        f"The message is in {said.name}."
        + (f" Not used: {_listed(log.unused)}." if log.unused else ""),
        left_out(log),
        f"{said.unit.capitalize()} {said.lines[0]} is read as {_listed(example)}, with the "
        f"symbols [{symbols}].",
    ]
    return (*sentences, *_doubts(log, concepts, values))


def left_out(log: Log) -> str:
    """A sentence on the rows that do not count."""
    parts = []
    if log.unselected:
        parts.append(f"{_counted(log.unselected, 'row')} that --where does not select")
    if len(log.not_logged):
        first = f"the first is {log.said.unit} {log.not_logged[0]}"
        parts.append(f"{_counted(len(log.not_logged), 'row')} without a message ({first})")
    return f"Left out: {', and '.join(parts)}." if parts else "No row was left out."


def _doubts(log: Log, concepts: Ints, values: tuple[dict[int, str], ...]) -> list[str]:
    doubts = []
    # Units and totals stand at the ends, and the rows near those show what is usual.
    ends = np.unique(np.r_[:_END_ROWS, -_END_ROWS:0] % len(concepts))
    for row in odd_rows([[c.cells[i] for i in c.index[ends]] for c in log.attributes]):
        doubts.append(
            f"{log.said.unit.capitalize()} {log.said.lines[ends[row]]} is read as a round, but is "
            "unlike the others. If it holds units or totals, remove it."
        )
    if silent := int(log.said.rows_with([()]).sum()):
        doubts.append(
            f"An empty message is read as silence, in {_counted(silent, 'round')}. If an empty "
            "cell means that nothing was logged, add --missing ''."
        )
    for column in filter(may_be_vectors, log.attributes):
        cell = column.cells[0].replace(NULL, "")
        doubts.append(
            f"{cell!r} in {column.name} is read as one value: --split-column would cut it."
        )
    for column, names in zip(log.attributes, values, strict=True):
        doubts += odd_values(column.name, names.values())
    is_binary = len(log.attributes) > 3 and all(map(is_mask, log.attributes))
    if is_binary and concepts.any() and np.ptp(concepts.sum(axis=1)) == 0:
        doubts.append(
            "Every meaning has equally many ones, as one-hot vectors do. Each entry is read as "
            "an attribute: to score the attributes behind them, log their values instead."
        )
    return doubts


def _counted(amount: int, noun: str) -> str:
    return f"1 {noun}" if amount == 1 else f"{amount:,} {noun}s"


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
