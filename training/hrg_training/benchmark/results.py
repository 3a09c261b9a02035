"""The fits of a benchmark, and the file that keeps them.

`results.jsonl` only grows, a line at a time, so an interruption loses nothing that was done. Its
first line holds the suite. Each later one declares an algorithm, which starts it afresh, or drops
one, or records a fit, which replaces an earlier record of the same fit.
"""

import json
import math
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import as_file, files
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args

from hrg_env import InputError
from hrg_env.errors import check_choice
from hrg_env.evaluation.catalogue import BENCHMARKED
from hrg_env.files import check_format, sync, writing
from hrg_training.algorithms.algorithm import SWITCHES, Given
from hrg_training.algorithms.tuning import TUNING_SEED, Search, Settings
from hrg_training.benchmark.fits import SCORES, Scores
from hrg_training.benchmark.suite import BUILT_IN, Suite, TaskSpec, load_suite
from hrg_training.benchmark.teams import FIGURES
from hrg_training.runs.labels import check_name

FORMAT_VERSION = 2  # 1 had only the hierarchical game
RESULTS = "results.jsonl"
REFERENCE = "reference"  # what the pairs that do not learn are "given"


class Key(NamedTuple):
    """The place of an algorithm's fit: `trial` numbers the settings; a final fit has no `fold`."""

    task: str
    seed: int
    trial: int = 0
    fold: int | None = None


@dataclass(frozen=True)
class Fit:
    """A fit's scores, or else the error that it ended with."""

    scores: Scores = field(default_factory=dict)
    error: str = ""
    traceback: str = ""

    def __post_init__(self) -> None:
        for name in ("error", "traceback"):  # no file or terminal takes a lone surrogate
            text = getattr(self, name).encode(errors="backslashreplace").decode()
            object.__setattr__(self, name, text)


@dataclass
class Entry:
    """An algorithm's declarations and fits. Two are equal if their fits may be pooled."""

    name: str
    given: str
    fingerprint: str = ""
    trials: list[Settings] = field(default_factory=lambda: [{}])
    fits: dict[Key, Fit] = field(default_factory=dict, compare=False)
    populations: bool = False
    masked: bool = False

    def barred_from(self, task: TaskSpec) -> str:
        """Why the algorithm may not enter a task of a scaled suite; empty if it may."""
        if task.reward_only and self.given != "reward":
            return "sees more than the reward"
        return "trains one pair" if task.has_population and not self.populations else ""

    def tasks_in(self, suite: Suite) -> list[TaskSpec]:
        """The suite's tasks that the algorithm enters."""
        tasks = suite.tasks_of(self.given == "overheard")
        return [task for task in tasks if not self.barred_from(task)]

    def search(self, task: TaskSpec) -> Search:
        """The algorithm's tuning on this task, as far as it has come."""
        search = Search(self.trials)
        for attempt in search.attempts:
            if fit := self.fits.get(Key(task.name, TUNING_SEED, *attempt)):
                search.accuracies[attempt] = fit.scores.get("fold_accuracy")
        return search

    def has(self, key: Key) -> bool:
        """Whether the fit is done, and did not fail."""
        return key in self.fits and not self.fits[key].error


@dataclass
class Results:
    """All fits on one suite. With a `path`, each change is appended to that file."""

    suite: Suite
    checksum: str
    entries: dict[str, Entry] = field(default_factory=dict)
    path: Path | None = None

    def declare(self, entry: Entry) -> Entry:
        """Start an algorithm afresh."""
        declared = self.entries[entry.name] = replace(entry, fits={})
        stored = {k: v for k, v in asdict(declared).items() if k != "fits" and v is not False}
        self._append({"algorithm": stored})
        return declared

    def drop(self, name: str) -> None:
        del self.entries[name]
        self._append({"drop": name})

    def record(self, entry: Entry, key: Key, fit: Fit) -> None:
        entry.fits[key] = fit
        outcome = {name: value for name, value in asdict(fit).items() if value}
        settings = entry.trials[key.trial]
        self._append({"fit": entry.name, **key._asdict(), "settings": settings, **outcome})

    def check_same_suite(self, suite: Suite, checksum: str, ours: str, theirs: str) -> None:
        """Refuse to mix scores that do not measure the same."""
        if not self.suite.measures_the_same_as(suite):
            other = "another suite of that name" if str(suite) == str(self.suite) else suite
            raise InputError(f"{ours} is on the suite {self.suite}, but {theirs} on {other}.")
        if self.checksum != checksum:
            raise InputError(
                f"{ours} and {theirs} have different rounds for the suite {suite}: use the same "
                "versions of NumPy and hrg-env for both."
            )

    def merge(self, other: "Results") -> None:
        """Take the fits that are missing here or that failed here."""
        for theirs in other.entries.values():
            ours = self.entries.get(theirs.name) or self.declare(theirs)
            for key, fit in theirs.fits.items():
                if key not in ours.fits or (theirs.has(key) and not ours.has(key)):
                    self.record(ours, key, fit)

    def _append(self, line: dict[str, Any]) -> None:
        if self.path is None:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with writing(self.path), self.path.open("a+b") as file:
            lines = [line]
            if file.tell() == 0:
                suite = {"suite": self.suite.to_dict(), "checksum": self.checksum}
                lines.insert(0, {"format_version": FORMAT_VERSION, **suite})
            else:
                _end_last_line(file)
            file.write("".join(json.dumps(item, allow_nan=False) + "\n" for item in lines).encode())
            sync(file)


def load_results(folder: str | PathLike[str]) -> Results:
    """Read a benchmark's folder, or its `results.jsonl`. No code that it names is imported."""
    path = Path(folder) / RESULTS if Path(folder).is_dir() else Path(folder)
    if not path.is_file():
        raise InputError(f"{folder} holds no benchmark results.")
    results = None
    for number, text in _lines(path):
        try:
            line = json.loads(text)
            if results is None:
                results = _header(line)
            else:
                _replay(results, line)
        except (ValueError, KeyError, TypeError, IndexError) as error:
            cause = error if isinstance(error, ValueError) else f"it is no result ({error!r})."
            raise InputError(f"{path}, line {number}: {cause}") from error
    if results is None:
        raise InputError(f"{path} holds no benchmark results.")
    return results


def shipped_results(suite: Suite) -> Results | None:
    """Our entrants' results on this very suite, if the package has them to save users the time."""
    if suite.name not in BUILT_IN:
        return None
    file = files(__package__) / "suites" / f"{suite.name}.jsonl"
    if not file.is_file():
        return None
    with as_file(file) as path:
        results = load_results(path)
    return results if results.suite.measures_the_same_as(suite) else None


def _header(line: Any) -> Results:
    check_format("it", line["format_version"], FORMAT_VERSION)
    return Results(load_suite(dict(line["suite"])), str(line["checksum"]))


def _replay(results: Results, line: Any) -> None:
    if "algorithm" in line:
        entry = Entry(**line["algorithm"])
        check_name("An algorithm's name", entry.name)
        check_choice("given", entry.given, (*get_args(Given), REFERENCE))
        for switch in SWITCHES:
            check_choice(switch, getattr(entry, switch), (False, True))
        entry.trials = [dict(settings) for settings in entry.trials]
        results.declare(entry)
    elif "drop" in line:
        results.drop(line["drop"])
    else:
        key = Key(*(line[name] for name in Key._fields))
        check_choice("task", key.task, [task.name for task in results.suite.tasks])
        fit = Fit(
            dict(line.get("scores", {})), *(str(line.get(k, "")) for k in ("error", "traceback"))
        )
        entry = results.entries[line["fit"]]
        if not fit.error:
            _check_scores(fit.scores, key, entry, results.suite)
        results.record(entry, key, fit)


def _check_scores(scores: Scores, key: Key, entry: Entry, suite: Suite) -> None:
    names: tuple[str, ...] = SCORES
    if key.fold is not None:
        names = ("fold_accuracy",)
    elif suite.scaled and entry.given == REFERENCE:
        names = ("test_accuracy", "shuffled_accuracy")
    elif suite.scaled:
        names = tuple(name for name in FIGURES if name != "gap_low" or name in scores)  # newer
        curve = [] if suite.allows_replay else scores["curve"]
        if not all(math.isfinite(rounds + accuracy) for rounds, accuracy in curve):
            raise InputError("A curve must hold finite numbers.")
    for name in names:
        # A language score may be newer than the file.
        score = scores.get(name) if name in BENCHMARKED else scores[name]
        optional = name in BENCHMARKED if suite.scaled else name != "test_accuracy"
        if not (optional if score is None else math.isfinite(score)):
            raise InputError(f"{name} must be a finite number, not {score}.")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    *lines, last = path.read_bytes().split(b"\n")
    whole = [*lines, last] if _is_whole(last) else lines
    return ((number, text) for number, text in enumerate(whole, 1) if text.strip())


def _end_last_line(file: Any) -> None:
    """Finish a last line that lacks its end, or remove one that an interruption cut short."""
    file.seek(-1, os.SEEK_END)
    if file.read(1) != b"\n":
        file.seek(0)
        before, end, last = file.read().rpartition(b"\n")
        if _is_whole(last):
            file.write(b"\n")
        else:
            file.truncate(len(before + end))


def _is_whole(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
