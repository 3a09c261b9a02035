"""Counting receivers on scripted languages of symmetric D(4,8), and the speed of compression.

python benchmarks/baselines.py
"""

import gzip
import time

import numpy as np

from hrg_agents.baselines import CompressionDistance, overhear
from hrg_env import GameConfig, evaluate, make_dataset
from hrg_env.policies import ScriptedSender
from hrg_training.algorithms.receivers import ALGORITHMS

GAME = GameConfig(attributes=4, values=8, distractor_sampling="symmetric")


def scripted_languages() -> None:
    data = make_dataset(GAME)
    print("Novel objects, default settings\nlanguage  receiver      all  level 4  shuffled")
    for language in ("explicit", "holistic"):
        sender = ScriptedSender(GAME, language)
        task = overhear(sender, data.train)
        for name, algorithm in ALGORITHMS.items():
            played = evaluate(sender, algorithm.train(task, 0), data.test)
            print(
                f"{language:9} {name:11} {played.accuracy:.3f}    "
                f"{played.accuracy_by_level[4]:.3f}     {played.shuffled_accuracy:.3f}"
            )


def compression_speed() -> None:
    concepts = np.unique(make_dataset(GAME).train.concepts, axis=0)
    messages = ScriptedSender(GAME, "holistic").messages(concepts)
    start = time.process_time()
    pairs = sum(block.size for block in CompressionDistance()._blocks(messages, messages))
    by_pattern = time.process_time() - start

    texts = [bytes(8 * s + i for s in message for i in range(8)) for message in messages.tolist()]
    start = time.process_time()
    sampled = len([gzip.compress(x + y) for x in texts[:10] for y in texts])
    by_pair = (time.process_time() - start) * pairs / sampled
    print(
        f"{pairs:,} distances: {by_pattern:.1f} s by pattern, and {by_pair:.0f} s pair by pair "
        f"(from {sampled:,} pairs), which is {by_pair / by_pattern:.0f} times as long"
    )


if __name__ == "__main__":
    scripted_languages()
    compression_speed()
