"""Where the room on `frontier-2` comes from: the examples, and not the steps.

    python benchmarks/frontier_room.py steps    # the best entrant with four times its steps
    python benchmarks/frontier_room.py eased    # each task with 3,000 training rounds

Both print the shipped score and the new one, as means over the `--seeds`.
"""

import argparse
from dataclasses import replace

import numpy as np

from hrg_training.algorithms.entrants.second import ALGORITHMS
from hrg_training.benchmark.fits import SCRIPTED, PlannedFit, fit, score_reference
from hrg_training.benchmark.results import shipped_results
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.summary import Summary
from hrg_training.benchmark.task_rounds import rounds_of

SUITE = load_suite("frontier-2")
MANY = 3_000  # training rounds


def rule_for(task, seed, rule):
    """An eased task keeps its floor, and its ceiling unless a stranger now has other lessons."""
    if not task.lessons or task in SUITE.tasks:
        return rule
    scripted = score_reference(SCRIPTED, task, seed, True)["test_accuracy"]
    return replace(rule, bounds={task.name: rule.bounds[task.name]._replace(scripted=scripted)})


def score(row, task, settings, seed, rule):
    algorithm, checksum = ALGORITHMS[row.entry.name], rounds_of(task).checksum
    return rule_for(task, seed, rule).score(
        task.name, fit(PlannedFit(algorithm, task, seed, None, checksum, settings, True))
    )


def with_more_steps(summary):
    best = summary.leagues[0].rows[0]
    for task, settings, _ in best.tasks.values():
        yield best, task, settings | {"budgets": 4}


def with_more_examples(summary):
    """Gumbel-softmax with four times its steps, or where only rewards are given, PPO."""
    rows = {row.entry.name: row for league in summary.leagues for row in league.rows}
    for task in SUITE.tasks:
        # Enough for the world with the fewest concepts.
        game = replace(task.game, samples_per_level=MANY // 100)
        eased = replace(task, game=game, training_rounds=MANY)
        if task.reward_only:
            yield rows["ppo-2"], replace(eased, budget=8 * task.budget), {}
        else:
            yield rows["gumbel-softmax-2"], eased, {"blend": 0, "budgets": 4}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("change", choices=["steps", "eased"])
    parser.add_argument("--seeds", type=int, nargs="+", choices=SUITE.seeds, default=SUITE.seeds)
    args = parser.parse_args()
    changed = with_more_examples if args.change == "eased" else with_more_steps
    summary, table = Summary(shipped_results(SUITE)), []
    for row, task, settings in changed(summary):
        before = np.mean([row.records(task.name)[seed]["score"] for seed in args.seeds])
        after = np.mean([score(row, task, settings, seed, summary.rule) for seed in args.seeds])
        table.append((before, after))
        print(f"{task.name:22} {row.entry.name:20} {before:.3f} -> {after:.3f}", flush=True)
    print("Mean: {:.3f} -> {:.3f}".format(*np.mean(table, axis=0)))
