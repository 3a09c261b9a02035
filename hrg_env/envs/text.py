"""The game as a PettingZoo AEC environment of strings."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Text

from hrg_env.core.config import GameConfig
from hrg_env.core.rounds import Rounds
from hrg_env.envs.aec import HierarchicalReferenceEnv
from hrg_env.envs.dealer import Dealer
from hrg_env.errors import InputError, check_integer
from hrg_env.text.prompts import LONGEST_PROMPT, Prompts, Template
from hrg_env.text.replies import LONGEST_REPLY, InvalidReply
from hrg_env.text.vocabulary import Language

_OF_THE_FORM = ("render_mode", "on_rounds", "senders", "receivers", "pairs")


class Prompt(str):
    """A string with the `dtype` of its space, which PettingZoo's checker asks for."""

    dtype = np.dtype(str)


class TextEnv(HierarchicalReferenceEnv):
    """The game of `hrg_env.env` in words: an observation is a prompt, and an action is a reply.

    A step says a whole message or reply, or gives the whole answer. A prompt is made from that
    agent's observation alone, and only the allowed words of a reply reach the other agent.

    After an invalid reply, the same agent is asked again, and its prompt and `info["invalid"]`
    give the reason. Once it has no retries left, the round ends with a reward of 0.

    Args:
        language: `"invented"` has a made-up syllable for each symbol. `"words"` has the world's own
            words, which then decide the size of the vocabulary.
        templates: a dict of texts with fields in braces, or of functions that take the fields as
            keywords. `sender` and `receiver` have the fields `rules`, `memory`, `view` and
            `request`, and `retry` has `prompt` and `reason`. A match also takes `candidate`, for a
            receiver that scores, with `rules`, `memory` and `candidate`.
        retries: how often an agent may try again in each of its turns.
        arguments: those of `hrg_env.env`, except `answer_in_turns`.
    """

    def __init__(
        self,
        config: GameConfig | None = None,
        *,
        language: Language = "invented",
        templates: Mapping[str, Template] | None = None,
        retries: int = 1,
        rounds: Rounds | None = None,
        **arguments: Any,
    ) -> None:
        if arguments.pop("answer_in_turns", False):
            raise InputError("The text form takes whole answers, so answer_in_turns is refused.")
        options = {name: arguments.pop(name) for name in _OF_THE_FORM if name in arguments}
        self._prompts = Prompts(Dealer(config, rounds, arguments).config, language, templates)
        self._retries = check_integer("retries", retries, 0)
        config = self._prompts.config
        if rounds is not None:
            rounds = Rounds._unchecked(config, rounds.columns)
        super().__init__(config, rounds=rounds, **options)
        characters = "".join(sorted({*string.printable, *self._prompts.characters()}))
        for agent in self.possible_agents:
            self.observation_spaces[agent] = Text(LONGEST_PROMPT, min_length=0, charset=characters)
            self.action_spaces[agent] = Text(LONGEST_REPLY, min_length=0, charset=characters)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next round. A seed starts the stream anew."""
        super().reset(seed, options)
        self._failures = 0  # in this turn

    def observe(self, agent: str) -> str:
        """An agent's prompt. It is empty if the agent is not in this round."""
        observation = super().observe(agent)
        if agent not in self._seen:
            return Prompt()
        prompt = self._prompts.prompt(self._prompts.view(self._players.roles[agent], observation))
        if agent == self._turn and self._failures:
            prompt = self._prompts.retry(prompt, self.infos[agent]["invalid"])
        return Prompt(prompt)

    def step(self, action: Any) -> None:
        if self._turn is None:
            super().step(action)
            return
        agent, role = self._turn, self._players.roles[self._turn]
        if not isinstance(action, str):
            raise InputError(f"The action of {agent} must be a string, not {action!r}.")
        view = self._prompts.view(role, self._seen[agent].copy())
        try:
            move = self._prompts.move(view).read(action)
        except InvalidReply as reason:
            self._refuse(agent, str(reason))
            return
        self._failures, self.infos[agent] = 0, {}
        if view.turn is None:
            super().step(move)
            return
        for symbol in move:
            if self._conversation.stages[self._row] == view.stage:  # or its end has been said
                super().step(symbol)

    def _refuse(self, agent: str, reason: str) -> None:
        self._failures, self.infos[agent] = self._failures + 1, {"invalid": reason}
        if self._failures > self._retries:
            self._turn, self.agent_selection = None, self._sender
            self.terminations = dict.fromkeys(self.agents, True)


text_env = TextEnv
