"""The agents' hidden states, checked by what the agents then say and answer."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hrg_agents import Batch
from hrg_env import GameConfig, InputError, evaluate
from hrg_env.policies import ScriptedSender

TALKS = {
    "noisy": {"noise": 0.3},
    "dialogue": {"exchanges": 2, "first_speaker": "receiver", "erasure": 0.2},
}


def picks(receiver, states, rounds):
    """The candidates that the receiver's last layers choose from these states."""
    states, candidates = torch.tensor(states), Batch.of(rounds).candidates
    if hasattr(receiver, "values"):
        return (candidates @ receiver.values(states)[..., None]).argmax(1)[:, 0].tolist()
    return (receiver.candidates(candidates).tanh() @ states[..., None]).argmax(1)[:, 0].tolist()


def first_symbols(run, states, index=0):
    logits = run._network("sender", index).logits(torch.tensor(states))
    return logits[:, : run.game.num_symbols].argmax(1).tolist()


@pytest.mark.parametrize("talk", TALKS)
@pytest.mark.parametrize("cell", ["none", "gru", "lstm", "transformer"])
def test_the_states_are_those_from_which_the_agents_act(train, game, cell, talk):
    run = train(replace(game, **TALKS[talk]), preset="fast", cell=cell, steps=8)
    rounds = run.data.train
    played, states = evaluate(*run.policies(), rounds, seed=3), run.states(rounds, seed=3)
    assert {role: each.shape for role, each in states.items()} == {
        "sender": (42, 8),
        "receiver": (42, 8),
    }
    assert picks(run.receiver, states["receiver"], rounds) == played.choices.tolist()
    for exchange in range(run.game.exchanges):
        states = run.states(rounds, exchange=exchange, seed=3)
        said = played.messages[:, exchange * game.num_positions]
        assert first_symbols(run, states["sender"]) == said.tolist()
    assert not run.sender.logits._forward_pre_hooks


def test_an_earlier_state_knows_its_own_message_and_no_later_one(train, game):
    run = train(replace(game, exchanges=2, fixed_length=True), preset="fast", steps=8)
    first = run.messages[:, : game.num_positions]
    for exchange, heard in enumerate([first, np.hstack([run.messages, run.replies])]):
        states = run.states(run.data.train, exchange=exchange)["receiver"]
        same_state = np.isclose(states[:, None], states, atol=1e-6).all(2)
        assert np.array_equal(same_state, (heard[:, None] == heard).all(2))


def test_members_of_a_population_and_a_pupil_of_a_policy_have_states(train, game):
    run = train(senders=2, preset="fast", steps=4)
    said = evaluate(*run.policies(sender=1), run.data.train).messages[:, 0]
    assert first_symbols(run, run.states(run.data.train, sender=1)["sender"], 1) == said.tolist()
    pupil = train(sender_policy=ScriptedSender(game), epochs=1)
    assert list(pupil.states(pupil.data.test)) == ["receiver"]


def test_what_has_no_states_is_refused(train, game):
    run = train(epochs=1)
    other = train(GameConfig(attributes=2, values=4, samples_per_level=1), epochs=1)
    both = replace(run, config=run.config | {"own": {"sender": "A", "receiver_policy": "b"}})
    refusals = {
        "rounds must be Rounds": lambda: run.states(run.data),
        "exchange must be": lambda: run.states(run.data.test, exchange=1),
        "The sender is for": lambda: run.states(other.data.test),
        "both agents are your own": lambda: both.states(run.data.test),
    }
    for cause, call in refusals.items():
        with pytest.raises(InputError, match=cause):
            call()
