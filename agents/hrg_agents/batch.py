"""Rounds as the tensors that networks take."""

from collections import namedtuple
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from keyword import iskeyword
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hrg_env import GameConfig, Rounds
from hrg_env.core.protocol import game_of, overrides, solutions_of
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import items_of


class SenderView(NamedTuple):
    """What a sender sees: its one-hot `object` [B, F], and `relevance` [B, n], 1 where relevant."""

    object: Tensor
    relevance: Tensor


@dataclass(frozen=True)
class Batch:
    """B rounds.

    Attributes:
        view: what the sender sees: a `SenderView`, or in a game that shows it other parts, a named
            tuple of those.
        candidates: what the receiver sees besides the message. In the hierarchical game these are
            the one-hot candidates [B, C, F], or their features [B, C, ...]. Where it sees no part
            or several, they are flattened and joined to [B, D], and D may be 0.
        targets: [B, ...] the right answers.
    """

    config: GameConfig
    view: Any
    candidates: Tensor
    targets: Tensor
    _rounds: Rounds | None = None  # kept only for a game that computes its own reward
    _records: list[Any] | None = None  # where `play` leaves its records, if the trainer asks

    @staticmethod
    def of(rounds: Rounds, device: torch.device | str = "cpu") -> "Batch":
        """All of the rounds as one batch."""
        return DeviceRounds(rounds, device)[:]

    def __len__(self) -> int:
        return self.targets.shape[0]


def sender_view(config: GameConfig, parts: Mapping[str, Tensor]) -> Any:
    """A batch's `view`, from `parts` that hold the sender's."""
    names = tuple(spec_of(config).sender)
    kind = SenderView if names == SenderView._fields else view_type(names)
    return kind(*(parts[name] for name in names))


def receiver_view(config: GameConfig, parts: Mapping[str, Tensor], like: Tensor) -> Tensor:
    """A batch's `candidates`, from `parts` that hold the receiver's, on the device of `like`."""
    seen = [parts[name] for name in spec_of(config).receiver]
    if len(seen) == 1:
        return seen[0]
    return torch.cat([like.new_zeros(len(like), 0), *(part.flatten(1) for part in seen)], 1)


@cache
def view_type(names: tuple[str, ...]) -> Any:
    """A named tuple of these parts. One called `class` becomes the field `class_`."""
    spelled: list[str] = []
    for name in names:
        while iskeyword(name) or name in spelled:
            name += "_"
        spelled.append(name)
    return namedtuple("View", spelled)


class DeviceRounds:
    """Rounds held on a device as small integers. Indexing gives a `Batch`.

    With `jitter`, drawn pictures get new poses each time, from torch's global generator. Agents
    would otherwise tell the training rounds apart by their poses, and learn them by heart.
    """

    def __init__(self, rounds: Rounds, device: torch.device | str, *, jitter: bool = False) -> None:
        self._jitter = jitter and rounds.config.pixels
        self.config, self.device = rounds.config, torch.device(device)
        spec = spec_of(self.config)
        self._forms = {**spec.parts("sender"), **spec.parts("receiver")}
        self._columns = {
            part: self._tensor(getattr(rounds, column))
            for part, column in {**spec.shown("sender"), **spec.shown("receiver")}.items()
        }
        self._offsets = {
            part: self._tensor(form.offsets)
            for part, form in self._forms.items()
            if form.kind != "items" and not form.is_seen_as_it_is
        }
        self._targets = self._tensor(solutions_of(rounds))
        self._rounds = rounds if overrides(game_of(self.config), "reward") else None

    def __len__(self) -> int:
        return len(self._targets)

    def __getitem__(self, rows: Tensor | slice) -> Batch:
        return self.batch(rows)

    def batch(self, rows: Tensor | slice, *, only_sender: bool = False) -> Batch:
        """The batch of these rows. With `only_sender`, its `candidates` are empty, as [B, 0]."""
        names = spec_of(self.config).sender if only_sender else self._columns
        chosen = {part: self._columns[part][rows] for part in names}
        if self._jitter:
            chosen = self._in_new_poses(chosen)
        parts = {part: self._seen(part, values) for part, values in chosen.items()}
        view = sender_view(self.config, parts)
        rounds = self._rounds
        if rounds is not None:
            rounds = rounds[rows if isinstance(rows, slice) else rows.cpu().numpy()]
        if only_sender:
            candidates = view[0].new_zeros(len(view[0]), 0)
        else:
            candidates = receiver_view(self.config, parts, view[0])
        return Batch(self.config, view, candidates, self._targets[rows], rounds)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(array), device=self.device)

    def _in_new_poses(self, parts: dict[str, Tensor]) -> dict[str, Tensor]:
        """The two agents get different poses. Each has one for an object, to encode it once."""
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        senders_half, posed = int(rng.integers(2)), dict(parts)
        for part, values in parts.items():
            if self._forms[part].kind == "items":
                half = senders_half if part in spec_of(self.config).sender else 1 - senders_half
                posed[part] = self._tensor(
                    items_of(self.config).anew(values.cpu().numpy(), half, rng)
                )
        return posed

    def _seen(self, part: str, values: Tensor) -> Tensor:
        """Encode a part's `values` as `ColumnSpec.seen` does, but on the device."""
        form, size = self._forms[part], values.shape[0]
        if form.kind == "items":  # their features stay where they are, which may be on the disk
            features = items_of(self.config).seen(values.cpu().numpy())
            return self._tensor(features.astype(np.float32, copy=False))
        if form.is_seen_as_it_is:
            return values.to(torch.get_default_dtype())
        offsets = self._offsets[part]
        seen = torch.zeros(size, *form.seen_shape, device=self.device)
        seen.view(size, form.width).scatter_(1, values.reshape(size, len(offsets)) + offsets, 1.0)
        return seen
