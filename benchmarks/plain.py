"""The paper's agents and loss in plain PyTorch, one position at a time.

The tests hold the package's loss and gradients to this version, and `step.py` times it. The
weights have the package's names, so a `state_dict` passes between the two.
"""

import torch
from torch import nn
from torch.nn.functional import cross_entropy

CELLS = {"gru": nn.GRUCell, "lstm": nn.LSTMCell, "rnn": nn.RNNCell}


def output(state):
    return state[0] if isinstance(state, tuple) else state


class PlainSender(nn.Module):
    def __init__(self, config, hidden_size=256, embedding_size=128, cell="gru"):
        super().__init__()
        self.objects = nn.Linear(config.num_features, hidden_size)
        self.relevance = nn.Linear(config.attributes, hidden_size)
        self.combine = nn.Linear(2 * hidden_size, hidden_size)
        self.first = nn.Parameter(0.01 * torch.randn(embedding_size))
        self.embedding = nn.Linear(config.num_symbols, embedding_size)
        self.cell = CELLS[cell](embedding_size, hidden_size)
        self.logits = nn.Linear(hidden_size, config.num_symbols)

    def forward(self, view, noise, temperature):
        """[B, L + 1, V] relaxed symbols, and a certain end symbol."""
        parts = [self.objects(view.object).relu(), self.relevance(1 - view.relevance).relu()]
        state = self.combine(torch.cat(parts, 1)).tanh()
        if isinstance(self.cell, nn.LSTMCell):
            state = state, torch.zeros_like(state)
        inputs, symbols = self.first.expand(len(noise), -1), []
        for position in range(noise.shape[1]):
            state = self.cell(inputs, state)
            logits = self.logits(output(state))
            symbols.append(((logits + noise[:, position]) / temperature).softmax(1))
            inputs = self.embedding(symbols[-1])
        end = torch.zeros_like(symbols[0])
        end[:, 0] = 1
        return torch.stack([*symbols, end], 1)


class PlainReceiver(nn.Module):
    def __init__(self, config, hidden_size=256, embedding_size=128, cell="gru"):
        super().__init__()
        self.embedding = nn.Linear(config.num_symbols, embedding_size)
        self.cell = CELLS[cell](embedding_size, hidden_size)
        self.candidates = nn.Linear(config.num_features, hidden_size)

    def forward(self, message, candidates):
        """Scores [B, C] after each position."""
        state, scores = None, []
        for position in range(message.shape[1]):
            state = self.cell(self.embedding(message[:, position]), state)
            embedded = self.candidates(candidates).tanh()
            scores.append((embedded @ output(state)[..., None])[..., 0])
        return scores


def plain_loss(sender, receiver, batch, noise, temperature, length_cost=0.0):
    """[B] the receiver's cross-entropy, as an expectation over where the message ends."""
    message = sender(batch.view, noise, temperature)
    loss, not_ended = 0, 1
    for position, scores in enumerate(receiver(message, batch.candidates)):
        end = message[:, position, 0]
        cost = cross_entropy(scores, batch.targets, reduction="none")
        loss = loss + not_ended * end * (cost + length_cost * (position + 1))
        not_ended = not_ended * (1 - end)
    return loss
