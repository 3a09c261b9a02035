"""The two ways of trying a language on receivers: causal checks, and the ease of teaching."""

from typing import Any

from hrg_env import InputError
from hrg_env.core.protocol import game_of
from hrg_env.evaluation import Language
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


def teaching_of(source: Run | Language, fixed_length: bool, seed: int) -> dict[str, Any]:
    """The fields of `Teaching`. They are None if the language fits no game, as `undefined` says."""
    from hrg_training.baselines.teaching import Teaching, as_reconstruction, ease_of_teaching

    if isinstance(source, Run):
        rounds, messages = source._language_rounds, source.messages
    else:
        try:
            rounds, messages = as_reconstruction(source, fixed_length)
        except InputError as error:
            return {**dict.fromkeys([*Teaching._fields, "game"]), "undefined": str(error)}
    found = ease_of_teaching(rounds, messages, seed=seed)
    return {**found._asdict(), "game": game_of(rounds.config).name, "undefined": None}


def teaching_text(found: dict[str, Any]) -> str:
    """The result of `teaching_of` as text."""
    if found["undefined"]:
        return f"The ease of teaching is undefined. {found['undefined']}"
    return (
        "Ease of teaching: {ease:z.3f} ± {standard_error:.3f} (0 by chance; ± is one standard "
        "error over the receivers, and leaves out a language's own luck). While new receivers "
        "learn the {game} game, their mean accuracy is {accuracy:.3f} with this language, and "
        "{permuted_accuracy:.3f} if its concepts swap their messages."
    ).format_map(found)
