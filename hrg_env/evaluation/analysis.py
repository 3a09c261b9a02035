"""All of a language's scores at once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.errors import check_choice, check_integer
from hrg_env.evaluation.catalogue import FURTHER, NEED_ATTRIBUTES, SCORES
from hrg_env.evaluation.language.arrays import Messages
from hrg_env.evaluation.language.counting import Counts
from hrg_env.evaluation.language.rows import Convention, Rows, Score, to_json, undefined
from hrg_env.evaluation.scores import chance, information, usage
from hrg_env.evaluation.similarity.distances import (
    NO_ATTRIBUTES,
    ConceptDistance,
    Function,
    ItemDistance,
    MessageDistance,
)
from hrg_env.evaluation.similarity.topsim import MAX_MANTEL_ROWS, Correlation, Mantel, Topography

Scores = Literal["standard", "all"]

MAX_SHUFFLED_ROWS = 2_000  # for topsim, which is computed once for each shuffle


class Chance(NamedTuple):
    """A score's mean and standard deviation over shuffled languages, overall and by level."""

    mean: float
    deviation: float
    by_level: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The scores of a language. One that is undefined is `nan`, and has a `reason`.

    Attributes:
        by_level: for each score but `topsim_concrete`, its values from 1 to n relevant attributes.
        chance: for each score but the length, the mean of languages without what it measures;
            None where the score is undefined. NMI, effectiveness and consistency shuffle the
            rounds. The others permute the meanings, as repeats are no evidence of structure.
        chance_by_level: the same for the scores in `by_level`.
        symbol_occurrences: [symbols, n] mean occurrences per message at each level. The rows
            start at symbol 1, or at 0 with `fixed_length`.
        further: the scores that `scores="all"` adds, by name. `chance` has their levels too.
        shuffled: each standard score with the messages shuffled among the rounds, if asked for.
            For `topsim_distinct`, the meanings are permuted instead.
        mantel: the Mantel test of topsim, if shuffles were asked for.
    """

    nmi: Score
    effectiveness: Score
    consistency: Score
    topsim_distinct: Score
    topsim: Score
    topsim_concrete: Score
    posdis: Score
    bosdis: Score
    message_length: Score
    symbol_redundancy: Score
    convention: Convention
    rounds: int
    by_level: dict[str, list[Score]] = field(repr=False)
    chance: dict[str, float | None] = field(repr=False)
    chance_by_level: dict[str, list[float | None]] = field(repr=False)
    symbol_occurrences: Counts = field(repr=False, compare=False)
    further: dict[str, Score] = field(default_factory=dict, repr=False)
    shuffled: dict[str, Chance] | None = field(default=None, repr=False)
    mantel: Mantel | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The scores for JSON. `undefined` says why one is None; `sampled` has sample sizes."""
        occurrences = self.symbol_occurrences.tolist()
        result: dict[str, Any] = {
            "convention": self.convention,
            "rounds": self.rounds,
            **{name: to_json(getattr(self, name)) for name in SCORES},
            **{name: to_json(score) for name, score in self.further.items()},
            "by_level": {name: list(map(to_json, row)) for name, row in self.by_level.items()},
            "chance": dict(self.chance),
            "chance_by_level": {name: list(row) for name, row in self.chance_by_level.items()},
            "symbol_occurrences": [list(map(to_json, row)) for row in occurrences],
            "undefined": {name: score.reason for name, score in self._named() if score.reason},
            "sampled": {name: score.sample for name, score in self._named() if score.sample},
        }
        if self.shuffled:
            result["shuffled"] = {
                name: {
                    "mean": to_json(mean),
                    "deviation": to_json(deviation),
                    "by_level": list(map(to_json, levels)),
                }
                for name, (mean, deviation, levels) in self.shuffled.items()
            }
        if self.mantel:
            numbers = ("topsim", "p_value", "mean", "deviation")
            result["mantel"] = {
                **{name: to_json(getattr(self.mantel, name)) for name in numbers},
                "permutations": self.mantel.permutations,
            }
        return result

    def _named(self) -> Iterator[tuple[str, Score]]:
        yield from ((name, getattr(self, name)) for name in SCORES)
        yield from self.further.items()
        for name, scores in self.by_level.items():
            for level, score in enumerate(scores, 1):
                yield f"{name} at level {level}", score
        if self.mantel:
            yield "mantel", self.mantel.topsim


def analyze(
    concepts: ArrayLike,
    messages: Messages,
    convention: Convention = "default",
    *,
    vocab_size: int | None = None,
    fixed_length: bool = False,
    seed: int = 0,
    shuffles: int = 0,
    concept_distance: ConceptDistance | Function | ItemDistance = "hamming",
    message_distance: MessageDistance | Function = "levenshtein",
    correlation: Correlation = "spearman",
    max_rows: int | None = None,
    scores: Scores = "standard",
) -> Analysis:
    """Score a language, overall and by level.

    Args:
        concepts: [N, n] values from 0, and -1 where an attribute is irrelevant.
        messages: [N, L] symbols from 0, or N lists of any lengths. Symbol 0 ends a message.
        convention: `"default"` drops what follows the end, and `"paper"` keeps it.
        vocab_size: the symbols, with 0. Unless given, the highest symbol + 1.
        fixed_length: 0 is an ordinary symbol, and ends nothing.
        seed: for topsim's sample, if it needs one, the chance levels and the shuffles.
        shuffles: how many shuffled languages to score too, and permutations for the Mantel test.
        concept_distance, message_distance, correlation, max_rows: as for `topsim`.
        scores: `"all"` adds AMI, TRE and the other scores of `Analysis.further`.
    """
    check_integer("shuffles", shuffles, 0, 100_000)
    check_choice("scores", scores, get_args(Scores))
    topography = Topography(concept_distance, message_distance, correlation, max_rows, seed)
    rows = Rows.of(concepts, messages, convention, fixed_length, vocab_size, seed)
    analysis = _analyze(rows, topography)
    if scores == "all":
        analysis = _with_further(analysis, rows, _left_out(topography))
    if not shuffles:
        return analysis
    shuffled = _shuffled(rows, topography.capped(rows, MAX_SHUFFLED_ROWS), shuffles)
    mantel = topography.capped(rows, MAX_MANTEL_ROWS).mantel(rows, shuffles)
    return replace(analysis, shuffled=shuffled, mantel=mantel)


class _Part(NamedTuple):
    """All rounds or one level's, with their scores and the chance level of `topsim`."""

    rows: Rows
    scores: dict[str, Score]
    topsim_by_chance: float


def _analyze(rows: Rows, topography: Topography) -> Analysis:
    occurrences = usage.symbol_occurrences(rows)
    parts = _parts(rows, topography)
    scores = _table(parts)
    expected = _chance_table(parts, topography.seed)
    by_chance = {
        name: [None if s.reason else to_json(x) for s, x in zip(row, expected[name], strict=True)]
        for name, row in scores.items()
        if name in expected
    }
    return Analysis(
        **{name: row[0] for name, row in scores.items()},  # type: ignore[arg-type]
        convention=rows.convention,
        rounds=rows.rounds,
        by_level={name: row[1:] for name, row in scores.items() if row[1:]},
        chance={name: row[0] for name, row in by_chance.items()},
        chance_by_level={name: row[1:] for name, row in by_chance.items() if row[1:]},
        symbol_occurrences=occurrences,
    )


def _left_out(topography: Topography) -> dict[str, Score]:
    """The scores that do not apply to these concepts, each as undefined."""
    return dict.fromkeys(NEED_ATTRIBUTES, undefined(NO_ATTRIBUTES)) if topography.of_items else {}


def _with_further(analysis: Analysis, rows: Rows, left_out: dict[str, Score]) -> Analysis:
    scores, by_chance = {}, dict(analysis.chance)
    for name, metric in FURTHER.items():
        scores[name] = left_out[name] if name in left_out else metric.compute(rows)
        if scores[name].reason:
            by_chance[name] = None
        elif callable(metric.chance):
            copies = chance.permutations(rows, rows.seed, chance.MAX_PERMUTATIONS, metric.chance)
            (mean,) = chance.defined_means([[metric.compute(copy)] for copy in copies])
            by_chance[name] = to_json(mean)
        else:
            by_chance[name] = metric.chance
    return replace(analysis, further=scores, chance=by_chance)


def _levels(rows: Rows) -> list[Rows]:
    """The rows of each level from 1. A level that has them all is `rows` itself."""
    masks = (rows.levels == level for level in range(1, rows.concepts.shape[1] + 1))
    return [rows if mask.all() else rows.select(mask) for mask in masks]


def _parts(rows: Rows, topography: Topography) -> list[_Part]:
    """All rounds, then each level's."""
    redundancy, redundancy_by_level = usage.symbol_redundancy(rows)
    whole = _score(rows, topography)
    parts = [
        whole,
        *(whole if part is rows else _score(part, topography) for part in _levels(rows)),
    ]
    return [
        part._replace(scores=part.scores | {"symbol_redundancy": score} | _left_out(topography))
        for part, score in zip(parts, [redundancy, *redundancy_by_level], strict=True)
    ]


def _score(rows: Rows, topography: Topography) -> _Part:
    if not len(rows):
        return _Part(rows, {}, math.nan)
    scores = {
        **information.all_shares(rows),
        "message_length": usage.message_length(rows),
        "posdis": information.posdis(rows),
        "bosdis": information.bosdis(rows),
    }
    topsims = topography.topsims(rows)  # the slowest comes last, after every refusal
    scores |= {"topsim_distinct": topsims.distinct, "topsim": topsims.all_rows}
    return _Part(rows, scores, topsims.all_rows_by_chance)


def _table(parts: list[_Part]) -> dict[str, list[Score]]:
    """Each score overall, and then by level if it has levels."""
    absent = undefined(usage.NO_ROUNDS)
    table = {name: [part.scores.get(name, absent) for part in parts] for name in parts[0].scores}
    table["topsim_concrete"] = table["topsim"][-1:]
    return {name: table[name] for name in SCORES}


def _chance_table(parts: list[_Part], seed: int) -> dict[str, list[float]]:
    """Each chance level, laid out as the scores are in `_table`."""
    whole, *levels = parts
    permuted = chance.permuted_meanings(whole.rows, seed, chance.MAX_PERMUTATIONS)
    overall = _chance_levels(whole, *permuted)
    table = {name: [level] for name, level in overall.items()}
    for part in levels:
        if part.rows is whole.rows:
            found = overall
        elif len(part.rows):
            few = chance.permuted_meanings(part.rows, seed, chance.MAX_PERMUTATIONS_OF_A_LEVEL)
            found = _chance_levels(part, *few)
        else:
            found = dict.fromkeys(table, math.nan)
        for name, row in table.items():
            row.append(found[name])
    table["topsim_concrete"] = table["topsim"][-1:]
    table["symbol_redundancy"] = chance.of_redundancy(*permuted)
    return table


def _chance_levels(part: _Part, permuted: Rows, copies: int) -> dict[str, float]:
    return {
        **chance.of_information(part.rows),
        **chance.of_disentanglement(permuted, copies),
        "topsim_distinct": 0.0,  # permuting the meanings favours no pair of different concepts
        "topsim": part.topsim_by_chance,
    }


def _shuffled(rows: Rows, topography: Topography, shuffles: int) -> dict[str, Chance]:
    rng = np.random.default_rng(topography.seed)
    (meanings_rng,) = rng.spawn(1)
    tables = []
    for _ in range(shuffles):
        table = _table(_parts(rows.shuffled(rng), topography))
        table["topsim_distinct"] = [
            topography.topsim_distinct(part.with_permuted_meanings(meanings_rng))
            if len(part)
            else undefined(usage.NO_ROUNDS)
            for part in (rows, *_levels(rows))
        ]
        tables.append(table)
    return {name: _summary([table[name] for table in tables]) for name in SCORES}


def _summary(drawn: list[list[Score]]) -> Chance:
    """A score's mean and deviation over `drawn` [shuffles, 1 + levels], where it is defined."""
    mean, *by_level = chance.defined_means(drawn)
    overall = [row[0] for row in drawn if not row[0].reason]
    deviation = float(np.std(overall, ddof=1)) if len(overall) > 1 else math.nan
    return Chance(mean, deviation, tuple(by_level))
