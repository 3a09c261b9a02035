"""Task and Talk, its known answers, and the controls that show whether replies matter."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, InputError, Rounds, evaluate, make_dataset, split_observation
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair

PUBLISHED = GameConfig(
    game="task-and-talk",
    exchanges=2,
    first_speaker="receiver",
    max_length=1,
    fixed_length=True,
    vocab_size=4,
    reply_vocab_size=3,
)


def all_rounds(config, copies=1):
    cases = list(product(product(range(4), repeat=3), permutations(range(3), 2))) * copies
    objects, tasks = zip(*cases, strict=True)
    return Rounds(config, objects, np.ones((len(cases), 3), bool), tasks=tasks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "config",
    [PUBLISHED, GameConfig(game="task-and-talk", values=(2, 5, 3))],
    ids=["two-way", "one"],
)
def test_the_checker_accepts_it(config):
    hrg_env.check_game(config)


def test_the_data_set_has_the_published_split_and_even_tasks():
    data = make_dataset(PUBLISHED)
    assert [len(np.unique(r.objects, axis=0)) for r in (data.train, data.test)] == [51, 13]
    rounds = hrg_env.deal(PUBLISHED, 6000, np.random.default_rng(0))
    tasks, counts = np.unique(rounds.tasks, axis=0, return_counts=True)
    assert tasks.tolist() == [list(task) for task in permutations(range(3), 2)]
    assert counts == pytest.approx([1000] * 6, abs=90)


def test_the_answer_is_both_values_in_the_tasks_order():
    env = hrg_env.batched_env(
        3, rounds=Rounds(GameConfig(game="task-and-talk"), [[0, 1, 2]], [[1, 1, 1]], tasks=[[2, 0]])
    )
    env.reset()
    env.say([0, 0, 0])
    assert env.pick([[2, 0], [0, 2], [2, 1]]).tolist() == [1, 0, 0]


def test_scripted_players_ask_and_answer_and_need_both_directions():
    played = evaluate(*scripted_pair(PUBLISHED), all_rounds(PUBLISHED, 8))
    assert np.array_equal(played.replies, played.rounds.tasks)
    assert np.array_equal(played.messages, played.choices)
    assert played.accuracy == 1
    assert played.shuffled_accuracy == pytest.approx(1 / 16, abs=0.015)
    # Of the six tasks that may be heard, one is right and two share one attribute in its place.
    # The reverse task is right by luck in 1 of 4 objects, and the other two in 1 of 16.
    assert played.shuffled_reply_accuracy == pytest.approx((1 + 3 / 4 + 2 / 16) / 6, abs=0.025)
    assert "with shuffled replies 0.3" in repr(played)


def test_a_pair_that_ignores_the_questions_keeps_the_bound_of_a_half():
    def first_two_values(observations, rng):
        parts = split_observation(PUBLISHED, observations, "sender")
        values = parts["object"].reshape(-1, 3, 4).argmax(axis=2)
        return values[np.arange(len(values)), parts["message"].sum(axis=(1, 2)).astype(int)]

    def listen(observations, rng):
        parts = split_observation(PUBLISHED, observations, "receiver")
        task = parts["task"].reshape(-1, 2, 3).argmax(axis=2)
        values = np.c_[parts["message"].argmax(axis=2), np.zeros(len(task), int)]
        return np.c_[task[:, 0], np.take_along_axis(values, task, axis=1)]

    played = evaluate(first_two_values, listen, all_rounds(PUBLISHED))
    assert played.accuracy == played.shuffled_reply_accuracy == 0.5


def test_the_deaf_receiver_gets_one_in_sixteen():
    played = evaluate(RandomSender(PUBLISHED), DeafReceiver(PUBLISHED), all_rounds(PUBLISHED, 8))
    assert played.accuracy == pytest.approx(1 / 16, abs=0.015)


def test_asking_again_mends_what_was_lost():
    config = replace(PUBLISHED, exchanges=4, erasure=0.5)
    played = evaluate(*scripted_pair(config), all_rounds(config, 8))
    # A value is lost twice in 1 of 4 rounds, and is then guessed.
    assert played.accuracy == pytest.approx((3 / 4 + 1 / 16) ** 2, abs=0.025)
    assert played.clean_accuracy == 1


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept", "task-and-talk"])
@pytest.mark.parametrize("first", ["sender", "receiver"])
def test_scripted_players_win_every_game_as_a_dialogue(game, first):
    config = GameConfig(game=game, exchanges=3, first_speaker=first, reply_length=2)
    rounds = hrg_env.deal(config, 200, np.random.default_rng(0))
    assert evaluate(*scripted_pair(config), rounds).accuracy == 1


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: GameConfig(game="task-and-talk", attributes=1), "asks for two attributes"),
        (lambda: GameConfig(game="task-and-talk", levels=[1]), "levels does not apply"),
        (lambda: make_dataset(PUBLISHED, "abstractions"), "does not apply"),
        (lambda: Rounds(PUBLISHED, [[0] * 3], [[1] * 3], tasks=[[1, 1]]), "one attribute twice"),
        (lambda: Rounds(PUBLISHED, [[0] * 3], [[1, 0, 1]], tasks=[[0, 2]]), "whole object"),
    ],
)
def test_what_breaks_its_rules_is_refused(make, words):
    with pytest.raises(InputError, match=words):
        make()
