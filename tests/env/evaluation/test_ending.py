"""Python users hear of symbols that are dropped after a 0."""

import pytest

from hrg_env import evaluation
from hrg_env.evaluation import analyze, write_xferbench

CONCEPTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
GOING_ON = [[1, 0, 2], [0, 0, 1], [1, 2, 0], [2]]
NOTICE = "In 2 messages, symbols follow a 0 and are dropped.*fixed_length=True"

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "name",
    [
        *("analyze", "dictionary", "mantel_test", "nmi", "effectiveness", "consistency"),
        *("topsim", "topsim_distinct", "posdis", "bosdis", "message_length"),
        *("symbol_redundancy", "symbol_occurrences"),
    ],
)
def test_each_function_warns_once_at_the_users_line(name):
    with pytest.warns(UserWarning, match=NOTICE) as caught:
        getattr(evaluation, name)(CONCEPTS, GOING_ON)
    assert [warning.filename for warning in caught] == [__file__]


def test_the_corpus_warns_too(tmp_path):
    with pytest.warns(UserWarning, match=NOTICE) as caught:
        write_xferbench(GOING_ON, tmp_path / "corpus.jsonl")
    assert [warning.filename for warning in caught] == [__file__]
    write_xferbench(GOING_ON, tmp_path / "corpus.jsonl", fixed_length=True)


def test_padding_and_stated_intentions_are_no_cause():
    assert analyze(CONCEPTS, [[1, 0, 0], [0, 0], [1, 2, 0], [2]]).message_length == 1
    assert analyze(CONCEPTS, GOING_ON, "paper").message_length == 1
    assert analyze(CONCEPTS, GOING_ON, fixed_length=True).message_length == 2.5
