"""Data sets: every object of a world at every level, split three ways."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from hrg_env.core.config import GameConfig, check_config, checked_levels, has_only_items, levels_of
from hrg_env.core.dealing.frequent import frequent_splits, with_frequent_concepts
from hrg_env.core.dealing.fresh import (
    as_rounds,
    check_data_size,
    draw_relevance,
    draw_rounds,
    goes_with_draw,
)
from hrg_env.core.dealing.unseen import without_test_objects
from hrg_env.core.protocol import HOLDOUTS, game_of, method_of
from hrg_env.core.rounds import Bools, Ints, Rounds
from hrg_env.core.row_keys import concept_keys, row_keys
from hrg_env.core.spec import check_same_game
from hrg_env.core.world.items import items_of
from hrg_env.core.world.objects import count_listed, listed_objects
from hrg_env.errors import InputError, check_choice, check_integer


class _GamesDefault(str):
    """The default holdout. It reads "objects", which it is in all games that have that one."""


GAMES_OWN: str = _GamesDefault("objects")


@dataclass(frozen=True)
class Dataset:
    """Rounds to train on, to watch while training, and to test on. Only `test` may be empty."""

    train: Rounds
    validation: Rounds
    test: Rounds

    def __post_init__(self) -> None:
        for name, rounds in self.splits.items():
            if not isinstance(rounds, Rounds):
                raise InputError(f"The {name} split must be Rounds, not {type(rounds).__name__}.")
            check_same_game(f"The {name} split", rounds.config, self.config)
            if len(rounds) == 0 and name != "test":
                raise InputError(f"The {name} split has no rounds.")

    @property
    def config(self) -> GameConfig:
        """The game of the training rounds."""
        return self.train.config

    @property
    def splits(self) -> dict[str, Rounds]:
        """The three splits by name."""
        return {"train": self.train, "validation": self.validation, "test": self.test}


def make_dataset(
    config: GameConfig,
    holdout: str | Callable[[Rounds], ArrayLike] | None = GAMES_OWN,
    seed: int = 0,
    *,
    levels: Iterable[int] | None = None,
) -> Dataset:
    """Draw `config.samples_per_level` rounds for each object and level, in random order.

    The holdout chooses the test rounds, and the others go 75/25 to training and validation. One
    seed gives the same split and concepts under every distractor sampling.

    With `config.frequencies`, training and validation have their objects at those frequencies,
    though validation has each at least once. The holdout ignores them, and the test rounds have
    each of their objects equally often.

    Args:
        holdout: `"objects"`, a fifth of the sender's objects; `"unseen"`, the same objects, which
            then occur in no other round, not even as candidates; `"abstractions"`, rounds in which
            an irrelevant attribute has value 0; `"concepts"`, a fifth of each level's concepts;
            `"specific"`, the rounds of level n; `"generic"`, those of level 1;
            `None` or `"none"`; a name of the game's own; or a function from rounds to a mask [N]
            of the test rounds. The default is the game's: `"concepts"` in the concept game, and
            else `"objects"`.
        levels: the levels to draw, from 1 to n. Those of `config`, unless given.
    """
    check_config(config)
    if not callable(holdout):
        holdout = checked_holdout(config, holdout)
    chosen = checked_levels(levels_of(config) if levels is None else levels, config.attributes)
    streams = np.random.default_rng(check_integer("seed", seed, 0)).spawn(3)
    split_rng, concept_rng, distractor_rng = streams

    named = holdout if isinstance(holdout, str) and holdout in HOLDOUTS else None
    listed = listed_by_game(config, named, chosen, concept_rng)
    if listed:
        rounds, test = listed
    else:
        objects, relevance = _concepts(config, chosen, concept_rng)
        if config.frequencies is not None:
            objects, relevance = with_frequent_concepts(
                config, objects, relevance, chosen, concept_rng
            )
        rounds = draw_rounds(config, objects, relevance, distractor_rng)
    if not (listed and named):
        test = mask_of_test(rounds, holdout, split_rng)
    masks = _even_splits(test) if config.frequencies is None else frequent_splits(rounds, test)
    splits = {split: rounds[mask] for split, mask in masks.items()}
    if holdout == "unseen":
        for split in ("train", "validation"):
            asked = objects[masks[split]], relevance[masks[split]]
            splits[split] = without_test_objects(
                splits[split], splits["test"].objects, distractor_rng, asked
            )
    for split, part in splits.items():
        if len(part) == 0 and (split, holdout) != ("test", "none"):
            name = getattr(holdout, "__name__", holdout)
            some = f" at the levels {list(chosen)}" if len(chosen) < config.attributes else ""
            raise InputError(
                f"The holdout {name!r} leaves no {split} rounds in {config.world}{some}."
            )
    data = Dataset(**splits)
    if callable(holdout) or chosen != tuple(levels_of(config)):
        return data
    return with_origin(data, holdout, int(seed))


def _even_splits(test: Bools) -> dict[str, Bools]:
    """[N] for each split. The rounds are in random order, so the first three quarters train."""
    train = ~test & (np.cumsum(~test, dtype=np.int32) <= (len(test) - test.sum()) * 3 // 4)
    return {"train": train, "validation": ~test & ~train, "test": test}


def listed_by_game(
    config: GameConfig, holdout: str | None, levels: tuple[int, ...], rng: Generator
) -> tuple[Rounds, Bools] | None:
    """The game's `dataset_rounds` with the mask [N] of their test, if it lists them itself."""
    game = game_of(config)
    if (
        holdout == "unseen"
        or config.frequencies is not None
        or not goes_with_draw(game, "dataset_rounds")
    ):
        return None
    listed = game.dataset_rounds(config, holdout, levels, rng)
    return None if listed is None else checked_listing(config, listed, rng)


def checked_listing(config: GameConfig, listed: object, rng: Generator) -> tuple[Rounds, Bools]:
    """The rounds and the mask [N] in what `dataset_rounds` returned."""
    if not (isinstance(listed, tuple) and len(listed) == 2 and isinstance(listed[0], Mapping)):
        raise InputError("dataset_rounds must return a dict of columns and a mask, or None.")
    rounds = as_rounds(config, {}, listed[0], rng)
    return rounds, _checked_mask(listed[1], len(rounds))


def with_origin(data: Dataset, holdout: str, seed: int) -> Dataset:
    """Note on the data set that its game, this holdout and this seed are all that drew it."""
    vars(data)["_origin"] = holdout, seed
    return data


def origin_of(data: Dataset) -> tuple[str, int] | None:
    """The holdout and seed that drew a data set; `None` for one that was made in another way."""
    return vars(data).get("_origin")


def checked_holdout(config: GameConfig, holdout: object) -> str:
    """The holdout's name, if the game allows it; its first for `GAMES_OWN`."""
    game = game_of(config)
    if isinstance(holdout, _GamesDefault):
        holdout = game.holdouts[0]
    holdout = "none" if holdout is None else holdout
    check_choice("holdout", holdout, dict.fromkeys((*HOLDOUTS, *game.holdouts)))
    if holdout not in game.holdouts:
        raise InputError(
            f"The holdout {holdout!r} does not apply to the {game.name} game: choose from "
            f"{', '.join(game.holdouts)}."
        )
    check_holdout_name(holdout)
    return str(holdout)


def check_holdout_name(holdout: object) -> None:
    """Refuse a name that could not stand in a label or in the name of a folder."""
    if not (isinstance(holdout, str) and re.fullmatch(r"\w[\w -]{0,39}", holdout)):
        raise InputError(
            f"holdout must be a name of up to 40 letters, digits, spaces, - or _, not {holdout!r}."
        )


def _concepts(config: GameConfig, levels: tuple[int, ...], rng: Generator) -> tuple[Ints, Bools]:
    """Objects [N, n] and their relevance [N, n]."""
    size = count_listed(config) * len(levels) * config.samples_per_level
    check_data_size(config, size)
    world = listed_objects(config)
    rest, which = np.divmod(rng.permutation(size), len(world))
    return world[which], draw_relevance(config, np.array(levels)[rest % len(levels)], rng)


def mask_of_test(
    rounds: Rounds, holdout: str | Callable[[Rounds], ArrayLike], rng: Generator
) -> Bools:
    """[N] True for the test rounds."""
    counts, mask = rounds.config.value_counts, np.zeros(len(rounds), bool)
    if callable(holdout):
        mask = _checked_mask(holdout(rounds), len(rounds))
    elif holdout not in HOLDOUTS:
        holdout_mask = method_of(game_of(rounds.config), "holdout_mask")
        mask = _checked_mask(holdout_mask(rounds, holdout, rng), len(rounds))
    elif holdout == "unseen" and has_only_items(rounds.config):
        # To the agents, items with equal features are one object.
        mask = _fifth(items_of(rounds.config).by_looks()[rounds.objects[:, 0]], rng)
    elif holdout in ("objects", "unseen"):
        mask = _fifth(row_keys(rounds.objects, counts), rng)
    elif holdout == "abstractions":
        mask = np.any(~rounds.relevance & (rounds.objects == 0), axis=1)
    elif holdout == "specific":
        mask = rounds.levels == rounds.config.attributes
    elif holdout == "generic":
        mask = rounds.levels == 1
    elif holdout == "concepts":
        levels = rounds.levels
        concepts = concept_keys(rounds.concepts, counts)
        for level in np.unique(levels):
            mask[levels == level] = _fifth(concepts[levels == level], rng)
    return mask


def _checked_mask(returned: ArrayLike, size: int) -> Bools:
    mask = np.asarray(returned)
    if mask.shape != (size,) or mask.dtype != bool:
        raise InputError(
            f"A holdout must return one bool per round, shape ({size},), "
            f"not {mask.dtype} of shape {mask.shape}."
        )
    return mask


def _fifth(groups: NDArray[Any], rng: Generator) -> Bools:
    """[N] True for the members of a random fifth of the groups, rounded up."""
    names = rng.permutation(np.unique(groups))
    return np.isin(groups, names[len(names) * 4 // 5 :])
