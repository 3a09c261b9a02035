"""`hrg analyze`."""

import csv
import json
import shutil
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from hrg_env.evaluation import analyze, read_language
from hrg_training.baselines import ease_of_teaching
from hrg_training.cli import main

EMERGED = Path(__file__).parents[2] / "env/evaluation/data" / "language_d3_4.csv"


@pytest.fixture
def hrg(capsys):
    def run(*arguments, code=0):
        assert main(["analyze", *map(str, arguments)]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


@pytest.mark.parametrize("convention", ["default", "paper"])
def test_json_is_the_analysis_alone(hrg, convention):
    language = read_language(EMERGED)
    expected = analyze(language.concepts, language.messages, convention).to_dict()
    assert hrg(EMERGED, "--json", "--convention", convention) == expected


def test_flags_reach_the_analysis(hrg):
    language = read_language(EMERGED, attributes=["attribute_1", "attribute_3"])
    options = {"message_distance": "hamming", "correlation": "pearson", "max_rows": 50}
    options |= {"seed": 3, "shuffles": 2, "vocab_size": 20}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    found = hrg(EMERGED, "--json", "--fixed-length", *flags, "--attributes", *language.attributes)
    assert (
        found
        == analyze(language.concepts, language.messages, fixed_length=True, **options).to_dict()
    )


def test_a_run_gives_its_stored_language(hrg, trained):
    stored = json.loads((trained / "seed-0" / "results.json").read_text())
    assert hrg(trained / "seed-0", "--json") == stored["language"]


@pytest.mark.usefixtures("blank_charts")
def test_a_run_from_before_a_score_is_analysed_and_reported(hrg, trained, tmp_path):
    run = shutil.copytree(trained / "seed-0", tmp_path / "run")
    stored = json.loads((run / "results.json").read_text())
    expected = stored["language"]["topsim_distinct"]
    for block in ("language", "language_paper"):
        del stored[block]["topsim_distinct"], stored[block]["chance"]
    (run / "results.json").write_text(json.dumps(stored))
    assert hrg(run, "--json")["topsim_distinct"] == expected
    page, table = tmp_path / "report.html", tmp_path / "runs.csv"
    assert main(["report", str(run), "--out", str(page), "--csv", str(table)]) == 0
    (row,) = csv.DictReader(table.read_text().splitlines())
    assert float(row["topsim_distinct"]) == pytest.approx(expected)


def test_causal_checks_ask_the_runs_receiver(hrg, trained):
    stored = json.loads((trained / "seed-0" / "results.json").read_text())
    effects = hrg(trained / "seed-0", "--json", "--causal")["causal"]["effects"]
    assert {effect["action"] for effect in effects} == {"permute", "delete", "replace"}
    assert {effect["before"] for effect in effects} == {stored["accuracy"]["validation"]}
    text = " ".join(hrg(trained / "seed-0", "--causal").split())
    assert "with shuffled messages" in text
    assert "Causal influence: " in text


def test_tables_show_scores_chance_and_samples(hrg):
    text = " ".join(hrg(EMERGED, "--shuffles", 3).split())
    language = read_language(EMERGED)
    analysis = analyze(language.concepts, language.messages, shuffles=3)
    shuffled, levels = analysis.shuffled["nmi"], analysis.chance_by_level["nmi"]
    assert (
        f"NMI 0.858 (0.392) {shuffled.mean:.3f} ± {shuffled.deviation:.3f} "
        f"0.907 ({levels[0]:.3f}) 0.911 ({levels[1]:.3f}) 0.939 ({levels[2]:.3f})"
    ) in text
    plain = " ".join(hrg(EMERGED).split())
    assert "Topsim 0.287 (0.000)" in plain
    assert "Topsim, all rows 0.304 (0.043)" in plain
    assert "Mantel test: topsim 0.304" in text
    assert "sample of 50 rounds" in hrg(EMERGED, "--max-rows", 50)


def test_names_stay_text_and_undefined_scores_say_why(hrg, tmp_path):
    file = tmp_path / "words.csv"
    header, rows = "[b]old,message\n", "<script>,[red]\n\x1b[2J,:smile:\n"
    file.write_text(header + rows)
    assert "'[b]old' never repeats a value" in hrg(file)
    file.write_text(header + rows * 10)  # enough for the dictionary
    text = " ".join(hrg(file, "--dictionary").split())
    assert "[red] [b]old = <script>" in text
    assert r":smile: [b]old = \x1b[2J" in text
    assert "Posdis nan" in text
    assert "Undefined, as there is only one attribute" in text
    assert "try --characters" in text
    found = hrg(file, "--dictionary", "--json")["dictionary"]
    assert found["names"]["symbols"][str(found["meanings"][0]["symbol"])] == ":smile:"


def test_the_corpus_never_replaces_the_input(hrg, tmp_path):
    file, corpus = tmp_path / "language.jsonl", tmp_path / "out" / "corpus.jsonl"
    file.write_text(text := '{"a": 1, "message": [2, 0, 1]}\n')
    hrg(file, "--json", "--xferbench", corpus)
    assert corpus.read_text() == "[2]\n"
    assert "not the input" in hrg(file, "--xferbench", file, code=2)
    assert file.read_text() == text


def test_bad_input_gets_one_sentence(hrg, trained):
    assert "does not exist" in hrg(trained / "absent.csv", code=2)
    assert "holds 2 runs" in hrg(trained, code=2)
    assert "needs a receiver" in hrg(EMERGED, "--causal", code=2)
    assert "--characters applies to files" in hrg(trained / "seed-0", "--characters", code=2)


def test_analysing_loads_neither_torch_nor_matplotlib(trained):
    script = (
        "import sys; from hrg_training.cli import main; assert main(sys.argv[1:]) == 0; "
        "assert not {'torch', 'matplotlib'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "analyze", trained / "seed-0", "--dictionary"]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize("convention", ["default", "paper"])
@pytest.mark.filterwarnings("always")
def test_dropped_symbols_are_mentioned_once(hrg, tmp_path, convention):
    (file := tmp_path / "a.csv").write_text("a,message\n1,0 1\n2,1 0\n")
    corpus = tmp_path / "corpus.jsonl"
    text = hrg(file, "--convention", convention, "--dictionary", "--xferbench", corpus)
    assert text.count("follow a 0") == text.count("--fixed-length") == 1


def test_a_file_that_may_be_misread_gets_a_hint(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("a,b,message\n1,any,0 1\n1,x,1 0\n2,x,0 2\n2,x,0 0\n")
    assert main(["analyze", str(file), "--json"]) == 0
    hints = capsys.readouterr().err
    assert "In 2 messages, symbols follow a 0" in hints
    assert "'any' is read as a value" in hints
    assert main(["analyze", str(file), "--fixed-length"]) == 0
    assert "follow a 0" not in capsys.readouterr().err


def test_all_scores_are_shown_with_their_chance_levels_or_reasons(hrg):
    language = read_language(EMERGED)
    expected = analyze(language.concepts, language.messages, scores="all").to_dict()
    assert hrg(EMERGED, "--json", "--scores", "all") == expected
    text = " ".join(hrg(EMERGED, "--scores", "all").split())
    assert f"sums of parts {expected['tre']:.3f} ({expected['chance']['tre']:.3f})" in text
    assert "exactly one symbol for each attribute: Conflict count" in text


def test_what_was_read_is_always_said(hrg, capsys):
    file = EMERGED.parent / "cases" / "missing_messages.jsonl"
    said = "Left out: 2 rows without a message (the first is line 2)."
    assert " ".join(hrg(file).split()).count(said) == 1
    assert main(["analyze", str(file), "--json"]) == 0
    assert capsys.readouterr().err.count(said) == 1


def test_each_human_language_gets_the_row_that_it_gets_alone(hrg, reference_data):
    file = reference_data / "human_languages.csv"
    flags = ["--message", "Word", "--characters"]
    assert "--attributes Shape Angle." in hrg(file, *flags, "--by", "InputCondition", code=2)
    flags += ["--attributes", "Shape", "Angle"]
    rows = hrg(file, *flags, "--by", "InputCondition", "--json")
    assert list(rows) == [f"{size}{i}" for size in "BS" for i in range(1, 6)]
    for name, row in rows.items():
        assert row == hrg(file, *flags, "--where", f"InputCondition={name}", "--json")


@pytest.fixture
def generations(tmp_path):
    """A holistic language of 36 concepts that becomes compositional."""
    concepts = list(product(range(6), repeat=2))
    tidy = [f"<i>{a} w{b}" for a, b in concepts]
    lines = ["generation,$a$,b,message"]
    for generation, messages in (2, tidy), (1, np.random.default_rng(0).permutation(tidy)):
        lines += [f"{generation},{a},{b},{m}" for (a, b), m in zip(concepts, messages, strict=True)]
    (file := tmp_path / "chain.csv").write_text("\n".join(lines))
    return file


def test_a_row_for_each_generation(hrg, generations):
    text = " ".join(
        hrg(generations, "--by", "generation", "--shuffles", 19, "--dictionary").split()
    )
    assert "2 36 1.000 (1.000) 1.000 (1.000) 1.000 (1.000) 1.000 (0.000)" in text
    assert text.index(" 1 36 ") < text.index(" 2 36 ")
    assert "generation = 2 The dictionary" in text
    assert "Mantel" in text
    corpus = generations.with_suffix(".jsonl")
    assert "--where" in hrg(generations, "--by", "generation", "--xferbench", corpus, code=2)


def test_a_report_for_a_file(generations, tmp_path):
    page, table = tmp_path / "page.html", tmp_path / "scores.csv"
    command = ["report", str(generations), "--out", str(page)]
    assert main([*command, "--where", "generation=2"]) == 0
    text = page.read_text("utf-8")
    assert "Read 36 rounds" in text
    assert "$a$ = 3" in text
    assert "&lt;i&gt;3 w5" in text
    assert "<i>" not in text
    assert main([*command, "--by", "generation", "--csv", str(table)]) == 0
    assert 'alt="Topsim"' in page.read_text("utf-8")
    first, second = csv.DictReader(table.read_text().splitlines())
    assert (first["generation"], second["generation"]) == ("1", "2")
    assert abs(float(first["topsim_distinct"])) < 0.1
    assert float(second["topsim_distinct"]) == pytest.approx(1)


def test_a_report_never_replaces_its_file_and_takes_one(generations, trained, capsys):
    before = generations.read_text()
    for arguments, cause in [
        ([generations, "--csv", generations], "is the file that is read"),
        ([generations, trained], "reported alone"),
        ([trained, "--by", "seed"], "--by applies to files"),
    ]:
        assert main(["report", *map(str, arguments)]) == 2
        assert cause in capsys.readouterr().err
    assert generations.read_text() == before


def test_ease_of_teaching_of_a_file_or_its_reason(hrg, generations, tmp_path, monkeypatch):
    quick = partial(ease_of_teaching, receivers=2, steps=30)
    monkeypatch.setattr("hrg_training.baselines.teaching.ease_of_teaching", quick)
    found = hrg(generations, "--by", "generation", "--teaching", "--json")
    assert found["2"]["teaching"]["ease"] > 0.2 > abs(found["1"]["teaching"]["ease"])
    (file := tmp_path / "a.csv").write_text("a,message\n_,1\n1,2\n")
    assert "undefined. Some rounds have no relevant" in " ".join(hrg(file, "--teaching").split())
