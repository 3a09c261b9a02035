"""Every way through a `Conversation` leaves the same state, which a plain listing also gives."""

import numpy as np
import pytest

from hrg_env import GameConfig, deal, split_observation
from hrg_env.play.conversation import Conversation
from hrg_env.play.policy_turns import answer, shuffling, told
from hrg_env.play.scoring import answers_after
from hrg_env.policies import scripted_pair

VIEWS = ("sender", "receiver", "state")


def reverse(messages, rng):
    """A channel that draws nothing, so that the order of the rounds does not matter."""
    return np.where(messages > 0, 5 - messages, 0)


def listed(config, observations, view):
    """The symbols that each observation shows, and whether it gives the sender the turn."""
    parts = split_observation(config, observations, view)
    assert (parts["turn"].sum(axis=1) == 1).all()
    shown = [np.nonzero(message)[1].tolist() for message in parts["message"]]
    return shown, parts["turn"][:, 0].astype(bool).tolist()


@pytest.mark.parametrize("channel", [None, reverse])
@pytest.mark.parametrize("fixed_length", [False, True])
def test_one_round_at_a_time_is_the_same_as_all_at_once(fixed_length, channel):
    config = GameConfig(vocab_size=5, max_length=4, fixed_length=fixed_length, channel=channel)
    rng = np.random.default_rng(0)
    rounds, said, speaking = deal(config, 30, rng), [[] for _ in range(30)], [True] * 30
    batched, single, unprepared = (Conversation(rounds, rng, views) for views in (VIEWS, VIEWS, ()))
    while any(speaking):
        rows = np.flatnonzero(np.array(speaking) & (rng.random(30) < 0.7))  # not in step
        symbols = rng.integers(5, size=len(rows))
        ended = batched.say(rows, symbols).tolist()
        unprepared.say(rows, symbols)
        for row, symbol, has_ended in zip(rows.tolist(), symbols.tolist(), ended, strict=True):
            said[row].append(symbol)
            speaking[row] = len(said[row]) < 4 and (fixed_length or symbol != 0)
            assert single.say_in_one(row, symbol) == has_ended != speaking[row]

        heard = said
        if channel:
            heard = [
                [] if s else reverse(np.array(m), rng).tolist()
                for m, s in zip(said, speaking, strict=True)
            ]
        for each in (batched, single, unprepared):
            assert [each.message(row) for row in range(30)] == said
            for view in VIEWS:
                expected = said if view == "sender" else heard
                assert listed(config, each.observe(view), view) == (expected, speaking)

    whole = Conversation(rounds, rng, VIEWS)
    whole.say_whole(np.arange(30), batched.said)
    assert all(np.array_equal(whole.observe(view), single.observe(view)) for view in VIEWS)


@pytest.mark.parametrize("one_round", [False, True])
def test_a_turn_can_be_taken_again_after_the_channel_raised(one_round):
    def refuse_threes(messages, rng):
        if (messages == 3).any():
            raise OSError("no line")
        return messages

    def say(symbol):
        if one_round:
            return conversation.say_in_one(0, symbol)
        return conversation.say(np.array([0]), np.array([symbol]))

    config, rng = GameConfig(max_length=2, channel=refuse_threes), np.random.default_rng(0)
    conversation = Conversation(deal(config, 1, rng), rng, VIEWS)
    say(1)
    with pytest.raises(OSError, match="no line"):
        say(3)
    say(2)
    for view in VIEWS:
        assert listed(config, conversation.observe(view), view) == ([[1, 2]], [False])


def test_a_replay_changes_what_was_heard_and_leaves_the_conversation_as_it_is():
    config, rng = GameConfig(game="reconstruction", noise=0.3), np.random.default_rng(0)
    rounds, (sender, receiver) = deal(config, 50, rng), scripted_pair(config)
    conversation = told(rounds, sender.messages(rounds.concepts), rng)
    answers = answer(receiver, conversation, rng)

    def replay(change):
        return answers_after({"receiver": receiver}, conversation, "sender", change, rng)

    assert np.array_equal(replay(lambda said, heard: heard), answers)
    shuffled = replay(shuffling(50, np.random.default_rng(1)))
    assert np.array_equal(shuffled, answers[np.random.default_rng(1).permutation(50)])
    assert np.array_equal(answer(receiver, conversation, rng), answers)
