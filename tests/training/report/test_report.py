"""What the report's tables and figures hold."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from hrg_env import GameConfig, InputError
from hrg_training import load_runs
from hrg_training.cli import main
from hrg_training.report import Section, figures, write_report
from hrg_training.report.language.examples import language_sections
from hrg_training.report.summary import summary
from hrg_training.runs.conditions import conditions_of, leading
from hrg_training.runs.published import published
from hrg_training.runs.rows import write_csv


def drawn(figure, label):
    return [line for line in figure.axes[0].lines if line.get_label() == label]


def test_only_runs_that_agree_in_all_settings_are_averaged(made_up_run):
    runs = [
        made_up_run(seed=0, accuracy=0.9),
        made_up_run(seed=1, accuracy=0.7, data_seed=5),
        made_up_run(accuracy=0.5, learning_rate=0.1),
        made_up_run(accuracy=0.4, attention="mask"),
        made_up_run(accuracy=0.3, own={"sender": "my.Sender"}),
    ]
    *texts, accuracy, _, _ = summary(conditions_of(runs)).blocks
    assert accuracy.header[:4] == ["Condition", "Runs", "Validation", "Shuffled"]
    assert [row[:4] for row in accuracy.rows] == [
        ["D(3,4), learning_rate 0.0005", "2", "0.700 ± 0.141", "0.111 ± 0.000"],
        ["D(3,4), learning_rate 0.1", "1", "0.400", "0.111"],
        ["D(3,4), masked sender", "1", "0.300", "0.111"],
        ["D(3,4), own sender", "1", "0.200", "0.111"],
    ]
    assert "different agent" in texts[-1]


def test_only_the_papers_measurement_stands_beside_the_published_one(made_up_run):
    run = made_up_run()
    sampled, greedy = (run.results[block]["topsim"] for block in ("language_paper", "language"))
    theirs = published(run.game)["topsim"]
    assert sampled < greedy - 0.1
    _, _, played, beside = summary(conditions_of(run)).blocks
    shown = f"{theirs.mean:.3f} ± {theirs.deviation:.3f}"
    assert ["Topsim, all rows", f"{sampled:.3f}", shown] in beside.rows
    assert "paper's convention" in beside.caption
    assert ["Topsim, all rows", f"{greedy:.3f}"] in [row[:2] for row in played.rows]
    found = figures(run)
    figure = found["Compositionality at the end: D(3,4), in the paper's convention"]
    assert drawn(figure, "Run")[0].get_xdata() == [sampled]
    assert figure.axes[0].containers[0].lines[0].get_xdata() == [theirs.mean]
    figure, language = found["Entropy scores at the end: D(3,4)"], run.results["language"]
    assert drawn(figure, "Run")[2].get_xdata() == [language["nmi"]]
    assert drawn(figure, "Chance")[2].get_xdata() == [language["chance"]["nmi"]]
    assert not figure.axes[0].containers


def test_without_published_figures_the_papers_convention_is_nowhere(made_up_run):
    run = made_up_run(GameConfig(distractors=3))
    run.results["language_paper"] = None  # so that any look at it fails
    assert len(summary(conditions_of(run)).blocks) == 3
    assert not any("paper" in title for title in figures(run))


def test_an_estimated_topsim_is_declared(made_up_run):
    run = made_up_run()
    run.results["language_paper"]["sampled"] = {"topsim": 30_000}
    assert "estimated on at least 30,000 rows" in summary(conditions_of(run)).blocks[1]


def test_each_holdout_gets_its_own_published_figures(made_up_run):
    runs = [made_up_run(holdout=holdout) for holdout in ("objects", "abstractions", "none")]
    runs.append(made_up_run(GameConfig(distractors=3)))
    theirs = published(GameConfig())

    def nmi(condition):
        assert condition.published("nmi") is None  # not beside the greedy language
        return condition.beside_the_paper() and condition.beside_the_paper().published("nmi")

    assert {c.label: (c.published("test"), nmi(c)) for c in conditions_of(runs)} == {
        "D(3,4), distractors 10": (theirs["novel_objects_accuracy"], theirs["nmi"]),
        "D(3,4), distractors 3": (None, None),
        "D(3,4), abstractions held out": (theirs["novel_abstractions_accuracy"], None),
        "D(3,4), no holdout": (None, None),
    }


def test_a_test_on_concepts_is_not_taken_for_one_on_objects(made_up_run):
    runs = [made_up_run(), made_up_run(GameConfig(attributes=4), holdout="concepts")]
    assert [c.label for c in conditions_of(runs)] == ["D(3,4)", "D(4,4), concepts held out"]
    assert summary(conditions_of(runs[1])).blocks[1].rows[2][0] == "Novel concepts"


def test_the_figures_hold_the_runs_numbers(made_up_run):
    runs = [made_up_run(seed=0, epochs=4), made_up_run(seed=1, accuracy=0.5, epochs=2)]
    found = figures(runs)
    (curve,) = drawn(found["Accuracy: D(3,4)"], "Validation")
    second = np.mean([run.metrics[1]["validation_accuracy"] for run in runs])
    assert curve.get_xydata()[-1] == pytest.approx([2, second])  # the last epoch that both reached
    means = [line.get_xdata()[0] for line in drawn(found["Accuracy at the end: D(3,4)"], "Mean")]
    assert means == pytest.approx([0.7, 0.6, 0.5])
    blocks = [run.results["language"] for run in runs]
    lengths = found["Message length by level"].axes[0].lines[0].get_ydata()
    assert lengths == pytest.approx(np.mean([b["by_level"]["message_length"] for b in blocks], 0))
    top = found["Symbol occurrences: D(3,4)"].axes[0].collections[0].get_array()[0]
    assert top.data == pytest.approx(np.mean([b["symbol_occurrences"][4] for b in blocks], 0))


def test_controls_give_figures_8_to_10_and_step_back_among_many(made_up_run):
    games = [
        GameConfig(attributes=4, values=8, vocab_factor=factor, distractor_sampling=sampling)
        for factor in (1, 3, 4)
        for sampling in ("unbalanced", "balanced")
    ]
    runs = [
        made_up_run(g, rounds=40, holdout=h) for g in games for h in ("objects", "abstractions")
    ]
    labels = [condition.label for condition in leading(conditions_of(runs))]
    assert labels == ["D(4,8)", "D(4,8), abstractions held out"]
    found = figures(runs)
    ours, theirs, *_ = (
        found["Bosdis by vocabulary: D(4,8), in the paper's convention"].axes[0].lines
    )
    assert list(ours.get_xdata()) == [10, 28, 37]
    assert list(theirs.get_ydata()) == [published(game)["bosdis"].mean for game in games[::2]]
    assert len(drawn(found["Novel abstractions: controls of D(4,8)"], "Run")) == 6
    drawn_lines = found["Consistency by level: controls of D(4,8)"].axes[0].containers
    assert sum(line.get_label() != "Chance" for line in drawn_lines) == 6


def test_the_dictionary_and_examples_say_what_symbol_5_means(made_up_run):
    dictionaries, examples = language_sections(conditions_of(made_up_run(rounds=600)))
    meanings, operators = dictionaries.blocks[1].blocks
    assert [row[1:3] for row in meanings.rows if row[0] == "5"] == [
        ["abstraction operator?", ""],
        *([f"{name} irrelevant", str(i)] for i, name in enumerate(["colour", "shape", "fill"], 1)),
    ]
    assert operators.rows == [["5", "1.00", "2.00", "1.00", "0.00"]]
    words = [
        "red",
        "blue",
        "green",
        "orange",
        "circle",
        "square",
        "triangle",
        "star",
        "solid",
        "empty",
        "striped",
        "dotted",
    ]
    symbols = {word: str(i % 4 + 1) for i, word in enumerate(words)}
    instances, *by_concept = examples.blocks[1].blocks
    for table in by_concept:
        for concept, message, _ in table.rows:
            assert message == [
                ("5", "operator") if word == "_" else (symbols[word], style)
                for word, style in concept
            ]
    named = instances.caption.split("“")[1].removesuffix("”.")
    for values, message, _ in instances.rows:
        assert message == [
            (symbols[word], style) if word == named else ("5", "operator") for word, style in values
        ]


def test_the_command_writes_the_page_and_a_row_for_each_run(trained, tmp_path):
    page, table = tmp_path / "new" / "page.html", tmp_path / "runs.csv"
    assert main(["report", str(trained), "--out", str(page), "--csv", str(table)]) == 0
    assert 'alt="Language: D(2,3)"' in page.read_text("utf-8")  # from analyze_every
    rows = csv.DictReader(table.read_text().splitlines())
    for run, row in zip(load_runs([trained]), rows, strict=True):
        assert (row["seed"], row["attributes"]) == (str(run.seed), "2")
        assert float(row["test_accuracy"]) == run.results["accuracy"]["test"]
        assert float(row["test_shuffled_accuracy"]) == run.results["shuffled_accuracy"]["test"]
        assert float(row["paper_nmi"]) == run.results["language_paper"]["nmi"]


def test_a_name_is_no_formula_in_the_table(made_up_run, tmp_path):
    write_csv([made_up_run(own={"sender": "=1+1"})], tmp_path / "runs.csv")
    (row,) = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert row["own_sender"] == "'=1+1"


@pytest.mark.filterwarnings("error")
def test_undefined_scores_are_shown_as_such(made_up_run):
    run = made_up_run(GameConfig(attributes=1), holdout="none")
    assert ["Posdis", "undefined", ""] in summary(conditions_of(run)).blocks[2].rows
    texts = figures(run)["Compositionality at the end: D(1,4), no holdout"].axes[0].texts
    assert [text.get_text() for text in texts] == ["undefined"] * 3
    silent = replace(run, messages=np.zeros_like(run.messages))
    assert language_sections(conditions_of(silent))[0].blocks[1].blocks[0].rows == []


def test_bad_input_is_refused_and_nothing_is_lost(trained, tmp_path, capsys):
    language = trained / "seed-0" / "language.csv"
    before = language.read_bytes()
    for flag, cause in [("--csv", "run's own file"), ("--out", "must end in .html")]:
        assert main(["report", str(trained), flag, str(language)]) == 2
        assert cause in capsys.readouterr().err
    assert language.read_bytes() == before
    for runs, sections in [([], []), (["runs"], []), ([], [Section("Mine", [3])])]:
        with pytest.raises(InputError):
            write_report(runs, tmp_path / "page.html", sections=sections)
    assert list(tmp_path.iterdir()) == []


def test_a_seed_that_was_trained_twice_counts_once(made_up_run):
    with pytest.warns(UserWarning, match="which repeats"):
        (condition,) = conditions_of([made_up_run(seed=seed) for seed in (0, 1, 0)])
    assert [run.seed for run in condition.runs] == [0, 1]


@pytest.mark.parametrize("epochs", [12, 300])
def test_a_short_paper_run_is_not_passed_off_as_a_replication(made_up_run, epochs):
    found = summary(conditions_of(made_up_run(preset="paper", epochs=epochs))).blocks
    assert any("the earliest after 12" in str(block) for block in found) == (epochs == 12)


def test_a_page_leaves_out_what_its_runs_lack(made_up_run, tmp_path):
    write_report(made_up_run(GameConfig(levels=[3]), preset="fast"), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Compositionality" in page
    lacking = "bstract", "by level", "each level", "published agents", "Vocabulary and distractors"
    assert [text for text in lacking if text in page] == []
    assert "published agents" in summary(conditions_of(made_up_run(preset="fast"))).blocks[0]


def test_the_summary_says_how_the_agents_learned_and_counts_the_rounds(made_up_run):
    runs = [
        made_up_run(),
        made_up_run(algorithm="reinforce"),
        made_up_run(algorithm="reinforce", reward_only=True),
    ]
    text = summary(conditions_of(runs)).blocks[0]
    assert "“D(3,4)” learned by Gumbel-softmax" in text
    assert "False” learned by REINFORCE, but not" in text
    assert "True” learned by REINFORCE from the game's reward alone" in text
    assert "150 for training, 20 for validation, 20 for test" in text
    runs = [runs[0], made_up_run(seed=1, rounds=90), made_up_run(GameConfig(values=3), rounds=40)]
    rows = summary(conditions_of(runs)).blocks[-1].rows
    assert rows == [["D(3,3)", "40", "20", "20"], ["D(3,4)", "90 to 150", "20", "20"]]


def yes_no_examples(made_up_run, attributes):
    """The words in each row of the examples. Object i alone has attribute i."""
    names = [f"a{i}" for i in range(attributes)]
    objects = {name: ["yes" if row == name else "no" for row in names] for name in names}
    game = GameConfig(objects=objects, levels=[attributes], distractors=2)
    [table] = language_sections(conditions_of(made_up_run(game)))[1].blocks[1].blocks
    return [[mark.text for mark in row[0]] for row in table.rows]


def test_examples_name_the_attribute_of_a_yes_or_no(made_up_run):
    assert ["a0=no", "a1=yes", "a2=no", "a3=no"] in yes_no_examples(made_up_run, 4)


def test_examples_of_many_attributes_show_the_telling_ones(made_up_run):
    rows = yes_no_examples(made_up_run, 30)
    assert {(len(row), row[-1]) for row in rows} == {(9, "and 22 more")}
    assert {sum(word.endswith("=yes") for word in row) for row in rows} == {1}


def test_one_condition_has_one_chart_of_accuracy_under_any_holdout(made_up_run):
    drawn = figures(made_up_run(holdout="abstractions"))
    [axes] = drawn["Accuracy at the end: D(3,4), abstractions held out"].axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["Training", "Validation", "Novel abstractions"]
