"""All of a language's scores at once."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hrg_env.errors import check_integer
from hrg_env.evaluation import information, usage
from hrg_env.evaluation.arrays import Messages
from hrg_env.evaluation.catalogue import SCORES
from hrg_env.evaluation.counting import Counts
from hrg_env.evaluation.distances import ConceptDistance, Function, MessageDistance
from hrg_env.evaluation.rows import Convention, Rows
from hrg_env.evaluation.score import Score, to_json, undefined
from hrg_env.evaluation.topography import MAX_MANTEL_ROWS, Correlation, Mantel, Topography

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
        symbol_occurrences: [symbols, n] mean occurrences per message at each level. The rows
            start at symbol 1, or at 0 with `fixed_length`.
        shuffled: each score with the messages shuffled among the rounds, if asked for.
        mantel: the Mantel test of topsim, if shuffles were asked for.
    """

    nmi: Score
    effectiveness: Score
    consistency: Score
    topsim: Score
    topsim_concrete: Score
    posdis: Score
    bosdis: Score
    message_length: Score
    symbol_redundancy: Score
    convention: Convention
    rounds: int
    by_level: dict[str, list[Score]] = field(repr=False)
    symbol_occurrences: Counts = field(repr=False, compare=False)
    shuffled: dict[str, Chance] | None = field(default=None, repr=False)
    mantel: Mantel | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. `undefined` has the reasons for None, and `sampled` the sample sizes."""
        occurrences = self.symbol_occurrences.tolist()
        result: dict[str, Any] = {
            "convention": self.convention,
            "rounds": self.rounds,
            **{name: to_json(getattr(self, name)) for name in SCORES},
            "by_level": {name: list(map(to_json, row)) for name, row in self.by_level.items()},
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
    concept_distance: ConceptDistance | Function = "hamming",
    message_distance: MessageDistance | Function = "levenshtein",
    correlation: Correlation = "spearman",
    max_rows: int | None = None,
) -> Analysis:
    """Score a language, overall and by level.

    Args:
        concepts: [N, n] values from 0, and -1 where an attribute is irrelevant.
        messages: [N, L] symbols from 0, or N lists of any lengths. Symbol 0 ends a message.
        convention: `"default"` drops what follows the end, and `"paper"` keeps it.
        vocab_size: the symbols, with 0. Unless given, the highest symbol + 1.
        fixed_length: 0 is an ordinary symbol, and ends nothing.
        seed: for topsim's sample, if it needs one, and for the shuffles.
        shuffles: how many shuffled languages to score too, and permutations for the Mantel test.
        concept_distance, message_distance, correlation, max_rows: as for `topsim`.
    """
    check_integer("shuffles", shuffles, 0, 100_000)
    topography = Topography(concept_distance, message_distance, correlation, max_rows, seed)
    rows = Rows.of(concepts, messages, convention, fixed_length, vocab_size)
    analysis = _analyze(rows, topography)
    if not shuffles:
        return analysis
    rng, quick = np.random.default_rng(seed), topography.capped(rows, MAX_SHUFFLED_ROWS)
    drawn: dict[str, list[list[float]]] = {name: [] for name in SCORES}
    for _ in range(shuffles):
        other = _analyze(rows.shuffled(rng), quick)
        for name in SCORES:
            drawn[name].append([getattr(other, name), *other.by_level.get(name, [])])
    shuffled = {name: _chance(np.array(table)) for name, table in drawn.items()}
    mantel = topography.capped(rows, MAX_MANTEL_ROWS).mantel(rows, shuffles)
    return replace(analysis, shuffled=shuffled, mantel=mantel)


def _analyze(rows: Rows, topography: Topography) -> Analysis:
    metrics: dict[str, Callable[[Rows], Score]] = {
        "nmi": information.nmi,
        "effectiveness": information.effectiveness,
        "consistency": information.consistency,
        "message_length": usage.message_length,
        "posdis": information.posdis,
        "bosdis": information.bosdis,
        "topsim": topography.topsim,  # the slowest comes last, after every refusal
    }
    occurrences = usage.symbol_occurrences(rows)
    redundancy, redundancy_by_level = usage.symbol_redundancy(rows)
    overall = {name: metric(rows) for name, metric in metrics.items()}
    by_level: dict[str, list[Score]] = {name: [] for name in metrics}
    for level in range(1, len(rows.attributes) + 1):
        part = rows.select(rows.levels == level)
        for name, metric in metrics.items():
            if len(part) == len(rows):
                by_level[name].append(overall[name])
            else:
                by_level[name].append(metric(part) if len(part) else undefined(usage.NO_ROUNDS))
    return Analysis(
        **overall,  # type: ignore[arg-type]
        topsim_concrete=by_level["topsim"][-1],
        symbol_redundancy=redundancy,
        convention=rows.convention,
        rounds=rows.rounds,
        by_level=by_level | {"symbol_redundancy": redundancy_by_level},
        symbol_occurrences=occurrences,
    )


def _chance(table: Counts) -> Chance:
    """From [shuffles, 1 + levels], leaving out the shuffles in which a score is undefined."""
    columns = [column[~np.isnan(column)] for column in table.T]
    means = [float(column.mean()) if len(column) else math.nan for column in columns]
    deviation = float(columns[0].std(ddof=1)) if len(columns[0]) > 1 else math.nan
    return Chance(means[0], deviation, tuple(means[1:]))
