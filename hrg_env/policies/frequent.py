"""Receivers that ignore the message, and go by the frequencies of the objects alone."""

from functools import partial

import numpy as np
from numpy.random import Generator

from hrg_env.core.answers import pick_best
from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.fresh import deal, most_rounds
from hrg_env.core.protocol import DeafAnswers, Seen, solutions_of
from hrg_env.core.rounds import Ints
from hrg_env.core.spec import spec_of
from hrg_env.core.world.frequencies import object_frequencies
from hrg_env.core.world.objects import decode_objects

_DEALT = 20_000  # rounds, to find the commonest answer


def frequency_baselines(config: GameConfig) -> dict[str, DeafAnswers]:
    """By name, the receiver that shows how much the frequencies give away in this kind of game."""
    spec = spec_of(config)
    if config.frequencies is None:
        return {}
    if spec.picks_a_candidate:
        return {"picking the most frequent": partial(_most_frequent, config)}
    if spec.answers_about_candidates:
        return {"accepting the more frequent half": partial(_more_frequent_half, config)}
    rounds = deal(config, min(_DEALT, most_rounds(config)), np.random.default_rng(0))
    answers, counts = np.unique(solutions_of(rounds), axis=0, return_counts=True)
    return {"giving the commonest answer": partial(_always, answers[counts.argmax()])}


def _most_frequent(config: GameConfig, seen: Seen, rng: Generator) -> Ints:
    return pick_best(object_frequencies(config, decode_objects(config, seen["candidates"])), rng)


def _more_frequent_half(config: GameConfig, seen: Seen, rng: Generator) -> Ints:
    shares = object_frequencies(config, decode_objects(config, seen["candidates"]))
    return (shares > np.median(shares, axis=1, keepdims=True)).astype(np.int64)


def _always(answer: Ints, seen: Seen, rng: Generator) -> Ints:
    return answer[None].repeat(len(seen["message"]), axis=0)
