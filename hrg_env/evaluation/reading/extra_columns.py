"""Columns and rows that may be no part of the language. They are never dropped on a guess."""

import re
import shlex
from collections.abc import Sequence

import numpy as np

from hrg_env.errors import InputError
from hrg_env.evaluation.reading.cells import NULL, fields, listed, number
from hrg_env.evaluation.reading.columns import Column, combinations_of, joined
from hrg_env.evaluation.reading.masks import is_mask, unpacked
from hrg_env.inputs.table_checks import TOTALS
from hrg_env.inputs.table_reader import key

_RELEVANCE = {"relevance", "relevant", "irrelevant", "mask", "intention", "intentions"}
_GROUPS = {
    *("participant", "subject", "speaker", "sender", "receiver", "listener", "agent", "dyad"),
    *("generation", "gen", "chain", "epoch", "iteration", "seed", "run", "session", "condition"),
    "split",
}
_RECORDS = {
    *("round", "id", "idx", "index", "row", "step", "episode", "batch", "timestamp"),
    *("date", "rt", "accuracy", "acc", "correct", "success", "reward", "loss", "output", "label"),
    *("prediction", "response", "choice", "target", "distractors", "candidates"),
}
_REMARKS = {"remark", "remarks", "comment", "comments", "notes"}
_NEVER_MEANT = {"trial", "receiver", "listener", "guess", "guessed", "predicted", "distractor"}
_MODIFIERS = {"no", "nr", "num", "number", "n", "is", "name", "time", "ms", "global"}
_NUMBERED = {"game", "match", "pair", "block", "turn", "group", "team", "player", "worker"}
_NUMBERS = {"no", "nr", "num", "number", "id", "idx", "index"}
# With fewer values, an attribute may rise, or never repeat, by accident.
_LEAST_COUNTED, _LEAST_NAMED = 5, 8


def refuse_other_columns(
    columns: Sequence[Column], messages: Sequence[Column], selectors: Sequence[Column]
) -> None:
    """Stop if one of the `columns`, which would all be attributes, looks like something else.

    Args:
        selectors: the columns that choose a language, by `--where` or `--by`.
    """
    by_name_first = sorted(columns, key=lambda column: not _words(column) & _RELEVANCE)
    for column in by_name_first:
        if len(columns) > 1 and _is_relevance(column, columns):
            raise InputError(
                f"column {column.name!r} may say which attributes are relevant: if so, add "
                f"--relevance {shlex.quote(column.name)}; if not, name the attributes with "
                "--attributes."
            )
        if any(_stem(column) and _stem(column) == _stem(message) for message in messages):
            raise InputError(
                f"column {column.name!r} may be another position of the message: give --message "
                "once for each position, or name the attributes with --attributes."
            )
    suspects = [
        column
        for column in columns
        if _is_empty(column)
        or _has_a_record_name(column, messages)
        or _describes_the_language(column, selectors)
    ]
    rest = [column for column in columns if column not in suspects]
    counters = [column for column in rest if _is_counter(column, rest)]
    if any(map(_is_vector, counters)):  # it is the whole meaning, so the others are in doubt
        counters = [column for column in rest if not _is_vector(column)] or counters
    suspects += counters
    if suspects and len(columns) > 1:
        rest = [column for column in columns if column not in suspects]
        example = shlex.join(column.name for column in rest) or "COLUMN"
        groups = [column.name for column in suspects if _words(column) & _GROUPS]
        by = f" For a row of scores for each {groups[0]!r}, also add --by." if groups else ""
        raise InputError(
            f"{', '.join(repr(column.name) for column in suspects)} may be bookkeeping, and no "
            f"part of the meaning: name the meaning's columns, as in --attributes {example}.{by}"
        )


def has_values(column: Column) -> bool:
    """False for the columns without a name that spreadsheets and data frames add."""
    if column.name and not column.name.startswith("Unnamed: "):
        return True
    filled = [cell for cell in column.cells if _is_filled(cell)]
    if filled and not (len(filled) == len(column.index) and all(map(str.isdecimal, filled))):
        raise column.refuse(filled[0], "it has no name: name it, or choose with --attributes.")
    return False


def refuse_footer(columns: Sequence[Column], messages: Sequence[Column]) -> None:
    """A last row like `Total,,,` would pass for an abstract concept with a silent message."""
    said = joined(messages)
    if len(said.index) < 3:
        return
    message = any(map(_is_filled, said.cells[said.index[-1]]))
    filled = [column for column in columns if _is_filled(column.cells[column.index[-1]])]
    for column in filled:
        value = column.cells[column.index[-1]]
        if not _last_is_alone(column) or number(value) is not None or value.strip() in ("_", "*"):
            continue
        is_total = key(value).rstrip(":") in TOTALS and (not message or _last_is_alone(said))
        if is_total or (not message and len(filled) == 1 and _stands_out(column, columns)):
            cause = f"{value!r} looks like a note under the table: remove it, or move the row up."
            raise column.refuse(value, cause)


def _stands_out(column: Column, columns: Sequence[Column]) -> bool:
    """Whether the last row, in which only this column is filled, is unlike all above it."""
    value = column.cells[column.index[-1]]
    above = [cell.strip() for cell in column.cells if cell != value and _is_filled(cell)]
    if all(number(cell) is not None or cell in ("_", "*") for cell in above):
        return True
    if len(value.split()) > max(len(cell.split()) for cell in above):
        return True
    others = [other for other in columns if other is not column and len(other.cells) > 1]
    return bool(others) and all(map(_last_is_alone, others))  # no other row has an empty cell


def _last_is_alone(column: Column) -> bool:
    return bool(np.sum(column.index == column.index[-1]) == 1)


def _is_empty(column: Column) -> bool:
    return len(column.index) >= _LEAST_COUNTED and not any(map(_is_filled, column.cells))


def _is_filled(cell: str) -> bool:
    return cell.strip() not in ("", NULL)


def _words(column: Column) -> set[str]:
    """The words in a name such as `trial_no`, `Item.ID` or `trialNumber`."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", column.name)}


def _stem(column: Column) -> str | None:
    """The `m` of a numbered name such as `m1`."""
    numbered = re.fullmatch(r"(\D+)\d+", key(column.name))
    return numbered[1] if numbered else None


def _has_a_record_name(column: Column, messages: Sequence[Column]) -> bool:
    """True for `trial_no`, `game_nr` and `message_length`; not for `colour_id` or `is_round`."""
    words = _words(column)
    if words & (_NEVER_MEANT | _REMARKS) or any(_words(m) and _words(m) < words for m in messages):
        return True
    if "round" in words and len(column.cells) <= 2:
        return False
    if words & _NUMBERED and words & _NUMBERS and words <= _NUMBERED | _NUMBERS:
        return True
    of_a_row = {"item", "sample", "example"} if words & {"id", "idx", "index"} else set()
    return (
        bool(words & (_GROUPS | _RECORDS)) and words <= _GROUPS | _RECORDS | _MODIFIERS | of_a_row
    )


def _describes_the_language(column: Column, selectors: Sequence[Column]) -> bool:
    """Whether the column is constant within each language, as a participant's age is."""
    if not selectors:
        return False
    languages = combinations_of(selectors).max() + 1
    return bool(combinations_of([*selectors, column]).max() + 1 == languages < len(column.index))


def _is_relevance(column: Column, columns: Sequence[Column]) -> bool:
    """Whether the column is named like a mask, or holds a truth for each other attribute."""
    if _words(column) & _RELEVANCE:
        return True
    try:
        entries = unpacked(column)
        if len(entries) < 2 or not all(map(is_mask, entries)):
            return False
        return len(entries) == sum(len(unpacked(other)) for other in columns if other is not column)
    except InputError:  # it is refused later, if it is an attribute
        return False


def _is_vector(column: Column) -> bool:
    return len(listed(column.cells[0]) or fields(column.cells[0]) or ()) > 1


def _is_counter(column: Column, columns: Sequence[Column]) -> bool:
    """Whether the column counts up or never repeats, and its value tells all other columns."""
    values = len(column.cells)
    if len(columns) < 2 or values < _LEAST_COUNTED:
        return False
    if values == len(column.index) >= _LEAST_NAMED:
        return True
    numbers = [number(cell) for cell in column.cells]
    if None in numbers or np.any(np.diff(np.array(numbers, float)[column.index]) < 0):
        return False
    return bool(combinations_of(columns).max() + 1 == values)
