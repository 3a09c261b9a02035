import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, InputError, Played, deal, evaluate, make_dataset, split_observation
from hrg_env.policies import RandomReceiver, RandomSender, scripted_pair

CONFIG = GameConfig()
ROUNDS = deal(CONFIG, 50, np.random.default_rng(0))
SENDER, RECEIVER = scripted_pair(CONFIG)


def test_accuracy_is_a_mean_over_rounds_and_not_over_levels():
    rounds = ROUNDS[[*np.flatnonzero(ROUNDS.levels == 1)[:3], np.argmax(ROUNDS.levels == 3)]]
    wrong = np.array([0, 0, 0, 1])
    played = Played(rounds, np.zeros((4, 3)), rounds.targets + wrong, rounds.targets + 1 - wrong)
    assert played.hits.tolist() == [True, True, True, False]
    assert (played.accuracy, played.accuracy_by_level) == (0.75, {1: 1, 3: 0})
    assert (played.shuffled_accuracy, played.shuffled_accuracy_by_level) == (0.25, {1: 0, 3: 1})
    assert repr(played) == "<4 rounds played: accuracy 0.750, with shuffled messages 0.250>"


def test_the_second_pass_has_the_same_candidates_and_the_messages_in_another_order():
    def spy(observations, rng):
        passes.append(split_observation(CONFIG, observations))
        return RECEIVER(observations, rng)

    passes = []
    played = evaluate(SENDER, spy, ROUNDS)
    straight, shuffled = (parts["message"].argmax(axis=2).tolist() for parts in passes)
    assert straight == played.messages.tolist() != shuffled
    assert sorted(straight) == sorted(shuffled)
    assert np.array_equal(passes[0]["candidates"], passes[1]["candidates"])


def test_results_line_up_with_rounds_that_take_several_calls():
    rounds = make_dataset(GameConfig(attributes=2, values=40, samples_per_level=1), None).train
    sender, receiver = scripted_pair(rounds.config, "implicit")
    calls = []
    played = evaluate(sender, lambda *seen: calls.append(1) or receiver(*seen), rounds)
    assert len(calls) > 2
    assert np.array_equal(played.messages, sender.messages(rounds.concepts))
    assert np.array_equal(played.choices, rounds.targets)


def test_the_seed_decides_what_the_policies_draw():
    pair = RandomSender(CONFIG), RandomReceiver(CONFIG)
    first, again, other = (evaluate(*pair, ROUNDS, seed) for seed in (1, 1, 2))
    for name in ("messages", "choices", "shuffled_choices"):
        assert np.array_equal(getattr(first, name), getattr(again, name))
        assert not np.array_equal(getattr(first, name), getattr(other, name))


def test_agents_from_different_splits_get_a_warning():
    sender, receiver = scripted_pair(CONFIG)
    sender._hrg_split, receiver._hrg_split = "one", "another"
    with pytest.warns(UserWarning, match="different splits"):
        evaluate(sender, receiver, ROUNDS)


def returning(actions):
    return lambda observations, rng: actions


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sender": returning(1)}, r"sender's actions must have shape \(50,\), not \(\)"),
        ({"sender": returning([[1]] * 50)}, r"not \(50, 1\)"),
        ({"sender": returning([1.0] * 50)}, "integers, not float64"),
        ({"sender": returning([16] * 50)}, "from 0 to 15, not 16"),
        ({"receiver": returning([-1] * 50)}, "from 0 to 10, not -1"),
        ({"receiver": returning(None)}, "integers, not NoneType"),
        ({"receiver": returning(([1] * 50, None))}, "cannot be read as an array"),
        ({"receiver": "scripted"}, "receiver must be a function"),
        ({"sender": RECEIVER, "receiver": SENDER}, "swapped"),
        ({"sender": RandomSender(GameConfig(vocab_size=5))}, "vocabulary of 5"),
        ({"receiver": RandomReceiver(GameConfig(distractors=3))}, "for 3 distractors"),
        ({"rounds": make_dataset(CONFIG)}, "must be Rounds, such as data.test"),
        ({"rounds": ROUNDS[:0]}, "no rounds"),
        ({"seed": None}, "seed must be a whole number"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(**{"sender": SENDER, "receiver": RECEIVER, "rounds": ROUNDS} | arguments)


def test_a_class_or_a_lone_observation_is_named():
    game = hrg_env.GameConfig()
    sender, receiver = hrg_env.policies.scripted_pair(game)
    with pytest.raises(InputError, match="class ScriptedSender: give an instance"):
        evaluate(type(sender), receiver, hrg_env.make_dataset(game).test)
    observation, _ = hrg_env.receiver_env(game).reset(seed=0)
    for policy in (receiver, hrg_env.policies.DeafReceiver(game)):
        with pytest.raises(InputError, match=r"observation\[None\]"):
            policy(observation, np.random.default_rng(0))
