"""Suites: versioned lists of tasks, and how they are read from a file."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from importlib.resources import files
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from hrg_env import GameConfig, InputError
from hrg_env.core.config import checked_levels, refuse_dialogue, setting_fields
from hrg_env.core.dealing.dataset import GAMES_OWN, checked_holdout
from hrg_env.core.players import Pair, checked_pairs
from hrg_env.core.protocol import HOLDOUTS, game_of
from hrg_env.core.spec import spec_of
from hrg_env.errors import check_choice, check_integer, check_number
from hrg_env.policies import ScriptedSender
from hrg_env.policies.scripted import Language
from hrg_training.algorithms.tasks import count_players
from hrg_training.algorithms.tuning import MOST_TRIALS
from hrg_training.benchmark.disguise.looks import Disguise
from hrg_training.benchmark.disguise.world import check_can_disguise
from hrg_training.runs.labels import check_name, title_of
from hrg_training.settings.games import game_from_json, game_to_json

BUILT_IN = ("quick", "paper", "frontier", "frontier-2")
SMOKE = "frontier-smoke"
SMOKE_SIZES = {SMOKE: "frontier", "frontier-2-smoke": "frontier-2"}

_SMOKE_SHARE = 20  # the smoke size has this many times fewer rounds to play
_ONE_PAIR = ((0, 0),)
# What only a scaled suite reads, with the defaults, which are not stored.
_OF_SCALED_TASKS = {
    "train_levels": None,
    "pairs": _ONE_PAIR,
    "reward_only": False,
    "training_rounds": None,
    "disguise": None,
    "lessons": None,
}


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """One task of a suite. All seeds share its split, so tuning never meets what a test holds out.

    In a suite's file, a task needs `game` and `budget`. The keys from `train_levels` on are only
    for a scaled suite.

    Attributes:
        game: in a file, the fields of `GameConfig`. The sampling is `symmetric`, or in the concept
            game `rival`, unless given.
        budget: the training rounds that may be played, or those that are overheard.
        holdout: `objects`, `unseen`, `abstractions`, `concepts`, `specific` or `generic`. In a
            file it is the game's, unless given.
        sender: the language of a fixed sender: `explicit`, `implicit` or `holistic`. Without it
            both agents learn.
        data_seed: the seed of the split, 0 unless given.
        name: what the tables call the task. Unless given, it is named after its world.
        train_levels: train on these levels, and test on the others. The holdout then decides only
            the folds of tuning.
        pairs: who plays whom in a population, such as `[[0, 0], [0, 1], [1, 1]]`. The pairs that
            are not listed are scored.
        reward_only: only algorithms that are given the reward alone may enter.
        training_rounds: there are only so many distinct ones. An algorithm that is given labels may
            then replay them past the budget, and a score of 1 is the scripted pair's accuracy.
            All tasks of a suite have it, or none.
        disguise: the algorithm sees features in place of attributes, and its symbols are permuted.
            It needs `training_rounds`, and has the keys `features` (32), `bend` (0) and `blur` (0).
            Pictures are not mixed, and only get a little noise. A game whose answer names values
            needs `reward_only`.
        lessons: in a disguised task, a stranger answers in the receiver's place, after hearing so
            many training rounds.
    """

    game: GameConfig
    holdout: str = "objects"
    budget: int
    sender: Language | None = None
    data_seed: int = 0
    name: str = ""
    train_levels: tuple[int, ...] | None = None
    pairs: tuple[Pair, ...] = _ONE_PAIR
    reward_only: bool = False
    training_rounds: int | None = None
    disguise: Disguise | None = None
    lessons: int | None = None

    def __post_init__(self) -> None:
        if self.holdout not in HOLDOUTS and self.holdout in game_of(self.game).holdouts:
            raise InputError(
                f"The holdout {self.holdout!r} is the game's own, so the benchmark cannot make "
                "folds for tuning that follow it: choose another for the task."
            )
        check_choice("holdout", self.holdout, [h for h in HOLDOUTS if h != "none"])
        check_choice("sender", self.sender, (None, *get_args(Language)))
        if self.sender and not spec_of(self.game).picks_a_candidate:
            raise InputError(
                "A task with a fixed sender is overheard, which needs a candidate to pick, and "
                f"the {game_of(self.game).name} game has none."
            )
        if self.sender:
            refuse_dialogue(self.game, "A task with a fixed sender is overheard")
        check_integer("budget", self.budget, 1)
        check_integer("data_seed", self.data_seed, 0)
        check_choice("reward_only", self.reward_only, (False, True))
        if self.train_levels is not None:
            levels = checked_levels(self.train_levels, self.game.attributes)
            object.__setattr__(self, "train_levels", levels)
        object.__setattr__(self, "pairs", checked_pairs(*count_players(self.pairs), self.pairs))
        if not self.scored_pairs:
            raise InputError("pairs must leave a sender and a receiver who never meet.")
        if self.training_rounds is not None:
            check_integer("training_rounds", self.training_rounds, 1)
        if self.disguise is not None:
            self._check_disguise()
        if self.lessons is not None:
            self._check_lessons()
        if self.name == "":
            name = f"{title_of(self.game)} {self.holdout} {self.sender or ''}"
            object.__setattr__(self, "name", name.strip())
        check_name("A task's name", self.name)

    def _check_disguise(self) -> None:
        if not isinstance(self.disguise, Disguise):
            settings = _fields(self.disguise, Disguise, "A disguise")
            object.__setattr__(self, "disguise", Disguise(**settings))
        check_can_disguise(self.game)
        if not self.training_rounds:
            raise InputError("A disguised task allows replay, so it needs training_rounds.")
        if self.has_population:
            raise InputError("A disguised task has one pair: for a stranger, give lessons.")
        if not (self.reward_only or spec_of(self.game).answers_about_candidates):
            raise InputError(
                f"In the {game_of(self.game).name} game the label gives the attributes away, so a "
                'disguised task needs "reward_only": true.'
            )

    def _check_lessons(self) -> None:
        check_integer("lessons", self.lessons, 1, self.training_rounds)
        refuse_dialogue(self.game, "A stranger only listens")
        if self.game.pixels or not (self.disguise and spec_of(self.game).picks_a_candidate):
            raise InputError("lessons needs a disguise, candidates to pick from, and no pictures.")

    @property
    def has_population(self) -> bool:
        return len(self.pairs) > 1

    @property
    def scored_pairs(self) -> list[Pair]:
        """The one pair, or in a population the strangers: those who never meet in training."""
        everyone = product(*map(range, count_players(self.pairs)))
        return [(s, r) for s, r in everyone if not (self.has_population and (s, r) in self.pairs)]

    def to_dict(self) -> dict[str, Any]:
        stored = {**vars(self), "game": game_to_json(self.game)}
        stored["disguise"] = self.disguise and asdict(self.disguise)
        for name, default in _OF_SCALED_TASKS.items():
            if stored[name] == default:
                del stored[name]
        return stored

    def fixed_sender(self) -> ScriptedSender:
        assert self.sender
        return ScriptedSender(self.game, self.sender)


@dataclass(frozen=True, kw_only=True)
class Suite:
    """The tasks, seeds and tuning trials that every algorithm gets.

    A suite's JSON file has these attributes as its keys. It needs `name`, `seeds`, `trials` and
    `tasks`, which is a list with the keys of a `TaskSpec` for each task.

    NumPy does not promise that a seed keeps its stream. So the built-in suites' checksums are
    tested, results with different checksums are never mixed, and a cluster node that draws other
    rounds fails its fits.

    Attributes:
        version: 1 at first. Raise it whenever a change can move a score.
        trials: the settings that tuning tries for each algorithm and task, the defaults among them.
        time_limit: seconds for one fit (3,600), unless the backend has its own.
        checksum: of the rounds, as `--json` printed it when the suite was published. Other rounds
            get a warning.
        scaled: each task stands for one ability, and is scored from 0, which needs no message, to
            1. The results are a profile for each algorithm, with its tuned settings only. Such a
            suite can have no fixed sender.
    """

    name: str
    version: int = 1
    seeds: tuple[int, ...]
    trials: int
    tasks: tuple[TaskSpec, ...]
    time_limit: float = field(default=3_600, compare=False)
    checksum: str = field(default="", compare=False)
    scaled: bool = False

    def __post_init__(self) -> None:
        check_name("A suite's name", self.name)
        check_integer("version", self.version, 1)
        check_integer("trials", self.trials, 1, MOST_TRIALS)
        check_number("time_limit", self.time_limit, positive=True)
        seeds = [check_integer("a seed", seed, 0, 2**32 - 1) for seed in self.seeds]
        names = [task.name.lower() for task in self.tasks]
        for what, items in (("seeds", seeds), ("tasks", names)):
            if not items or len(set(items)) < len(items):
                raise InputError(
                    f"{what} must differ from each other, and be at least one: {items}."
                )
        check_choice("scaled", self.scaled, (False, True))
        for task in self.tasks:
            if self.scaled and task.sender:
                raise InputError(f"{task.name} has a fixed sender, which a scaled suite cannot.")
            if self.allows_replay and not task.training_rounds:
                raise InputError(f"{task.name} needs training_rounds, since another task has it.")
            if not self.scaled and (names := [n for n in _OF_SCALED_TASKS if n in task.to_dict()]):
                raise InputError(f'{task.name} has {names[0]}, which needs "scaled": true.')

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}"

    def to_dict(self) -> dict[str, Any]:
        stored = {**vars(self), "tasks": [task.to_dict() for task in self.tasks]}
        if not self.scaled:
            del stored["scaled"]
        return dict(json.loads(json.dumps(stored)))

    def measures_the_same_as(self, other: "Suite") -> bool:
        """Whether the two are equal, also where one has only the stored form of a user's game."""
        ours, theirs = (
            replace(suite, time_limit=1, checksum="").to_dict() for suite in (self, other)
        )
        return ours == theirs

    @property
    def allows_replay(self) -> bool:
        """Whether its tasks limit the distinct rounds. It is then scaled up to their ceilings."""
        return any(task.training_rounds for task in self.tasks)

    def tasks_of(self, fixed_sender: bool) -> list[TaskSpec]:
        """The tasks of one of the two tables."""
        return [task for task in self.tasks if bool(task.sender) == fixed_sender]


def load_suite(source: str | PathLike[str] | Mapping[str, Any] | Suite) -> Suite:
    """A built-in suite's name, a JSON file, or such a file's content."""
    if isinstance(source, Suite):
        return source
    if isinstance(source, Mapping):
        return _parse(source)
    if isinstance(source, str) and source in SMOKE_SIZES:
        whole = load_suite(SMOKE_SIZES[source])
        tasks = tuple(replace(task, budget=task.budget // _SMOKE_SHARE) for task in whole.tasks)
        return replace(whole, name=source, seeds=(0,), trials=1, tasks=tasks)
    built_in = files(__package__) / "suites" / f"{source}.json"
    path = built_in if source in BUILT_IN else Path(source)
    if not path.is_file():
        names = ", ".join(map(repr, (*BUILT_IN, *SMOKE_SIZES)))
        raise InputError(f"The suite must be {names} or a JSON file, not {str(source)!r}.")
    try:
        return _parse(json.loads(path.read_bytes()))
    except ValueError as error:
        raise InputError(f"{path} is not a suite: {error}") from error


def _parse(content: Any) -> Suite:
    suite = _fields(content, Suite, "A suite")
    for name in ("seeds", "tasks"):
        if not isinstance(suite[name], list | tuple):
            raise InputError(f"{name} must be a list, not {suite[name]!r}.")
    tasks = []
    for listed in suite["tasks"]:
        task = _fields(listed, TaskSpec, "A task")
        settings = _fields(task["game"], GameConfig, "A game")
        fair = game_of(game_from_json(settings)).fair_settings
        game = game_from_json({**fair, **settings})
        tasks.append(
            TaskSpec(**{"holdout": checked_holdout(game, GAMES_OWN), **task, "game": game})
        )
    return Suite(**{**suite, "seeds": tuple(suite["seeds"]), "tasks": tuple(tasks)})


def _fields(content: Any, kind: type[Any], what: str) -> dict[str, Any]:
    if not isinstance(content, Mapping):
        raise InputError(f"{what} must be a JSON object, not {content!r}.")
    for name in content:
        check_choice(f"{what}'s key", name, setting_fields(kind))
    for known in fields(kind):
        if known.default is MISSING and known.name not in content:
            raise InputError(f"{what} needs the key {known.name!r}.")
    return dict(content)
