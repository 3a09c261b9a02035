"""How much Zipfian frequencies give the target away, with our distractors and with even ones.

Each pair is trained on seeds 0 to 2, and plays 20,000 rounds about whole objects of D(3,4).
"""

from dataclasses import replace

import numpy as np

from hrg_env import Dataset, GameConfig, deal, evaluate, object_frequencies
from hrg_training import train


def even_distractors(game, size, rng):
    """Rounds whose targets follow the frequencies, while all distractors are equally likely."""
    rounds = deal(replace(game, frequencies="uniform"), 20 * size, rng)
    shares = object_frequencies(game, rounds.objects)
    return rounds[rng.choice(len(rounds), size, p=shares / shares.sum())]


print("Candidates, distractors: picking the most frequent; a pair's accuracy; shuffled")
for candidates in (2, 4, 11):
    game = GameConfig(levels=3, distractors=candidates - 1, frequencies="zipf")
    for name, draw in {"even": even_distractors, "by frequency": deal}.items():
        scores = []
        for seed in range(3):
            rng = np.random.default_rng(seed)
            taught, rounds = draw(game, 5_000, rng), draw(game, 20_000, rng)
            data = Dataset(taught, rounds[:100], rounds[:0])
            played = evaluate(*train(data, seed=seed, steps=300, progress=False).policies(), rounds)
            picks = object_frequencies(game, rounds.candidates).argmax(axis=1)
            deaf = np.mean(picks == rounds.targets)
            scores.append((deaf, played.accuracy, played.shuffled_accuracy))
        print(f"{candidates}, {name}: {np.mean(scores, axis=0).round(3)}", flush=True)
