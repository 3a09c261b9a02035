"""Stable-Baselines3: PPO teaches a sender the language that a scripted receiver understands.

Needs `pip install stable-baselines3`.
"""

import argparse

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import hrg_env
from hrg_env.policies import ScriptedReceiver

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

config = hrg_env.GameConfig(attributes=2, values=4, distractor_sampling="symmetric")
receiver = ScriptedReceiver(config)
game = {"config": config, "partner": receiver}

model = PPO(
    "MlpPolicy",
    make_vec_env("hrg/Sender-v0", n_envs=32, env_kwargs=game),
    n_steps=64,
    batch_size=256,
    n_epochs=4,
    learning_rate=0.003,
    ent_coef=0.02,
    gamma=1,  # a discount would tax long messages
    seed=args.seed,
    device="cpu",
)
model.learn(args.steps)


def sender(observations, rng):
    return model.predict(observations, deterministic=True)[0]


rounds = hrg_env.deal(config, 5_000, np.random.default_rng(args.seed))
played = hrg_env.evaluate(sender, receiver, rounds)
print(f"accuracy {played.accuracy:.3f}, with shuffled messages {played.shuffled_accuracy:.3f}")
