"""Networks playing in the batched environment, from which they get observations and rewards."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from hrg_agents.batch import sender_view
from hrg_agents.objectives.record import gumbel, reached
from hrg_agents.policies import answer_logits
from hrg_env import GameConfig, split_observation


class Episodes(NamedTuple):
    """B rounds as they were played."""

    sender_saw: Tensor  # [B, d] before its first symbol
    said: Tensor  # [B, L, V] one-hot
    receiver_saw: Tensor  # [B, d]
    answers: Tensor  # [B, ...]
    advantages: Tensor  # [B] the rewards, standardised in the batch

    def take(self, rows: Tensor) -> "Episodes":
        return Episodes(*(part[rows] for part in self))


@torch.no_grad()
def play_episodes(env: Any, sender: Any, receiver: Any) -> tuple[Episodes, Tensor]:
    """Play the rounds that `env.reset()` has dealt, with actions drawn from the networks.

    Also returns [B, 2] the log-probabilities of the message and of the answer.
    """
    game, sender_saw = env.config, torch.from_numpy(env.observe("sender_0"))
    state, symbol = _start(game, sender, sender_saw)
    all_logits, symbols = [], []
    for _ in range(game.num_positions):
        logits, state = sender.step(state, symbol)
        drawn = _draw(logits)
        if env.speaking.any():
            env.say(drawn.numpy())
        symbol = one_hot(drawn, game.num_symbols).float()
        all_logits.append(logits)
        symbols.append(symbol)
    said, receiver_saw = torch.stack(symbols, 1), torch.from_numpy(env.observe("receiver_0"))
    scores = answer_logits(receiver, game, split_observation(game, receiver_saw, "receiver"))
    answers = _draw(scores)
    rewards = torch.from_numpy(env.pick(answers.numpy()))
    advantages = (rewards - rewards.mean()) / (rewards.std(correction=0) + 1e-6)
    episodes = Episodes(sender_saw, said, receiver_saw, answers, advantages)
    return episodes, _judge(game, episodes, torch.stack(all_logits, 1), scores)[0]


def replay(game: GameConfig, sender: Any, receiver: Any, episodes: Episodes) -> tuple[Tensor, ...]:
    """Judge the episodes' actions by the networks as they are now, with gradients.

    Returns:
        [B, 2] the log-probabilities of the message and of the answer, and [B, 2] the mean entropy
        of a symbol and of an entry of the answer.
    """
    state, previous = _start(game, sender, episodes.sender_saw)
    all_logits = []
    for symbol in episodes.said.unbind(1):
        logits, state = sender.step(state, previous)
        all_logits.append(logits)
        previous = symbol
    parts = split_observation(game, episodes.receiver_saw, "receiver")
    scores = answer_logits(receiver, game, parts)
    return _judge(game, episodes, torch.stack(all_logits, 1), scores)


def _start(game: GameConfig, sender: Any, saw: Tensor) -> tuple[Any, Tensor]:
    """The sender's first state, and [B, V] zeros for the symbol before the first."""
    view = sender_view(game, split_observation(game, saw, "sender"))
    return sender.start(view), torch.zeros(len(saw), game.num_symbols)


def _draw(logits: Tensor) -> Tensor:
    return (logits + gumbel(logits.shape, torch.default_generator)).argmax(-1)


def _judge(
    game: GameConfig, episodes: Episodes, logits: Tensor, scores: Tensor
) -> tuple[Tensor, Tensor]:
    spoken = reached(game, episodes.said)[:, :-1]
    message, symbol_entropy = _log_probability_and_entropy(logits, episodes.said.argmax(-1))
    answer, entry_entropy = _log_probability_and_entropy(scores, episodes.answers)
    return (
        torch.stack([(message * spoken).sum(1), answer.sum(1)], 1),
        torch.stack([(symbol_entropy * spoken).mean(1), entry_entropy.mean(1)], 1),
    )


def _log_probability_and_entropy(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """Both [B, m], for `logits` [B, ..., K] and the m `actions` [B, ...] of each round."""
    # A softmax over a few choices is several times faster on the first axis than on the last.
    logs = logits.reshape(len(logits), -1, logits.shape[-1]).movedim(-1, 0).log_softmax(0)
    chosen = logs.gather(0, actions.reshape(1, len(actions), -1))[0]
    return chosen, -(logs.exp() * logs).sum(0)
