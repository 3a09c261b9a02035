"""Policies that do not learn: known answers for the metrics, partners and baselines."""

from hrg_env.policies.chance import RandomReceiver, RandomSender
from hrg_env.policies.deaf import DeafReceiver
from hrg_env.policies.scripted import ScriptedReceiver, ScriptedSender, scripted_pair

__all__ = [
    "DeafReceiver",
    "RandomReceiver",
    "RandomSender",
    "ScriptedReceiver",
    "ScriptedSender",
    "scripted_pair",
]
