"""What a receiver scores without any message: the deaf policy, and a network trained to try.

The network sees all candidates at once, and learns from fresh rounds. Both then play the same
rounds, so their difference has a small standard error.
"""

import numpy as np
import torch
from torch import nn

import hrg_env
from hrg_env.policies import DeafReceiver, RandomSender

SAMPLINGS = "unbalanced", "balanced", "symmetric"
WORLDS = (3, 4), (3, 8), (3, 16), (4, 4), (4, 8), (5, 4)
TRAINED_WORLDS = (3, 4), (4, 8)
ROUNDS, STEPS, BATCH, WIDTH = 20_000, 2_000, 128, 32


class SetNetwork(nn.Module):
    """Scores each candidate by how it differs from the others, whatever their order."""

    def __init__(self, config):
        super().__init__()
        self.pair = nn.Sequential(nn.Linear(config.attributes, WIDTH), nn.ReLU())
        self.own = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.score = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, rounds):
        """[B, C] scores."""
        candidates = torch.from_numpy(rounds.candidates)
        differences = (candidates[:, :, None] != candidates[:, None]).float()
        own = self.own(self.pair(differences).sum(2))
        return self.score(torch.cat([own, own.mean(1, keepdim=True).expand_as(own)], 2))[..., 0]


def trained_network(config, rng):
    network = SetNetwork(config)
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        rounds = hrg_env.deal(config, BATCH, rng)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(rounds), torch.from_numpy(rounds.targets)).backward()
        optimiser.step()
        schedule.step()
    return network


torch.manual_seed(0)
print(f"{'':<20}{'deaf':>6}{'network':>9}  network - deaf")
for sampling in SAMPLINGS:
    for n, k in WORLDS:
        config = hrg_env.GameConfig(attributes=n, values=k, distractor_sampling=sampling)
        test_rng, train_rng = np.random.default_rng(0).spawn(2)
        rounds = hrg_env.deal(config, ROUNDS, test_rng)
        deaf = hrg_env.evaluate(RandomSender(config), DeafReceiver(config), rounds).hits
        line = f"{sampling:<11}{config.world:<9}{deaf.mean():>6.3f}"
        if (n, k) in TRAINED_WORLDS:
            network = trained_network(config, train_rng).requires_grad_(False)
            scores = torch.cat([network(rounds[i : i + BATCH]) for i in range(0, ROUNDS, BATCH)])
            hits = scores.argmax(1).numpy() == rounds.targets
            gain = hits.astype(float) - deaf
            line += f"{hits.mean():>9.3f}  {gain.mean():+.3f} +- {gain.std() / ROUNDS**0.5:.3f}"
        print(line, flush=True)
