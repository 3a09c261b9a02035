"""The scores and the few phrases that `hrg train` prints at its end."""

import statistics
from collections.abc import Sequence

import numpy as np

from hrg_env.core.config import script_of
from hrg_env.core.meanings import words_of_meanings
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.evaluation.catalogue import HEADLINE
from hrg_env.evaluation.language.counting import row_ids
from hrg_training.display.page import Table
from hrg_training.report.efficiency import length_tables
from hrg_training.report.language.dialogues import examples_table
from hrg_training.report.score_tables import condition_tables
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import title_of
from hrg_training.runs.run import Run
from hrg_training.runs.talking import commonest
from hrg_training.runs.wording import Wording, message_text

_LEAST_PHRASES, _MOST_PHRASES = 4, 7
_SEARCHED = 20_000  # rounds


def closing_blocks(runs: Sequence[Run]) -> list[str | Table]:
    """The scores of runs of one condition."""
    first, condition = runs[0], Condition(list(runs))
    about = [title_of(first.game), first.settings.algorithm, first.settings.preset]
    if first.settings.attention == "mask":
        about.append("masked sender")
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"{len(runs)} seeds, mean ± deviation"
    seconds = statistics.fmean(condition.results("train_seconds"))
    is_dialogue = script_of(first.game).is_dialogue
    return [
        f"{', '.join(about)}: {seeds}. Training time: {seconds:.1f} s.",
        "",
        *condition_tables(condition, [*HEADLINE, "message_length"]),
        *length_tables([condition]),
        *([examples_table(first, _MOST_PHRASES)] if is_dialogue else phrase_lines(first)),
    ]


def phrases(run: Run) -> list[tuple[str, str]]:
    """A few meanings in words, each with its commonest message in the training rounds."""
    wording, found = Wording(run.game, words_of_meanings(run._language_rounds, run.meanings)), []
    for meaning in _related_concepts(run._concepts[:_SEARCHED]):
        said = run.messages[(run._concepts == meaning).all(axis=1)]
        text = wording.named_text if wording.names_of(meaning) else wording.short_text
        found.append((text(meaning), message_text(commonest(run.game, said))))
    return found


def phrase_lines(run: Run) -> list[str]:
    """A few lines of the language, such as `red circle → 3 8`."""
    lines = [f"  {meaning} → {message}" for meaning, message in phrases(run)]
    speaker = "sender 0" if run.settings.senders > 1 else "the sender"
    return [
        f"What {speaker} of seed {run.seed} says most often in the training rounds:",
        *lines,
        "",
    ]


def _related_concepts(concepts: Ints) -> Ints:
    """[K, m] some `concepts` [N, m], from the most abstract. If possible, all fit one object."""
    concepts = concepts[np.unique(row_ids(concepts + 1), return_index=True)[1]]
    relevant = concepts != IRRELEVANT
    # The first of the most concrete concepts, and those that it is an instance of.
    concrete = concepts[relevant.sum(axis=1) == relevant.sum(axis=1).max()]
    anchor = concrete[np.lexsort(concrete.T[::-1])[0]]
    fits = ((concepts == anchor) | ~relevant).all(axis=1)
    order = np.lexsort((*~relevant.T[::-1], relevant.sum(axis=1), ~fits))
    count = max(int(fits.sum()), _LEAST_PHRASES)
    chosen: Ints = concepts[order[: min(count, _MOST_PHRASES)]]
    return chosen
