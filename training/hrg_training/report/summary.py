"""The report's sections of plain tables: warnings, the summary, and each run's settings."""

from collections.abc import Sequence

from hrg_env.core.game_choice import GAME_SETTINGS
from hrg_env.core.protocol import game_of
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.score_tables import condition_tables, overview_tables, runs_table, table
from hrg_training.report.selection import is_many
from hrg_training.runs.conditions import Condition, leading
from hrg_training.runs.labels import some_labels
from hrg_training.runs.run import Run
from hrg_training.settings.config import TrainConfig

_SPLITS = {"train": "training", "validation": "validation", "test": "test"}
_MOST_WARNINGS = 4  # further ones are folded


def summary(conditions: list[Condition]) -> Section:
    """The main figures of each condition, beside the published ones."""
    runs = [run for condition in conditions for run in condition.runs]
    text = _how_trained(conditions) + _rounds_sentence(conditions)
    if len(runs) > len(conditions):
        text += (
            "Runs are averaged only where all settings but the seeds agree; ± and the error bars "
            "below are one standard deviation over them. "
        )
    text = text.rstrip()
    if credits := dict.fromkeys(c.credit for c in conditions if c.credit):
        text += f" Published figures are means of five runs, by {' and by '.join(credits)}."
    full = TrainConfig().epochs or 0
    epochs = [run.results["epochs"] for run in runs if run.condition.get("preset") == "paper"]
    if short := [count for count in epochs if count < full]:
        text += (
            f" Of the runs with the paper preset, {len(short)} stopped short of the published "
            f"runs' {full} epochs, the earliest after {min(short)}."
        )
    blocks: list[Block] = [text]
    if any(run.settings.attention == "mask" for run in runs):
        blocks.append(
            "A masked sender is never shown irrelevant values. It is handed the abstraction that "
            "the paper's sender has to learn, so it is a different agent."
        )
    languages = [language for run in runs for language in run._languages]
    languages += [
        block for c in conditions if c.beside_the_paper() for block in c.results("language_paper")
    ]
    if sizes := [size for language in languages for size in language["sampled"].values()]:
        blocks.append(
            "Some languages have too many distinct rows for an exact topsim: theirs is estimated "
            f"on at least {min(sizes):,} rows."
        )
    if sizes := [n for run in runs for n in run.results.get("accuracy_sample", {}).values()]:
        blocks.append(
            "Some runs have too many rounds with features to play them all: their accuracies are "
            f"estimated on {min(sizes):,} rounds of a split."
        )
    main = leading(conditions)
    tables = condition_tables(conditions[0]) if len(conditions) == 1 else overview_tables(main)
    blocks += [Section("Each condition's scores", tables, folded=True)] if is_many(main) else tables
    if others := [condition for condition in conditions if condition not in main]:
        blocks.append(
            Section("Other vocabularies and distractors", overview_tables(others), folded=True)
        )
    return Section("Summary", [*blocks, *_rounds_tables(conditions)])


def warning_sections(conditions: list[Condition]) -> list[Section]:
    """A section with the warnings of all runs, if there are any."""
    blocks = [
        f"{condition.label}, seed {run.seed}. {warning}"
        for condition in conditions
        for run in condition.runs
        for warning in run._warnings
    ]
    if rest := blocks[_MOST_WARNINGS:]:
        return [
            Section(
                "Warnings", [*blocks[:_MOST_WARNINGS], Section(f"{len(rest)} more", rest, True)]
            )
        ]
    return [Section("Warnings", blocks)] if blocks else []


def details(conditions: list[Condition]) -> Section:
    """Each condition's runs and settings."""
    parts = []
    for condition in conditions:
        unused = set(GAME_SETTINGS) - set(game_of(condition.game).settings)
        chosen = condition.runs[0].condition.items()
        settings = [[name, str(value)] for name, value in chosen if name not in unused]
        blocks = [
            *(condition_tables(condition) if len(conditions) > 1 else []),
            runs_table(condition),
            Table(["Setting", "Value"], settings, "The settings.", labels=2),
        ]
        parts.append(Section(condition.label, blocks, folded=True))
    if is_many(conditions):
        parts = [Section(f"The {len(conditions)} conditions", parts, folded=True)]
    return Section("Runs and settings", parts)


def _how_trained(conditions: list[Condition]) -> str:
    """Sentences on our presets and algorithms, and on the agents that `assess` was given."""
    text, ours = "", [c for c in conditions if not c.runs[0].name]
    if presets := sorted({c.runs[0].settings.preset for c in ours}):
        text = f"Trained with the {' and '.join(presets)} {'presets' if presets[1:] else 'preset'}"
        if presets != ["paper"] and any(c.credit for c in conditions):
            text += "; the published agents are the paper preset's"
        text += ". "
    methods = [_method(c.runs[0]) for c in ours]
    for method in dict.fromkeys(methods):
        labels = [c.label for c, each in zip(ours, methods, strict=True) if each == method]
        who = (
            "The agents"
            if len(labels) == len(conditions)
            else f"The agents of {some_labels(labels)}"
        )
        text += f"{who} learned {method}. "
    named = [c.runs[0] for c in conditions if c not in ours]
    if matches := sorted({str(run.name) for run in named if run._is_match}):
        text += f"Played as matches, in words and without training: {', '.join(matches)}. "
    if names := sorted({str(run.name) for run in named if not run._is_match}):
        text += (
            f"Trained by your own code, and scored as given: {', '.join(names)}. Where this page "
            "says greedy, that holds for these only if their policies are. "
        )
    return text


def _rounds_sentence(conditions: list[Condition]) -> str:
    """The number of rounds in each split; nothing if it differs between the conditions."""
    counts = [_counts(condition.runs) for condition in conditions]
    if any(each != counts[0] for each in counts):
        return ""
    listed = [f"{count} for {name}" for name, count in counts[0].items() if count]
    return f"Rounds in each run's data set: {', '.join(listed)}. "


def _rounds_tables(conditions: list[Condition]) -> list[Table]:
    """A table of each condition's numbers of rounds, if they differ."""
    if _rounds_sentence(conditions):
        return []
    rows = [[condition.label, *_counts(condition.runs).values()] for condition in conditions]
    header = ["Condition", *map(str.capitalize, _SPLITS.values())]
    return [table(header, rows, "The number of rounds in each run's data set.")]


def _method(run: Run) -> str:
    settings, own = run.settings, run.config["own"]
    if "objective" in own:
        return "by an objective of your own"
    if settings.reward_only or "receiver_policy" in own:  # a policy has no loss to learn from
        return "by REINFORCE from the game's reward alone, without the right answers"
    if settings.freeze == "sender" or "sender_policy" in own:
        return "with a fixed sender, and a receiver that is told the right answers"
    if settings.algorithm == "reinforce":
        return (
            "by REINFORCE, but not from the reward alone: the receiver's loss uses the right "
            "answers, and minus that loss rewards the sender"
        )
    return (
        "by Gumbel-softmax: the receiver's loss uses the right answers, and its gradient reaches "
        "the sender through the message"
    )


def _counts(runs: Sequence[Run]) -> dict[str, str]:
    """By split: a number, a range if the seeds differ, or nothing if there are no rounds."""
    counts = {}
    for split, name in _SPLITS.items():
        sizes = [len(run.data.splits[split]) for run in runs]
        low, high = min(sizes), max(sizes)
        counts[name] = f"{low:,} to {high:,}" if low < high else f"{high:,}" if high else ""
    return counts
