"""Finding the allowed words in a player's reply, and nothing else."""

import re
from collections.abc import Collection

from hrg_env.errors import InputError

LONGEST_REPLY = 4_000  # characters

_BETWEEN = r"\s,;.!\"'`*"  # what may stand between the words
_LABEL = re.compile(r"^(message|reply|answer) ?:", re.IGNORECASE)
_QUOTED = 30  # characters of a wrong word, in the reason


class InvalidReply(InputError):
    """A reply that is no move. The message is the reason, which the player is told."""


def words_in(reply: str, known: Collection[str]) -> list[str]:
    """The reply's words, which must all be `known`. Case and punctuation do not matter.

    Of a reply with other text, only the last pair of square brackets counts. So a model may think
    aloud, and none of that reaches its partner.
    """
    if len(reply) > LONGEST_REPLY:
        raise InvalidReply(f"It is longer than {LONGEST_REPLY:,} characters.")
    text = " ".join(reply.split())
    try:
        return _only_known(text, known)
    except InvalidReply:
        bracketed = re.findall(r"\[([^\[\]]*)\]", text)
        return _only_known(bracketed[-1] if bracketed else _LABEL.sub("", text), known)


def _only_known(text: str, known: Collection[str]) -> list[str]:
    spellings = {word.lower(): word for word in known} | {word: word for word in known}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    words = []
    pattern = f"(?:{longest_first})(?![^{_BETWEEN}])|[^{_BETWEEN}]+"
    for found in re.findall(pattern, text, re.IGNORECASE):
        word = spellings.get(found) or spellings.get(found.lower())
        if word is None:
            raise InvalidReply(f"{found[:_QUOTED]!a} is not allowed here.")
        words.append(word)
    if not words:
        raise InvalidReply("It is empty.")
    return words
