"""Does a random language gain structure when two language models use it?

After Kouwenhoven, Peeperkorn and Verhoef (2025). Both players begin with the same random names for
15 of 27 objects. The sender never sees its name for the object at hand, so it has to make one from
the others, and that replaces the old name. The claim: topsim rises, and communication succeeds well
above chance. Unlike theirs, our players keep their roles, and the test is on the other 12 objects.

    python shaped_language.py hf:distilbert/distilgpt2
    python shaped_language.py api:MODEL http://127.0.0.1:8080/v1
"""

import random
import re
import sys
from itertools import product

import matplotlib.pyplot as plt
import numpy as np

from hrg_env import GameConfig, make_dataset, text_env
from hrg_env.evaluation import topsim
from hrg_training import play_match

WORLD = {"amount": "one three two", "colour": "blue green orange", "shape": "circle square star"}
OBJECTS = list(product(*map(str.split, WORLD.values())))
TABLE = dict(zip(WORLD, map(list, zip(*OBJECTS, strict=True)), strict=True))
RULES = {"levels": [3], "distractors": 3, "distractor_sampling": "symmetric"}
GAME = GameConfig(objects=TABLE, vocab_size=10, max_length=4, **RULES)
ROW = [9, 3, 1]  # from values to their row in OBJECTS, since a table sorts its words
KNOWN = 15


def split(rng):
    """A data set whose test rounds are about all but `KNOWN` of the objects."""
    is_new = rng.permutation(len(OBJECTS)) >= KNOWN
    return make_dataset(GAME, lambda rounds: is_new[rounds.objects @ ROW])


def random_names(data, rng):
    """The known objects [K, 3], and a message [K, 4] of two to four symbols for each."""
    objects = rng.permutation(np.unique(data.train.objects, axis=0))
    lengths = rng.integers(2, 5, (len(objects), 1))
    return objects, rng.integers(1, 10, (len(objects), 4)) * (np.arange(4) < lengths)


def templates(objects, messages):
    """Prompts that list a lexicon, and stop where the next name would stand."""
    env = text_env(GAME)
    env.reset(seed=0)
    syllables = ["", *sorted(re.search(r"list: (.*)\.", env.observe("sender_0"))[1].split(", "))]
    things = [" ".join(OBJECTS[row]) for row in objects @ ROW]
    names = [" ".join(syllables[symbol] for symbol in each).strip() for each in messages]
    first = dict(zip(things, names, strict=True))

    def lexicon(memory, hidden=None):
        names = first | dict(re.findall(r": (.*) \| message: (.*) \|", memory))
        lines = [f"{thing} | message: {name}\n" for thing, name in names.items() if thing != hidden]
        random.Random(f"{memory}{hidden}").shuffle(lines)  # models copy the last line
        return "".join(lines)

    def sender(memory, view, request, **_):
        thing = view.removeprefix("object: ")
        return f"{request.splitlines()[0]}\n{lexicon(memory, hidden=thing)}{thing} | message:"

    def candidate(memory, candidate, **_):
        return f"{lexicon(memory)}{candidate} | message:"

    def receiver(rules, memory, view, request):  # for a model that cannot score
        return f"{rules}\n\n{lexicon(memory)}\n{view}\n\n{request}"

    return {"sender": sender, "receiver": receiver, "candidate": candidate}


def lexicons(run, objects, names, block):
    """Objects and their names: at first, and after each block those that have been said."""
    yield objects, names
    latest = {}
    for number, (each, message) in enumerate(zip(run.meanings, run.messages, strict=True), 1):
        if message.any():  # an invalid reply names nothing
            latest[tuple(each)] = message
        if number % block == 0 and latest:
            yield list(latest), list(latest.values())


def main(model, base_url=None, seeds=range(3), blocks=2, block=30):
    _, panels = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained", sharex=True)
    out, runs = "runs/shaped-" + re.sub(r"\W+", "-", str(model))[-40:], []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        data = split(rng)
        objects, names = random_names(data, rng)
        sizes = {"rounds": blocks * block, "test_rounds": 24}
        options = {"templates": templates(objects, names), "base_url": base_url, **sizes}
        run = play_match(model, model, data, seed=seed, out=out, resume=True, **options)
        runs.append(run)

        stages = list(lexicons(run, objects, names, block))
        structure = [topsim(*lexicon) for lexicon in stages]
        different = [len(np.unique(said, axis=0)) for _, said in stages]
        rounds = [0, *np.arange(blocks + 2 - len(stages), blocks + 1) * block]
        panels[0].plot(rounds, structure, "o-")
        panels[1].plot(rounds, different, "o-")
        curve = [(line["steps"], line["train_accuracy"]) for line in run.metrics]
        panels[2].plot(*np.transpose(curve), label=f"seed {seed}")
        print(f"Seed {seed}: topsim {np.round(structure, 2)}, different names {different}")
        for score in ("accuracy", "shuffled_accuracy", "lost_share"):
            print(f"  {score}", {split: round(x, 2) for split, x in run.results[score].items()})
    panels[0].set(xlabel="rounds", ylabel="topsim (undefined for one name)", ylim=(-0.3, 1.05))
    panels[1].set(xlabel="rounds", ylabel="different names", ylim=(0, KNOWN + 1))
    panels[2].axhline(1 / GAME.num_candidates, ls=":", color="grey", label="chance")
    panels[2].set(xlabel="rounds", ylabel="accuracy", ylim=(0, 1.02))
    panels[2].legend()
    plt.savefig("shaped_language.png")
    return runs


if __name__ == "__main__":
    main(*sys.argv[1:])
