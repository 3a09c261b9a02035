"""What each release showed its users, and stored for them, still works.

Each release has a folder, named after its commit or its version, which is never edited:

- `interface.txt`: its public names and flags, which `test_interface.py` checks.
- `snippets.txt`: the Python blocks of its manual, page by page.
- `imports.txt`: all that its examples and its manual import or name.
- `run`, with its `baselines.json`, and `benchmark`: what that release's commands wrote.
- `dialogue`, since 0.3.0: a run with replies, lost symbols and frequencies.
"""

import json
import re
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from hrg_env import evaluate
from hrg_training import load_run
from hrg_training.benchmark import run_benchmark
from hrg_training.cli import main

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FORMATS = {"96e25ad": 1, "edaaadf": 2, "0.3.0": 2}  # of each release's runs and benchmark results
each_release = pytest.mark.parametrize("release", FORMATS)


def blocks_in(text):
    return re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)


def released_pages():
    """Each page's blocks, up to the last that neither today's manual nor a later release runs."""
    today = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    covered = {block for page in today for block in blocks_in(page.read_text("utf-8"))}
    for release in reversed(FORMATS):
        text = (HERE / release / "snippets.txt").read_text("utf-8")
        for page in re.split(r"^=== ", text, flags=re.M)[1:]:
            blocks = blocks_in(page)
            while blocks and blocks[-1] in covered:
                blocks.pop()
            covered.update(blocks)
            if blocks:
                yield pytest.param(blocks, id=f"{release}-{page.split()[0]}")


@pytest.mark.parametrize("blocks", list(released_pages()))
def test_the_manuals_snippets_still_run(blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks:
        exec(block, namespace)


def test_the_imports_still_work():
    """In a new process, where a stand-in serves for Ray, which is optional."""
    script = "import sys, unittest.mock; sys.modules['ray'] = unittest.mock.MagicMock()\n"
    script += "".join((HERE / release / "imports.txt").read_text("utf-8") for release in FORMATS)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("release", "run"), [*product(FORMATS, ["run"]), ("0.3.0", "dialogue")])
def test_the_run_says_what_is_stored_and_resumes(release, run, tmp_path):
    folder = shutil.copytree(HERE / release / run, tmp_path / "run")
    stored = json.loads((folder / "seed-0/config.json").read_text("utf-8"))
    assert stored["format_version"] == FORMATS[release]
    before = load_run(folder)
    played = evaluate(*before.policies(), before.data.train)
    assert np.array_equal(played.messages, before.messages)
    assert played.accuracy == before.results["accuracy"]["train"]

    (folder / "seed-0/results.json").unlink()  # as if it was stopped after its last checkpoint
    assert main(["train", "--resume", f"--out={folder}"]) == 0
    after = load_run(folder)
    assert (after.condition, after.metrics) == (before.condition, before.metrics)
    assert after.results["accuracy"] == before.results["accuracy"]


@each_release
def test_the_report_shows_the_stored_baselines(release, tmp_path):
    folder, page = HERE / release / "run/seed-0", tmp_path / "report.html"
    assert main(["report", str(folder), f"--out={page}"]) == 0
    baselines = page.read_text("utf-8").rpartition("Baselines: D(2,3)")
    stored = json.loads((folder / "baselines.json").read_text("utf-8"))
    assert baselines[1]
    assert f"{stored['rows'][-1]['accuracy']['validation']:.3f}" in baselines[2]


@each_release
def test_the_benchmark_opens_and_goes_on_without_repeating_a_fit(release, tmp_path):
    folder = shutil.copytree(HERE / release / "benchmark", tmp_path / "benchmark")
    before = (folder / "results.jsonl").read_text("utf-8").splitlines()
    assert json.loads(before[0])["format_version"] == FORMATS[release]

    summary = run_benchmark([f"{HERE / 'stored_algorithm.py'}:scripted"], out=folder)
    assert (folder / "results.jsonl").read_text("utf-8").splitlines() == before
    rows = {row["algorithm"]: row["scores"] for row in summary.to_dict()["pairs"]["rows"]}
    nmis = [rows[name]["nmi"] for name in ("gumbel", "reinforce")]
    assert nmis == pytest.approx([0.844, 0.724], abs=0.0005)  # as the release printed them
