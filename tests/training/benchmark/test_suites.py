import json

import numpy as np
import pytest

from hrg_env import InputError
from hrg_training.benchmark.suite import load_suite
from hrg_training.benchmark.task_rounds import checksum, rounds_of


@pytest.mark.parametrize(
    ("name", "version", "expected"),
    [("quick", 1, "7fb7ac2680ab1a36"), ("paper", 1, "88d5e391f8a2ff75")],
)
def test_the_rounds_are_those_that_were_published(name, version, expected):
    """If this fails, old scores no longer compare: keep the draws, or raise the version."""
    suite = load_suite(name)
    assert (suite.version, suite.checksum, checksum(suite)) == (version, expected, expected)
    rounds_of.cache_clear()


def test_the_built_in_suites():
    quick, paper = load_suite("quick"), load_suite("paper")
    assert {task.game.world for task in quick.tasks} == {"D(2,4)", "D(3,4)"}
    assert quick.seeds == (0, 1, 2)
    worlds = {"D(3,4)", "D(3,8)", "D(3,16)", "D(4,4)", "D(4,8)", "D(5,4)"}
    assert {task.game.world for task in paper.tasks} == worlds
    assert {task.game.distractor_sampling for task in quick.tasks + paper.tasks} == {"symmetric"}
    assert load_suite(quick.to_dict()) == quick


def test_the_papers_rounds_have_the_same_concepts(suite):
    rounds = rounds_of(load_suite(suite).tasks[0])
    assert len(rounds.test) >= 2000
    assert np.array_equal(rounds.test.concepts, rounds.paper_test.concepts)
    assert rounds.paper_test.config.distractor_sampling == "unbalanced"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seeds": [0, 0]}, "seeds must differ"),
        ({"seeds": 3}, "seeds must be a list"),
        ({"trials": 0}, "trials must be at least 1"),
        ({"trails": 2}, "not 'trails'"),
        ({"tasks": []}, "at least one"),
        ({"tasks": [{"game": {}}]}, "needs the key 'budget'"),
        ({"tasks": [{"game": {}, "budget": 1}] * 2}, "tasks must differ"),
        ({"tasks": [{"game": {"value": 3}, "budget": 1}]}, "not 'value'"),
        ({"tasks": [{"game": {}, "budget": 1, "holdout": "none"}]}, "holdout must be"),
        ({"tasks": [3]}, "must be a JSON object"),
    ],
)
def test_a_bad_suite_names_its_file_and_fault(suite, tmp_path, change, cause):
    (path := tmp_path / "mine.json").write_text(json.dumps(suite | change))
    with pytest.raises(InputError, match=f"mine.json is not a suite: .*{cause}"):
        load_suite(path)
