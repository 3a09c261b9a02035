"""The tables of scores, of one condition or of many, for both the terminal and the page."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hrg_env.core.players import checked_pairs
from hrg_env.core.protocol import game_of
from hrg_env.evaluation.catalogue import HEADLINE, PUBLISHED, SCORES, STRUCTURE
from hrg_training.display.numbers import grouped, show, spread
from hrg_training.display.page import Table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import measure_name, split_name, value_text
from hrg_training.runs.results.accuracies import stored_gap_interval
from hrg_training.runs.run import Run

_ACCURACY = "Greedy accuracy, and the same with the messages shuffled among the rounds."
_LANGUAGE = (
    "The language that is played: greedy messages on the training rounds. Chance is what a "
    "language scores that lacks what the score measures."
)
_LEXICON = {"size": "Different messages", "reuse_rate": "Test messages reused"}
_PAIRS = {"met": "Pairs that trained together", "never_met": "Pairs that never met"}
_CONTROLS = {
    "shuffled_reply_accuracy": "The accuracy with the replies shuffled among the rounds.",
    "clean_accuracy": "The accuracy without noise.",
}
AS_PAPER = (
    "In the paper's convention, for comparison with it only: sampled symbols, with those after the "
    "end of a message."
)


def condition_tables(condition: Condition, names: Iterable[str] = SCORES) -> list[Table]:
    """The tables of one condition, with these language scores."""
    return [
        accuracy_table(condition),
        *_deaf_tables(condition),
        *population_tables(condition),
        *language_tables(condition, names),
    ]


def accuracy_table(condition: Condition) -> Table:
    """A row for each split, and one under it for each of the game's further scores."""
    rows, first = [], condition.runs[0]
    for split in first.results["accuracy"]:
        name = split_name(split, condition.holdout) if split in first.data.splits else repr(split)
        ours, shuffled, published = _accuracy_cells(condition, split)
        rows.append([name, ours, shuffled, _gap(condition, split), published])
        for measure in condition.measures:
            cells = _measure_cells(condition, measure, split)
            rows.append([f"↳ {measure_name(measure).lower()}", *cells, "", ""])
        if replies := _result_cell(condition, "shuffled_reply_accuracy", split):
            gap = _widest(condition.results("reply_gap_interval", split))
            rows.append(["↳ replies shuffled", "", replies, gap, ""])
        if clean := _result_cell(condition, "clean_accuracy", split):
            rows.append(["↳ without noise", clean, "", "", ""])
    caption = _ACCURACY.replace("Greedy accuracy", "Accuracy") if first._is_match else _ACCURACY
    caption = f"{caption} Only the gap between them is communication."
    if not _gap(condition, next(iter(first.results["accuracy"]))):
        caption += " Its interval is left out, since an earlier release stored none that holds."
    else:
        caption += " Its 95% interval is over the distinct concepts or objects"
        caption += ", and spans all runs'." if len(condition.runs) > 1 else "."
    if "population" in first.results:
        caption += " The rounds are shared out among the pairs that trained together."
    if samples := first.results.get("accuracy_sample"):
        size = min(samples.values())
        caption += f" These are scored on {size:,} random rounds each: {', '.join(samples)}."
    return table(["Rounds", "Accuracy", "Shuffled", "Gap", "Published"], rows, caption)


def _deaf_tables(condition: Condition) -> list[Table]:
    """The scores of receivers that ignore the message, if the game has any."""
    rows = _deaf_rows(condition, "Deaf,")
    header = ["Receiver", "Validation", split_name("test", condition.holdout)]
    caption = (
        "The accuracy of receivers that ignore the message. Where one is high, the rounds give "
        "the answer away to a receiver that can do the same."
    )
    return [table(header, rows, caption)] if rows else []


def population_tables(condition: Condition) -> list[Table]:
    """How the pairs play and how far the senders agree; nothing for a single pair."""
    first = condition.runs[0].results.get("population")
    if first is None:
        return []
    rows = []
    for pairs in first["accuracy"]:
        kinds = "accuracy", "shuffled_accuracy"
        rows.append(
            [_PAIRS[pairs], *(_result_cell(condition, "population", k, pairs) for k in kinds)]
        )
    settings = condition.runs[0].settings
    met = checked_pairs(settings.senders, settings.receivers, settings.pairs)
    worst = [min(matrix[i][j] for i, j in met) for matrix in condition.results("cross_play")]
    rows.insert(1, ["↳ the worst of them", show(spread(worst)), ""])
    if len(first["agreement"]) > 1:
        others = ~np.eye(len(first["agreement"]), dtype=bool)
        means = (
            np.array(condition.results("population", kind))[:, others].mean(axis=1)
            for kind in ("agreement", "chance_agreement")
        )
        rows.append(["Two senders say the same", *(show(spread(each.tolist())) for each in means)])
    caption = "The population, on the validation rounds: each sender plays with each receiver."
    return [Table(["", "Share of rounds", "Shuffled"], rows, caption)]


def language_tables(condition: Condition, names: Iterable[str]) -> list[Table]:
    """The named scores of the greedy language; then the paper's, if it has any for the game."""
    rows = [[SCORES[n], _score_cell(condition, n), _chance_cell(condition, n)] for n in names]
    for name, title in _LEXICON.items():
        if None not in (values := condition.results("lexicon", name)):
            figure = spread(values)
            title += ", sender 0" if condition.has_senders else ""
            rows.append([title, f"{figure.mean:,.0f}" if name == "size" else show(figure), ""])
    tables = [table(["Score", "Ours", "Chance"], rows, _language_caption([condition]))]
    if paper := condition.beside_the_paper():
        rows = [
            [SCORES[name], _score_cell(paper, name), show(published)]
            for name in PUBLISHED
            if (published := paper.published(name))
        ]
        caption = AS_PAPER + whose_language([condition])
        tables.append(table(["Score", "Ours, sampled", "Published"], rows, caption))
    return tables


def overview_tables(conditions: list[Condition]) -> list[Table]:
    """The main scores, with a row for each condition."""
    accuracy, language, as_paper = [], [], []
    names = [*HEADLINE, "message_length"]
    for c in conditions:
        cells = [*_accuracy_cells(c, "validation"), *_accuracy_cells(c, "test")]
        accuracy.append([c.label, str(len(c.runs)), *cells])
        language.append([c.label, *(_score_cell(c, name) for name in names)])
        language.append(["↳ chance", *(_chance_cell(c, name) for name in names)])
        if paper := c.beside_the_paper():
            as_paper.append([c.label, *(_score_cell(paper, name) for name in PUBLISHED)])
            as_paper.append(["↳ published", *(show(paper.published(name)) for name in PUBLISHED)])
    beside = ["Shuffled", "Published"]
    caption = _ACCURACY + _about_the_test(conditions)
    tables = [
        table(["Condition", "Runs", "Validation", *beside, "Test", *beside], accuracy, caption),
        *_measures(conditions),
        *_floors(conditions),
        table(
            ["Condition", *(SCORES[name] for name in names)],
            language,
            _language_caption(conditions),
        ),
    ]
    if as_paper:
        caption = AS_PAPER + whose_language(conditions)
        tables.append(table(["Condition", *(SCORES[n] for n in PUBLISHED)], as_paper, caption))
    return tables


def _about_the_test(conditions: list[Condition]) -> str:
    """A sentence on the holdouts that the labels leave out, being their games' usual ones."""
    usual = {
        game_of(c.game).name: split_name("test", c.holdout).lower()
        for c in conditions
        if c.holdout == game_of(c.game).holdouts[0] != "none"
    }
    kinds = list(dict.fromkeys(usual.values()))
    if len(kinds) > 1:
        kinds = [f"{kind} in the {game} game" for game, kind in usual.items()]
    if not kinds:
        return ""
    return (
        f" The test is on {' and '.join(kinds)}, unless the condition names a holdout or own data."
    )


def _measures(conditions: list[Condition]) -> Iterator[Table]:
    for name in dict.fromkeys(name for c in conditions for name in c.measures):
        rows = [
            [c.label, *_measure_cells(c, name, "validation"), *_measure_cells(c, name, "test")]
            for c in conditions
            if name in c.measures
        ]
        header = ["Condition", "Validation", "Shuffled", "Test", "Shuffled"]
        yield table(header, rows, f"{measure_name(name)}, as a share.")


def _floors(conditions: list[Condition]) -> Iterator[Table]:
    """The accuracy of deaf receivers, with shuffled replies and without noise, if it was scored."""
    header = ["Condition", "Validation", "Test"]
    if deaf := [row for c in conditions for row in _deaf_rows(c, f"{c.label}:")]:
        yield table(header, deaf, "The accuracy of receivers that ignore the message.")
    for kind, caption in _CONTROLS.items():
        rows = [
            [c.label, *(_result_cell(c, kind, split) for split in ("validation", "test"))]
            for c in conditions
            if kind in c.runs[0].results
        ]
        if rows:
            yield table(header, rows, caption)


def runs_table(condition: Condition) -> Table:
    """The main scores, with a row for each run."""
    rows = []
    for run in condition.runs:
        alone, results = Condition([run]), run.results
        rows.append(
            [
                *map(str, (run.seed, run.data_seed)),
                *(str(results[count] or "") for count in ("epochs", "steps")),
                *_accuracy_cells(alone, "validation")[:2],
                *_accuracy_cells(alone, "test")[:2],
                *(_score_cell(alone, name) for name in ("nmi", "topsim_distinct")),
            ]
        )
    header = ["Seed", "Data seed", "Epochs", "Steps", "Validation", "Shuffled", "Test", "Shuffled"]
    return table([*header, "NMI", "Topsim"], rows, "Each run." + whose_scores([condition]))


def sweep_table(runs: Sequence[Run], names: Sequence[str]) -> Table:
    """The main scores for each combination of these variables' values."""
    rows, has_replies = [], any(run.replies is not None for run in runs)
    for group in grouped(runs, lambda run: repr(run.variables)):
        condition = Condition(group)
        split = "test" if "test" in group[0].results["accuracy"] else "validation"
        values = [value_text(group[0].variables[name]) for name in names]
        scores = [_score_cell(condition, name) for name in STRUCTURE]
        chances = [_chance_cell(condition, name) for name in STRUCTURE]
        accuracies = _accuracy_cells(condition, split)[:2]
        if has_replies:
            accuracies.append(_result_cell(condition, "shuffled_reply_accuracy", split))
        rows.append([*values, str(len(group)), *accuracies, *scores])
        rows.append(["↳ chance", *[""] * (len(names) + len(accuracies)), *chances])
    header = [*names, "Runs", "Accuracy", "Shuffled", *["Replies shuffled"] * has_replies]
    header += [SCORES[name] for name in STRUCTURE]
    caption = "Mean ± deviation over the seeds. Accuracy is on the test rounds, or else validation."
    caption += whose_scores([Condition([run]) for run in runs])
    return Table(header, rows, caption, labels=len(names))


def _language_caption(conditions: list[Condition]) -> str:
    caption = _LANGUAGE + whose_scores(conditions)
    if all(condition.runs[0]._is_match for condition in conditions):
        rounds = "training" if any(c.runs[0].data.train for c in conditions) else "test"
        caption = caption.replace(
            "greedy messages on the training", f"the messages of the {rounds}"
        )
    if any(condition.game.exchanges > 1 for condition in conditions):
        caption += " A dialogue's messages are joined, and scored as one."
    distances = (condition.results("language", "concept_distance")[0] for condition in conditions)
    if names := " or ".join(dict.fromkeys(filter(None, distances))):
        caption += f" Among items, topsim takes the {names} distance between their features."
        caption += " The scores that need attributes are undefined for them."
    return caption


def whose_scores(conditions: list[Condition]) -> str:
    """A sentence for the caption of `Condition.language`, if any condition has several senders."""
    if any(condition.has_senders for condition in conditions):
        return " In a population, a run's language score is the mean over its senders."
    return ""


def whose_language(conditions: list[Condition]) -> str:
    """A sentence for the caption of one sender's messages, if any condition has several senders."""
    if any(condition.has_senders for condition in conditions):
        return " In a population, the language is that of sender 0."
    return ""


def _accuracy_cells(condition: Condition, split: str) -> list[str]:
    """The accuracy, the same with shuffled messages, and the published one."""
    if None in condition.results("accuracy", split):
        return ["", "", ""]
    ours = (spread(condition.results(kind, split)) for kind in ("accuracy", "shuffled_accuracy"))
    # The published training accuracy is of soft messages, so it measures something else.
    published = condition.published(split) if split in ("validation", "test") else None
    return [*map(show, ours), show(published)]


def _measure_cells(condition: Condition, name: str, split: str) -> list[str]:
    """One of a game's further scores, and the same with shuffled messages."""
    return [
        _result_cell(condition, "measures", name, kind, split) for kind in ("value", "shuffled")
    ]


def _result_cell(condition: Condition, *keys: str) -> str:
    """The runs' `results[key][key]...`; empty unless each has it."""
    values = condition.results(*keys)
    return "" if None in values else show(spread(values))


def _score_cell(condition: Condition, name: str) -> str:
    return show(spread(condition.language(name)))


def _chance_cell(condition: Condition, name: str) -> str:
    levels = condition.language("chance", name)
    return "" if None in levels else f"{spread(levels).mean:z.3f}"


def beside_chance(languages: Sequence[Mapping[str, Any]], name: str) -> str:
    """A score over several language blocks, with its chance level in brackets if it has one."""
    if not languages:
        return ""
    score = show(spread(language[name] for language in languages))
    chance = spread(language["chance"].get(name) for language in languages).mean
    return score if math.isnan(chance) else f"{score} ({chance:z.2f})"


def table(header: list[str], rows: list[list[str]], caption: str) -> Table:
    """A table without the columns that are empty."""
    kept = [i for i in range(len(header)) if any(row[i] for row in rows)]
    return Table([header[i] for i in kept], [[row[i] for i in kept] for row in rows], caption)


def _deaf_rows(condition: Condition, title: str) -> list[list[str]]:
    """Each deaf receiver's accuracy and further scores, in validation and in the test."""
    rows = []
    for name, scores in condition.runs[0].results.get("deaf", {}).items():
        for score in scores:
            label = f"{title} {name}" if score == "accuracy" else f"↳ {measure_name(score).lower()}"
            cells = (
                _result_cell(condition, "deaf", name, score, s) for s in ("validation", "test")
            )
            rows.append([label, *cells])
    return rows


def _gap(condition: Condition, split: str) -> str:
    stored = (stored_gap_interval(run.results, split) for run in condition.runs)
    intervals = [interval for interval in stored if interval]
    if len(intervals) < len(condition.runs):
        return ""
    return _widest(intervals)


def _widest(intervals: Sequence[Sequence[float]]) -> str:
    lows, highs = zip(*intervals, strict=True)
    return f"{min(lows):z.2f} to {max(highs):z.2f}"
