"""What `run_benchmark` returns."""

from dataclasses import dataclass
from typing import Any

from hrg_training.benchmark import tables
from hrg_training.benchmark.profiles import tables as profile_tables
from hrg_training.benchmark.profiles.scaling import Profile, profile_of
from hrg_training.benchmark.ranking import Standings, rank
from hrg_training.benchmark.results import REFERENCE, Results
from hrg_training.benchmark.shipped import shipped_results
from hrg_training.display.page import Section
from hrg_training.display.text import markdown


@dataclass(frozen=True, repr=False)
class Summary(Standings):
    """What a benchmark found. `print` shows its tables, and `to_dict` gives their figures."""

    _profile: Profile | None = None  # which a scaled suite has in the place of rankings

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return super().to_dict() | (self._profile.to_dict() if self._profile else {})

    def __str__(self) -> str:
        return markdown(overview(self))

    def __repr__(self) -> str:
        names = [entry.name for entry in self._entries if entry.given != REFERENCE]
        return f"<benchmark of {', '.join(names)} on the suite {self.suite}>"


def summarize(results: Results) -> Summary:
    suite, entries = results.suite, list(results.entries.values())
    if not suite.scaled:
        return Summary(suite, results.checksum, rank(results), entries)
    shipped = shipped_results(suite)
    ours = shipped.entries.values() if shipped and shipped.checksum == results.checksum else ()
    return Summary(suite, results.checksum, [], entries, profile_of(results, ours))


def overview(summary: Summary) -> list[Section]:
    """The tables that are printed."""
    profiles = profile_tables.overview(summary._profile) if summary._profile else []
    return profiles + tables.overview(summary)


def by_task(summary: Summary) -> list[Section]:
    """The further tables that are saved."""
    if summary._profile:
        return profile_tables.by_task(summary._profile)
    return tables.by_task(summary)
