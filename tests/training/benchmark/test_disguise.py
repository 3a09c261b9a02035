"""Disguised tasks: what they hide, what they allow, and the shortcuts that they close."""

import os
from dataclasses import replace

import numpy as np
import pytest
import shortcuts
import torch
from shortcuts import ridge, vectors_of

import hrg_env
from hrg_agents.objectives.channel import transmit
from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.core.protocol import solutions_of
from hrg_env.core.rounds import concatenate
from hrg_env.core.world.items import items_of
from hrg_env.policies import RandomReceiver, RandomSender
from hrg_training.benchmark import BudgetSpent, Task, algorithm, formats, run_benchmark
from hrg_training.benchmark.codebook import naming_pair
from hrg_training.benchmark.disguise.apart import apart
from hrg_training.benchmark.disguise.looks import Disguise
from hrg_training.benchmark.disguise.world import Disguiser
from hrg_training.benchmark.fits import fold_rounds
from hrg_training.benchmark.formats import write_files
from hrg_training.benchmark.results import load_results
from hrg_training.benchmark.rules import Bounds, ScaledRule
from hrg_training.benchmark.stranger import play_with_strangers
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.task_rounds import rounds_of

GAME = {"values": 5, "levels": [3], "distractors": 3, "samples_per_level": 3}
GAME |= {"vocab_size": 16, "max_length": 3, "fixed_length": True}
TASK = {"name": "Mixed", "game": GAME, "holdout": "unseen", "budget": 5_120}
TASK |= {"training_rounds": 200, "disguise": {"features": 16, "blur": 0.1}}


def suite_of(*tasks, trials=1):
    return {"name": "tiny", "scaled": True, "seeds": [0], "trials": trials, "tasks": tasks}


def results_of(algorithms, *tasks, **options):
    """The summary, and what each algorithm has on the first task."""
    summary = run_benchmark(algorithms, suite_of(*tasks), progress=False, **options)
    rows = (row for league in summary.to_dict()["leagues"].values() for row in league["rows"])
    return summary, {row["algorithm"]: row["tasks"][tasks[0]["name"]] for row in rows}


@pytest.fixture(scope="module")
def spec():
    return load_suite(suite_of(TASK)).tasks[0]


def test_the_rounds_keep_their_answers_and_lose_their_attributes(spec):
    true = rounds_of(spec).train
    shown = Disguiser(spec.game, spec.disguise, 0)(true)
    assert len(true) == 200
    assert np.array_equal(solutions_of(shown), true.targets)
    # Each object that is shown has a number of its own, so the numbers tell nothing.
    numbers = np.concatenate([shown.objects.ravel(), shown.candidates.ravel()])
    assert sorted(numbers) == list(range(200 * 5)) == list(range(shown.config.features.shape[0]))
    assert abs(np.corrcoef(shown.objects[:, 0], shown.candidates[:, 0, 0])[0, 1]) < 0.2
    assert (shown.config.attributes, shown.config.levels) == (1, None)
    with pytest.raises(InputError, match="draws no rounds"):
        hrg_env.deal(shown.config, 1, np.random.default_rng(0))


def test_each_agent_and_seed_has_its_own_map_which_holds_the_attributes(spec):
    def vectors(seed, task="", **settings):
        disguise = replace(spec.disguise, **settings)
        return vectors_of(Disguiser(spec.game, disguise, seed, task)(true))

    def unexplained(inputs, outputs):
        return (outputs - inputs @ ridge(inputs, outputs)).var()

    true = rounds_of(spec).train
    one_hot = np.eye(5)[true.objects].reshape(200, -1)
    seen, targets = vectors(0)
    assert np.array_equal(seen, vectors(0)[0])
    for other in (targets, vectors(1)[0], vectors(0, "another task")[0]):
        assert abs(np.corrcoef(seen.ravel(), other.ravel())[0, 1]) < 0.3
        assert unexplained(one_hot, other) == pytest.approx(0.1**2, rel=0.25)  # the blur alone
    assert unexplained(one_hot, vectors(0, bend=1.5)[0]) > 0.1


def test_the_relevance_is_mixed_in():
    rounds = make_dataset(GameConfig(attributes=2, values=3)).train
    shown = Disguiser(rounds.config, Disguise(), 0)(rounds)
    views = np.unique(np.c_[rounds.objects, rounds.relevance], axis=0)
    assert shown.relevance.all()
    assert len(np.unique(vectors_of(shown)[0].round(3), axis=0)) == len(views)


def test_symbols_arrive_as_others_with_and_without_a_gradient(spec):
    config = Disguiser(spec.game, spec.disguise, 0)(rounds_of(spec).train).config
    said = np.arange(48).reshape(16, 3) % 16
    heard = config.channel(said, None)
    assert (heard != said).all()
    assert len(np.unique(heard)) == 16
    relaxed = transmit(config, torch.eye(16)[said].requires_grad_())
    assert relaxed.requires_grad
    assert np.array_equal(relaxed.detach().argmax(2), heard)


def test_pictures_are_not_mixed_but_cannot_be_looked_up():
    game = GameConfig(attributes=2, values=2, levels=[2], distractors=1, pixels=True)
    true = make_dataset(game).train
    seen, _ = vectors_of(Disguiser(game, Disguise(), 0)(true))
    assert 0 < np.abs(items_of(game).seen(true.objects_items) - seen).max() < 16
    with pytest.raises(InputError, match="not of this world"):
        items_of(game).recognise(seen)


def test_replay_is_for_those_with_labels_where_the_task_allows_it(spec):
    rounds = rounds_of(spec).train
    task = Task(rounds, 100, labels=True, replay=True)
    assert sum(map(len, task.batches(64, budgets=2.5))) == task.rounds_played == 250
    assert len(task.all_rounds()) == 200
    for refused in (Task(rounds, 100, labels=True), Task(rounds, 100, replay=True)):
        for ask in (refused.all_rounds, refused.batches(64, budgets=2).__next__):
            with pytest.raises(InputError, match=r"no replay|only for algorithms"):
                ask()
        with pytest.raises(BudgetSpent):
            refused.batched_env(101).reset()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"training_rounds": None}, "needs training_rounds"),
        ({"training_rounds": 10_000}, "raise samples_per_level"),
        ({"disguise": {"bent": 1}}, "disguise's key"),
        ({"disguise": {"blur": -1}}, "blur"),
        ({"disguise": 3}, "must be a JSON object"),
        ({"pairs": [[0, 0], [1, 1]]}, "give lessons"),
        ({"lessons": 201}, "lessons"),
        ({"lessons": 5, "disguise": None}, "lessons needs a disguise"),
        ({"lessons": 5, "game": {**GAME, "exchanges": 2}}, "only listens"),
        ({"game": {"game": "reconstruction"}}, "gives the attributes away"),
        ({"game": {"pixels": True}}, "irrelevant attributes"),
    ],
)
def test_a_task_that_cannot_work_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        run_benchmark([shortcuts.fixed_code], suite_of(TASK | change))


def test_an_algorithm_with_rewards_alone_cannot_raise_its_budget(jobs):
    def greedy(task, seed):
        task.budget += 1
        task.batched_env(task.budget).reset()
        return RandomSender(task.config), RandomReceiver(task.config)

    summary, _ = results_of([greedy], TASK | {"budget": 10})
    assert "cannot be raised" in summary.to_dict()["failures"][0]["error"]


def test_a_fold_is_scored_on_many_rounds_without_a_test_object(spec):
    def objects(*columns):
        return {tuple(row) for column in columns for row in column.reshape(-1, 3)}

    learned, scored = fold_rounds(spec, rounds_of(spec).train, 0)
    assert len(learned) < 200 < 1_000 <= len(scored)
    assert not objects(scored.objects) & objects(learned.objects, learned.candidates)
    assert not objects(scored.candidates) & objects(rounds_of(spec).test.objects)


def test_the_score_runs_up_to_the_ceiling():
    def score(test, scripted):
        rule = ScaledRule({"task": Bounds(0.2, scripted)}, "gap_low", to_scripted=True)
        return rule.score("task", {"test_accuracy": test, "shuffled_accuracy": 0, "gap_low": 0.1})

    assert [score(0.5, 0.8), score(0.9, 0.8), score(0.6, None)] == pytest.approx([0.5, 1, 0.5])


@pytest.mark.parametrize("channel", [(5, 3), (12, 2), (2, 7)])
def test_the_naming_pair_fills_a_channel_that_just_holds_the_objects(channel):
    game = GameConfig(**GAME | dict(zip(("vocab_size", "max_length"), channel, strict=True)))
    assert evaluate(*naming_pair(game), make_dataset(game).test).accuracy == 1


def test_a_stranger_learns_a_regular_language_and_no_other(spec):
    def accuracy(names, lessons):
        messages = names[tuple(concatenate([rounds.train, rounds.test]).objects.T)]
        return play_with_strangers(rounds.train, lessons, rounds.test, messages, rng).accuracy

    rounds, rng = rounds_of(spec), np.random.default_rng(0)
    regular = np.moveaxis(np.indices((5, 5, 5)), 0, -1)
    holistic = rng.permutation(regular.reshape(-1, 3)).reshape(regular.shape)
    assert accuracy(regular, 60) > 0.99
    assert 0.3 < accuracy(regular, 3) < 0.7
    assert accuracy(holistic, 60) < 0.35


def test_no_shortcut_scores_and_an_honest_pair_does(jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "write_files", write_files)
    names = "packaged_code", "fixed_code", "taught_code", "serial_numbers"
    algorithms = ["gumbel-softmax-2", *(getattr(shortcuts, name) for name in names)]
    summary, results = results_of(algorithms, TASK, out=tmp_path)
    assert summary.failed == ["packaged_code"]
    assert results["gumbel-softmax-2"]["score"] > 0.5
    assert results["fixed_code"]["score"] == results["serial_numbers"]["score"] == 0
    assert results["taught_code"]["score"] < results["gumbel-softmax-2"]["score"] - 0.3
    marked = [line.split()[1] for line in str(summary).splitlines() if "played no round" in line]
    assert marked == [r"fixed\_code"]
    assert "Score against CPU time" in (tmp_path / "report.html").read_text("utf-8")
    assert load_results(tmp_path).suite == summary.suite
    with pytest.raises(InputError, match="leave out keep_runs"):
        run_benchmark(algorithms, out=tmp_path, keep_runs=True)


def test_serial_numbers_do_work_within_one_process(spec):
    disguiser, rounds = Disguiser(spec.game, spec.disguise, 0), rounds_of(spec)
    pair = shortcuts.serial_numbers(Task(disguiser(rounds.train), 1, labels=True, replay=True), 0)
    played = evaluate(*pair, disguiser(rounds.test[:500]))
    assert played.accuracy > 0.9 > 0.4 > played.shuffled_accuracy


def test_the_stranger_is_the_suites_so_no_receiver_can_be_copied(jobs):
    def with_a_deaf_receiver(task, seed):
        return shortcuts.taught_code(task, seed)[0], RandomReceiver(task.config)

    pairs = [shortcuts.taught_code, algorithm(given="labels")(with_a_deaf_receiver)]
    summary, results = results_of(pairs, TASK | {"lessons": 8})
    first, second = (each["fits"][0]["test_accuracy"] for each in results.values())
    assert first == second
    assert 0.5 < summary.rule.ceiling("Mixed") < 0.95  # eight lessons miss some values


def test_a_receiver_that_fails_in_its_process_says_why():
    for policy, error in [
        (lambda *_: 1 / 0, ZeroDivisionError),
        (lambda *_: os._exit(1), ChildProcessError),
    ]:
        with apart(policy, None) as distant, pytest.raises(error):
            distant(np.zeros((1, 1)), None)


@pytest.mark.parametrize(
    "change",
    [
        {"game": {"game": "concept", "game_size": 2}, "holdout": "concepts"},
        {"game": {"game": "reconstruction", "noise": 0.1}, "reward_only": True},
        {"game": {"game": "task-and-talk", "exchanges": 2, "erasure": 0.2}, "reward_only": True},
    ],
    ids=lambda change: change["game"]["game"],
)
def test_every_game_can_be_disguised_and_fits_the_usual_networks(jobs, change):
    summary, results = results_of(["reinforce-both"], TASK | {"budget": 256} | change)
    assert not summary.failed, summary
    assert results["reinforce-both"]["fits"][0]["rounds_played"] == 256


def test_the_trainer_and_the_environments_take_a_disguised_task(jobs):
    def in_every_form(task, seed):
        pair = RandomSender(task.config), RandomReceiver(task.config)
        envs = task.env(), task.parallel_env(), task.sender_env(pair[1]), task.receiver_env(pair[0])
        for env in envs:
            env.reset()
        assert envs[-1].observation_space.contains(envs[-1].reset()[0])
        return pair

    summary, results = results_of(["gumbel", "paper-agents", in_every_form], TASK | {"budget": 256})
    assert not summary.failed, summary
    assert [results[name]["fits"][0]["rounds_played"] for name in sorted(results)] == [256, 5, 256]
