import csv
import html
import io
import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from hrg_env import InputError
from hrg_training.benchmark import run_benchmark
from hrg_training.benchmark.results import load_results

STORED = Path(__file__).parent / "data" / "format_1"
ODD = "=a_b & c|d, <i>[x]"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    run_benchmark(out=folder, merge=[STORED])
    return folder


def test_format_1_still_opens():
    """Never write this file anew: it stands for the results that users keep."""
    figures = run_benchmark(merge=[STORED]).to_dict()
    rows = {(row["algorithm"], row["tuned"]): row for row in figures["pairs"]["rows"]}
    assert rows["tunable", True]["settings"] == {"D(2,4) objects": {"unsaid": None}}
    assert rows["tunable", True]["scores"]["test_accuracy"] == 1
    assert rows["raises", False]["problem"] == "failed (1 of 2)"
    assert figures["failures"][0]["error"] == "ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 3', "line 1: .*version 3.*upgrade hrg-env"),
        ('"test_accuracy": 1.0', '"test_accuracy": "1"', "it is no result"),
        ('"test_accuracy": 1.0', '"test_accuracy": NaN', "finite"),
        ('"fit": "tunable"', '"fit": "other"', "it is no result"),
        ('"task": "D(2,4) objects"', '"task": "other"', "task must be one of"),
        ('{"algorithm"', "{algorithm", "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, old, new, cause):
    (tmp_path / "results.jsonl").write_text(
        (STORED / "results.jsonl").read_text("utf-8").replace(old, new)
    )
    with pytest.raises(InputError, match=cause):
        load_results(tmp_path)


def test_markdown_renders_the_name_in_one_cell(out):
    page = MarkdownIt().enable("table").render((out / "tables.md").read_text("utf-8"))
    assert f"<td>{html.escape(ODD)}</td>\n<td>reward</td>" in page
    assert "failed (1 of 2)" in page


def test_latex_keeps_its_columns(out):
    text = (out / "tables.tex").read_text("utf-8")
    assert r"=a\_b \& c\textbar{}d, \textless{}i\textgreater{}{[}x{]} & reward" in text
    tables = re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end", text, re.DOTALL)
    assert len(tables) == text.count(r"\caption") > 4
    for columns, body in tables:
        assert {row.count(" & ") + 1 for row in body.split("\\\\")[:-1]} == {len(columns)}


def test_csv_has_no_formula_and_keeps_the_failure(out):
    rows = list(csv.DictReader(io.StringIO((out / "scores.csv").read_text("utf-8"))))
    assert f"'{ODD}" in {row["algorithm"] for row in rows}
    outcomes = [(r["test_accuracy"], r["error"]) for r in rows if r["algorithm"] == "raises"]
    assert outcomes == [("1.0", ""), ("", "ZeroDivisionError: division by zero")]


def test_the_page_escapes_the_name(out):
    page = (out / "report.html").read_text("utf-8")
    assert html.escape(ODD) in page
    assert "<i>" not in page


def test_marl_eval_leaves_out_an_algorithm_that_failed(out):
    algorithms = json.loads((out / "marl-eval.json").read_text("utf-8"))["hrg"]["D(2,4) objects"]
    assert "raises" not in algorithms
    assert ODD.replace(",", ";") in algorithms
    assert algorithms["tunable"]["seed_1"]["absolute_metrics"]["test_accuracy"] == [1]
    assert algorithms["tunable"]["seed_1"]["step_1"]["step_count"] == 100


def test_an_undefined_score_is_not_averaged_away():
    summary = run_benchmark(merge=[STORED])
    row = summary.leagues[0].rows[0]
    next(iter(row.tasks.values())).fits[0].scores["topsim"] = None
    assert row.figure("topsim") is None
    assert "| undefined |" in str(summary)
