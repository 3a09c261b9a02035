import numpy as np

from hrg_env import GameConfig
from hrg_training.benchmark.fits import fold_rounds
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.task_rounds import rounds_of


def listed(objects):
    return set(map(tuple, objects.reshape(-1, 3).tolist()))


def test_a_task_and_its_folds_never_show_what_they_are_scored_on():
    task = TaskSpec(game=GameConfig(distractor_sampling="symmetric"), holdout="unseen", budget=100)
    rounds = rounds_of(task)
    held_out = listed(rounds.test.objects)
    assert not held_out & listed(np.vstack([rounds.train.candidates, rounds.validation.candidates]))
    for fold in (0, 1):
        learned, scored = fold_rounds(task, rounds.train, fold)
        assert len(learned) > len(rounds.train) / 3
        assert not listed(learned.candidates) & (held_out | listed(scored.objects))
