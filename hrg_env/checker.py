"""A check of a user's own game, which names the first thing that is wrong with it."""

import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from hrg_env.core.answers import random_answers
from hrg_env.core.config import GameConfig, check_config, levels_of
from hrg_env.core.dealing.dataset import checked_holdout, checked_listing, mask_of_test
from hrg_env.core.dealing.fresh import (
    deal,
    draw_again,
    draw_rounds,
    goes_with_draw,
    has_trusted_draws,
    most_rounds,
)
from hrg_env.core.dealing.unseen import all_but, shows_only
from hrg_env.core.meanings import meanings_of, unseen_meanings
from hrg_env.core.observations import observe, width
from hrg_env.core.protocol import (
    HOLDOUTS,
    Game,
    game_of,
    groups_of,
    overrides,
    rewards_of,
    solutions_of,
)
from hrg_env.core.rounds import Ints, Rounds, concatenate
from hrg_env.core.spec import spec_of
from hrg_env.core.world.objects import count_listed
from hrg_env.envs.aec import env
from hrg_env.errors import InputError, check_choice
from hrg_env.play.scoring import evaluate
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair
from hrg_env.policies.chance import deaf_baselines

_ROUNDS = 2_000
_MOST_ENTRIES = 10**7  # of all the rounds' observations
_MOST_LISTED = 10_000  # objects; the methods that serve data sets may go through the whole world
_NOT_SEEDED = "One seed gives different rounds: draw from rng alone, and keep no state."


def check_game(config: GameConfig) -> None:
    """Play the config's game in every way that the package will, and raise `InputError` at a fault.

    It also warns if the sender cannot know the answer, if the receiver does not need it to, or if
    the sender cannot see the meanings that its language is scored against.
    """
    check_config(config)
    trusting, config = config, _without_trust(config)
    size = max(2, min(_ROUNDS, most_rounds(config), _MOST_ENTRIES // width(config, "state")))
    rounds = _asking(config, "draw", lambda: deal(config, size, np.random.default_rng(0)))
    _asking(config, "draw", lambda: _check_drawing(rounds))
    if trusting is not config:
        _asking(config, "trusted_draws", lambda: _check_trust(rounds, trusting))
    _asking(config, "draw_among", lambda: _check_draw_among(rounds))
    _asking(config, "redraw_rounds", lambda: _check_redrawing(rounds))
    _asking(config, "holdouts or holdout_mask", lambda: _check_holdouts(rounds))
    _asking(config, "dataset_rounds", lambda: _check_listing(config))
    _asking(config, "fair_settings", lambda: _check_fair_settings(config))
    solutions = _asking(config, "solution", lambda: _check_solutions(rounds))
    guesses = random_answers(spec_of(config).answer, size, np.random.default_rng(0))
    _asking(config, "reward", lambda: _check_rewards(rounds, solutions, guesses))
    _asking(config, "measures", lambda: _check_measures(rounds, guesses))
    _asking(config, "round_groups", lambda: _check_groups(rounds))
    _asking(config, "meanings", lambda: _check_meanings(rounds))
    _asking(config, "describe or paint", lambda: _check_rendering(config))
    _asking(config, "scripted or deaf players", lambda: _check_players(rounds))
    _asking(config, "deaf_baselines", lambda: _check_deaf_baselines(rounds))
    if not _same(rounds, deal(config, size, np.random.default_rng(0))):
        raise InputError(f"{game_of(config).name} changes the rounds that it is asked about.")
    _warn_if_pointless(rounds, solutions)
    alike = _asking(config, "draw", lambda: _near_copies(rounds))
    if warning := unseen_meanings(alike, _asking(config, "meanings", lambda: meanings_of(alike))):
        warnings.warn(warning, stacklevel=2)


def _without_trust(config: GameConfig) -> GameConfig:
    """The config, with a copy of its game whose drawn rounds are checked."""
    if not has_trusted_draws(game_of(config)):
        return config
    game = copy(game_of(config))
    object.__setattr__(game, "trusted_draws", False)  # it may be frozen
    return replace(config, game=game)


def _asking(config: GameConfig, method: str, work: Callable[[], Any]) -> Any:
    """Name the game's method in whatever goes wrong."""
    try:
        return work()
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"It raised {error!r}."
        raise InputError(
            f"There is a fault in {game_of(config).name}'s {method}: {cause}"
        ) from error


def _same(first: Rounds, second: Rounds) -> bool:
    ours, theirs = first.columns, second.columns
    return list(ours) == list(theirs) and all(np.array_equal(ours[k], theirs[k]) for k in ours)


def _drawn_twice(draw: Callable[[Generator], Rounds]) -> Rounds:
    """The rounds that `draw` gives, if they depend on its generator alone."""
    first, second = (draw(np.random.default_rng(0)) for _ in range(2))
    if not _same(first, second):
        raise InputError(_NOT_SEEDED)
    return first


def _check_drawing(rounds: Rounds) -> None:
    config, rng = rounds.config, np.random.default_rng(0)
    if not _same(rounds, deal(config, len(rounds), rng)):
        raise InputError(_NOT_SEEDED)
    for size in (0, 1):
        draw_rounds(config, rounds.objects[:size], rounds.relevance[:size], rng)
    objects, relevance = rounds.objects.copy(), rounds.relevance.copy()
    game_of(config).draw(config, objects, relevance, rng)
    if not (
        np.array_equal(objects, rounds.objects) and np.array_equal(relevance, rounds.relevance)
    ):
        raise InputError("It changes the objects or the relevance that it is given: copy them.")


def _check_trust(checked: Rounds, trusting: GameConfig) -> None:
    if not _same(checked, deal(trusting, len(checked), np.random.default_rng(0))):
        raise InputError("Trusted draws skip complete, so draw must give every column itself.")


def _check_draw_among(rounds: Rounds) -> None:
    config = rounds.config
    if not goes_with_draw(game_of(config), "draw_among") or count_listed(config) > _MOST_LISTED:
        return
    objects = np.unique(rounds.objects, axis=0)
    allowed = all_but(objects[::5], config.value_counts)  # a fifth, as under the holdout `unseen`
    rounds = rounds[allowed(rounds.objects)]
    concepts = rounds.objects, rounds.relevance
    drawn = _drawn_twice(lambda rng: draw_rounds(config, *concepts, rng, allowed))
    if shows_only(drawn, allowed).sum() < shows_only(rounds, allowed).sum() / 2 - 10:
        raise InputError("It shows objects that are not allowed more often than draw does.")


def _check_redrawing(rounds: Rounds) -> None:
    if not goes_with_draw(game_of(rounds.config), "redraw_rounds"):
        return
    again = _drawn_twice(lambda rng: draw_again(rounds.config, rounds, rng))
    if not np.array_equal(again.concepts, rounds.concepts):
        raise InputError("The new rounds must be about the same concepts, in the same order.")


def _check_holdouts(rounds: Rounds) -> None:
    holdouts = game_of(rounds.config).holdouts
    if isinstance(holdouts, str) or not holdouts:
        raise InputError(f"holdouts must be a tuple of at least one name, not {holdouts!r}.")
    for holdout in holdouts:
        checked_holdout(rounds.config, holdout)
        if holdout in HOLDOUTS:
            continue
        first, second = (mask_of_test(rounds, holdout, np.random.default_rng(0)) for _ in range(2))
        if not np.array_equal(first, second):
            raise InputError(_NOT_SEEDED)
        if first.all():
            raise InputError(f"The holdout {holdout!r} leaves no rounds to train on.")


def _check_listing(config: GameConfig) -> None:
    """Ask `dataset_rounds` for the smallest data set under each holdout."""
    game = game_of(config)
    if not goes_with_draw(game, "dataset_rounds") or count_listed(config) > _MOST_LISTED:
        return
    # The levels in between have by far the most concepts.
    levels = tuple(sorted({min(levels_of(config)), max(levels_of(config))}))
    config = replace(config, samples_per_level=1)
    for holdout in (None, *(name for name in HOLDOUTS if name in game.holdouts)):
        if holdout == "unseen":
            continue
        rngs = np.random.default_rng(0), np.random.default_rng(0)
        try:
            listings = [game.dataset_rounds(config, holdout, levels, rng) for rng in rngs]
        except InputError:  # a game may refuse a holdout, or a world that is too large to list
            continue
        if listings[0] is None:
            continue
        (rounds, test), (again, test_again) = map(partial(checked_listing, config), listings, rngs)
        if not (_same(rounds, again) and np.array_equal(test, test_again)):
            raise InputError(_NOT_SEEDED)
        if holdout == "none" and test.any():
            raise InputError("Under the holdout 'none', no round is a test round.")


def _check_fair_settings(config: GameConfig) -> None:
    fair = game_of(config).fair_settings
    for name in fair:
        check_choice("Each name", name, [field.name for field in fields(GameConfig)])
    if not config.objects:  # a table may lack the objects that they need
        replace(config, **fair)


def _check_solutions(rounds: Rounds) -> Ints:
    solutions = solutions_of(rounds)
    _check_rowwise("solution", solutions, lambda rows: solutions_of(rounds[rows]))
    return solutions


def _check_rewards(rounds: Rounds, solutions: Ints, guesses: Ints) -> None:
    earned = rewards_of(rounds, solutions)
    if earned.min() < 1:
        raise InputError(f"The solution of round {earned.argmin()} earns {earned.min():g}, not 1.")
    guessed = rewards_of(rounds, guesses)
    if guessed.min() == 1:
        raise InputError("Every random answer earns 1, so there is nothing to learn.")
    _check_rowwise("reward", guessed, lambda rows: rewards_of(rounds[rows], guesses[rows]))


def _check_rowwise(what: str, whole: Any, of_rows: Callable[[Ints], Any]) -> None:
    """The environments ask about one round at a time, and `evaluate` about all at once."""
    everyone = np.arange(len(whole))
    for rows in (everyone[::-1], *everyone[:20, None]):
        part = of_rows(rows)
        if part.shape != whole[rows].shape or not np.allclose(part, whole[rows]):
            raise InputError(
                f"A round's {what} must depend on that round alone, and not on chance."
            )


def _check_measures(rounds: Rounds, guesses: Ints) -> None:
    for name, values in game_of(rounds.config).measures(rounds, guesses).items():
        array = np.asarray(values, np.float64)
        if (
            not isinstance(name, str)
            or array.shape != (len(rounds),)
            or not np.isfinite(array).all()
        ):
            raise InputError(f"The measure {name!r} must be one finite number for each round.")


def _check_groups(rounds: Rounds) -> None:
    for name, values in groups_of(rounds).items():
        _check_rowwise("group", values, partial(_group_in, rounds, name))


def _group_in(rounds: Rounds, name: str, rows: Ints) -> Ints:
    return groups_of(rounds[rows])[name]


def _check_meanings(rounds: Rounds) -> None:
    _check_rowwise("meaning", meanings_of(rounds), lambda rows: meanings_of(rounds[rows]))


def _near_copies(rounds: Rounds) -> Rounds:
    """Rounds about these concepts, and copies with another relevance or other random numbers.

    In a large world, rounds that are dealt freely never look the same to the sender.
    """
    others = np.roll(rounds.relevance, 1, axis=0)
    draws = (rounds.relevance, 1), (others, 1), (rounds.relevance, 2)
    return concatenate(
        [
            draw_rounds(rounds.config, rounds.objects, relevance, np.random.default_rng(seed))
            for relevance, seed in draws
        ]
    )


def _check_rendering(config: GameConfig) -> None:
    for mode in ("ansi", "rgb_array"):
        game = env(config, render_mode=mode)
        game.reset(seed=0)
        shown = [game.render()]
        for agent in game.agent_iter():
            game.step(None if game.terminations[agent] else game.action_space(agent).sample())
        shown.append(game.render())
        if mode == "ansi" and not all(isinstance(text, str) and text for text in shown):
            raise InputError("describe must return text.")


def _check_players(rounds: Rounds) -> None:
    config, game = rounds.config, game_of(rounds.config)
    if _has_deaf_receiver(config, game):
        evaluate(RandomSender(config), DeafReceiver(config), rounds)
    if overrides(game, "scripted_answers") and _has_scripted_sender(config, game):
        # The game's own channel may be too narrow for a scripted language.
        vocab_size = max(config.value_counts) + 2
        roomy = replace(config, vocab_size=vocab_size, max_length=None, erasure=0)
        played = evaluate(*scripted_pair(roomy), Rounds._unchecked(roomy, rounds.columns))
        if played.accuracy <= played.shuffled_accuracy < 1:
            raise InputError("The scripted pair does no better than with shuffled messages.")


def _check_deaf_baselines(rounds: Rounds) -> None:
    for name, receiver in deaf_baselines(rounds.config).items():
        if not isinstance(name, str):
            raise InputError(f"Each receiver needs a name, not {name!r}.")
        evaluate(RandomSender(rounds.config), receiver, rounds)


def _has_deaf_receiver(config: GameConfig, game: Game) -> bool:
    """A game may refuse one under some settings, as the built-in games do for a table."""
    try:
        game.deaf_receiver(config)
    except InputError:
        return False
    return True


def _has_scripted_sender(config: GameConfig, game: Game) -> bool:
    return spec_of(config).sender_sees_concept or overrides(game, "scripted_concepts")


def _warn_if_pointless(rounds: Rounds, solutions: Ints) -> None:
    """Rounds that look alike to the players show what the answer can depend on."""
    name = game_of(rounds.config).name
    if _open_answers(observe(rounds, "state"), rounds, solutions):
        warnings.warn(
            f"In {name}, rounds that look the same to both agents have different answers, so no "
            "pair can be always right.",
            stacklevel=3,
        )
    if _open_answers(observe(rounds, "receiver"), rounds, solutions) is False:
        warnings.warn(
            f"In {name}, what the receiver sees gives the answer away, so it needs no message.",
            stacklevel=3,
        )


def _open_answers(observations: Any, rounds: Rounds, solutions: Ints) -> bool | None:
    """Whether equal `observations` [N, d] need different answers; None if too few are equal."""
    _, first, groups = np.unique(observations, axis=0, return_index=True, return_inverse=True)
    if rewards_of(rounds, solutions[first[groups.ravel()]]).min() < 1:
        return True
    return False if len(first) <= len(rounds) - 100 else None
