"""TorchRL: a sender and a receiver invent a language from the reward alone, each with PPO.

The actors play in the batched environment, a whole batch in each step. For TorchRL's collectors,
`PettingZooWrapper(hrg_env.parallel_env(config))` takes the game as it is, one round at a time.
Needs `pip install torchrl`.
"""

import argparse
from pathlib import Path

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, set_interaction_type
from torch import nn
from torch.distributions import Categorical, Independent
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import hrg_env
from hrg_training import assess
from hrg_training.report import write_report

# With these distractors, the receiver cannot find the answer without the message.
GAMES = {
    "hierarchical": {"distractor_sampling": "symmetric"},
    "concept": {"distractor_sampling": "rival", "game_size": 5},
    "reconstruction": {},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batches", type=int, default=150, help="of 512 rounds")
parser.add_argument("--game", choices=GAMES, default="hierarchical")
parser.add_argument("--noise", type=float, default=0, help="the chance that a symbol is misheard")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, help="replaces this seed's run there (runs/torchrl-GAME)")
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)  # the networks are too small to gain from more

world = {"attributes": 2, "values": 4, "samples_per_level": 200}
config = hrg_env.GameConfig(game=args.game, noise=args.noise, **world, **GAMES[args.game])
data = hrg_env.make_dataset(config, holdout=None, seed=args.seed)
env = hrg_env.batched_env(512, rounds=data.train)
env.reset(seed=args.seed)


class Receiver(nn.Module):
    """Gives logits [B, entries, choices], whichever answer the game asks for."""

    def __init__(self):
        super().__init__()
        outputs = config.num_features + config.attributes * (args.game == "reconstruction")
        self.query = nn.Linear(config.num_positions * config.num_symbols, outputs)

    def forward(self, observations):
        parts = hrg_env.split_observation(config, observations, "receiver")
        query = self.query(parts["message"].flatten(1))
        if args.game == "reconstruction":  # for each attribute a value, or "irrelevant"
            return query.unflatten(1, (config.attributes, -1))
        scores = (parts["candidates"] * query[:, None]).sum(-1)
        return torch.stack([0 * scores, scores], -1) if args.game == "concept" else scores[:, None]


class Choices(Independent):
    def __init__(self, logits):
        super().__init__(Categorical(logits=logits), 1)


def as_actor(network):
    module = TensorDictModule(network, ["observation"], ["logits"])
    return ProbabilisticActor(module, ["logits"], distribution_class=Choices, return_log_prob=True)


(width,) = env.observation_space("sender_0").shape
speaker = as_actor(MLP(width, (1, config.num_symbols), num_cells=[64], activation_class=nn.ReLU))
listener = as_actor(Receiver())
rates = {speaker: 0.01, listener: 0.03}
losses = [ClipPPOLoss(actor, None, entropy_coeff=0.15, normalize_advantage=True) for actor in rates]
optimiser = torch.optim.Adam([{"params": a.parameters(), "lr": lr} for a, lr in rates.items()])
answer_shape = env.action_space("receiver_0").shape


@torch.no_grad()
def act(actor, observations):
    with set_interaction_type("random"):
        return actor(TensorDict({"observation": observations}, len(observations)))


def sender(observations, rng):
    return act(speaker, observations)["logits"].argmax(2).ravel().numpy()


def receiver(observations, rng):
    return act(listener, observations)["logits"].argmax(2).reshape(-1, *answer_shape).numpy()


history = []
for _ in range(args.batches):
    env.reset()
    said = []
    while env.speaking.any():
        said.append(act(speaker, env.observe("sender_0")).set("counts", env.speaking))
        env.say(said[-1]["action"].ravel())
    answered = act(listener, env.observe("receiver_0"))
    rewards = env.pick(answered["action"].reshape(-1, *answer_shape))
    for turn in [*said, answered]:  # rounds are too short to need a critic or a discount
        turn["advantage"] = rewards[:, None]
    turns = torch.cat([turn[turn["counts"]] for turn in said]), answered
    for _ in range(4):
        terms = [loss(own) for loss, own in zip(losses, turns, strict=True)]
        optimiser.zero_grad()
        sum(term["loss_objective"] + term["loss_entropy"] for term in terms).backward()
        optimiser.step()
    played = hrg_env.evaluate(sender, receiver, data.validation)
    history.append({"validation_accuracy": played.accuracy})

out = args.out or Path(f"runs/torchrl-{args.game}")
run = assess(sender, receiver, data, name="TorchRL PPO", history=history, out=out, overwrite=True)
write_report(run, out / "report.html")
accuracy, shuffled = (run.results[key]["validation"] for key in ("accuracy", "shuffled_accuracy"))
print(f"accuracy {accuracy:.3f}, with shuffled messages {shuffled:.3f}: see {out / 'report.html'}")
