"""Your own algorithm in the benchmark: two linear softmax agents that learn from reward alone.

hrg benchmark examples/my_algorithm.py:my_algorithm gumbel reinforce
"""

import numpy as np

from hrg_env import split_observation
from hrg_training.benchmark import algorithm


def sample(logits, rng):
    """Actions [B] drawn from the softmax, and the gradient [B, A] of their log-probabilities."""
    actions = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return actions, np.eye(logits.shape[1])[actions] - odds / odds.sum(1, keepdims=True)


@algorithm(given="reward", masked=True, space={"rate": [0.1, 0.3, 1.0], "batch_size": [32, 128]})
def my_algorithm(task, seed, rate=0.3, batch_size=128):
    game, rng = task.config, np.random.default_rng(seed)
    shape = (game.num_positions, game.num_features, game.num_symbols)
    speaking, hearing = np.zeros(shape), np.zeros(shape)
    speaking[..., 0] = -100  # never end a message early

    def symbols(observations):
        parts = split_observation(game, observations)
        values = parts["object"] * parts["relevance"].repeat(game.value_counts, axis=1)  # the mask
        position = min(int(parts["message"][0].sum()), game.num_positions - 1)
        return values @ speaking[position], values, position

    def picks(observations):
        parts = split_observation(game, observations)
        meaning = np.einsum("blv,lfv->bf", parts["message"], hearing)
        return np.einsum("bcf,bf->bc", parts["candidates"], meaning), parts

    env = task.batched_env(batch_size)
    while task.rounds_left >= batch_size:
        env.reset()
        turns = []
        while env.speaking.any():
            logits, values, position = symbols(env.observe("sender_0"))
            said, gradient = sample(logits, rng)
            env.say(said)
            turns.append((position, values, gradient))
        logits, parts = picks(env.observe("receiver_0"))
        picked, gradient = sample(logits, rng)
        rewards = env.pick(picked)
        step = rate * (rewards - rewards.mean())[:, None]
        wanted = np.einsum("bc,bcf->bf", step * gradient, parts["candidates"])
        hearing += np.einsum("bf,blv->lfv", wanted, parts["message"])
        for position, values, gradient in turns:
            speaking[position] += values.T @ (step * gradient)

    return (
        lambda observations, rng: symbols(observations)[0].argmax(1),
        lambda observations, rng: picks(observations)[0].argmax(1),
    )
