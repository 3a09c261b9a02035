"""Networks playing in the batched environment, from which they get observations and rewards."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from hrg_agents.objectives.record import gumbel
from hrg_agents.objectives.speaking import speaker_of, spoken
from hrg_agents.policies import answer_logits, symbol_logits
from hrg_agents.transcripts import turn_in, view_in
from hrg_env import GameConfig, split_observation
from hrg_env.core.config import script_of
from hrg_env.core.spec import Role


class Episodes(NamedTuple):
    """B rounds as they were played."""

    sender_saw: Tensor  # [B, d] before its first symbol; in a dialogue, after its last
    said: Tensor  # [B, T x L, V] one-hot
    receiver_saw: Tensor  # [B, d]
    answers: Tensor  # [B, ...]
    advantages: Tensor  # [B] the rewards, standardised in the batch

    def take(self, rows: Tensor) -> "Episodes":
        return Episodes(*(part[rows] for part in self))


@torch.no_grad()
def play_episodes(env: Any, sender: Any, receiver: Any) -> tuple[Episodes, Tensor]:
    """Play the rounds that `env.reset()` has dealt, with actions drawn from the networks.

    Also returns [B, 2] the log-probabilities of all that the sender did, and all the receiver did.
    """
    game = env.config
    if script_of(game).is_dialogue:
        sender_saw, said = _converse(env, sender, receiver)
        logits = None
    else:
        sender_saw, said, logits = _say_one_message(env, sender)
    receiver_saw = torch.from_numpy(env.observe("receiver_0"))
    scores = answer_logits(receiver, game, split_observation(game, receiver_saw, "receiver"))
    answers = _draw(scores)
    rewards = torch.from_numpy(env.pick(answers.numpy()))
    advantages = (rewards - rewards.mean()) / (rewards.std(correction=0) + 1e-6)
    episodes = Episodes(sender_saw, said, receiver_saw, answers, advantages)
    if logits is None:
        return episodes, replay(game, sender, receiver, episodes)[0]
    return episodes, _judge(game, episodes, logits, scores)[0]


def replay(game: GameConfig, sender: Any, receiver: Any, episodes: Episodes) -> tuple[Tensor, ...]:
    """Judge the episodes' actions by the networks as they are now, with gradients.

    Returns:
        [B, 2] the log-probabilities of the sender's actions and of the receiver's, and [B, 2] the
        mean entropy of a symbol and of an entry of the answer; that of a reply's symbol is added.
    """
    parts = split_observation(game, episodes.sender_saw, "sender") | {"message": episodes.said}
    logits = _logits_of_all_turns(game, "sender", sender, parts)
    parts = split_observation(game, episodes.receiver_saw, "receiver")
    judged = _judge(game, episodes, logits, answer_logits(receiver, game, parts))
    if not script_of(game).replies:
        return judged
    logits = _logits_of_all_turns(game, "receiver", speaker_of(receiver), parts)
    replies, entropies = _log_probability_and_entropy(logits, parts["reply"].argmax(-1))
    of_replies = replies.sum(1), entropies.mean(1)
    return tuple(both + pad(x[:, None], (1, 0)) for both, x in zip(judged, of_replies, strict=True))


def _say_one_message(env: Any, sender: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The sender's first observation, and its symbols and their logits, both [B, L, V]."""
    game, saw = env.config, torch.from_numpy(env.observe("sender_0"))
    state = sender.start(view_in(game, "sender", split_observation(game, saw, "sender")))
    symbol, all_logits, symbols = torch.zeros(len(saw), game.num_symbols), [], []
    for _ in range(game.num_positions):
        logits, state = sender.step(state, symbol)
        drawn = _draw(logits)
        if env.speaking.any():
            env.say(drawn.numpy())
        symbol = one_hot(drawn, game.num_symbols).float()
        all_logits.append(logits)
        symbols.append(symbol)
    return saw, torch.stack(symbols, 1), torch.stack(all_logits, 1)


def _converse(env: Any, sender: Any, receiver: Any) -> tuple[Tensor, Tensor]:
    """Take all turns. Returns the sender's last observation, and its symbols [B, T x L, V]."""
    game = env.config

    def next_symbols(role: Role, speaker: Any) -> Any:
        parts = split_observation(game, torch.from_numpy(env.observe(f"{role}_0")), role)
        return _draw(symbol_logits(speaker, game, role, parts)).numpy()

    while env.speaking.any() or env.replying.any():
        if env.speaking.any():
            env.say(next_symbols("sender", sender))
        else:
            env.reply(next_symbols("receiver", speaker_of(receiver)))
    saw = torch.from_numpy(env.observe("sender_0"))
    return saw, split_observation(game, saw, "sender")["message"]


def _logits_of_all_turns(
    game: GameConfig, role: Role, speaker: Any, parts: dict[str, Tensor]
) -> Tensor:
    """[B, symbols, V] the logits behind each symbol of the speaker's in the observed `parts`."""
    script, all_logits = script_of(game), []
    for stage in script.stages_of(role):
        if script.is_dialogue:  # the view of an earlier stage hides all that was said later
            stages = torch.eye(len(script.turns) + 1)
            parts = parts | {"stage": stages[stage].expand_as(parts["stage"])}
        state, turn = speaker.start(view_in(game, role, parts)), turn_in(game, role, parts)
        for previous in [torch.zeros_like(turn[:, 0]), *turn[:, :-1].unbind(1)]:
            logits, state = speaker.step(state, previous)
            all_logits.append(logits)
    return torch.stack(all_logits, 1)


def _draw(logits: Tensor) -> Tensor:
    return (logits + gumbel(logits.shape, torch.default_generator)).argmax(-1)


def _judge(
    game: GameConfig, episodes: Episodes, logits: Tensor, scores: Tensor
) -> tuple[Tensor, Tensor]:
    counts = spoken(game, episodes.said)
    message, symbol_entropy = _log_probability_and_entropy(logits, episodes.said.argmax(-1))
    answer, entry_entropy = _log_probability_and_entropy(scores, episodes.answers)
    return (
        torch.stack([(message * counts).sum(1), answer.sum(1)], 1),
        torch.stack([(symbol_entropy * counts).mean(1), entry_entropy.mean(1)], 1),
    )


def _log_probability_and_entropy(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """Both [B, m], for `logits` [B, ..., K] and the m `actions` [B, ...] of each round."""
    # A softmax over a few choices is several times faster on the first axis than on the last.
    logs = logits.reshape(len(logits), -1, logits.shape[-1]).movedim(-1, 0).log_softmax(0)
    chosen = logs.gather(0, actions.reshape(1, len(actions), -1))[0]
    return chosen, -(logs.exp() * logs).sum(0)
