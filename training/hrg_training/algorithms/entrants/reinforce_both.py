"""REINFORCE (Williams 1992) for both agents, which get nothing but the environment's reward."""

from typing import Any

from hrg_training.algorithms.algorithm import algorithm
from hrg_training.algorithms.entrants.episodes import play_episodes, replay
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.algorithms.tasks import Task


@algorithm(
    name="reinforce-both",
    given="reward",
    version="1",
    populations=True,
    space={"learning_rate": [0.005, 0.01, 0.02]},
)
def train(task: Task, seed: int, learning_rate: float = 0.01, entropy_bonus: float = 0.1) -> Any:
    networks = feedforward(hidden_size=128, layer_norm=True, attention="gate")
    learners = Learners(
        task, seed, networks, learning_rate=learning_rate, weight_decay=0.3, anneal=True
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
