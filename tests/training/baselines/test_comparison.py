import json
import re
import shutil

import numpy as np
import pytest
import torch

from hrg_agents.baselines import (
    CompressionReceiver,
    EmbeddingReceiver,
    LookupReceiver,
    Overheard,
    SymbolVectors,
    overhear,
)
from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.policies import RandomReceiver, ScriptedSender
from hrg_training import load_run, train
from hrg_training.algorithms.algorithm import trials_of
from hrg_training.algorithms.receivers import ALGORITHMS
from hrg_training.baselines import compare_receivers, comparison_tables
from hrg_training.baselines.charts import learning_curves
from hrg_training.baselines.page import stored_section
from hrg_training.baselines.results import Findings, fields_from
from hrg_training.baselines.symbols import plane
from hrg_training.benchmark import Algorithm
from hrg_training.cli import main
from hrg_training.report import write_report

GAME = GameConfig(attributes=2, values=4, distractor_sampling="symmetric")
SENDER = ScriptedSender(GAME)
TINY = {"steps": 2, "hidden_size": 8, "progress": False}


@pytest.fixture(scope="module")
def run():
    """An all but untrained receiver, with a sender that speaks the explicit language."""
    return train(GAME, sender_policy=SENDER, **TINY)


@pytest.fixture(scope="module")
def comparison(run):
    return compare_receivers(run, ["lookup", "ppmi"], trials=3, progress=False)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return train(GAME, out=tmp_path_factory.mktemp("runs"), **TINY).folder


@pytest.fixture
def folder(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "seed-0")


def receiver(train, name="mine", **space):
    return Algorithm(name=name, train=train, given="overheard", space=space)


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name != "neural"])
def test_every_trial_of_a_counting_receiver_runs_and_the_best_understands(name):
    rounds = make_dataset(GAME).train
    task, algorithm = overhear(SENDER, rounds), ALGORITHMS[name]
    trials = trials_of(algorithm, 12)
    assert len(trials) == (1 if name == "lookup" else 12)
    played = [evaluate(SENDER, algorithm.train(task, 0, **trial), rounds) for trial in trials]
    assert max(each.accuracy for each in played) > 0.95


def test_compression_is_tuned_by_a_share_of_the_rounds_so_that_a_folds_choice_carries_over():
    task = overhear(SENDER, make_dataset(GAME).train)
    heard, doubled = (
        Overheard(GAME, task.messages[rows], task.target_objects[rows])
        for rows in (np.arange(50), np.arange(100) // 2)
    )
    once, twice = (
        ALGORITHMS["compression"].train(each, 0, share=0.2).weights(task.messages)
        for each in (heard, doubled)
    )
    assert once == pytest.approx(CompressionReceiver(heard, neighbours=10).weights(task.messages))
    assert once == pytest.approx(twice)


def test_the_fresh_network_learns_without_the_distractors():
    data, learn = make_dataset(GAME), ALGORITHMS["neural"].train
    task = overhear(SENDER, data.train)
    played = evaluate(SENDER, learn(task, 0, hidden_size=32), data.validation)
    assert played.accuracy > 0.95
    assert played.shuffled_accuracy < 0.35

    def weights(task, seed, **settings):
        return learn(task, seed, steps=2, **settings).network.values.weight

    state, first = torch.get_rng_state(), weights(task, 0)
    assert torch.equal(first, weights(task, 0))
    assert not torch.equal(first, weights(task, 1))
    for name, values in ALGORITHMS["neural"].space.items():
        assert not torch.equal(first, weights(task, 0, **{name: values[0]})), name
    assert torch.equal(state, torch.get_rng_state())


def test_rows_are_what_evaluate_gives(run, comparison):
    own, deaf, *learned = comparison.rows
    assert (own.receiver, deaf.receiver) == ("run's own", "deaf")
    for block in ("accuracy", "shuffled_accuracy", "accuracy_by_level"):
        assert getattr(own, block) == {s: run.results[block][s] for s in ("validation", "test")}
    assert [(row.overheard, row.receiver, row.tuned) for row in learned] == [
        (size, name, tuned)
        for size in (64, 180)
        for name in ("lookup", "ppmi")
        for tuned in (False, True)
    ]
    heard = Overheard.of(run.data.train, run.messages)
    played = evaluate(SENDER, EmbeddingReceiver(heard, **learned[-1].settings), run.data.test)
    assert learned[-1].accuracy["test"] == played.accuracy > 0.95
    assert learned[-3].accuracy_by_level["test"][1] < 0.3  # lookup, on novel concrete concepts


def test_tuning_sees_only_what_was_overheard_and_keeps_the_best(run):
    calls = []

    def learn(task, seed, listens=False, spare=0):
        calls.append((task, listens))
        return LookupReceiver(task) if listens else RandomReceiver(task.config)

    mine = receiver(learn, listens=[False, True], spare=range(9))
    *_, default, tuned = compare_receivers(run, [mine], sizes=[100], trials=4, progress=False).rows
    assert (default.settings, tuned.settings["listens"], tuned.trials) == ({}, True, 4)
    assert tuned.accuracy["validation"] > default.accuracy["validation"] + 0.4

    def rounds(*tasks):
        rows = np.vstack([np.hstack([task.messages, task.target_objects]) for task in tasks])
        return sorted(map(tuple, rows.tolist()))

    first, *folds, last = (task for task, _ in calls)
    assert len(folds) == 4 * 2
    assert len(first) == 100
    assert rounds(first) == rounds(last) == rounds(*folds[:2]) == rounds(*folds[-2:])
    assert set(rounds(first)) <= set(rounds(Overheard.of(run.data.train, run.messages)))
    # The folds share no object, and so no message that names both attributes.
    concrete = [{tuple(m) for m in task.messages if 5 not in m} for task in folds[:2]]
    assert all(concrete)
    assert not concrete[0] & concrete[1]


def test_a_seed_repeats_and_another_overhears_other_rounds(run):
    def rows(seed):
        return compare_receivers(run, "lookup", sizes=[20], seed=seed, progress=False).rows

    assert rows(1) == rows(1) != rows(2)


def test_tables_and_curves_show_the_rows(comparison):
    own, *_, default, tuned = comparison.rows
    figures = [row.accuracy[split] for split in ("validation", "test") for row in (default, tuned)]
    assert comparison_tables.overview(comparison).rows[-1] == [
        "ppmi",
        *(f"{figure:.3f}" for figure in (*figures, tuned.shuffled_accuracy["test"])),
    ]
    first = comparison.rows[3]
    figures = [first.accuracy["test"], first.shuffled_accuracy["test"]]
    assert comparison_tables.by_size(comparison, "test", tuned=True).rows[0] == [
        *("64", "lookup"),
        *(f"{figure:.3f}" for figure in figures + first.accuracy_by_level["test"]),
    ]
    lines = {
        line.get_label(): line for line in learning_curves(comparison, "test", 2).axes[0].lines
    }
    assert lines["lookup"].get_xydata()[0].tolist() == [64, first.accuracy_by_level["test"][1]]
    assert lines["run's own"].get_ydata()[0] == own.accuracy_by_level["test"][1]


def test_a_map_keeps_the_distances_of_vectors_that_lie_in_a_plane():
    vectors = np.array([[2.0, 0, 0], [0, 1, 0], [-3, 0, 0]])
    points = plane(SymbolVectors(np.arange(3), None, vectors))
    assert np.linalg.norm(points - points[[1, 2, 0]], axis=1) == pytest.approx([2**0.5, 2**0.5, 2])


def test_a_run_with_no_test_rounds_and_one_symbol_is_compared_with_warnings():
    game = GameConfig(attributes=1)
    small = train(game, sender_policy=ScriptedSender(game), holdout="none", **TINY)
    with pytest.warns(UserWarning, match="too few for two folds|no map") as caught:
        found = compare_receivers(small, ["sgns"], sizes=[1, 30], trials=2, progress=False)
    assert len(caught) == 2
    assert [row.trials for row in found.rows if row.tuned] == [0, 2]
    assert found.rows[-1].accuracy == {"validation": 1}
    assert found.section().title == "Baselines: D(1,4), seed 0"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": [181]}, "at most 180"),
        ({"sizes": []}, "at least one"),
        ({"trials": 0}, "trials"),
        ({"seed": -1}, "seed"),
        ({"receivers": []}, "no receivers"),
        ({"receivers": ["bert"]}, "'bert' is no built-in"),
        ({"receivers": ["gumbel"]}, "trains a pair"),
        ({"receivers": ["ppmi", "ppmi"]}, "Two receivers"),
        ({"receivers": [receiver(lambda task, seed: None)]}, "must be a function"),
    ],
)
def test_bad_options_are_named(run, options, cause):
    with pytest.raises(InputError, match=cause):
        compare_receivers(run, progress=False, **options)


def test_the_command_prints_and_stores_and_the_report_shows_it(folder, capsys):
    command = ["baselines", str(folder), "--receivers", "ppmi", "--trials", "2"]
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((folder / "baselines.json").read_text())
    assert Findings(**fields_from(printed)).to_dict() == printed
    assert main([*command, "--workers=1"]) == 0
    accuracy = f"{printed['rows'][-1]['accuracy']['test']:.3f}"
    assert re.search(rf"180 +ppmi +{accuracy}", capsys.readouterr().out)

    write_report(load_run(folder), page := folder / "report.html")
    for part in ("Baselines: D(2,4)", "Novel objects, by level", "Symbol similarity"):
        assert part in page.read_text("utf-8")


def test_a_stale_or_broken_file_is_left_out_of_the_report(folder, comparison):
    assert stored_section(load_run(folder)) is None
    for content, cause in (
        (json.dumps(comparison.to_dict()), "another run"),
        ("{", "cannot be read"),
        ("[]", "cannot be read"),
        (json.dumps(comparison.to_dict() | {"format_version": 2}), "format version 2"),
    ):
        (folder / "baselines.json").write_text(content)
        with pytest.warns(UserWarning, match=cause):
            assert stored_section(load_run(folder)) is None


def test_results_are_shown_where_they_cannot_be_stored(folder, capsys):
    (folder / "baselines.json").mkdir()
    assert main(["baselines", str(folder), "--receivers", "lookup", "--json", "--workers=1"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["rows"][-1]["receiver"] == "lookup"
    assert "could not be saved" in err


def test_a_trial_that_raises_is_passed_over(run):
    def learn(task, seed, breaks=False):
        return 1 / 0 if breaks else LookupReceiver(task)

    with pytest.warns(UserWarning, match="mine failed with.*ZeroDivisionError"):
        found = compare_receivers(run, [receiver(learn, breaks=[True])], sizes=[99], progress=False)
    assert (found.rows[-1].trials, found.rows[-1].settings) == (2, {})


def test_an_interrupted_comparison_goes_on_where_it_stopped(run, tmp_path):
    sizes = []

    def learn(task, seed):
        sizes.append(len(task))
        if sizes == [50, 100]:
            raise KeyboardInterrupt
        return LookupReceiver(task)

    def compare(**options):
        return compare_receivers(run, [receiver(learn)], sizes=[50, 100], progress=False, **options)

    with pytest.raises(KeyboardInterrupt):
        compare(checkpoint=tmp_path / "rows.json")
    resumed = compare(checkpoint=tmp_path / "rows.json")
    assert sizes == [50, 100, 100]
    assert resumed.rows == compare().rows
    assert not list(tmp_path.iterdir())
