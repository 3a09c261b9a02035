"""PPO (Schulman et al. 2017) for both agents, through the batched environment.

A whole message is the sender's one action. A round has a single reward, so the batch's mean is
the baseline, and there is no critic.
"""

from typing import Any

import torch

from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.episodes import play_episodes, replay
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="ppo",
    given="reward",
    version="1",
    populations=True,
    space={"learning_rate": [0.005, 0.01, 0.02]},
)
def train(
    task: Task,
    seed: int,
    learning_rate: float = 0.01,
    entropy_bonus: float = 0.1,
    clip: float = 0.2,
    passes: int = 2,
) -> Any:
    networks = feedforward(hidden_size=128, layer_norm=True, attention="gate")
    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
    )
    env = task.batched_env(min(512, task.budget))
    while task.rounds_left >= env.size:
        env.reset()
        episodes, as_played = play_episodes(env, *learners.playing)
        for _ in range(passes):
            for rows in torch.randperm(env.size).chunk(2):
                part = episodes.take(rows)
                log_probabilities, entropies = replay(task.config, *learners.playing, part)
                ratios = (log_probabilities - as_played[rows]).exp()
                advantages, clipped = part.advantages[:, None], ratios.clamp(1 - clip, 1 + clip)
                gain = torch.minimum(ratios * advantages, clipped * advantages)
                bonus = entropy_bonus * (1 - learners.step.progress) * entropies
                learners.learn(-(gain + bonus).sum(1))
    return learners.policies()
