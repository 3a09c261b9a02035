"""The prompts of one game in one language, from templates that a user can replace."""

import inspect
import re
from collections.abc import Callable, Mapping

import numpy as np

from hrg_env.core.channel import first_ordinary
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.protocol import game_of, method_of
from hrg_env.core.rounds import Floats
from hrg_env.core.script import Role
from hrg_env.errors import InputError, check_choice
from hrg_env.text.moves import Move, Speaking, answering, numbered
from hrg_env.text.view import View
from hrg_env.text.vocabulary import Language, clear_words, game_in, vocabularies

Template = str | Callable[..., str]
"""A text with fields in braces, or a function that takes those fields as keywords."""

_TURN = "{rules}\n\n{memory}\n\nThis round:\n{view}\n\n{request}"
TEMPLATES = {
    "sender": _TURN,
    "receiver": _TURN,
    "retry": "{prompt}\n\nYour reply was invalid. {reason} Try again:",
    "candidate": "{memory}\n\nList keywords for the target.\ntarget: {candidate} | message:",
}
LONGEST_PROMPT = 1_000_000  # characters

_FIELDS = {
    "sender": ("rules", "memory", "view", "request"),
    "receiver": ("rules", "memory", "view", "request"),
    "retry": ("prompt", "reason"),
    "candidate": ("rules", "memory", "candidate"),
}


class Prompts:
    """Turns an agent's observation into its prompt. It never sees a round, so it cannot leak one.

    Args:
        seed: orders each agent's list of made-up words. Two copies of a model would otherwise
            agree without learning, by both taking the first word for the first value.

    Attributes:
        config: the game, with the vocabularies of the language.
    """

    def __init__(
        self,
        config: GameConfig,
        language: Language,
        templates: Mapping[str, Template] | None = None,
        seed: int = 0,
    ) -> None:
        self.config = config = game_in(language, config)
        self.language = language
        self._templates = TEMPLATES | _checked(templates)
        self._world = clear_words(config)
        self._vocabularies = words = vocabularies(language, config)
        every_word = (
            word for each in (self._world.attributes, *self._world.values) for word in each
        )
        self._space = ", " if any(" " in word for word in every_word) else " "
        self._listed = {
            "sender": list(words["sender"][first_ordinary(config) :]),
            "receiver": list(words["receiver"]),
        }
        if language == "invented":
            rng = np.random.default_rng(seed)
            for listed in self._listed.values():
                rng.shuffle(listed)

    def view(self, role: Role, observation: Floats) -> View:
        """The agent's `observation` [d], in words."""
        return View(self.config, role, observation, self._world, self._vocabularies, self._space)

    def move(self, view: View) -> Move:
        """The kind of move that is due in this view."""
        if view.turn is None:
            return answering(view)
        return Speaking(view, view.turn, self._listed[view.turn.speaker])

    def prompt(self, view: View, memory: str = "") -> str:
        """What the agent reads. Without the turn, it is asked for nothing."""
        lines = [*view.part_lines(), *view.talk_lines()]
        if view.candidates:
            lines += ["candidates:", *numbered(view.candidates)]
        request = self.move(view).request() if view.has_turn else ""
        fields = {"rules": self.rules(view.role), "view": "\n".join(lines), "request": request}
        return self._fill(view.role, memory=memory, **fields)

    def retry(self, prompt: str, reason: str) -> str:
        """The prompt again, after a reply that was invalid for this `reason`."""
        return self._fill("retry", prompt=prompt, reason=reason)

    def candidate_prompts(self, view: View, memory: str = "") -> list[str]:
        """For each of the receiver's candidates, a text that a message about it would continue."""
        fields = {"rules": self.rules("receiver"), "memory": memory}
        return [self._fill("candidate", candidate=text, **fields) for text in view.candidates]

    def rules(self, role: Role) -> str:
        """The paragraph that opens each of the agent's prompts."""
        config, script = self.config, script_of(self.config)
        sentences = [
            f"You are the {role} in a game of two players, who get the same reward, at most 1.",
            f"Objects have these attributes: {', '.join(self._world.attributes)}.",
            method_of(game_of(config), "text_rules")(config),
        ]
        if script.messages > 1:
            sentences.append(f"The sender sends {script.messages} messages.")
        if script.replies:
            when = "before each message" if script.replies == script.messages else "between them"
            sentences.append(f"The receiver sends a reply {when}.")
        if self.language == "invented":
            sentences.append("The words are made up, and get their meaning only from their use.")
        if config.noise or config.channel:
            sentences.append("A message may be changed on its way.")
        if config.erasure:
            sentences.append("A word of a message may be lost, and then arrives as ?.")
        if config.symbol_cost:
            sentences.append(f"Each word of a message takes {config.symbol_cost:g} off the reward.")
        return " ".join(sentences)

    def characters(self) -> set[str]:
        """The characters of the world's words, the rules and the templates."""
        texts = [template for template in self._templates.values() if isinstance(template, str)]
        texts += [self.rules("sender"), *(word for words in self._world.values for word in words)]
        return set("".join(texts))

    def _fill(self, name: str, **fields: str) -> str:
        template = self._templates[name]
        text = template(**fields) if callable(template) else template.format(**fields)
        if not isinstance(text, str):
            raise InputError(
                f"The template {name!r} must give a string, not {type(text).__name__}."
            )
        if len(text) > LONGEST_PROMPT:
            raise InputError(
                f"A prompt would have {len(text):,} characters, past the limit of "
                f"{LONGEST_PROMPT:,}: take fewer candidates, or a shorter memory."
            )
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n")  # an empty field leaves no gap


def _checked(templates: Mapping[str, Template] | None) -> dict[str, Template]:
    if not isinstance(templates, Mapping | None):
        raise InputError(f"templates must be a dict by name, not {type(templates).__name__}.")
    for name, template in (templates or {}).items():
        check_choice("A template's name", name, TEMPLATES)
        if callable(template):
            _check_keywords(name, template)
            continue
        try:
            template.format(**dict.fromkeys(_FIELDS[name], ""))
        except (LookupError, ValueError, AttributeError, TypeError) as error:
            fields = ", ".join(f"{{{field}}}" for field in _FIELDS[name])
            raise InputError(
                f"The template {name!r} must be a text with no other fields than {fields}, and "
                f"with any other brace doubled: {error}"
            ) from None
    return dict(templates or {})


def _check_keywords(name: str, template: Callable[..., str]) -> None:
    """Refuse a function that cannot take its fields, since its first call may come late."""
    try:
        inspect.signature(template).bind(**dict.fromkeys(_FIELDS[name]))
    except TypeError as error:
        raise InputError(
            f"The template {name!r} must take the keywords {', '.join(_FIELDS[name])}: {error}"
        ) from None
    except ValueError:  # some of Python's own functions have no signature
        pass
