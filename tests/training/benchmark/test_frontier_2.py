"""The suite `frontier-2`, its entrants, and the results that ship with it."""

import sys
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from hrg_agents import Batch, SenderView
from hrg_env import InputError, evaluate, split_observation
from hrg_env.core.actions import as_actions
from hrg_env.core.world.objects import all_objects, decode_objects
from hrg_training.algorithms.algorithm import fingerprint, trials_of
from hrg_training.algorithms.entrants import blended
from hrg_training.algorithms.entrants.second import ALGORITHMS
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.benchmark.disguise.world import Disguiser
from hrg_training.benchmark.fits import PlannedFit, fit
from hrg_training.benchmark.results import REFERENCE, load_results, shipped_results
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.summary import Summary
from hrg_training.benchmark.task_rounds import checksum, rounds_of

SUITE = load_suite("frontier-2")
TASKS = {task.name: task for task in SUITE.tasks}
SECOND = Path(__file__).with_name("data") / "frontier-2_second_seeds.jsonl"
EXAMPLE = Path(__file__).parents[3] / "examples" / "my_entrant_2.py"
STALE = "The shipped results are out of date: run benchmarks/frontier.py frontier-2."


@pytest.fixture(scope="module")
def shipped():
    results = shipped_results(SUITE)
    assert results, STALE
    return results


def rows_of(results):
    return {row.entry.name: row for league in Summary(results).leagues for row in league.rows}


def test_the_shipped_results_are_those_of_this_suite_and_these_entrants(shipped):
    assert shipped.checksum == SUITE.checksum == checksum(SUITE), STALE
    entries = (entry for entry in shipped.entries.values() if entry.given != REFERENCE)
    now = {n: (fingerprint(a), trials_of(a, SUITE.trials)) for n, a in ALGORITHMS.items()}
    assert {entry.name: (entry.fingerprint, entry.trials) for entry in entries} == now, STALE
    assert {len(trials) for _, trials in now.values()} == {SUITE.trials}  # all tuned equally


def test_the_suite_leaves_room_and_no_task_is_out_of_reach(shipped):
    rows = rows_of(shipped).values()
    assert max(row.estimate.value for row in rows) < 0.75
    for task in TASKS:
        assert 0.15 < max(r.on([task]).estimate.value for r in rows if task in r.tasks) < 0.95


def test_labels_beat_rewards_on_both_sets_of_seeds(shipped):
    second = load_results(SECOND)
    assert second.entries == shipped.entries
    assert not set(second.suite.seeds) & set(SUITE.seeds)
    for results in (shipped, second):
        labels, rewards = Summary(results).leagues
        for better, worse in product(labels.rows, rewards.rows):
            assert better.estimate.low > worse.on(better.tasks).estimate.high


def test_three_pairs_within_a_table_are_told_apart_and_keep_their_order(shipped):
    again, apart = rows_of(load_results(SECOND)), 0
    for league in Summary(shipped).leagues:
        for better, worse in combinations(league.rows, 2):
            if better.estimate.low > worse.estimate.high:
                first, last = (again[row.entry.name] for row in (better, worse))
                assert first.estimate.value > last.estimate.value
                apart += 1
    assert apart >= 3


@pytest.mark.parametrize("task", SUITE.tasks, ids=TASKS)
def test_the_test_is_new_and_the_blur_hides_no_object(task):
    rounds = rounds_of(task)
    assert len(rounds.train) == task.training_rounds
    trained = rounds.train.concepts
    if task.holdout == "unseen":
        trained = np.concatenate([trained, *rounds.train.candidates])
    assert not set(map(tuple, trained)) & set(map(tuple, rounds.test.concepts))

    objects, rng = all_objects(task.game), np.random.default_rng(0)
    for mixer in Disguiser(task.game, task.disguise, 0).mixers.values():
        distances = cdist(mixer.show(objects, None, rng), mixer.clear(objects))
        assert (distances.argmin(1) == np.arange(len(objects))).mean() > 0.99


def test_a_pair_that_asks_for_the_right_attribute_reaches_the_ceiling(shipped):
    task = TASKS["Asking back"]
    game, rows = task.game, np.arange(len(rounds_of(task).test))

    def sender(observations, rng):
        seen = split_observation(game, observations, "sender")
        attribute, value = np.divmod(seen["reply"][:, 0].argmax(1), 2)
        return (decode_objects(game, seen["object"])[rows, attribute] == value).astype(int)

    def receiver(observations, rng):
        """It asks whether an attribute has the value 0 or 1. Two different values include one."""
        seen = split_observation(game, observations, "receiver")
        candidates = decode_objects(game, seen["candidates"])
        attribute = (candidates[:, 0] != candidates[:, 1]).argmax(1)
        values = candidates[rows, :, attribute]
        is_yes = seen["message"][:, 0].argmax(1) == 1
        is_second = (values[:, 1] == values.min(1)) == is_yes
        return as_actions(game, is_second, 2 * attribute + values.min(1))

    played = evaluate(sender, receiver, rounds_of(task).test)
    assert played.accuracy == Summary(shipped).rule.ceiling(task.name) == 1


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_blending_keeps_what_the_two_looks_have_in_common(share):
    torch.manual_seed(0)
    objects, translation = torch.randn(400, 5), torch.randn(5, 7)
    candidates, rows, targets = torch.randn(400, 3, 7), torch.arange(400), torch.randint(3, (400,))
    candidates[rows, targets] = objects @ translation
    new = blended(Batch(None, SenderView(objects, None), candidates, targets), share)

    assert torch.allclose(new.candidates[rows, targets], new.view.object @ translation, atol=1e-4)
    assert torch.allclose(
        new.candidates.diff(dim=1), (1 - share) ** 0.5 * candidates.diff(dim=1), atol=1e-4
    )
    assert new.view.object.var() == pytest.approx(1, abs=0.15)
    assert (new.view.object * objects).mean() == pytest.approx((1 - share) ** 0.5, abs=0.1)


@pytest.mark.parametrize("share", [-0.1, 1.5, "half"])
def test_a_share_outside_0_to_1_is_refused(share):
    with pytest.raises(InputError, match="share must be"):
        blended(Batch.of(rounds_of(TASKS["Noise"]).train), share)


@pytest.mark.parametrize("name", [*ALGORITHMS, f"{EXAMPLE}:my_entrant"], ids=lambda n: n[-18:])
def test_an_entrant_learns_and_repeats_itself(name, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    [entrant] = find_algorithms([name])

    def accuracy(task, budget):
        task = replace(TASKS[task], budget=budget)
        job = PlannedFit(entrant, task, 0, 0, rounds_of(task).checksum, scaled=True)
        return fit(job)["fold_accuracy"]

    assert accuracy("Learning from reward", 10_240) > 0.25  # guessing gives 1 in 12
    assert accuracy("Asking back", 1_024) == accuracy("Asking back", 1_024)
