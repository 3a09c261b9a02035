"""Agents that learn: networks, objectives, and the pieces that objectives are made of."""

from hrg_agents.batch import Batch, SenderView
from hrg_agents.feedforward import FeedforwardReceiver, FeedforwardSender
from hrg_agents.networks import Receiver, Sender
from hrg_agents.objectives import GumbelSoftmax, Objective, Reinforce, Step, policy_gradient
from hrg_agents.policies import ReceiverPolicy, SenderPolicy
from hrg_agents.record import Record, categorical, greedy, gumbel_noise, play, relaxed

__all__ = [
    "Batch",
    "FeedforwardReceiver",
    "FeedforwardSender",
    "GumbelSoftmax",
    "Objective",
    "Receiver",
    "ReceiverPolicy",
    "Record",
    "Reinforce",
    "Sender",
    "SenderPolicy",
    "SenderView",
    "Step",
    "categorical",
    "greedy",
    "gumbel_noise",
    "play",
    "policy_gradient",
    "relaxed",
]
