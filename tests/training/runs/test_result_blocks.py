"""The figures in a run's results and in its CSV row, each against one that is found another way."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from hrg_env import GameConfig, deal, evaluate, make_dataset
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair
from hrg_training import assess, load_run
from hrg_training.cli import main

CONCEPT = GameConfig(game="concept", attributes=2, values=4, game_size=3, samples_per_level=10)
NAMING = GameConfig(game="reconstruction", attributes=1, values=4, samples_per_level=400)


@pytest.fixture(scope="module")
def concept_run(tmp_path_factory):
    """The scripted pair's stored run, and its rounds by name. Only the last are fair."""
    data, out = make_dataset(CONCEPT), tmp_path_factory.mktemp("concept")
    rival = deal(replace(CONCEPT, distractor_sampling="rival"), 400, np.random.default_rng(0))
    assess(*scripted_pair(CONCEPT), data, tests={"rival": rival}, out=out)
    return load_run(out), {**data.splits, "rival": rival}


@pytest.fixture(scope="module")
def noisy_population(train):
    game = replace(NAMING, noise=0.4)
    return train(game, preset="fast", hidden_size=32, holdout="none", senders=2, steps=150)


def test_a_levels_shuffled_accuracy_is_what_a_random_rounds_message_earns():
    """In D(2,2), levels 1 and 2 have four concepts each, and only a round's own one is right."""
    game = GameConfig(game="reconstruction", attributes=2, values=2, samples_per_level=1_000)
    results = assess(*scripted_pair(game), make_dataset(game, None)).results
    for split in ("train", "validation"):
        assert results["accuracy_by_level"][split] == [1, 1]
        assert results["shuffled_accuracy_by_level"][split] == pytest.approx([1 / 8] * 2, abs=0.03)


def test_a_groups_scores_are_the_means_over_its_rounds(concept_run):
    run, splits = concept_run
    rows = run.results["by_group"]["context"]
    groups = [(None, 0), (None, 1), (1, 0), (2, 0), (2, 1)]
    assert [(row["level"], row["value"]) for row in rows] == groups
    for split, rounds in splits.items():
        played = evaluate(*scripted_pair(CONCEPT), rounds)
        for (level, context), row in zip(groups, rows, strict=True):
            chosen = (rounds.contexts == context) & (level is None or rounds.levels == level)
            right = (played.choices == rounds.labels)[chosen]
            shuffled = (played.shuffled_choices == rounds.labels)[chosen]
            assert row["accuracy"][split] == pytest.approx(right.mean())
            assert row["shuffled_accuracy"][split] == pytest.approx(shuffled.mean())
            wholly = row["measures"]["wholly_right"]["shuffled"][split]
            assert wholly == pytest.approx(shuffled.all(axis=1).mean())


def test_the_deaf_receivers_play_each_splits_own_rounds(concept_run):
    run, splits = concept_run
    stored = run.results["deaf"]["comparing the candidates"]["accuracy"]
    for split, rounds in splits.items():
        played = evaluate(RandomSender(rounds.config), DeafReceiver(rounds.config), rounds)
        assert stored[split] == pytest.approx(played.accuracy, abs=0.1)
    assert stored["rival"] == pytest.approx(0.5, abs=0.06)
    assert stored["train"] > 0.75


@pytest.mark.usefixtures("blank_charts")
def test_the_csv_has_the_best_deaf_receiver(concept_run, tmp_path, monkeypatch):
    monkeypatch.setattr("hrg_training.report.write_report", lambda *_, **__: None)  # slow to draw
    run, _ = concept_run
    table, page = tmp_path / "runs.csv", tmp_path / "report.html"
    assert main(["report", str(run.folder), f"--csv={table}", f"--out={page}"]) == 0
    [row] = csv.DictReader(table.read_text().splitlines())
    deaf = run.results["deaf"]
    for split in ("train", "validation", "test"):
        best = deaf["comparing the candidates"]["accuracy"][split]
        assert float(row[f"{split}_deaf_accuracy"]) == pytest.approx(best)
        assert best > deaf["judging each object alone"]["accuracy"][split] == 0.5


def test_the_causal_checks_of_a_noisy_game_change_clean_messages():
    game = replace(NAMING, noise=0.4)
    results = assess(*scripted_pair(game), make_dataset(game, None)).results
    assert results["accuracy"]["validation"] < 0.9
    assert results["causal"]["accuracy"] == 1
    assert {effect["before"] for effect in results["causal"]["effects"]} == {1}


def test_a_populations_clean_accuracy_is_that_of_its_pairs_without_noise(noisy_population):
    run = noisy_population
    for split in ("train", "validation"):
        rounds = run.data.splits[split]
        clean = [evaluate(*run.policies(sender=i), rounds).clean_accuracy for i in (0, 1)]
        assert run.results["clean_accuracy"][split] == pytest.approx(np.mean(clean), abs=0.03)
        assert run.results["accuracy"][split] < np.mean(clean) - 0.1


def test_chance_agreement_is_the_agreement_over_all_pairs_of_rounds(noisy_population):
    run = noisy_population
    said = [evaluate(*run.policies(sender=i), run.data.validation).messages for i in (0, 1)]
    expected = [[(a[:, None] == b).all(axis=2).mean() for b in said] for a in said]
    assert np.array(run.results["population"]["chance_agreement"]) == pytest.approx(
        np.array(expected)
    )
