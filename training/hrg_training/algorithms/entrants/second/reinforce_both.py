"""REINFORCE (Williams 1992) for both agents, which get nothing but the environment's reward."""

from typing import Any

from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.episodes import play_episodes, replay
from hrg_training.algorithms.entrants.learners import Learners
from hrg_training.algorithms.entrants.vectors import vector_networks
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="reinforce-both-2", given="reward", version="1", space={"weight_decay": [0.1, 0.3, 1.0]}
)
def train(task: Task, seed: int, weight_decay: float = 0.3, entropy_bonus: float = 0.1) -> Any:
    networks = vector_networks(input_noise=0)
    learners = Learners(
        task, seed, networks, learning_rate=0.06, weight_decay=weight_decay, anneal=True
    )
    env = task.batched_env(min(256, task.budget))
    while task.rounds_left >= env.size:
        env.reset()
        episodes, _ = play_episodes(env, *learners.playing)
        log_probabilities, entropies = replay(task.config, *learners.playing, episodes)
        gain = episodes.advantages[:, None] * log_probabilities
        bonus = entropy_bonus * (1 - learners.step.progress) * entropies
        learners.learn(-(gain + bonus).sum(1))
    return learners.policies()
