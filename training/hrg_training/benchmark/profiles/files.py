"""A profile's scores for other programs, and its page."""

import io
import json
from collections.abc import Sequence
from typing import Any

from hrg_training.benchmark.profiles.scaling import Profile
from hrg_training.benchmark.teams import FIGURES
from hrg_training.display.page import Section
from hrg_training.display.text import csv_text


def scores_csv(profile: Profile) -> str:
    """A line for each final fit."""
    header = ["algorithm", "given", "masked", "shipped", "task", "seed", "settings", "score"]
    lines: list[list[Any]] = [[*header, *FIGURES, "error", "self_reported"]]
    for member in profile.contenders:
        who = [member.name, member.entry.given, member.entry.masked, member.shipped]
        for task, row in member.rows.items():
            [each], seeds = row.tasks, profile.suite.seeds
            scores: Sequence[Any] = member.scores(task) or [None] * len(seeds)
            for seed, score, fit in zip(seeds, scores, each.fits, strict=True):
                stored = fit.scores if fit else {}
                cells = [*who, task, seed, json.dumps(each.settings), score]
                cells += [*map(stored.get, FIGURES), fit.error if fit else "not run"]
                lines.append([*cells, stored.get("self_reported")])
    return csv_text(lines)


def marl_eval(profile: Profile) -> dict[str, Any] | None:
    """The algorithms without a failure, on the tasks that they all enter, as marl-eval needs."""
    members = [member for member in profile.contenders if member.table(member.rows)]
    tasks: dict[str, Any] = {}
    for task in profile.suite.tasks:
        if all(task.name in member.rows for member in members):
            for member in members:
                seeds = tasks.setdefault(task.name, {})[member.name.replace(",", ";")] = {}
                fits = member.task_to_dict(task)["fits"]
                for seed, fit in zip(profile.suite.seeds, fits, strict=True):
                    metrics = {name: [fit[name]] for name in ("score", "test_accuracy")}
                    step = {"step_count": task.budget, **metrics}
                    seeds[f"seed_{seed}"] = {"step_1": step, "absolute_metrics": metrics}
    return {"hrg": tasks} if tasks else None


def picture(profile: Profile) -> bytes:
    """The profiles as a PNG."""
    from hrg_training.benchmark.profiles.charts import profile_chart

    profile_chart(profile).figure.savefig(buffer := io.BytesIO(), format="png", dpi=130)
    return buffer.getvalue()


def with_charts(profile: Profile, tables: Sequence[Section]) -> list[Section]:
    """The page's sections: the profiles, the `tables`, and the learning curves."""
    from hrg_training.benchmark.profiles.charts import curve_chart, profile_chart

    explained = (
        "Accuracy on validation rounds, which are of the kind that was trained on, as the mean "
        "over the seeds. Dashed lines are given only rewards. An algorithm that never calls "
        "task.watch has its last point only."
    )
    curves = [curve_chart(profile, task) for task in profile.suite.tasks]
    return [
        Section("Profiles", [profile_chart(profile)]),
        *tables,
        Section("Accuracy against rounds played", [explained, *curves]),
    ]
