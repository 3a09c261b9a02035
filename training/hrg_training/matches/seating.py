"""From what a user names, such as `scripted` or `hf:MODEL`, to the seats of a match."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from hrg_env import GameConfig, InputError, Policy
from hrg_env.core.script import Role
from hrg_env.play.policy import check_policy
from hrg_env.policies import ScriptedReceiver, ScriptedSender
from hrg_env.text.vocabulary import Language
from hrg_training.algorithms.lookup import import_named
from hrg_training.matches.seats import PersonSeat, PolicySeat, Seat
from hrg_training.matches.server_model import ServerModel
from hrg_training.matches.settings import ModelSettings
from hrg_training.runs.loading import load_run
from hrg_training.runs.run import Run
from hrg_training.settings.naming import describe

Player = Callable[[str], str] | Policy | Run | str | PathLike[str]

SEATS = "scripted, human, a run's folder, file.py:function, hf:MODEL or api:MODEL"
_CONCURRENCY = 8  # for a server
_READ_BY = {
    "base_url": ["api"],
    "timeout": ["api"],
    "temperature": ["api", "hf"],
    "max_tokens": ["api", "hf"],
}


def opened(player: Player) -> Player:
    """The run, if the player is a run's folder; else the player as it is."""
    if isinstance(player, str) and player.partition(":")[0] in ("scripted", "human", "hf", "api"):
        return player
    if isinstance(player, PathLike) or (
        isinstance(player, str) and player and Path(player).is_dir()
    ):
        return load_run(player)
    return player


def seats_of(
    players: Mapping[Role, Player], game: GameConfig, language: Language, models: ModelSettings
) -> dict[Role, Seat]:
    """A seat for each role. One model that is named for both is loaded once."""
    names = [player for player in players.values() if isinstance(player, str)]
    if names == ["human", "human"]:
        raise InputError("Only one seat can be human: two at one terminal would see both views.")
    _refuse_unused(models, {name.partition(":")[0] for name in names})
    sender = _seat("sender", players["sender"], game, language, models)
    if len(names) == 2 and names[0] == names[1] and names[0].startswith("hf:"):
        return {"sender": sender, "receiver": sender}
    return {
        "sender": sender,
        "receiver": _seat("receiver", players["receiver"], game, language, models),
    }


def _refuse_unused(models: ModelSettings, kinds: set[str]) -> None:
    """Refuse a setting that none of these `kinds` of seat reads."""
    for name, readers in _READ_BY.items():
        if getattr(models, name) != getattr(ModelSettings(), name) and kinds.isdisjoint(readers):
            raise InputError(f"{name} applies only to an {': or '.join(readers)}: seat.")


def _seat(
    role: Role, player: Any, game: GameConfig, language: Language, models: ModelSettings
) -> Seat:
    if isinstance(player, Run):
        return _trained(role, player, game, language)
    if not isinstance(player, str):
        return _own(role, player, _description(player), game, models)
    if player == "human":
        return PersonSeat()
    if player == "scripted":
        return PolicySeat(_scripted(role, game, language), player)
    kind, _, name = player.partition(":")
    if kind == "hf" and name:
        _require("transformers", "local-models")
        from hrg_training.matches.local_model import LocalSeat  # which loads torch

        return LocalSeat(name, models)
    if kind == "api" and name:
        _require("openai", "server-models")
        concurrency = models.concurrency or _CONCURRENCY
        return Seat(ServerModel(name, models), models.describe(player), "", concurrency)
    if ".py:" in player:
        return _own(role, import_named(player), Path(player).name, game, models)
    raise InputError(f"The {role} must be {SEATS}. {player!r} is none of those.")


def _own(role: Role, player: Any, name: str, game: GameConfig, models: ModelSettings) -> Seat:
    """A function of one argument is a player, and one of two is a policy."""
    if isinstance(player, type):
        raise InputError(f"The {role} is the class {player.__name__}: give an instance of it.")
    if not callable(player):
        raise InputError(
            f"The {role} must be a function from a prompt to a reply, not {type(player).__name__}."
        )
    if _takes(player, "prompt"):
        return Seat(player, name, _description(player), models.concurrency or 1)
    if not _takes(player, "observations", "rng"):
        raise InputError(
            f"The {role} must take one argument, the prompt, or be a policy(observations, rng)."
        )
    check_policy(role, player, game)
    return PolicySeat(player, name, _description(player))


def _takes(function: Callable[..., object], *arguments: str) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # some of Python's own functions have no signature
        pass
    return True


def _description(player: Any) -> str:
    """A player's name, with a digest in place of its arguments, among which may be a key."""
    name, _, arguments = describe(player).partition("(")
    if arguments in ("", ")"):
        return name
    return f"{name} {hashlib.sha256(ascii(arguments).encode()).hexdigest()[:6]}"


def _trained(role: Role, run: Run, game: GameConfig, language: Language) -> Seat:
    if language == "words":
        raise InputError(
            f"The {role} is a run's agent, whose symbols are not the world's words: take the "
            "invented language."
        )
    sender, receiver = min(run.settings.pairs or [(0, 0)])  # two that trained together
    policy = run._policy(role, sender if role == "sender" else receiver)
    check_policy(role, policy, game)
    folder = run.folder and run.folder.resolve()
    home = folder and (folder.parent if folder.name.startswith("seed-") else folder)
    return PolicySeat(policy, f"run {home.name}" if home else "a run's agent", describe(policy))


def _scripted(role: Role, game: GameConfig, language: Language) -> Policy:
    """A word for each value; or, in a smaller invented vocabulary, a place for each attribute."""
    kind = ScriptedSender if role == "sender" else ScriptedReceiver
    has_words = language == "words" or game.num_symbols > game.num_features
    return kind(game, "implicit" if has_words else "explicit")


def _require(package: str, extra: str) -> None:
    if not find_spec(package):
        raise InputError(f"{package} is not installed: pip install 'hrg-env[{extra}]'")
