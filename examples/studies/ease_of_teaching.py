"""Do new receivers make a language more compositional? After Li and Bowling (2019)."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from hrg_agents import FeedforwardReceiver
from hrg_env import GameConfig, evaluate, make_dataset
from hrg_env.evaluation import topsim
from hrg_training import train_seeds

RULES = {"distractors": 4, "vocab_size": 8, "fixed_length": True, "samples_per_level": 200}
GAME = GameConfig(attributes=2, values=(8, 4), distractor_sampling="symmetric", **RULES)
TRAINING = {"algorithm": "reinforce", "reward_only": True, "entropy_bonus": 0.3, "anneal": False}
AGENTS = {"hidden_size": 100, "batch_size": 100, "learning_rate": 0.003, "weight_decay": 0}


def watch(epoch, *, resets):
    """Log topsim over the 32 concepts, and replace the receiver after the epochs in `resets`."""
    rounds = epoch.data.train
    _, each = np.unique(rounds.concepts, axis=0, return_index=True)
    messages = evaluate(*epoch.policies(), rounds[each]).messages
    epoch.log(topsim=topsim(rounds.concepts[each], messages, fixed_length=True))
    if epoch.number in resets:
        epoch.receiver.load_state_dict(FeedforwardReceiver(GAME, hidden_size=100).state_dict())
        epoch.optimizer.state.clear()


def main(seeds=range(5), epochs=48, lifetime=8, figure="ease_of_teaching.png"):
    data = make_dataset(GAME, holdout=None, levels=[2])
    settings = {"epochs": epochs, **TRAINING, **AGENTS}
    _, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    regimes = {"one receiver": [], "new receivers": list(range(lifetime, epochs, lifetime))}
    for name, resets in regimes.items():
        runs = train_seeds(data, seeds=seeds, callback=partial(watch, resets=resets), **settings)
        steps = [line["steps"] for line in runs[0].metrics]
        for axes, score in zip(panels, ("topsim", "validation_accuracy"), strict=True):
            curves = np.array([[line[score] for line in run.metrics] for run in runs], float)
            axes.plot(steps, curves.mean(0), label=name)
            axes.fill_between(steps, curves.min(0), curves.max(0), alpha=0.2)
            axes.set(xlabel="steps", ylabel=score.replace("_", " "))
            print(f"{name}: last {score} {curves[:, -1].round(3)}")
        shuffled = [run.results["shuffled_accuracy"]["validation"] for run in runs]
        print(f"{name}: with shuffled messages {np.round(shuffled, 3)}")
    panels[0].legend(title="mean and range of seeds")
    plt.savefig(figure)


if __name__ == "__main__":
    main()
