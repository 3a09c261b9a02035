"""The game as a PettingZoo AEC environment."""

from typing import Any

from pettingzoo import AECEnv

from hrg_env.envs.base import METADATA, register
from hrg_env.envs.turns import Turns
from hrg_env.errors import InputError


class HierarchicalReferenceEnv(Turns, AECEnv[str, Any, Any]):
    """One round of a game per episode.

    `sender_0` takes one turn per symbol, until it says the end symbol 0 or has said L symbols;
    `receiver_0` then answers. Both get what the answer earns, from 0 to 1, less any
    `symbol_cost`, and both terminate.
    In the default game, the hierarchical one, that is 1 for picking the target:

    | Agent | Observation: flat one-hot float32 | Action |
    | --- | --- | --- |
    | `sender_0` | object (F), relevance (n), message so far (L x V), turn (2) | `Discrete(V)` |
    | `receiver_0` | message (L x V), candidates (C x F), turn (2) | `Discrete(C)` |

    In a dialogue the two take turns, each saying one symbol a step. `message` then holds all
    messages, and both also see the `reply` symbols and the `stage` (see `split_observation`). The
    receiver's action is `MultiDiscrete([W, C])`: a symbol for its reply, and its answer. A step
    uses only the one that is due, and also takes that alone.

    Assigning a NumPy generator to `np_random` seeds the next `reset`. Pictures are [480, 960, 3].
    They show up to four attributes: colour, shape and fill (up to 8 values each) and size (up to
    4). Other worlds, and games with over 24 candidates or 7 symbols, are drawn as a table.

    Args:
        config: the game. Keyword `settings` change its fields.
        rounds: deal only these, in a seeded shuffle that is drawn anew on each pass.
        render_mode: `"ansi"` returns the round as text and `"rgb_array"` as a picture. `"human"`
            shows each finished round in a window, or prints it where there can be none.
        on_rounds: called by `reset` with the number of rounds about to begin. If it raises, they
            do not begin.
        answer_in_turns: an action with several entries becomes one `Discrete` turn for each, for
            libraries that know no other action. The receiver also sees its `answer` so far.
        senders, receivers: a population, `sender_0` to `sender_{N-1}` and so on. Each `reset` draws
            one pair, and only those two are in `agents`.
        pairs: the (sender, receiver) numbers of the pairs that may be drawn; all, unless given.
    """

    # Stepped in parallel, the receiver would pick before it has heard anything.
    metadata = METADATA | {"is_parallelizable": False}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next round. A seed starts the stream anew."""
        self._deal(seed)
        self.agents = [self._sender, self._receiver]
        self.agent_selection = self._turn or self._sender
        self.rewards = {self._sender: 0.0, self._receiver: 0.0}
        self._cumulative_rewards = {self._sender: 0.0, self._receiver: 0.0}
        self.terminations = {self._sender: False, self._receiver: False}
        self.truncations = {self._sender: False, self._receiver: False}
        self.infos = {self._sender: {}, self._receiver: {}}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_reset("last()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        if self._turn is None and self.agents:
            if action is not None:
                raise InputError(f"The round is over, so the only action is None, not {action!r}.")
            self._was_dead_step(None)
            return
        reward = self._act(action)
        self.agent_selection = self._turn or self._sender
        if self._turn is None:
            self.rewards = {self._sender: reward, self._receiver: reward}
            self._cumulative_rewards = {self._sender: reward, self._receiver: reward}
            self.terminations = {self._sender: True, self._receiver: True}

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_reset("agent_iter()")
        return super().agent_iter(max_iter)


env = HierarchicalReferenceEnv

register("aec", env)
