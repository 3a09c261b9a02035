"""Our entrants' results, which ship with the package so that users need not repeat them."""

from importlib.resources import as_file, files

from hrg_training.benchmark.results import Results, load_results
from hrg_training.benchmark.suite import BUILT_IN, Suite


def shipped_results(suite: Suite) -> Results | None:
    """Those that were measured on this very suite, if there are any."""
    if suite.name not in BUILT_IN:
        return None
    file = files(__package__) / "suites" / f"{suite.name}.jsonl"
    if not file.is_file():
        return None
    with as_file(file) as path:
        results = load_results(path)
    return results if results.suite.measures_the_same_as(suite) else None
