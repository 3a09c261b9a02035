"""Gymnasium's rules for a vector environment: spaces, seeds, autoreset and infos."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from hrg_env.core.answers import check_actions, check_answers
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.rounds import Bools, Floats, Ints, Rewards, Rounds, as_array
from hrg_env.core.spec import Role, spec_of
from hrg_env.envs.base import METADATA
from hrg_env.envs.copies import Copies
from hrg_env.envs.one_copy import OneCopy
from hrg_env.envs.partners import WithPartner
from hrg_env.envs.spaces import action_space, agent_space, in_space
from hrg_env.errors import InputError, check_choice, check_integer
from hrg_env.play.policy import Policy, check_policy

Infos = dict[str, Any]

_AUTORESET_MODES = ("NextStep", "SameStep", "Disabled")


class VectorView(WithPartner, VectorEnv[Any, Any, Any]):
    """`num_envs` copies of a view, which play as `SyncVectorEnv` would play them.

    The partner and the channel are called for many copies at once, so each has one generator for
    all copies. Only their random draws differ from those in `SyncVectorEnv`.

    `call`, `get_attr` and `set_attr` reach each copy's attributes, but cannot step or reset a copy.
    Copies that are given different partners call them one by one.

    `gymnasium.make_vec` accepts `wrappers=` and `vector_kwargs=` only with
    `vectorization_mode="sync"` or `"async"`, which give Gymnasium's own classes. The wrappers in
    `gymnasium.wrappers.vector` take this one as it is, though those of Gymnasium 1.0 know only
    `"NextStep"`.

    Args:
        autoreset_mode: when a copy whose round is over begins the next: on the `"NextStep"`, which
            ignores its action; on the `"SameStep"`; or, if `"Disabled"`, when it is reset with
            `options={"reset_mask": mask}`. Gymnasium's `AutoresetMode` serves too.
        max_episode_steps: truncate a round at this step, as Gymnasium's `TimeLimit` does.
        disable_env_checker: accepted as in `gymnasium.make`. There is no checker to disable.
    """

    _game: Copies

    def __init__(
        self,
        num_envs: int = 1,
        config: GameConfig | None = None,
        *,
        partner: Policy | None = None,
        autoreset_mode: Any = "NextStep",
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        **arguments: Any,
    ) -> None:
        self._mode = getattr(autoreset_mode, "value", autoreset_mode)
        check_choice("autoreset_mode", self._mode, _AUTORESET_MODES)
        # The enum exists from Gymnasium 1.1. Wrappers read the metadata, and TorchRL the attribute.
        self.autoreset_mode = getattr(gymnasium.vector, "AutoresetMode", str)(self._mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self._max_steps = None
        if max_episode_steps not in (None, -1):  # to Gymnasium, both mean no limit
            self._max_steps = check_integer("max_episode_steps", max_episode_steps, 1)

        self._refuse_what_does_not_apply(arguments)
        role: Role = "sender" if self._partner_role == "receiver" else "receiver"
        self._game = game = Copies(num_envs, role, config, **arguments)
        self.config, self.render_mode, self.num_envs = game.config, game.render_mode, game.count
        self.single_observation_space = agent_space(self.config, game.view)
        self.single_action_space = action_space(self.config, game.view)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.partner = self._scripted_partner() if partner is None else partner
        self._all = np.arange(self.num_envs)
        self._failed = False  # the partner, the channel or on_rounds raised in mid-step
        self._steps = np.zeros(self.num_envs, np.int64)  # in each round; counted only for a limit
        self._seed_of_copy: dict[int, int] = {}

    @property
    def partner(self) -> Policy:
        """The other agent. Assigning one, between rounds, gives it to all copies."""
        return self._partner

    @partner.setter
    def partner(self, policy: Policy) -> None:
        check_policy(self._partner_role, policy, self.config)
        self._partner = policy
        self._partner_of_copy: dict[int, Policy] = {}  # of the copies that were given their own

    @cached_property
    def envs(self) -> list[OneCopy]:
        """The copies, with the single environment's attributes, as in `SyncVectorEnv`."""
        return [OneCopy(self, row) for row in range(self.num_envs)]

    @property
    def rounds(self) -> Rounds:
        """Each copy's current round, for analysis: they hold the right answers."""
        self._require_rounds("rounds")
        return self._game.conversation.rounds[self._all]

    @property
    def messages(self) -> Ints:
        """[num_envs, T x L] the symbols that the sender has said so far, padded with 0."""
        self._require_rounds("messages")
        return self._game.conversation.messages.copy()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Infos]:
        """Deal each copy its next round, or only those where `options["reset_mask"]` is True.

        Copy i starts its stream anew from `seed + i`, or from `seed[i]` of a sequence.
        """
        rows = self._rows_to_reset(options)
        seeds = self._seeds_of(rows, seed)
        self._game.announce(rows, seeds)
        super().reset(seed=seeds.get(0))
        self._seed_of_copy |= seeds
        self._failed = True
        self._deal(rows)
        self._failed = False
        return self._observations(), {}

    def step(self, actions: ArrayLike) -> tuple[Any, Rewards, Bools, Bools, Infos]:
        game = self._game
        self._require_rounds("step()")
        done = game.over | self._truncated()
        waiting, playing = done.nonzero()[0], (~done).nonzero()[0]
        if len(waiting) and self._mode == "Disabled":
            raise InputError(
                f"step() was called after the end of copy {waiting[0]}'s round: with autoreset "
                "disabled, call reset(options={'reset_mask': terminated | truncated}) first."
            )
        checked = self._checked(actions, playing)
        if len(waiting):
            game.announce(waiting, {})

        self._failed = True
        if len(waiting):
            self._deal(waiting)
        rewards = np.zeros(self.num_envs)
        infos: Infos = {}
        ended, answers = self._play(playing, checked) if len(playing) else (playing, checked)
        if len(ended):
            rewards[ended], infos = self._finish(ended, answers)
        if self._max_steps is not None:
            self._steps[playing] += 1
        terminated, truncated = game.over.copy(), self._truncated()
        done = terminated | truncated
        if self._mode == "SameStep" and len(ended := done.nonzero()[0]):
            infos = self._final_infos(done, infos)
            game.announce(ended, {})
            self._deal(ended)
        self._failed = False
        return self._observations(), rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...]:
        """Each copy's round so far, as `render_mode` asks."""
        self._require_rounds("render()")
        return tuple(self._game.render(row) for row in range(self.num_envs))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each copy's attribute `name`, or what it returns if it can be called."""
        found = (getattr(copy, name) for copy in self.envs)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Each copy's attribute `name`, such as `"round"` or `"message"`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set each copy's attribute `name` to `values`, or to its entry of a list or tuple."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"A list of values must have {self.num_envs}, not {len(values)}.")
        if name == "partner" and all(value is values[0] for value in values):
            self.partner = values[0]
            return
        for copy, value in zip(self.envs, values, strict=True):
            setattr(copy, name, value)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_game"):  # older Gymnasiums also close what they failed to make
            self._game.close()

    def _deal(self, rows: Ints) -> None:
        if self._max_steps is not None:
            self._steps[rows] = 0
        self._begin(rows, self._game.deal(rows))

    def _truncated(self) -> Bools:
        """[num_envs] True where the round has had `max_episode_steps` steps."""
        if self._max_steps is None:
            return np.zeros(self.num_envs, bool)
        return self._steps >= self._max_steps

    def _ask_partners(self, rows: Ints, ask: Callable[[Policy, Any], Ints], shown: Any) -> Ints:
        """Call `ask(partner, shown)` for these copies, each of which has an entry in `shown`."""
        if not self._partner_of_copy:
            return ask(self._partner, shown)
        partners = [self.envs[row].partner for row in rows]
        return np.concatenate([ask(each, shown[i : i + 1]) for i, each in enumerate(partners)])

    def _begin(self, rows: Ints, rounds: Rounds) -> None:
        """Play these copies' new rounds up to our agent's first turn."""

    def _play(self, rows: Ints, actions: Ints) -> tuple[Ints, Ints]:
        """Play our agent's actions. Returns the rows that now have an answer, and the answers."""
        raise NotImplementedError

    @property
    def _seen(self) -> Floats:
        """[num_envs, d] our agent's observations, flat."""
        return self._game.conversation.seen[self._game.view]

    def _observations(self) -> Any:
        return in_space(self.single_observation_space, self._seen)

    def _finish(self, ended: Ints, answers: Ints) -> tuple[Rewards, Infos]:
        """The rewards [B] of the rounds that end, and the infos of all copies."""
        rewards, success = self._game.finish(ended, answers), np.zeros(self.num_envs, bool)
        success[ended] = rewards == 1
        if self.config.symbol_cost:
            rewards = rewards - self._game.conversation.costs(ended)
        if self.render_mode == "human":
            for row in ended:
                self._game.render(row)
        return rewards, {"is_success": success, "_is_success": self._game.over.copy()}

    def _final_infos(self, done: Bools, infos: Infos) -> Infos:
        """The infos that Gymnasium keeps of rounds that make way for others in the same step."""
        last = np.full(self.num_envs, None, object)
        space, seen = self.single_observation_space, list(self._seen[done])
        if isinstance(space, gymnasium.spaces.Dict):
            seen = [in_space(space, flat) for flat in seen]
        last[done] = np.fromiter(seen, object, len(seen))
        return {
            "final_obs": last,
            "_final_obs": done.copy(),
            "final_info": infos,
            "_final_info": done.copy(),
        }

    def _checked(self, actions: ArrayLike, rows: Ints) -> Ints:
        """The actions of these copies. Those of the others are ignored."""
        array = as_array("The actions", actions)
        if array.shape != self.action_space.shape:
            raise InputError(
                f"The actions must have shape {self.action_space.shape}, not {array.shape}."
            )
        if isinstance(space := self.single_action_space, gymnasium.spaces.Discrete):
            return check_actions("The actions", array[rows], rows.shape, int(space.n))
        form = spec_of(self.config).answer
        if script_of(self.config).replies:
            form = ColumnSpec.of("The action", space, self.config)
        return check_answers("The actions", array[rows], rows.shape, form)

    def _require_rounds(self, call: str) -> None:
        self._game._require_reset(call)
        if self._failed:
            raise InputError(f"{call} needs a reset() of all copies, since an earlier call failed.")

    def _rows_to_reset(self, options: dict[str, Any] | None) -> Ints:
        if options is None or "reset_mask" not in options:
            return self._all
        mask = as_array("reset_mask", options["reset_mask"])
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not mask.any():
            raise InputError(
                f"reset_mask must hold {self.num_envs} booleans, of which one or more are True."
            )
        if not mask.all():
            self._require_rounds("A reset of some copies")
        return np.flatnonzero(mask)

    def _seeds_of(self, rows: Ints, seed: object) -> dict[int, int]:
        """The seed of each of these copies that gets one."""
        if seed is None:
            return {}
        if isinstance(seed, np.ndarray):
            seed = seed.tolist()
        if not isinstance(seed, list | tuple | range):
            first = check_integer("seed", seed, 0)
            return {row: first + row for row in rows.tolist()}
        if len(seed) != self.num_envs:
            raise InputError(f"A list of seeds must have {self.num_envs}, not {len(seed)}.")
        seeded = [row for row in rows.tolist() if seed[row] is not None]
        return {row: check_integer("seed", seed[row], 0) for row in seeded}
