"""The Slurm backend, against stand-ins for Slurm's commands."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import hrg_training
from hrg_env import GameConfig, InputError
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.benchmark import run_benchmark
from hrg_training.cli import main
from hrg_training.runs.locks import locked

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="submitit needs POSIX")

SLURM = Backend(name="slurm")
GAME = GameConfig(attributes=2, values=3, distractors=3, samples_per_level=4)
TINY = "--attributes 2 --values 3 --distractors 3 --samples-per-level 4 --preset paper --epochs 1"

SBATCH = 'cat "$1" >> submitted; echo Submitted batch job 7'
WAITS = """
from pathlib import Path
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
list(map_tasks(str, [0, 1], Backend(name="slurm"), folders=[[Path("a")], [Path("b")]]))
"""


def mock(name, script):
    Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("bin", name).chmod(0o755)


def sacct_says(*lines):
    Path("states").write_text("\n".join(["JobID|State|End", *lines, ""]))


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture(autouse=True)
def slurm(tmp_path, monkeypatch):
    """A cluster that calls each submission 7, runs nothing, and notes what it is told in files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    Path("bin").mkdir()
    mock("srun", 'shift 5; exec "$@"')
    mock("sbatch", SBATCH)
    mock("sacct", "cat states")
    mock("scancel", 'echo "$@" >> cancelled')
    sacct_says("7|RUNNING|Unknown")


@pytest.fixture
def while_waiting(monkeypatch):
    """Have a function called in place of each pause between two looks at the jobs."""
    from hrg_training.backends import on_slurm

    def replace_pause(function):
        clock = SimpleNamespace(sleep=lambda seconds: function(), time=lambda: time.time())
        monkeypatch.setattr(on_slurm, "time", clock)

    return replace_pause


@pytest.fixture
def follow(while_waiting, monkeypatch):
    """The failure of a job that goes through all these states, a given time apart."""
    monkeypatch.setattr("submitit.Job._results_timeout_s", 0)

    def failure(states, seconds):
        states, now = list(states), [time.time()]

        def advance():
            state = states.pop(0)
            mock("sacct", f"echo 'JobID|State'; echo '7|{state}'" if state else "exit 1")
            now[0] += seconds

        monkeypatch.setattr(time, "time", lambda: now[0])
        while_waiting(advance)
        [(_, outcome)] = map_tasks(str, [0], SLURM)
        assert not states
        return outcome.error

    return failure


def terminate():
    assert callable(signal.getsignal(signal.SIGTERM))  # or the signal would end pytest
    signal.raise_signal(signal.SIGTERM)


@contextmanager
def waiting(*arguments, record="b/.slurm-jobs", before=""):
    """A Python process, in a group of its own, that has submitted its jobs."""
    # The tests themselves may run in the background or under nohup.
    start = (
        "import signal as s; s.signal(s.SIGINT, s.default_int_handler); "
        f"s.signal(s.SIGHUP, s.SIG_DFL)\n{before}\n"
    )
    code = "from hrg_training.cli import main; main()" if arguments else WAITS
    command = [sys.executable, "-c", start + code, *arguments]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            while record and not Path(record).exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("pause", ["SUSPENDED", "CONFIGURING", "PREEMPTED"])
def test_a_job_that_pauses_has_not_ended(follow, pause):
    states = ["RUNNING", pause, "PENDING", pause, "RUNNING", "CANCELLED by 1000"]
    assert follow(states, 3600) == "Job 7 ended without a result (CANCELLED by 1000)."
    assert not Path("cancelled").exists()


def test_a_job_that_stays_preempted_for_five_minutes_has_ended(follow):
    assert follow(["PREEMPTED"] * 3, 200) == "Job 7 ended without a result (PREEMPTED)."
    assert Path("cancelled").read_text() == "7\n"


def test_a_preempted_job_is_not_given_up_while_sacct_fails(follow):
    assert "(FAILED)" in follow(["PREEMPTED", None, None, "RUNNING", "FAILED"], 3600)


def test_a_job_that_slurm_stops_and_requeues_gives_its_second_result(while_waiting):
    def stopped_once(value):
        if not Path("stopped").exists():
            Path("stopped").touch()
            signal.raise_signal(signal.SIGTERM)
        return 2 * value

    def run_job():
        assert Path("a/.slurm-jobs").read_text() == "7\n"
        subprocess.run(["sh", "submitted"], env={**os.environ, "SLURM_JOB_ID": "7"})

    while_waiting(run_job)
    assert list(map_tasks(stopped_once, [21], SLURM, folders=[[Path("a")]])) == [(0, 42)]
    assert (files_under("a"), Path("cancelled").exists()) == ({}, False)


@pytest.mark.parametrize(("name", "code"), [("SIGHUP", 129), ("SIGTERM", 143), ("SIGINT", -2)])
def test_a_signal_cancels_the_jobs_and_a_second_does_not_stop_that(name, code):
    mock("scancel", f'kill -s {name[3:]} -- -$PPID; sleep 0.1; echo "$@" >> cancelled')
    with waiting() as process:
        os.killpg(process.pid, signal.Signals[name])
        assert process.wait(60) == code
    assert Path("cancelled").read_text() == "7\n"
    assert files_under("a") == files_under("b") == {}


@pytest.mark.parametrize("name", ["TERM", "INT"])
def test_a_signal_during_submission_cancels_the_jobs(name):
    mock("sbatch", f"kill -s {name} $PPID; sleep 0.1; {SBATCH}")
    with waiting(record=None) as process:
        process.wait(60)
    assert Path("cancelled").read_text() == "7\n"


def test_under_nohup_a_hangup_cancels_nothing():
    with waiting(before="s.signal(s.SIGHUP, s.SIG_IGN)") as process:
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143


def test_a_programs_handlers_are_kept_and_threads_need_none(follow, while_waiting, request):
    heard = []
    before = signal.signal(signal.SIGHUP, lambda number, frame: heard.append(number))
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, before))
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    mock("sbatch", f"kill -s HUP $PPID; {SBATCH}")
    assert "(FAILED)" in follow(["RUNNING", "FAILED"], 3600)
    assert heard == [signal.SIGHUP]
    mock("sbatch", SBATCH)
    with ThreadPoolExecutor() as threads:
        assert "(FAILED)" in threads.submit(follow, ["FAILED"], 3600).result()
    while_waiting(terminate)
    with pytest.raises(SystemExit):
        list(map_tasks(str, [0], SLURM))
    assert {number: signal.getsignal(number) for number in handlers} == handlers


def test_after_sigkill_nothing_changes_until_the_jobs_have_ended(capsys):
    train = ["train", *TINY.split(), "--out=out", "--workers=1", "--seeds", "1", "2"]
    with waiting(*train, "--backend=slurm", record="out/seed-2/.slurm-jobs") as process:
        process.kill()
    sacct_says("7_0|RUNNING|Unknown", "7_0.batch|RUNNING|Unknown", "7_[1%1]|PENDING|Unknown")
    before = files_under("out")
    for flags in ("--resume --backend=slurm", "--resume --epochs=2", "--overwrite", "0"):
        assert main([*train, *flags.split()]) == 2
        assert "cancel them (scancel 7_0 7_1)" in capsys.readouterr().err
        assert files_under("out") == before
    sacct_says("7_0|CANCELLED by 1000|1", "7_1|RUNNING|Unknown")
    assert main([*train[:-1], "--resume"]) == 0
    assert [path.parent.name for path in Path("out").glob("*/results.json")] == ["seed-1"]
    assert [path.parent.name for path in Path("out").glob("*/.slurm-jobs")] == ["seed-2"]


@pytest.mark.parametrize(
    "command",
    [
        f"train {TINY} --stack --seeds 0 1 --out out --resume",
        f"sweep {TINY} --vary hidden_size 4 8 --out out",
        "reproduce main --worlds 3,4 --seeds 0 --out out",
        "benchmark gumbel --out out",
        "baselines out --sizes 16",
    ],
    ids=lambda command: command.split()[0],
)
def test_each_command_cancels_its_jobs_or_else_waits_for_them(
    command, while_waiting, capsys, monkeypatch
):
    monkeypatch.setattr("hrg_training.reproduce.estimate.seconds", lambda jobs, workers: 1)
    monkeypatch.setattr("hrg_training.benchmark.fitting.Fitter._score_references", lambda *_: None)
    arguments = [*command.split(), "--backend=slurm"]
    if arguments[0] == "baselines":
        assert main(["train", *TINY.split(), "--out=out"]) == 0
    while_waiting(terminate)
    assert main(arguments) == 143
    assert f"hrg {arguments[0]}: ended by SIGTERM. " in capsys.readouterr().err
    assert Path("cancelled").read_text() == "7\n"

    mock("scancel", "exit 1")
    assert main(arguments) == 143
    assert "scancel 7 failed: the jobs may still run." in capsys.readouterr().err
    before = files_under("out")
    assert main(arguments) == 2
    assert "still queued or running" in capsys.readouterr().err
    assert files_under("out") == before


@pytest.mark.parametrize("name", ["train_seeds", "sweep", "run_benchmark"])
def test_each_python_call_records_and_cancels_its_jobs(name, suite, toy, while_waiting):
    options = {"out": "out", "backend": SLURM, "progress": False}
    call = {
        "train_seeds": lambda: hrg_training.train_seeds(GAME, seeds=[0], **options),
        "sweep": lambda: hrg_training.sweep(GAME, {"hidden_size": [4]}, **options),
        "run_benchmark": lambda: run_benchmark([toy("tunable")], suite, **options),
    }[name]
    mock("scancel", 'echo "$@" >> cancelled; exit 1')
    while_waiting(terminate)
    with pytest.warns(UserWarning, match="scancel 7 failed"), pytest.raises(SystemExit) as stop:
        call()
    assert (stop.value.code, Path("cancelled").read_text()) == (143, "7\n")
    with pytest.raises(InputError, match=r"still queued or running .*\(scancel 7"):
        call()


@pytest.mark.parametrize(
    ("lines", "age", "refused"),
    [
        (["7_1|SUSPENDED|Unknown"], 9999, True),
        (["7_[0]|CANCELLED by 0|1", "7_[1-3%2]|PENDING|Unknown"], 9999, True),
        (["7_1|TIMEOUT|1", "7_[2-3]|PENDING|Unknown", "7_10|RUNNING|Unknown"], 0, False),
        (["7_[0-3]|CANCELLED by 0|1"], 0, False),
        (["7_1|PREEMPTED|{then}"], 200, True),
        (["7_1|PREEMPTED|{then}"], 400, False),
        ([], 0, True),
        ([], 100, False),
    ],
)
def test_which_recorded_jobs_keep_a_folder_in_use(lines, age, refused):
    then = int(time.time()) - age
    Path("a").mkdir()
    Path("a/.slurm-jobs").write_text("7_1\n")
    os.utime("a/.slurm-jobs", (then, then))
    sacct_says(*(line.format(then=then) for line in lines))
    if refused:
        with pytest.raises(InputError, match="scancel 7_1"), locked([Path("a")]):
            pass
    else:
        with locked([Path("a")]):
            pass
    assert Path("a/.slurm-jobs").exists() == refused


def test_where_sacct_fails_or_is_missing_the_user_decides(tmp_path, monkeypatch):
    Path("a").mkdir()
    Path("a/.slurm-jobs").write_text("7\n")
    mock("sacct", "echo Connection refused >&2; exit 1")
    for cause in ("Connection refused", "No such file"):
        refusal = rf"{cause}.*\(scancel 7\) and remove each file .slurm-jobs"
        with pytest.raises(InputError, match=refusal), locked([Path("a")]):
            pass
        monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("option", "asked"),
    [
        ("slurm_partition=short", "cpus-per-task=4"),
        ("cpus_per_task=6", "cpus-per-task=6"),
        ("slurm_cpus_per_task=6", "cpus-per-task=6"),
        ('slurm_additional_parameters={"cpus-per-task": 6}', "cpus-per-task=6"),
        ("slurm_cpus_per_gpu=6", "cpus-per-gpu=6"),
    ],
)
def test_jobs_ask_for_a_cpu_for_each_thread_unless_told_otherwise(option, asked, while_waiting):
    while_waiting(terminate)
    main(["train", *TINY.split(), "--threads=4", "--backend=slurm", f"--cluster-option={option}"])
    lines = Path("submitted").read_text().splitlines()
    assert [line for line in lines if line.startswith("#SBATCH --cpus")] == [f"#SBATCH --{asked}"]
