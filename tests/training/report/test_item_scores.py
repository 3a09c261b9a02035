"""Wherever a run on features without a table gives a topsim, it is SciPy's on the features."""

import csv
import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from editdistance import distance
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from hrg_env import GameConfig
from hrg_env.evaluation import analyze
from hrg_env.play.policy_turns import speak
from hrg_training import assess, load_run, train
from hrg_training.cli import main

FEATURES = np.random.default_rng(0).normal(size=(30, 4)) + 0.5
GAME = GameConfig(features=FEATURES, distractors=3, samples_per_level=4, fixed_length=True)
TOPSIMS = ("topsim_distinct", "topsim")


def by_scipy(rounds, messages, metric="cosine"):
    """Over the distinct rows, and over all. Each item has one message."""
    items = rounds.objects[:, 0]
    found = []
    for rows in np.unique(items, return_index=True)[1], np.arange(len(items)):
        edits = [distance(a, b) for a, b in combinations(messages[rows].tolist(), 2)]
        found.append(spearmanr(pdist(FEATURES[items[rows]], metric).round(10), edits).statistic)
    return pytest.approx(found)


def topsims(block):
    return [float(block[name]) for name in TOPSIMS]


def analyzed(capsys, *arguments):
    assert main(["analyze", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    players = {"senders": 2, "generations": 2, "analyze_every": 1}
    out = tmp_path_factory.mktemp("items")
    return train(GAME, steps=20, hidden_size=16, out=out, progress=False, device="cpu", **players)


def test_results_logs_and_tables(run, tmp_path):
    rounds, results = run.data.train, run.results
    expected = by_scipy(rounds, run.messages)
    assessed = assess(*run.policies(), run.data).results["language"]
    for block in results["language"], run.metrics[-1], results["generations"][-1], assessed:
        assert topsims(block) == expected
        assert block["posdis"] is None
    assert [results["language"]["by_level"][name][0] for name in TOPSIMS] == expected
    assert results["language"]["topsim_concrete"] == results["language"]["topsim"]

    languages = results["population"]["languages"]
    said = speak(run.policies(sender=1)[0], rounds, np.random.default_rng(0))
    assert topsims(languages[1]) == by_scipy(rounds, said)
    table = tmp_path / "runs.csv"
    main(["report", str(run.folder), "--out", str(tmp_path / "page.html"), "--csv", str(table)])
    [row] = csv.DictReader(table.read_text().splitlines())
    assert topsims(row) == pytest.approx(np.mean(list(map(topsims, languages)), axis=0))


@pytest.mark.parametrize("name", [None, "cosine", "euclidean", "manhattan"])
def test_the_command_on_the_run_and_on_its_file(run, capsys, name):
    flags = ["--concept-distance", name] if name else []
    metric = {None: "cosine", "manhattan": "cityblock"}.get(name, name)
    for source in [run.folder], [run.folder / "language.csv", "--fixed-length"]:
        found = analyzed(capsys, *source, *flags)
        assert topsims(found) == by_scipy(run.data.train, run.messages, metric)
        assert found["concept_distance"] == (name or "cosine")


def test_scores_that_need_attributes_are_undefined(run, capsys):
    flags = "--scores", "all", "--dictionary", "--concept-distance", "hamming"
    found = analyzed(capsys, run.folder, *flags)
    for name in ("posdis", "symbol_redundancy", "tre", "best_match", "harris_topsim"):
        assert (found[name], found["chance"][name]) == (None, None)
        assert "no attributes" in found["undefined"][name]
    assert "equally far apart" in found["undefined"]["topsim_distinct"]
    assert found["dictionary"]["meanings"] == []
    assert found["ami"] > 0


def test_the_page_of_the_file(run, tmp_path):
    table, page = tmp_path / "scores.csv", tmp_path / "page.html"
    source = run.folder / "language.csv"
    main(["report", str(source), "--fixed-length", "--out", str(page), "--csv", str(table)])
    [row] = csv.DictReader(table.read_text().splitlines())
    assert topsims(row) == by_scipy(run.data.train, run.messages)
    assert "has no dictionary" in page.read_text("utf-8")


def test_cosine_is_refused_without_features(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("a,message\n1,1\n2,2\n")
    assert main(["analyze", str(tmp_path / "a.csv"), "--concept-distance", "cosine"]) == 2
    assert "for a run with features" in capsys.readouterr().err


@pytest.mark.parametrize("has_features", [True, False])
def test_scores_that_were_stored_for_the_items_numbers_are_not_shown(run, tmp_path, has_features):
    folder = shutil.copytree(run.folder, tmp_path / "seed-0")
    results = json.loads((folder / "results.json").read_text())
    wrong = analyze(run.data.train.concepts, run.messages, fixed_length=True).to_dict()
    results["language"] = results["population"]["languages"][0] = wrong
    wrong["concept_distance"] = "cosine"
    (folder / "results.json").write_text(json.dumps(results))
    if not has_features:
        next(folder.glob("features-*")).unlink()
    old = load_run(folder)
    right = run.results["language"]["topsim"]
    assert old.results["language"]["topsim"] == (right if has_features else None)
    assert old.results["population"]["languages"][0]["topsim"] is None
    assert old.metrics[-1]["topsim"] is None
