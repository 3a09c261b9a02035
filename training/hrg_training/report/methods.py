"""What the summary says of how the agents learned, and of the rounds that scored them."""

from collections.abc import Sequence

from hrg_training.display.page import Table
from hrg_training.report.condition_tables import table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.run import Run

_SPLITS = {"train": "training", "validation": "validation", "test": "test"}


def how_trained(conditions: list[Condition]) -> str:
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
        who = "The agents" if len(labels) == len(conditions) else f"The agents of {_some(labels)}"
        text += f"{who} learned {method}. "
    if names := sorted({name for c in conditions if (name := c.runs[0].name)}):
        text += (
            f"Trained by your own code, and scored as given: {', '.join(names)}. Where this page "
            "says greedy, that holds for these only if their policies are. "
        )
    return text


def rounds_sentence(conditions: list[Condition]) -> str:
    """The number of rounds in each split; nothing if it differs between the conditions."""
    counts = [_counts(condition.runs) for condition in conditions]
    if any(each != counts[0] for each in counts):
        return ""
    listed = [f"{count} for {name}" for name, count in counts[0].items() if count]
    return f"Rounds in each run's data set: {', '.join(listed)}. "


def rounds_tables(conditions: list[Condition]) -> list[Table]:
    """The same for each condition, where no sentence can say it."""
    if rounds_sentence(conditions):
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


def _some(labels: Sequence[str], most: int = 3) -> str:
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(f"“{label}”" for label in labels[:most]) + more
