"""TorchRL: a sender and a receiver invent a language from the reward alone, each with PPO.

`PettingZooWrapper(hrg_env.parallel_env(config))` takes the game as it is, one round at a time. The
short class below wraps the batched form instead, which plays a whole batch in each step. (The
vector environments are for one learner with a fixed partner, and here both agents learn.)
Needs `pip install torchrl`.
"""

import argparse
from pathlib import Path

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase, ExplorationType, set_exploration_type
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import hrg_env
from hrg_training import assess
from hrg_training.report import write_report

# With these distractors, the receiver cannot find the answer without the message.
GAMES = {
    "hierarchical": {"distractor_sampling": "symmetric"},
    "concept": {"distractor_sampling": "rival", "game_size": 5},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batches", type=int, default=150, help="of 512 rounds")
parser.add_argument("--game", choices=GAMES, default="hierarchical")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, help="replaces this seed's run there (runs/torchrl-GAME)")
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)  # the networks are too small to gain from more

config = hrg_env.GameConfig(
    game=args.game, attributes=2, values=4, samples_per_level=200, **GAMES[args.game]
)
data = hrg_env.make_dataset(config, holdout=None, seed=args.seed)
AGENTS = "sender_0", "receiver_0"
GIVES_LABELS = args.game == "concept"  # a yes or no for each candidate, and not one pick


class Game(EnvBase):
    """The senders speak until all have ended; in the last step, all receivers answer."""

    def __init__(self, size):
        super().__init__(batch_size=[size])
        self.game = hrg_env.batched_env(size, rounds=data.train)
        seen, actions = Composite(shape=[size]), Composite(shape=[size])
        for agent in AGENTS:
            (width,) = self.game.observation_space(agent).shape
            seen[agent, "observation"] = Unbounded((size, width))
            count = int(self.game.action_space(agent).n)
            if agent == "receiver_0" and GIVES_LABELS:
                actions[agent, "action"] = Binary(count, (size, count), dtype=torch.float32)
            else:
                actions[agent, "action"] = Categorical(count, (size,))
        self.observation_spec, self.action_spec = seen, actions
        self.reward_spec = Unbounded((size, 1))

    def _set_seed(self, seed):
        self.game.reset(seed)

    def _reset(self, tensordict):
        self.game.reset()
        return self._observe(done=False)

    def _step(self, tensordict):
        if self.game.speaking.any():
            self.game.say(tensordict["sender_0", "action"])
            return self._observe(done=False).set("reward", torch.zeros(*self.shape, 1))
        rewards = self.game.pick(tensordict["receiver_0", "action"])
        return self._observe(done=True).set("reward", rewards[:, None])

    def _observe(self, done):
        seen = {(agent, "observation"): self.game.observe(agent) for agent in AGENTS}
        return TensorDict(seen | {"done": torch.full((*self.shape, 1), done)}, self.shape)


class Receiver(nn.Module):
    """Turns the message into a query, and scores each candidate against it."""

    def __init__(self):
        super().__init__()
        self.query = nn.Linear(config.num_positions * config.num_symbols, config.num_features)

    def forward(self, observations):
        parts = hrg_env.split_observation(config, observations)
        query = self.query(parts["message"].flatten(1))
        return (parts["candidates"] * query[:, None]).sum(-1)


class Labels(torch.distributions.Independent):
    def __init__(self, logits):
        super().__init__(torch.distributions.Bernoulli(logits=logits), 1)


env = Game(512)
env.set_seed(args.seed)
width = env.observation_spec["sender_0", "observation"].shape[-1]
networks = {
    "sender_0": MLP(width, config.num_symbols, num_cells=[64], activation_class=nn.ReLU),
    "receiver_0": Receiver(),
}
actors, losses = [], []
for agent, network in networks.items():
    labels = agent == "receiver_0" and GIVES_LABELS
    actor = ProbabilisticActor(
        TensorDictModule(network, [(agent, "observation")], [(agent, "logits")]),
        in_keys={"logits": (agent, "logits")},
        out_keys=[(agent, "action")],
        distribution_class=Labels if labels else torch.distributions.Categorical,
        return_log_prob=True,
    )
    loss = ClipPPOLoss(actor, None, entropy_coeff=0.15, normalize_advantage=True)
    loss.set_keys(action=(agent, "action"))
    actors.append(actor)
    losses.append(loss)
both = TensorDictSequential(*actors)
rates = zip(actors, (0.01, 0.03), strict=True)
optimiser = torch.optim.Adam([{"params": actor.parameters(), "lr": lr} for actor, lr in rates])


def sender(observations, rng):
    return networks["sender_0"](torch.from_numpy(observations)).argmax(1).numpy()


def receiver(observations, rng):
    scores = networks["receiver_0"](torch.from_numpy(observations))
    return (scores > 0 if GIVES_LABELS else scores.argmax(1)).numpy()


history = []
for _ in range(args.batches):
    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        steps = env.rollout(config.num_positions + 1, both)
    # Rounds are too short to need a critic, and a discount would tax long messages.
    steps["advantage"] = steps["next", "reward"][:, -1:].expand(*steps.shape, 1)
    speaking = hrg_env.split_observation(config, steps["sender_0", "observation"])["turn"][..., 0]
    turns = steps[speaking.bool()], steps[:, -1]  # each agent learns from its own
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
