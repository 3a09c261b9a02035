"""Every metric against its naive version, and what must not change a score."""

import numpy as np
import pytest

from hrg_env import evaluation
from hrg_env.evaluation import analyze

pytestmark = pytest.mark.filterwarnings("ignore:.*symbols follow a 0")
both_conventions = pytest.mark.parametrize("convention", ["default", "paper"])


def language(seed):
    """Half structure and half noise, with repeated rows and symbols after the end."""
    rng = np.random.default_rng(seed)
    attributes, values, width, symbols = rng.integers([2, 2, 2, 3], [5, 5, 6, 10])
    concepts = rng.integers(values, size=(90, attributes))
    hidden = rng.permuted(np.arange(attributes) < rng.integers(attributes, size=(90, 1)), axis=1)
    concepts[hidden] = -1
    meant = (concepts[:, rng.integers(attributes, size=width)] + 2) % symbols
    noise = rng.integers(symbols, size=meant.shape)
    rows = rng.integers(90, size=110)
    return concepts[rows], np.where(rng.random(meant.shape) < 0.4, noise, meant)[rows]


def numbers(analysis, without=()):
    rows = {name: row for name, row in analysis.by_level.items() if name not in without}
    return [x for name in rows for x in (getattr(analysis, name), *rows[name])]


@both_conventions
@pytest.mark.parametrize("seed", range(8))
def test_every_metric_is_its_naive_version(naive, seed, convention):
    concepts, messages = given = language(seed)
    analysis = analyze(*given, convention)
    for level in (None, *range(1, concepts.shape[1] + 1)):
        expected = naive(concepts, messages, convention, level)
        occurrences = expected.pop("symbol_occurrences")
        for name, value in expected.items():
            joint = analysis.by_level[name][level - 1] if level else getattr(analysis, name)
            alone = getattr(evaluation, name)(*given, convention, level=level)
            assert [joint, alone] == pytest.approx([value, value], abs=1e-9), (name, level)
        if level:
            column = evaluation.symbol_occurrences(*given, convention)[:, level - 1]
            assert np.trim_zeros(column, "b") == pytest.approx(occurrences)
            assert analysis.symbol_occurrences[:, level - 1] == pytest.approx(column)
    assert analysis.topsim_concrete == pytest.approx(expected["topsim"])


@both_conventions
@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_changes_nothing(seed, convention):
    concepts, messages = language(seed)
    order = np.random.default_rng(seed).permutation(len(concepts))
    options = {"max_rows": 40, "shuffles": 2}  # not even what is drawn at random
    moved = analyze(concepts[order], messages[order], convention, **options)
    assert moved.to_dict() == analyze(concepts, messages, convention, **options).to_dict()


@both_conventions
@pytest.mark.parametrize("seed", range(8))
def test_repeating_all_rounds_equally_moves_only_the_topsim_of_all_rows(seed, convention):
    concepts, messages = language(seed)
    once = analyze(concepts, messages, convention)
    repeated = analyze(
        np.tile(concepts, (seed + 2, 1)), np.tile(messages, (seed + 2, 1)), convention
    )
    assert numbers(repeated, ["topsim"]) == pytest.approx(numbers(once, ["topsim"]))
    assert repeated.topsim > once.topsim


@both_conventions
@pytest.mark.parametrize("seed", range(8))
def test_the_names_of_symbols_and_values_change_nothing(seed, convention):
    concepts, messages = language(seed)
    rng = np.random.default_rng(seed)
    symbols = np.append(0, rng.choice(70_000, messages.max(), replace=False) + 1)
    values = np.append(rng.choice(900_000, concepts.max() + 1, replace=False), -1)
    before = analyze(concepts, messages, convention)
    # Redundancy gives ties to the lowest symbol, so its renaming keeps their order.
    renamed = analyze(values[concepts], symbols[messages], convention)
    assert numbers(renamed, ["symbol_redundancy"]) == pytest.approx(
        numbers(before, ["symbol_redundancy"])
    )
    in_order = analyze(values[concepts], np.sort(symbols)[messages], convention)
    assert numbers(in_order) == pytest.approx(numbers(before))
    np.testing.assert_allclose(
        renamed.symbol_occurrences[symbols[1:] - 1], before.symbol_occurrences
    )


@both_conventions
def test_redundancy_survives_any_renaming_without_ties(emerged, convention):
    read = evaluation.read_language(emerged)
    symbols = np.append(0, np.random.default_rng(0).permutation(15) + 1)
    renamed = analyze(read.concepts, symbols[read.messages], convention)
    assert numbers(renamed) == pytest.approx(
        numbers(analyze(read.concepts, read.messages, convention))
    )


@both_conventions
@pytest.mark.parametrize("seed", range(4))
def test_ragged_lists_are_padded_arrays(seed, convention):
    concepts, messages = language(seed)
    ragged = [np.trim_zeros(message, "b").tolist() for message in messages]
    expected = analyze(concepts, messages, convention).to_dict()
    assert analyze(concepts.tolist(), ragged, convention).to_dict() == expected


@both_conventions
@pytest.mark.parametrize("seed", range(4))
def test_with_a_fixed_length_zero_is_an_ordinary_symbol(seed, convention):
    concepts, messages = language(seed)
    fixed = analyze(concepts, messages, convention, fixed_length=True)
    shifted = analyze(concepts, messages + 1, convention)
    assert fixed.to_dict() == shifted.to_dict()
    assert fixed.message_length == messages.shape[1]
