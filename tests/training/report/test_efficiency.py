"""Runs with frequencies, and runs whose meanings are vectors: stored, scored and drawn."""

import json
from itertools import permutations

import numpy as np
import pytest
from own_games import Shades
from rapidfuzz.distance import Levenshtein
from scipy.spatial.distance import cdist, pdist
from scipy.stats import entropy, spearmanr

from hrg_env import GameConfig, InputError, make_dataset, object_frequencies, split_observation
from hrg_env.evaluation import efficiency, gaussian_meanings
from hrg_env.evaluation.bottleneck import frontier
from hrg_env.policies import RandomReceiver
from hrg_training import assess, load_run, load_runs
from hrg_training.cli import main
from hrg_training.loop import launch
from hrg_training.report import figures, write_report
from hrg_training.runs import bottleneck

COUNTS = np.array([1, 40, 2, 0, 12, 5])
SAID = np.array([[1, 1, 1], [0, 0, 0], [1, 2, 0], [2, 2, 2], [1, 0, 0], [2, 1, 2]])
POINTS = np.array([[0.0, 1], [1, 1], [3, 1], [9, 2], [10, 4], [9, 7], [20, 1], [21, 3]])
WORDS = [0, 0, 0, 1, 1, 1, 2, 2]
ITEMS = {"features": POINTS, "distance": "euclidean", "distractors": 1, "samples_per_level": 8}
ONE_WORD = {"vocab_size": 4, "max_length": 1, "fixed_length": True}


def scored(game, sender, holdout="objects", seed=0, **options):
    data = make_dataset(game, holdout, seed)
    return assess(sender, RandomReceiver(game), data, seed=seed, **options)


def test_lengths_are_compared_with_frequencies(tmp_path):
    world = {"attributes": 1, "values": 6, "frequencies": COUNTS, "samples_per_level": 3}
    game = GameConfig(game="reconstruction", vocab_size=3, max_length=3, **world)

    def sender(observations, rng):
        seen = split_observation(game, observations, "sender")
        return SAID[seen["object"].argmax(1), seen["message"].sum((1, 2)).astype(int)]

    run = load_run(scored(game, sender, None, out=tmp_path).folder)
    shares, lengths = COUNTS[COUNTS > 0] / 60, np.array([3, 0, 2, 1, 3])
    swapped = np.array(list(permutations(lengths))) @ shares
    block = dict(run.results["brevity"])
    curve = block.pop("curve")
    assert block == pytest.approx(
        {
            "meanings": 5,
            "weighted_length": 34 / 60,
            "unweighted_length": swapped.mean(),
            "optimal_length": (12 + 5 + 2 * 3) / 60,
            "p_shorter": np.mean(swapped < 34.5 / 60),
            "p_longer": np.mean(swapped > 33.5 / 60),
        }
    )
    assert curve["frequency"] == pytest.approx(np.array([40, 12, 5, 2, 1]) / 60)
    [chart] = [figure for title, figure in figures(run).items() if "frequency" in title]
    spoken, optimal, chance = (line.get_ydata() for line in chart.axes[0].lines)
    assert spoken == pytest.approx([0, 1, 3, 2, 3])
    assert optimal == pytest.approx([0, 1, 1, 2, 2])
    assert chance[0] == pytest.approx(1.8)
    write_report(run, tmp_path / "report.html")
    assert f"{block['p_shorter']:.3f}" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "settings",
    [{}, {"game": "concept"}, {"exchanges": 2}, {"fixed_length": True}, {"game": Shades()}],
    ids=["hierarchical", "concept", "dialogue", "fixed length", "Box"],
)
def test_any_run_with_frequencies_is_scored_both_ways(train, tmp_path, settings):
    game = GameConfig(attributes=2, values=3, frequencies="zipf", **settings)
    run = load_run(train(game, epochs=1, out=tmp_path).folder)
    for name in ("weighted_accuracy", "unweighted_accuracy"):
        assert set(run.results["measures"][name]["shuffled"]) == set(run.results["accuracy"])
    assert ("brevity" in run.results) != game.fixed_length
    if not game.fixed_length:
        assert (run.results["brevity"]["optimal_length"] is None) == (game.exchanges == 2)


def test_the_commands_take_a_column_of_frequencies(hrg_train, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("colour,shape,count\nr,x,5\nr,y,1\ng,x,2\ng,y,2\n")
    flags = ["--objects", "a.csv", "--distractors", "1", "--holdout", "none", "--steps", "2"]
    code, out, error = hrg_train(*flags, "--frequencies", "count", "--out", "one")
    assert (code, "p shorter" in out, "not read as" in error) == (0, True, False)
    assert hrg_train("--start", "one", "--steps", "2", "--out", "two")[0] == 0
    assert load_run("two").game.objects.frequencies.numbers.tolist() == [5, 1, 2, 2]
    train_all = launch.train_all  # a worker would take longer to start than these runs
    monkeypatch.setattr(
        launch, "train_all", lambda *a, **k: train_all(*a, **k | {"isolate": False})
    )
    varied = ["--vary", "frequencies", "count", "uniform", "none", "--seeds", "0", "--workers", "1"]
    assert main(["sweep", *flags, *varied, "--out", "all"]) == 0
    first = {
        run.game.frequencies: object_frequencies(run.game, run.game.objects.rows)[0]
        for run in load_runs(["all"])
    }
    assert first == pytest.approx({"count": 0.5, "uniform": 0.25, None: 0.25})


def by_region(observations, rng):
    return (observations[:, 0] > 5).astype(int) + (observations[:, 0] > 15)


@pytest.mark.parametrize("frequencies", [None, "zipf"])
def test_a_run_has_the_efficiency_of_its_arrays(tmp_path, frequencies):
    game = GameConfig(**ITEMS, **ONE_WORD, frequencies=frequencies, similarity_width=3)
    found = load_run(scored(game, by_region, out=tmp_path).folder).efficiency()
    prior = 1 / np.arange(1, 9) if frequencies else np.ones(8)
    assert found.complexity == pytest.approx(entropy(np.bincount(WORDS, prior), base=2))
    expected = efficiency(gaussian_meanings(POINTS, 3), WORDS, prior)
    assert (found.accuracy, found.epsilon) == pytest.approx((expected.accuracy, expected.epsilon))


def test_a_report_traces_one_frontier_for_all_seeds(train, tmp_path, monkeypatch):
    traced, trace = [], frontier.trace_frontier
    monkeypatch.setattr(frontier, "trace_frontier", lambda *a: traced.append(1) or trace(*a))
    game = GameConfig(**ITEMS | {"features": POINTS * 1.5})
    runs = [load_run(train(game, seed=s, epochs=1, out=tmp_path).folder) for s in range(2)]
    best, _, *points = figures(runs)["Information plane"].axes[0].lines
    assert len(traced) == 1
    found = runs[1].efficiency()
    assert np.array_equal(best.get_ydata(), found.frontier.accuracy)
    assert points[2].get_xydata().tolist() == [[found.complexity, found.accuracy]]
    assert points[3].get_ydata() == [found.chance["accuracy"]]


def test_the_width_is_the_usual_distance_to_a_neighbour(tmp_path, capsys, monkeypatch):
    run = scored(GameConfig(**ITEMS, **ONE_WORD), by_region, out=tmp_path)
    assert main(["analyze", str(run.folder), "--efficiency", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    width = np.median(np.sort(cdist(POINTS, POINTS))[:, 1])
    assert found["efficiency"]["width"] == pytest.approx(width)
    expected = efficiency(gaussian_meanings(POINTS, width), WORDS).accuracy
    assert found["efficiency"]["accuracy"] == pytest.approx(expected)
    assert run.efficiency(3).accuracy == efficiency(gaussian_meanings(POINTS, 3), WORDS).accuracy
    # The run's distance is topsim's too.
    items = np.unique(run.meanings)
    topsim = spearmanr(pdist(POINTS[items]), pdist(np.c_[WORDS][items], "hamming")).statistic
    for block in (found, run.results["language"]):
        assert block["concept_distance"] == "euclidean"
        assert block["topsim_distinct"] == pytest.approx(topsim)
    monkeypatch.setattr(bottleneck, "MOST_MEANINGS", 5)
    assert load_run(run.folder).efficiency().frontier.complexity[0] == pytest.approx(np.log2(5))


def test_meanings_without_a_similarity_are_refused(train, tmp_path):
    with pytest.raises(InputError, match="These meanings are attributes"):
        train(epochs=1).efficiency()
    run = scored(GameConfig(**ITEMS, **ONE_WORD, similarity_width=0.01), by_region)
    write_report(run, tmp_path / "report.html")
    assert "The meanings have no similarity" in (tmp_path / "report.html").read_text()


class Signed(Shades):
    def meanings(self, rounds):
        return rounds.shade * 2 - 1  # -1 is then a number like any other


@pytest.mark.parametrize("exchanges", [1, 2])
@pytest.mark.usefixtures("blank_charts")
def test_a_run_about_a_box_opens_without_its_game(train, tmp_path, capsys, exchanges):
    game = GameConfig(game=Signed(4), attributes=1, samples_per_level=40, exchanges=exchanges)
    trained = train(game, preset="fast", hidden_size=32, steps=60, out=tmp_path)
    run = load_run(trained.folder)
    assert np.array_equal(run.meanings, trained.data.train.shade * 2 - 1)
    assert run.efficiency().to_dict() == trained.efficiency().to_dict()
    write_report(run, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "the euclidean distance" in page
    assert "(-1 0.3333)" in page
    if exchanges == 1:
        vectors, rows = np.unique(run.meanings, axis=0, return_index=True)
        said = [message[message > 0].tolist() for message in run.messages[rows]]
        edits = [Levenshtein.distance(a, b) for i, a in enumerate(said) for b in said[i + 1 :]]
        topsim = spearmanr(pdist(vectors).round(12), edits).statistic
        assert run.results["language"]["topsim_distinct"] == pytest.approx(topsim)
        assert main(["analyze", str(run.folder), "--json", "--scores", "all", "--dictionary"]) == 0
        assert json.loads(capsys.readouterr().out)["topsim_distinct"] == pytest.approx(topsim)


def test_say_takes_a_vector():
    run = scored(GameConfig(**ITEMS, **ONE_WORD), by_region)
    assert [run.say(v) for v in ([4.9, 0], np.array([5.1, 0]), [100, -3])] == [[0], [1], [2]]
    assert run.say([7]) == [2]  # one whole number is still an item's
    for vector, cause in ([1.0, 2, 3], "shape"), ([np.nan, 1], "NaN"), ([1e300, 1], "infinity"):
        with pytest.raises(InputError, match=cause):
            run.say(vector)
    with pytest.raises(InputError, match="one vector does not say"):
        scored(GameConfig(**ITEMS, **ONE_WORD, context=True), by_region).say([1.0, 2])

    shades = GameConfig(game=Shades(), attributes=1, **ONE_WORD)
    run = scored(shades, lambda seen, rng: (seen[:, :2] > 0.5) @ [2, 1])
    assert [run.say(v) for v in ([0.2, 0.7], [1, 0])] == [[1], [2]]
    with pytest.raises(InputError, match="outside the bounds"):
        run.say([0.5, 2])


def test_talk_takes_a_vector(train, tmp_path, capsys):
    run = train(GameConfig(**ITEMS, **ONE_WORD), preset="fast", steps=40, out=tmp_path)
    assert [run.say(point) for point in POINTS] == [run.say([item]) for item in range(8)]
    assert main(["talk", str(run.folder), "--concept", "20.5", "-1"]) == 0
    assert capsys.readouterr().out == f"(20.5 -1) → {run.say([20.5, -1])[0]}\n"
