"""Values worked by hand, undefined scores, and arrays that are refused."""

import json
import math
import pickle

import numpy as np
import pytest

from hrg_env import InputError
from hrg_env.evaluation import analyze, message_length, posdis, symbol_redundancy, topsim

pytestmark = pytest.mark.filterwarnings("ignore:.*symbols follow a 0")

CONCEPTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
MESSAGES = [[1, 3], [1, 4], [2, 3], [2, 4]]


@pytest.mark.parametrize("convention", ["default", "paper"])
@pytest.mark.parametrize(("message", "length"), [([1, 2, 3], 3), ([1, 2, 0], 2), ([0, 5, 5], 0)])
def test_a_message_ends_before_its_first_zero(message, length, convention):
    assert message_length([[0]], [message], convention) == length
    assert message_length([[0]], [message], convention, fixed_length=True) == 3


def test_only_the_paper_reads_past_the_end():
    messages = [[4, 0, 1], [4, 0, 2], [5, 0, 1], [5, 0, 2]]
    assert analyze(CONCEPTS, messages).effectiveness == pytest.approx(0.5)
    assert analyze(CONCEPTS, messages, "paper").effectiveness == pytest.approx(1)


def test_only_the_paper_prefers_a_symbol_that_avoids_the_value():
    concepts, messages = [[0], [1]], [[2, 2], [1, 1]]  # symbol 1 ties with 2 for both values
    assert symbol_redundancy(concepts, messages) == 2
    assert symbol_redundancy(concepts, messages, "paper") == 1


def test_a_perfect_language_scores_one():
    analysis = analyze(CONCEPTS, MESSAGES)
    for name in (
        "nmi",
        "topsim_distinct",
        "topsim",
        "topsim_concrete",
        "posdis",
        "bosdis",
        "symbol_redundancy",
    ):
        assert getattr(analysis, name) == pytest.approx(1), name


@pytest.mark.parametrize(
    ("concepts", "messages", "names", "reason"),
    [
        (CONCEPTS, [[1]] * 4, ["consistency", "topsim", "posdis", "bosdis"], "same"),
        (CONCEPTS, [[]] * 4, ["consistency", "topsim", "posdis", "bosdis"], "same"),
        ([[0], [1], [1]], [[1], [2], [2]], ["posdis", "bosdis"], "one attribute"),
        ([[0, 0]] * 4, MESSAGES, ["effectiveness", "topsim", "posdis"], "same concept"),
        ([[0, 0]], [[1]], ["nmi", "effectiveness", "consistency", "topsim"], "same"),
        (CONCEPTS[:2], MESSAGES[:2], ["topsim", "topsim_distinct"], "equally far"),
        ([[0, -1], [-1, 1]], MESSAGES[:2], ["topsim_concrete"], "no rounds"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_an_undefined_score_is_nan_with_its_reason(concepts, messages, names, reason):
    analysis = analyze(concepts, messages, shuffles=2)
    stored = json.loads(json.dumps(analysis.to_dict(), allow_nan=False))
    for name in names:
        assert math.isnan(getattr(analysis, name))
        assert stored[name] is None
        assert reason in stored["undefined"][name]


def test_a_score_keeps_its_reason_between_processes():
    assert "one attribute" in pickle.loads(pickle.dumps(posdis([[0], [1]], [[1], [2]]))).reason


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float32, object])
def test_any_type_of_whole_numbers_will_do(dtype):
    concepts, messages = np.array(CONCEPTS) * 127, np.array(MESSAGES) + 123
    assert topsim(concepts.astype(dtype), messages.astype(dtype), fixed_length=True) == 1


def test_the_vocabulary_gives_the_rows_of_the_occurrences():
    assert analyze(CONCEPTS, MESSAGES).symbol_occurrences.shape == (4, 2)
    assert analyze(CONCEPTS, MESSAGES, vocab_size=9).symbol_occurrences.shape == (8, 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"messages": MESSAGES[:3]}, "4 concepts but 3 messages"),
        ({"concepts": [], "messages": []}, "no concepts"),
        ({"concepts": np.array(CONCEPTS) / 2}, "whole numbers, not 0.5"),
        ({"messages": [[1], [2], [1.5], [1]]}, "whole numbers, not 1.5"),
        ({"messages": [[1], [2], [math.nan], [1]]}, "whole numbers, not nan"),
        ({"messages": [[1], [2], [-1], [1]]}, "from 0"),
        ({"messages": [[1], [2], [10**30], [1]]}, "whole numbers"),
        ({"messages": ["ab", "a", "b", "c"]}, "not text"),
        ({"messages": [1, 2, 3, 4]}, "list of symbols"),
        ({"messages": np.zeros((4, 2, 5))}, "shape"),
        ({"messages": np.ones((4, 1_001), int)}, "limit is 1,000"),
        ({"concepts": [[0], [0, 1], [1], [1]]}, "same number of attributes"),
        ({"concepts": np.array(CONCEPTS) - 2}, "from -1"),
        (dict.fromkeys(["concepts", "messages"], np.broadcast_to(1, (10**9, 2))), "limit"),
        ({"vocab_size": 4}, "has symbol 4"),
        ({"convention": "egg"}, "convention must be one of"),
    ],
)
def test_bad_arrays_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        analyze(**{"concepts": CONCEPTS, "messages": MESSAGES, **changes})
