"""Scaled suites, with algorithms that take no time."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hrg_env import GameConfig, InputError, evaluate, make_dataset, split_observation
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair
from hrg_training import load_run
from hrg_training.benchmark import Task, algorithm, formats, run_benchmark
from hrg_training.benchmark.codebook import codebook_pair
from hrg_training.benchmark.formats import write_files
from hrg_training.benchmark.results import load_results
from hrg_training.benchmark.rules import Bounds, ScaledRule
from hrg_training.benchmark.statistics import mean_over_tasks
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.task_rounds import rounds_of

GAME = {"attributes": 3, "values": 4, "distractors": 3, "samples_per_level": 2}
PLAIN = {"name": "Plain", "game": GAME, "budget": 160}
WHOLE = {**PLAIN, "game": {"levels": [3]}}
STRANGERS = {**PLAIN, "name": "Strangers", "pairs": [[0, 0], [0, 1], [1, 1]]}
REWARD = {**PLAIN, "name": "Reward", "reward_only": True}


def suite_of(*tasks, seeds=(0, 1), trials=1):
    return {"name": "tiny", "scaled": True, "seeds": seeds, "trials": trials, "tasks": tasks}


def rows_of(algorithms, suite, **options):
    summary = run_benchmark(algorithms, suite, progress=False, **options)
    leagues = summary.to_dict()["leagues"].values()
    return summary, {row["algorithm"]: row for league in leagues for row in league["rows"]}


@algorithm(given="labels", populations=True)
def fluent(task, seed):
    return tuple(zip(*(scripted_pair(task.config) for _ in range(task.senders)), strict=True))


@algorithm(given="gradients", masked=True, space={"unsaid": [0, None]})
def lone(task, seed, unsaid=0):
    return scripted_pair(task.config, unsaid=unsaid)


@algorithm(name="=<i>rewarded</i> $x$")
def rewarded(task, seed):
    return scripted_pair(task.config, unsaid=0)


def test_the_scaled_score_by_hand():
    def score(test, shuffled, least_gap=0.1):
        scores = {"test_accuracy": test, "shuffled_accuracy": shuffled, "least_gap": least_gap}
        return ScaledRule({"task": Bounds(0.2, None)}, "least_gap").score("task", scores)

    assert score(1.0, 0.1) == 1
    assert score(0.6, 0.1) == pytest.approx(0.5)
    assert score(0.9, 0.7) == pytest.approx(0.25)
    assert score(0.15, 0.01) == score(0.9, 0.89, least_gap=-0.01) == 0


def test_a_pair_whose_accuracy_survives_shuffling_is_at_the_floor(jobs):
    def telepathic(task, seed):
        """The receiver reads the sender's mind, and ignores the message."""
        sender, _ = scripted_pair(task.config)
        thought = {}

        def speak(observations, rng):
            if not split_observation(task.config, observations)["message"].any():
                thought["seen"] = observations
            return sender(observations, rng)

        def answer(observations, rng):
            parts = split_observation(task.config, thought["seen"])
            wanted = parts["object"] * parts["relevance"].repeat(4, axis=1)
            candidates = split_observation(task.config, observations)["candidates"]
            return np.einsum("bcf,bf->bc", candidates, wanted).argmax(1)

        return speak, answer

    _, rows = rows_of([telepathic, fluent], suite_of(PLAIN))
    cheat, honest = (rows[name]["tasks"]["Plain"] for name in ("telepathic", "fluent"))
    assert [fit["test_accuracy"] for fit in cheat["fits"] + honest["fits"]] == [1] * 4
    assert cheat["score"] == 0
    assert honest["score"] > 0.97


@algorithm(given="labels")
def lucky(task, seed):
    """Of the test's concepts, the sender can name one. For the others it says nothing."""
    sender, receiver = scripted_pair(task.config)
    known = sender.messages(rounds_of(load_suite(suite_of(WHOLE)).tasks[0]).test.concepts[:1])[0]

    def speak(observations, rng):
        objects = split_observation(task.config, observations)["object"].reshape(-1, 3, 4).argmax(2)
        return sender(observations, rng) * (sender.messages(objects) == known).all(axis=1)

    return speak, receiver


def test_one_lucky_object_scores_only_in_a_released_suite(jobs):
    test = rounds_of(load_suite(suite_of(WHOLE)).tasks[0]).test
    played = evaluate(*lucky(Task(test, 1, 0), 0), test, seed=0)
    gains = played.rewards - played.shuffled_rewards
    for name in ("tiny", "frontier"):
        summary, rows = rows_of([lucky], suite_of(WHOLE, seeds=(0,)) | {"name": name})
        (fit,) = rows["lucky"]["tasks"]["Plain"]["fits"]
        assert fit["gap_low"] == played.gap_interval[0] < 0
        assert fit["least_gap"] == pytest.approx(gains.mean() - 1.96 * stats.sem(gains), abs=2e-4)
        assert (fit["score"] > 0) == (name == "frontier")
        assert ("On Plain, a gain counts as 0" in str(summary)) == (name == "tiny")


def test_results_from_before_gap_low_keep_their_gate_for_all_algorithms(jobs, tmp_path):
    suite, file = suite_of(WHOLE, seeds=(0,)), tmp_path / "results.jsonl"
    rows_of([fluent], suite, out=tmp_path)
    file.write_text(re.sub(r'"gap_low": [^,]+, ', "", file.read_text("utf-8")), "utf-8")
    summary, rows = rows_of([fluent, lucky], suite, out=tmp_path)
    assert [job.algorithm.name for job in jobs] == ["fluent", "lucky"]
    assert summary.to_dict()["gate"] == "least_gap"
    assert rows["lucky"]["tasks"]["Plain"]["score"] > 0


def test_the_floor_is_what_needs_no_message(jobs):
    def deaf(task, seed):
        return RandomSender(task.config), DeafReceiver(task.config)

    leaky = {**PLAIN, "game": {"attributes": 2, "distractor_sampling": "unbalanced"}}
    summary, rows = rows_of([deaf], suite_of(leaky))
    found = rows["deaf"]["tasks"]["Plain"]
    accuracy = np.mean([fit["test_accuracy"] for fit in found["fits"]])
    assert summary.to_dict()["bounds"]["Plain"] == {"floor": accuracy, "scripted": 1}
    assert accuracy > 0.7
    assert found["score"] == 0


def test_who_enters_what_and_what_is_compared(jobs):
    summary, rows = rows_of([fluent, lone, rewarded], suite_of(PLAIN, STRANGERS, REWARD, trials=2))
    entered = {(job.algorithm.name, job.task.name) for job in jobs}
    assert entered == {
        *[("fluent", "Plain"), ("fluent", "Strangers"), ("lone", "Plain")],
        *[(rewarded.name, "Plain"), (rewarded.name, "Reward")],
    }
    assert rows["lone"]["tasks"]["Reward"] == {
        "problem": "may not enter: sees more than the reward"
    }
    assert rows["lone"]["tasks"]["Strangers"] == {"problem": "may not enter: trains one pair"}
    assert [mean["tasks"] for mean in rows["lone"]["means"]] == [["Plain"]]
    assert [mean["tasks"] for mean in rows["fluent"]["means"]] == [
        ["Plain"],
        ["Plain", "Strangers"],
    ]
    leagues = summary.to_dict()["leagues"]
    assert [row["algorithm"] for row in leagues["reward"]["rows"]] == [rewarded.name]
    assert [each["tasks"] for each in leagues["labels"]["comparisons"]] == [["Plain"]]
    assert "lone (handed the mask)" in str(summary)
    assert "fluent (handed" not in str(summary)
    assert "an algorithm that trains one pair may not enter Strangers" in str(summary)
    # Tuning chose, and the defaults were never tested.
    assert [job.settings for job in jobs if job.algorithm.name == "lone" and job.fold is None] == [
        {"unsaid": None}
    ] * 2


def test_no_mean_hides_a_failed_task(jobs):
    def brittle(task, seed):
        assert (task.budget, seed) != (7, 1)
        return scripted_pair(task.config)

    summary, rows = rows_of([brittle], suite_of(PLAIN, {**PLAIN, "name": "Odd", "budget": 7}))
    assert (rows["brittle"]["means"], summary.failed) == ([], ["brittle"])
    assert rows["brittle"]["tasks"]["Plain"]["score"] > 0.97
    assert "failed (1 of 2) on Odd" in str(summary)


def test_only_strangers_are_scored(jobs):
    def population(odd_sender):
        @algorithm(populations=True, name=f"odd {odd_sender}")
        def train(task, seed):
            senders, receivers = map(list, fluent(task, seed))
            senders[odd_sender] = RandomSender(task.config)
            return senders, receivers

        return train

    @algorithm(populations=True)
    def clones(task, seed):
        return [[policy] * 2 for policy in scripted_pair(task.config)]

    @algorithm(populations=True)
    def too_few(task, seed):
        return scripted_pair(task.config)

    summary, rows = rows_of([population(0), population(1), clones, too_few], suite_of(STRANGERS))
    assert rows["odd 0"]["tasks"]["Strangers"]["score"] > 0.97  # sender 1 never met receiver 0
    assert rows["odd 1"]["tasks"]["Strangers"]["score"] < 0.03
    errors = {each["algorithm"]: each["error"] for each in summary.to_dict()["failures"]}
    assert "are one agent" in errors["clones"]
    assert "must return 2 senders here, not 1" in errors["too_few"]


def test_the_task_decides_who_plays():
    pairs, rounds = {(0, 0), (0, 1), (1, 1)}, make_dataset(GameConfig(**GAME)).train
    task = Task(rounds, 40, labels=True, pairs=list(pairs))
    assert {task.pair for _ in task.batches(1)} == pairs
    task = Task(rounds, 80, pairs=list(pairs))
    batched, turns, met, dealt = task.batched_env(1), task.env(), set(), set()
    for _ in range(40):
        batched.reset()
        turns.reset()
        dealt.add(task.pair)
        met.add(tuple(int(agent[-1]) for agent in turns.agents))
    assert met == dealt == pairs
    with pytest.raises(InputError, match="one pair"):
        task.sender_env(scripted_pair(task.config)[1])


def test_the_curve_follows_the_watched_policies(jobs):
    @algorithm(given="labels")
    def late(task, seed):
        sender, receiver = scripted_pair(task.config)
        babble = RandomSender(task.config)
        task.watch(lambda *seen: (sender if task.rounds_played >= 80 else babble)(*seen), receiver)
        list(task.batches(10))
        return sender, receiver

    _, rows = rows_of([late, fluent], suite_of(PLAIN, seeds=[0]))
    [fit], [unwatched] = (rows[name]["tasks"]["Plain"]["fits"] for name in ("late", "fluent"))
    rounds, accuracies = zip(*fit["curve"], strict=True)
    assert rounds == (10, 20, 40, 80, 120, 160)
    assert max(accuracies[:3]) < 0.4
    assert accuracies[3:] == (1, 1, 1)
    assert unwatched["curve"] == [(0, 1)]


def test_training_levels_are_kept_from_the_test():
    [task] = load_suite(suite_of({**PLAIN, "game": {}, "train_levels": [3]})).tasks
    rounds = rounds_of(task)
    assert {*rounds.train.levels, *rounds.validation.levels} == {3}
    assert set(rounds.test.levels) == {1, 2}


def test_files_and_kept_runs(jobs, tmp_path, monkeypatch):
    suite = suite_of(PLAIN, STRANGERS, seeds=[0])
    rows_of([fluent, rewarded], suite, out=tmp_path)
    rows_of([fluent, rewarded], suite, out=tmp_path, keep_runs=True)
    assert len(jobs) == 6  # the fits are made again, for their runs
    monkeypatch.setattr(formats, "write_files", write_files)
    _, rows = rows_of([fluent, rewarded], suite, out=tmp_path, keep_runs=True)
    assert len(jobs) == 6

    assert (tmp_path / "runs/fluent/Strangers/sender-1-receiver-0/seed-0").is_dir()
    [folder] = tmp_path.glob("runs/*rewarded*/Plain/seed-0")
    [fit] = rows[rewarded.name]["tasks"]["Plain"]["fits"]
    accuracy = load_run(folder).results["accuracy"]["test"]
    assert 0.3 < accuracy == pytest.approx(fit["test_accuracy"], abs=0.04)

    page = (tmp_path / "report.html").read_text()
    assert "<i>" not in page
    assert page.count("<img") == 3  # the profiles, and a curve for each task
    assert (tmp_path / "profile.png").read_bytes().startswith(b"\x89PNG")
    lines = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert (len(lines), lines[-1]["algorithm"]) == (3, f"'{rewarded.name}")
    assert float(lines[-1]["score"]) == fit["score"]
    assert list(json.loads((tmp_path / "marl-eval.json").read_text())["hrg"]) == ["Plain"]


def test_runs_of_an_unscaled_suite_are_kept_too(jobs, suite, toy, tmp_path):
    suite.update(seeds=[0], tasks=suite["tasks"][::2])
    run_benchmark(map(toy, ["tunable", "reader"]), suite, out=tmp_path, keep_runs=True)
    runs = sorted(tmp_path.glob("runs/*/*/seed-0"))
    assert [load_run(run).results["accuracy"]["test"] for run in runs] == [1, 1]
    with pytest.raises(InputError, match="give out"):
        run_benchmark([toy("reader")], suite, keep_runs=True)


@pytest.mark.parametrize("damage", [{"least_gap": None}, {"curve": [[1]]}, {"curve": 3}])
def test_a_damaged_fit_is_refused(jobs, tmp_path, damage):
    rows_of([fluent], suite_of(PLAIN, seeds=[0]), out=tmp_path)
    *lines, last = (tmp_path / "results.jsonl").read_text().splitlines()
    fit = json.loads(last)
    fit["scores"] |= damage
    (tmp_path / "results.jsonl").write_text("\n".join([*lines, json.dumps(fit)]))
    with pytest.raises(InputError, match=f"line {len(lines) + 1}"):
        load_results(tmp_path)


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        (suite_of(STRANGERS) | {"scaled": False}, 'pairs, which needs "scaled"'),
        (suite_of({**PLAIN, "sender": "explicit"}), "fixed sender"),
        (suite_of({**PLAIN, "pairs": [[0, 0], [0, 1]]}), "who never meet"),
        (suite_of({**PLAIN, "pairs": [0, 1]}), "pairs must list"),
        (suite_of({**PLAIN, "pairs": [[0, 0], [2, 1]]}), "A sender in pairs"),
        (suite_of({**PLAIN, "train_levels": [4]}), "at most 3"),
        (suite_of({**PLAIN, "train_levels": [1, 2, 3]}), "leaves no test rounds"),
        (suite_of({**PLAIN, "reward_only": "yes"}), "reward_only"),
        (suite_of(REWARD), "fluent may enter none"),
    ],
)
def test_bad_suites(suite, cause):
    with pytest.raises(InputError, match=cause):
        run_benchmark([fluent], suite)


def test_the_interval_is_students_and_holds_with_three_seeds():
    one_task = [0.4, 0.45, 0.47]
    expected = stats.ttest_1samp(one_task, 0).confidence_interval()
    assert mean_over_tasks([one_task])[1:] == pytest.approx(tuple(expected))
    rng, deviations = np.random.default_rng(0), np.linspace(0.01, 0.1, 8)[:, None]
    found = [mean_over_tasks(rng.normal(0.5, deviations, (8, 3))) for _ in range(1000)]
    assert 0.93 < np.mean([low < 0.5 < high for _, low, high in found]) < 0.98


def test_the_codebook_needs_room_and_uses_what_is_spare():
    game = GameConfig(game="reconstruction", attributes=2, vocab_size=3, max_length=6)
    assert evaluate(*codebook_pair(game), make_dataset(game).train).accuracy == 1
    with pytest.raises(InputError, match="no room"):
        codebook_pair(replace(game, max_length=5))
    noisy = replace(game, vocab_size=6, noise=0.1)
    unprotected = 0.9**2
    assert evaluate(*codebook_pair(noisy), make_dataset(noisy).train).accuracy > unprotected + 0.1
