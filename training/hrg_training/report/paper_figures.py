"""The learning curves, and the charts of scores that follow those of the paper."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from hrg_env.evaluation.catalogue import SCORES, STRUCTURE
from hrg_training.display.chart_style import COLOURS
from hrg_training.display.numbers import grouped, range_of
from hrg_training.display.page import Block, Chart, Section
from hrg_training.report import chart_kinds
from hrg_training.report.chart_kinds import DotRow, Line
from hrg_training.report.players import player_sections
from hrg_training.report.score_tables import AS_PAPER
from hrg_training.runs.conditions import CONTROLS, Condition, leading, sweeps, without_twins
from hrg_training.runs.labels import split_name

_ENTROPY = ("effectiveness", "consistency", "nmi")
_PUBLISHED_STRUCTURE = ("topsim", "topsim_concrete", "posdis", "bosdis")
_AS_PAPER = ", in the paper's convention"


def chart_sections(conditions: list[Condition]) -> list[Section]:
    """The sections of charts, without those for which the runs have nothing to show."""
    tested = leading(conditions)
    main = without_twins(tested)
    about_accuracy = "Only what lies above the accuracy with shuffled messages is communication."
    if any(condition.published("train") for condition in tested):
        about_accuracy += (
            " Ours are all greedy; the published training accuracy is that of the last epoch's "
            "soft messages."
        )
    sections = [
        *player_sections(conditions),
        _learning(main, [condition for condition in conditions if condition not in main]),
        Section("Accuracy", [about_accuracy, *_charts(_accuracies(tested))]),
        Section(
            "Concepts and messages",
            [
                "Effectiveness is 1 if no message has two meanings, consistency is 1 if "
                "no concept has two messages, and NMI lies between them. Here and below, the "
                "language is the one that is played: greedy messages on the training rounds.",
                *_charts(_scores("Entropy scores", _ENTROPY, main)),
                *_captioned(
                    "The same scores within each level.",
                    (figure for name in _ENTROPY for figure in _by_level(name, main)),
                ),
            ],
        ),
        Section(
            "Abstraction",
            [
                *_captioned(
                    "Implicit abstraction: abstract concepts get shorter messages, or "
                    "repeat the symbols of their values.",
                    _by_level("message_length", main) + _by_level("symbol_redundancy", main),
                ),
                *_captioned(
                    "Explicit abstraction: an operator is frequent on the left and fades "
                    "to the right. The cells are mean occurrences per message, and each run ranks "
                    "its symbols by the leftmost column.",
                    (chart_kinds.occurrences(c) for c in main if c.has_levels),
                ),
            ],
        ),
        Section(
            "Compositionality",
            [
                "Topsim is high if similar concepts get similar messages, posdis if "
                "each position speaks of one attribute, and bosdis if each symbol does.",
                *_charts(_scores("Compositionality", STRUCTURE, main)),
            ],
        ),
        _controls(conditions),
        *_beside_the_paper(main, conditions),
    ]
    return [section for section in sections if section.blocks]


def _beside_the_paper(main: list[Condition], conditions: list[Condition]) -> list[Section]:
    """The charts that have published language scores, with ours measured in the same way."""

    def as_paper(chosen: list[Condition]) -> list[Condition]:
        return [paper for condition in chosen if (paper := condition.beside_the_paper())]

    if not (papers := as_paper(main)):
        return []
    figures = _scores("Entropy scores", _ENTROPY, papers, _AS_PAPER)
    figures += _scores("Compositionality", _PUBLISHED_STRUCTURE, papers, _AS_PAPER)
    for name in ("message_length", "symbol_redundancy"):
        figures += _by_level(name, papers, _AS_PAPER)
    for group in sweeps(as_paper(conditions)):
        name, samplings = group[0].label_without("holdout", *CONTROLS), _samplings(group)
        if len({c.label for c in samplings}) < len(samplings):
            title = name + _AS_PAPER
            figures += [_by_vocabulary(score, title, samplings) for score in _PUBLISHED_STRUCTURE]
    return [Section("Beside the paper's language scores", [AS_PAPER, *_charts(figures)])]


def _learning(main: list[Condition], others: list[Condition]) -> Section:
    def curves(conditions: list[Condition]) -> list[Chart]:
        kinds = chart_kinds.learning_curve, chart_kinds.language_curves, chart_kinds.logged_curves
        return _charts(figure for c in conditions for kind in kinds for figure in kind(c))

    blocks: list[Block] = []
    if charts := curves(main):
        joint = _charts(chart_kinds.joint_curves(main))
        blocks = [_about_curves([*main, *others]), *joint, *charts]
    if charts := curves(others):
        blocks.append(Section("The other conditions", charts, folded=True))
    return Section("Learning curves", blocks)


def _about_curves(conditions: list[Condition]) -> str:
    """A caption for the learning curves, of the sentences that hold for these runs."""
    runs = [condition.runs[0] for condition in conditions]
    sentences = []
    if trained := [run for run in runs if not run.name]:
        sentences.append(
            "Validation accuracy is of greedy messages, and training accuracy of the messages "
            "that were sampled for learning."
        )
    if any("nmi" in line for run in trained for line in run.metrics):
        sentences.append("Language scores are of greedy messages, in the default convention.")
    if any(run._is_match for run in runs):
        sentences.append("A point of a match's curve is the mean over the rounds since the last.")
    if names := sorted({run.name for run in runs if run.name and not run._is_match}):
        sentences.append(f"The curves of {', '.join(names)} are the history that your code gave.")
        if trained:
            sentences.append(
                "A step of our trainer is one batch, and an epoch one pass over the training "
                "rounds: curves on one axis compare only if your history counts alike."
            )
    if any(len(condition.runs) > 1 for condition in conditions):
        sentences.append("Faint lines show each run, and strong ones their mean.")
    return " ".join(sentences)


def _controls(conditions: list[Condition]) -> Section:
    blocks: list[Block] = []
    for group in sweeps(conditions):
        name, sweep = group[0].label_without("holdout", *CONTROLS), list(map(_as_control, group))
        trained, suffix = without_twins(sweep), f": controls of {name}"
        samplings = _samplings(group)
        if len({c.label for c in samplings}) < len(samplings):
            blocks.append(f"Compositionality by vocabulary, in {name}.")
            blocks += _charts(_by_vocabulary(score, name, samplings) for score in STRUCTURE)
        blocks.append(f"Accuracy by distractor sampling and vocabulary, in {name}.")
        blocks += _charts(_accuracies(sweep, suffix))
        if len({condition.game.distractor_sampling for condition in trained}) > 1:
            blocks += _captioned(
                f"Entropy scores by level and distractor sampling in {name}, with a "
                f"line for each vocabulary.",
                (f for s in _ENTROPY[:2] for f in _by_level(s, samplings, suffix)),
            )
    return Section("Vocabulary and distractors", blocks)


def _samplings(group: list[Condition]) -> list[Condition]:
    """The conditions of a sweep, under labels that name only their sampling."""
    trained = without_twins(list(map(_as_control, group)))
    return [replace(c, parts=c.parts | {"vocabulary": ""}) for c in trained]


def _as_control(condition: Condition) -> Condition:
    """The condition under a label of only its sampling, its vocabulary and its holdout."""
    game, parts = condition.game, condition.parts
    vocabulary = parts.get("vocab_size", f"factor {game.vocab_factor}")
    named = {"sampling": game.distractor_sampling, "vocabulary": vocabulary}
    return replace(condition, parts=named | {"holdout": parts.get("holdout", "")})


def _accuracies(conditions: list[Condition], suffix: str = "") -> list[Figure]:
    rows: dict[str, list[DotRow]] = {}
    trained = without_twins(conditions)
    for split in ("train", "validation", "test"):
        for c in conditions if split == "test" else trained:
            if split in c.runs[0].results["accuracy"]:
                # A test's chart is named after its holdout, but one condition has a single chart.
                is_apart = split == "test" and len(conditions) > 1
                label = c.label_without("holdout") if is_apart else c.label
                ours, shuffled = c.results("accuracy", split), c.results("shuffled_accuracy", split)
                row = DotRow(label, ours, c.published(split), shuffled)
                rows.setdefault(split_name(split, c.holdout), []).append(row)
    return _dots("Accuracy", rows, suffix)


def _scores(
    title: str, names: Iterable[str], conditions: list[Condition], convention: str = ""
) -> list[Figure]:
    def row(c: Condition, name: str) -> DotRow:
        chance = () if c.as_paper else c.language("chance", name)
        return DotRow(c.language_label, c.language(name), c.published(name), chance=chance)

    rows = {SCORES[name]: [row(c, name) for c in conditions] for name in names}
    return _dots(title, rows, convention)


def _dots(title: str, rows: Mapping[str, list[DotRow]], suffix: str = "") -> list[Figure]:
    """A chart for each figure; or, if all are of one condition, one chart of them all."""
    if len({row.label for group in rows.values() for row in group}) > 1:
        return [chart_kinds.dots(name + suffix, group) for name, group in rows.items()]
    label = next(iter(rows.values()))[0].label
    merged = [row._replace(label=name) for name, group in rows.items() for row in group]
    return [chart_kinds.dots(f"{title} at the end: {label}{suffix}", merged)]


def _by_level(name: str, conditions: list[Condition], suffix: str = "") -> list[Figure]:
    """Charts of a score by level; none if no condition has several levels."""
    drawn = []
    for condition in [c for c in conditions if c.has_levels]:
        values = dict(enumerate(zip(*condition.language("by_level", name), strict=True), 1))
        levels = condition.language("chance_by_level", name)
        chance = None
        if None not in levels and not condition.as_paper:
            chance = dict(enumerate(zip(*levels, strict=True), 1))
        drawn.append(
            Line(condition.language_label, values, condition.published_series(name), chance)
        )
    labels, size = list(dict.fromkeys(line.label for line in drawn)), len(COLOURS)
    parts = grouped(drawn, lambda line: labels.index(line.label) // size)
    title = f"{SCORES[name]} by level{suffix}"
    return [
        chart_kinds.lines(
            title + (f" ({i})" if i > 1 else ""), chart_kinds.LEVEL, part, range_of(name)
        )
        for i, part in enumerate(parts, 1)
    ]


def _by_vocabulary(name: str, sweep: str, samplings: list[Condition]) -> Figure:
    drawn = [
        Line(
            group[0].language_label,
            {c.game.num_symbols: c.language(name) for c in group},
            {c.game.num_symbols: theirs for c in group if (theirs := c.published(name))},
            {c.game.num_symbols: c.language("chance", name) for c in group if not c.as_paper},
        )
        for group in grouped(samplings, lambda condition: condition.label)
    ]
    title = f"{SCORES[name]} by vocabulary: {sweep}"
    return chart_kinds.lines(title, "Symbols, with the end", drawn, range_of(name))


def _captioned(caption: str, figures: Iterable[Figure]) -> list[Block]:
    """The caption and its charts, or nothing if there are no charts."""
    charts = _charts(figures)
    return [caption, *charts] if charts else []


def _charts(figures: Iterable[Figure]) -> list[Chart]:
    return list(map(Chart, figures))
