"""Stable-Baselines3: PPO teaches a sender the language that a scripted receiver understands.

Stable-Baselines3 has a vector interface of its own, and the short class below fits our vector
environment to it. Its `make_vec_env("hrg/Sender-v0")` works too, but plays one copy at a time.
Needs `pip install stable-baselines3`.
"""

import argparse
from pathlib import Path

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

import hrg_env
from hrg_env.policies import ScriptedReceiver
from hrg_training import assess
from hrg_training.report import write_report

# With these distractors, the receiver cannot find the answer without the message.
GAMES = {
    "hierarchical": {"distractor_sampling": "symmetric"},
    "concept": {"distractor_sampling": "rival", "game_size": 5},
    "reconstruction": {},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--game", choices=GAMES, default="hierarchical")
parser.add_argument("--noise", type=float, default=0, help="the chance that a symbol is misheard")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, help="replaces this seed's run there (runs/sb3-GAME)")
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

world = {"attributes": 2, "values": 4, "samples_per_level": 200}
config = hrg_env.GameConfig(game=args.game, noise=args.noise, **world, **GAMES[args.game])
data = hrg_env.make_dataset(config, holdout=None, seed=args.seed)
receiver = ScriptedReceiver(config)


class Copies(VecEnv):
    """A Gymnasium vector environment whose copies begin their next round in the same step."""

    def __init__(self, envs):
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self):
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, over, _, infos = self.envs.step(self.actions)
        each = [{} for _ in over]
        for index in over.nonzero()[0]:
            each[index]["terminal_observation"] = infos["final_obs"][index]
            each[index]["is_success"] = infos["final_info"]["is_success"][index]
        return observations, rewards, over, each

    def close(self):
        self.envs.close()

    # The copies are one object, so they share its attributes and methods.
    def get_attr(self, name, indices=None):
        return [getattr(self.envs, name)] * self.num_envs

    def set_attr(self, name, value, indices=None):
        setattr(self.envs, name, value)

    def env_method(self, name, *arguments, indices=None, **options):
        return [getattr(self.envs, name)(*arguments, **options)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs


envs = gymnasium.make_vec(
    "hrg/Sender-v0", 32, rounds=data.train, partner=receiver, autoreset_mode="SameStep"
)
model = PPO(
    "MlpPolicy",
    Copies(envs),
    n_steps=64,
    batch_size=256,
    n_epochs=4,
    learning_rate=0.003,
    ent_coef=0.02,
    gamma=1,  # a discount would tax long messages
    seed=args.seed,
    device="cpu",
)


def sender(observations, rng):
    return model.predict(observations, deterministic=True)[0]


history = []
while model.num_timesteps < args.steps:
    model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False)
    played = hrg_env.evaluate(sender, receiver, data.validation)
    history.append({"validation_accuracy": played.accuracy})

out = args.out or Path(f"runs/sb3-{args.game}")
run = assess(sender, receiver, data, name="SB3 PPO", history=history, out=out, overwrite=True)
write_report(run, out / "report.html")
accuracy, shuffled = (run.results[key]["validation"] for key in ("accuracy", "shuffled_accuracy"))
print(f"accuracy {accuracy:.3f}, with shuffled messages {shuffled:.3f}: see {out / 'report.html'}")
