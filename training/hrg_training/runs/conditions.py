"""Runs that may be averaged, under short labels that tell them apart."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from hrg_env import GameConfig, InputError
from hrg_env.core.game_choice import field_values, game_fields
from hrg_env.core.protocol import game_of
from hrg_env.core.rounds import IRRELEVANT
from hrg_env.evaluation.catalogue import SCORES
from hrg_training.display.numbers import Spread, grouped
from hrg_training.runs.labels import title_of, variables_text
from hrg_training.runs.published import (
    CONCEPT_CREDIT,
    published,
    published_beside,
    published_series,
)
from hrg_training.runs.run import Run

_FEW = 8
_IN_THE_TITLE = ("game", "attributes", "values", "pixels")
CONTROLS = ("distractor_sampling", "vocab_factor", "vocab_size")

# The settings that a label names unless they have the usual value, and how it names them.
_NOTABLE: dict[str, tuple[object, str]] = {
    "distractor_sampling": ("unbalanced", "{}"),
    "vocab_factor": (3, "vocab factor {}"),
    "vocab_size": (None, "{} symbols"),
    "fixed_length": (False, "fixed length"),
    "context": (False, "with context"),
    "granularity": ("mixed", "{} contexts"),
    "sampled_context": (False, "sampled contexts"),
    "min_distance": (0, "at least {:g} apart"),
    "noise": (0, "noise {:g}"),
    "erasure": (0, "erasure {:g}"),
    "exchanges": (1, "{} exchanges"),
    "first_speaker": ("sender", "{} first"),
    "reply_length": (None, "reply length {}"),
    "reply_vocab_size": (None, "{} reply symbols"),
    "symbol_cost": (0, "symbol cost {:g}"),
    "senders": (1, "{} senders"),
    "receivers": (1, "{} receivers"),
    "generations": (1, "{} generations"),
    "algorithm": ("gumbel", "{}"),
    "freeze": ("none", "frozen {}"),
}


@dataclass(eq=False)
class Condition:
    """Runs that agree in all settings but the seeds.

    Attributes:
        parts: the pieces of the label, by the setting that each names.
        as_paper: `language` gives the scores as the paper measured them, not of greedy play.
    """

    runs: list[Run]
    parts: dict[str, str] = field(default_factory=dict)
    as_paper: bool = False

    @property
    def game(self) -> GameConfig:
        return self.runs[0].game

    @property
    def holdout(self) -> str:
        return self.runs[0].settings.holdout

    @property
    def label(self) -> str:
        return self.label_without()

    @property
    def speaker_label(self) -> str:
        """The label for a chart of the runs' `messages`, which in a population are one sender's."""
        return self.label + (", sender 0" if self.has_senders else "")

    @property
    def language_label(self) -> str:
        """The label for a chart of `language`."""
        if self.has_senders and not self.as_paper:
            return f"{self.label}, mean over senders"
        return self.speaker_label

    @property
    def has_senders(self) -> bool:
        """Whether there is more than one sender."""
        return self.runs[0].settings.senders > 1

    @property
    def has_levels(self) -> bool:
        """Whether the meanings that a language is scored against have more than one level."""
        levels = (self.runs[0]._concepts != IRRELEVANT).sum(axis=1)
        return bool(levels.min() < levels.max())

    def label_without(self, *settings: str) -> str:
        return ", ".join(part for name, part in self.parts.items() if part and name not in settings)

    def results(self, *keys: str) -> list[Any]:
        """Each run's `results[key][key]...`, or None where it has no such entry."""
        return [_entry(run.results, keys) for run in self.runs]

    def language(self, *keys: str) -> list[Any]:
        """Each run's language score under these keys; in a population, the senders' mean."""
        if self.as_paper:
            return self.results("language_paper", *keys)
        return [_mean([_entry(block, keys) for block in run._languages]) for run in self.runs]

    def beside_the_paper(self) -> "Condition | None":
        """These runs as the paper measured its own, if it has language scores for this game."""
        if "nmi" in self._published and all(self.results("language_paper")):
            return Condition(self.runs, self.parts, as_paper=True)
        return None

    @property
    def measures(self) -> list[str]:
        """The names of the game's further scores."""
        return list(self.runs[0].results.get("measures", {}))

    def published(self, name: str) -> Spread | None:
        """The published figure for a split or a language score, if there is one."""
        if name in SCORES and not self.as_paper:
            return None
        return self._published.get("train_accuracy" if name == "train" else name)

    @cached_property
    def _published(self) -> dict[str, Spread]:
        return published_beside(self.game, self.holdout)

    @property
    def credit(self) -> str | None:
        """Whose the published figures are, if there are any."""
        if not self._published:
            return None
        return "Ohmer, Duda and Bruni (2022)" if published(self.game) else CONCEPT_CREDIT

    def published_series(self, name: str) -> dict[int, Spread]:
        """The published figures by epoch or level, which come from the `objects` holdout."""
        if self.holdout != "objects" or (name in SCORES and not self.as_paper):
            return {}
        return published_series(self.game, name)


def _entry(block: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        block = None if block is None else block.get(key)
    return block


def _mean(scores: list[Any]) -> Any:
    """The mean of numbers, or of lists entry by entry. It is None where any of them is."""
    if None in scores:
        return None
    if isinstance(scores[0], list):
        return [_mean(list(each)) for each in zip(*scores, strict=True)]
    return fmean(scores)


def conditions_of(runs: Run | Iterable[Run]) -> list[Condition]:
    """The runs' conditions, from the smallest world, each with a label of its own."""
    runs = [runs] if isinstance(runs, Run) else list(runs)
    for run in runs:
        if not isinstance(run, Run):
            raise InputError(f"runs must be Runs, as from load_runs, not {type(run).__name__}.")
    groups = [
        _distinct(group) for group in grouped(runs, lambda r: repr(sorted(r.condition.items())))
    ]
    mixed = len({None if run.name else run.settings.preset for run in runs}) > 1
    conditions = [Condition(group, _notable(group[0], name_preset=mixed)) for group in groups]
    _drop_echoes(conditions)
    order = {condition: (*_order(condition), len(condition.parts)) for condition in conditions}
    # Presets vary other settings with the world, so those are named only where nothing else helps.
    for name in dict.fromkeys(name for run in runs for name in run.condition):
        for alike in grouped(conditions, lambda condition: condition.label):
            values = [str(condition.runs[0].condition.get(name)) for condition in alike]
            if len(set(values)) > 1:
                for condition, value in zip(alike, values, strict=True):
                    condition.parts[name] = f"{name} {value}"
    return sorted(_by_their_numbers(conditions), key=order.__getitem__)


def _by_their_numbers(conditions: list[Condition]) -> list[Condition]:
    """Conditions with the same words stand together, in the order of their labels' numbers."""
    names = list(dict.fromkeys(name for condition in conditions for name in condition.parts))
    numbers = {}
    for c in conditions:
        settings = {**c.runs[0].condition, **c.runs[0].variables}
        numbers[c] = {k: settings[k] for k in names if isinstance(settings.get(k), int | float)}
    alike = grouped(
        conditions, lambda c: tuple(None if k in numbers[c] else c.parts.get(k, "") for k in names)
    )
    return [c for group in alike for c in sorted(group, key=lambda c: list(numbers[c].values()))]


def _drop_echoes(conditions: list[Condition]) -> None:
    """Leave out the settings that only repeat a variable, as in `2 senders, size 2`."""
    for variable in {name for c in conditions for name in c.runs[0].variables}:
        varied = [c for c in conditions if variable in c.runs[0].variables]
        settings = [c.runs[0].condition for c in varied]
        if len({repr(each[variable]) for each in settings}) == 1:
            continue  # with one value, a setting may equal it by accident
        for c in varied:
            for name in set(c.parts) - set(c.runs[0].variables):
                if all(each.get(name) == each[variable] for each in settings):
                    del c.parts[name]


def sweeps(conditions: list[Condition]) -> list[list[Condition]]:
    """The groups whose labels differ in the vocabulary or the distractor sampling alone."""
    alike = grouped(conditions, lambda condition: condition.label_without("holdout", *CONTROLS))
    return [group for group in alike if len({c.label_without("holdout") for c in group}) > 1]


def leading(conditions: list[Condition]) -> list[Condition]:
    """The main conditions: of many, those that do not just vary a vocabulary or sampling."""
    labels = {c.label for c in conditions} if len(conditions) > _FEW else set()
    return [c for c in conditions if c.label_without(*CONTROLS) not in labels - {c.label}]


def without_twins(conditions: list[Condition]) -> list[Condition]:
    """Drop the conditions that hold abstractions out, if a twin gives all but their test."""
    labels = {condition.label for condition in conditions}
    return [
        c
        for c in conditions
        if c.holdout != "abstractions" or c.label_without("holdout") not in labels
    ]


def _distinct(runs: list[Run]) -> list[Run]:
    """The runs without repeats: a seed trained again in another folder is no second sample."""
    repeats = grouped(runs, lambda run: (run.seed, run.data_seed, repr(run.results["accuracy"])))
    for first, *others in repeats:
        for other in others:
            warnings.warn(
                f"Leaving out {other.folder or other}, which repeats {first.folder or first}.",
                stacklevel=2,
            )
    return [first for first, *_ in repeats]


def _notable(run: Run, name_preset: bool) -> dict[str, str]:
    settings, parts = run.condition, {"world": title_of(run.game)}
    if run.name:
        parts["name"] = run.name
    for name, (usual, text) in _NOTABLE.items():
        if settings.get(name, usual) != usual:
            parts[name] = text.format(settings[name])
    for name, value in field_values(game_of(run.game)).items():
        if value != game_fields()[name].default:
            parts[name] = variables_text({name: value})
    if (frequencies := run.game.frequencies) is not None:
        parts["frequencies"] = (
            f"frequencies {frequencies if isinstance(frequencies, str) else 'given'}"
        )
    if origins := run.config.get("start"):
        parts["start"] = _start_label(origins)
    if levels := run.game.levels:
        parts["levels"] = f"{'levels' if levels[1:] else 'level'} {' '.join(map(str, levels))}"
    if name_preset and not run.name:
        parts["preset"] = f"{run.settings.preset} preset"
    if run.settings.attention == "mask":
        parts["attention"] = "masked sender"
    for name in run.config["own"]:
        is_agent = name in ("sender_policy", "receiver_policy", "learn")
        if name != "game" and not (run.name and is_agent):  # the title and the name say those
            parts[f"own_{name}"] = f"own {name.replace('_', ' ')}"
    holdout, usual_holdout = run.settings.holdout, game_of(run.game).holdouts[0]
    if holdout != usual_holdout and "data" not in run.config["own"]:
        parts["holdout"] = "no holdout" if holdout == "none" else f"{holdout} held out"
    for name, value in run.variables.items():
        if name not in _IN_THE_TITLE:
            parts.pop(f"own_{name}", None)
            parts[name] = variables_text({name: value})
    return parts


def _start_label(origins: Mapping[str, Any]) -> str:
    """`from clean`, after the origin's folder; `sender from clean` if only that agent goes on."""
    folders = (Path(origin["folder"] or "") for origin in origins.values())
    names = dict.fromkeys((f.parent if f.name.startswith("seed-") else f).name for f in folders)
    who = "" if len(origins) > 1 else f"{min(origins)} "
    return f"{who}from {' and '.join(name or 'an earlier run' for name in names)}"


def _order(condition: Condition) -> tuple[Any, ...]:
    game = condition.game
    sampling = game.distractor_sampling != "unbalanced", game.distractor_sampling
    return (
        game.game != GameConfig.game,
        game_of(game).name,
        game.attributes,
        game.value_counts,
        sampling,
        game.num_symbols,
        condition.holdout != "objects",
    )
