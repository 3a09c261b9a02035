"""Training a dialogue: what the run reports, stores and refuses."""

from dataclasses import replace

import numpy as np
import pytest
from own_games import Asked

from hrg_agents import FeedforwardReceiver, FeedforwardSender, gumbel_noise, play, relaxed
from hrg_env import GameConfig, InputError, evaluate, make_dataset
from hrg_env.policies import ScriptedReceiver, ScriptedSender
from hrg_training import assess, load_run, sweep
from hrg_training.cli import main
from hrg_training.report.score_tables import sweep_table
from hrg_training.runs.results.languages import joined, language_block
from hrg_training.runs.results.reply_facts import Fact, said_when

ASKING = GameConfig(
    game="task-and-talk",
    exchanges=2,
    first_speaker="receiver",
    max_length=1,
    fixed_length=True,
    vocab_size=4,
    reply_vocab_size=3,
)
SMALL = {"attributes": 2, "values": 3, "samples_per_level": 3, "exchanges": 2}
QUICK = {"preset": "fast", "steps": 2}


def scripted(game):
    return ScriptedSender(game), ScriptedReceiver(game)


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """The scripted players of Task and Talk, whose questions name the task's attributes in turn."""
    return assess(*scripted(ASKING), make_dataset(ASKING), out=tmp_path_factory.mktemp("asked"))


def test_scripted_questions_are_found_to_matter(asked):
    results = asked.results
    assert results["accuracy"]["validation"] == 1
    # Of another round's six tasks, one is right, three need two equal values, and two need three.
    by_hand = 1 / 6 + 3 / 6 * (1 / 4) + 2 / 6 * (1 / 16)
    assert results["shuffled_reply_accuracy"]["train"] == pytest.approx(by_hand, abs=0.04)
    assert results["reply_gap_interval"]["validation"][0] > 0.5
    turns = results["dialogue"]["turns"]
    assert [turn["speaker"] for turn in turns] == ["receiver", "sender"] * 2
    assert all(turn["control"] == {"changed": 0, "accuracy": 1} for turn in turns)
    assert turns[0]["changed"] == pytest.approx(2 / 3 * 3 / 4, abs=0.07)
    assert turns[3]["accuracy"] == pytest.approx(1 / 4, abs=0.07)
    assert not results["warnings"]


def test_the_dictionary_says_what_each_reply_asks_for(asked):
    for index, turn in enumerate(asked.results["dialogue"]["replies"]):
        assert len(turn["by_reply"]) == 3
        for attribute, entry in enumerate(turn["by_reply"]):
            assert entry["reply"] == [attribute]
            assert entry["said_when"] == f"task[{index}] = {attribute}"
            assert entry["asks_for"] == [asked._wording.attributes[attribute]]


def test_a_rule_for_a_reply_takes_two_facts_if_need_be_and_luck_gives_none():
    rng = np.random.default_rng(0)
    a, b, c = (Fact(name, rng.integers(2, size=600), {1: "yes"}) for name in "abc")
    assert said_when([a, b, c], b.values == 1) == "b = yes"
    assert said_when([a, b, c], a.values != c.values) == "(a, c) = (0, yes) or (yes, 0)"
    for share in (0.01, 0.5, 0.97, 1):
        assert said_when([a, b, c], rng.random(600) < share) is None


def test_transcripts_are_stored(asked):
    run = load_run(asked.folder)
    for index in (0, 7, len(run.data.train) - 1):
        task, values = run.data.train.tasks[index], run.data.train.objects[index]
        by_hand = [[task[0]], [values[task[0]]], [task[1]], [values[task[1]]]]
        assert [list(turn.said) for turn in run.transcript(index)] == by_hand


def test_replies_that_nobody_heeds_get_a_warning_and_ask_for_nothing():
    game = GameConfig(attributes=2, values=3, exchanges=2, reply_vocab_size=2, samples_per_level=40)
    sender, receiver = scripted(game)  # each message has room for the whole concept

    def tossing_coins(observations, rng):
        actions = receiver(observations, rng)
        actions[:, 0] = rng.integers(2, size=len(actions))
        return actions

    results = assess(sender, tossing_coins, make_dataset(game)).results
    assert (
        results["accuracy"]["validation"] == results["shuffled_reply_accuracy"]["validation"] == 1
    )
    assert any("replies seem to be ignored" in warning for warning in results["warnings"])
    entries = results["dialogue"]["replies"][0]["by_reply"]
    assert [(entry["said_when"], entry["asks_for"]) for entry in entries] == [(None, [])] * 2


def test_messages_are_joined_without_padding_and_silence_changes_no_score():
    game = GameConfig(attributes=3, values=3, vocab_size=10, exchanges=3, max_length=2)
    said = np.array([[1, 0, 2, 3, 0, 0], [0, 0, 0, 0, 4, 0], [5, 6, 0, 7, 0, 0]])
    by_hand = [[1, 10, 2, 3], [10, 10, 4, 0], [5, 6, 0, 0]]
    assert joined(game, said).tolist() == [[*row, 0, 0, 0, 0] for row in by_hand]

    alone = make_dataset(GameConfig(attributes=3, values=3)).train
    messages = ScriptedSender(alone.config, "implicit").messages(alone.concepts)
    twice = make_dataset(replace(alone.config, exchanges=2)).train
    expected = language_block(alone, messages)
    found = language_block(twice, np.pad(messages, [(0, 0), (0, 3)]))
    for name in ("nmi", "topsim_distinct", "posdis", "bosdis", "message_length"):
        assert found[name] == pytest.approx(expected[name])


def test_the_report_and_talk_show_whole_conversations(asked, train, tmp_path, capsys):
    assert main(["report", str(asked.folder), "--out", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    for text in ("4. Message", "Asks for", "task[1] = 2", "Shuffled turn", "replies shuffled"):
        assert text in page
    run = train(GameConfig(**SMALL), **QUICK, out=tmp_path / "run")
    capsys.readouterr()
    assert main(["talk", str(run.folder), "--concept", "1", "_"]) == 0
    assert capsys.readouterr().out.count("reply") == 3
    assert main(["analyze", str(run.folder)]) == 0
    with pytest.raises(InputError, match="hold a dialogue"):
        run.say([1, 1])


CASES = {
    "one-way": ({"reply_length": 0, "noise": 0.1}, {"cell": "gru"}),
    "concept": ({"game": "concept", "reply_length": 2}, {"cell": "transformer"}),
    "own game": ({"game": Asked(), "erasure": 0.2}, {"algorithm": "reinforce"}),
    "rewards": ({"game": "reconstruction"}, {"algorithm": "reinforce", "reward_only": True}),
    "pixels": ({"pixels": True, "first_speaker": "receiver", "symbol_cost": 0.1}, {}),
    "population": ({"erasure": 0.2}, {"senders": 2, "receivers": 2}),
    "generations": ({}, {"generations": 2, "new_learner": "both", "imitation_steps": 1}),
    "the paper's": ({"frequencies": "zipf"}, {"preset": "paper"}),
    "erasure alone": ({"exchanges": 1, "erasure": 0.3}, {}),
}


@pytest.mark.parametrize(("settings", "agents"), CASES.values(), ids=CASES)
def test_a_dialogue_trains_loads_and_reports(train, tmp_path, settings, agents):
    game = GameConfig(**SMALL | settings)
    run = train(game, **QUICK | agents, out=tmp_path)
    stored = load_run(tmp_path, game=game)
    assert stored.results == run.results
    assert stored.transcript(3) == run.transcript(3)
    played = evaluate(*stored.policies(), stored.data.train)
    if not (game.noise or game.erasure):
        assert played.transcript(3) == run.transcript(3)
    assert (played.replies is None) == ("shuffled_reply_accuracy" not in run.results)
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "page.html")]) == 0


def test_a_sweep_takes_the_one_way_control(no_workers):
    game = GameConfig(**SMALL, reply_vocab_size=3)
    runs = sweep(game, {"reply_length": [0, 1]}, seeds=[0], **QUICK, workers=1, progress=False)
    assert [run.replies is None for run in runs] == [True, False]
    table = sweep_table(runs, ["reply_length"])
    cells = [row[table.header.index("Replies shuffled")] for row in table.rows[::2]]
    assert cells == ["", f"{runs[1].results['shuffled_reply_accuracy']['test']:.3f}"]


def test_a_users_networks_and_loss_hold_a_dialogue(train):
    game = GameConfig(**SMALL)

    def objective(sender, receiver, batch, step):
        record = play(sender, receiver, batch, relaxed(gumbel_noise(batch, step.generator), 1.0))
        return record.at_end(record.losses) - 0.1 * record.reply_entropy, {}

    receiver = FeedforwardReceiver(game)
    before = receiver.speaker.logits.weight.clone()
    run = train(game, sender=FeedforwardSender(game), receiver=receiver, objective=objective)
    assert not np.allclose(run.receiver.speaker.logits.weight.detach(), before.detach())


def test_a_receiver_learns_to_ask_a_scripted_sender(train):
    settings = {"preset": "fast", "hidden_size": 64, "steps": 400, "learning_rate": 0.02}
    data = make_dataset(ASKING, "none", 0)
    run = train(data, sender_policy=ScriptedSender(ASKING), algorithm="reinforce", **settings)
    assert run.results["accuracy"]["validation"] > 0.6  # without questions, 0.5 is the most


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"sender": FeedforwardSender(ASKING, role="receiver")}, "not a sender"),
        ({"compile": True}, "cannot take a dialogue"),
        ({"sender_policy": ScriptedSender(ASKING)}, "gradient through the sender"),
    ],
)
def test_what_cannot_learn_a_dialogue_says_why(train, options, reason):
    with pytest.raises(InputError, match=reason):
        train(ASKING, **options)
