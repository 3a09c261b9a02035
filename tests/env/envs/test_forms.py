"""All forms are one game: the same policies see the same things and get the same rewards."""

import copy
import pickle
from collections import Counter
from functools import partial

import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig
from hrg_env.policies import scripted_pair

SENDER, RECEIVER = "sender_0", "receiver_0"


class Hashing:
    """An arbitrary policy, whose action changes with any entry of the observation."""

    def __init__(self, choices):
        self.choices = choices

    def __call__(self, observations, rng=None):
        weights = np.random.default_rng(0).integers(1, 10**6, observations.shape[1])
        return observations.astype(int) @ weights % 101 % self.choices


def outcome(env, choice, reward):
    padding = [0] * (env.config.num_positions - len(env.message))
    return name(env.round), env.message + padding, choice, reward


def name(round_):
    return round_.objects.tobytes() + round_.relevance.tobytes() + round_.candidates.tobytes()


# Each plays `count` rounds from `seed`, and yields (round, message, choice, reward) for each.
def aec(policies, count, seed, **game):
    env = hrg_env.env(**game)
    for i in range(count):
        env.reset(seed=None if i else seed)
        returns = Counter()
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            returns[agent] += reward
            env.step(None if over else (action := policies[agent](observation[None])[0]))
        assert returns[SENDER] == returns[RECEIVER]
        yield outcome(env, action, returns[SENDER])


def parallel(policies, count, seed, **game):
    env = hrg_env.parallel_env(**game)
    for i in range(count):
        observations, _ = env.reset(seed=None if i else seed)
        while env.agents:
            actions = {agent: policies[agent](observations[agent][None])[0] for agent in env.agents}
            observations, rewards, *_ = env.step(actions)
        assert rewards[SENDER] == rewards[RECEIVER]
        yield outcome(env, actions[RECEIVER], rewards[SENDER])


def view(agent, policies, count, seed, **game):
    def receiver(observations, rng=None):
        choices.extend(actions := policies[RECEIVER](observations))
        return actions

    choices = []
    if agent == SENDER:
        env, policy = hrg_env.sender_env(partner=receiver, **game), policies[SENDER]
    else:
        env, policy = hrg_env.receiver_env(partner=policies[SENDER], **game), receiver
    for i in range(count):
        (observation, _), over = env.reset(seed=None if i else seed), False
        while not over:
            observation, reward, over, _, info = env.step(policy(observation[None])[0])
        assert info == {"is_success": reward == 1}
        yield outcome(env, choices[i], reward)


def batched(size, policies, count, seed, **game):
    env = hrg_env.batched_env(size, **game)
    for i in range(count // size):
        env.reset(seed=None if i else seed)
        while env.speaking.any():
            env.say(policies[SENDER](env.observe(SENDER)))
        choices = policies[RECEIVER](env.observe(RECEIVER))
        names = [name(env.rounds[row]) for row in range(size)]
        yield from zip(names, env.messages.tolist(), choices, env.pick(choices), strict=True)


FORMS = [parallel, partial(view, SENDER), partial(view, RECEIVER)]
FORMS += [partial(batched, size) for size in (1, 12, 60)]


@pytest.mark.parametrize(
    "config",
    [
        GameConfig(vocab_size=4, distractors=2),
        GameConfig(values=(2, 5, 3), vocab_size=3, max_length=5, distractor_sampling="symmetric"),
        GameConfig(vocab_size=3, fixed_length=True, distractor_sampling="balanced", distractors=2),
        GameConfig(attributes=1, distractors=1),
    ],
    ids=["short", "long", "fixed", "tiny"],
)
def test_all_forms_give_the_same_messages_choices_and_rewards(config):
    policies = {SENDER: Hashing(config.num_symbols), RECEIVER: Hashing(config.num_candidates)}
    rounds = hrg_env.deal(config, 25, np.random.default_rng(0))
    for game in ({"config": config}, {"rounds": rounds}):
        expected = list(aec(policies, 60, 7, **game))
        assert {reward for *_, reward in expected} == {0, 1}
        for form in FORMS:
            assert list(form(policies, 60, 7, **game)) == expected

    played = hrg_env.evaluate(*policies.values(), rounds)
    names = [name(rounds[row]) for row in range(len(rounds))]
    evaluated = zip(names, played.messages.tolist(), played.choices, played.hits, strict=True)
    assert sorted(evaluated) == sorted(expected[: len(rounds)])


def test_batched_observations_and_states_are_those_of_one_round_at_every_step():
    config, rng = GameConfig(vocab_size=3), np.random.default_rng(0)
    symbols = rng.integers(3, size=(3, 20))
    batch, single = hrg_env.batched_env(20, config), hrg_env.env(config)
    batch.reset(seed=0)
    seen = []
    for said in symbols:
        batch.say(said)
        seen.append(np.hstack([batch.observe(SENDER), batch.observe(RECEIVER), batch.state()]))
    for row in range(20):
        single.reset(seed=None if row else 0)
        for step, symbol in enumerate(symbols[:, row]):
            if single.agent_selection == SENDER:
                single.step(symbol)
            ours = np.hstack([single.observe(SENDER), single.observe(RECEIVER), single.state()])
            assert np.array_equal(ours, seen[step][row])


def stream(env, count, seed=None):
    names = []
    for i in range(count):
        env.reset(seed=None if i else seed)
        names.append(name(env.round))
    return names


def test_a_seed_repeats_a_stream_and_a_plain_reset_continues_it():
    env = hrg_env.env()
    first = stream(env, 100, 1)
    assert len(set(first)) == 100
    assert stream(env, 40, 1) + stream(env, 60) == first
    assert set(first).isdisjoint(stream(env, 100, 2))
    assert stream(hrg_env.env(), 3) != stream(hrg_env.env(), 3)


def test_given_rounds_come_once_a_pass_in_a_new_order():
    rounds = hrg_env.make_dataset(GameConfig()).test[:30]
    dealt = stream(hrg_env.env(rounds=rounds), 90, 0)
    passes = dealt[:30], dealt[30:60], dealt[60:]
    assert all(sorted(one) == sorted(name(rounds[i]) for i in range(30)) for one in passes)
    assert len(set(map(tuple, passes))) == 3


@pytest.mark.parametrize("form", [hrg_env.env, hrg_env.parallel_env, hrg_env.receiver_env])
def test_a_copy_continues_a_begun_stream_and_starts_its_own_otherwise(form):
    env = form()
    assert stream(copy.deepcopy(env), 3) != stream(copy.deepcopy(env), 3)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="identical rounds") as warned:
        assert stream(pickle.loads(pickle.dumps(env)), 20) == stream(env, 20)
    assert len(warned) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [hrg_env.env, hrg_env.parallel_env, hrg_env.receiver_env])
def test_copies_with_seeds_of_their_own_differ_and_get_no_warning(form):
    (env := form()).reset(seed=0)
    first, second = (stream(pickle.loads(pickle.dumps(env)), 20, seed) for seed in (1, 2))
    assert first != second


@pytest.mark.parametrize("form", [hrg_env.env, hrg_env.parallel_env, hrg_env.receiver_env])
def test_assigning_a_generator_seeds_the_rounds(form):
    def dealt(seed, rounds_before):
        stream(env := form(), rounds_before)
        env.np_random = rng = np.random.default_rng(seed)
        assert env.np_random is rng
        return stream(env, 20)

    assert dealt(1, 0) == dealt(1, 5) != dealt(2, 0)
    with pytest.raises(hrg_env.InputError, match="np_random must be"):
        form().np_random = 3


def test_assigning_a_generator_seeds_the_batched_form():
    def dealt(seed):
        env = hrg_env.batched_env(20)
        env.np_random = np.random.default_rng(seed)
        env.reset()
        return env.state().tolist()

    assert dealt(1) == dealt(1) != dealt(2)


@pytest.mark.parametrize("sampling", ["unbalanced", "balanced", "symmetric"])
def test_a_world_too_large_to_list_plays(sampling):
    config = GameConfig(attributes=10, values=10, distractor_sampling=sampling)
    rng = np.random.default_rng(0)
    sender, receiver = (partial(policy, rng=rng) for policy in scripted_pair(config))
    outcomes = aec({SENDER: sender, RECEIVER: receiver}, 10, 0, config=config)
    assert [reward for *_, reward in outcomes] == [1] * 10


@pytest.mark.parametrize("form", [aec, *FORMS[:-1]])
def test_on_rounds_counts_the_rounds_and_can_refuse_them(form):
    def spend(count):
        if sum(spent) + count > 24:
            raise TimeoutError
        spent.append(count)

    spent, outcomes = [], []
    policies = {SENDER: Hashing(16), RECEIVER: Hashing(11)}
    with pytest.raises(TimeoutError):
        outcomes.extend(form(policies, 60, 0, on_rounds=spend))
    assert sum(spent) == len(outcomes) == 24
