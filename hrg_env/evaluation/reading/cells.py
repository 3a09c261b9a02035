"""Parsing one cell's text: a number, or a list as JSON, Python, NumPy or torch print it."""

import json
import re
from decimal import Decimal

NULL = "\0"  # stands for JSON's null, and for None or NaN in a data frame or a printed list
NAN = ("nan", "NaN", "NAN")
# What a spreadsheet shows where a formula failed, and what programs write for no value.
ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
NO_VALUE = (*NAN, *ERRORS, "NA", "N/A", "n/a", "<NA>", "None", "null", "NULL")

_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?")
_OPENING = re.compile(r"[\[({]|tensor\(|[aA]rray\(|np\.\w+\(")
_DETAILS = re.compile(r",\s*(?:dtype|device|grad_fn|requires_grad|shape)=(?:\([^()]*\)|[^,()]+)")
_WRAPPED = re.compile(r"\b(?:tensor|[aA]rray|np\.\w+)\(([^()]*)\)")
_ONE_NUMBER = re.compile(r"\[\s*([-+.\de]+)\s*\]")
_QUOTED = r"""'[^']*'|"[^"]*\""""
_ITEM = re.compile(rf"{_QUOTED}|[^\s,]+")
_KEY_OR_VALUE = re.compile(rf"{_QUOTED}|[^\s,:]+")
_BRACKETS = ("[]", "()")
_JSON = json.JSONDecoder(parse_int=str, parse_float=str)


def number(text: str) -> Decimal | None:
    """The number that the text spells, with a decimal point or comma; None for other text."""
    digits = text.strip().replace("\N{MINUS SIGN}", "-")
    return Decimal(digits.replace(",", ".")) if _NUMBER.fullmatch(digits) else None


def listed(cell: str) -> tuple[str, ...] | None:
    """The items of a printed list, tuple, array or tensor; None if the cell is no such thing.

    >>> listed("[tensor(1), tensor(0)]"), listed("array([1., nan])"), listed("[EOS]")
    (('1', '0'), ('1.', '\\x00'), None)
    """
    text = cell.strip()
    if not _OPENING.match(text):
        return None
    if text.startswith("[") and (items := _json_items(text)) is not None:
        return items
    bare = _WRAPPED.sub(r"\1", _DETAILS.sub("", text))
    if bare[:1] + bare[-1:] not in _BRACKETS:  # a scalar, such as tensor(1)
        is_scalar = bare != text and _ITEM.fullmatch(bare)
        return (_item(bare),) if is_scalar else None
    inside = _ONE_NUMBER.sub(r"\1", bare[1:-1]).strip()  # as from [tensor([1]), tensor([2])]
    while inside[:1] + inside[-1:] == "[]" and "]" not in inside.rstrip("]"):  # a batch of one
        inside = inside[1:-1]
    found = _ITEM.findall(inside)
    words = [item for item in found if not _is_quoted(item) and number(item) is None]
    if any(set(word) & set("[]()") for word in words):
        return None
    if words == [inside] and _item(inside) != NULL and inside not in ("True", "False"):
        return None  # one word in brackets, such as [EOS]
    return tuple(map(_item, found))


def fields(cell: str) -> dict[str, str] | None:
    """The keys and values of a printed dict or a JSON object; None if the cell is neither."""
    text = cell.strip()
    if text[:1] + text[-1:] != "{}":
        return None
    try:
        return {name: _json_item(value) for name, value in _JSON.decode(text).items()}
    except (ValueError, RecursionError):
        bare = _WRAPPED.sub(r"\1", _DETAILS.sub("", text[1:-1]))
    found = [_item(item) for item in _KEY_OR_VALUE.findall(bare)]
    if len(found) != 2 * re.sub(_QUOTED, "", bare).count(":"):
        return None
    return dict(zip(found[::2], found[1::2], strict=True))


def _json_items(text: str) -> tuple[str, ...] | None:
    try:
        items = _JSON.decode(text)
        while len(items) == 1 and isinstance(items[0], list):  # a batch of one
            items = items[0]
        return tuple(item if isinstance(item, str) else _json_item(item) for item in items)
    except (ValueError, RecursionError):
        return None


def _json_item(item: object) -> str:
    if isinstance(item, list) and len(item) == 1:
        return _json_item(item[0])
    if item is None or item != item:  # NaN is not equal to itself
        return NULL
    return item if isinstance(item, str) else json.dumps(item).replace('"', "")


def _is_quoted(item: str) -> bool:
    return len(item) > 1 and item[0] + item[-1] in ("''", '""')


def _item(item: str) -> str:
    if _is_quoted(item):
        return item[1:-1]
    return NULL if item in ("None", "null", *NAN) else item
