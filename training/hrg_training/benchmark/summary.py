"""What `run_benchmark` returns."""

from hrg_training.benchmark.ranking import Standings, rank
from hrg_training.benchmark.results import REFERENCE, Results
from hrg_training.benchmark.tables import overview
from hrg_training.display.text import markdown


class Summary(Standings):
    """What a benchmark found. `print` shows its tables, and `to_dict` gives their figures."""

    def __str__(self) -> str:
        return markdown(overview(self))

    def __repr__(self) -> str:
        names = [entry.name for entry in self._entries if entry.given != REFERENCE]
        return f"<benchmark of {', '.join(names)} on the suite {self.suite}>"


def summarize(results: Results) -> Summary:
    return Summary(results.suite, results.checksum, rank(results), list(results.entries.values()))
