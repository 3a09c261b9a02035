"""The one list of language scores, which results, tables and reports all read."""

from dataclasses import dataclass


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

SCORES = {name: metric.title for name, metric in METRICS.items()}
HEADLINE = tuple(name for name, metric in METRICS.items() if metric.headline)
PUBLISHED = tuple(name for name, metric in METRICS.items() if metric.published)
LOGGED = tuple(name for name, metric in METRICS.items() if metric.logged)
BENCHMARKED = tuple(name for name, metric in METRICS.items() if metric.benchmarked)
