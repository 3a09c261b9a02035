import json
from functools import partial

import numpy as np
import pytest

from hrg_env import GameConfig, InputError, make_dataset
from hrg_training.algorithms.algorithm import algorithm, as_algorithm, fingerprint
from hrg_training.algorithms.tuning import Search, best_trial, draw_trials, fit_and_tune, two_folds
from hrg_training.benchmark import Algorithm

SPACE = {"a": [1, 2, 3], "b": ["x", "y", None]}


def rows(array):
    return set(map(tuple, array.tolist()))


def test_trials_begin_with_the_defaults_and_spread_over_each_setting():
    trials = draw_trials(SPACE, 4)
    assert trials[0] == {}
    assert {name: {t[name] for t in trials[1:]} for name in SPACE} == {
        name: set(values) for name, values in SPACE.items()
    }


def test_a_larger_space_earns_no_more_trials():
    assert len(draw_trials({str(i): range(10) for i in range(30)}, 4)) == 4


def test_a_small_space_is_tried_once_through():
    trials = draw_trials(SPACE, 100, {"a": 1, "b": None})
    assert len(trials) == len(set(map(json.dumps, trials))) == 9
    assert {"a": 1, "b": None} not in trials
    assert draw_trials({}, 5) == [{}]


@pytest.mark.parametrize("values", [[], "abc", 3, [float("nan")], [[1]], [len], {1, 2}])
def test_a_space_holds_only_what_can_be_stored(values):
    with pytest.raises(InputError, match="for 'a'"):
        draw_trials({"a": values}, 2)


def test_the_best_trial_has_the_best_mean_and_no_failure():
    assert best_trial([[0.5, 0.5], [0.9, 0.0], [0.6, 0.6], [1.0, None]]) == 2
    assert best_trial([[0.5, 0.5], [0.25, 0.75]]) == 0
    assert best_trial([[None, 1.0]]) is None


@pytest.mark.parametrize("holdout", ["objects", "concepts"])
def test_folds_keep_apart_what_the_holdout_does(holdout):
    train = make_dataset(GameConfig(), holdout).train
    groups, folds = getattr(train, holdout), two_folds(train, holdout)
    for learned, scored in folds:
        assert not rows(groups[learned]) & rows(groups[scored])
        assert abs(len(rows(groups[learned])) - len(rows(groups[scored]))) <= 3
        assert set(train.levels[scored]) == {1, 2, 3}
    assert np.array_equal(folds[0][1], ~folds[1][1])


def test_each_scored_abstraction_is_novel():
    train = make_dataset(GameConfig(), "abstractions").train
    ignored = [set(o[~r]) for o, r in zip(train.objects, train.relevance, strict=True)]
    folds = two_folds(train, "abstractions")
    for learned, scored in folds:
        seen = set().union(*(ignored[i] for i in np.flatnonzero(learned)))
        assert seen
        assert all(ignored[i] - seen for i in np.flatnonzero(scored))
    assert np.array_equal(folds[0][1] | folds[1][1], train.levels < 3)


@pytest.mark.parametrize("holdout", ["objects", "abstractions", "concepts", "none"])
@pytest.mark.parametrize("size", [0, 1])
def test_too_few_rounds_for_folds(holdout, size):
    with pytest.raises(InputError, match="too few"):
        two_folds(make_dataset(GameConfig(attributes=2)).train[:size], holdout)


def train(task, seed, a=1):
    pass


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"space": {"rate": [1]}}, "unexpected keyword argument 'rate'"),
        ({"train": lambda task: None}, "must take a task, a seed"),
        ({"train": lambda task, seed, a: None, "space": {"a": [1]}}, "with a default"),
        ({"given": "targets"}, "given must be one of"),
        ({"name": "a\nb"}, "printable"),
        ({"train": 3}, "must be a function"),
    ],
)
def test_a_bad_declaration_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Algorithm(**{"train": train, "name": "mine", **fields})


def test_the_fingerprint_follows_code_and_declarations():
    changes = [{}, {"given": "labels"}, {"space": {"a": [2]}}, {"version": "2"}]
    changes += [{"train": t} for t in (partial(train, a=2), partial(train, a=3), lambda t, s: 0)]
    prints = [fingerprint(Algorithm(**{"train": train, "name": "x", **c})) for c in changes]
    assert len(set(prints)) == len(changes)
    assert fingerprint(Algorithm(train=train, name="y")) == prints[0]


def test_the_fingerprint_follows_a_number_in_a_closure():
    def made(rate):
        return fingerprint(as_algorithm(lambda task, seed: rate))

    assert made(1) == made(1) != made(2)


def test_a_partial_keeps_the_declarations_and_is_not_tuned_in_what_it_fixes():
    @algorithm(given="labels", space={"rate": [1, 2], "width": [3, 4]})
    def mine(task, seed, rate=1, width=3): ...

    wide = as_algorithm(partial(mine, width=9), "wide")
    assert (wide.name, wide.given, wide.space) == ("wide", "labels", {"rate": [1, 2]})


def test_the_loop_tunes_on_folds_and_then_fits_the_best():
    searches = {"tuned": Search([{}, {"a": 1}]), "plain": Search([{}]), "broken": Search([{}, {}])}
    calls = []

    def make_fits(planned, last):
        calls.append((last, [(who, *attempt) for who, attempt in planned]))
        return [None if who == "broken" else attempt.trial for who, attempt in planned]

    fit_and_tune(searches, make_fits, with_defaults=True)
    before = [(0, None), (0, 0), (0, 1), (1, 0), (1, 1)]
    assert calls == [
        (False, [(who, *attempt) for who in ("tuned", "broken") for attempt in before]),
        (True, [("tuned", 1, None), ("plain", 0, None)]),
    ]
