"""The one list of language scores, which results, tables and reports all read."""

from collections.abc import Callable
from dataclasses import dataclass

from hrg_env.evaluation.language.rows import Rows, Score
from hrg_env.evaluation.scores import atoms, chance, segmentation, tre, usage, variation
from hrg_env.evaluation.scores.chance import Permute


@dataclass(frozen=True)
class Metric:
    """How a score is shown.

    Attributes:
        title: its name in tables and charts.
        headline: it stands in the short tables, such as the one that ends `hrg train`.
        published: Ohmer, Duda and Bruni (2022) give it for each of their worlds.
        logged: `analyze_every` logs it during training.
        benchmarked: the benchmark records it for each fit.
    """

    title: str
    headline: bool = False
    published: bool = False
    logged: bool = False
    benchmarked: bool = False


@dataclass(frozen=True)
class FurtherMetric:
    """A score that only `scores="all"` computes.

    Attributes:
        shows: how to read it, in a few words.
        chance: its chance level if that is known, or else how to make a language by chance.
    """

    title: str
    shows: str
    compute: Callable[[Rows], Score]
    chance: float | Permute = Rows.with_permuted_meanings


METRICS = {
    "nmi": Metric("NMI", headline=True, published=True, logged=True, benchmarked=True),
    "effectiveness": Metric("Effectiveness", headline=True, published=True, logged=True),
    "consistency": Metric("Consistency", headline=True, published=True, logged=True),
    "topsim_distinct": Metric("Topsim", headline=True, logged=True, benchmarked=True),
    "topsim": Metric("Topsim, all rows", published=True, logged=True, benchmarked=True),
    "topsim_concrete": Metric("Topsim, concrete", published=True),
    "posdis": Metric("Posdis", headline=True, published=True, logged=True, benchmarked=True),
    "bosdis": Metric("Bosdis", headline=True, published=True, logged=True, benchmarked=True),
    "message_length": Metric("Message length", logged=True, benchmarked=True),
    "symbol_redundancy": Metric("Symbol redundancy"),
}

FURTHER = {
    "ami": FurtherMetric("AMI", "NMI above its chance level", chance.ami, 0.0),
    "best_match": FurtherMetric("Best match", "1 if each symbol is one value", atoms.best_match),
    "best_match_by_position": FurtherMetric(
        "Best match by position", "1 if each symbol is, in its place", atoms.best_match_by_position
    ),
    "context_independence": FurtherMetric(
        "Context independence", "1 if symbols keep their meaning", atoms.context_independence
    ),
    "tre": FurtherMetric("TRE", "0 if messages are sums of parts", tre.tre),
    "conflict_count": FurtherMetric(
        "Conflict count", "0 if each position is an attribute", atoms.conflict_count
    ),
    "synonymy": FurtherMetric("Synonymy", "0 if a value has one symbol", variation.synonymy),
    "homonymy": FurtherMetric("Homonymy", "0 if a symbol has one value", variation.homonymy),
    "freedom": FurtherMetric("Freedom", "0 if the word order is fixed", variation.freedom),
    "entanglement": FurtherMetric(
        "Entanglement", "0 if attributes are said apart", variation.entanglement
    ),
    "abbreviation": FurtherMetric(
        "Abbreviation", "below 0 if the frequent is short", usage.abbreviation, 0.0
    ),
    "abbreviation_p_value": FurtherMetric(
        "Abbreviation, p", "small if the frequent is short", usage.abbreviation_p_value, 0.5
    ),
    "harris_boundaries": FurtherMetric(
        "Harris boundaries",
        "word boundaries in a message",
        segmentation.harris_boundaries,
        Rows.with_permuted_symbols,
    ),
    "harris_segments": FurtherMetric(
        "Harris segments",
        "distinct words between those",
        segmentation.harris_segments,
        Rows.with_permuted_symbols,
    ),
    "harris_topsim": FurtherMetric(
        "Harris topsim", "topsim of those words", segmentation.harris_topsim, 0.0
    ),
}
TITLES = {name: metric.title for table in (METRICS, FURTHER) for name, metric in table.items()}

# Items that have only features get none of these scores.
NEED_ATTRIBUTES = (
    *("posdis", "bosdis", "symbol_redundancy", "best_match", "best_match_by_position"),
    *("context_independence", "tre", "conflict_count", "synonymy", "homonymy", "freedom"),
    *("entanglement", "harris_topsim"),
)

# These list only what a plain `analyze` gives, which is what runs and benchmarks store.
SCORES = {name: metric.title for name, metric in METRICS.items()}
HEADLINE = tuple(name for name, metric in METRICS.items() if metric.headline)
PUBLISHED = tuple(name for name, metric in METRICS.items() if metric.published)
STRUCTURE = ("topsim_distinct", "posdis", "bosdis")  # the scores of compositionality
LOGGED = tuple(name for name, metric in METRICS.items() if metric.logged)
BENCHMARKED = tuple(name for name, metric in METRICS.items() if metric.benchmarked)
