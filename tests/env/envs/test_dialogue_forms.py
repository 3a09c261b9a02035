"""Dialogues in every form of the environment, against a plain account of the rules."""

import zlib

import gymnasium
import numpy as np
import pytest
from own_games import Asked

import hrg_env
from hrg_env import GameConfig, InputError, evaluate, split_observation
from hrg_env.policies import RandomReceiver, RandomSender, WholeAnswers

SMALL = {"attributes": 2, "values": 3, "vocab_size": 3, "max_length": 2}


def backwards(messages, rng):
    return np.where(messages > 0, 3 - messages, 0)


DIALOGUES = {
    "sender first": {"exchanges": 3, "reply_length": 2, "reply_vocab_size": 5, "distractors": 2},
    "one question": {"first_speaker": "receiver", "game": "reconstruction", "symbol_cost": 0.1},
    "one way": {"exchanges": 3, "reply_length": 0, "game": "concept", "game_size": 2},
    "changed": {"exchanges": 2, "channel": backwards, "game": Asked()},
    "all lost": {
        "exchanges": 2,
        "first_speaker": "receiver",
        "erasure": 1,
        "game": "task-and-talk",
    },
    "fixed": {"exchanges": 2, "fixed_length": True, "reply_vocab_size": 2, "distractors": 3},
    "one lost message": {"erasure": 1, "distractors": 2},
}
dialogues = pytest.mark.parametrize(
    "config", [GameConfig(**SMALL, **each) for each in DIALOGUES.values()], ids=DIALOGUES
)


def by_checksum(space):
    """A policy that depends on every entry of its observation, and on nothing else."""

    def policy(observations, rng):
        checksums = [zlib.crc32(np.ascontiguousarray(row).tobytes()) for row in observations]
        counts = getattr(space, "nvec", None)
        if counts is None:
            counts = np.full(space.n, 2) if space.shape else space.n
        return np.array([np.random.default_rng(each).integers(counts) for each in checksums])

    return policy


def pair_for(config):
    env = hrg_env.env(config)
    return [by_checksum(env.action_space(agent)) for agent in env.possible_agents]


def in_aec(config, count):
    """Each round's steps as (agent, both observations, action), its reward and its transcript."""
    env, policies, rounds = hrg_env.env(config), pair_for(config), []
    for index in range(count):
        env.reset(seed=None if index else 0)
        steps = []
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            action = None
            if not over:
                action = policies[agent == "receiver_0"](observation[None], None)[0]
                steps.append((agent, [env.observe(each) for each in env.possible_agents], action))
            env.step(action)
        rounds.append((steps, reward, env.transcript, env.round))
    return rounds


def plain_script(config):
    speakers = ["receiver_0", "sender_0"] * config.exchanges
    speakers = speakers[config.first_speaker == "sender" :]
    return [each for each in speakers if each == "sender_0" or config.reply_length != 0]


@dialogues
def test_each_agent_sees_its_own_words_as_said_and_the_others_as_heard(config):
    script, length = plain_script(config), config.max_length
    reply_length, is_clean = config.reply_length or 1, not (config.erasure or config.channel)
    for steps, _, transcript, _ in in_aec(config, 12):
        said = np.zeros((config.exchanges, length, 3))
        heard, turns, words = said.copy(), [], []
        replies = np.zeros((script.count("receiver_0"), reply_length, config.reply_vocab_size or 3))
        for agent, observations, action in steps:
            stage = len(turns)
            assert agent == [*script, "receiver_0"][stage]
            views = zip(("sender", "receiver"), observations, (said, heard), strict=True)
            for view, observation, message in views:
                parts = split_observation(config, observation, view)
                assert np.array_equal(parts["message"], message.reshape(-1, 3))
                assert parts["turn"].tolist() == [agent == "sender_0", agent == "receiver_0"]
                if len(replies):
                    assert np.array_equal(parts["reply"], replies.reshape(-1, replies.shape[-1]))
                if len(script) > 1:
                    assert np.flatnonzero(parts["stage"]).tolist() == [stage]
            if stage == len(script):
                break
            number = script[:stage].count(agent)
            words.append(symbol := int(np.ravel(action)[0]))
            (said if agent == "sender_0" else replies)[number, len(words) - 1, symbol] = 1
            heard = said.copy() if is_clean else heard
            arrives = list(words)
            if agent == "receiver_0" and len(words) < reply_length:
                continue
            if agent == "sender_0":
                if len(words) < length and (symbol != 0 or config.fixed_length):
                    continue
                if not is_clean:  # 3 stands for a lost symbol, which shows as a blank
                    arrives = [word and (3 if config.erasure else 3 - word) for word in words]
                    heard[number, : len(words)] = np.eye(4)[arrives, :3]
            turns.append((agent.removesuffix("_0"), words, arrives))
            words = []
        assert len(turns) == len(script)
        assert transcript == turns


@dialogues
def test_the_forms_agree(config):
    count, (sender, receiver) = 10, pair_for(config)
    expected = in_aec(config, count)
    rewards = [reward for _, reward, _, _ in expected]

    parallel = hrg_env.parallel_env(config)
    single = [hrg_env.sender_env(config, partner=receiver)]
    single.append(hrg_env.receiver_env(config, partner=sender))
    for index, (_, reward, transcript, _) in enumerate(expected):
        seen, _ = parallel.reset(seed=None if index else 0)
        while parallel.agents:
            actions = {"sender_0": sender(seen["sender_0"][None], None)[0]}
            actions["receiver_0"] = receiver(seen["receiver_0"][None], None)[0]
            seen, earned, *_ = parallel.step(actions)
        assert (earned["sender_0"], parallel.transcript) == (reward, transcript)
        for env, policy in zip(single, (sender, receiver), strict=True):
            (observation, _), over = env.reset(seed=None if index else 0), False
            while not over:
                observation, earned, over, _, _ = env.step(policy(observation[None], None)[0])
            assert (earned, env.transcript) == (reward, transcript)

    batched = hrg_env.batched_env(count, config)
    batched.reset(seed=0)
    while batched.speaking.any() or batched.replying.any():
        if batched.speaking.any():
            batched.say(sender(batched.observe("sender_0"), None))
        if batched.replying.any():
            batched.reply(receiver(batched.observe("receiver_0"), None))
    assert batched.pick(receiver(batched.observe("receiver_0"), None)) == pytest.approx(rewards)

    played = evaluate(sender, receiver, batched.rounds)
    assert [played.transcript(i) for i in range(count)] == [each[2] for each in expected]
    assert np.array_equal(played.messages, batched.messages)
    if not config.symbol_cost:
        assert played.rewards == pytest.approx(rewards)


@dialogues
@pytest.mark.parametrize("kind", ["sender", "receiver", "receiver in turns"])
def test_a_vector_environment_plays_as_single_ones_in_a_loop(config, kind):
    sender, receiver = pair_for(config)
    name = "hrg/Sender-v0" if kind == "sender" else "hrg/Receiver-v0"
    arguments = {"config": config, "partner": receiver if kind == "sender" else sender}
    arguments["answer_in_turns"] = kind == "receiver in turns"
    ours, loop = (gymnasium.make_vec(name, 4, mode, **arguments) for mode in (None, "sync"))
    policy = by_checksum(ours.single_action_space)
    first, second = ours.reset(seed=0)[:1], loop.reset(seed=0)[:1]
    for _ in range(25):
        for mine, theirs in zip(first, second, strict=True):
            assert np.array_equal(mine, theirs)
        actions = policy(first[0], None)
        first, second = ours.step(actions)[:4], loop.step(actions)[:4]
    assert ours.get_attr("transcript") == tuple(env.unwrapped.transcript for env in loop.envs)


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction"])
def test_a_receiver_that_learned_in_turns_plays_the_same_with_whole_actions(game):
    config = GameConfig(**SMALL, game=game, exchanges=3, reply_vocab_size=2)
    sender, _ = pair_for(config)
    env = hrg_env.receiver_env(config, partner=sender, answer_in_turns=True)
    policy = by_checksum(env.action_space)
    for seed in range(10):
        (observation, _), over = env.reset(seed=seed), False
        while not over:
            observation, reward, over, _, _ = env.step(policy(observation[None], None)[0])
        played = evaluate(sender, WholeAnswers(config, policy), env.round)
        assert (played.transcript(0), played.accuracy) == (env.transcript, reward)


def first_sights(config, rounds, replies):
    """What each agent sees at each of its turns, if the sender always says 1."""
    env, seen, replies = hrg_env.env(config, rounds=rounds), [], list(replies)
    env.reset(seed=0)
    while not env.terminations["sender_0"]:
        agent = env.agent_selection
        seen.append((agent, env.observe(agent).tolist()))
        env.step(1 if agent == "sender_0" else [replies.pop(0) if replies else 0, 0])
    return seen


def test_a_reply_reaches_no_turn_before_it_is_spoken():
    config = GameConfig(attributes=2, max_length=1, exchanges=3, noise=0.3, erasure=0.3)
    round_ = hrg_env.deal(config, 1, np.random.default_rng(0))
    usual = first_sights(config, round_, [1, 1])
    for replies, spoken_at in [([2, 1], 1), ([1, 2], 3)]:
        changed = first_sights(config, round_, replies)
        same = [first == second for first, second in zip(usual, changed, strict=True)]
        assert same == [step <= spoken_at for step in range(6)]


def test_no_agent_sees_the_others_private_view():
    config = GameConfig(game="task-and-talk", exchanges=2, first_speaker="receiver", max_length=1)

    def sights(agent, object_, task):
        round_ = hrg_env.Rounds(config, [object_], [[True] * 3], tasks=[task])
        env, seen = hrg_env.env(rounds=round_), []
        env.reset()
        while not env.terminations[agent]:
            seen.append(env.observe(agent).tolist())
            env.step(1 if env.agent_selection == "sender_0" else [1, 0, 0])
        return seen

    assert sights("sender_0", [0, 1, 2], [0, 1]) == sights("sender_0", [0, 1, 2], [2, 0])
    assert sights("sender_0", [0, 1, 2], [0, 1]) != sights("sender_0", [3, 1, 2], [0, 1])
    assert sights("receiver_0", [0, 1, 2], [0, 1]) == sights("receiver_0", [3, 3, 3], [0, 1])
    assert sights("receiver_0", [0, 1, 2], [0, 1]) != sights("receiver_0", [0, 1, 2], [2, 0])


def test_a_step_takes_the_part_of_the_action_that_is_due():
    env = hrg_env.env(first_speaker="receiver", reply_vocab_size=3, max_length=1)
    env.reset(seed=0)
    with pytest.raises(
        InputError, match=r"from 0 to 2, not 7\. It is the receiver's turn to reply"
    ):
        env.step(7)
    env.step(2)
    env.step(5)
    env.step(int(env.round.targets[0]))
    assert env.rewards["receiver_0"] == 1
    assert env.transcript == [("receiver", [2], [2]), ("sender", [5], [5])]
    assert env.message == [5]


def test_the_batched_form_says_whose_turn_it_is():
    env = hrg_env.batched_env(2, first_speaker="receiver", max_length=1)
    env.reset()
    for call in (env.say, env.pick):
        with pytest.raises(InputError, match=r"call reply\(\)"):
            call([1, 1])
    env.reply([1, 1])
    with pytest.raises(InputError, match="no receiver is to reply"):
        env.reply([1, 1])


def test_replies_cost_nothing_and_every_message_does():
    env = hrg_env.env(exchanges=2, reply_length=2, symbol_cost=0.125)
    env.reset(seed=0)
    for action in (1, 2, 0, 4, 4, 3, 0, int(env.round.targets[0])):
        env.step(action)
    assert env.rewards["sender_0"] == 1 - 3 * 0.125


@pytest.mark.parametrize("fixed", [False, True])
def test_erasure_loses_the_stated_share_and_never_the_end_or_a_reply(fixed):
    config = GameConfig(exchanges=3, vocab_size=4, erasure=0.3, fixed_length=fixed)
    rounds = hrg_env.deal(config, 2000, np.random.default_rng(0))
    played = evaluate(RandomSender(config), RandomReceiver(config), rounds)
    can_be_lost, lost = (played.messages != 0) | fixed, played.heard == 4
    assert lost[can_be_lost].mean() == pytest.approx(0.3, abs=0.015)
    assert not lost[~can_be_lost].any()
    assert np.array_equal(played.heard[~lost], played.messages[~lost])
    replies = [turn for i in range(50) for turn in played.transcript(i)[1::2]]
    assert all(turn.speaker == "receiver" and turn.said == turn.heard for turn in replies)


def test_a_dialogue_is_rendered_turn_by_turn():
    config = GameConfig(game="task-and-talk", exchanges=2, first_speaker="receiver", erasure=1)
    round_ = hrg_env.Rounds(config, [[0, 1, 2]], [[True] * 3], tasks=[[2, 0]])
    envs = [hrg_env.env(rounds=round_, render_mode=mode) for mode in ("ansi", "rgb_array")]
    for env in envs:
        env.reset()
        for action in (2, 3, 0, 0, 0, [2, 1]):
            env.step(action)
    assert envs[0].render().splitlines() == [
        "object    0 1 2",
        "task      fill, then colour",
        "reply     2",
        "message   3 0  (heard as ? 0)",
        "reply     0",
        "message   0",
        "answer    2 1",
        "reward    0",
    ]
    picture = envs[1].render()
    assert picture.shape == (480, 1280, 3)
    assert picture[80:, 960:].min() < 100  # the turns are written there


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"exchanges": 0}, "exchanges must be"),
        ({"reply_length": 1}, "reply_length needs a reply"),
        ({"reply_vocab_size": 4}, "reply_vocab_size needs a reply"),
        ({"exchanges": 2, "reply_length": -1}, "reply_length must be"),
        ({"first_speaker": "both"}, "first_speaker must be"),
        ({"erasure": 1.5}, "erasure is a probability"),
        ({"exchanges": 1000, "max_length": 1000}, "transcript would have 16,015,984 entries"),
    ],
)
def test_a_conversation_that_cannot_be_is_refused_in_one_sentence(settings, words):
    with pytest.raises(InputError, match=words) as refusal:
        GameConfig(**settings)
    assert ". " not in str(refusal.value)


@pytest.mark.parametrize(
    "settings", [{}, {"reply_vocab_size": 3}, {"first_speaker": "receiver", "reply_vocab_size": 3}]
)
def test_one_exchange_without_replies_is_the_game_of_one_message(settings):
    silent = GameConfig(reply_length=0, **settings)
    first, second = in_aec(silent, 5), in_aec(GameConfig(), 5)
    assert [each[1:3] for each in first] == [each[1:3] for each in second]
