"""The difference between two conditions."""

import math
from dataclasses import replace

import pytest
from scipy import stats

from hrg_env import InputError, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training import assess, load_runs
from hrg_training.runs.conditions import conditions_of
from hrg_training.runs.contrasts import Runs, holm, t_test

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
CLEAN, NOISY = [0.91, 0.85, 0.97, 0.88, 0.93], [0.83, 0.8, 0.86, 0.84, 0.81]


@pytest.fixture(scope="module")
def scored(game):
    """Makes runs with these test accuracies, one for each seed, under a sweep's variables."""
    runs = [assess(*scripted_pair(game), make_dataset(game, seed=s), seed=s) for s in range(6)]

    def make(accuracies, first_seed=0, **variables):
        return [
            replace(
                run,
                config=run.config | {"variables": variables},
                results=run.results | {"accuracy": run.results["accuracy"] | {"test": accuracy}},
            )
            for run, accuracy in zip(runs[first_seed:], accuracies, strict=False)
        ]

    return make


def test_seeds_that_share_their_data_are_paired_in_whatever_order(scored):
    runs = Runs(scored(NOISY, x=0.2)[::-1] + scored(CLEAN, x=0.0))
    found, expected = runs.contrast("x", 0, 0.2), stats.ttest_rel(NOISY, CLEAN)
    assert found.paired
    assert found.difference == pytest.approx(-0.08)
    assert found.interval == pytest.approx(expected.confidence_interval())
    assert found.p_value == pytest.approx(expected.pvalue)
    assert str(found) == (
        "test_accuracy is 0.828 with x 0.2 and 0.908 with x 0, a difference of -0.080 "
        "(95% interval -0.124 to -0.036, p = 0.007, paired t-test over 5 seeds)."
    )


def test_other_seeds_or_other_data_get_welchs_test(scored):
    clean, noisy = scored(CLEAN, x=0), scored(NOISY, x=1)
    other_data = [replace(run, data=noisy[0].data) for run in noisy]
    for second in scored(NOISY, first_seed=1, x=1), other_data:
        found = Runs(clean + second).contrast("x", 0, 1)
        expected = stats.ttest_ind(NOISY, CLEAN, equal_var=False)
        assert not found.paired
        assert (*found.interval, found.p_value) == pytest.approx(
            (*expected.confidence_interval(), expected.pvalue)
        )


def test_too_few_seeds_are_named(scored):
    def sentence(first, second):
        return str(Runs(scored(first, x=0) + scored(second, x=1)).contrast("x", 0, 1))

    assert sentence(CLEAN[:1], NOISY).endswith("One seed is too few to tell it from luck.")
    assert sentence(CLEAN[:3], NOISY[:3]).endswith("a real difference is easily missed.")
    assert sentence([1, 1], [1, 1]).endswith("no test applies.")
    assert sentence([0.9, 0.7], [0.8, 0.6]).endswith("no test applies.")
    assert math.isnan(t_test([1, 1], [0.5, 0.5], paired=True)[1])


def test_a_score_may_be_any_column_or_a_function(scored):
    runs = Runs(scored(CLEAN, x=0) + scored(NOISY, x=1))
    assert runs.contrast("x", 0, 1, score="nmi").difference == 0
    errors = runs.contrast("x", 0, 1, score=lambda run: 1 - run.results["accuracy"]["test"])
    assert errors.difference == pytest.approx(0.08)


def test_other_variables_are_chosen_and_never_pooled(scored):
    runs = Runs(run for x in (0, 1) for y in "ab" for run in scored([CLEAN, NOISY][x], x=x, y=y))
    assert runs.contrast("x", 0, 1, where={"y": "b"}).seeds == (5, 5)
    with pytest.warns(UserWarning, match="but also in y"):
        Runs(runs[:5] + runs[15:]).contrast("x", 0, 1)
    refusals = {
        r"where=\{'y': 'a'\}": (("x", 0, 1), {}),
        "choose from 0, 1": (("x", 0, 2), {"where": {"y": "a"}}),
        "did you mean noise": (("noice", 0, 1), {}),
        "did you mean test_accuracy": (("x", 0, 1), {"where": {"y": "a"}, "score": "test_acc"}),
        "no finite number": (("x", 0, 1), {"where": {"y": "a"}, "score": lambda _: math.nan}),
        "two different values": (("x", 0, 0.0), {"where": {"y": "a"}}),
        "where must be a dict": (("x", 0, 1), {"where": "y"}),
    }
    for cause, (arguments, options) in refusals.items():
        with pytest.raises(InputError, match=cause):
            runs.contrast(*arguments, **options)


def test_stored_runs_are_compared_by_a_setting_or_by_their_folders(game, tmp_path):
    for noise in (0.25, 0.3, 0.0):
        noisy = replace(game, noise=noise)
        assess(*scripted_pair(noisy), make_dataset(noisy), out=tmp_path / f"noise-{noise}")
    runs = load_runs([tmp_path])
    assert [run.game.noise for run in runs] == [0, 0.25, 0.3]
    assert [c.game.noise for c in conditions_of(runs[::-1])] == [0, 0.25, 0.3]
    clean, _, noisy = (run.results["accuracy"]["train"] for run in runs)
    folders = tmp_path / "noise-0.0", str(tmp_path / "noise-0.3")
    for arguments in ("noise", 0, 0.3), ("folder", *folders):
        assert runs.contrast(*arguments, score="train_accuracy").difference == noisy - clean < 0


def test_a_variables_numbers_are_ordered_as_numbers(scored):
    runs = [run for size in (16, 8, 100) for run in scored([1], size=size)]
    assert [c.runs[0].variables["size"] for c in conditions_of(runs)] == [8, 16, 100]


def test_holm_gives_the_known_answer():
    # Sorted, they are multiplied by 4, 3, 2 and 1, and none may fall below the one before.
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.7, 0.8]) == [1, 1]
    assert holm([]) == []
