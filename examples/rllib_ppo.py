"""RLlib: a sender and a receiver invent a language from the reward alone, each with PPO.

Needs `pip install "ray[rllib]"`.
"""

import argparse

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

import hrg_env
from hrg_training import start_local_ray

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batches", type=int, default=80, help="of 750 steps, about 250 rounds")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

# This Ray contacts no other machine. On a cluster, call ray.init() instead.
start_local_ray(num_cpus=1, log_to_driver=False)

config = hrg_env.GameConfig(attributes=2, values=4, distractor_sampling="symmetric")


class Receiver(TorchRLModule, ValueFunctionAPI):
    """Turns the message into a query, and scores each candidate against it."""

    def setup(self):
        self.query = torch.nn.Linear(config.num_positions * config.num_symbols, config.num_features)

    def _forward(self, batch, **kwargs):
        parts = hrg_env.split_observation(config, batch["obs"])
        query = 5 * self.query(parts["message"].flatten(1))  # scaled to learn sooner
        return {"action_dist_inputs": (parts["candidates"] * query[:, None]).sum(-1)}

    def compute_values(self, batch, embeddings=None):
        return torch.zeros(len(batch["obs"]))  # one pick needs no critic


modules = {
    "sender_0": RLModuleSpec(model_config={"fcnet_hiddens": [64], "fcnet_activation": "relu"}),
    "receiver_0": RLModuleSpec(Receiver),
}
register_env("hrg", lambda _: PettingZooEnv(hrg_env.env(config)))
algorithm = (
    PPOConfig()
    .environment("hrg")
    .env_runners(num_env_runners=0, num_envs_per_env_runner=25)
    .multi_agent(policies=set(modules), policy_mapping_fn=lambda agent, *_, **__: agent)
    .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
    .training(
        gamma=1,  # a discount would tax long messages
        lr=0.01,
        entropy_coeff=0.1,
        clip_param=0.2,
        use_kl_loss=False,
        train_batch_size_per_learner=750,
        minibatch_size=500,
        num_epochs=5,
    )
    .debugging(seed=args.seed)
    .build_algo()
)
for _ in range(args.batches):
    algorithm.train()


def greedy(agent):
    def policy(observations, rng):
        batch = {"obs": torch.from_numpy(observations)}
        logits = algorithm.get_module(agent).forward_inference(batch)["action_dist_inputs"]
        return logits.argmax(1).numpy()

    return policy


rounds = hrg_env.deal(config, 5_000, np.random.default_rng(args.seed))
played = hrg_env.evaluate(greedy("sender_0"), greedy("receiver_0"), rounds)
print(f"accuracy {played.accuracy:.3f}, with shuffled messages {played.shuffled_accuracy:.3f}")
