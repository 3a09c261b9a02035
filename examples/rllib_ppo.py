"""RLlib: a sender and a receiver invent a language from the reward alone, each with PPO.

Two learners need RLlib's multi-agent interface, which takes the PettingZoo form. An answer of
several entries is given one entry a turn, since RLlib has no `MultiBinary` actions.
Needs `pip install "ray[rllib]"`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

import hrg_env
from hrg_env.policies import WholeAnswers
from hrg_training import assess, start_local_ray
from hrg_training.report import write_report

# With these distractors, the receiver cannot find the answer without the message.
GAMES = {
    "hierarchical": {"distractor_sampling": "symmetric"},
    "concept": {"distractor_sampling": "rival", "game_size": 5},
    "reconstruction": {},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batches", type=int, default=80, help="of 750 turns")
parser.add_argument("--game", choices=GAMES, default="hierarchical")
parser.add_argument("--noise", type=float, default=0, help="the chance that a symbol is misheard")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, help="replaces this seed's run there (runs/rllib-GAME)")
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

# This Ray contacts no other machine. On a cluster, call ray.init() instead.
start_local_ray(num_cpus=1, log_to_driver=False)

world = {"attributes": 2, "values": 4, "samples_per_level": 200}
config = hrg_env.GameConfig(game=args.game, noise=args.noise, **world, **GAMES[args.game])
data = hrg_env.make_dataset(config, holdout=None, seed=args.seed)


class Receiver(TorchRLModule, ValueFunctionAPI):
    """Turns the message into a query, and scores each candidate against it."""

    def setup(self):
        self.query = torch.nn.Linear(config.num_positions * config.num_symbols, config.num_features)

    def _forward(self, batch, **kwargs):
        parts = hrg_env.split_observation(config, batch["obs"])
        query = 5 * self.query(parts["message"].flatten(1))  # scaled to learn sooner
        scores = (parts["candidates"] * query[:, None]).sum(-1)
        if "answer" in parts:  # no or yes to the first candidate that has no label yet
            labelled = parts["answer"].sum((1, 2)).long().clamp(max=scores.shape[1] - 1)
            yes = scores.gather(1, labelled[:, None])
            scores = torch.cat([torch.zeros_like(yes), yes], 1)
        return {"action_dist_inputs": scores}

    def compute_values(self, batch, embeddings=None):
        return torch.zeros(len(batch["obs"]))  # so short an answer needs no critic


dense = RLModuleSpec(model_config={"fcnet_hiddens": [64], "fcnet_activation": "relu"})
has_candidates = args.game != "reconstruction"
modules = {
    "sender_0": dense,
    "receiver_0": RLModuleSpec(Receiver) if has_candidates else replace(dense),
}
register_env("hrg", lambda _: PettingZooEnv(hrg_env.env(rounds=data.train, answer_in_turns=True)))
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


def greedy(agent):
    def policy(observations, rng):
        batch = {"obs": torch.from_numpy(observations)}
        logits = algorithm.get_module(agent).forward_inference(batch)["action_dist_inputs"]
        return logits.argmax(1).numpy()

    return policy


sender, receiver = greedy("sender_0"), WholeAnswers(config, greedy("receiver_0"))
history = []
for _ in range(args.batches):
    algorithm.train()
    played = hrg_env.evaluate(sender, receiver, data.validation)
    history.append({"validation_accuracy": played.accuracy})

out = args.out or Path(f"runs/rllib-{args.game}")
run = assess(sender, receiver, data, name="RLlib PPO", history=history, out=out, overwrite=True)
write_report(run, out / "report.html")
accuracy, shuffled = (run.results[key]["validation"] for key in ("accuracy", "shuffled_accuracy"))
print(f"accuracy {accuracy:.3f}, with shuffled messages {shuffled:.3f}: see {out / 'report.html'}")
