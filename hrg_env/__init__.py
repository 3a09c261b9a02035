"""Games of emergent communication: their rules, data sets and environments."""

from hrg_env import games, policies
from hrg_env.checker import check_game
from hrg_env.core.config import GameConfig
from hrg_env.core.dealing.dataset import Dataset, make_dataset
from hrg_env.core.dealing.fresh import deal
from hrg_env.core.observations import split_observation
from hrg_env.core.rounds import Rounds
from hrg_env.core.world.frequencies import object_frequencies
from hrg_env.envs.aec import env
from hrg_env.envs.batched import batched_env
from hrg_env.envs.parallel import parallel_env
from hrg_env.envs.single_agent import receiver_env, sender_env
from hrg_env.envs.text import text_env
from hrg_env.errors import InputError
from hrg_env.play.policy import Policy
from hrg_env.play.scoring import Played, evaluate

__all__ = [
    "Dataset",
    "GameConfig",
    "InputError",
    "Played",
    "Policy",
    "Rounds",
    "batched_env",
    "check_game",
    "deal",
    "env",
    "evaluate",
    "games",
    "make_dataset",
    "object_frequencies",
    "parallel_env",
    "policies",
    "receiver_env",
    "sender_env",
    "split_observation",
    "text_env",
]
