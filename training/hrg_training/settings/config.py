"""The settings of a training run."""

from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, Literal, TypeVar, get_args, get_origin

from hrg_env import InputError
from hrg_env.errors import check_choice, check_integer, check_number
from hrg_env.game.config import setting
from hrg_env.game.dataset import Holdout
from hrg_training.settings.fast import fast_values

_MAX_WIDTH = 8192

# The least and the most that each whole-number setting may be.
_RANGES = {
    "data_seed": (0, None),
    "epochs": (1, None),
    "steps": (1, None),
    "patience": (1, None),
    "batch_size": (1, None),
    "hidden_size": (1, _MAX_WIDTH),
    "embedding_size": (1, _MAX_WIDTH),
    "analyze_every": (1, None),
}
_POSITIVE = ("learning_rate", "temperature", "temperature_decay", "min_temperature", "input_gain")

_Config = TypeVar("_Config")


def _with_presets(config: type[_Config]) -> type[_Config]:
    """Let a preset fill in the fields that were left out, which `__post_init__` cannot tell."""
    plain_init = config.__init__

    @wraps(plain_init)
    def init(self: _Config, **given: Any) -> None:
        if given.get("preset") == "fast":
            fast = fast_values(
                recurrent=given.get("cell", "none") != "none",
                reinforce=given.get("algorithm") == "reinforce",
                reward_only=bool(given.get("reward_only")),
            )
            given = {"epochs": None, **fast, **given}
        plain_init(self, **given)

    config.__init__ = init  # type: ignore[method-assign, assignment]
    return config


@_with_presets
@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """How a run trains. The defaults are the paper's; a preset replaces some of them.

    The budget of `fast` depends on the game, so `epochs` and `steps` stay `None` until training.
    """

    preset: Literal["fast", "paper"] = setting("paper", "where unset values come from")
    algorithm: Literal["gumbel", "reinforce"] = setting("gumbel", "how the sender gets a gradient")
    holdout: Holdout = setting("objects", "what the test rounds keep from training")
    data_seed: int | None = setting(None, "the data set's seed (the run's seed)")

    epochs: int | None = setting(300, "the budget, in passes over the training rounds")
    steps: int | None = setting(None, "the budget, in batches")
    patience: int | None = setting(None, "stop after this many epochs without a better validation")
    batch_size: int = setting(32, "rounds in a step")
    learning_rate: float = setting(0.0005, "Adam's rate")
    weight_decay: float = setting(0.0, "decoupled, as in AdamW")
    anneal: bool = setting(False, "warm the rate up, then let it and the entropy bonus fall to 0")
    freeze: Literal["none", "sender", "receiver"] = setting("none", "an agent that does not learn")

    cell: Literal["gru", "lstm", "rnn", "none"] = setting(
        "gru", "the recurrent cell, or none for feed-forward agents"
    )
    hidden_size: int = setting(256, "the width of the agents' hidden state")
    embedding_size: int = setting(128, "recurrent: the width of a symbol's embedding")
    input_gain: float = setting(1.0, "recurrent: scales the receiver's first symbol embeddings")
    layer_norm: bool = setting(False, "normalise the sender's state before its logits")
    attention: Literal["none", "gate", "softmax", "mask"] = setting(
        "none", "how the sender ignores values: gate and softmax learn it, mask is told"
    )

    temperature: float = setting(1.5, "gumbel: the first temperature")
    temperature_decay: float | None = setting(0.99, "gumbel: its factor after each epoch")
    min_temperature: float = setting(0.5, "gumbel: where it stops falling")
    straight_through: bool = setting(False, "gumbel: send one-hot symbols, with the soft gradient")
    compile: bool = setting(False, "gumbel: use torch.compile, which takes minutes to start")
    reward_only: bool = setting(False, "reinforce: both agents learn from the game's reward alone")
    entropy_bonus: float = setting(0.0, "the weight of the sender's entropy")
    length_cost: float = setting(0.0, "the cost of each symbol")

    analyze_every: int | None = setting(None, "log the language scores every so many epochs")

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if value is None and type(None) in get_args(field.type):
                continue
            if get_origin(field.type) is Literal:
                check_choice(name, value, get_args(field.type))
            elif field.type is bool:
                check_choice(name, value, (False, True))
                value = bool(value)
            elif name in _RANGES:
                value = check_integer(name, value, *_RANGES[name])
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
