"""`say`, `pick` and `hrg talk`, and the words that they share with the report."""

import io
import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from own_games import Asked

from hrg_env import GameConfig, InputError, Rounds, evaluate, make_dataset
from hrg_env.policies import scripted_pair
from hrg_training import assess, load_run, train
from hrg_training.cli import main
from hrg_training.report.closing import phrase_lines
from hrg_training.report.language.examples import language_sections
from hrg_training.runs.conditions import conditions_of
from hrg_training.runs.wording import Wording

SMALL = {"attributes": 2, "values": 3, "samples_per_level": 6}
GAME = GameConfig(**SMALL, distractors=3)
TABLE = {"kind": ["sea lion", "cat", "cat", "owl", "owl"], "legs": [4, 4, 2, 2, 4]}
VECTORS = np.random.default_rng(0).normal(size=(30, 4)).astype(np.float32)
TINY = {"epochs": 2, "hidden_size": 8, "progress": False}


def scripted(game, **options):
    return assess(*scripted_pair(game), make_dataset(game, "none"), **options)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(GAME, out=tmp_path_factory.mktemp("talk"), senders=2, receivers=2, **TINY)


@pytest.mark.parametrize(
    "concept",
    [
        [2, -1, 1],
        np.array([2, -1, 1]),
        ("green", None, 1),
        ["2", "_", "1"],
        "green empty",
        ["Empty", "GREEN"],
        "colour=green fill=1",
        {"fill": "empty", "colour": 2},
    ],
)
def test_a_concept_has_many_spellings(concept):
    assert Wording(GameConfig()).read(concept).tolist() == [2, -1, 1]


@pytest.mark.parametrize(
    ("concept", "message"),
    [
        ("purple", "no word.*colour: red, blue, green, orange; shape: circle"),
        ({"color": "red"}, "choose from colour, shape, fill"),
        ({"colour": "circle"}, "choose from red, blue"),
        ("red blue", "two values"),
        ([0, 1], "each of the 3 attributes"),
        ([0, 1, 4], "fill must be at most 3"),
        ([-1, -1, -1], "at least one value"),
        ([0.5, 1, 1], "whole number|integer"),
        (3, "A concept is"),
    ],
)
def test_a_wrong_concept_is_refused(concept, message):
    with pytest.raises(InputError, match=message):
        Wording(GameConfig()).read(concept)


def test_words_of_a_table_and_of_a_large_world():
    words = Wording(GameConfig(objects=TABLE, distractors=1))
    assert words.text(words.read({"legs": 4, "kind": "sea lion"})) == "sea lion legs=4"
    assert words.text(words.read("sea lion")) == "sea lion"
    numbers = Wording(GameConfig(attributes=2, values=9))
    assert numbers.read(numbers.text([-1, 8])).tolist() == [-1, 8]
    with pytest.raises(InputError, match="attribute_1=8, attribute_2=8"):
        numbers.read("8")


def test_every_concept_is_read_as_it_is_printed():
    table = {
        "home range": ["sea", "Fresh water", "dark", "dark red"],
        "kind": ["lion", "sea lion", "red deer", "dark red"],
    }
    words = Wording(GameConfig(objects=table, distractors=1))
    for concept in list(product(range(-1, 4), repeat=2))[1:]:
        assert tuple(words.read(words.text(concept))) == concept
    assert words.text(words.read("red deer fresh water")) == "Fresh water red deer"
    assert words.text(words.read("_ sea lion")) == "sea lion"


def test_talk_takes_a_value_of_two_words_without_quotes(monkeypatch, capsys):
    run = scripted(GameConfig(objects=TABLE, distractors=1))
    monkeypatch.setattr("hrg_training.cli.talk.load_run", lambda _: run)
    said = " ".join(map(str, run.say({"kind": "sea lion", "legs": 4})))
    assert main(["talk", "RUN", "--concept", "sea", "lion", "legs=4"]) == 0
    assert capsys.readouterr().out == f"sea lion legs=4 → {said}\n"
    assert main(f"talk RUN --message {said} --candidate cat 2 --candidate sea lion 4".split()) == 0
    assert "→ sea lion legs=4 (picked" in capsys.readouterr().out


def test_a_sender_of_whole_objects_is_not_asked_about_less():
    run = train(GameConfig(game=Asked(), levels=[2], **SMALL), holdout="none", **TINY)
    with pytest.raises(InputError, match=r"never which attributes are relevant.*shape has none"):
        run.say("red")
    with pytest.raises(InputError, match=r"candidate: play it with run.policies\(\)"):
        run.pick(run.say("red circle"), ["red circle"])
    run = train(GameConfig(game="reconstruction", **SMALL), holdout="none", **TINY)
    with pytest.raises(InputError, match="hrg talk --message"):
        run.pick([1], ["red circle"])


@pytest.mark.parametrize("sender", [0, 1])
def test_say_is_the_commonest_message_over_the_instances(trained, sender):
    objects = [[1, shape] for shape in range(3)]
    candidates = [[each, [0, 0], [0, 1], [2, 0]] for each in objects]
    rounds = Rounds(GAME, objects, [[True, False]] * 3, candidates)
    counts = Counter(map(tuple, evaluate(*trained.policies(sender=sender), rounds).messages))
    said = trained.say("blue", sender=sender)
    assert counts[tuple(said + [0] * (2 - len(said)))] == max(counts.values())


@pytest.mark.parametrize("count", [1, 2, 4, 5, 9])
def test_pick_agrees_with_the_networks_scores_for_any_number(trained, count):
    objects = np.random.default_rng(count).permutation(list(product(range(3), repeat=2)))[:count]
    seen = torch.eye(3)[objects].flatten(1)[None]
    for message in ([1, 2], [7, 3], [5, 5]):
        scores = trained.receiver(torch.eye(GAME.num_symbols)[[*message, 0]][None], seen)
        assert trained.pick(message, objects) == scores[0, -1].argmax()


@pytest.mark.parametrize(
    "settings",
    [
        {**SMALL, "distractors": 3, "context": True, "noise": 0.3},
        {**SMALL, "distractors": 2, "pixels": True, "fixed_length": True},
        {"objects": TABLE, "distractors": 1},
    ],
    ids=["context", "pixels", "table"],
)
def test_a_scripted_pair_understands_itself(settings):
    run = scripted(GameConfig(**settings), causal=False)
    objects = np.unique(run.data.train.objects, axis=0)
    assert [run.pick(run.say(each), objects) for each in objects] == list(range(len(objects)))


def test_items_without_a_table_are_numbers():
    run = train(GameConfig(features=VECTORS, distractors=2), **TINY)
    row = int(run.data.train.objects[0, 0])
    assert run.say([row]) == [symbol for symbol in run.messages[0].tolist() if symbol]
    assert run.pick([1], [[3], [4]]) in (0, 1)
    assert len(phrase_lines(run)) == 6
    dictionaries, examples = language_sections(conditions_of(run))
    [reason] = dictionaries.blocks
    assert "no attributes" in reason
    assert [table.header[0] for table in examples.blocks[1].blocks] == ["Item"]


def test_stored_messages_answer_without_the_sender(tmp_path):
    live = scripted(GAME, out=tmp_path)
    opened = load_run(tmp_path)
    assert opened.say("red square") == live.say("red square")
    with pytest.raises(InputError, match="receiver_policy="):
        opened.pick([1], [[0, 0], [1, 1]])


@pytest.mark.parametrize(
    ("message", "candidates", "error"),
    [
        ([99], [[0, 0]], "at most 12"),
        ([1, 2, 3], [[0, 0]], "up to 2 symbols"),
        ([0, 1], [[0, 0]], "ends a message"),
        ("1 2", [[0, 0]], "list of symbols"),
        ([1], ["red"], "has no shape"),
        ([1], [], "at least one"),
    ],
)
def test_pick_refuses_what_the_game_lacks(trained, message, candidates, error):
    with pytest.raises(InputError, match=error):
        trained.pick(message, candidates)


@pytest.mark.parametrize(
    ("settings", "answer"),
    [
        ({"game": "reconstruction"}, "red"),
        (
            {"game": "concept", "game_size": 3, "distractor_sampling": "rival"},
            "yes to 3 of 9 objects of the world, all red: red circle, red square, red triangle",
        ),
    ],
)
def test_other_games_give_their_own_answer(settings, answer, monkeypatch, capsys):
    run = scripted(GameConfig(**SMALL, **settings))
    said = list(map(str, run.say("red")))
    with pytest.raises(InputError, match="picks no single candidate"):
        run.pick([1], [[0, 0]])
    monkeypatch.setattr("hrg_training.cli.talk.load_run", lambda _: run)
    assert main(["talk", "scripted", "--message", *said]) == 0
    assert capsys.readouterr().out == f"{' '.join(said)} → {answer}\n"
    headers = [t.header for t in language_sections(conditions_of(run))[1].blocks[1].blocks]
    assert ("Object" in headers[0]) == (settings["game"] == "reconstruction")


def test_talk_asks_in_a_loop_and_survives_a_wrong_word(trained, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("purple\nsquare red\n1 2\n"))
    flags = ["--sender=1", "--receiver=1", "--candidate", "red", "circle", "--candidate", "1", "1"]
    assert main(["talk", str(trained.folder), *flags]) == 0
    out, err = capsys.readouterr()
    said = " ".join(map(str, trained.say([0, 1], sender=1))) or "(silence)"
    picked = ["red circle", "blue square"][trained.pick([1, 2], [[0, 0], [1, 1]], receiver=1)]
    assert out == f"red square → {said}\n1 2 → {picked} (picked among your 2 candidates)\n"
    assert "'purple' is no word" in err
    assert main(["talk", str(trained.folder), "--concept", "red", "--sender", "2"]) == 2


def test_the_closing_lines_and_the_language_file_use_the_worlds_words(tmp_path, capsys):
    run = scripted(GAME, out=tmp_path)
    assert phrase_lines(run)[1:4] == [
        f"  {words} → {' '.join(map(str, run.say(words)))}"
        for words in ("red", "circle", "red circle")
    ]
    assert main(["analyze", str(run.folder / "language.csv"), "--dictionary", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["dictionary"]["names"]["attributes"] == ["colour", "shape"]
    assert result["dictionary"]["names"]["values"][1]["2"] == "triangle"
    assert result["nmi"] == run.results["language"]["nmi"]
