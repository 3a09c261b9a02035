"""Scripted languages are known answers for the metrics, the dictionary and the causal checks."""

from dataclasses import replace

import numpy as np
import pytest

from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.evaluation import analyze, delete_symbol, dictionary, permute_symbols, replace_symbol
from hrg_env.policies import RandomSender, scripted_pair

GAME = GameConfig()
ROUNDS = make_dataset(GAME).train
ANY = 5  # in the explicit language


def spoken(language, **options):
    return ROUNDS.concepts, scripted_pair(GAME, language, **options)[0].messages(ROUNDS.concepts)


def heard(language):
    return scripted_pair(GAME, language)[1], ROUNDS, spoken(language)[1]


def entries(found):
    return {(m.symbol, m.position, m.attribute, m.value) for m in found.meanings}


@pytest.mark.parametrize(
    ("language", "lengths", "operators", "least", "most"),
    [
        ("implicit", [1, 2, 3], [], 0.4, 1),
        ("explicit", [3, 3, 3], [ANY], 0.9, 1),
        ("holistic", [3, 3, 3], [], -0.1, 0.1),
    ],
)
def test_the_languages_are_told_apart(language, lengths, operators, least, most):
    analysis = analyze(*spoken(language))
    assert analysis.nmi == pytest.approx(1)
    assert analysis.by_level["message_length"] == lengths
    assert [operator.symbol for operator in dictionary(*spoken(language)).operators] == operators
    assert least <= analysis.topsim <= most
    assert least <= analysis.topsim_distinct <= most


def test_an_unsaid_attribute_costs_effectiveness_but_not_consistency():
    analysis = analyze(*spoken("explicit", unsaid=0))
    assert analysis.consistency == pytest.approx(1)
    assert analysis.effectiveness < 0.8


def test_the_dictionary_reads_the_implicit_language():
    expected = {(1 + 4 * i + value, None, i, value) for i in range(3) for value in range(4)}
    found = dictionary(*spoken("implicit"))
    assert entries(found) == expected
    assert {(m.strength, m.precision, m.recall) for m in found.meanings} == {(1, 1, 1)}


def test_the_dictionary_reads_the_explicit_language_by_position():
    expected = {(value + 1 or ANY, i, i, value) for i in range(3) for value in range(-1, 4)}
    found = dictionary(*spoken("explicit"))
    assert entries(found) == expected
    assert found.operators[0].occurrences == (2, 1, 0)


def test_operators_that_share_the_work_are_all_found():
    concepts, messages = spoken("explicit")
    synonyms = np.random.default_rng(0).integers(ANY, ANY + 16, messages.shape)
    found = dictionary(concepts, np.where(messages == ANY, synonyms, messages))
    assert {operator.symbol for operator in found.operators} == set(range(ANY, ANY + 16))
    assert found.operators[0].correlation < 0.3


def test_a_random_language_has_no_meanings():
    messages = evaluate(RandomSender(GAME), scripted_pair(GAME)[1], ROUNDS).messages
    found = dictionary(ROUNDS.concepts, messages)
    assert (found.meanings, found.operators) == ((), ())
    assert found.unexplained == tuple(range(1, 16))


def test_a_symbol_never_means_a_value_that_it_avoids():
    concepts = np.arange(60).reshape(-1, 1) % 3
    found = dictionary(concepts, [[7] if value else [] for (value,) in concepts], min_strength=0)
    assert entries(found) == {(7, None, 0, 1), (7, None, 0, 2)}


def test_order_matters_to_the_explicit_receiver_alone():
    assert permute_symbols(*heard("explicit")).change < -0.3
    effect = permute_symbols(*heard("implicit"))
    assert effect.touched > 300
    assert (effect.before, effect.after) == (1, 1)


def test_deleting_a_symbol_costs_only_the_rounds_that_need_it():
    effect, needed = delete_symbol(*heard("implicit"), 1), ROUNDS.concepts[:, 0] == 0
    assert effect.touched == needed.sum()
    assert effect.change_where_touched < -0.5
    assert effect.change == pytest.approx(effect.change_where_touched * needed.mean())


def test_replacing_the_operator_leaves_concrete_concepts_alone():
    effect = replace_symbol(*heard("explicit"), ANY)
    assert effect.change_by_level[1] < 0 == effect.change_by_level[3]
    assert replace_symbol(*heard("explicit"), ANY, ANY).touched == 0
    first = replace_symbol(*heard("explicit"), ANY, 1, position=0)
    assert first.touched == np.sum(~ROUNDS.relevance[:, 0])


def test_impossible_changes_are_refused():
    with pytest.raises(InputError, match="symbol must be at most 15"):
        delete_symbol(*heard("explicit"), 16)
    fixed = replace(GAME, fixed_length=True)
    with pytest.raises(InputError, match="replace it instead"):
        delete_symbol(scripted_pair(fixed)[1], make_dataset(fixed).train, spoken("explicit")[1], 1)
