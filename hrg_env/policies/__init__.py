"""Policies that do not learn: known answers for the metrics, partners and baselines."""

from hrg_env.policies.chance import DeafReceiver, RandomReceiver, RandomSender
from hrg_env.policies.scripted import ScriptedReceiver, ScriptedSender, scripted_pair
from hrg_env.policies.stepwise import WholeAnswers

__all__ = [
    "DeafReceiver",
    "RandomReceiver",
    "RandomSender",
    "ScriptedReceiver",
    "ScriptedSender",
    "WholeAnswers",
    "scripted_pair",
]
