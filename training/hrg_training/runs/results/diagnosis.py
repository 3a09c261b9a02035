"""The `warnings` of a run: sentences that say where its scores are not what they seem."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env import Dataset, GameConfig, InputError
from hrg_env.core.channel import is_clean, lengths
from hrg_env.core.players import checked_pairs
from hrg_env.core.protocol import game_of, solutions_of
from hrg_env.core.rounds import Ints
from hrg_env.core.row_keys import row_keys
from hrg_env.core.spec import spec_of
from hrg_env.evaluation.language.counting import row_ids
from hrg_training.runs.results.accuracies import stored_gap_interval

_NEARLY_ALL = 0.99  # of the rounds
_FAR_APART = 0.15  # in accuracy
_HIGH_WITHOUT_MESSAGES = 0.6
_CLEAR_GAIN = 0.3  # in accuracy, over shuffled messages
_LEFT_OUT = 0.25  # of the best pair's gain from its messages
_MUCH_NOISE = 0.4
_MOST = 0.9  # of the test objects
_OFTEN = 3  # times in the training rounds


def diagnose(
    data: Dataset,
    config: Mapping[str, Any],
    results: Mapping[str, Any],
    metrics: Sequence[Mapping[str, Any]],
    messages: Ints,
) -> list[str]:
    """The warnings, from a run's `config.json`, results, metrics and greedy `messages` [N, L]."""
    game, unfair_test = data.config, _unfair_test(data)
    # A test that the receiver was taught to fail says nothing against the language.
    judged = [split for split in results["accuracy"] if not (unfair_test and split == "test")]
    found = [
        _one_message(game, config, results, messages)
        or _no_gain(game, config, results, judged)
        or _pairs_left_out(config, results),
        _replies_ignored(results),
        unfair_test,
        _unlike_training(game, config, results, metrics, len(messages)),
    ]
    return [sentence for sentence in found if sentence]


def _unfair_test(data: Dataset) -> str | None:
    """Whether the test's objects are never right in training, and often wrong."""
    spec, train, counts = spec_of(data.config), data.train, data.config.value_counts
    if not (data.test and spec.answers_about_candidates):
        return None
    solutions: NDArray[Any] = solutions_of(train)
    if spec.picks_a_candidate:
        solutions = solutions[:, None] == np.arange(spec.answer.width)
    shown = row_keys(train.columns[spec.receiver["candidates"]], counts)
    test_objects = np.unique(row_keys(data.test.objects, counts))
    never_right = np.setdiff1d(test_objects, shown[solutions == 1])
    if len(never_right) < _MOST * len(test_objects):
        return None
    times_wrong = np.isin(shown, never_right).sum() / len(never_right)
    if times_wrong < _OFTEN:
        return None
    return (
        f"The test is biased: in training, a test object is never right, and is a wrong candidate "
        f"about {times_wrong:,.0f} times, so the receiver may learn to reject it. To keep the test "
        "objects out of training, use --holdout unseen (holdout='unseen')."
    )


def _one_message(
    game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any], messages: Ints
) -> str | None:
    ids = row_ids(messages)
    counts = np.bincount(ids)
    share = counts.max() / len(messages)
    if share < _NEARLY_ALL:
        return None
    silent = lengths(game, messages[ids == counts.argmax()][:1])[0] == 0
    what = "is silent" if silent else "is constant, and says the same message"
    where = "every training round" if share == 1 else f"{share:.1%} of the training rounds"
    who = "sender 0" if config["training"]["senders"] > 1 else "the sender"
    return f"Communication failed: {who} {what} in {where}. {_cause(game, config, results)}"


def _no_gain(
    game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any], splits: list[str]
) -> str | None:
    """Validation tells whether there is a language, and the tests whether it carries over."""
    accuracy, shuffled = results["accuracy"], results["shuffled_accuracy"]
    for split in [split for split in splits if split != "train"]:
        gap = accuracy[split] - shuffled[split]
        low, high = stored_gap_interval(results, split) or (gap, gap)
        sample = results.get("gap_sample", {}).get(split)
        if low > 0 or is_gap_shown(results, split):
            continue
        verdict = "is not shown to be better" if gap > 0 else "is no better"
        finding = (
            f"accuracy on the {split} rounds ({accuracy[split]:.3f}) {verdict} than with "
            f"shuffled messages ({shuffled[split]:.3f})"
        )
        if low < high:
            finding += f", as the gap's 95% interval runs from {low:+.3f} to {high:+.3f}"
        if gap > _FAR_APART:
            counts = ", ".join(f"{kind}: {number:,}" for kind, number in sample.items())
            return f"Communication is not shown: {finding}. The sample is too small ({counts})."
        if split != "validation":
            return f"The language does not carry over: {finding}."
        return f"Communication failed: {finding}. {_cause(game, config, results)}"
    return None


def is_gap_shown(results: Mapping[str, Any], split: str, *, of_replies: bool = False) -> bool:
    """Whether a split's accuracy is shown to lie above that with shuffled messages, or replies."""
    kind = "reply_" if of_replies else ""
    gap: float = results["accuracy"][split] - results[f"shuffled_{kind}accuracy"][split]
    if "gap_sample" not in results:  # an earlier release stored no interval that holds
        return gap > _FAR_APART
    if results[f"{kind}gap_interval"][split][0] > 0:
        return True
    # Validation is about these very concepts, however few they are, so each round is evidence.
    return split == "validation" and gap > _beyond_luck(results["gap_sample"][split]["rounds"])


def _beyond_luck(rounds: int) -> float:
    """A difference of two accuracies in so many rounds that is large, and three standard errors."""
    return max(_FAR_APART, 2 / math.sqrt(rounds))


def _pairs_left_out(config: Mapping[str, Any], results: Mapping[str, Any]) -> str | None:
    """A population's mean can look well while some of its pairs have no language in common."""
    if "cross_play" not in results:
        return None
    settings = config["training"]
    gains = np.subtract(results["cross_play"], results["population"]["shuffled_cross_play"])
    met = checked_pairs(settings["senders"], settings["receivers"], settings["pairs"])
    best = max(gains[pair] for pair in met)
    failed = [pair for pair in met if gains[pair] < _LEFT_OUT * best]
    if best < _CLEAR_GAIN or not failed:
        return None
    sender, receiver = worst = min(failed, key=lambda pair: gains[pair])
    return (
        f"Communication failed in {len(failed)} of the {len(met)} pairs that trained together: "
        f"sender {sender} and receiver {receiver} gain {gains[worst]:+.3f} over shuffled messages, "
        f"where the best pair gains {best:+.3f}. The accuracies are means over all {len(met)}."
    )


def _replies_ignored(results: Mapping[str, Any]) -> str | None:
    if "shuffled_reply_accuracy" not in results or not is_gap_shown(results, "validation"):
        return None  # without communication, there is more to say than this
    kinds = "accuracy", "shuffled_reply_accuracy"
    accuracy, shuffled = (results[kind]["validation"] for kind in kinds)
    low, high = results["reply_gap_interval"]["validation"]
    if is_gap_shown(results, "validation", of_replies=True):
        return None
    return (
        f"The replies seem to be ignored: accuracy on the validation rounds is {accuracy:.3f}, and "
        f"{shuffled:.3f} with shuffled replies (the gap's 95% interval runs from {low:+.3f} to "
        f"{high:+.3f}). Either the messages have room for all that is needed, or the pair settled "
        "on a one-way code: narrow the channel, or lower learning_rate and train for longer."
    )


def _needs_no_message(game: GameConfig) -> str:
    fair = game_of(game).fair_settings
    changes = [f"{name}={value!r}" for name, value in fair.items() if getattr(game, name) != value]
    try:
        replace(game, **fair)
    except InputError:  # such as a table that lacks some combinations of values
        changes = []
    advice = f": try {', '.join(changes)}." if changes else "."
    return f"The receiver seems to find the answer without the message{advice}"


def _cause(game: GameConfig, config: Mapping[str, Any], results: Mapping[str, Any]) -> str:
    """The likeliest reason why no language emerged."""
    settings, user_parts = config["training"], config["own"]
    if results["shuffled_accuracy"]["validation"] > _HIGH_WITHOUT_MESSAGES:
        return _needs_no_message(game)
    if "name" in config:
        return "The agents are your own: check what the sender says, and how long they learned."
    if "sender_policy" in user_parts:
        return "The sender is a policy of your own: check what it says."
    if settings["freeze"] == "sender":
        return "The sender is frozen, so it could not learn to say more."
    if "objective" in user_parts:
        return "Your own objective may charge too much for symbols, or the run may be too short."
    # A cost that waits for the accuracy to rise (length_cost_power) cannot silence a sender early.
    length_cost = 0 if settings["length_cost_power"] else settings["length_cost"]
    cost, name = max((length_cost, "length_cost"), (game.symbol_cost, "symbol_cost"))
    if cost and not game.fixed_length:
        return (
            f"The likely cause is the {name.replace('_', ' ')} of {cost:g}, which makes silence "
            f"pay before a language has formed: lower {name}."
        )
    share, name = max((game.noise, "noise"), (game.erasure, "erasure"))
    if share >= _MUCH_NOISE:
        return f"The likely cause is the {name} of {share:g}: lower it, or raise max_length."
    if game.channel is not None:
        return "The channel is your own: check what it lets through, or train for longer."
    if settings["algorithm"] == "reinforce" and not settings["entropy_bonus"]:
        return "The likely cause is that REINFORCE stopped exploring: raise entropy_bonus."
    return "The likely cause is too short a run, or too high a learning_rate."


def _unlike_training(
    game: GameConfig,
    config: Mapping[str, Any],
    results: Mapping[str, Any],
    metrics: Sequence[Mapping[str, Any]],
    rounds: int,
) -> str | None:
    """Whether the pair that is scored is not the one that the training loop saw."""
    logged = metrics[-1].get("train_accuracy") if metrics else None
    if logged is None:
        return None
    played = results["accuracy"]["train"]
    finding = (
        f"The last epoch of training had an accuracy of {logged:.3f}, but the pair scores "
        f"{played:.3f} in play on the same rounds, and all scores are of that play."
    )
    # In few rounds, a noisy channel's luck alone can set the two far apart.
    far = _FAR_APART if is_clean(game) else _beyond_luck(rounds)
    if logged - played > far:
        return (
            f"{finding} The usual causes are a receiver that peeks at later symbols, an objective "
            "with a channel or a population of its own, and soft symbols that carry more than "
            "discrete ones can."
        )
    # With our objectives, a lower figure in training comes from sampling, and misleads nobody.
    if played - logged > far and "objective" in config["own"]:
        return (
            f"{finding} The usual causes are an objective with a channel or a population of its "
            "own, since play knows only those in the settings, and a sender that still explores."
        )
    return None
