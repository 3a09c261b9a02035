"""A run's causal checks, and their tables."""

from typing import Any

from hrg_env import InputError
from hrg_training.display.page import Table
from hrg_training.runs.results.causal import causal_checks
from hrg_training.runs.run import Run


def checks_of(run: Run, seed: int) -> dict[str, Any]:
    """The checks of the run's greedy pair: stored ones, if playing takes the user's own code."""
    stored: dict[str, Any] | None = run.results.get("causal")
    if stored is None:
        return causal_checks(*run._first_pair(), run.data.validation, seed)
    if "undefined" in stored:
        raise InputError(f"This run has no causal checks. {stored['undefined']}")
    if seed != 0:
        raise InputError("This run's causal checks are stored ones, of seed 0: leave out --seed.")
    return stored


def causal_tables(checks: dict[str, Any]) -> list[str | Table]:
    """The result of `causal_checks` as text."""
    rows, levels = [], list(checks["effects"][0]["change_by_level"])
    if len(levels) == 1:  # its column would repeat that of all rounds
        levels = []
    for effect in checks["effects"]:
        changes = (
            effect["change_where_touched"],
            effect["change"],
            *(effect["change_by_level"][level] for level in levels),
        )
        name = "permute" if effect["symbol"] is None else "{action} {symbol}".format_map(effect)
        rows.append(
            [name, f"{effect['touched']:,}", *("" if x is None else f"{x:+.3f}" for x in changes)]
        )
    header = ["Change", "Touched", "On those", "On all", *(f"Level {level}" for level in levels)]
    caption = (
        "Causal checks on {rounds:,} validation rounds, on a clean channel: the change from an "
        "accuracy of {accuracy:.3f} ({shuffled_accuracy:.3f} with shuffled messages), on the "
        "messages that were touched"
    ).format_map(checks)
    caption += ", on all, and at each level." if levels else ", and on all."
    influence = (
        "Causal influence: {nats:.3f} nats ({chance:.3f} by chance). It is the mutual information "
        "of the receiver's answer and a message that it is made to hear."
    ).format_map(checks["influence"])
    return [Table(header, rows, caption), influence]
