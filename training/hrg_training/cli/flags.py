"""Flags derived from a settings class."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields
from types import NoneType
from typing import Any, Literal, get_args, get_origin


def add_settings(
    parser: ArgumentParser, title: str, config: type[Any], show_defaults: Collection[str]
) -> None:
    """Add a flag for each field. One that is not typed stays out of the parsed arguments."""
    group = parser.add_argument_group(title)
    for field in fields(config):
        kinds = get_args(field.type) or (field.type,)
        options: dict[str, Any]
        if field.metadata["choices"]:
            options = {"choices": list(field.metadata["choices"])}
        elif get_origin(field.type) is Literal:
            options = {"choices": kinds}
        elif field.type is bool:
            options = {"action": BooleanOptionalAction}
        elif Sequence[int] in kinds:
            options = {"type": int, "metavar": "N", "nargs": "+"}
        else:
            parse = _or_none(kinds[0]) if NoneType in kinds else kinds[0]
            options = {"type": parse, "metavar": "N" if kinds[0] is int else "X"}
        shown = field.name in show_defaults and field.default not in (None, False)
        description = field.metadata["help"] + (f" ({field.default})" if shown else "")
        flag = "--" + field.name.replace("_", "-")
        group.add_argument(flag, default=SUPPRESS, help=description.replace("%", "%%"), **options)


def given_settings(args: Namespace, config: type[Any]) -> dict[str, Any]:
    """The fields whose flags were typed."""
    given = {
        field.name: getattr(args, field.name) for field in fields(config) if field.name in args
    }
    return {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in given.items()}


def _or_none(kind: type) -> Callable[[str], Any]:
    """A parser that also takes the word `none`, for a setting that can be turned off."""

    def parse(text: str) -> Any:
        return None if text.lower() == "none" else kind(text)

    parse.__name__ = kind.__name__  # for argparse's message
    return parse
