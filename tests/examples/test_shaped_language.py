"""The study of two text players, with a small function in the place of a model."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt

STUDY = Path(__file__).parents[2] / "examples" / "studies" / "shaped_language.py"


def test_players_who_name_each_value_bring_structure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = runpy.run_path(str(STUDY))
    values = " ".join(study["WORLD"].values()).split()
    code, lexicons = {}, []

    def regular(prompt):
        if listed := re.search(r"list: (.*)\.", prompt):
            code.update(zip(values, sorted(listed[1].split(", ")), strict=True))
            *others, thing = re.findall(r"^(.*) \| message:", prompt, re.M)
            lexicons.append((thing, others))
            return " ".join(code[value] for value in thing.split())
        heard = re.search(r"^message: (.*)", prompt, re.M)[1].split()
        candidates = re.findall(r"^(\d)\. (.*)", prompt, re.M)
        return max(candidates, key=lambda c: [code[value] for value in c[1].split()] == heard)[0]

    [run] = study["main"](regular, seeds=[100], blocks=2, block=10)
    assert run.results["accuracy"] == {"train": 1, "test": 1}
    assert [len(others) for _, others in lexicons] == [14] * 20 + [15] * 24
    assert not any(thing in others for thing, others in lexicons)
    before, _, after = plt.gcf().axes[0].lines[0].get_ydata()
    plt.close("all")
    assert (before < 0.3, after > 0.99) == (True, True)
    assert plt.imread("shaped_language.png").std() > 0
