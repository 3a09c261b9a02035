"""Small networks for picking among vectors, and ways to get the most out of few rounds."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from hrg_agents import Batch, Record
from hrg_agents.transcripts import sides_of
from hrg_env import GameConfig, InputError
from hrg_env.core.config import script_of
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import look_of
from hrg_env.errors import check_number
from hrg_training.algorithms.entrants.learners import Networks

_ASKER_SIZE = 64


def vector_networks(*, input_noise: float) -> Networks:
    """A `VectorSender` and a `Picker`, for a game with one message of a fixed length.

    Both are linear, since a hidden layer learns few rounds by heart. In training, the sender adds
    noise with the deviation `input_noise` to what it sees.
    """

    def make(game: GameConfig) -> tuple[nn.Module, nn.Module]:
        spec = spec_of(game)
        is_vector = spec.sender_sees_concept and len(look_of(game) or ()) < 2
        is_one_message = game.fixed_length and game.exchanges == 1
        if not (is_vector and spec.picks_a_candidate and is_one_message):
            raise InputError(
                "These networks (vector_networks) need a sender that sees one vector, and "
                "candidates to pick from. They take one message of a fixed length, with at most "
                "one question before it, and no longer dialogue."
            )
        return VectorSender(game, input_noise), Picker(game)

    return make


class _WholeTurn(nn.Module):
    """A speaker whose state is the logits [B, V] of the positions to come."""

    def step(
        self, state: tuple[Tensor, ...], previous: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        return state[0], state[1:]


class VectorSender(_WholeTurn):
    """Maps the object to a whole message. In a dialogue, each reply selects its own map."""

    def __init__(self, game: GameConfig, input_noise: float) -> None:
        super().__init__()
        self._game, self._input_noise = game, input_noise
        script, width = script_of(game), spec_of(game).parts("sender")["object"].width
        maps = script.reply_slots * script.reply_symbols or 1
        self.maps = nn.Linear(width, maps * game.num_positions * game.num_symbols)

    def start(self, view: Any) -> tuple[Tensor, ...]:
        seen = view.object
        if self.training and self._input_noise:
            seen = seen + self._input_noise * torch.randn_like(seen)
        logits: Tensor = self.maps(seen)
        if script_of(self._game).replies:
            heard = sides_of(self._game, view.transcript)[1].flatten(1)
            logits = (logits.reshape(*heard.shape, -1) * heard[..., None]).sum(1)
        return logits.chunk(self._game.num_positions, -1)


class Asker(_WholeTurn):
    """Makes a reply of how the candidates differ, in whichever order they stand."""

    def __init__(self, game: GameConfig, width: int) -> None:
        super().__init__()
        script = script_of(game)
        self._length = script.reply_length
        self.layers = nn.Sequential(
            nn.Linear(width, _ASKER_SIZE),
            nn.ReLU(),
            nn.Linear(_ASKER_SIZE, script.reply_length * script.reply_symbols),
        )

    def start(self, view: Any) -> tuple[Tensor, ...]:
        logits: Tensor = self.layers(view.candidates - view.candidates.mean(1, keepdim=True))
        return logits.mean(1).chunk(self._length, -1)


class Picker(nn.Module):
    """Turns what it heard into a query, and scores each candidate by its product with that."""

    def __init__(self, game: GameConfig) -> None:
        super().__init__()
        self._game, script = game, script_of(game)
        width = spec_of(game).parts("receiver")["candidates"].seen_shape[-1]
        readings = script.reply_slots * script.reply_symbols or 1
        self.query = nn.Linear(readings * script.message_slots * game.num_symbols, width)
        if script.replies:
            self.speaker = Asker(game, width)

    def forward(self, message: Tensor, candidates: Tensor) -> Tensor:
        """Scores [B, T, C], the same at all T positions of `message` [B, T, V]."""
        heard = message.flatten(1)
        if script_of(self._game).replies:  # what a symbol means depends on what was asked
            said, asked = (side.flatten(1) for side in sides_of(self._game, message))
            heard = (said[:, None] * asked[..., None]).flatten(1)
        query: Tensor = self.query(heard)
        return (candidates * query[:, None]).sum(2)[:, None].expand(-1, message.shape[1], -1)


def blended(batch: Batch, share: float) -> Batch:
    """New rounds out of few, after mixup (Zhang et al. 2018): each gets a part of the others.

    The sender's object takes in a random sum of the batch's objects, and every candidate the same
    sum of their targets. That sum makes up the `share` of the variance, from 0 to 1.
    """
    if check_number("share", share) > 1:
        raise InputError(f"share must be from 0 to 1, not {share}.")
    size = len(batch)
    weights, kept = torch.randn(size, size) * (share / size) ** 0.5, (1 - share) ** 0.5
    objects, targets = batch.view.object, batch.candidates[torch.arange(size), batch.targets]
    return replace(
        batch,
        view=batch.view._replace(object=kept * objects + weights @ objects),
        candidates=kept * batch.candidates + (weights @ targets)[:, None],
    )


def contrastive_loss(receiver: Any, record: Record) -> Tensor:
    """[B] a `Picker`'s cross-entropy among each round's candidates, and among the batch's targets.

    The second part gives each round as many more distractors as the batch has rounds. A dialogue
    goes without it, since what was said there holds for the round's own candidates alone.
    """
    batch, rows = record.batch, torch.arange(len(record.batch))
    loss = cross_entropy(record.scores[:, -1], batch.targets, reduction="none")
    if record.replies is not None:
        return loss
    targets = batch.candidates[rows, batch.targets]
    scores = receiver.query(record.heard.flatten(1)) @ targets.T
    return loss + cross_entropy(scores, rows, reduction="none")
