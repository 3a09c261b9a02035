"""A check of a user's own game, which names the first thing that is wrong with it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hrg_env.core.answers import random_answers
from hrg_env.core.config import GameConfig, check_config
from hrg_env.core.dealing.fresh import deal, draw_rounds, most_rounds
from hrg_env.core.meanings import meanings_of, unseen_meanings
from hrg_env.core.observations import observe, width
from hrg_env.core.protocol import Game, game_of, overrides, rewards_of, solutions_of
from hrg_env.core.rounds import Ints, Rounds, concatenate
from hrg_env.core.spec import spec_of
from hrg_env.envs.aec import env
from hrg_env.errors import InputError
from hrg_env.play.scoring import evaluate
from hrg_env.policies import DeafReceiver, RandomSender, scripted_pair

_ROUNDS = 2_000
_MOST_ENTRIES = 10**7  # of all the rounds' observations


def check_game(config: GameConfig) -> None:
    """Play the config's game in every way that the package will, and raise `InputError` at a fault.

    It also warns if the sender cannot know the answer, if the receiver does not need it to, or if
    the sender cannot see the meanings that its language is scored against.
    """
    check_config(config)
    size = max(2, min(_ROUNDS, most_rounds(config), _MOST_ENTRIES // width(config, "state")))
    rounds = _asking(config, "draw", lambda: deal(config, size, np.random.default_rng(0)))
    _asking(config, "draw", lambda: _check_drawing(rounds))
    solutions = _asking(config, "solution", lambda: _check_solutions(rounds))
    guesses = random_answers(spec_of(config).answer, size, np.random.default_rng(0))
    _asking(config, "reward", lambda: _check_rewards(rounds, solutions, guesses))
    _asking(config, "measures", lambda: _check_measures(rounds, guesses))
    _asking(config, "meanings", lambda: _check_meanings(rounds))
    _asking(config, "describe or paint", lambda: _check_rendering(config))
    _asking(config, "scripted or deaf players", lambda: _check_players(rounds))
    if not _same(rounds, deal(config, size, np.random.default_rng(0))):
        raise InputError(f"{game_of(config).name} changes the rounds that it is asked about.")
    _warn_if_pointless(rounds, solutions)
    alike = _asking(config, "draw", lambda: _near_copies(rounds))
    if warning := unseen_meanings(alike, _asking(config, "meanings", lambda: meanings_of(alike))):
        warnings.warn(warning, stacklevel=2)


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
    pairs = zip(first.columns.values(), second.columns.values(), strict=True)
    return all(np.array_equal(ours, theirs) for ours, theirs in pairs)


def _check_drawing(rounds: Rounds) -> None:
    config, rng = rounds.config, np.random.default_rng(0)
    if not _same(rounds, deal(config, len(rounds), rng)):
        raise InputError("One seed gives different rounds: draw from rng alone, and keep no state.")
    for size in (0, 1):
        draw_rounds(config, rounds.objects[:size], rounds.relevance[:size], rng)
    objects, relevance = rounds.objects.copy(), rounds.relevance.copy()
    game_of(config).draw(config, objects, relevance, rng)
    if not (
        np.array_equal(objects, rounds.objects) and np.array_equal(relevance, rounds.relevance)
    ):
        raise InputError("It changes the objects or the relevance that it is given: copy them.")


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
    if overrides(game, "deaf_receiver"):
        evaluate(RandomSender(config), DeafReceiver(config), rounds)
    if overrides(game, "scripted_answers") and _has_scripted_sender(config, game):
        # The game's own channel may be too narrow for a scripted language.
        roomy = replace(config, vocab_size=max(config.value_counts) + 2, max_length=None)
        played = evaluate(*scripted_pair(roomy), Rounds._unchecked(roomy, rounds.columns))
        if played.accuracy <= played.shuffled_accuracy < 1:
            raise InputError("The scripted pair does no better than with shuffled messages.")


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
