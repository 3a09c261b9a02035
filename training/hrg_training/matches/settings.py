"""The settings of a match, and of the models that play in it."""

from dataclasses import dataclass
from typing import Any, get_args

from hrg_env.core.config import setting
from hrg_env.errors import InputError, check_choice, check_integer, check_number
from hrg_env.text.vocabulary import Language

_MOST_ROUNDS = 10_000


@dataclass(frozen=True, kw_only=True)
class MatchSettings:
    """How a match is played. Each field is a flag of `hrg play`."""

    language: Language = setting("invented", "the world's own words, or made-up syllables")
    rounds: int = setting(60, "rounds with feedback, which are played in order")
    test_rounds: int = setting(40, "rounds after those, without feedback and with frozen memory")
    memory: Any = setting(
        "auto",
        "what a prompt tells of earlier rounds: none, the last N, or a lexicon with the latest "
        "round about each thing; auto is lexicon for invented, and none for words",
        metavar="none|lexicon|N",
    )
    retries: int = setting(1, "how often an invalid reply may be tried again in one turn")

    def __post_init__(self) -> None:
        check_choice("language", self.language, get_args(Language))
        for name, most in ("rounds", _MOST_ROUNDS), ("test_rounds", _MOST_ROUNDS), ("retries", 100):
            object.__setattr__(self, name, check_integer(name, getattr(self, name), 0, most))
        if self.rounds + self.test_rounds == 0:
            raise InputError("rounds and test_rounds are both 0, so there is nothing to play.")
        object.__setattr__(self, "memory", self._checked_memory())

    def _checked_memory(self) -> str | int:
        memory = "none" if self.memory is None else self.memory
        if not isinstance(memory, str):
            return check_integer("memory", memory, 0) or "none"
        if memory.isdecimal():
            return int(memory) or "none"
        if memory == "auto":
            return "lexicon" if self.language == "invented" else "none"
        if memory not in ("none", "lexicon"):
            raise InputError(f"memory must be none, lexicon or a number of rounds, not {memory!r}.")
        return memory


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """How the players are called. Each field is a flag of `hrg play`."""

    base_url: Any = setting(
        None, "the server of an api: seat, such as http://127.0.0.1:8080/v1", metavar="URL"
    )
    temperature: float = setting(0.0, "with 0 a model always writes its likeliest token")
    max_tokens: int | None = setting(None, "most tokens in a reply (512 for api:, 64 for hf:)")
    timeout: float = setting(120.0, "seconds that a server may take for one reply")
    concurrency: int | None = setting(
        None, "independent calls that go out at once (8 for a model, 1 for a function)"
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "temperature", check_number("temperature", self.temperature))
        check_number("timeout", self.timeout, positive=True)
        for name, most in ("max_tokens", None), ("concurrency", 1_000):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, check_integer(name, value, 1, most))

    def describe(self, model: str) -> str:
        """The model's name, with the settings that change what it says."""
        chosen = [name for name in ("temperature", "max_tokens") if getattr(self, name)]
        return ", ".join([model, *(f"{name} {getattr(self, name):g}" for name in chosen)])
