"""The parts of `train` as a benchmark algorithm."""

from functools import partial

import pytest

from hrg_agents import GumbelSoftmax, Receiver
from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_training.algorithms.algorithm import fingerprint, trials_of
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.benchmark import Task, from_parts

DATA = make_dataset(GameConfig(attributes=2, values=3, distractors=3))


def test_with_our_settings_it_is_our_algorithm():
    ours = find_algorithms(["gumbel"])[0]
    same = from_parts("same", learning_rate=0.01, entropy_penalty=0)
    played = [
        evaluate(*each.train(Task(DATA.train, 2_000), 0), DATA.test).messages.tolist()
        for each in (ours, same)
    ]
    assert played[0] == played[1]
    assert (same.given, trials_of(same, 12)) == (ours.given, trials_of(ours, 12))


def test_own_parts_play_exactly_the_budget_and_get_tuned_settings():
    sizes = []

    def objective(sender, receiver, batch, step):
        sizes.append(len(batch))
        return GumbelSoftmax()(sender, receiver, batch, step)

    mine = from_parts("mine", objective=objective, space={"batch_size": [16, 50]})
    task = Task(DATA.train, 520)
    mine.train(task, 0, batch_size=50)
    assert sizes == [50] * 10
    assert task.rounds_played == 500


def test_other_parts_or_settings_are_another_algorithm():
    def made(width, **settings):
        return fingerprint(
            from_parts("x", receiver=partial(Receiver, hidden_size=width), **settings)
        )

    assert made(8) == made(8)
    assert len({made(8), made(9), made(8, weight_decay=0)}) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"epochs": 3}, "task decides"),
        ({"generations": 2}, "task decides"),
        ({"vocab_size": 3}, "belongs to the game"),
        ({"space": {"lr": [1]}}, "learning_rate"),
        ({"space": {"reward_only": [True]}}, "cannot be tuned"),
        ({"objective": len}, "must be a function of"),
    ],
)
def test_what_would_break_equal_terms_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        from_parts("x", **arguments)
