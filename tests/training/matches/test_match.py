"""Matches between scripted players and small functions."""

import csv
import json
import re
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from own_games import Asked, Shades

from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.policies import RandomSender
from hrg_training import assess, load_run
from hrg_training import play_match as _play_match

pytestmark = pytest.mark.filterwarnings("error")

FIVE = GameConfig(distractors=4, distractor_sampling="symmetric")
ASKING = {"game": "task-and-talk", "exchanges": 2, "first_speaker": "receiver", "max_length": 1}
GAMES = {
    "hierarchical": {},
    "reconstruction": {"game": "reconstruction"},
    "concept": {"game": "concept", "game_size": 20, "samples_per_level": 1},
    "task-and-talk": {"game": "task-and-talk"},
    "asking": {**ASKING, "fixed_length": True},
    "repeating": {"exchanges": 2},
}


def play_match(sender, receiver, game=FIVE, rounds=8, test_rounds=8, **options):
    options |= {"rounds": rounds, "test_rounds": test_rounds, "progress": False}
    return _play_match(sender, receiver, game, **options)


def counting(prompt):
    """A receiver that counts which words went with which values."""
    pairs = Counter()
    for target, message in re.findall(r"^target: (.*) \| message: (.*) \|", prompt, re.M):
        pairs.update((word, value) for word in message.split() for value in target.split())
    heard = re.search(r"^message: (.*)", prompt, re.M)[1].split()
    candidates = dict(re.findall(r"^(\d+)\. (.*)", prompt, re.M))
    return max(
        candidates, key=lambda n: sum(pairs[w, v] for w in heard for v in candidates[n].split())
    )


def matching(prompt):
    """A receiver of the world's words."""
    heard = set(re.search(r"^message: (.*)", prompt, re.M)[1].split())
    candidates = dict(re.findall(r"^(\d+)\. (.*)", prompt, re.M))
    return max(candidates, key=lambda number: len(heard & set(candidates[number].split())))


def recorded(player, prompts):
    def recording(prompt):
        prompts.append(prompt)
        return player(prompt)

    return recording


def first_word(prompt):
    return re.search(r"list: ([^,]*)", prompt)[1]


def memory_of(prompt):
    return [line for line in prompt.splitlines() if " | reward: " in line]


@pytest.mark.parametrize("language", ["words", "invented"])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_scripted_players_always_win(game, language, tmp_path):
    run = play_match("scripted", "scripted", GameConfig(**game), language=language, out=tmp_path)
    assert run.results["accuracy"] == {"train": 1, "test": 1}
    assert max(run.results["shuffled_accuracy"].values()) < 0.9
    assert run.results["invalid_share"] == {"sender": 0, "receiver": 0}
    assert ("shuffled_reply_accuracy" in run.results) == ("exchanges" in game)
    assert (loaded := load_run(tmp_path)).results == run.results
    assert np.array_equal(loaded.messages, run.messages)


def test_in_words_a_scripted_pair_says_what_it_means(tmp_path):
    play_match("scripted", "scripted", GameConfig(**ASKING), language="words", out=tmp_path)
    for row in csv.DictReader((tmp_path / "seed-0/transcript.csv").read_text().splitlines()):
        assert row["reply"] in row["view"] or row["turn"] == "5"


def test_counting_words_learns_the_language_only_with_a_memory():
    sizes = {"rounds": 60, "test_rounds": 100}
    learned, without = (play_match("scripted", counting, memory=m, **sizes) for m in ("auto", None))
    assert learned.results["accuracy"]["test"] >= 0.9
    assert learned.results["shuffled_accuracy"]["test"] < 0.4
    assert learned.results["gap_interval"]["test"][0] > 0
    assert learned.results["warnings"] == []
    curve = [line["train_accuracy"] for line in learned.metrics]
    assert curve[0] < 0.7 < curve[-1]
    assert np.mean(curve) == pytest.approx(learned.results["accuracy"]["train"])
    assert without.results["accuracy"]["test"] == pytest.approx(0.2, abs=0.1)
    assert "not shown" in without.results["warnings"][0]


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
def test_no_test_object_enters_a_memory_and_the_test_leaves_it_frozen(game):
    config, to_sender, to_receiver = (
        GameConfig(game=game, context=True, samples_per_level=2),
        [],
        [],
    )
    players = recorded(first_word, to_sender), recorded(lambda prompt: "1", to_receiver)
    run = play_match(*players, config, rounds=30, test_rounds=30)
    names = [
        ["red", "blue", "green", "orange"],
        ["circle", "square", "triangle", "star"],
        ["solid", "empty", "striped", "dotted"],
    ]
    held_out = make_dataset(config, "unseen").test.objects.tolist()
    held_out = {" ".join(map(list.__getitem__, names, each)) for each in held_out}
    assert len(held_out) == 13
    assert {" ".join(map(list.__getitem__, names, o)) for o in run.data.test.objects} <= held_out
    for prompts, tests in (to_sender, 30), (to_receiver, 60):
        [memory] = {"\n".join(memory_of(prompt)) for prompt in prompts[-tests:]}
        assert memory.count("\n") > 10
        assert not any(
            each in prompt for each in held_out for prompt in [memory, *prompts[:-tests]]
        )


def test_the_kinds_of_memory():
    def last_memory(memory):
        prompts, game = [], GameConfig(attributes=2, levels=[2])
        play_match("scripted", recorded(lambda prompt: "1", prompts), game, 40, 1, memory=memory)
        return memory_of(prompts[-1])

    everything = last_memory(100)
    assert (len(everything), last_memory(3), last_memory("none")) == (40, everything[-3:], [])
    latest = {line.split(" | ")[0]: line for line in everything}
    assert sorted(last_memory("lexicon")) == sorted(latest.values())


def test_the_feedback_takes_off_the_cost_of_the_words():
    prompts, game = [], GameConfig(levels=[3], symbol_cost=0.1)
    run = play_match("scripted", recorded(matching, prompts), game, language="words", memory=8)
    assert {line.split("reward: ")[1] for line in memory_of(prompts[-1])} == {"0.7"}
    assert run.results["accuracy"]["train"] == 1


def test_a_feedback_rounds_control_does_not_know_its_answer():
    prompts = []
    play_match("scripted", recorded(counting, prompts), rounds=6, test_rounds=0, memory=100)
    assert [len(memory_of(prompt)) for prompt in prompts] == [*range(6), *range(6)]


@pytest.mark.parametrize("game", [{}, ASKING], ids=["one message", "dialogue"])
def test_the_calls_are_announced(game, capsys):
    run = _play_match("scripted", "scripted", GameConfig(**game), rounds=3, test_rounds=7)
    calls = {"sender": 50, "receiver": 70} if game else {"sender": 10, "receiver": 20}
    assert run.results["calls"] == calls
    assert (
        "asked {sender} times and the receiver {receiver} ".format_map(calls)
        in capsys.readouterr().err
    )


def test_a_scoring_receiver_is_called_once_for_all_candidates():
    class Scorer:
        calls = 0

        def __call__(self, prompt):
            raise AssertionError

        def score(self, prompts, continuation):
            self.calls += 1
            return [sum(word in each for word in continuation.split()) for each in prompts]

    run = play_match("scripted", scorer := Scorer(), language="words")
    assert (run.results["accuracy"]["test"], scorer.calls) == (1, 32)
    concept = GameConfig(**GAMES["concept"], distractor_sampling="rival")
    assert (
        play_match("scripted", scorer, concept, language="words").results["accuracy"]["test"] == 1
    )
    scorer.score = lambda prompts, continuation: [0] * len(prompts)
    assert min(
        play_match("scripted", scorer, test_rounds=50).results["by_position"]["test"]["picks"]
    )
    scorer.score = lambda prompts, continuation: [float("nan")] * len(prompts)
    with pytest.raises(InputError, match="log-probability"):
        play_match("scripted", scorer)


def test_a_favourite_position_shows():
    run = play_match("scripted", lambda prompt: "2", rounds=0, test_rounds=40)
    assert run.results["by_position"]["test"] == {
        "rounds": np.bincount(run.data.test.targets).tolist(),
        "accuracy": [0, 1, 0, 0, 0],
        "picks": [0, 40, 0, 0, 0],
    }
    assert list(run.results["accuracy"]) == [run.results["language"]["split"]] == ["test"]


def test_an_invalid_reply_is_retried_with_its_reason():
    def second_time(prompt):
        return matching(prompt) if "'eh' is not allowed" in prompt else "eh"

    results = play_match("scripted", second_time, language="words").results
    assert (results["accuracy"]["test"], results["invalid_share"]["receiver"]) == (1, 0.5)
    results = play_match("scripted", second_time, language="words", retries=0).results
    assert (results["accuracy"]["test"], results["lost_share"]["test"]) == (0, 1)


def test_a_lost_round_earns_no_partial_credit():
    results = play_match("scripted", lambda prompt: "eh", GameConfig(**GAMES["concept"])).results
    assert results["accuracy"] == results["shuffled_accuracy"] == {"train": 0, "test": 0}
    assert {row["accuracy"].get("test", 0) for row in results["by_group"]["context"]} == {0}
    assert results["valid_accuracy"] == {"train": None, "test": None}


@pytest.mark.parametrize("exchanges", [1, 2])
def test_a_senders_invalid_replies_open_no_gap(exchanges):
    """Without communication, the control must lose as many rounds as play does."""

    class AlwaysRight(Asked):
        def reward(self, rounds, answers):
            return np.ones(len(rounds))

    def sender(prompt):
        return "eh" if "object: red" in prompt and "message: " not in prompt else first_word(prompt)

    def receiver(prompt):
        return first_word(prompt) if prompt.endswith("reply:") else "0"

    game = GameConfig(game=AlwaysRight(), exchanges=exchanges)
    run = play_match(sender, receiver, game, rounds=40, memory="none")
    valid = np.mean(run.data.train.objects[:, 0] != 0)
    assert 0 < valid < 1
    assert run.results["accuracy"]["train"] == run.results["shuffled_accuracy"]["train"] == valid
    assert run.results["valid_accuracy"]["train"] == 1
    assert f"lost {1 - valid:.1%} of the rounds with feedback" in run.results["warnings"][-1]


def test_independent_rounds_go_out_at_once():
    together = threading.Barrier(4, timeout=20)

    def waiting(prompt):
        together.wait()
        return matching(prompt)

    run = play_match("scripted", waiting, language="words", concurrency=4)
    assert run.results == play_match("scripted", matching, language="words").results


@pytest.mark.parametrize("stop", [0, 3, 12, 20, 31])
def test_a_stopped_match_goes_on_without_repeating_a_call(stop, tmp_path):
    game, whole, parts = GameConfig(distractors=4, noise=0.3), [], []
    expected = play_match("scripted", recorded(counting, whole), game)

    def stopping(prompt):
        if len(parts) > stop:
            raise KeyboardInterrupt
        return counting(prompt)

    with pytest.raises(KeyboardInterrupt):
        play_match("scripted", recorded(stopping, parts), game, out=tmp_path)
    with (tmp_path / "seed-0/calls.jsonl").open("a") as file:
        file.write('{"split": "tr')
    with pytest.raises(InputError, match="began this match"):
        load_run(tmp_path)
    parts.pop()
    run = play_match("scripted", recorded(counting, parts), game, out=tmp_path)
    assert (parts, run.results) == (whole, expected.results)
    assert "clean_accuracy" not in run.results
    lines = (tmp_path / "seed-0/calls.jsonl").read_text().splitlines()
    assert [
        call["prompt"] for call in map(json.loads, lines) if call["role"] == "receiver"
    ] == whole


def test_no_stored_match_is_lost_unasked(tmp_path, train):
    def retry(prompt, reason):
        return prompt

    options = {"out": tmp_path, "templates": {"receiver": lambda view, **_: view, "retry": retry}}
    run = play_match("scripted", counting, **options)
    before = {file: file.read_bytes() for file in tmp_path.glob("*/*")}
    with pytest.raises(InputError, match="already holds this match"):
        play_match("scripted", counting, **options)
    assert play_match("scripted", counting, resume=True, **options).results == run.results
    assert before == {file: file.read_bytes() for file in tmp_path.glob("*/*")}
    (tmp_path / "seed-0/results.json").unlink()
    calls = (tmp_path / "seed-0/calls.jsonl").read_bytes()
    changed = {"receiver": lambda view, **_: view + "!", "retry": retry}
    attempts = {
        "another receiver": lambda: play_match("scripted", matching, **options),
        "another memory": lambda: play_match("scripted", counting, memory=3, **options),
        "another distractors": lambda: play_match("scripted", counting, GameConfig(), **options),
        "another name": lambda: play_match("scripted", counting, name="new", **options),
        "is not the one": lambda: play_match("scripted", counting, out=tmp_path, templates=changed),
        "holds a match:": lambda: train(out=tmp_path),
        "only hrg play": lambda: train(out=tmp_path, resume=True),
        "holds a match": lambda: assess(print, print, make_dataset(FIVE), out=tmp_path),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(InputError, match=cause):
            attempt()
    assert (tmp_path / "seed-0/calls.jsonl").read_bytes() == calls
    play_match("scripted", "scripted", out=tmp_path, overwrite=True)
    assert (tmp_path / "seed-0/calls.jsonl").read_text().count("\n") == 48


def test_a_players_arguments_tell_it_apart_and_are_not_stored(tmp_path):
    def keyed(prompt, key):
        return "1"

    runs = [
        play_match("scripted", partial(keyed, key=key), out=tmp_path / key[0])
        for key in ("a-secret", "b-secret")
    ]
    assert runs[0].condition != runs[1].condition
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.glob("*/*/*"))


def test_a_trained_pair_plays_as_it_does_without_words(train, tmp_path):
    trained = train(out=tmp_path / "pair", holdout="unseen", seed=3)
    run = play_match(str(tmp_path / "pair"), trained, None, rounds=20)
    played = evaluate(*trained.policies(), run.data.train)
    assert np.array_equal(run.messages, played.messages)
    assert run.results["accuracy"]["train"] == played.accuracy
    assert run.name == "run pair to run pair"
    assert not any("test objects" in warning for warning in run.results["warnings"])
    seen_all = play_match(train(holdout="none"), trained, None)
    assert "test objects" in seen_all.results["warnings"][-1]
    with pytest.raises(InputError, match="invented language"):
        play_match(trained, "scripted", None, language="words")
    with pytest.raises(InputError, match="is for D"):
        play_match(trained, "scripted", GameConfig(attributes=4))


def test_a_policy_and_a_data_set_and_a_game_of_ones_own(tmp_path):
    game = GameConfig(game=Shades())
    data = make_dataset(game, lambda rounds: rounds.shade[:, 0] > 0.8)
    run = play_match(RandomSender(game), lambda prompt: "2", data, out=tmp_path)
    assert run.results["accuracy"]["test"] == np.mean(run.data.test.shade[:, 1] <= 0.5)
    assert load_run(tmp_path).results == run.results


@pytest.mark.parametrize(
    ("receiver", "options", "cause"),
    [
        ("oracle", {}, "none of those"),
        ("hf:", {}, "none of those"),
        ("nowhere.py:f", {}, "does not exist"),
        ("api:model", {}, "no default"),
        ("api:model", {"base_url": "localhost:1"}, "no default"),
        (3, {}, "must be a function"),
        (Path, {}, "give an instance"),
        (lambda: "1", {}, "must take one argument"),
        (len, {}, "reply with a string"),
        ("scripted", {"memory": "notebook"}, "memory must be"),
        ("scripted", {"memory": -1}, "at least 0"),
        ("scripted", {"rounds": 0, "test_rounds": 0}, "nothing to play"),
        ("scripted", {"rounds": 10**9}, "at most 10,000"),
        ("scripted", {"temperature": 1}, "only to an api: or hf: seat"),
        ("scripted", {"noise": 0.1}, "belongs to the game"),
        ("scripted", {"round": 3}, "setting of a match"),
        ("scripted", {"holdout": "other"}, "holdout must be"),
        ("scripted", {"game": GameConfig(features=np.eye(30))}, "in words"),
    ],
)
def test_refusals(receiver, options, cause):
    with pytest.raises(InputError, match=cause):
        play_match("scripted" if "game" not in options else str, receiver, **options)
