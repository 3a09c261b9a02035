"""The files for a paper: the LaTeX table, the language in words, and the figures' names."""

import csv
import shutil
import subprocess
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from hrg_env import GameConfig, InputError, make_dataset
from hrg_env.evaluation import analyze, read_language
from hrg_env.policies import scripted_pair
from hrg_training import assess
from hrg_training.cli import main
from hrg_training.display.page import write_figures
from hrg_training.report import write_language, write_latex

pytestmark = pytest.mark.filterwarnings("ignore::hrg_env.inputs.table_reader.LeftOutWarning")
NAMES = ["50%_a&b", r"\input{x} $#^~", "[β] *", "café\n\nau lait"]
DOCUMENT = r"""\documentclass{article}\usepackage{booktabs,graphicx}
\begin{document}\input{table}\end{document}"""
ANIMALS = {
    "name": ["cat", "cow", "seal", "hen", "gull", "swan"],
    "message": ["=purr", "moo, moo", "=purr", "moo, moo", "=purr", "moo, moo"],
    "covering": ["fur", "fur", "skin", "skin", "feathers", "feathers"],
}


def under(run, **variables):
    return replace(run, config=run.config | {"variables": variables})


def scripted(game, **options):
    return assess(*scripted_pair(game), make_dataset(game), name="scripted", **options)


def test_the_table_has_each_conditions_mean_beside_its_floor(made_up_run, tmp_path):
    runs = [under(made_up_run(seed=s, accuracy=a), x=NAMES[0]) for s, a in enumerate([0.9, 0.7])]
    write_latex([*runs, under(runs[0], x="z")], tmp_path / "table.tex")
    text = (tmp_path / "table.tex").read_text("utf-8")
    topsim = runs[0].results["language"]["topsim_distinct"]
    assert r"\caption{D(3,4). " in text
    assert r"x 50\%\_a\&b & 2 & 0.700 ± 0.141 (0.11) & 0.600 ± 0.141 (0.11) & " in text
    assert f"x z & 1 & 0.800 (0.11) & 0.700 (0.11) & {topsim:.3f}" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_the_table_compiles_and_fits_whatever_its_names_and_length(made_up_run, tmp_path):
    run = made_up_run()
    write_latex([under(run, **{NAMES[0]: x}) for x in [*NAMES, *range(80)]], tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(DOCUMENT)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert "Overfull" not in log
    assert "too large" not in log


def test_the_language_is_written_in_the_tables_words(tmp_path):
    run = scripted(GameConfig(objects=ANIMALS, distractors=2, samples_per_level=2))
    write_language(run, tmp_path / "words.csv")
    header, *rows = csv.reader((tmp_path / "words.csv").read_text("utf-8").splitlines())
    assert header == ["name", "message", "covering", "message_"]
    assert len(rows) == len(run.data.train)
    called = {
        (sound, covering): name for name, sound, covering in zip(*ANIMALS.values(), strict=True)
    }
    for name, sound, covering, message in rows:
        assert not sound.startswith("=")  # a spreadsheet would run it
        values = [sound.removeprefix("'"), covering]
        assert name == called.get(tuple(values), "")
        assert [int(symbol) for symbol in message.split() if symbol != "0"] == run.say(values)


@pytest.mark.usefixtures("blank_charts")
def test_the_command_writes_languages_that_score_as_their_runs(tmp_path, capsys):
    game = GameConfig(attributes=2, values=3, distractors=3)
    run = scripted(game, out=tmp_path / "runs")
    assess(
        *scripted_pair(game, "holistic"), run.data, seed=1, name="scripted", out=tmp_path / "runs"
    )
    files = {"out": "page.html", "latex": "table.tex", "language": "words.csv"}
    flags = [f"--{flag}={tmp_path / name}" for flag, name in files.items()]
    assert main(["report", str(tmp_path / "runs"), *flags]) == 0
    assert capsys.readouterr().out.startswith("The agents communicate in both runs: ")
    assert r"\toprule" in (tmp_path / "table.tex").read_text("utf-8")
    language = read_language(tmp_path / "words.csv", where={"run": "D(2,3), scripted, seed 0"})
    assert language.attributes == ("colour", "shape")
    scores = analyze(language.concepts, language.messages)
    assert scores.topsim == pytest.approx(run.results["language"]["topsim"])
    refusals = {
        "run's own file": [f"--language={run.folder / 'language.csv'}"],
        "must end in .tex": [f"--latex={tmp_path / 'page.html'}"],
        "its own file": [f"--{flag}={tmp_path / 'a.csv'}" for flag in ("csv", "language")],
    }
    for cause, flags in refusals.items():
        assert main(["report", str(run.folder), *flags]) == 2
        assert cause in capsys.readouterr().err
    with pytest.raises(InputError, match="different attributes"):
        write_language([run, scripted(replace(game, attributes=3))], tmp_path / "both.csv")


def test_a_figures_file_keeps_the_last_value_of_its_title(tmp_path):
    titles = [f"Symbol occurrences: D(3,4), {'long name ' * n}, vocab_size 16" for n in (5, 50)]
    paths = write_figures({title: Figure() for title in titles}, tmp_path, "svg")
    assert all(path.name.endswith("-vocab-size-16.svg") for path in paths)
