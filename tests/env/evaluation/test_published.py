"""Scores that other people's code gave."""

import csv
import json

import editdistance
import numpy as np
import pytest

from hrg_env.evaluation import analyze, read_language, topsim


@pytest.mark.parametrize("convention", ["default", "paper"])
def test_the_emerged_language_has_its_known_scores(emerged, convention):
    expected = json.loads(emerged.with_suffix(".expected.json").read_text())[convention]
    language = read_language(emerged)
    found = analyze(language.concepts, language.messages, convention).to_dict()
    for name, row in expected.pop("by_level").items():
        tolerance = 1e-3 if name == "message_length" else 1e-5
        assert found["by_level"][name] == pytest.approx(row, abs=tolerance), name
    for name, value in expected.items():
        np.testing.assert_allclose(found[name], value, rtol=0, atol=1e-5, err_msg=name)


def shape_and_angle(a, b):
    turn = abs(a[1] - b[1]) % 360
    return (a[0] != b[0]) + min(turn, 360 - turn) / 180


def relative_edits(a, b):
    return editdistance.eval(a.tolist(), b.tolist()) / max(len(a), len(b))


@pytest.mark.parametrize("distance", ["normalized_levenshtein", relative_edits])
def test_human_languages_have_their_published_structure(reference_data, distance):
    path = reference_data / "human_languages.csv"
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
    published = {row["InputCondition"]: float(row["StructureScore"]) for row in rows}
    language = read_language(path, attributes=["Shape", "Angle"], message="Word", characters=True)
    assert len(published) == 10
    for name, score in published.items():
        own = np.array([row["InputCondition"] == name for row in rows])
        found = topsim(
            language.concepts[own],
            language.messages[own],
            concept_distance=shape_and_angle,
            message_distance=distance,
            correlation="pearson",
        )
        assert found == pytest.approx(score, abs=1e-5), name
