"""The concept game, against its definition written out naively."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

import hrg_env
from hrg_env import GameConfig, InputError, Rounds, deal, evaluate, make_dataset
from hrg_env.core.dealing.fresh import draw_again, draw_rounds
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair


def concept_game(**settings):
    return GameConfig(game="concept", **settings)


def agreeing(concept, thing):
    return {i for i, value in enumerate(concept) if value == thing[i]}


def pool(config, concept, agreements):
    world = product(*map(range, config.value_counts))
    return {thing for thing in world if len(agreeing(concept, thing)) == agreements}


def concepts_of(rounds):
    return set(map(tuple, rounds.concepts.tolist()))


@pytest.mark.parametrize(
    ("world", "concepts", "seen", "rounds"),
    [
        ((3, 4), 124, 99, 3_000),
        ((3, 8), 728, 582, 19_440),
        ((3, 16), 4_912, 3_929, 138_720),
        ((4, 4), 624, 499, 20_000),
        ((4, 8), 6_560, 5_248, 233_280),
        ((5, 4), 3_124, 2_499, 125_000),
    ],
)
def test_the_data_sets_have_the_published_sizes(world, concepts, seen, rounds):
    data = make_dataset(concept_game(attributes=world[0], values=world[1], game_size=1))
    known, new = concepts_of(data.train) | concepts_of(data.validation), concepts_of(data.test)
    assert (len(known), len(known | new)) == (seen, concepts)
    assert not known & new
    assert sum(map(len, data.splits.values())) == rounds
    assert len(data.train) == (len(data.train) + len(data.validation)) * 3 // 4


def test_a_sampled_context_gives_the_published_splits():
    data = make_dataset(concept_game(sampled_context=True))
    assert list(map(len, data.splits.values())) == [742, 248, 250]


@pytest.mark.parametrize("sampling", ["unbalanced", "shared", "rival"])
@pytest.mark.parametrize("values", [4, (2, 5, 3)])
def test_targets_and_distractors_keep_their_definition(sampling, values):
    config = concept_game(values=values, distractor_sampling=sampling, game_size=6)
    rounds = deal(config, 150, np.random.default_rng(0))
    for i, concept in enumerate(rounds.concepts.tolist()):
        labels, level = rounds.labels[i], rounds.levels[i]
        instances = pool(config, concept, level)
        distractors = pool(config, concept, rounds.contexts[i])
        model = rounds.counterexamples[i, 0].tolist()
        if sampling == "shared":
            distractors = {
                d for d in distractors if agreeing(concept, d) == agreeing(concept, model)
            }
        if sampling == "rival":
            distractors = pool(config, np.where(rounds.relevance[i], model, -1), level)
        drawn = [
            (rounds.examples[i], instances),
            (rounds.candidates[i][labels], instances),
            (rounds.counterexamples[i], distractors),
            (rounds.candidates[i][~labels], distractors),
        ]
        assert not instances & distractors
        for things, allowed in drawn:
            different = set(map(tuple, things.tolist()))
            assert len(things) == 6
            assert different <= allowed
            assert len(different) == 6 or len(allowed) < 6
    assert {(l, c) for l, c in zip(rounds.levels, rounds.contexts)} == {  # noqa: B905, E741
        (1, 0),
        (2, 0),
        (2, 1),
        (3, 0),
        (3, 1),
        (3, 2),
    }


def test_distractors_and_the_targets_places_are_uniform():
    config = concept_game(values=(2, 5, 3), granularity="fine", game_size=3)
    objects, relevance = np.ones((3_000, 3), np.int8), np.ones((3_000, 3), bool)
    rounds = draw_rounds(config, objects, relevance, np.random.default_rng(0))
    for place in range(3):
        counts = Counter(map(tuple, rounds.counterexamples[:, place].tolist()))
        assert set(counts) == pool(config, (1, 1, 1), 2)
        assert chisquare(list(counts.values())).pvalue > 0.001
    assert chisquare(rounds.labels.sum(axis=0)).pvalue > 0.001


@pytest.mark.parametrize("granularity", ["fine", "coarse"])
def test_a_granularity_holds_in_training_and_the_test_keeps_every_context(granularity):
    data = make_dataset(concept_game(granularity=granularity, samples_per_level=2))
    for rounds in (data.train, data.validation):
        assert (rounds.contexts == (rounds.levels - 1 if granularity == "fine" else 0)).all()
    assert set(data.test.contexts[data.test.levels == 3]) == {0, 1, 2}


@pytest.mark.parametrize(("holdout", "tested"), [("specific", {3}), ("generic", {1})])
def test_the_zero_shot_splits(holdout, tested):
    data = make_dataset(concept_game(samples_per_level=2), holdout)
    assert (set(data.test.levels), set(data.train.levels)) == (tested, {1, 2, 3} - tested)


@pytest.mark.parametrize("sampling", ["unbalanced", "shared"])
def test_the_published_rounds_need_no_message(sampling):
    config = concept_game(distractor_sampling=sampling)
    assert (
        evaluate(RandomSender(config), DeafReceiver(config), make_dataset(config).test).accuracy
        > 0.995
    )


def test_fresh_rival_rounds_leave_the_deaf_receiver_a_coin():
    config = concept_game(distractor_sampling="rival")
    rounds = deal(config, 6_000, np.random.default_rng(0))
    played = evaluate(RandomSender(config), DeafReceiver(config), rounds)
    assert played.accuracy == pytest.approx(0.5, abs=0.02)
    assert played.measures["wholly_right"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("holdout", ["concepts", "specific", "generic"])
def test_rivals_come_from_the_same_split_and_even_a_memoriser_scores_one_half(holdout):
    config = concept_game(distractor_sampling="rival")
    data = make_dataset(config, holdout)
    for rounds in (data.test, draw_again(config, data.test, np.random.default_rng(0))):
        rivals = np.where(rounds.relevance, rounds.counterexamples[:, 0], -1)
        assert set(map(tuple, rivals.tolist())) == concepts_of(data.test)
    assert not concepts_of(data.test) & concepts_of(data.train)
    for rounds in data.splits.values():
        memory = {
            each.tobytes(): labels
            for each, labels in zip(rounds.candidates, rounds.labels, strict=True)
        }
        recalled = np.array([memory[each.tobytes()] for each in rounds.candidates])
        assert (recalled == rounds.labels).mean() == pytest.approx(0.5, abs=0.005)


def test_the_scripted_pair_is_right_and_an_answer_earns_its_share():
    config = concept_game()
    assert evaluate(*scripted_pair(config), make_dataset(config).test).accuracy > 0.999
    env = hrg_env.receiver_env(config)
    env.reset(seed=0)
    answer = env.round.labels[0].copy()
    answer[:3] ^= True
    assert env.step(answer)[1:] == (17 / 20, True, False, {"is_success": False})


def test_hand_made_rounds_get_their_labels_and_are_checked():
    config = concept_game(attributes=2, game_size=1)
    columns = {"objects": [[1, 2]], "relevance": [[1, 1]], "candidates": [[[0, 2], [1, 2]]]}
    rounds = Rounds(config, **columns, examples=[[[1, 2]]], counterexamples=[[[1, 0]]])
    assert (rounds.labels.tolist(), rounds.contexts.tolist()) == ([[False, True]], [1])
    with pytest.raises(InputError, match="Round 0 has a counterexample that is an instance"):
        Rounds(config, **columns, examples=[[[1, 2]]], counterexamples=[[[1, 2]]])


@pytest.mark.parametrize(
    ("settings", "holdout", "cause"),
    [
        ({}, "objects", "does not apply to the concept game"),
        ({}, "abstractions", "does not apply to the concept game"),
        ({"distractors": 3}, None, "distractors does not apply"),
        ({"distractor_sampling": "symmetric"}, None, "'unbalanced', 'shared', 'rival'"),
        ({"attributes": 1, "granularity": "fine"}, None, "level 2 or more"),
        ({"attributes": 1, "values": 2, "distractor_sampling": "rival"}, "concepts", "leaves no"),
        ({"objects": {"a": [*"xy"], "b": [*"uv"]}, "granularity": "fine"}, None, "too small.* x u"),
        ({"attributes": 9, "values": 8}, None, "too many concepts"),
    ],
)
def test_what_cannot_be_played_is_refused(settings, holdout, cause):
    with pytest.raises(InputError, match=cause):
        make_dataset(concept_game(**settings), holdout)


def test_the_checker_finds_no_fault():
    hrg_env.check_game(concept_game(distractor_sampling="rival", context=True))
