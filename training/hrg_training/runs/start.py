"""The start of a run that goes on from other runs' agents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hrg_env import Dataset, GameConfig, Rounds, make_dataset
from hrg_env.core.dealing.unseen import without_test_objects
from hrg_env.core.rounds import Bools
from hrg_env.core.world.objects import all_objects
from hrg_training.runs.experience import Experience, are_among

if TYPE_CHECKING:
    from torch import Tensor, nn

TEST_OBJECTS = "test_objects"


@dataclass(frozen=True)
class Start:
    """All that a run takes from its origin, so that it resumes and loads without that.

    Attributes:
        origins: `start` in `config.json`. For each role that goes on: its origin's `folder`, `seed`
            and number of `members`, and checksums of its `condition` and its `weights`.
        content: `start.safetensors`. It has the weights under their names in a checkpoint, the
            agents' `Experience`, and in a table with other rows the origin's `test_objects`.
    """

    origins: Mapping[str, Mapping[str, Any]]
    content: bytes

    @property
    def experience(self) -> Experience:
        return Experience.from_arrays(self._tensors())

    @property
    def keeps_test_objects(self) -> bool:
        """Whether the run's test objects are its origin's, and not those that its seed draws."""
        return TEST_OBJECTS in self._tensors()

    def load_into(self, network: nn.Module, role: str, index: int) -> None:
        """Give a member its first weights. A larger population takes the origin's in turns."""
        from hrg_training.settings.agents import load_weights, member_name

        if role in self.origins:
            name = member_name(role, index % self.origins[role]["members"])
            load_weights(name, network, self._tensors())

    def dataset(self, game: GameConfig, holdout: str, seed: int) -> Dataset:
        """The run's data set. In a table with other rows, the origin's test objects stay so.

        The same seed would choose others there. A fifth of the new objects join them.
        """
        if not self.keeps_test_objects:
            return make_dataset(game, holdout, seed)
        objects, rng = all_objects(game), np.random.default_rng([*b"new objects", seed])
        kept = are_among(objects, self._tensors()[TEST_OBJECTS].numpy())
        new = rng.permutation(objects[~kept & ~are_among(objects, self.experience.objects)])
        test_objects = np.concatenate([objects[kept], new[len(new) * 4 // 5 :]])
        if len(test_objects) in (0, len(objects)):
            return make_dataset(game, holdout, seed)

        def is_test(rounds: Rounds) -> Bools:
            return are_among(rounds.objects, test_objects)

        data = make_dataset(game, is_test, seed)
        if holdout != "unseen":
            return data
        train = without_test_objects(data.train, test_objects, rng)
        validation = without_test_objects(data.validation, test_objects, rng)
        return replace(data, train=train, validation=validation)

    def _tensors(self) -> dict[str, Tensor]:
        from safetensors.torch import load

        return load(self.content)


def start_condition(config: Mapping[str, Any]) -> str | None:
    """A short name for where a run's agents come from, which the seeds of a study share."""
    origins = config.get("start", {})
    return ", ".join(f"{role} {origin['condition']}" for role, origin in origins.items()) or None
