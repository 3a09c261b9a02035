"""One copy of a vector environment, with the attributes of the single environment."""

from dataclasses import replace
from typing import Any, NoReturn

import gymnasium
import numpy as np

from hrg_env.core.rounds import Rounds
from hrg_env.core.transcript import Utterance
from hrg_env.errors import InputError
from hrg_env.play.policy import Policy, check_policy

_OF_THE_VECTOR = ("num_envs", "vectorization_mode", "autoreset_mode", "max_episode_steps")


class OneCopy(gymnasium.Env[Any, Any]):
    """Copy `row` of `vector`, a `VectorView`, as `call`, `get_attr` and `set_attr` reach it.

    The vector holds the copy's state, so the copy cannot be stepped or reset on its own.
    """

    def __init__(self, vector: Any, row: int) -> None:
        self._vector, self._row = vector, row
        self.config, self.render_mode = vector.config, vector.render_mode
        self.metadata = vector.metadata
        self.observation_space = vector.single_observation_space
        self.action_space = vector.single_action_space
        if (spec := vector.spec) is not None:
            kwargs = {key: each for key, each in spec.kwargs.items() if key not in _OF_THE_VECTOR}
            self.spec = replace(spec, kwargs=kwargs, max_episode_steps=vector._max_steps)

    @property
    def round(self) -> Rounds:
        """The copy's current round."""
        self._vector._require_rounds("round")
        current: Rounds = self._vector._game.conversation.rounds[self._row]
        return current

    @property
    def message(self) -> list[int]:
        """The symbols said so far in the copy's round."""
        self._vector._require_rounds("message")
        said: list[int] = self._vector._game.conversation.message(self._row)
        return said

    @property
    def transcript(self) -> list[Utterance]:
        """The turns so far in the copy's round."""
        self._vector._require_rounds("transcript")
        turns: list[Utterance] = self._vector._game.conversation.transcript(self._row)
        return turns

    @property
    def partner(self) -> Policy:
        """The copy's other agent. Assigning one leaves the other copies theirs."""
        policy: Policy = self._vector._partner_of_copy.get(self._row, self._vector.partner)
        return policy

    @partner.setter
    def partner(self, policy: Policy) -> None:
        check_policy(self._vector._partner_role, policy, self.config)
        self._vector._partner_of_copy[self._row] = policy

    @property
    def np_random(self) -> np.random.Generator:
        """The partners' shared generator. Assigning one seeds this copy, from its next round."""
        shared: np.random.Generator = self._vector.np_random
        return shared

    @np_random.setter
    def np_random(self, rng: np.random.Generator) -> None:
        self._vector._game.assign_generator(self._row, rng)
        self._vector._seed_of_copy.pop(self._row, None)
        if self._row == 0:
            self._vector._seed_partner(rng)

    @property
    def np_random_seed(self) -> int:
        """The seed that `reset` last gave the copy, or -1, Gymnasium's mark for an unknown one."""
        return int(self._vector._seed_of_copy.get(self._row, -1))

    def render(self) -> Any:
        self._vector._require_rounds("render()")
        return self._vector._game.render(self._row)

    def step(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "The copies play together: call the vector environment's step() and reset(), or "
            'make it with vectorization_mode="sync".'
        )

    reset = step
