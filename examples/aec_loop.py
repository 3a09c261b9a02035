"""Your own agent in PettingZoo's AEC loop: a receiver that learns a scripted sender's language."""

import argparse

import numpy as np

import hrg_env
from hrg_env.policies import ScriptedSender

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=5_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

config = hrg_env.GameConfig(attributes=2, values=4, distractor_sampling="symmetric")


class Receiver:
    """Ties each symbol, at each position, to the values of the candidates that were rewarded."""

    def __init__(self):
        self.weights = np.zeros((config.num_positions, config.num_symbols, config.num_features))

    def __call__(self, observations, rng):
        """A policy: observations [B, d] to actions [B], here drawn from a softmax."""
        parts = hrg_env.split_observation(config, observations)
        scores = np.einsum("blv,lvf,bcf->bc", parts["message"], self.weights, parts["candidates"])
        return np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)

    def learn(self, observation, choice, reward):
        parts = hrg_env.split_observation(config, observation)
        picked = parts["candidates"][choice]
        self.weights += 0.5 * (2 * reward - 1) * parts["message"][..., None] * picked


receiver = Receiver()
policies = {"sender_0": ScriptedSender(config), "receiver_0": receiver}
rng = np.random.default_rng(args.seed)

env = hrg_env.env(config)
env.reset(seed=args.seed)
for _ in range(args.rounds):
    latest = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            if agent == "receiver_0":
                receiver.learn(*latest[agent], reward)
            action = None
        else:
            action = policies[agent](observation[None], rng)[0]
            latest[agent] = observation, action
        env.step(action)
    env.reset()

played = hrg_env.evaluate(policies["sender_0"], receiver, hrg_env.deal(config, 5_000, rng))
print(f"accuracy {played.accuracy:.3f}, with shuffled messages {played.shuffled_accuracy:.3f}")
