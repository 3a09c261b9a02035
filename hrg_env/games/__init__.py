"""The games, each in a folder of its own, and what you need to write another."""

from hrg_env.core.column_spec import Objects
from hrg_env.core.dealing.fair import fair_candidates
from hrg_env.core.game_choice import BUILT_IN_GAMES
from hrg_env.core.protocol import Game
from hrg_env.games.concept.rules import Concept
from hrg_env.games.hierarchical.rules import Hierarchical
from hrg_env.games.reconstruction.rules import Reconstruction
from hrg_env.games.task_and_talk.rules import TaskAndTalk

__all__ = ["Game", "Objects", "fair_candidates"]

BUILT_IN_GAMES.update(
    {game.name: game for game in (Hierarchical(), Reconstruction(), Concept(), TaskAndTalk())}
)
