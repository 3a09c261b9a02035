"""Topsim's distances, blocks and samples, and what chance would give."""

from itertools import combinations, permutations, product, zip_longest

import editdistance
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, spearmanr

from hrg_env import InputError
from hrg_env.evaluation import analyze, mantel_test, topsim, topsim_distinct

CONCEPT_DISTANCES = {"hamming": "hamming", "manhattan": "cityblock", "euclidean": "euclidean"}
MESSAGE_DISTANCES = {
    "levenshtein": editdistance.eval,
    "normalized_levenshtein": lambda a, b: editdistance.eval(a, b) / max(len(a), len(b), 1),
    "hamming": lambda a, b: sum(x != y for x, y in zip_longest(a, b)),
}


def noisy(rounds, values=5):
    rng = np.random.default_rng(0)
    concepts = rng.integers(values, size=(rounds, 4))
    said = np.where(
        rng.random(concepts.shape) < 0.3, rng.integers(1, 7, concepts.shape), concepts + 1
    )
    return concepts, [row[: rng.integers(5)].tolist() for row in said]


@pytest.mark.parametrize("correlate", [spearmanr, pearsonr])
@pytest.mark.parametrize(("first", "second"), list(product(CONCEPT_DISTANCES, MESSAGE_DISTANCES)))
def test_the_chosen_distance_is_the_one_used(first, second, correlate):
    concepts, messages = noisy(50)
    apart = [MESSAGE_DISTANCES[second](a, b) for a, b in combinations(messages, 2)]
    expected = correlate(pdist(concepts, CONCEPT_DISTANCES[first]), apart).statistic
    options = {"concept_distance": first, "message_distance": second}
    options["correlation"] = correlate.__name__[:-1]
    assert topsim(concepts, messages, **options) == pytest.approx(expected)
    assert analyze(concepts, messages, **options).topsim == pytest.approx(expected)


def test_own_distances_get_the_users_numbers():
    concepts, messages = noisy(40)
    concepts[::3, 0] = -1

    def distance(a, b):
        return abs(sum(a) - sum(b)) / 10

    apart = ([distance(*pair) for pair in combinations(x, 2)] for x in (concepts, messages))
    found = topsim(concepts, messages, concept_distance=distance, message_distance=distance)
    assert found == pytest.approx(spearmanr(*apart).statistic)


def test_rounding_in_an_own_distance_splits_no_ties():
    concepts, messages = noisy(60)
    weights = np.array([0.1, 0.2, 0.3, 0.4])
    floats = topsim(concepts, messages, concept_distance=lambda a, b: weights[a != b].sum())
    whole = topsim(concepts, messages, concept_distance=lambda a, b: (a != b) @ [1, 2, 3, 4])
    assert floats == pytest.approx(whole, abs=1e-12)


def test_many_blocks_with_repeated_rows_are_exact():
    concepts, messages = noisy(1_300, values=4)
    assert 512 < len({(*c, None, *m) for c, m in zip(concepts, messages, strict=True)}) < 1_300
    apart = [editdistance.eval(a, b) for a, b in combinations(messages, 2)]
    found = topsim(concepts, messages)
    assert found == pytest.approx(spearmanr(pdist(concepts, "hamming"), apart).statistic)
    assert found.sample is None


@pytest.mark.parametrize("distance", ["hamming", lambda a, b: float(a[0] != b[0])])
def test_distinct_rows_count_once_if_their_concepts_differ(distance):
    concepts, messages = noisy(1_300, values=3)
    rows = {(tuple(c), tuple(m)) for c, m in zip(concepts.tolist(), messages, strict=True)}
    assert len(rows) > 512
    measure = distance if callable(distance) else lambda a, b: sum(map(int.__ne__, a, b))
    pairs = [
        (measure(a, b), editdistance.eval(first, second))
        for (a, first), (b, second) in combinations(rows, 2)
        if a != b
    ]
    alone = topsim_distinct(concepts, messages, concept_distance=distance)
    joint = analyze(concepts, messages, concept_distance=distance).topsim_distinct
    assert [alone, joint] == pytest.approx([spearmanr(pairs).statistic] * 2)


def test_a_sample_of_distinct_rows_does_not_favour_the_frequent_ones():
    concepts, messages = noisy(1_500)
    clean = np.tile(concepts[:50], (400, 1))
    given = np.vstack([concepts, clean]), messages + (clean + 1).tolist()
    analysis = analyze(*given, max_rows=600)
    assert analysis.topsim > 0.8
    assert analysis.topsim_distinct == pytest.approx(topsim_distinct(*given), abs=0.03)
    assert analysis.topsim_distinct == topsim_distinct(*given, max_rows=600)
    assert analysis.topsim_distinct.sample == 600


def test_a_sample_is_seeded_and_declared():
    given = noisy(1_500)
    first, again, other = (topsim(*given, max_rows=600, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert first == pytest.approx(topsim(*given), abs=0.03)
    assert analyze(*given, max_rows=600).to_dict()["sampled"]["topsim"] == first.sample == 600


def test_the_limit_counts_distinct_rows():
    concepts, messages = noisy(20)
    assert topsim(np.tile(concepts, (50, 1)), messages * 50, max_rows=20).sample is None


def test_the_mantel_test_agrees_with_all_permutations():
    concepts = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [2, 0]])
    messages = np.array([[1, 1], [1, 2], [2, 1], [3, 3], [2, 2]])
    null = np.array([topsim(concepts[list(order)], messages) for order in permutations(range(5))])
    test = mantel_test(concepts, messages, permutations=1_500)
    assert test.topsim == null[0]
    assert test.p_value == pytest.approx(np.mean(null >= null[0] - 1e-12), abs=0.035)
    assert [test.mean, test.deviation] == pytest.approx([null.mean(), null.std()], abs=0.03)


def test_repeats_of_a_holistic_language_are_no_evidence_of_structure():
    concepts = np.repeat(list(product(range(3), repeat=3)), 20, axis=0)
    messages = np.repeat(np.random.default_rng(0).integers(1, 9, (27, 3)), 20, axis=0)
    assert mantel_test(concepts, messages, permutations=99).p_value > 0.05
    assert mantel_test(concepts, concepts + 1, permutations=99).p_value == 0.01


def test_shuffled_scores_are_those_of_shuffled_languages():
    concepts = np.random.default_rng(0).integers(-1, 3, (150, 2))
    rng, messages = np.random.default_rng(1), concepts + 2
    by_hand = [analyze(concepts, rng.permutation(messages)) for _ in range(30)]
    shuffled = analyze(concepts, messages, shuffles=30).to_dict()["shuffled"]
    del shuffled["topsim_distinct"]  # which permutes the meanings
    assert len(shuffled) == 9
    for name, chance in shuffled.items():
        scores = [getattr(analysis, name) for analysis in by_hand]
        assert chance["mean"] == pytest.approx(np.mean(scores), abs=np.std(scores) + 1e-9), name
        assert chance["deviation"] == pytest.approx(np.std(scores), rel=0.7), name


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"concept_distance": "cosine"}, "concept_distance must be one of"),
        ({"correlation": "kendall"}, "correlation must be one of"),
        ({"message_distance": lambda a, b: None}, "must give a finite number"),
        ({"concept_distance": "manhattan"}, "some values are irrelevant"),
    ],
)
def test_unusable_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        topsim([[0, 1], [1, -1], [2, 2]], [[1], [2], [2, 1]], **options)
