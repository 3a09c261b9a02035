"""A model behind a server with OpenAI's interface, such as vLLM, llama.cpp or a hosted one."""

import os
from urllib.parse import urlsplit

from hrg_env import InputError
from hrg_training.display.text import printable
from hrg_training.matches.calls import Reply
from hrg_training.matches.settings import ModelSettings

KEY = "OPENAI_API_KEY"

_MAX_TOKENS = 512
_QUOTED = 300  # characters of a server's error


class ServerModel:
    """Sends a prompt as the one message of a chat.

    The client tries twice more after a timeout, a lost connection, a 429 or a 5xx, with growing
    pauses. A failure after that is a `ConnectionError`, and never a reply.
    """

    def __init__(self, name: str, settings: ModelSettings) -> None:
        _check_address(settings.base_url)
        import openai

        self._name, self._settings = name, settings
        self._key = os.environ.get(KEY, "").strip()
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=self._key or "none",  # a local server needs none, and the client needs one
            timeout=settings.timeout,
        )

    def __call__(self, prompt: str) -> Reply:
        import openai

        try:
            completion = self._client.chat.completions.create(
                model=self._name,
                messages=[{"role": "user", "content": prompt}],
                temperature=self._settings.temperature,
                max_tokens=self._settings.max_tokens or _MAX_TOKENS,
            )
        except (openai.OpenAIError, ValueError) as error:
            raise self._failure(str(error)) from None
        try:  # the client does not check what the server sent
            choice = completion.choices[0]
            text, ending = choice.message.content or "", choice.finish_reason
        except (AttributeError, TypeError, LookupError):
            text, ending = "", None
        if not isinstance(text, str) or not (text or ending) or str(ending) in ("error", "abort"):
            raise self._failure("Its response holds no finished reply.")
        return Reply(self._without_key(text), cut_off=ending == "length")

    def _failure(self, cause: str) -> ConnectionError:
        cause = printable(self._without_key(cause)[:_QUOTED]).rstrip(".")
        return ConnectionError(
            f"The server of api:{self._name} failed, so the match stops. {cause}. A match with a "
            "folder keeps its replies, and goes on when it is started again without overwrite."
        )

    def _without_key(self, text: str) -> str:
        """A server may quote the key. One as short as `1` is a placeholder, and may be a reply."""
        return text.replace(self._key, "(the key)") if len(self._key) >= 8 else text


def _check_address(url: object) -> None:
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    except ValueError:
        pass
    raise InputError(
        "An api: seat needs its server's address in base_url (--base-url), such as "
        "http://127.0.0.1:8080/v1. There is no default."
    )
