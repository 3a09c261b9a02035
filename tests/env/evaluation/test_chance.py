"""Chance levels against permutations made by hand, and a dictionary that chance does not fool."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.stats import entropy, hypergeom

from hrg_env import evaluation
from hrg_env.evaluation import analyze, dictionary, mantel_test
from hrg_env.evaluation.language.rows import Rows
from hrg_env.evaluation.lexicon.significance import find_links

INFORMATION = ("nmi", "effectiveness", "consistency")


def world(attributes, values, abstract=True):
    concepts = np.array(list(product(range(-1 if abstract else 0, values), repeat=attributes)))
    return concepts[(concepts >= 0).any(axis=1)]


def holistic(repeats, seed=0):
    concepts = world(2, 3)
    messages = np.random.default_rng(seed).integers(1, 13, concepts.shape)
    return concepts.repeat(repeats, axis=0), messages.repeat(repeats, axis=0)


def test_repeats_raise_the_topsim_of_all_rows_and_its_chance_level_alike():
    once, repeated = analyze(*holistic(1)), analyze(*holistic(50), shuffles=10)
    assert repeated.topsim_distinct == pytest.approx(once.topsim)
    assert abs(repeated.topsim_distinct) < 0.15
    assert repeated.topsim > once.topsim + 0.25
    assert once.chance["topsim"] == repeated.chance["topsim_distinct"] == 0
    assert repeated.chance["topsim"] == pytest.approx(mantel_test(*holistic(50)).mean, abs=0.01)
    assert abs(repeated.shuffled["topsim"].mean) < 0.01
    assert repeated.shuffled["topsim_distinct"].deviation > 0.03


@pytest.mark.parametrize("correlation", ["spearman", "pearson"])
def test_topsims_chance_levels_are_the_means_of_all_permutations(correlation):
    concepts = world(2, 3, abstract=False)[:5]
    messages = np.random.default_rng(0).integers(1, 4, (5, 3)).repeat(3, axis=0)
    found = analyze(concepts.repeat(3, axis=0), messages, correlation=correlation)
    for name in ("topsim", "topsim_distinct"):
        score = getattr(evaluation, name)
        null = [
            score(np.repeat(order, 3, axis=0), messages, correlation=correlation)
            for order in permutations(concepts)
        ]
        assert found.chance[name] == pytest.approx(np.mean(null), abs=1e-9)


def test_topsims_chance_level_is_close_with_unequal_repeats_and_noise():
    rng = np.random.default_rng(0)
    concepts, messages = holistic(rng.geometric(0.1, 15))
    messages[rng.random(messages.shape) < 0.1] = 1
    expected = mantel_test(concepts, messages).mean
    assert analyze(concepts, messages).chance["topsim"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("name", ["posdis", "bosdis", "symbol_redundancy"])
def test_repeats_do_not_lower_the_chance_level_of_structure(name):
    (concepts, messages), rng = holistic(1), np.random.default_rng(1)
    null = [getattr(evaluation, name)(rng.permutation(concepts), messages) for _ in range(200)]
    chance = analyze(*holistic(50)).chance[name]
    assert chance == pytest.approx(np.mean(null), abs=np.std(null) * 0.7)
    assert chance == pytest.approx(analyze(concepts, messages).chance[name])


def test_the_chance_levels_of_information_are_the_means_of_all_shuffles():
    concepts, messages = [[0], [0], [0], [0], [1], [2]], [[1], [1], [1], [1], [2], [2]]
    chance = analyze(concepts, messages).chance
    for name in INFORMATION:
        null = [getattr(evaluation, name)(concepts, order) for order in permutations(messages)]
        assert chance[name] == pytest.approx(np.mean(null), abs=1e-12)


def test_large_counts_lose_nothing_to_the_cut_tails():
    sizes, total = np.array([9_000, 900, 99, 1]), 10_000
    joint, shares = 0, np.arange(1, total + 1) / total
    for first, second in product(sizes, sizes):
        joint -= (
            hypergeom.pmf(np.arange(1, 9_001), total, first, second)
            @ (shares * np.log(shares))[:9_000]
        )
    column = np.arange(1, 5).repeat(sizes)[:, None]
    expected = 2 - joint / entropy(sizes)
    assert analyze(column, column).chance["nmi"] == pytest.approx(expected, abs=1e-9)


def test_random_messages_that_are_seen_once_are_all_chance():
    concepts = world(2, 3)
    messages = np.random.default_rng(0).integers(1, 16, (len(concepts), 4))
    stored = analyze(concepts, messages).to_dict()
    for name in INFORMATION:
        assert [stored[name], stored["chance"][name]] == pytest.approx([1, 1])
    assert dictionary(concepts, messages, min_strength=0).meanings == ()


def test_a_levels_chance_is_that_of_its_rounds():
    concepts, messages = holistic(4)
    analysis, concrete = analyze(concepts, messages), (concepts >= 0).all(axis=1)
    alone = analyze(concepts[concrete], messages[concrete]).chance
    for name in (*INFORMATION, "topsim"):
        assert analysis.chance_by_level[name][1] == pytest.approx(alone[name])
    assert analysis.chance["topsim_concrete"] == pytest.approx(alone["topsim"])


def test_the_order_of_the_attributes_changes_no_chance_level():
    concepts, messages = holistic(2)
    expected = analyze(concepts, messages).chance
    assert analyze(concepts[:, ::-1], messages).chance == pytest.approx(expected)


def test_an_undefined_score_has_no_chance_level():
    chance = analyze(world(2, 3), [[1]] * 15).chance
    assert chance["nmi"] == pytest.approx(0)
    assert chance["consistency"] is chance["topsim_distinct"] is chance["posdis"] is None


@pytest.mark.parametrize("size", [(2, 3), (3, 4)])
@pytest.mark.parametrize("repeats", [1, 20])
def test_the_dictionary_seldom_finds_anything_in_a_holistic_language(size, repeats):
    concepts, fooled = world(*size), 0
    for seed in range(50):
        messages = np.random.default_rng(seed).integers(1, 13, concepts.shape)
        repeated = concepts.repeat(repeats, axis=0), messages.repeat(repeats, axis=0)
        found = dictionary(*repeated, min_strength=0)
        fooled += bool(found.meanings or found.operators)
    assert fooled <= 1  # it allows for a false alarm in about one language of fifty


@pytest.mark.parametrize(
    "concepts", [world(2, 2), world(2, 3), world(2, 3, abstract=False), world(3, 2, abstract=False)]
)
def test_the_dictionary_reads_a_small_clean_language(concepts):
    found = dictionary(concepts, concepts + 2)
    expected = {(value + 2, i, i, value) for row in concepts for i, value in enumerate(row)}
    assert {(m.symbol, m.position, m.attribute, m.value) for m in found.meanings} == expected


def test_four_concepts_are_too_few_however_often_they_are_repeated():
    concepts = world(2, 2, abstract=False).repeat(100, axis=0)
    assert dictionary(concepts, concepts + 1).meanings == ()


def test_true_meanings_lend_no_credit_to_accidents():
    concepts = world(2, 3)
    accidents = np.random.default_rng(0).integers(20, 26, (15, 2))
    found = dictionary(concepts, np.hstack([concepts + 2, accidents]))
    assert {meaning.symbol for meaning in found.meanings} == {1, 2, 3, 4}
    assert [operator.symbol for operator in found.operators] == [1]


def test_the_p_values_are_a_close_bound_on_fishers():
    concepts = world(3, 4, abstract=False)
    messages = np.random.default_rng(0).integers(1, 5, (64, 1))
    messages[:12] = 1
    rows = Rows.of(concepts, messages)
    (links,) = find_links(rows, [rows.attributes[0].codes])
    assert links.comparisons == 16
    assert links.p_values.min() < 0.01
    for code, value, p_value in zip(links.symbols, links.labels, links.p_values, strict=True):
        said = messages[:, 0] == code + 1
        exact = hypergeom.sf(np.sum(said & (concepts[:, 0] == value)) - 1, 64, 16, said.sum())
        assert exact * (1 - 1e-9) <= p_value
        assert p_value < exact * 1.1 or exact > 0.05
