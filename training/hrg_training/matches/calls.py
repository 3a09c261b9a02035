"""The calls of a match. Each reply is stored as it comes, so that none is paid for twice."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from hrg_env import InputError
from hrg_env.core.script import Role
from hrg_env.files import writing
from hrg_env.text.replies import LONGEST_REPLY

HOW_TO_GO_ON = "The same command, without --overwrite, goes on with the match."


class Place(NamedTuple):
    """Where in a match a call stands. `round`, `turn` and `attempt` count from 1.

    `shuffled` is empty in play, and `messages` or `replies` in a control.
    """

    split: str
    shuffled: str
    round: int
    turn: int
    role: Role
    attempt: int


class Reply(NamedTuple):
    """What a player wrote. A receiver that scored its candidates has those `scores` too."""

    text: str
    cut_off: bool = False
    scores: Sequence[float] | None = None


class CallLog:
    """The finished calls by place, and with a `path` also a line of JSON for each."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, Lock()
        self._calls: dict[Place, tuple[bytes, Reply]] = {}  # with a digest of the prompt
        if path and path.is_file():
            self._read(path)

    def __len__(self) -> int:
        return len(self._calls)

    def find(self, place: Place, prompt: Any) -> Reply | None:
        """The stored reply at this place, which must have been to the same `prompt`."""
        if place not in self._calls:
            return None
        digest, reply = self._calls[place]
        if digest != _digest(prompt):
            raise InputError(
                f"The {place.role}'s prompt in {place.split} round {place.round} is not the one "
                f"in {self._path}, so the match cannot go on. If the templates or the game have "
                "changed, change them back, or choose another folder (--out)."
            )
        return reply

    def reply_at(self, place: Place) -> Reply:
        return self._calls[place][1]

    def add(self, place: Place, prompt: Any, reply: Reply) -> None:
        """Keep a reply, cut at `LONGEST_REPLY` characters. Threads may call this at once."""
        if len(reply.text) > LONGEST_REPLY:
            reply = Reply(reply.text[:LONGEST_REPLY], cut_off=True)
        line = {**place._asdict(), "reply": reply.text, "cut_off": reply.cut_off}
        line |= {"scores": reply.scores, "prompt": prompt}
        with self._lock:
            if self._path:
                with writing(self._path), self._path.open("a", encoding="ascii") as file:
                    file.write(json.dumps(line) + "\n")
            self._calls[place] = _digest(prompt), reply

    def _read(self, path: Path) -> None:
        with path.open("r+b") as file:
            whole = 0  # bytes
            for number, text in enumerate(file, 1):
                if not text.endswith(b"\n"):  # the match was killed while it wrote this line
                    file.truncate(whole)
                    break
                whole += len(text)
                try:
                    self._keep(json.loads(text))
                except (ValueError, KeyError, TypeError) as error:
                    raise InputError(f"Line {number} of {path} is no call: {error!r}") from None

    def _keep(self, line: Mapping[str, Any]) -> None:
        reply = Reply(str(line["reply"]), line["cut_off"], line["scores"])
        self._calls[Place(*(line[name] for name in Place._fields))] = _digest(line["prompt"]), reply


def _digest(prompt: Any) -> bytes:
    return hashlib.sha256(json.dumps(prompt).encode()).digest()
