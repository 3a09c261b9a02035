import math

import numpy as np
import pytest

from hrg_agents.baselines import (
    EmbeddingReceiver,
    Overheard,
    SymbolVectors,
    cooccurrence,
    dictionary_agreement,
    embed_symbols,
)
from hrg_agents.baselines.cooccurrence import keep_probabilities, with_neighbours, with_values
from hrg_agents.baselines.factors import glove, ppmi, sgns, svd
from hrg_agents.baselines.settings import METHODS, Settings
from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.evaluation import Dictionary, dictionary
from hrg_env.evaluation.lexicon.dictionary import Meaning
from hrg_env.policies import ScriptedSender

GAME = GameConfig(attributes=2, values=3, vocab_size=6, max_length=4)
COUNTS = np.array([[8.0, 0.0], [1.0, 1.0], [0.0, 3.0]])  # rows 8, 2, 3; columns 9, 4; 13 in all
DENSE = np.random.default_rng(0).integers(5, 200, (6, 4)).astype(float)

_rng = np.random.default_rng(0)
_TARGETS = _rng.choice(3, (150, 2), p=[0.6, 0.3, 0.1])
HEARD = Overheard(GAME, _TARGETS[:, [0, 1, 0, 1]] + _rng.integers(1, 4, (150, 4)), _TARGETS)


def factors(method, counts, **settings):
    return method(counts, Settings(**settings), np.random.default_rng(0))


def neighbours(messages, **settings):
    return with_neighbours(GAME, np.array(messages), Settings(positions=False, **settings))


@pytest.mark.parametrize(
    ("settings", "ratios"),
    [
        ({}, [[13 / 9, 1], [1, 13 / 8], [1, 13 / 4]]),
        ({"negatives": 2}, [[1, 1], [1, 1], [1, 13 / 8]]),
        # The contexts' counts 9 and 4 become 3 and 2.
        ({"context_smoothing": 0.5}, [[5 / 3, 1], [1, 5 / 4], [1, 5 / 2]]),
    ],
)
def test_ppmi_by_hand(settings, ratios):
    assert factors(ppmi, COUNTS, **settings).symbols == pytest.approx(np.log(ratios))


@pytest.mark.parametrize(
    ("window", "dynamic", "weights"),
    [
        (1, "none", [1, 0, 0]),
        (2, "none", [1, 1, 0]),
        (3, "linear", [1, 2 / 3, 1 / 3]),
        (5, "linear", [1, 4 / 5, 3 / 5]),
        (3, "harmonic", [1, 1 / 2, 1 / 3]),
    ],
)
def test_window_weights_by_hand(window, dynamic, weights):
    counts = neighbours([[1, 2, 3, 4]], window=window, dynamic_window=dynamic).counts
    assert counts[0] == pytest.approx([0, *weights])
    assert counts[:, 3] == pytest.approx([*weights[::-1], 0])


def test_subsampling_rate_by_hand():
    kept = keep_probabilities(np.array([64.0, 16, 16, 3, 1]), 0.04)
    assert kept == pytest.approx([1 / 4, 1 / 2, 1 / 2, 1, 1])


def test_subsampling_widens_the_window_by_hand():
    # Symbol 2 has frequency 1/2, so each copy is kept with probability sqrt(.32 / .5) = .8.
    counts = neighbours([[1, 2, 2, 3]], window=1, subsampling=0.32).counts
    assert counts[0] == pytest.approx([0, 0.8 + 0.2 * 0.8, 0.2 * 0.2])
    assert counts[1, 1] == pytest.approx(2 * 0.8 * 0.8)


def test_expected_counts_are_the_mean_of_word2vecs_random_ones():
    rng, messages, passes = np.random.default_rng(0), [[1, 2, 1, 3], [2, 1, 1, 1]], 4000
    keep = {1: math.sqrt(0.2 / (5 / 8)), 2: math.sqrt(0.2 / (2 / 8)), 3: 1}
    sampled = np.zeros((3, 3))
    for message in messages * passes:
        kept = [symbol - 1 for symbol in message if rng.random() < keep[symbol]]
        for i, symbol in enumerate(kept):
            reach = rng.integers(1, 4)
            for context in kept[max(0, i - reach) : i] + kept[i + 1 : i + 1 + reach]:
                sampled[symbol, context] += 1 / passes
    expected = neighbours(messages, window=3, dynamic_window="linear", subsampling=0.2).counts
    assert expected == pytest.approx(sampled, abs=0.08)


def test_rare_symbols_are_deleted_before_windows_are_taken():
    messages = [[1, 5, 2, 0], [1, 4, 2, 0]]
    assert neighbours(messages, window=1).counts[1, 2] == 0
    tokens, counts = neighbours(messages, window=1, min_count=2)
    assert tokens.tolist() == [0, 1, 2]
    assert counts.tolist() == [[0, 0, 2], [0, 0, 2], [2, 2, 0]]


def test_symbols_against_values_by_hand():
    heard = Overheard(GAME, [[1, 1, 0, 5], [1, 0, 0, 0]], [[0, 2], [1, 2]])
    tokens, counts = with_values(heard, Settings(positions=False))
    assert tokens.tolist() == [0, 1]
    assert counts.tolist() == [[1, 1, 0, 0, 0, 2], [2, 1, 0, 0, 0, 3]]
    tokens, counts = with_values(heard, Settings(pseudocount=0.5))
    assert tokens.tolist() == [1, 6 + 0, 6 + 1, 12 + 0]
    assert counts[0].tolist() == [1.5, 1.5, 0.5, 0.5, 0.5, 2.5]


def test_svd_by_hand():
    counts = np.diag([1.0, 3.0])  # its PPMI is diag(log 4, log 4/3)
    for power in (0, 0.5, 1):
        vectors = factors(svd, counts, eigenvalue_weight=power).symbols
        assert abs(vectors) == pytest.approx(np.diag(np.log([4, 4 / 3]) ** power))
    cut = factors(svd, counts, dimensions=1).association
    assert cut == pytest.approx(np.diag([math.log(4), 0]))


def test_svd_at_full_rank_is_ppmi_and_keeps_no_empty_direction():
    assert factors(svd, DENSE).association == pytest.approx(factors(ppmi, DENSE).association)
    assert factors(svd, np.ones((3, 3)), eigenvalue_weight=0).symbols.shape == (3, 0)


@pytest.mark.parametrize(("k", "power"), [(1, 1), (5, 1), (5, 0.75)])
def test_sgns_at_full_rank_approaches_shifted_pmi(k, power):
    contexts = DENSE.sum(axis=0) ** power
    pmi = np.log(DENSE / DENSE.sum(axis=1, keepdims=True) / (contexts / contexts.sum()))
    fit = factors(sgns, DENSE, negatives=k, context_smoothing=power, iterations=500)
    assert fit.symbols @ fit.contexts.T == pytest.approx(pmi - math.log(k), abs=1e-3)
    narrow = factors(sgns, DENSE, negatives=k, context_smoothing=power, dimensions=1)
    assert abs(narrow.association - pmi + math.log(k)).max() > 0.1


def test_glove_at_full_rank_approaches_the_log_counts():
    counts = DENSE * (DENSE > 20)
    fit = factors(glove, counts, iterations=500)
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    assert (counts == 0).any()
    fitted = fit.association + np.log(chance)
    assert fitted[counts > 0] == pytest.approx(np.log(counts[counts > 0]), abs=1e-3)


def test_glove_weighs_its_errors_by_the_capped_counts():
    fit = factors(glove, DENSE, dimensions=1, iterations=500)
    chance = np.outer(DENSE.sum(axis=1), DENSE.sum(axis=0)) / DENSE.sum()
    errors = fit.association + np.log(chance / DENSE)
    # At the optimum the biases leave no weighted error in any row or column.
    weighted = np.minimum(DENSE / 100, 1) ** 0.75 * errors
    assert abs(errors.sum(axis=1)).max() > 0.05
    assert np.r_[weighted.sum(axis=0), weighted.sum(axis=1)] == pytest.approx(0, abs=1e-3)


def test_context_vectors_are_added():
    counts = neighbours(HEARD.messages).counts
    fit = factors(svd, counts)
    added = embed_symbols(GAME, HEARD.messages, "svd", add_contexts=True).vectors
    assert added == pytest.approx(fit.symbols + fit.contexts)


# Each setting, a value that is not its default, its methods, and whether receivers have it.
APPLIES = [
    ("window", 1, "ppmi svd sgns glove", False),
    ("dynamic_window", "linear", "ppmi svd sgns glove", False),
    ("subsampling", 0.01, "ppmi svd sgns glove", True),
    ("min_count", 40, "ppmi svd sgns glove", True),
    ("pseudocount", 1, "ppmi svd sgns glove", True),
    ("negatives", 2, "ppmi svd sgns", True),
    ("context_smoothing", 0.75, "ppmi svd sgns", True),
    ("add_contexts", True, "svd sgns glove", False),
    ("eigenvalue_weight", 1, "svd", True),
    ("dimensions", 2, "svd sgns glove", True),
    ("iterations", 3, "sgns glove", True),
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("name", "value", "methods", "for_receivers"), APPLIES)
def test_each_setting_has_an_effect_or_is_refused_by_name(
    method, name, value, methods, for_receivers
):
    def receiver(**settings):
        return EmbeddingReceiver(HEARD, method, **settings).weights(HEARD.messages)

    def symbols(**settings):
        return embed_symbols(GAME, HEARD.messages, method, **settings).vectors

    for use, applies in ((receiver, for_receivers), (symbols, True)):
        if applies and method in methods.split():
            plain, changed = use(), use(**{name: value})
            assert plain.shape != changed.shape or abs(plain - changed).max() > 1e-3
        else:
            with pytest.raises(InputError, match=f"^{name} does not apply"):
                use(**{name: value})


@pytest.mark.parametrize(
    "settings",
    [
        {"window": 0},
        {"dynamic_window": True},
        {"subsampling": 0},
        {"negatives": -1},
        {"context_smoothing": 2},
        {"dimensions": 1.5},
        {"positions": "yes"},
        {"seed": -1},
        {"epochs": 3},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        embed_symbols(GAME, HEARD.messages, "svd", **settings)


@pytest.mark.parametrize("method", ["svd", "sgns", "glove"])
def test_an_embedding_wider_than_the_vocabulary_is_cut_to_it(method):
    wide = embed_symbols(GAME, HEARD.messages, method, dimensions=10**9)
    assert wide.vectors.shape == (5, 5)
    assert np.diag(wide.similarity) == pytest.approx(1)


def test_symbols_without_neighbours_and_too_many_symbols_are_refused(monkeypatch):
    with pytest.raises(InputError, match="No symbol has a neighbour"):
        embed_symbols(GAME, [[0, 0, 0, 0]])
    with pytest.raises(InputError, match="No symbol has a neighbour"):
        embed_symbols(GAME, [[1, 2, 3, 4]], min_count=2)
    monkeypatch.setattr(cooccurrence, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        EmbeddingReceiver(HEARD)


def entries(*meanings):
    return Dictionary(tuple(Meaning(*m, precision=1, recall=1, rounds=9) for m in meanings), (), ())


def test_agreement_by_hand():
    angles = np.radians([0, 10, 100, 40, 200])
    vectors = SymbolVectors(np.arange(1, 6), None, np.c_[np.cos(angles), np.sin(angles)])
    # Symbol, position, attribute, value and strength. Symbol 5 has no meaning.
    known = [(1, None, 0, 0, 0.9), (2, None, 0, 0, 0.9), (3, None, 0, 1, 0.9), (4, None, 1, 0, 0.9)]
    # Pairs of one attribute are 10, 90 and 100 degrees apart, and the others 30, 40 and 60.
    found = dictionary_agreement(vectors, entries((1, None, 1, 0, 0.5), *known))
    assert found == pytest.approx((3 / 9, 1, 4))
    assert math.isnan(dictionary_agreement(vectors, entries(*known[1:])).value)
    assert dictionary_agreement(vectors, entries()).symbols == 0
    alike = SymbolVectors(np.arange(1, 6), None, np.ones((5, 2)))
    assert dictionary_agreement(alike, entries(*known)) == (0.5, 0.5, 4)


@pytest.mark.parametrize(("language", "positions"), [("implicit", False), ("explicit", True)])
def test_neighbours_reveal_the_attributes_of_a_scripted_language(language, positions):
    game = GameConfig()
    concepts = make_dataset(game).train.concepts
    messages = ScriptedSender(game, language).messages(concepts)
    vectors = embed_symbols(game, messages, positions=positions)
    assert dictionary_agreement(vectors, dictionary(concepts, messages)).attribute > 0.9
