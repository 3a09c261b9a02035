"""The report's opening: what the runs found, in plain sentences, and a few of their messages."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from hrg_env.core.config import script_of
from hrg_env.evaluation.language.counting import row_ids
from hrg_training.display.numbers import range_text
from hrg_training.display.page import Section, Table
from hrg_training.report.closing import phrases
from hrg_training.report.differences import Difference, difference_sentences
from hrg_training.report.language.dialogues import examples_table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import some_labels, split_name
from hrg_training.runs.results.diagnosis import is_gap_shown
from hrg_training.runs.run import Run

_POORLY = 0.5  # of the accuracy that shuffled messages leave to gain
_SOME_STRUCTURE, _MUCH_STRUCTURE = 0.1, 0.7  # in topsim
_CONVERSATIONS = 4
# A run is judged by the first of these splits that it has. A match has no validation.
_JUDGED = {"validation": "validation", "test": "test", "train": "training"}
# The warnings that make a test unfit to tell whether a language carries over.
_SPOILED_TEST = ("The test is not new", "The test is biased")


def findings(conditions: list[Condition], differences: Sequence[Difference]) -> Section:
    """The sentences, and messages of the first run."""
    return Section("Findings", [*sentences(conditions, differences), _messages(conditions)])


def sentences(conditions: list[Condition], differences: Sequence[Difference]) -> list[str]:
    """Whether the agents communicate, whether that carries over, and whether it has structure."""
    found = [
        *_communication(conditions),
        *_carrying_over(conditions),
        *_replies(conditions),
        _structure(conditions),
        *difference_sentences(differences),
    ]
    runs = [run for condition in conditions for run in condition.runs]
    if warned := sum(bool(run._warnings) for run in runs):
        who = f"{warned} of the {len(runs)} runs" if runs[1:] else "The run"
        found.append(f"{who} {'have' if warned > 1 else 'has'} warnings: the report lists them.")
    return found


def is_structured(topsim: float | None, meanings: int) -> bool:
    """Whether a topsim is too high for so many different meanings with messages at random."""
    # By luck, a correlation over P pairs of meanings has a deviation of about 1 / sqrt(P).
    luck = 3 / math.sqrt(max(1, math.comb(meanings, 2)))
    return topsim is not None and topsim > max(_SOME_STRUCTURE, luck)


def _has_structure(run: Run) -> bool:
    meanings = int(row_ids(run._concepts + 1).max()) + 1
    return is_structured(Condition([run]).language("topsim_distinct")[0], meanings)


def _communication(conditions: list[Condition]) -> Iterator[str]:
    for split in _JUDGED:
        judged = [c for c in conditions if _main_split(c) == split]
        if judged:
            verdicts = "The agents communicate", "The agents are not shown to communicate"
            yield _about_the_gap(judged, split, verdicts, len(conditions))


def _carrying_over(conditions: list[Condition]) -> Iterator[str]:
    validated = [c for c in conditions if _main_split(c) == "validation"]
    tested = [c for c in validated if None not in c.results("accuracy", "test")]
    if validated and not tested:
        yield "Nothing was held out for a test, so nothing shows whether the language carries over."
    if spoiled := [c for c in tested if any(map(_has_spoiled_test, c.runs))]:
        where = f" in {some_labels([c.label for c in spoiled])}" if conditions[1:] else ""
        yield f"The test cannot tell whether the language carries over{where}: see the warnings."
    fair = [c for c in tested if c not in spoiled]
    for holdout in dict.fromkeys(c.holdout for c in fair):
        to = "your test" if holdout == "none" else split_name("test", holdout).lower()
        verdicts = (
            f"The language carries over to {to}",
            f"The language is not shown to carry over to {to}",
        )
        alike = [c for c in fair if c.holdout == holdout]
        yield _about_the_gap(alike, "test", verdicts, len(conditions))


def _replies(conditions: list[Condition]) -> Iterator[str]:
    talking = [c for c in conditions if None not in c.results("shuffled_reply_accuracy")]
    for split in dict.fromkeys(map(_main_split, talking)):
        alike = [c for c in talking if _main_split(c) == split]
        verdict = _verdict(
            alike,
            lambda run: is_gap_shown(run.results, _main_split(Condition([run])), of_replies=True),
            ("The receiver's replies are used", "The receiver's replies are not shown to be used"),
            len(conditions),
        )
        shuffled = _span(alike, "shuffled_reply_accuracy", split)
        rounds = f"{_JUDGED[split]} rounds"
        yield f"{verdict}: with the replies shuffled, {shuffled} of the {rounds} go right."


def _about_the_gap(
    conditions: list[Condition], split: str, verdicts: tuple[str, str], among: int
) -> str:
    """The verdict on a split, and the accuracies that it rests on."""
    verdict = _verdict(conditions, lambda run: is_gap_shown(run.results, split), verdicts, among)
    gains = [_share_gained(condition, split) for condition in conditions]
    if verdict.startswith(verdicts[0]) and max(gains) < _POORLY:
        verdict += ", but poorly"
    accuracy, shuffled = (_span(conditions, k, split) for k in ("accuracy", "shuffled_accuracy"))
    text = (
        f"{verdict}: accuracy on the {_JUDGED[split]} rounds is {accuracy}"
        f"{' by condition' if ' to ' in accuracy else ''}, against {shuffled} if the messages are "
        "shuffled among the rounds."
    )
    if any(_is_sample_too_small(run, split) for c in conditions for run in c.runs):
        text += " Where it is not shown, the sample may be too small: see the warnings."
    return text


def _is_sample_too_small(run: Run, split: str) -> bool:
    return any(
        warning.startswith("Communication is not shown") and f"the {split} rounds" in warning
        for warning in run._warnings
    )


def _structure(conditions: list[Condition]) -> str:
    scored = [c for c in conditions if None not in c.language("topsim_distinct")]
    if not scored:
        return "The language's structure cannot be scored: its meanings or messages hardly differ."
    means = [fmean(c.language("topsim_distinct")) for c in scored]
    verdicts = (
        f"The language has {'much' if min(means) >= _MUCH_STRUCTURE else 'some'} structure",
        "The language is not shown to have structure",
    )
    return (
        f"{_verdict(scored, _has_structure, verdicts, len(conditions))}: its topsim is "
        f"{range_text(means, 'z.2f')}. Topsim is 1 if messages differ just as much as their "
        "meanings do, and about 0 if the two are unrelated."
    )


def _verdict(
    conditions: list[Condition], holds: Callable[[Run], bool], verdicts: tuple[str, str], among: int
) -> str:
    """The first verdict with the runs in which it holds, or the second if it holds in none.

    Args:
        among: the number of the page's conditions, of which these may be only some.
    """
    held = [holds(run) for condition in conditions for run in condition.runs]
    scope = some_labels([c.label for c in conditions]) if len(conditions) < among else ""
    if len(held) == 1:
        return verdicts[not held[0]] + (f" in {scope}" if scope else "")
    runs = f"{len(held)} runs" + (f" of {scope}" if scope else "")
    if all(held):
        return f"{verdicts[0]} in all {runs}".replace("all 2 runs", "both runs", 1)
    if any(held):  # the others are not shown to fail
        return f"{verdicts[1].replace(' not ', ' ', 1)} in {sum(held)} of the {runs}"
    return f"{verdicts[1]} in any of the {runs}"


def _main_split(condition: Condition) -> str:
    return next(split for split in _JUDGED if None not in condition.results("accuracy", split))


def _has_spoiled_test(run: Run) -> bool:
    return any(warning.startswith(_SPOILED_TEST) for warning in run._warnings)


def _share_gained(condition: Condition, split: str) -> float:
    """The share of the mistakes with shuffled messages that the real messages prevent."""
    real, shuffled = (fmean(condition.results(k, split)) for k in ("accuracy", "shuffled_accuracy"))
    return (real - shuffled) / (1 - shuffled) if shuffled < 1 else 0


def _span(conditions: list[Condition], kind: str, split: str) -> str:
    return range_text([fmean(condition.results(kind, split)) for condition in conditions], ".1%")


def _messages(conditions: list[Condition]) -> Table:
    first = conditions[0]
    run, where = first.runs[0], f"{first.label}: " if conditions[1:] else ""
    if script_of(run.game).is_dialogue:
        table = examples_table(run, _CONVERSATIONS)
        return Table(table.header, table.rows, where + table.caption, table.labels)
    speaker = "sender 0" if first.has_senders else "the sender"
    caption = f"{where}what {speaker} of seed {run.seed} says most often."
    rows = [list(phrase) for phrase in phrases(run)]
    return Table(["Meaning", "Message"], rows, caption[0].upper() + caption[1:], labels=2)
