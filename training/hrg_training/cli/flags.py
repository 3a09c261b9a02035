"""Flags derived from a settings class."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Collection, Mapping, Sequence
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from hrg_env.core.config import setting_fields
from hrg_env.core.players import Pair

STACK_HELP = (
    "train runs of one shape as one model: faster, but rounding then makes a seed's result depend "
    "on which others train with it"
)

# The help's headings, each with its settings. The empty one takes all that no other lists.
GAME_GROUPS = {
    "the game": "",
    "the world": "attributes values objects columns features pixels frequencies distance "
    "min_distance similarity_width",
    "the channel": "vocab_size vocab_factor max_length fixed_length noise erasure symbol_cost",
    "the conversation": "exchanges first_speaker reply_length reply_vocab_size",
}
TRAINING_GROUPS = {
    "the players": "senders receivers pairs sender_speeds receiver_speeds generations new_learner "
    "imitation_steps imitation_rounds freeze new_agent",
    "the agents (what you leave out comes from --preset, which is fast by default)": "preset cell "
    "hidden_size embedding_size input_gain layer_norm attention encoder",
    "their learning": "",
}


def add_settings(
    parser: ArgumentParser,
    groups: Mapping[str, str],
    config: type[Any],
    show_defaults: Collection[str],
) -> None:
    """Add a flag for each field. One that is not typed stays out of the parsed arguments."""
    group_of: dict[str, Any] = {}
    for title, names in groups.items():
        group = parser.add_argument_group(title)
        group_of |= dict.fromkeys(names.split(), group)
        if not names:
            others = group
    for field in setting_fields(config).values():
        if not field.metadata:  # it takes code, so it is for Python only
            continue
        kinds = get_args(field.type) or (field.type,)
        options: dict[str, Any]
        if field.metadata.get("choices"):
            options = {"choices": list(field.metadata["choices"])}
        elif get_origin(field.type) is Literal:
            options = {"choices": kinds}
        elif field.type is bool:
            options = {"action": BooleanOptionalAction}
        elif Sequence[int] in kinds:
            options = {"type": int, "metavar": "N", "nargs": "+"}
        elif Sequence[float] in kinds:
            options = {"type": float, "metavar": "X", "nargs": "+"}
        elif Sequence[str] in kinds:
            options = {"type": str, "metavar": "NAME", "nargs": "+"}
        elif Sequence[Pair] in kinds:
            options = {"type": _pair, "metavar": "S:R", "nargs": "+"}
        elif field.type is Any:
            options = {"metavar": field.metadata.get("metavar", "FILE")}
        else:
            parse = _or_none(kinds[0]) if NoneType in kinds else kinds[0]
            options = {"type": parse, "metavar": "N" if kinds[0] is int else "X"}
        shown = field.name in show_defaults and field.default not in (None, False)
        description = field.metadata["help"] + (f" ({field.default})" if shown else "")
        flag = "--" + field.name.replace("_", "-")
        group = group_of.get(field.name, others)
        group.add_argument(flag, default=SUPPRESS, help=description.replace("%", "%%"), **options)


def given_settings(args: Namespace, config: type[Any]) -> dict[str, Any]:
    """The fields whose flags were typed."""
    typed = {name: getattr(args, name) for name in setting_fields(config) if name in args}
    for name in ("values", "levels"):  # one number stands for itself, and not for a list of one
        if len(typed.get(name, ())) == 1:
            typed[name] = typed[name][0]
    return typed


def _pair(text: str) -> Pair:
    sender, _, receiver = text.partition(":")
    if not (sender.isdecimal() and receiver.isdecimal()):
        raise ArgumentTypeError(
            f"a pair is a sender's number and a receiver's, as in 0:1, not {text!r}"
        )
    return int(sender), int(receiver)


def _or_none(kind: type) -> Callable[[str], Any]:
    """A parser that also takes the word `none`, for a setting that can be turned off."""

    def parse(text: str) -> Any:
        return None if text.lower() == "none" else kind(text)

    parse.__name__ = kind.__name__  # for argparse's message
    return parse
