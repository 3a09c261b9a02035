"""The control languages of docs/metrics.md: its table, and what its sentences say of them."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from hrg_env.evaluation import analyze, dictionary

DOC = Path(__file__).parents[3] / "docs" / "metrics.md"
WORLDS = {"D(2,3)": (2, 3), "D(3,8)": (3, 8)}
LANGUAGES = ("perfect", "holistic", "random", "constant", "silent")
INFORMATION = ("nmi", "effectiveness", "consistency")
STRUCTURE = ("topsim_distinct", "topsim", "posdis", "bosdis")
REPEATS = 10

each_world = pytest.mark.parametrize("world", WORLDS)


def control(world, language):
    attributes, values = WORLDS[world]
    concepts = np.array(list(product(range(-1, values), repeat=attributes)))[1:]
    concepts = concepts.repeat(REPEATS, axis=0)
    perfect = concepts + 2 + np.arange(attributes) * (values + 1)
    rng, symbols = np.random.default_rng(0), perfect.max()
    words = np.array(list(product(range(1, symbols + 1), repeat=attributes)))
    return concepts, {
        "perfect": perfect,
        "holistic": rng.permutation(words)[: len(concepts) // REPEATS].repeat(REPEATS, axis=0),
        "random": rng.choice(words, len(concepts)),
        "constant": np.ones_like(perfect),
        "silent": np.zeros_like(perfect),
    }[language]


@cache
def scored(world, language):
    return analyze(*control(world, language))


def table_row(world, language):
    analysis, cells = scored(world, language), [world, language]
    for name in (*INFORMATION, *STRUCTURE):
        score, chance = getattr(analysis, name), analysis.chance[name]
        cells.append("nan" if score.reason else f"{score:z.2f} ({chance:z.2f})")
    cells.append(str(len(dictionary(*control(world, language)).meanings)))
    return f"| {' | '.join(cells)} |"


def test_the_table_in_the_docs_is_the_computed_one():
    written = [line for line in DOC.read_text("utf-8").splitlines() if line.startswith("| D(")]
    assert written == [table_row(*case) for case in product(WORLDS, LANGUAGES)]


@each_world
def test_only_structure_tells_perfect_from_holistic(world):
    perfect, holistic = scored(world, "perfect"), scored(world, "holistic")
    for name in INFORMATION:
        assert [getattr(perfect, name), getattr(holistic, name)] == pytest.approx([1, 1])
    for name in STRUCTURE:
        assert getattr(perfect, name) > 0.9
        assert getattr(holistic, name) == pytest.approx(holistic.chance[name], abs=0.1)


@each_world
def test_a_random_language_is_at_chance_in_every_score(world):
    analysis = scored(world, "random")
    assert analysis.nmi > 0.4
    for name in (*INFORMATION, *STRUCTURE):
        assert getattr(analysis, name) == pytest.approx(analysis.chance[name], abs=0.03)


@each_world
def test_only_the_length_tells_constant_from_silent(world):
    assert table_row(world, "constant").replace("constant", "silent") == table_row(world, "silent")
    assert scored(world, "constant").message_length > scored(world, "silent").message_length == 0
