"""The hierarchical reference game: its rules, data sets and environments."""

from hrg_env import policies
from hrg_env.envs.aec import env
from hrg_env.errors import InputError
from hrg_env.game.config import GameConfig
from hrg_env.game.dataset import Dataset, make_dataset
from hrg_env.game.observations import split_observation
from hrg_env.game.rounds import Rounds
from hrg_env.game.sampling import deal
from hrg_env.play import Played, Policy, evaluate

__all__ = [
    "Dataset",
    "GameConfig",
    "InputError",
    "Played",
    "Policy",
    "Rounds",
    "deal",
    "env",
    "evaluate",
    "make_dataset",
    "policies",
    "split_observation",
]
