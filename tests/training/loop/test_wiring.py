"""Wiring whose loss no accuracy would show, each part checked by what it produces."""

from pathlib import Path

import numpy as np
import pytest
from own_games import Odd

from hrg_env import GameConfig, InputError, check_game, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training import load_run
from hrg_training.algorithms.entrants.learners import Learners, feedforward
from hrg_training.benchmark import Task
from hrg_training.loop.optimizer import LeanAdamW
from hrg_training.report.score_tables import accuracy_table
from hrg_training.runs.conditions import Condition
from hrg_training.runs.results.populations import population_blocks
from hrg_training.runs.rows import score_columns


def test_shuffled_cross_play_is_what_a_random_rounds_message_earns():
    game = GameConfig(game="reconstruction", attributes=1, values=4, samples_per_level=1_000)
    sender, receiver = scripted_pair(game)
    blocks = population_blocks([sender] * 2, [receiver] * 2, [(0, 0)], make_dataset(game, None))
    population = blocks["population"]
    assert blocks["cross_play"] == [[1, 1], [1, 1]]
    assert np.ravel(population["shuffled_cross_play"]) == pytest.approx([1 / 4] * 4, abs=0.05)
    quarter = pytest.approx(1 / 4, abs=0.05)
    assert population["shuffled_accuracy"] == {"met": quarter, "never_met": quarter}


@pytest.mark.parametrize("anneal", [True, False])
def test_an_entrants_steps_rise_and_fall_if_it_anneals(game, anneal):
    """Under a constant gradient, each of Adam's steps is as long as the rate."""
    task = Task(make_dataset(game).train, 40, 0, labels=True)
    networks = feedforward(hidden_size=4, layer_norm=False, attention="none")
    learners = Learners(task, 0, networks, learning_rate=0.1, weight_decay=0, anneal=anneal)
    weight, steps = next(learners.playing[0].parameters()), []
    for _ in task.batches(1):
        before = weight.sum().item()
        learners.learn(weight.sum())
        steps.append((before - weight.sum().item()) / weight.numel())
    annealed = [0.05, *np.linspace(0.095, 0, 39)]
    assert steps == pytest.approx(annealed if anneal else [0.1] * 40, abs=1e-4)


def test_a_new_generation_starts_adam_afresh(train, monkeypatch):
    counts, step = [], LeanAdamW.step

    def counted(optimizer):
        step(optimizer)
        counts.append({int(state["step"]) for state in optimizer.state.values()})

    monkeypatch.setattr(LeanAdamW, "step", counted)
    train(steps=2, generations=2)
    assert counts == [{1}, {2}, {1}, {2}]


def test_training_shows_a_round_in_a_new_pose_each_time(train):
    shown = []

    def objective(sender, receiver, batch, step):
        shown.append({picture.numpy().tobytes() for picture in batch.view[0]})
        return sum(weight.sum() for weight in sender.parameters()).expand(len(batch)), {}

    game = GameConfig(game="reconstruction", attributes=2, pixels=True, samples_per_level=1)
    train(game, preset="fast", objective=objective, epochs=2, batch_size=1_000)
    first, second = shown[-2:]  # each is a whole epoch
    assert second != first


def test_the_checker_rejects_a_scripted_pair_that_ignores_its_messages():
    class Listening(Odd):
        def scripted_answers(self, config, concepts, seen, rng):
            return concepts % 2

    class Ignoring(Odd):
        def scripted_answers(self, config, concepts, seen, rng):
            return np.zeros_like(concepts)

    check_game(GameConfig(game=Listening(), levels=[3]))
    with pytest.raises(InputError, match="scripted pair does no better than with shuffled"):
        check_game(GameConfig(game=Ignoring(), levels=[3]))


def test_the_narrow_gap_interval_of_an_earlier_release_is_not_shown(train):
    earlier, new = load_run(Path(__file__).parents[1] / "runs/data/format_2" / "table"), train()
    assert "gap_interval" in earlier.results
    for run in (earlier, new):
        shown = "Gap" in accuracy_table(Condition([run])).header
        assert shown == (score_columns(run)["train_gap_low"] is not None) == (run is new)
