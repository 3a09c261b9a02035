"""The report's opening, a sweep's differences, and a page about very many conditions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hrg_env import GameConfig, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training import assess
from hrg_training.report import figures, write_report
from hrg_training.report.differences import difference_blocks, differences_of
from hrg_training.report.findings import findings, is_structured, sentences
from hrg_training.report.selection import featured
from hrg_training.report.variables import variable_sections
from hrg_training.runs.conditions import conditions_of

GAME = GameConfig(attributes=3, values=4, samples_per_level=1)


def mute(observations, rng):
    return np.zeros(len(observations), int)


def opening(runs):
    conditions = conditions_of(runs)
    return sentences(conditions, differences_of(conditions))


@pytest.fixture(scope="module")
def good():
    return assess(*scripted_pair(GAME), make_dataset(GAME), name="good")


@pytest.fixture(scope="module")
def point(good):
    """Makes the run of one seed of a sweep, with this test accuracy."""

    def make(seed, accuracy, **variables):
        config = good.config | {"seed": seed, "variables": variables}
        accuracies = good.results["accuracy"] | {"test": accuracy}
        return replace(good, config=config, results=good.results | {"accuracy": accuracies})

    return make


def test_a_good_pair_is_said_to_communicate_with_its_real_messages(good):
    *said, messages = findings(conditions_of(good), []).blocks
    shuffled = good.results["shuffled_accuracy"]
    assert said[0].startswith("The agents communicate: accuracy on the validation rounds is 100.0%")
    assert said[1].startswith("The language carries over to novel objects: ")
    assert f"against {shuffled['validation']:.1%}" in said[0]
    assert f"against {shuffled['test']:.1%}" in said[1]
    assert f"structure: its topsim is {good.results['language']['topsim_distinct']:.2f}" in said[2]
    assert len(said) == 3
    assert len(messages.rows) >= 4
    for meaning, message in messages.rows:
        assert list(map(int, message.split())) == good.say(meaning)


def test_a_failure_is_never_told_as_a_success(good):
    silent = assess(mute, scripted_pair(GAME)[1], good.data, name="silent")
    starts = "not shown to communicate", "not shown to carry", "cannot be scored", "has warnings"
    assert all(text in said for text, said in zip(starts, opening(silent), strict=True))
    assert opening([good, silent])[0].startswith(
        "The agents are shown to communicate in 1 of the 2"
    )
    holistic = assess(*scripted_pair(GAME, "holistic"), good.data)
    assert opening(holistic)[2].startswith("The language is not shown to have structure")
    assert (is_structured(0.4, 8), is_structured(0.4, 16)) == (False, True)


def test_a_test_that_is_missing_or_spoiled_shows_nothing(good):
    untested = assess(*scripted_pair(GAME), make_dataset(GAME, "none"))
    assert opening(untested)[1].startswith("Nothing was held out")
    stale = replace(good, results=good.results | {"warnings": ["The test is not new: ..."]})
    assert opening(stale)[1].startswith("The test cannot tell")


def test_a_dialogue_opens_with_its_replies_and_conversations(train, game):
    run = train(replace(game, exchanges=2), preset="fast", steps=2)
    *said, conversations = findings(conditions_of(run), []).blocks
    shuffled = run.results["shuffled_reply_accuracy"]["validation"]
    assert said[2].startswith("The receiver's replies are not shown to be used")
    assert f"{shuffled:.1%}" in said[2]
    assert conversations.header[2:] == ["1. Message", "2. Reply", "3. Message"]


def test_each_value_stands_against_the_first_with_its_caveats(point):
    scores = {0: [0.9, 0.8, 0.95], 0.2: [0.8, 0.72, 0.8], 0.1: [0.9, 0.7, 0.99]}
    runs = [point(s, a, x=x) for x in (0.1, 0.2, 0) for s, a in enumerate(scores[x])]
    caveats, accuracy, topsim = difference_blocks(differences_of(conditions_of(runs)), "x")
    test = stats.ttest_rel(scores[0.2], scores[0])
    interval = "{:+.3f} to {:+.3f}".format(*test.confidence_interval())
    p, corrected = f"{test.pvalue:.3f}", f"{2 * test.pvalue:.3f}"
    assert accuracy.rows[0][0] == "0.1 against 0"
    assert accuracy.rows[1] == ["0.2 against 0", "-0.110", interval, p, corrected, "paired"]
    assert topsim.rows[0] == ["0.1 against 0", "+0.000"]
    assert "as few seeds as 3" in caveats
    assert "makes 2 tests" in caveats
    assert opening(runs)[-1].endswith("Among the report's 2 tests, that may be luck.")
    assert (
        "One seed is too few" in difference_blocks(differences_of(conditions_of(runs[::3])), "x")[0]
    )


def test_many_conditions_get_maps_and_a_few_closer_looks(point):
    runs = [point(0, x / 10 + y / 100, x=x, y=y) for x in range(9) for y in range(2)]
    conditions = conditions_of(runs)
    assert [conditions.index(c) for c in featured(conditions)] == [0, 3, 7, 10, 14, 17]
    assert featured(conditions[:16]) == conditions[:16]
    assert "change the accuracy by +0.100 to +0.800. One seed" in opening(runs)[-2]
    [by_y] = variable_sections(conditions, brief=True)[1:]
    charts = {b.figure.get_label(): b.figure for b in by_y.blocks if not isinstance(b, str)}
    assert all(title.endswith("as a map") for title in charts)
    axes = charts["Novel objects accuracy by y, as a map"].axes[0]
    assert axes.images[0].get_array().ravel().tolist() == [
        r.results["accuracy"]["test"] for r in runs
    ]
    assert axes.get_yticklabels()[8].get_text() == "x 8"


def test_a_grids_maps_are_drawn_once(point):
    runs = [point(0, 0.5, x=x, y=y) for x in range(9) for y in range(9)]
    _, by_y = variable_sections(conditions_of(runs), brief=True)
    assert by_y.blocks == ["The maps under “By x” have a cell for each of these conditions."]


def test_a_history_and_our_run_share_an_axis_of_steps(train, game):
    ours = train(epochs=2)
    history = [{"steps": 3, "validation_accuracy": 0.5}, {"steps": 9, "validation_accuracy": 0.7}]
    mine = assess(*scripted_pair(game), ours.data, name="mine", history=history)
    lines = figures([ours, mine])["Validation accuracy by steps"].axes[0].lines
    curves = {line.get_label(): line.get_xydata().tolist() for line in lines}
    assert curves["D(2,3), mine"] == [[3, 0.5], [9, 0.7]]
    assert [[m["steps"], m["validation_accuracy"]] for m in ours.metrics] in curves.values()


def test_the_page_opens_with_the_findings_and_numbers_no_figures(good, tmp_path):
    write_report(good, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.index("<h2>") == page.index("<h2>Findings")
    assert "Figure " not in page
