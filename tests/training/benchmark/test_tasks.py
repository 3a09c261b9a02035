import copy
import pickle

import numpy as np
import pytest

from hrg_agents.baselines import overhear
from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training.benchmark import BudgetSpent, Task

GAME = GameConfig(attributes=2)
ROUNDS = make_dataset(GAME).train
SENDER, RECEIVER = scripted_pair(GAME)
FORMS = {
    "aec": lambda task: task.env(),
    "parallel": lambda task: task.parallel_env(),
    "sender": lambda task: task.sender_env(RECEIVER),
    "receiver": lambda task: task.receiver_env(SENDER),
    "batched": lambda task: task.batched_env(1),
}
each_form = pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)


def current(env):
    return env.rounds if hasattr(env, "size") else env.round


@each_form
def test_each_form_counts_and_stops(make):
    task = Task(ROUNDS, 3)
    env = make(task)
    assert task.rounds_played == 0
    for _ in range(3):
        env.reset()
    with pytest.raises(BudgetSpent, match="3 rounds has 0 left"):
        env.reset()
    assert (task.rounds_played, task.rounds_left) == (3, 0)


@each_form
def test_targets_are_only_for_those_who_declare_labels(make):
    env = make(Task(ROUNDS, 3))
    env.reset()
    with pytest.raises(InputError, match="given='labels'"):
        current(env)


@each_form
def test_the_seed_alone_decides_what_is_dealt(make):
    def dealt(seed):
        env = make(Task(ROUNDS, 5, seed, labels=True))
        return [(env.reset(), current(env).candidates.tobytes())[1] for _ in range(5)]

    assert dealt(0) == dealt(0) != dealt(1)
    assert set(dealt(0)) <= {candidates.tobytes() for candidates in ROUNDS.candidates}


def test_all_forms_draw_on_one_budget():
    task = Task(ROUNDS, 100, labels=True)
    task.batched_env(30).reset()
    copy.deepcopy(task.env()).reset(seed=0)
    assert len(task.reserve(9)) == len(ROUNDS)
    with pytest.raises(BudgetSpent):
        task.batched_env(61).reset()
    assert [len(batch) for batch in task.batches(25)] == [25, 25, 10]
    assert task.rounds_left == 0


def test_rounds_cannot_escape_the_count():
    task = Task(ROUNDS, 100)
    for call in (lambda: next(task.batches(5)), lambda: task.reserve(5)):
        with pytest.raises(InputError, match="given='labels'"):
            call()
    with pytest.raises(InputError, match="one process"):
        pickle.dumps(task)
    with pytest.raises(InputError, match="must be a function"):
        task.sender_env(None)  # the scripted partner would teach its language


def test_overheard_rounds_hold_the_message_and_the_target_but_no_concept():
    heard = overhear(SENDER, ROUNDS)
    assert set(vars(heard)) == {"config", "messages", "target_objects"}
    assert np.array_equal(heard.messages, np.where(ROUNDS.relevance, ROUNDS.objects + 1, 5))
    assert np.array_equal(heard.target_objects[ROUNDS.relevance], ROUNDS.objects[ROUNDS.relevance])
