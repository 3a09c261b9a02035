"""Your own networks under Gumbel-softmax, on symmetric D(2,4).

A sender has `start` and `step`, and a receiver scores the candidates after every prefix. Neither
knows how the gradient crosses the channel, so both also train under `algorithm="reinforce"`.
"""

from torch import nn

from hrg_env import GameConfig, evaluate
from hrg_training import train


class FeedForwardSender(nn.Module):
    """Plans the whole message at once, and says it symbol by symbol."""

    def __init__(self, game, width=64):
        super().__init__()
        self.objects = nn.Linear(game.num_features, width)
        self.relevance = nn.Linear(game.attributes, width)
        self.plan = nn.Sequential(
            nn.ReLU(),
            nn.LayerNorm(width),
            nn.Linear(width, game.num_positions * game.num_symbols),
            nn.Unflatten(1, (game.num_positions, game.num_symbols)),
        )

    def start(self, view):
        return self.plan(self.objects(view.object) + self.relevance(view.relevance))  # [B, L, V]

    def step(self, state, previous):
        return state[:, 0], state[:, 1:]  # the next logits [B, V], and the rest of the plan


class BagOfWordsReceiver(nn.Module):
    """Adds up what the symbols mean, whatever their order."""

    def __init__(self, game):
        super().__init__()
        self.meanings = nn.Linear(game.num_symbols, game.num_features)

    def forward(self, message, candidates):  # [B, T, V] and [B, C, F]
        return self.meanings(message).cumsum(1) @ candidates.transpose(1, 2)  # [B, T, C]


def main(seed=0, steps=600):
    game = GameConfig(attributes=2, values=4, distractor_sampling="symmetric")
    networks = {"sender": FeedForwardSender, "receiver": BagOfWordsReceiver}
    run = train(game, seed=seed, steps=steps, learning_rate=0.02, holdout=None, **networks)
    played = evaluate(*run.policies(), run.data.validation)
    print(f"accuracy {played.accuracy:.3f}, with shuffled messages {played.shuffled_accuracy:.3f}")
    return played


if __name__ == "__main__":
    main()
