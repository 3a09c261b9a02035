"""The last layer of a receiver whose answer is not about candidates."""

from torch import Tensor, nn

from hrg_env import GameConfig
from hrg_env.game.shapes import shapes_of


class DenseHead(nn.Module):
    """Maps the receiver's states, and whatever else it sees, to the scores of the game's answer."""

    def __init__(self, config: GameConfig, hidden_size: int) -> None:
        super().__init__()
        shapes = shapes_of(config)
        width = shapes.width("receiver")
        self.seen = nn.Linear(width, hidden_size) if width else None
        self.scores = nn.Linear(hidden_size, shapes.answer.width)

    def forward(self, states: Tensor, seen: Tensor) -> Tensor:
        """Scores [B, T, A] from `states` [B, T, H] and what is `seen` [B, ...]."""
        if self.seen is not None:
            states = (states + self.seen(seen.flatten(1))[:, None]).relu()
        scores: Tensor = self.scores(states)
        return scores
