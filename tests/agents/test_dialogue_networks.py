"""Networks in a dialogue: training sees what the environments show, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hrg_agents import (
    Batch,
    FeedforwardReceiver,
    FeedforwardSender,
    GumbelSoftmax,
    Receiver,
    ReceiverPolicy,
    Reinforce,
    Sender,
    SenderPolicy,
    Step,
    TransformerReceiver,
    TransformerSender,
    categorical,
    greedy,
    gumbel_noise,
    play,
    transcript_shape,
)
from hrg_agents.frozen import FrozenReceiver, FrozenSender
from hrg_agents.objectives.answers import best_answers
from hrg_agents.objectives.channel import transmit
from hrg_agents.transcripts import latest_reply
from hrg_env import GameConfig, InputError, batched_env, deal, evaluate, split_observation
from hrg_env.core.channel import trim
from hrg_env.core.spec import spec_of
from hrg_training.algorithms.entrants.episodes import play_episodes, replay

NETWORKS = {
    "feedforward": (FeedforwardSender, FeedforwardReceiver),
    "recurrent": (Sender, Receiver),
    "transformer": (TransformerSender, TransformerReceiver),
}
SMALL = {"attributes": 3, "values": 3, "vocab_size": 3, "max_length": 2}
GAMES = {
    "hierarchical": GameConfig(**SMALL, exchanges=3, reply_length=2, reply_vocab_size=4),
    "asked first": GameConfig(**SMALL, game="concept", game_size=2, first_speaker="receiver"),
    "one-way": GameConfig(**SMALL, game="reconstruction", exchanges=2, reply_length=0),
    "task": GameConfig(
        **SMALL, game="task-and-talk", exchanges=2, first_speaker="receiver", fixed_length=True
    ),
}


def pair_of(kind, game):
    torch.manual_seed(0)
    sender, receiver = NETWORKS[kind]
    pair = sender(game, hidden_size=16, attention="none"), receiver(game, hidden_size=16)
    for network in pair:
        for weight in network.parameters():  # so that what is said varies with what is seen
            weight.data.normal_(0, 0.7)
    return pair


def policies_of(pair, game):
    return SenderPolicy(pair[0], game), ReceiverPolicy(pair[1], game)


def rounds_of(game, seed=0):
    return deal(game, 60, np.random.default_rng(seed))


def outcome(record):
    game = record.batch.config
    replies = None if record.replies is None else record.replies.argmax(-1).tolist()
    answers = best_answers(spec_of(game).answer, record.at_end(record.scores))
    return trim(game, record.sent.argmax(-1).numpy()).tolist(), replies, answers.tolist()


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_training_play_policies_and_frozen_policies_hold_the_same_dialogue(kind, game):
    pair, rounds = pair_of(kind, game), rounds_of(game)
    sender, receiver = policies_of(pair, game)
    played = evaluate(sender, receiver, rounds)
    replies = None if played.replies is None else played.replies.tolist()
    expected = played.messages.tolist(), replies, played.choices.tolist()
    assert outcome(play(*pair, Batch.of(rounds), greedy)) == expected
    frozen = FrozenSender(sender, game), FrozenReceiver(receiver, game)
    assert outcome(play(*frozen, Batch.of(rounds), greedy)) == expected


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_reply_reaches_only_later_turns(kind):
    game = GAMES["hierarchical"]  # positions 0-5 are the messages', and 6-9 the replies'
    pair, batch = pair_of(kind, game), Batch.of(rounds_of(game))

    def with_another_second_reply(logits, position):
        return greedy(logits).roll(int(position == 8), -1)

    usual, changed = play(*pair, batch, greedy), play(*pair, batch, with_another_second_reply)
    assert torch.equal(usual.logits[:, :4], changed.logits[:, :4])
    assert not torch.equal(usual.logits[:, 4], changed.logits[:, 4])


@pytest.mark.parametrize("kind", NETWORKS)
def test_neither_network_sees_the_others_view(kind):
    game = GAMES["task"]
    pair, batch, other = (
        pair_of(kind, game),
        Batch.of(rounds_of(game)),
        Batch.of(rounds_of(game, 1)),
    )
    same_words = categorical(1e6 * gumbel_noise(batch, torch.Generator().manual_seed(0)))
    usual = play(*pair, batch, same_words)
    new_task = play(*pair, replace(batch, candidates=other.candidates), same_words)
    assert torch.equal(usual.logits, new_task.logits)
    assert not torch.equal(usual.reply_logits, new_task.reply_logits)
    new_object = play(*pair, replace(batch, view=other.view), same_words)
    assert torch.equal(usual.reply_logits, new_object.reply_logits)
    assert torch.equal(usual.scores, new_object.scores)
    assert not torch.equal(usual.logits, new_object.logits)


def test_the_sender_learns_of_a_loss_only_from_the_replies():
    game = replace(GAMES["hierarchical"], erasure=0.5, fixed_length=True)
    pair, batch = pair_of("feedforward", game), Batch.of(rounds_of(game))
    same_words = categorical(1e6 * gumbel_noise(batch, torch.Generator().manual_seed(0)))
    first, second = (play(*pair, batch, same_words) for _ in range(2))
    assert torch.equal(first.logits, second.logits)
    assert not torch.equal(first.reply_logits, second.reply_logits)


def test_erasure_blanks_its_share_of_symbols_and_never_the_end():
    torch.manual_seed(0)
    sent = torch.eye(3)[torch.tensor([[1, 0]] * 20_000)]
    heard = transmit(GameConfig(**SMALL, erasure=0.3), sent)
    assert heard[:, 0].sum(1).mean().item() == pytest.approx(0.7, abs=0.01)
    assert torch.equal(heard[:, 1], sent[:, 1])


def test_a_lost_symbol_does_not_end_a_single_message():
    game = GameConfig(**SMALL, erasure=0.5)
    pair, rounds = pair_of("recurrent", game), rounds_of(game)
    played = evaluate(*policies_of(pair, game), rounds)
    assert (played.heard == 3).any()
    heard = torch.eye(4)[played.heard][..., :3]
    batch = replace(Batch.of(rounds), config=replace(game, erasure=0))
    record = play(*pair, batch, greedy, channel=lambda sent: heard)
    assert outcome(record)[2] == played.choices.tolist()


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("objective", [GumbelSoftmax(), Reinforce(), Reinforce(reward_only=True)])
def test_every_objective_teaches_the_replies(kind, objective):
    game = GAMES["task"]
    sender, receiver = pair_of(kind, game)
    step = Step(0, 0.5, torch.Generator().manual_seed(0))
    objective = replace(objective, entropy_bonus=0)
    objective(sender, receiver, Batch.of(rounds_of(game)), step)[0].mean().backward()
    for network in sender, receiver.speaker:
        assert network.logits.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_episodes_are_judged_with_the_probabilities_that_training_gives_them(game):
    pair, env = pair_of("recurrent", game), batched_env(40, game)
    env.reset(0)
    episodes, as_played = play_episodes(env, *pair)
    assert torch.allclose(replay(game, *pair, episodes)[0], as_played)
    symbols = [*episodes.said.unbind(1)]
    if hasattr(pair[1], "speaker"):
        symbols += split_observation(game, episodes.receiver_saw, "receiver")["reply"].unbind(1)
    record = play(*pair, Batch.of(env.rounds), lambda logits, position: symbols[position])
    assert torch.allclose(as_played[:, 0], record.log_probabilities, atol=1e-4)
    as_targets = replace(record, batch=replace(record.batch, targets=episodes.answers))
    form = spec_of(game).answer
    entries = form.width if form.kind == "bits" else 1  # the loss is a mean over bits
    answer = record.reply_log_probabilities - as_played[:, 1]
    assert torch.allclose(answer, as_targets.at_end(as_targets.losses) * entries, atol=1e-3)


def test_a_receiver_without_a_voice_is_refused():
    game = GAMES["task"]
    sender, receiver = pair_of("feedforward", game)
    del receiver.speaker
    with pytest.raises(InputError, match="needs the attribute speaker"):
        play(sender, receiver, Batch.of(rounds_of(game)), greedy)


def test_the_transcripts_shape():
    assert transcript_shape(GAMES["hierarchical"]) == (3 * 2 + 2 * 2, 3 + 4)
    assert transcript_shape(GameConfig(**SMALL)) == (2, 3)


def test_the_latest_reply_alone_steers_the_senders_attention():
    game = GAMES["hierarchical"]  # the turns have two rows each: message, reply, message, ...
    transcript = torch.rand(1, *transcript_shape(game))
    stages = torch.eye(6)[:, None]
    assert not latest_reply(game, transcript, stages[0]).any()
    for stage, rows in ((2, slice(2, 4)), (4, slice(6, 8))):
        by_hand = transcript[:, rows, 3:].flatten(1)
        assert torch.equal(latest_reply(game, transcript, stages[stage]), by_hand)

    sender, batch = FeedforwardSender(game), Batch.of(rounds_of(game))
    record = play(sender, FeedforwardReceiver(game), batch, greedy)
    record.logits[:, 2:].square().sum().backward()
    assert sender.attention.weight.grad.abs().sum() > 0
