"""The ease of teaching of a run's or a file's language, for JSON and as a paragraph."""

from typing import Any

from hrg_env import InputError
from hrg_env.core.protocol import game_of
from hrg_env.evaluation import Language
from hrg_training.baselines.teaching import Teaching, as_reconstruction, ease_of_teaching
from hrg_training.runs.run import Run


def teaching_of(source: Run | Language, fixed_length: bool, seed: int) -> dict[str, Any]:
    """The fields of `Teaching`. They are None if the language fits no game, as `undefined` says."""
    if isinstance(source, Run):
        rounds, messages = source.data.train, source.messages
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
