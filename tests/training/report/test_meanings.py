"""A game's own meanings: in its scores, files and pages, and the warning where they are unseen."""

import csv
import json
import warnings

import numpy as np
import pytest
from gymnasium.spaces import MultiDiscrete
from own_games import Asked

from hrg_env import GameConfig, InputError, check_game, make_dataset, split_observation
from hrg_env.core.meanings import meanings_of, unseen_meanings
from hrg_env.games import Game
from hrg_training import assess, load_run, train
from hrg_training.cli import main
from hrg_training.report.closing import phrase_lines

UNSEEN = "The sender cannot see the meanings"


class Cards(Game):
    """The sender sees two cards, which have nothing to do with the round's concept."""

    def columns(self, config):
        return {"cards": MultiDiscrete([5, 5])}

    def draw(self, config, objects, relevance, rng):
        return {"cards": rng.integers(5, size=(len(objects), 2))}

    def sender_sees(self, config):
        return {"cards": "cards"}

    def answer_space(self, config):
        return MultiDiscrete([5, 5])

    def solution(self, rounds):
        return rounds.cards


class NamedCards(Cards):
    def meanings(self, rounds):
        return rounds.cards


class Jokers(Cards):
    """A second card of 0 is irrelevant."""

    def meanings(self, rounds):
        return rounds.cards - [0, 1]


class Blind(Asked):
    meanings = Game.meanings


def perfect_run(game, out=None, **world):
    config = GameConfig(game=game, vocab_size=11, max_length=2, **world)

    def sender(observations, rng):
        seen = split_observation(config, observations, "sender")
        symbols = seen["cards"].reshape(-1, 2, 5).argmax(axis=2) + np.array([1, 6])
        return np.where(seen["message"].any(axis=(1, 2)), symbols[:, 1], symbols[:, 0])

    def receiver(observations, rng):
        said = split_observation(config, observations, "receiver")["message"].argmax(axis=2)
        return (said - 1) % 5

    return assess(sender, receiver, make_dataset(config), out=out)


@pytest.mark.parametrize("world", [{}, {"features": np.eye(40)}], ids=["values", "features"])
def test_a_stored_run_is_scored_against_its_meanings_without_the_game(tmp_path, capsys, world):
    run = perfect_run(NamedCards(), tmp_path, **world)
    assert run.results["warnings"] == []
    stored = load_run(tmp_path)
    assert stored.meanings.tolist() == run.data.train.cards.tolist()
    languages = [stored.results["language"]]
    for source in run.folder, run.folder / "language.csv":
        assert main(["analyze", str(source), "--json", "--dictionary"]) == 0
        languages.append(found := json.loads(capsys.readouterr().out))
        assert found["dictionary"]["names"]["attributes"] == ["meaning_1", "meaning_2"]
        meant = {m["symbol"]: (m["attribute"], m["value"]) for m in found["dictionary"]["meanings"]}
        assert meant == {symbol: divmod(symbol - 1, 5) for symbol in range(1, 11)}
    for language in languages:
        assert (language["nmi"], language["topsim_distinct"]) == pytest.approx((1, 1))
    assert "  meaning_1=0 meaning_2=0 → 1 6" in phrase_lines(stored)


@pytest.mark.usefixtures("blank_charts")
def test_the_report_has_the_levels_and_words_of_the_meanings(tmp_path):
    run = perfect_run(Jokers(), tmp_path / "run", levels=[3])
    assert load_run(run.folder).meanings.tolist() == (run.data.train.cards - [0, 1]).tolist()
    page, table = tmp_path / "page.html", tmp_path / "runs.csv"
    assert main(["report", str(run.folder), "--out", str(page), "--csv", str(table)]) == 0
    for text in "meaning_2 = 3", "Meanings and their messages", "The same scores within each level":
        assert text in page.read_text("utf-8")
    [row] = csv.DictReader(table.read_text().splitlines())
    assert float(row["nmi"]) == pytest.approx(1)


def test_whole_objects_keep_the_worlds_words_in_training(tmp_path):
    game = GameConfig(game=Asked(), attributes=2, values=3)
    run = train(game, steps=5, senders=2, analyze_every=1, out=tmp_path, progress=False)
    assert (run.folder / "language.csv").read_text().startswith("attribute_1,attribute_2,message")
    assert load_run(tmp_path).meanings.tolist() == run.data.train.objects.tolist()
    # A greedy sender says one thing for each object, but not for each concept.
    for language in (
        run.results["language"],
        run.metrics[0],
        *run.results["population"]["languages"],
    ):
        assert language["consistency"] == pytest.approx(1)
    assert "meaning_1" not in "".join(phrase_lines(run))


def test_the_run_warns_once_and_so_does_one_stored_without_the_warning(tmp_path):
    run = perfect_run(Cards(), tmp_path)
    [warning] = run.results["warnings"]
    assert warning.startswith(UNSEEN)
    assert load_run(tmp_path)._warnings == [warning]
    (run.folder / "results.json").write_text(json.dumps(run.results | {"warnings": []}))
    assert load_run(tmp_path)._warnings == [warning]


def test_faulty_meanings_are_refused_before_training():
    class Flat(Cards):
        def meanings(self, rounds):
            return rounds.cards[:, 0]

    epochs = []
    with pytest.raises(InputError, match="The meanings of Flat must have shape"):
        train(GameConfig(game=Flat()), steps=2, progress=False, callback=epochs.append)
    assert epochs == []


def test_a_stored_game_does_not_pass_the_concepts_off_as_its_meanings(tmp_path):
    perfect_run(NamedCards(), tmp_path)
    with pytest.raises(InputError, match="hand it in again"):
        meanings_of(load_run(tmp_path).data.validation)


@pytest.mark.parametrize(
    "settings",
    [
        {"game": Cards()},
        {"game": Blind()},
        {"game": Blind(), "attributes": 8, "values": 10},  # no object is dealt twice
        {"game": Blind(), "attributes": 2, "pixels": True},
        {"game": "concept", "game_size": 2},
    ],
    ids=["column", "relevance", "large", "pixels", "few targets"],
)
def test_the_checker_warns_of_unseen_meanings(settings):
    with warnings.catch_warnings(record=True, action="always") as caught:
        check_game(GameConfig(**settings))
    assert sum(str(warning.message).startswith(UNSEEN) for warning in caught) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"game": "hierarchical"},
        {"game": "reconstruction"},
        {"game": "concept"},
        {"game": "concept", "values": 2},
        {"game": Blind(), "levels": [3]},
        {"attributes": 2, "pixels": True},
        {"features": np.eye(30)},
    ],
    ids=["hierarchical", "reconstruction", "concept", "bits", "whole", "pixels", "features"],
)
def test_meanings_that_are_seen_get_no_warning(settings):
    rounds = make_dataset(GameConfig(**settings)).train
    assert unseen_meanings(rounds, meanings_of(rounds)) is None
