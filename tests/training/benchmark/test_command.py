import json
import sys
from pathlib import Path

import pytest

from hrg_training.cli import main

EXAMPLE = Path(__file__).parents[3] / "examples" / "my_algorithm.py"


@pytest.fixture
def command(suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    suite["tasks"] = suite["tasks"][:1]

    def run(*arguments):
        Path("suite.json").write_text(json.dumps(suite))
        return main(["benchmark", *arguments, "--suite", "suite.json", "--workers", "1"])

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is Linux's")
def test_faults_in_real_processes(command, toy, capfd):
    causes = {
        "raises": "ZeroDivisionError: division by zero",
        "exits": "SystemExit",
        "hoards": "Unable to allocate",
        "dies": "signal 9",
    }
    assert command(*map(toy, [*causes, "tunable"]), "--memory-limit", "4", "--json") == 1
    printed = capfd.readouterr()
    figures = json.loads(printed.out)
    assert "chatter" in printed.err
    errors = {failure["algorithm"]: failure["error"] for failure in figures["failures"]}
    assert errors.keys() == causes.keys()
    assert all(causes[name] in errors[name] for name in causes)
    problems = {row["algorithm"]: row["problem"] for row in figures["pairs"]["rows"]}
    assert {name: text for name, text in problems.items() if text} == dict.fromkeys(
        causes, "failed (1 of 2)"
    )
    assert Path("runs/benchmark-tiny/report.html").is_file()


def test_a_module_in_the_current_folder(command, toy, jobs, capsys):
    Path("my_module.py").write_text(
        "from hrg_env.policies import scripted_pair\n"
        "print('loading')\n"
        "def mine(task, seed): return scripted_pair(task.config)\n"
    )
    assert command(toy("raises"), toy("oddly_named")) == 1
    assert command("my_module:mine") == 0  # another algorithm's failure is not this command's
    printed = capsys.readouterr().out
    assert "loading" not in printed
    assert all(text in printed for text in ("mine", "=a_b & c|d, <i>[x]", "failed (1 of 2)"))


def test_the_example_learns_to_communicate(command, suite, jobs, capsys):
    assert len(EXAMPLE.read_text().splitlines()) < 60
    suite.update(seeds=[0], trials=1)
    suite["tasks"][0]["budget"] = 50_000
    assert command(f"{EXAMPLE}:my_algorithm", "--json") == 0
    scores = json.loads(capsys.readouterr().out)["pairs"]["rows"][0]["scores"]
    assert scores["validation_accuracy"] > 0.7 > 0.3 > scores["shuffled_accuracy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--time-limit", "0"], "time_limit must be above 0"),
        (["--time-limit", "1e30"], "time_limit must be at most"),
        (["--address", "127.0.0.1:1"], "'ray' only"),
        (["--cluster-option", "a=1"], "'ray' and 'slurm' only"),
        (["--cluster-option", "a"], "KEY=VALUE"),
        (["--merge", "nowhere"], "holds no benchmark results"),
        (["--drop", "nobody"], "no algorithm called 'nobody'"),
    ],
)
def test_bad_flags(command, toy, capsys, arguments, cause):
    assert command(toy("babbler"), *arguments) == 2
    assert cause in capsys.readouterr().err
