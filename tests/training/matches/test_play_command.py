"""`hrg play`, the human seat, and a match among the other commands."""

import csv
import html
import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hrg_training import load_run, play_match
from hrg_training.cli import main

SMALL = ["--distractors=3", "--rounds=4", "--test-rounds=4", "--out=m"]
SCRIPTED = ["--sender=scripted", "--receiver=scripted"]


@pytest.fixture
def hrg(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_a_person_gets_feedback_and_can_stop_and_go_on(hrg, monkeypatch):
    flags = "play", "--sender=scripted", "--receiver=human", *SMALL
    monkeypatch.setattr(sys, "stdin", io.StringIO("nine\n1\n2\n"))
    code, out, error = hrg(*flags)
    assert (code, "input has ended" in error) == (2, True)
    assert (out.count("You are the receiver"), out.count("'nine' is not allowed")) == (1, 1)
    assert len(re.findall(r"(Right!|Wrong\.) reward: [01] \| target: ", out)) == 2
    monkeypatch.setattr(sys, "stdin", io.StringIO("3\n" * 10))
    code, out, error = hrg(*flags)
    assert (code, sys.stdin.read(), "Round 2 of" in out, "Round 3 of 4" in out) == (
        0,
        "",
        False,
        True,
    )
    assert "receiver 12 times" in error
    assert len(re.findall(r"Right!|Wrong\.", out)) == 2  # and none in the test
    assert "control shuffles the answers" in error
    run = load_run("m")
    assert run.results["accuracy"]["train"] == (run.data.train.targets == [0, 1, 2, 2]).mean()
    assert hrg("play", "--sender=human", "--receiver=human")[0] == 2


def test_a_person_is_told_of_the_last_try(hrg, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("a\nb\nc\n"))
    monkeypatch.setenv("COLUMNS", "200")
    out = hrg("play", "--sender=scripted", "--receiver=human", "--retries=2", *SMALL)[1]
    assert re.findall(r"'(.)' is not allowed here. This is your last try", out) == ["b"]
    assert "lost to an invalid reply. 'c' is not allowed" in out


def test_a_partners_invalid_reply_does_not_reach_a_person(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("red\n"))
    play_match("human", lambda prompt: "psst", language="words", rounds=1, test_rounds=0)
    out = capsys.readouterr().out
    assert ("partner's invalid reply" in out, "psst" in out) == (True, False)


def test_the_same_command_goes_on_after_a_finished_seed(hrg):
    Path("tiring.py").write_text(
        "calls = []\n"
        "def reply(prompt):\n"
        "    calls.append(prompt)\n"
        "    if len(calls) == 20: raise KeyboardInterrupt\n"
        "    return '1'\n"
    )
    flags = "play", "--sender=scripted", "--receiver=tiring.py:reply", *SMALL, "--seeds", 0, 1
    assert [hrg(*flags)[0] for _ in range(3)] == [130, 0, 2]
    assert len(sys.modules["tiring"].calls) == 2 * 16 + 1


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGKILL")
def test_a_killed_match_repeats_no_finished_call(hrg):
    Path("mortal.py").write_text(
        "import os, pathlib\n"
        "def reply(prompt):\n"
        "    with open('asked', 'a') as file: file.write('.')\n"
        "    if pathlib.Path('asked').read_text() == '.' * 7: os.kill(os.getpid(), 9)\n"
        "    return '1'\n"
    )
    flags = ["play", "--sender=scripted", "--receiver=mortal.py:reply", *SMALL]
    script = "import sys; from hrg_training.cli import main; main(sys.argv[1:])"
    assert subprocess.run([sys.executable, "-c", script, *flags]).returncode == -signal.SIGKILL
    code, _, error = hrg(*flags)
    assert (code, "10 are stored" in error) == (0, True)
    assert len(Path("asked").read_text()) == 16 + 1  # the call in which it died


@pytest.mark.usefixtures("blank_charts")
def test_replies_stay_text_and_an_endless_one_is_cut(hrg, train):
    replies = ["<script>alert(1)</script>", "\x1b[2J[bold]\ud800\n", "=1+1", "1 " * 10**6]
    cycle = iter(replies * 100)
    play_match("scripted", lambda prompt: next(cycle), rounds=4, test_rounds=2, out="runs/odd")
    rows = list(csv.DictReader(Path("runs/odd/seed-0/transcript.csv").read_text().splitlines()))
    stored = [row["reply"] for row in rows if row["role"] == "receiver"][:4]
    assert stored == [replies[0], r"\x1b[2J[bold]\ud800\n", "'=1+1", "1 " * 2_000]
    calls = map(json.loads, Path("runs/odd/seed-0/calls.jsonl").read_text().splitlines())
    raw = [call["reply"] for call in calls if call["role"] == "receiver"][:4]
    assert raw == [*replies[:3], "1 " * 2_000]

    train(out="runs/trained")
    assert hrg("report", "runs", "--csv=runs.csv")[0] == 0
    page = Path("report.html").read_text()
    assert ("<script" in page, "\x1b" in page, html.escape(replies[0]) in page) == (
        False,
        False,
        True,
    )
    assert all(text in page for text in ("Matches", "scripted to &lt;lambda&gt;", "Validation"))
    [match] = [
        row for row in csv.DictReader(Path("runs.csv").read_text().splitlines()) if row["name"]
    ]
    assert (match["memory"], match["receiver_invalid_share"]) == ("lexicon", "1.0")


def test_the_terminal_and_the_transcript_spell_out_control_codes(hrg, monkeypatch):
    Path("t.csv").write_text("a,b\n" + "".join(f"\x1b[31m{a},{b}\n" for a in "xyz" for b in "uvw"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("\x1b[2J\n\x1b[31mx \x1b[31mx\n" * 15))
    flags = "--sender=scripted", "--receiver=human", "--objects=t.csv", "--game=reconstruction"
    code, out, error = hrg("play", *flags, "--rounds=2", "--test-rounds=1", "--out=m")
    assert (code, "\x1b" in out + error, r"\x1b[2J" in out) == (0, False, True)
    assert "\x1b" not in Path("m/seed-0/transcript.csv").read_text()


@pytest.mark.parametrize(
    "flags", [["--rounds=0", "--game=concept"], ["--test-rounds=0", "--exchanges=2"]]
)
def test_the_other_commands_take_a_match_or_say_why_not(hrg, flags):
    sizes = "--rounds=6", "--test-rounds=6", "--samples-per-level=1", "--seeds", 0, 1
    code, out, _ = hrg("play", *SCRIPTED, *sizes, *flags, "--out=m")
    assert (code, "2 seeds" in out, "95% interval" in out) == (0, True, True)
    assert hrg("report", "m")[0] == hrg("analyze", "m/seed-0")[0] == 0
    for command in ["analyze", "--causal"], ["baselines"], ["train", "--start"]:
        code, _, error = hrg(*command, "m/seed-0")
        assert (code, error.count("\n")) == (2, 1), error


def test_a_runs_folder_brings_its_game(hrg, train):
    trained = train(out="pair")
    flags = (
        "play",
        "--sender=pair",
        "--receiver=pair",
        "--rounds=2",
        "--test-rounds=2",
        "--noise=0.1",
    )
    assert hrg(*flags)[0] == 0
    assert "Keeping" in hrg(*flags)[2]
    game = load_run("runs").game
    assert (game.world, game.distractors, game.noise) == (trained.game.world, 3, 0.1)
