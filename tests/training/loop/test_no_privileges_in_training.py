"""A user's game trains as a built-in one does, and a built-in game's fields are its settings."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest
from own_games import Asked, Diagonal

import hrg_env
from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.core.game_choice import BUILT_IN_GAMES
from hrg_env.policies import RandomReceiver, RandomSender
from hrg_training import assess, load_run, load_runs, sweep
from hrg_training.baselines import compare_receivers
from hrg_training.benchmark.suite import TaskSpec, load_suite
from hrg_training.cli import main
from hrg_training.report import write_report
from hrg_training.runs.conditions import conditions_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # nothing is learned in two steps

WORLD = {"attributes": 2, "values": 3, "samples_per_level": 2}
TINY = {"steps": 2, "hidden_size": 8, "progress": False}
FLAGS = [f"--{k.replace('_', '-')}={v}" for k, v in WORLD.items()] + ["--steps=2", "--workers=1"]


@pytest.mark.parametrize("name", list(BUILT_IN_GAMES))
def test_an_empty_subclass_of_a_built_in_game_trains_to_the_same_weights(name, train, same_weights):
    class Child(type(BUILT_IN_GAMES[name])):
        pass

    ours = train(GameConfig(game=name, **WORLD), preset="fast", steps=4)
    theirs = train(GameConfig(game=Child(), **WORLD), **asdict(ours.settings))
    assert same_weights(ours, theirs)
    for block in ("accuracy", "language", "deaf", "by_group"):
        assert ours.results.get(block) == theirs.results.get(block)


def test_a_users_game_with_a_built_in_name_gets_the_plain_preset(train):
    namesake = type("Namesake", (Asked,), {"name": "concept"})()
    assert train(GameConfig(game=namesake, **WORLD), steps=1).settings.temperature == 1.5


@pytest.mark.parametrize("stack", [False, True])
def test_parts_may_be_named_like_keywords(train, same_weights, stack):
    def game(first, second):
        parts = {first: "objects", second: "relevance"}
        return GameConfig(game=type("G", (Asked,), {"sender_sees": lambda *_: parts})(), **WORLD)

    options = {"preset": "fast", "steps": 2, "seeds": [0, 1], "stack": stack}
    odd, plain = (train(game(*names), **options) for names in (("class", "class_"), "ab"))
    assert same_weights(odd[1], plain[1])


@pytest.mark.usefixtures("no_workers")
def test_a_games_own_holdout_is_trained_stored_and_named(train, tmp_path):
    config = GameConfig(game=Diagonal(), **WORLD)
    train(config, out=tmp_path / "a")
    assert train(config, out=tmp_path / "a", resume=True, epochs=4).results["epochs"] == 4
    stored = load_run(tmp_path / "a")  # without the game's code
    assert stored.settings.holdout == "diagonal"
    assert (np.ptp(stored.data.test.objects, axis=1) == 0).all()
    zeros = Diagonal().reward(stored.data.test, np.zeros(len(stored.data.test), int))
    assert stored.results["deaf"]["saying 0"]["accuracy"]["test"] == zeros.mean()
    write_report(stored, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    for words in ("diagonal held out", "Novel diagonal", "By question", "By level and question"):
        assert words in page
    assert "A context is" not in page

    swept = sweep(config, {"holdout": ["diagonal", "objects"]}, workers=1, **TINY)
    assert [len(run.data.test) for run in swept] == [12, 8]
    assessed = assess(RandomSender(config), RandomReceiver(config), make_dataset(config))
    assert assessed.settings.holdout == "diagonal"
    with pytest.raises(InputError, match="holdout must be one of"):
        train(GameConfig(), holdout="diagonal")


def test_tuning_says_that_it_has_no_folds_for_a_games_own_holdout(train):
    members = {"holdouts": Diagonal.holdouts, "holdout_mask": Diagonal.holdout_mask}
    game = type("Child", (type(BUILT_IN_GAMES["hierarchical"]),), members)()
    config = GameConfig(game=game, distractors=2, **WORLD)
    with pytest.raises(InputError, match="'diagonal' is the game's own"):
        TaskSpec(game=config, holdout="diagonal", budget=10)
    with pytest.warns(UserWarning, match="none for the holdout 'diagonal'. The defaults stand in"):
        compare_receivers(train(config), ["ppmi"], trials=2, progress=False)


@dataclass(frozen=True)
class FirstFew(Asked):
    name = "first-few"

    near: float = field(default=0.5, metadata={"help": "the reward for a near miss"})
    asked: int = field(default=2, metadata={"help": "how many attributes are asked about"})

    def draw(self, config, objects, relevance, rng):
        drawn = super().draw(config, objects, relevance, rng)
        return {**drawn, "question": drawn["question"] % self.asked}

    def __setstate__(self, state):
        """A sweep's workers are new processes, in which the game must be built in too."""
        vars(self).update(state)
        BUILT_IN_GAMES.setdefault(self.name, type(self)())


@pytest.fixture
def fourth_game(monkeypatch):
    monkeypatch.setitem(BUILT_IN_GAMES, "first-few", FirstFew())


def test_a_built_in_games_fields_are_keywords(fourth_game):
    config = GameConfig(game="first-few", asked=1)
    assert config == GameConfig(game=FirstFew(asked=1))
    assert replace(config, near=0).game == FirstFew(near=0, asked=1)
    assert GameConfig(game="first-few", asked=2) == GameConfig(game="first-few")
    task = {"game": {"game": "first-few", "asked": 1}, "budget": 10}
    suite = load_suite({"name": "s", "seeds": [0], "trials": 1, "tasks": [task]})
    assert load_suite(suite.to_dict()).tasks[0].game == config
    assert hrg_env.env(game="first-few", asked=1).config == config
    with pytest.raises(InputError, match="asked does not apply to the concept game"):
        GameConfig(game="concept", asked=1)


@pytest.mark.usefixtures("no_workers")
def test_a_sweep_over_games_keeps_the_fields_of_each(fourth_game):
    first = GameConfig(game="first-few", asked=1, **WORLD)
    (run,) = sweep(first, {"game": [FirstFew(near=0.25)]}, workers=1, **TINY)
    assert run.game.game == FirstFew(near=0.25, asked=2)


def test_a_built_in_games_fields_are_flags(fourth_game, hrg_train):
    assert "the reward for a near miss (0.5)" in " ".join(hrg_train("--help")[1].split())
    assert hrg_train(*FLAGS, "--game=first-few", "--asked=1", "--out=a")[0] == 0
    stored = json.loads(Path("a/seed-0/config.json").read_text("utf-8"))["game"]
    assert (stored["game"], stored["asked"], stored["near"]) == ("first-few", 1, 0.5)
    assert hrg_train("--out=a", "--resume", "--seeds=1")[0] == 0
    assert hrg_train("--config=a/seed-0", "--out=b")[0] == 0
    runs = load_runs(["a"]) + load_runs(["b"])
    assert [run.data.train.question.max() for run in runs] == [0, 0, 0]
    assert [c.label for c in conditions_of(runs[:2])] == ["D(2,3) first-few, asked 1"]
    assert "cannot change asked from 1 to 2" in hrg_train("--out=a", "--resume", "--asked=2")[2]
    assert "asked does not apply to the hierarchical" in hrg_train(*FLAGS, "--asked=2")[2]

    vary = ["--vary", "asked", "1", "2"]
    assert main(["sweep", *FLAGS, "--game=first-few", *vary, "--out=c"]) == 0
    assert [run.data.train.question.max() for run in load_runs(["c"])] == [0, 1]
    assert main(["sweep", *FLAGS, *vary, "--out=d"]) != 0
