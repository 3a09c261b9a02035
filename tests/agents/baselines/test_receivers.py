import pickle
from functools import partial

import numpy as np
import pytest

import hrg_env
from hrg_agents.baselines import (
    CompressionReceiver,
    EmbeddingReceiver,
    LookupReceiver,
    Overheard,
    overhear,
)
from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.play.policy_turns import choose
from hrg_env.policies import ScriptedSender

GAME = GameConfig(distractor_sampling="symmetric")
DATA = make_dataset(GAME)
SENDER = ScriptedSender(GAME)
HEARD = overhear(SENDER, DATA.train)
EMBEDDINGS = {
    "ppmi": EmbeddingReceiver,
    "svd": partial(EmbeddingReceiver, method="svd"),
    "sgns": partial(EmbeddingReceiver, method="sgns"),
    "glove": partial(EmbeddingReceiver, method="glove", pseudocount=1),
}
RECEIVERS = {"lookup": LookupReceiver, "compression": CompressionReceiver, **EMBEDDINGS}

each_receiver = pytest.mark.parametrize("learn", RECEIVERS.values(), ids=RECEIVERS)


def test_what_is_overheard_is_the_target_and_not_the_senders_object():
    rounds = DATA.train
    assert (HEARD.target_objects == rounds.objects)[rounds.relevance].all()
    assert (HEARD.target_objects == rounds.objects)[~rounds.relevance].mean() < 0.3
    assert set(vars(overhear(SENDER, rounds))) == {"config", "messages", "target_objects"}


def test_lookup_by_hand():
    game = GameConfig(attributes=2, values=2)
    heard = Overheard(game, [[1, 2], [1, 2], [0, 3]], [[0, 0], [0, 1], [1, 1]])
    weights = LookupReceiver(heard).weights([[1, 2], [2, 1], [0, 0]])
    assert weights.tolist() == [[1, 0, 0.5, 0.5], [0, 0, 0, 0], [0, 1, 0, 1]]


@each_receiver
def test_it_understands_heard_concepts_and_survives_pickling(learn):
    played = evaluate(SENDER, pickle.loads(pickle.dumps(learn(HEARD))), DATA.validation)
    assert played.accuracy > 0.9
    assert played.shuffled_accuracy < 0.2


@each_receiver
def test_it_plays_in_the_environments(learn):
    receiver, rng, rewards = learn(HEARD), np.random.default_rng(0), []
    policies = {"sender_0": SENDER, "receiver_0": receiver}
    env = hrg_env.parallel_env(rounds=DATA.train)
    for seed in range(5):
        observations, _ = env.reset(seed=seed)
        while env.agents:
            actions = {a: int(policies[a](seen[None], rng)[0]) for a, seen in observations.items()}
            observations, reward, *_ = env.step(actions)
        rewards.append(reward["receiver_0"])
    view = hrg_env.sender_env(partner=receiver, rounds=DATA.train)
    observation, done = view.reset(seed=0)[0], False
    while not done:
        observation, reward, done, *_ = view.step(int(SENDER(observation[None], rng)[0]))
    assert [*rewards, reward] == [1] * 6


def test_the_explicit_language_needs_position_tags():
    assert evaluate(SENDER, EmbeddingReceiver(HEARD), DATA.test).accuracy == 1
    assert evaluate(SENDER, EmbeddingReceiver(HEARD, positions=False), DATA.test).accuracy < 0.55


def test_counting_reads_a_compositional_language_of_d4_8_and_not_a_holistic_one():
    game = GameConfig(attributes=4, values=8, distractor_sampling="symmetric", samples_per_level=3)
    data = make_dataset(game)
    explicit, holistic = ScriptedSender(game), ScriptedSender(game, "holistic")
    heard = Overheard.of(data.train, explicit.messages(data.train.concepts))
    assert evaluate(explicit, EmbeddingReceiver(heard), data.test).accuracy >= 0.99
    heard = Overheard.of(data.train, holistic.messages(data.train.concepts))
    concrete = data.test[data.test.levels == 4]
    for learn in RECEIVERS.values():
        assert evaluate(holistic, learn(heard), concrete).accuracy == pytest.approx(
            1 / 11, abs=0.03
        )


@each_receiver
def test_two_rounds_that_disagree_are_a_coin_toss(learn):
    game = GameConfig(attributes=1, values=2, distractors=1)
    receiver = learn(Overheard(game, [[1], [1]], [[0], [1]]))
    rounds = hrg_env.deal(game, 2000, rng := np.random.default_rng(0))
    choices = choose(receiver, rounds, np.ones((2000, 1), int), rng)
    assert np.mean(choices == rounds.targets) == pytest.approx(0.5, abs=0.04)
    assert choices.mean() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("learn", EMBEDDINGS.values(), ids=EMBEDDINGS)
def test_an_unheard_symbol_says_nothing(learn):
    receiver = learn(HEARD)
    whole, first, rest, none = receiver.weights([[1, 2, 3], [1, 9, 9], [9, 2, 3], [9, 9, 9]])
    assert not none.any()
    assert first + rest == pytest.approx(whole)
    assert not learn(HEARD, min_count=10**6).weights([[1, 2, 3]]).any()


@each_receiver
def test_an_empty_message_is_a_guess_until_it_is_overheard(learn):
    assert np.isfinite(learn(HEARD).weights([[0, 0, 0], [9, 9, 9]])).all()
    game = GameConfig(attributes=1, values=3)
    heard = Overheard(game, [[0], [1]] * 9, [[1], [0]] * 9)
    assert learn(heard).weights([[0], [1]]).argmax(axis=1).tolist() == [1, 0]


@each_receiver
def test_one_round_is_enough_to_play(learn):
    receiver = learn(overhear(SENDER, DATA.train[:1]))
    assert np.isfinite(receiver.weights(HEARD.messages)).all()
    assert evaluate(SENDER, receiver, DATA.test).accuracy < 0.3


@each_receiver
def test_zero_is_an_ordinary_symbol_at_a_fixed_length(learn):
    game = GameConfig(attributes=1, values=2, max_length=2, fixed_length=True)
    heard = Overheard(game, [[0, 1], [0, 2]] * 9, [[0], [1]] * 9)
    assert learn(heard).weights([[0, 1], [0, 2]]).argmax(axis=1).tolist() == [0, 1]


def test_bad_input_is_named():
    uneven, rng = GameConfig(attributes=2, values=[2, 5]), np.random.default_rng(0)
    for cause, attempt in {
        "no messages": lambda: overhear(SENDER, DATA.train[:0]),
        "must be Rounds": lambda: overhear(SENDER, DATA),
        "learns from Overheard": lambda: LookupReceiver(DATA.train),
        "messages must be from 0 to 15": lambda: Overheard(GAME, [[1, 2, 99]], [[0, 0, 0]]),
        "messages must have shape": lambda: Overheard(GAME, [1, 2, 3], [[0, 0, 0]]),
        "target_objects must be from 0": lambda: Overheard(GAME, [[1, 2, 3]], [[0, -1, 0]]),
        "target_objects has a value": lambda: Overheard(uneven, [[1, 2]], [[4, 0]]),
        "method must be one of": lambda: EmbeddingReceiver(HEARD, "bert"),
        "takes observations of shape": lambda: LookupReceiver(HEARD)(np.zeros((1, 5)), rng),
    }.items():
        with pytest.raises(InputError, match=cause):
            attempt()
