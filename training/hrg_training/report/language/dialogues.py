"""A dialogue in the report: what each turn does, what each reply asks for, and whole examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hrg_env.core.config import script_of
from hrg_env.core.meanings import words_of_meanings
from hrg_env.core.round_text import row_text
from hrg_env.core.spec import spec_of
from hrg_env.core.transcript import utterance_text
from hrg_env.evaluation.catalogue import HEADLINE, SCORES
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.score_tables import beside_chance, table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.results.dialogue import MOST_TURNS
from hrg_training.runs.run import Run
from hrg_training.runs.wording import Wording

_EXAMPLES = 12
_MOST_LISTED, _MOST_NUMBERS = 4, 12  # of a receiver's objects, and of the entries of another part
_KINDS = {"sender": "Message", "receiver": "Reply"}


def dialogue_sections(conditions: list[Condition]) -> list[Section]:
    """One section about the conditions that have a dialogue, if there are any."""
    parts: list[Block] = []
    for condition in conditions:
        first = condition.runs[0]
        if "dialogue" not in first.results:
            continue
        about = f"A round has {script_of(condition.game)}."
        if len(script_of(condition.game).turns) > MOST_TURNS:
            about += f" The first {MOST_TURNS} turns are shown."
        if "population" in first.results:
            about += " This is the talk of sender 0 and the first receiver that it trained with."
        blocks: list[Block] = [about, examples_table(first, _EXAMPLES), turns_table(condition.runs)]
        blocks += [*_reply_languages(condition.runs), *reply_tables(first)]
        parts += [Section(condition.label, blocks, folded=True)] if conditions[1:] else blocks
    return [Section("Dialogue", parts)] if parts else []


def examples_table(run: Run, count: int) -> Table:
    """Whole conversations in some training rounds, with a column for each turn."""
    rounds, turns = run._language_rounds, script_of(run.game).turns[:MOST_TURNS]
    wording = Wording(run.game, words_of_meanings(rounds, run.meanings))
    rows = []
    for index in np.random.default_rng(0).permutation(len(rounds))[:count]:
        said = (utterance_text(run.game, turn) for turn in run.transcript(index)[:MOST_TURNS])
        sides = wording.short_text(run._concepts[index]), _receivers_view(run, index)
        rows.append([*sides, *said])
    header = ["The sender means", "The receiver sees"]
    header += [f"{number}. {_KINDS[turn.speaker]}" for number, turn in enumerate(turns, 1)]
    caption = f"Conversations of seed {run.seed}, in training rounds drawn at random."
    caption += " ? is a symbol that was lost." if run.game.erasure else ""
    return Table(header, rows, caption, labels=len(header))


def _receivers_view(run: Run, index: int) -> str:
    """The receiver's parts of one training round: objects in words, and all else in numbers."""
    spec, texts = spec_of(run.game), []
    for part, column in spec.receiver.items():
        values = run._language_rounds.columns[column][index]
        if spec.columns[column].kind == "objects":
            objects = [run._wording.short_text(each) for each in np.atleast_2d(values)]
            texts.append(
                " | ".join(objects) if len(objects) <= _MOST_LISTED else f"{len(objects)} {part}"
            )
        else:
            texts.append(
                f"{part} {' '.join(f'{value:g}' for value in np.ravel(values)[:_MOST_NUMBERS])}"
            )
    return "; ".join(texts) or "nothing"


def turns_table(runs: Sequence[Run]) -> Table:
    """The causal effect of each turn, over runs of one condition."""
    rows = []
    for turns in zip(*(run.results["dialogue"]["turns"] for run in runs), strict=True):
        row = [f"{turns[0]['turn']}. {_KINDS[turns[0]['speaker']]}"]
        for name in ("changed", "accuracy"):
            row.append(show(spread(turn[name] for turn in turns)))
            row.append(show(spread(turn["control"][name] for turn in turns)))
        rows.append(row)
    caption = (
        "Each turn's effect: it alone is shuffled among the validation rounds, and the rest is "
        "played anew. Reaction is the share of rounds in which the listener's next turn, or else "
        "its answer, changes. The control is the same replay with nothing shuffled."
    )
    return Table(["Shuffled turn", "Reaction", "Control", "Accuracy", "Control"], rows, caption)


def reply_tables(run: Run) -> list[Table]:
    """The dictionary of one run's replies, and the sender's language after each."""
    meanings, scores = [], []
    for turn in run.results["dialogue"]["replies"]:
        for entry in turn["by_reply"]:
            names = [str(turn["turn"]), row_text(entry["reply"])]
            said_when, asks_for = entry["said_when"], ", ".join(entry["asks_for"])
            repeats = "" if entry["repeats"] is None else f"{entry['repeats']:.2f}"
            words = [said_when or "no clear cause", asks_for or "nothing clear"]
            meanings.append([*names, *words, f"{entry['share']:.2f}", repeats])
            scores.append([*names, *_score_cells([entry["language"]])])
    if not meanings:
        return []
    about_meanings = (
        f"What the commonest replies of seed {run.seed} mean. A reply is said when the receiver "
        "knows this, and asks for the attributes that the next message then names, and not after "
        "every reply. Repeated is "
        "the share of those messages that are the same as the one before."
    )
    about_scores = (
        f"The language of the message after each reply, in seed {run.seed}, with chance in "
        "brackets. Over all replies together, topsim falls where messages depend on the question."
    )
    header = ["Turn", "Reply", "Said when", "Asks for", "Share", "Repeated"]
    return [
        Table(header, meanings, about_meanings, labels=4),
        Table(["Turn", "Reply", *(SCORES[n] for n in HEADLINE)], scores, about_scores, labels=2),
    ]


def _reply_languages(runs: Sequence[Run]) -> list[Table]:
    rows = []
    for turns in zip(*(run.results["dialogue"]["replies"] for run in runs), strict=True):
        if languages := [turn["language"] for turn in turns if turn["language"]]:
            rows.append([f"{turns[0]['turn']}. Reply", *_score_cells(languages)])
    caption = (
        "The language of the replies, with chance in brackets. Their meanings are what the "
        "receiver knows: its view, and the message that it has just heard."
    )
    return [table(["Turn", *(SCORES[n] for n in HEADLINE)], rows, caption)] if rows else []


def _score_cells(languages: Sequence[dict[str, Any]]) -> list[str]:
    return [beside_chance(languages, name) for name in HEADLINE]
