"""Agents that learn: networks, objectives, and the pieces that objectives are made of."""

from hrg_agents.batch import Batch, SenderView
from hrg_agents.networks.feedforward import FeedforwardReceiver, FeedforwardSender
from hrg_agents.networks.recurrent import Receiver, Sender
from hrg_agents.networks.transformer import TransformerReceiver, TransformerSender
from hrg_agents.objectives.estimators import (
    GumbelSoftmax,
    Objective,
    Reinforce,
    Step,
    policy_gradient,
)
from hrg_agents.objectives.record import Record, categorical, greedy, gumbel_noise, play, relaxed
from hrg_agents.policies import ReceiverPolicy, SenderPolicy
from hrg_agents.rsa import RSASender
from hrg_agents.transcripts import transcript_shape

__all__ = [
    "Batch",
    "FeedforwardReceiver",
    "FeedforwardSender",
    "GumbelSoftmax",
    "Objective",
    "RSASender",
    "Receiver",
    "ReceiverPolicy",
    "Record",
    "Reinforce",
    "Sender",
    "SenderPolicy",
    "SenderView",
    "Step",
    "TransformerReceiver",
    "TransformerSender",
    "categorical",
    "greedy",
    "gumbel_noise",
    "play",
    "policy_gradient",
    "relaxed",
    "transcript_shape",
]
