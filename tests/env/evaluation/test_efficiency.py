"""The information bottleneck and the optimal code, against known answers and plain versions."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import rel_entr, softmax
from scipy.stats import entropy

from hrg_env import InputError
from hrg_env.evaluation import efficiency, gaussian_meanings, optimal_lengths
from hrg_env.evaluation.bottleneck import frontier
from hrg_env.evaluation.scores.brevity import permutation_test

TWO = np.array([[0.9, 0.1], [0.1, 0.9]])
FOUR = gaussian_meanings(np.arange(4), width=1)
ZIPF = 1 / np.arange(1, 1001)


def test_the_optimal_code_for_a_thousand_objects():
    assert entropy(ZIPF, base=2) == pytest.approx(7.4890, abs=5e-5)
    with_end = optimal_lengths(ZIPF, 40) + 1
    assert with_end.mean() == pytest.approx(2.959)
    assert np.average(with_end, weights=ZIPF) == pytest.approx(2.2948, abs=5e-5)
    never_empty = optimal_lengths(ZIPF, 40, empty=False) + 1
    assert np.average(never_empty, weights=ZIPF) == pytest.approx(2.4318, abs=5e-5)
    assert optimal_lengths([1, 9, 3, 4], 3).tolist() == [2, 0, 1, 1]
    assert optimal_lengths([3, 2, 1], 2).tolist() == [0, 1, 2]


def test_the_permutation_test_counts_ties_in_both_tails():
    lengths = np.array([1.0, 1, 2, 2])
    assert np.average(lengths, weights=ZIPF[:4]) == pytest.approx(1.28)
    assert permutation_test(ZIPF[:4], lengths, 0) == pytest.approx((1 / 6, 1))
    assert permutation_test(ZIPF[:4], lengths[::-1], 0) == pytest.approx((1, 1 / 6))
    assert permutation_test(ZIPF[:30], np.arange(30.0), 0) == (0.001, 1)


def test_the_frontier_of_two_meanings():
    assert efficiency(TWO, [0, 1]).accuracy == pytest.approx(0.5310, abs=5e-5)
    found = frontier.trace_frontier(TWO, np.ones(2) / 2, np.array([3, 2, 1.6, 1.5625, 1.5]))
    assert found.complexity[:2] == pytest.approx([0.9490, 0.6964], abs=1e-4)
    assert found.accuracy[:2] == pytest.approx([0.5166, 0.4072], abs=1e-4)
    assert found.complexity[2] > 0.05
    assert found.complexity[3:] == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("words", "complexity", "accuracy", "epsilon", "digits", "gnid"),
    [
        ("abcd", 2, 0.4447, 0, 6, 0.5),
        ("aabb", 1, 0.3440, 0.001, 3, 0),
        ("abab", 1, 0.0583, 0.41, 2, 1),  # dividing by beta first would give 0.29
        ("aaab", 0.8113, 0.2381, 0.087, 3, 0.6887),
    ],
)
def test_languages_about_four_meanings(words, complexity, accuracy, epsilon, digits, gnid):
    found = efficiency(FOUR, list(words))
    assert (found.complexity, found.accuracy) == pytest.approx((complexity, accuracy), abs=5e-5)
    assert round(found.epsilon, digits) == epsilon
    assert found.gnid_to(efficiency(FOUR, list("aabb"))) == pytest.approx(gnid, abs=5e-5)
    assert found.frontier.betas == pytest.approx(np.logspace(10, 0, 501, base=2))


def plain_optima(meanings, prior, betas):
    """Blahut and Arimoto's iteration as the textbook has it: no word is merged or dropped."""
    encoder = np.eye(len(meanings))
    for beta in betas:
        for _ in range(150):
            words = prior @ encoder + 1e-300
            understood = (encoder * prior[:, None] / words).T @ meanings + 1e-300
            divergence = rel_entr(meanings[:, None], understood).sum(axis=2)
            encoder = softmax(np.log(words) - beta * divergence, axis=1)
        yield encoder


def bits(joint):
    return rel_entr(joint, np.outer(joint.sum(1), joint.sum(0))).sum() / math.log(2)


def test_the_frontier_and_gnid_are_those_of_the_plain_iteration():
    rng = np.random.default_rng(0)
    points, prior = np.sort(rng.random(12)) * 10, rng.dirichlet(np.ones(12) * 3)
    meanings, words = gaussian_meanings(points, 1), (points // 3.4).astype(int)
    found = efficiency(meanings, words, prior)
    betas = np.unique([*found.frontier.betas[::25], found.beta])[::-1]
    for beta, best in zip(betas, plain_optima(meanings, prior, betas), strict=True):
        joint, place = best * prior[:, None], found.frontier.betas.tolist().index(beta)
        ours = found.frontier.complexity[place] / beta - found.frontier.accuracy[place]
        assert ours <= (plain := bits(joint) / beta - bits(joint.T @ meanings)) + 1e-5
        assert ours == pytest.approx(plain, abs=2e-3)
        if beta == found.beta:
            language = np.eye(3)[words]
            most = max(bits(joint.T @ best), bits(language.T * prior @ language))
            assert found.gnid == pytest.approx(1 - bits(joint.T @ language) / most, abs=2e-3)
            assert found.epsilon == pytest.approx(
                found.complexity / beta - found.accuracy - plain, abs=1e-4
            )
    assert 0.01 < found.gnid < 0.9


def test_no_language_lies_beyond_the_frontier():
    meanings, prior = gaussian_meanings([0, 1, 1.5, 4, 6], 1.2), [5, 1, 2, 1, 3]
    for words in list(product(range(3), repeat=4))[::3]:
        assert efficiency(meanings, [0, *words], prior).epsilon >= 0


def test_silence_is_optimal_too_and_has_no_gnid():
    silent = efficiency(FOUR, [[], [], [], []])
    assert (silent.complexity, silent.epsilon) == pytest.approx((0, 0), abs=1e-9)
    assert "neither" in silent.gnid_to(silent).reason


def test_a_meaning_may_have_several_messages():
    speakers = efficiency(np.r_[FOUR, FOUR[::-1]], list("aabb" + "baaa"))
    encoder = np.array([[1, 0], [1, 0], [0.5, 0.5], [0, 1]])
    assert speakers.complexity == pytest.approx(bits(encoder / 4))
    assert speakers.accuracy == pytest.approx(bits(encoder.T @ FOUR / 4))
    counted = efficiency(FOUR[[0, 1, 2, 2, 3, 0]], list("aaabbc"), prior=[2, 2, 1, 1, 2, 0])
    assert counted.to_dict() == speakers.to_dict()


def test_words_and_messages_of_symbols_are_read_alike():
    expected = pytest.approx(efficiency(FOUR, list("aabc")).accuracy)
    for messages in ([7, 7, 0, 1], [[1], [1, 0], [], [1, 2]], np.array([[2], [2], [0], [1]])):
        assert efficiency(FOUR, messages).accuracy == expected
    fixed = [[0, 1], [0, 1], [0, 2], [1, 0]]
    assert efficiency(FOUR, fixed, fixed_length=True).accuracy == expected
    with pytest.warns(UserWarning, match="follow a 0"):
        assert efficiency(FOUR, fixed).complexity == pytest.approx(0.8113, abs=1e-4)


def test_chance_deals_the_same_words_to_other_meanings():
    found = efficiency(FOUR, list("aabb"))
    partitions = [efficiency(FOUR, list(words)) for words in ("aabb", "abab", "abba")]
    assert found.chance["complexity"] == pytest.approx(1)
    for name in ("accuracy", "epsilon"):
        mean = np.mean([getattr(each, name) for each in partitions])
        assert found.chance[name] == pytest.approx(mean, abs=0.05)


def test_languages_about_the_same_meanings_share_one_frontier():
    first = efficiency(FOUR, list("aabb")).frontier
    assert efficiency(np.tile(FOUR[::-1], (3, 1)), list("abcdabcdaaaa")).frontier is first
    assert efficiency(FOUR, list("aabb"), [4, 3, 2, 1]).frontier is not first


def test_gaussian_meanings_are_those_of_the_colour_studies():
    chips = np.array([[50.0, 10, 0], [50, 18, 0], [56, 10, 8]])
    near = np.exp(-cdist(chips, chips, "sqeuclidean") / 128)
    assert gaussian_meanings(chips, 8) == pytest.approx(near / near.sum(1, keepdims=True))
    assert gaussian_meanings(chips[[2, 0, 0, 1]], 8).shape == (4, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.eye(4), list("aabb")), "no similarity"),
        ((np.kron(np.eye(2), [0.5, 0.5]), list("ab")), "no similarity"),
        ((TWO[[0, 0]], list("ab")), "same meaning"),
        (([[0.5, 0.5], [3, 1]], list("ab")), "Row 1 of meanings"),
        (([[0.5, 0.5], [np.nan, 1]], list("ab")), "Row 1 of meanings"),
        (([1, 0], list("ab")), "shape"),
        ((TWO, list("abc")), "2 meanings but 3 messages"),
        ((TWO, "ab"), "must be a list"),
        ((TWO, ["a", None]), "Message 1"),
        ((TWO, ["a", np.nan]), "Message 1"),
        ((TWO, list("ab"), [1]), "each of the 2 rows"),
        ((TWO, list("ab"), [1, -1]), "Row 1 of prior"),
        ((TWO, list("ab"), [np.inf, 1]), "Row 0 of prior"),
        ((TWO, list("ab"), [0, 0]), "0 in every row"),
        ((np.linspace(*TWO, 1001), np.zeros(1001)), "limit is 1,000"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        efficiency(*arguments)
