"""A table's names and words, in talk and in the exported language."""

import json

import numpy as np
import pytest

from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_training import load_run
from hrg_training.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::hrg_env.inputs.table_reader.LeftOutWarning")

ROWS = [
    ("cat", "fur", "land", "meat"),
    ("dog", "fur", "land", "meat"),
    ("cow", "fur", "land", "plants"),
    ("sea lion", "fur", "water", "meat"),
    ("hen", "feathers", "land", "plants"),
    ("bass", "feathers", "water", "meat"),
    ("bass", "scales", "water", "meat"),
    ("land", "scales", "land", "meat"),
    ("swan", "feathers", "water", "plants"),
]


def animals(rows=ROWS, **settings):
    columns = dict(zip(("name", "covering", "home", "diet"), zip(*rows, strict=True), strict=True))
    return GameConfig(objects=columns, distractors=3, **settings)


@pytest.fixture(scope="module")
def run(train, tmp_path_factory):
    out = tmp_path_factory.mktemp("animals")
    train(animals(), preset="fast", hidden_size=32, steps=80, holdout="none", out=out)
    return load_run(out)


def test_a_name_stands_for_its_row_in_a_stored_run(run):
    for name, *values in ROWS[:5]:
        expected = run._wording.read(values).tolist()
        for typed in (name, name.upper(), f"name={name}", {"name": name}):
            assert run._wording.read(typed).tolist() == expected
        assert run.say(name) == run.say(values)
    assert run.say("cow") != run.say("sea lion")
    for number, name in enumerate(names := ["cow", "sea lion", "swan"]):
        assert run.pick(run.say(name), names) == number


def test_a_value_comes_before_a_name_except_among_candidates(run):
    assert run._wording.read("land").tolist() == [-1, 0, -1]
    assert run._wording.read("name=land").tolist() == [2, 0, 0]
    assert run._wording.read_objects(["land"]).tolist() == [[2, 0, 0]]


def test_namesakes_and_unknown_names_are_refused(run):
    with pytest.raises(InputError, match=r"several objects.*feathers water meat; scales water"):
        run.say("bass")
    with pytest.raises(InputError, match=r"'yak' is no word.*name: cat, dog"):
        run.say("yak")


def test_talk_reads_and_writes_names(run, capsys):
    assert main(["talk", str(run.folder), "--concept", "dog"]) == 0
    assert capsys.readouterr().out.startswith("cat / dog (fur land meat) → ")
    candidates = ["--candidate", "cow", "--candidate", "sea", "lion"]
    message = map(str, run.say("sea lion"))
    assert main(["talk", str(run.folder), "--message", *message, *candidates]) == 0
    assert "→ sea lion (fur water meat) (picked" in capsys.readouterr().out


def test_names_do_not_change_the_world(run):
    renamed = animals([(f"a {name}", *values) for name, *values in ROWS])
    assert renamed == run.game
    assert "7 swan" in json.dumps(run.config["game"]["objects"]["names"])


def test_agents_play_in_a_table_with_other_rows_but_not_with_other_words(run):
    fewer = make_dataset(animals(ROWS[:-1]), "none").train
    assert evaluate(*run.policies(), fewer).accuracy > 0.8
    other = [(name, covering.replace("fur", "hair"), *rest) for name, covering, *rest in ROWS]
    with pytest.raises(InputError, match="'fur' among the values of covering"):
        evaluate(*run.policies(), make_dataset(animals(other), "none").train)


def test_agents_play_with_other_features_of_the_same_shape(train):
    vectors = np.random.default_rng(0).normal(size=(12, 5))

    def rounds(features):
        return make_dataset(GameConfig(features=features, distractors=2), "none").train

    run = train(GameConfig(features=vectors, distractors=2), holdout="none", epochs=1)
    assert len(evaluate(*run.policies(), rounds(vectors[:9])).choices) == len(rounds(vectors[:9]))
    with pytest.raises(InputError, match=r"features of shape \(5,\), but the game's have \(4,\)"):
        evaluate(*run.policies(), rounds(vectors[:, :4]))
