"""The hierarchical reference game: its rules, data sets and environments."""

from hrg_env import policies
from hrg_env.envs.aec import env
from hrg_env.envs.batched import batched_env
from hrg_env.envs.parallel import parallel_env
from hrg_env.envs.views import receiver_env, sender_env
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
    "batched_env",
    "deal",
    "env",
    "evaluate",
    "make_dataset",
    "parallel_env",
    "policies",
    "receiver_env",
    "sender_env",
    "split_observation",
]
