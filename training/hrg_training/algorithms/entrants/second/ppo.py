"""PPO (Schulman et al. 2017) for both agents, which replays each batch of rounds several times.

A whole message is the sender's one action. A round has a single reward, so the batch's mean is
the baseline, and there is no critic.
"""

from typing import Any

import torch

from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.episodes import play_episodes, replay
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import vector_networks
from hrg_training.algorithms.tasks import Task


@algorithm(name="ppo-2", given="reward", version="1", space={"weight_decay": [0.1, 0.3, 1.0]})
def train(
    task: Task,
    seed: int,
    weight_decay: float = 0.3,
    entropy_bonus: float = 0.1,
    clip: float = 0.2,
    passes: int = 4,
) -> Any:
    networks = vector_networks(input_noise=0)
    learners = Learners(
        task, seed, networks, learning_rate=0.03, weight_decay=weight_decay, anneal=True
    )
    env = task.batched_env(min(512, task.budget))
    while task.rounds_left >= env.size:
        env.reset()
        episodes, as_played = play_episodes(env, *learners.playing)
        for _ in range(passes):
            log_probabilities, entropies = replay(task.config, *learners.playing, episodes)
            ratios = (log_probabilities - as_played).exp()
            advantages, clipped = episodes.advantages[:, None], ratios.clamp(1 - clip, 1 + clip)
            gain = torch.minimum(ratios * advantages, clipped * advantages)
            bonus = entropy_bonus * (1 - learners.step.progress) * entropies
            learners.learn(-(gain + bonus).sum(1))
    return learners.policies()
