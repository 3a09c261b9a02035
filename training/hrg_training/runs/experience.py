"""What agents have trained on in earlier runs, and whether a later run's test is still new."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hrg_env import Dataset, GameConfig, Rounds
from hrg_env.core.config import has_only_items
from hrg_env.core.rounds import Bools, Ints
from hrg_env.core.spec import spec_of
from hrg_env.evaluation.language.counting import representatives, row_ids


@dataclass(frozen=True)
class Experience:
    """The distinct things in some rounds, each as rows of numbers from 0.

    Attributes:
        objects: [K, m] the rounds' own objects.
        concepts: [K, m] their concepts.
        views: [K, m + n] their objects together with the relevance.
        shown: [K, m] the objects in any column, so also the distractors.
    """

    objects: Ints
    concepts: Ints
    views: Ints
    shown: Ints

    @staticmethod
    def of(rounds: Rounds) -> "Experience":
        config = rounds.config
        objects = _identities(config, rounds.objects)
        shown = [
            _distinct(rounds.columns[name].reshape(-1, config.attributes))
            for name, form in spec_of(config).columns.items()
            if form.kind == "objects"
        ]
        return Experience(
            _distinct(objects),
            _distinct(np.where(rounds.relevance, objects + 1, 0)),
            _distinct(np.hstack([objects, rounds.relevance])),
            _distinct(_identities(config, np.concatenate(shown))),
        )

    @staticmethod
    def from_arrays(arrays: Mapping[str, Any]) -> "Experience":
        """Rebuild an experience from the `arrays` of a file, which may hold others too."""
        kinds = Experience.__dataclass_fields__
        return Experience(*(np.asarray(arrays[f"experience.{kind}"]) for kind in kinds))

    def as_arrays(self) -> dict[str, Ints]:
        return {f"experience.{kind}": rows for kind, rows in vars(self).items()}

    def __or__(self, other: "Experience") -> "Experience":
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return Experience(*(_distinct(np.concatenate(rows)) for rows in both))


def stale_tests(
    earlier: Experience, data: Dataset, tests: Mapping[str, Rounds], holdout: str
) -> list[str]:
    """A warning for each test that holds out what the agents trained on in `earlier` runs."""
    trained, warnings = Experience.of(data.train), []
    for name, rounds in {"test": data.test, **tests}.items():
        if len(rounds) == 0:
            continue
        tested = Experience.of(rounds)
        kinds = [
            ("objects", tested.objects, trained.objects, earlier.objects),
            ("concepts", tested.concepts, trained.concepts, earlier.concepts),
            ("pairs of an object and a concept", tested.views, trained.views, earlier.views),
        ]
        if holdout == "unseen" and name == "test":
            kinds.insert(0, ("objects", tested.objects, trained.shown, earlier.shown))
        # A test is about the coarsest kind of thing that it keeps from this run's training.
        for kind, units, now, before in kinds:
            if are_among(units, now).any():
                continue
            if known := int(are_among(units, before).sum()):
                which = "The test" if name == "test" else f"The test set {name!r}"
                warnings.append(
                    f"{which} is not new: the agents trained on {known:,} of its {len(units):,} "
                    f"{kind} in an earlier run, so its accuracy does not show that they "
                    "generalise. The runs have different splits: keep the earlier holdout and "
                    "data_seed."
                )
            break
    return warnings


def are_among(rows: Ints, others: Ints) -> Bools:
    """[N] True for those of the `rows` [N, m] that are among the `others` [K, m]."""
    ids = row_ids(np.concatenate([rows, others]))
    return np.isin(ids[: len(rows)], ids[len(rows) :])


def _distinct(rows: Ints) -> Ints:
    return rows[representatives(row_ids(rows))].astype(np.int64)


def _identities(config: GameConfig, objects: Ints) -> Ints:
    """[N, m] the `objects` [N, n]. A bare item goes by its features, as its row may change."""
    if not has_only_items(config):
        return objects.astype(np.int64)
    items, places = np.unique(objects[:, 0], return_inverse=True)
    array = config.features.array
    digests = b"".join(
        hashlib.blake2b(array[item].astype(np.float32).tobytes(), digest_size=8).digest()
        for item in items
    )
    identities: Ints = np.frombuffer(digests, "<u4").reshape(-1, 2).astype(np.int64)[places]
    return identities
