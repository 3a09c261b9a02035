"""Populations and generations."""

import warnings

import numpy as np
import pytest
import torch
from pettingzoo import test as zoo

import hrg_env
from hrg_env import GameConfig, InputError, evaluate
from hrg_env.evaluation import analyze
from hrg_training import load_run
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.requests import plan
from hrg_training.report import figures
from hrg_training.report.language.probes import checks_of
from hrg_training.report.score_tables import population_tables
from hrg_training.runs.conditions import Condition

QUICK = {"preset": "fast", "hidden_size": 32}
WORLD = GameConfig(attributes=2, distractor_sampling="symmetric", samples_per_level=40)


def test_one_of_each_is_the_plain_run(train, same_weights):
    alone = train(senders=1, receivers=1, generations=1, pairs=[(0, 0)], sender_speeds=[1])
    assert same_weights(alone, train())
    assert "cross_play" not in alone.results


def test_pairs_that_never_met_are_scored_apart(train, tmp_path):
    train(WORLD, **QUICK, steps=400, senders=2, receivers=2, pairs=[(0, 0), (1, 1)], out=tmp_path)
    run = load_run(tmp_path)
    matrix, population = np.array(run.results["cross_play"]), run.results["population"]
    for (sender, receiver), accuracy in np.ndenumerate(matrix):
        policies = run.policies(sender=sender, receiver=receiver)
        assert evaluate(*policies, run.data.validation).accuracy == accuracy
    assert population["accuracy"]["met"] == matrix.diagonal().mean() > 0.9
    assert population["accuracy"]["never_met"] == matrix[::-1].diagonal().mean() < 0.3
    assert run.results["accuracy"]["validation"] > 0.9
    first, second = (
        evaluate(*run.policies(sender=i), run.data.validation).messages for i in (0, 1)
    )
    assert population["agreement"][0] == [1, (first == second).all(axis=1).mean()]
    assert population["languages"][0] == run.results["language"] != population["languages"][1]
    with pytest.raises(InputError, match="sender must be at most 1"):
        run.policies(sender=2)


def test_a_pair_that_never_met_stands_for_nothing(train):
    run = train(
        WORLD, **QUICK, steps=200, senders=2, receivers=2, pairs=[(0, 1), (1, 0)], holdout=None
    )
    (stranger, met), (other_met, _) = run.results["cross_play"]
    assert checks_of(run, 0)["accuracy"] == met > stranger + 0.3
    assert population_tables(Condition([run]))[0].rows[1][1] == f"{min(met, other_met):.3f}"
    assert run.results["warnings"] == []


def test_every_language_score_of_a_population_is_of_one_sender(train):
    run = train(GameConfig(game="concept", attributes=2), **QUICK, steps=2, senders=3)
    said = {
        split: set(map(tuple, evaluate(*run.policies(), rounds).messages.tolist()))
        for split, rounds in run.data.splits.items()
    }
    reused = said["test"] & (said["train"] | said["validation"])
    lexicon = {"size": len(said["train"]), "reuse_rate": len(reused) / len(said["test"])}
    assert run.results["lexicon"] == lexicon
    coarse, row = run.data.train.contexts == 0, run.results["by_group"]["context"][0]
    alone = analyze(run.data.train.concepts[coarse], run.messages[coarse], vocab_size=16)
    assert row["language"]["nmi"] == alone.nmi


@pytest.mark.parametrize("algorithm", ["gumbel", "reinforce"])
def test_a_population_finds_one_language(train, algorithm):
    run = train(WORLD, **QUICK, steps=500, senders=2, receivers=2, algorithm=algorithm)
    assert np.min(run.results["cross_play"]) > 0.75


def test_a_speed_scales_an_agents_step():
    def first_step(**speeds):
        trainer = Trainer(plan({}, {"preset": "paper", "hidden_size": 8, **speeds}, [0], None)[0])
        before = [agent.embedding.bias.clone() for agent in (trainer.sender, trainer.receiver)]
        order, generator = trainer.begin_epoch()
        trainer.train_epoch(order[:32], generator)
        after = (agent.embedding.bias for agent in (trainer.sender, trainer.receiver))
        return [(new - old).abs().max().item() for new, old in zip(after, before, strict=True)]

    sender, receiver = first_step()
    assert first_step(sender_speeds=[3]) == pytest.approx([3 * sender, receiver], rel=1e-3)


@pytest.mark.parametrize("new_learner", ["receiver", "sender", "both"])
def test_only_the_new_learners_are_replaced(new_learner):
    settings = {"hidden_size": 8, "steps": 2, "generations": 2, "new_learner": new_learner}
    trainer = Trainer(plan({}, settings, [0], None)[0])
    trainer.train_epoch(*trainer.begin_epoch())
    before = {name: weight.clone() for name, weight in trainer.weights.items()}
    trainer.begin_epoch()
    changed = {
        name.split(".")[0]
        for name, old in before.items()
        if not torch.equal(old, trainer.weights[name])
    }
    assert changed == ({"sender", "receiver"} if new_learner == "both" else {new_learner})
    assert trainer.learning_rate(2) == trainer.learning_rate(0)


def test_a_new_sender_says_what_it_imitated_and_each_generation_is_scored(train):
    def language(**settings):
        said = []

        def listen(epoch):
            if epoch.metrics["steps"] % 120 == 0:
                said.append(evaluate(*epoch.policies(), epoch.data.train).messages)

        run = train(
            WORLD,
            **QUICK,
            steps=120,
            generations=2,
            new_learner="both",
            callback=listen,
            **settings,
        )
        return run, (said[0] == said[1]).mean()

    (run, kept), (_, by_chance) = language(imitation_steps=100), language()
    assert kept > 0.6 > 0.3 > by_chance
    assert [line["steps"] for line in run.results["generations"]] == [120, 240]
    last = run.results["generations"][-1]
    assert last["topsim_distinct"] == run.results["language"]["topsim_distinct"]
    assert last["test_accuracy"] == run.results["accuracy"]["test"]


def test_the_report_draws_them(train):
    titles = figures(train(senders=2, receivers=3, generations=2, epochs=1))
    drawn = {title.partition(":")[0] for title in titles}
    assert {"Cross-play", "Agreement", "Accuracy by generation", "Structure by generation"} <= drawn


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--senders 0", "senders must be at least 1"),
        ("--senders 2 --receivers 2 --pairs 0:0 1:0", "leaves receiver 1 without a partner"),
        ("--pairs 0:1", "A receiver in pairs must be at most 0"),
        ("--pairs 0-1", "as in 0:1"),
        ("--senders 100 --receivers 100 --cell gru --hidden-size 2048", "senders or receivers"),
        ("--senders 2 --sender-speeds 1", "one number for each of 2"),
        ("--generations 2 --imitation-steps 5", "Only a new sender imitates"),
        ("--generations 2 --freeze receiver", "does not learn"),
        ("--generations 2 --patience 3", "patience cannot"),
        ("--new-learner both", "generations of 2 or more"),
        ("--imitation-rounds 50", "imitation_rounds needs generations"),
    ],
)
def test_what_makes_no_sense_is_refused_in_one_sentence(hrg_train, tmp_path, flags, cause):
    code, _, error = hrg_train(*flags.split())
    assert (code, error.count("\n")) == (2, 1)
    assert cause in error
    assert not any(tmp_path.iterdir())


def test_the_environments_draw_one_pair_for_each_round():
    env = hrg_env.parallel_env(senders=3, receivers=2, pairs=[(0, 0), (1, 1), (2, 1)])
    plain, seen = hrg_env.parallel_env(), set()
    assert env.possible_agents == ["sender_0", "sender_1", "sender_2", "receiver_0", "receiver_1"]
    for i in range(40):
        observations, _ = env.reset(seed=None if i else 0)
        sender, receiver = env.agents
        assert np.array_equal(
            observations[sender], plain.reset(seed=None if i else 0)[0]["sender_0"]
        )
        env.step({sender: 0})
        assert env.step({receiver: env.round.targets[0]})[1] == {sender: 1, receiver: 1}
        seen.add(f"{sender[-1]}{receiver[-1]}")
    assert seen == {"00", "11", "21"}


@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept"])
def test_pettingzoos_checkers_take_a_population(game):
    settings = {"game": game, "senders": 3, "receivers": 2}
    with warnings.catch_warnings(action="ignore"):  # that not every agent plays every round
        zoo.api_test(hrg_env.env(**settings), num_cycles=30)
        zoo.parallel_api_test(hrg_env.parallel_env(**settings), num_cycles=30)
        zoo.seed_test(lambda: hrg_env.env(**settings))
        zoo.parallel_seed_test(lambda: hrg_env.parallel_env(**settings))
    for form in (hrg_env.sender_env, hrg_env.receiver_env, lambda **s: hrg_env.batched_env(2, **s)):
        with pytest.raises(InputError, match="has one pair"):
            form(**settings)
