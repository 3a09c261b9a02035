"""The reconstruction game in every form, and the levels and holdouts that all games share."""

import copy
import itertools

import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, InputError, Rounds, deal, evaluate, make_dataset
from hrg_env.policies import DeafReceiver, RandomReceiver, RandomSender, WholeAnswers, scripted_pair

GAME = GameConfig(game="reconstruction", values=(2, 5, 3))
GAMES = ["hierarchical", "reconstruction"]


def fresh(config=GAME, size=4000):
    return deal(config, size, np.random.default_rng(0))


def test_an_answer_is_right_only_as_a_whole():
    rounds = Rounds(GAME, [[1, 4, 0]] * 3, [[True, False, True]] * 3)
    answers = np.array([[1, 5, 0], [1, 4, 0], [0, 0, 3]])  # right; names the irrelevant; all wrong
    played = evaluate(RandomSender(GAME), lambda observations, rng: answers, rounds)
    assert played.rewards.tolist() == [1, 0, 0]
    assert played.measures == {"attributes_right": pytest.approx((3 + 2 + 0) / 9)}


@pytest.mark.parametrize("language", ["explicit", "implicit", "holistic"])
def test_scripted_pairs_are_always_right_and_need_the_message(language):
    played = evaluate(*scripted_pair(GAME, language), fresh())
    assert played.accuracy == played.measures["attributes_right"] == 1
    assert played.shuffled_accuracy < 0.05 < played.shuffled_measures["attributes_right"] < 0.5


@pytest.mark.parametrize("levels", [None, [2, 3], [3]])
def test_no_fixed_answer_beats_the_deaf_receiver(levels):
    config = GameConfig(game="reconstruction", values=(2, 5, 3), levels=levels)
    rounds = fresh(config, 40_000)
    commonest = np.unique(rounds.concepts, axis=0, return_counts=True)[1].max() / len(rounds)
    deaf = evaluate(RandomSender(config), DeafReceiver(config), rounds).accuracy
    assert deaf == pytest.approx(commonest, abs=0.005)
    chance = evaluate(RandomSender(config), RandomReceiver(config), rounds).accuracy
    assert chance == pytest.approx(1 / (3 * 6 * 4), abs=0.003)


def test_all_forms_play_the_same_rounds_for_the_same_rewards():
    sender, receiver = scripted_pair(GAME, unsaid=1)
    rng, size = np.random.default_rng(0), 30
    batch = hrg_env.batched_env(size, GAME)
    batch.reset(seed=1)
    while batch.speaking.any():
        batch.say(sender(batch.observe("sender_0"), rng))
    expected = batch.pick(receiver(batch.observe("receiver_0"), rng)).tolist()
    assert (
        expected
        == (~batch.rounds.relevance[:, 1]).tolist()
        == evaluate(sender, receiver, batch.rounds).hits.tolist()
    )

    def act(agent, observation):
        return (sender if agent == "sender_0" else receiver)(observation[None], rng)[0]

    def aec(env, seed):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            env.step(None if over else act(agent, observation))
        return reward

    def parallel(env, seed):
        seen, _ = env.reset(seed=seed)
        while env.agents:
            seen, rewards, *_ = env.step({agent: act(agent, seen[agent]) for agent in seen})
        return rewards["sender_0"]

    def view(agent):
        def play(env, seed):
            (seen, _), over = env.reset(seed=seed), False
            while not over:
                seen, reward, over, _, _ = env.step(act(agent, seen))
            return reward

        return play

    for play, env in [
        (aec, hrg_env.env(GAME)),
        (parallel, hrg_env.parallel_env(GAME)),
        (view("sender_0"), hrg_env.sender_env(GAME, partner=receiver)),
        (view("receiver_0"), hrg_env.receiver_env(GAME, partner=sender)),
    ]:
        assert [play(env, None if i else 1) for i in range(size)] == expected


def test_an_answer_may_be_given_in_turns():
    def reader(observations, rng):
        """Reads the explicit language, whose "any" lies past the range of some entries."""
        parts = hrg_env.split_observation(GAME, observations)
        entry = parts["answer"].sum(axis=(1, 2)).astype(int)
        return parts["message"].argmax(axis=2)[np.arange(len(entry)), entry] - 1

    env = hrg_env.receiver_env(GAME, answer_in_turns=True)
    assert env.action_space.n == 6
    for seed in range(10):
        seen, _ = env.reset(seed=seed)
        steps = []
        for _ in range(3):
            seen, *outcome, _, _ = env.step(reader(seen[None], None)[0])
            steps.append(outcome)
        assert steps == [[0, False], [0, False], [1, True]]
    assert evaluate(scripted_pair(GAME)[0], WholeAnswers(GAME, reader), fresh()).accuracy == 1


def test_a_copy_in_the_middle_of_a_round_plays_on_by_itself():
    env = hrg_env.env(GAME)
    env.reset(seed=0)
    env.step(2)
    twin, before = copy.deepcopy(env), env.observe("receiver_0")
    twin.step(3)
    assert np.array_equal(env.observe("receiver_0"), before)
    env.step(3)
    assert np.array_equal(env.observe("receiver_0"), twin.observe("receiver_0"))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(1, r"shape \(3,\)"), ([0, 0, 4], "0 to 3 in entry 2, not 4"), ([0.5, 0, 0], "integers")],
)
def test_a_faulty_answer_is_refused_and_may_be_given_again(answer, cause):
    env = hrg_env.receiver_env(GAME)
    env.reset(seed=0)
    with pytest.raises(InputError, match=cause):
        env.step(answer)
    assert env.step([0, 0, 0])[2]


def test_the_text_shows_the_answer():
    rounds = Rounds(GAME, [[1, 4, 0]], [[True, False, True]])
    env = hrg_env.receiver_env(rounds=rounds, render_mode="ansi")
    env.reset(seed=0)
    env.step([1, 5, 3])
    assert env.render().splitlines() == [
        "object    1 4 0",
        "concept   1 _ 0",
        "message   2 6 1",
        "answer    1 _ _",
        "reward    0",
    ]


def test_a_sender_serves_in_both_games_but_a_receiver_does_not():
    sender, receiver = scripted_pair(GameConfig(values=(2, 5, 3)))
    assert evaluate(sender, scripted_pair(GAME)[1], fresh()).accuracy == 1
    with pytest.raises(InputError, match="for the hierarchical game, not reconstruction"):
        evaluate(sender, receiver, fresh())


@pytest.mark.parametrize("game", GAMES)
def test_only_the_chosen_levels_are_drawn(game):
    config = GameConfig(game=game, attributes=4, levels=[4, 2])
    env = hrg_env.batched_env(4000, game=game, attributes=4, levels=[2, 4])
    env.reset(seed=0)
    for rounds in (fresh(config), make_dataset(config).train, env.rounds):
        shares = np.bincount(rounds.levels) / len(rounds)
        assert shares == pytest.approx([0, 0, 0.5, 0, 0.5], abs=0.03)


@pytest.mark.parametrize(
    ("game", "holdout"), list(itertools.product(GAMES, ["specific", "generic"]))
)
def test_a_level_can_be_held_out(game, holdout):
    data, tested = (
        make_dataset(GameConfig(game=game), holdout),
        {"specific": 3, "generic": 1}[holdout],
    )
    assert set(data.test.levels) == {tested}
    assert set(data.train.levels) == set(data.validation.levels) == {1, 2, 3} - {tested}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: GameConfig(game="reconstruction", distractors=3), "distractors does not apply"),
        (lambda: hrg_env.env(game="reconstruction", distractors=10), "distractors does not apply"),
        (lambda: GameConfig(levels=[4]), "at most 3, the number of attributes"),
        (lambda: GameConfig(levels=[]), "at least one level"),
        (lambda: GameConfig(game="chess"), "game must be one of 'hierarchical'"),
        (lambda: make_dataset(GameConfig(levels=[3]), "specific"), "no train rounds"),
        (lambda: make_dataset(GameConfig(levels=[2, 3]), "generic"), "no test rounds"),
        (lambda: hrg_env.env(rounds=fresh(), levels=[3]), "not at one of the levels"),
        (lambda: hrg_env.env(GameConfig(values=(2, 5, 3)), rounds=fresh()), "reconstruction game"),
        (lambda: Rounds(GAME, [[0] * 3], [[True] * 3], [[[0] * 3]]), "have no candidates"),
        (lambda: hrg_env.batched_env(2, GAME, answer_in_turns=True), "whole answers"),
    ],
)
def test_what_makes_no_sense_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
