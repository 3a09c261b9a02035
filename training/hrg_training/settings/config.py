"""The settings of a training run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from itertools import chain
from typing import Any, Literal, TypeVar, get_args, get_origin

from hrg_env import InputError
from hrg_env.core.config import setting
from hrg_env.core.dealing.dataset import check_holdout_name
from hrg_env.core.game_choice import BUILT_IN_GAMES
from hrg_env.core.players import MAX_AGENTS, Pair, checked_pairs
from hrg_env.core.protocol import HOLDOUTS
from hrg_env.errors import check_choice, check_integer, check_number
from hrg_training.settings.fast import fast_values

_MAX_WIDTH = 8192
# The flag's choices. From Python, a user's game may offer others.
_HOLDOUTS = dict.fromkeys(chain(HOLDOUTS, *(game.holdouts for game in BUILT_IN_GAMES.values())))

# The least and the most that each whole-number setting may be.
_RANGES = {
    "data_seed": (0, None),
    "epochs": (1, None),
    "steps": (0, None),
    "patience": (1, None),
    "batch_size": (1, None),
    "hidden_size": (1, _MAX_WIDTH),
    "embedding_size": (1, _MAX_WIDTH),
    "analyze_every": (1, None),
    "senders": (1, MAX_AGENTS),
    "receivers": (1, MAX_AGENTS),
    "generations": (1, 10_000),
    "imitation_steps": (1, None),
    "imitation_rounds": (1, None),
}
_POSITIVE = ("learning_rate", "temperature", "temperature_decay", "min_temperature", "input_gain")

_Config = TypeVar("_Config")


def _with_presets(config: type[_Config]) -> type[_Config]:
    """Let a preset fill in the fields that were left out, which `__post_init__` cannot tell."""
    plain_init = config.__init__

    @wraps(plain_init)
    def init(self: _Config, **chosen: Any) -> None:
        if chosen.get("preset") in ("fast", "concise"):
            chosen = {"epochs": None, **fast_values(chosen), **chosen}
        plain_init(self, **chosen)

    config.__init__ = init  # type: ignore[method-assign, assignment]
    return config


@_with_presets
@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """How a run trains. The defaults are the paper's; a preset replaces some of them.

    The budget of `fast` depends on the game, so `epochs` and `steps` stay `None` until training.

    An epoch's last, shorter batch is kept.
    """

    preset: Literal["fast", "concise", "paper"] = setting(
        "paper", "fills in the settings that you leave out"
    )
    algorithm: Literal["gumbel", "reinforce"] = setting(
        "gumbel", "train the sender by Gumbel-softmax or by REINFORCE"
    )
    holdout: str = setting(
        "objects",
        "what is kept for the test rounds (objects; in the concept game, concepts)",
        _HOLDOUTS,
    )
    data_seed: int | None = setting(None, "the data set's seed (the run's seed)")

    epochs: int | None = setting(300, "how long to train, in passes over the training rounds")
    steps: int | None = setting(None, "how long to train, in batches; 0 only scores --start")
    patience: int | None = setting(
        None, "stop after this many epochs without a better validation accuracy"
    )
    batch_size: int = setting(32, "rounds in a step")
    learning_rate: float = setting(0.0005, "Adam's learning rate")
    weight_decay: float = setting(0.0, "weight decay, as in AdamW")
    anneal: bool = setting(
        False, "warm the learning rate up, then let it and the entropy bonus fall to 0"
    )
    freeze: Literal["none", "sender", "receiver"] = setting("none", "an agent that does not learn")
    new_agent: Literal["none", "sender", "receiver"] = setting(
        "none", "with --start: an agent that begins untrained"
    )

    cell: Literal["gru", "lstm", "rnn", "transformer", "none"] = setting(
        "gru", "a recurrent cell, a Transformer, or none for feed-forward agents"
    )
    hidden_size: int = setting(256, "the width of the agents' hidden state")
    embedding_size: int = setting(128, "recurrent: the width of a symbol's embedding")
    input_gain: float = setting(1.0, "recurrent: scales the receiver's initial symbol embeddings")
    layer_norm: bool = setting(False, "normalise the sender's state before its logits")
    attention: Literal["none", "gate", "softmax", "mask"] = setting(
        "none",
        "how the sender ignores irrelevant values: gate and softmax learn to, mask hides them",
    )
    encoder: Literal["deep", "shallow"] = setting(
        "deep", "what reads images: three convolutions, or one on the image in grey"
    )

    temperature: float = setting(1.5, "gumbel: the first temperature")
    temperature_decay: float | None = setting(
        0.99, "gumbel: the temperature's factor after each epoch"
    )
    min_temperature: float = setting(0.5, "gumbel: the lowest temperature")
    straight_through: bool = setting(False, "gumbel: send one-hot symbols, with the soft gradient")
    compile: bool = setting(False, "gumbel: use torch.compile, which takes minutes to start")
    reward_only: bool = setting(False, "reinforce: both agents learn from the game's reward alone")
    entropy_bonus: float = setting(
        0.0, "a reward for the sender's entropy, which keeps it exploring"
    )
    entropy_penalty: float = setting(
        0.0, "a cost on the sender's entropy, which grows to this over the run"
    )
    length_cost: float = setting(0.0, "what each symbol adds to the loss")
    length_cost_power: float = setting(
        0.0, "multiply the length cost by the batch's accuracy to this power"
    )

    analyze_every: int | None = setting(None, "log the language scores every so many epochs")
    senders: int = setting(1, "how many senders there are; each step trains one random pair")
    receivers: int = setting(1, "how many receivers there are")
    pairs: Sequence[Pair] | None = setting(None, "who plays whom, as SENDER:RECEIVER from 0 (all)")
    sender_speeds: Sequence[float] | None = setting(
        None, "each sender's factor on the learning rate"
    )
    receiver_speeds: Sequence[float] | None = setting(
        None, "each receiver's factor on the learning rate"
    )
    generations: int = setting(1, "train this many times, and replace agents in between")
    new_learner: Literal["receiver", "sender", "both"] = setting(
        "receiver", "who is replaced between generations"
    )
    imitation_steps: int | None = setting(
        None, "a new sender first imitates the old one for these steps"
    )
    imitation_rounds: int = setting(100, "the rounds in which a new sender hears the old one")

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if value is None and type(None) in get_args(field.type):
                continue
            if get_origin(field.type) is Literal:
                check_choice(name, value, get_args(field.type))
            elif name == "holdout":  # the game decides which there are
                check_holdout_name(value)
            elif field.type is bool:
                check_choice(name, value, (False, True))
                value = bool(value)
            elif name in _RANGES:
                value = check_integer(name, value, *_RANGES[name])
            elif name == "pairs":
                value = checked_pairs(self.senders, self.receivers, value)
            elif name.endswith("_speeds"):
                value = _checked_speeds(name, value, getattr(self, name.replace("_speed", "")))
            else:
                value = check_number(name, value, positive=name in _POSITIVE)
            object.__setattr__(self, name, value)
        budgets = 2 - [self.epochs, self.steps].count(None)
        if budgets == 2 or (budgets == 0 and self.preset == "paper"):
            raise InputError("Give the budget in either epochs or steps.")
        if self.algorithm == "reinforce" and self.batch_size == 1:
            raise InputError(
                "batch_size must be 2 or more: REINFORCE's baseline is a batch's mean."
            )
        if (self.temperature_decay or 0) > 1:
            raise InputError(f"temperature_decay must be at most 1, not {self.temperature_decay}.")
        self._check_generations()

    def _check_generations(self) -> None:
        if self.generations == 1:
            for name in ("new_learner", "imitation_steps", "imitation_rounds"):
                if getattr(self, name) != getattr(TrainConfig, name):
                    raise InputError(f"{name} needs generations of 2 or more.")
        elif self.patience:
            raise InputError(
                "patience cannot go with generations, whose accuracy falls at each start."
            )
        elif self.imitation_steps and self.new_learner == "receiver":
            raise InputError("Only a new sender imitates: set new_learner to 'sender' or 'both'.")


def _checked_speeds(name: str, speeds: Any, count: int) -> tuple[float, ...]:
    listed = list(speeds) if isinstance(speeds, Iterable) else [speeds]
    if len(listed) != count:
        raise InputError(f"{name} needs one number for each of {count} agents, not {len(listed)}.")
    return tuple(check_number(name, speed, positive=True) for speed in listed)
