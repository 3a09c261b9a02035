"""Stable-Baselines3 in a dialogue: PPO teaches a receiver which questions to ask.

The game is Task and Talk. A scripted sender answers each question with one attribute's value, and
has no room to tell all three. Needs `pip install stable-baselines3`.
"""

import argparse
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import hrg_env
from hrg_env.policies import ScriptedSender
from hrg_training import assess
from hrg_training.report import write_report

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=150_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument(
    "--out", type=Path, default=Path("runs/sb3-dialogue"), help="replaces this seed's run there"
)
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

TURNS = {"exchanges": 2, "first_speaker": "receiver", "max_length": 1, "fixed_length": True}
config = hrg_env.GameConfig(game="task-and-talk", vocab_size=4, reply_vocab_size=3, **TURNS)
data = hrg_env.make_dataset(config, holdout=None, seed=args.seed)
sender = ScriptedSender(config)

# An episode has three steps: two questions and the answer. All take the same kind of action.
model = PPO(
    "MlpPolicy",
    make_vec_env(lambda: hrg_env.receiver_env(rounds=data.train, partner=sender), 8),
    n_steps=192,
    batch_size=512,
    learning_rate=0.003,
    ent_coef=0.01,
    gamma=1,
    seed=args.seed,
    device="cpu",
).learn(args.steps)


def receiver(observations, rng):
    return model.predict(observations, deterministic=True)[0]


run = assess(sender, receiver, data, name="SB3 PPO", out=args.out, overwrite=True)
write_report(run, args.out / "report.html")
keys = "accuracy", "shuffled_accuracy", "shuffled_reply_accuracy"
accuracy, messages, replies = (run.results[key]["validation"] for key in keys)
print(f"accuracy {accuracy:.3f}, with shuffled messages {messages:.3f}, replies {replies:.3f}")
