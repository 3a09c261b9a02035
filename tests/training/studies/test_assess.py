"""`assess`: any two policies as a run."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from hrg_agents import Receiver
from hrg_env import Dataset, GameConfig, InputError, evaluate, make_dataset
from hrg_env.policies import RandomReceiver, RandomSender, scripted_pair
from hrg_training import assess, load_run, sweep, train
from hrg_training.baselines import compare_receivers
from hrg_training.cli import main
from hrg_training.report import figures, write_report
from hrg_training.runs.conditions import conditions_of

SMALL = {"attributes": 2, "values": 3, "samples_per_level": 8}
GAME = GameConfig(**SMALL, distractors=3)
DATA = make_dataset(GAME, "abstractions", 4)
PAIR = scripted_pair(GAME)
HISTORY = [
    {"steps": 100, "validation_accuracy": 0.4, "reward": np.float32(0.25)},
    {"steps": 200, "validation_accuracy": 0.9, "reward": 0.75},
]
TABLE = {"animal": ["cat", "cat", "dog", "dog", "owl", "owl"], "size": ["big", "small"] * 3}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("assessed")
    return assess(*PAIR, DATA, name="<b>mine", history=HISTORY, out=out)


def test_it_opens_in_a_new_process_without_the_policies_or_torch(stored):
    code = (
        "import json, sys; from hrg_training import load_run; run = load_run(sys.argv[1]);"
        "print(json.dumps([run.results, run.name, run.seed, 'torch' in sys.modules]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, stored.folder.parent])
    assert json.loads(printed) == [stored.results, "<b>mine", 4, False]
    assert stored.results["accuracy"] == {"train": 1, "validation": 1, "test": 1}
    assert stored.settings.holdout == "abstractions"


@pytest.mark.usefixtures("blank_charts")
def test_the_commands_take_it(stored, tmp_path, capsys):
    page, table = tmp_path / "page.html", tmp_path / "runs.csv"
    assert main(["report", str(stored.folder), "--out", str(page), "--csv", str(table)]) == 0
    text = page.read_text("utf-8")
    assert "&lt;b&gt;mine" in text
    assert "<b>mine" not in text
    assert "preset" not in text
    assert "reward: D(2,3)" in text
    [row] = csv.DictReader(table.read_text("utf-8").splitlines())
    assert (row["name"], row["last_reward"], row["trained_steps"]) == ("<b>mine", "0.75", "200")
    capsys.readouterr()
    assert main(["analyze", str(stored.folder), "--causal", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["causal"] == stored.results["causal"]
    assert min(effect["change"] for effect in stored.results["causal"]["effects"]) < 0


def test_the_baselines_are_the_same_without_the_policies(stored):
    options = {"sizes": [32], "trials": 1, "progress": False}
    live, opened = (
        compare_receivers(run, ["lookup"], **options) for run in (stored, load_run(stored.folder))
    )
    assert [row.accuracy for row in opened.rows] == [row.accuracy for row in live.rows]


@pytest.mark.parametrize(
    "settings",
    [
        {**SMALL, "noise": 0.2},
        {**SMALL, "game": "reconstruction"},
        {**SMALL, "game": "concept", "game_size": 2},
        {"objects": TABLE, "distractors": 2},
    ],
    ids=["noise", "reconstruction", "concept", "table"],
)
def test_a_trained_pair_gets_its_own_scores_back(settings, tmp_path):
    trained = train(GameConfig(**settings), epochs=2, hidden_size=8, out=tmp_path, progress=False)
    opened = load_run(tmp_path)
    again = assess(*opened.policies(), opened.data, out=tmp_path / "again")
    ours = {"language_paper", "epochs", "steps", "train_seconds", "warnings"}
    for name in set(trained.results) - ours:
        assert again.results[name] == trained.results[name], name
    assert again.settings.holdout == trained.settings.holdout
    assert np.array_equal(load_run(again.folder).heard, trained.heard)


def test_own_networks_keep_their_causal_checks(tmp_path, capsys):
    train(GAME, receiver=lambda game: Receiver(game, hidden_size=8), epochs=1, out=tmp_path)
    assert main(["analyze", str(tmp_path), "--causal"]) == 0
    assert "Causal influence" in capsys.readouterr().out


def test_seeds_are_averaged_by_name_and_compared_with_ours(tmp_path):
    runs = [assess(*PAIR, make_dataset(GAME, seed=seed), name="scripted") for seed in (0, 1)]
    runs.append(assess(RandomSender(GAME), RandomReceiver(GAME), make_dataset(GAME), name="dice"))
    runs.append(train(GAME, epochs=1, hidden_size=8, progress=False))
    found = {condition.label: len(condition.runs) for condition in conditions_of(runs)}
    assert found == {"D(2,3), fast preset": 1, "D(2,3), scripted": 2, "D(2,3), dice": 1}
    assert "Communication failed" in runs[2].results["warnings"][0]
    write_report(runs, tmp_path / "page.html")


def test_the_report_says_nothing_of_our_trainer_and_draws_only_the_history(tmp_path):
    run = assess(*PAIR, DATA, name="mine", history=[{"nmi": 0.2}, {"nmi": 0.7}])
    write_report(run, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "The curves of mine are the history that your code gave.</p>" in page
    for text in (
        "sampled for learning",
        "soft messages",
        "Language: D(2,3)",
        "Message length: D(2,3)",
    ):
        assert text not in page
    assert "nmi: D(2,3), mine" in page


def test_a_history_is_drawn_over_its_steps(stored):
    [axes] = figures(stored)[f"reward: {conditions_of(stored)[0].label}"].axes
    assert axes.lines[0].get_xydata().tolist() == [[100, 0.25], [200, 0.75]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sender": lambda o, rng: np.zeros((len(o), 1), int)}, "sender's actions must have shape"),
        ({"sender": lambda o, rng: np.zeros(len(o))}, "sender's actions must be integers"),
        ({"receiver": lambda o, rng: np.full(len(o), 4)}, "receiver's actions must be from 0 to 3"),
        ({"sender": None}, "sender must be a function"),
        ({"data": DATA.train}, "must be a Dataset"),
        ({"history": [0.5]}, "Line 1 of the history"),
        ({"history": {"loss": [1]}}, "list of dicts"),
        ({"history": [{"epoch": 2}, {"epoch": 2}]}, "must rise"),
        ({"history": [{"note": "good"}]}, "Only numbers"),
        ({"name": ""}, "printable"),
        ({"overwrite": False}, "already holds a run"),
    ],
)
def test_bad_input_is_named_and_costs_no_stored_run(stored, changes, message):
    before = {path: path.read_bytes() for path in stored.folder.iterdir()}
    arguments = {"sender": PAIR[0], "receiver": PAIR[1], "data": DATA, "overwrite": True}
    with pytest.raises(InputError, match=message):
        assess(**arguments | changes, out=stored.folder.parent)
    assert {path: path.read_bytes() for path in stored.folder.iterdir()} == before


def test_a_data_set_made_by_hand_claims_no_holdout():
    run = assess(*PAIR, Dataset(DATA.train, DATA.validation, DATA.train))
    assert (run.settings.holdout, run.condition["own_data"]) == ("none", "Dataset")


def test_a_sweep_of_your_own_training(tmp_path):
    def learn(data, seed, unsaid, learning_rate):
        return *scripted_pair(data.config, unsaid=unsaid), [{"rate": learning_rate}]

    grid = {"unsaid": [None, 0], "learning_rate": [7]}
    runs = sweep(
        GAME, grid, learn=learn, seeds=[2], holdout="abstractions", out=tmp_path, workers=1
    )
    data = make_dataset(GAME, "abstractions", 2)
    expected = evaluate(*scripted_pair(GAME, unsaid=0), data.test).accuracy
    assert [row["test_accuracy"] for row in runs.table] == [1, expected]
    assert (runs[0].name, runs.table[0]["last_rate"]) == ("learn", 7)
    again = sweep(GAME, grid, learn=learn, seeds=[2], holdout="abstractions", out=tmp_path)
    assert again.table == runs.table
    with pytest.raises(InputError, match="epochs is for our trainer"):
        sweep(GAME, grid, learn=learn, epochs=1)


class Asked:
    """A receiver that notes its questions. It picks by its observation, or else as `draw` says."""

    def __init__(self, draw=None):
        self.questions, self._draw = [], draw

    def __call__(self, observations, rng):
        self.questions += map(bytes, observations)
        if self._draw:
            return self._draw(rng).integers(4, size=len(observations))
        return observations.argmax(axis=1) % 4


def test_a_deterministic_policy_is_asked_nothing_twice_and_scores_the_same():
    plain, tested, trusted = Asked(), Asked(), Asked()
    plain.deterministic, trusted.deterministic = False, True
    results = [assess(PAIR[0], receiver, DATA).results for receiver in (plain, tested, trusted)]
    assert results[0] == results[1] == results[2]
    assert results[0]["causal"]["influence"]["nats"] > 0
    assert sorted(trusted.questions) == sorted(set(plain.questions))
    assert len(trusted.questions) < len(tested.questions) <= len(trusted.questions) + 256
    assert len(plain.questions) > 50 * len(tested.questions)


def test_a_random_policy_is_asked_every_time():
    plain = Asked(lambda rng: rng)
    plain.deterministic = False
    results = assess(PAIR[0], plain, DATA).results
    assert assess(PAIR[0], Asked(lambda rng: rng), DATA).results == results
    own = np.random.default_rng(1)
    influence = assess(PAIR[0], Asked(lambda rng: own), DATA).results["causal"]["influence"]
    assert influence["nats"] == pytest.approx(influence["chance"], abs=0.01)


def test_the_causal_checks_can_be_left_out(stored, tmp_path, capsys):
    run = assess(PAIR[0], receiver := Asked(), DATA, causal=False, out=tmp_path)
    assert len(set(receiver.questions)) <= 2 * sum(map(len, DATA.splits.values()))
    assert run.results["language"] == stored.results["language"]
    assert main(["analyze", str(run.folder), "--causal"]) == 2
    assert "causal=False" in capsys.readouterr().err
    talking = GameConfig(**SMALL, exchanges=2)
    run = assess(*scripted_pair(talking), make_dataset(talking), causal=False, out=tmp_path / "two")
    assert "dialogue" not in load_run(run.folder).results
    assert main(["analyze", str(run.folder), "--causal"]) == 2
