"""A round as text."""

from collections.abc import Iterable, Sequence

from hrg_env.game.rounds import IRRELEVANT, Rounds


def describe(round_: Rounds, message: Sequence[int], choice: int | None) -> str:
    """One round, with the symbols said so far and the receiver's pick, if it has picked."""
    target, digits = round_.targets[0], len(str(max(round_.config.value_counts) - 1))
    lines = [
        f"object    {_row(round_.objects[0], digits)}",
        f"concept   {_row(round_.concepts[0], digits)}",
        f"message   {' '.join(map(str, message))}".rstrip(),
        "candidates",
    ]
    for index, candidate in enumerate(round_.candidates[0]):
        marks = "  target" * int(index == target) + "  picked" * int(index == choice)
        lines.append(f"{index:>8}  {_row(candidate, digits)}{marks}")
    if choice is not None:
        lines.append(f"reward    {int(choice == target)}")
    return "\n".join(lines)


def _row(values: Iterable[int], digits: int) -> str:
    return " ".join(("_" if value == IRRELEVANT else str(value)).rjust(digits) for value in values)
