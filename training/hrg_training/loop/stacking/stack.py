"""Independent runs trained as one model: one small run leaves a GPU waiting for its kernels.

Each run keeps its own `Trainer`, whose weights and Adam state become views of the stack's. So it
is measured, saved and resumed as if it trained alone.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap

from hrg_agents import Batch, GumbelSoftmax
from hrg_agents.batch import sender_view
from hrg_agents.objectives.answers import NEVER
from hrg_agents.objectives.record import gumbel
from hrg_env import InputError
from hrg_env.core.spec import spec_of
from hrg_training.loop.stacking.adam import StackedAdam
from hrg_training.loop.trainer import Trainer

_CHUNK = 2048  # rounds of each run that are made ready at a time
_SCHEDULE = ("temperature", "entropy_weight", "rate")

Epochs = Mapping[int, tuple[Tensor, torch.Generator]]
"""For each run that trains, by its index: the order of its rounds, and its noise."""


class _Pair(nn.Module):
    """The loss as a module, which is what `functional_call` takes."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        assert isinstance(trainer.objective, GumbelSoftmax)
        self.sender, self.receiver = trainer.sender, trainer.receiver
        self.game, self.objective = trainer.job.game, trainer.objective

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """[2] the sums of the loss and of the hits over the rounds that are no padding."""
        view = sender_view(self.game, {p: inputs[f"view.{p}"] for p in spec_of(self.game).sender})
        batch = Batch(self.game, view, inputs["candidates"], inputs["targets"])
        schedule = inputs["temperature"], inputs["entropy_weight"]
        loss, logs = self.objective.loss(
            self.sender, self.receiver, batch, inputs["noise"], *schedule
        )
        return torch.stack([(x * inputs["real"]).sum() for x in (loss, logs["train_accuracy"])])


class Stack:
    """R opened runs of one world, which may differ in data, seed, vocabulary and progress."""

    def __init__(self, trainers: Sequence[Trainer]) -> None:
        self.trainers = trainers
        widest = max(trainers, key=lambda trainer: trainer.job.game.num_symbols)
        self._pair, self._size = _Pair(widest), widest.settings.batch_size
        self._adam = StackedAdam([t.weights for t in trainers], [t.optimizer for t in trainers])
        self._totals = torch.zeros(len(trainers), 2, device=widest.device)
        self._inputs = {name: value[0] for name, value in self._idle(1).items()}
        self._step = (
            captured(self._plain_step) if widest.device.type == "cuda" else self._plain_step
        )

    def train_epoch(self, epochs: Epochs) -> dict[int, dict[str, float]]:
        """Step until the longest epoch ends, and return each run's logs as `Trainer` does."""
        self._totals.zero_()
        temperatures = dict.fromkeys(epochs, 0.0)
        for chunk in self._chunks(epochs, temperatures):
            for step in range(len(chunk["real"])):
                for name, value in self._inputs.items():
                    value.copy_(chunk[name][step])
                self._step()
        totals, names = self._totals.tolist(), ("loss", "train_accuracy", "temperature")
        return {
            run: {
                name: total / len(order)
                for name, total in zip(names, [*totals[run], temperatures[run]], strict=True)
            }
            for run, (order, _) in epochs.items()
        }

    def _plain_step(self) -> None:
        def play(weights: dict[str, Tensor], inputs: dict[str, Tensor]) -> Tensor:
            sums: Tensor = functional_call(self._pair, weights, (inputs,))
            return sums

        sums = vmap(play)(self._adam.named_weights(), self._inputs)
        rounds = self._inputs["real"].sum(1)
        self._adam.step(sums[:, 0] / rounds.clamp(min=1), self._inputs["rate"], rounds > 0)
        self._totals += sums.detach()

    def _idle(self, steps: int) -> dict[str, Tensor]:
        """The inputs [steps, R, ...] of steps in which no run has a round."""
        game, size = self._pair.game, self._size
        example = _named(self.trainers[0].rounds[:1])

        def full(value: float, *shape: int) -> Tensor:
            return self._totals.new_full((steps, len(self.trainers), *shape), value)

        return {
            "real": full(0, size),
            **{name: full(0, size, *x.shape[1:]).to(x.dtype) for name, x in example.items()},
            "noise": full(0, size, game.num_positions, game.num_symbols),
            "temperature": full(1),
            "entropy_weight": full(0),
            "rate": full(0),
        }

    def _chunks(
        self, epochs: Epochs, temperatures: dict[int, float]
    ) -> Iterator[dict[str, Tensor]]:
        """The inputs of a few steps at a time. Counts the runs' steps and sums `temperatures`."""
        size = self._size
        steps = math.ceil(max(len(order) for order, _ in epochs.values()) / size)
        for start in range(0, steps, most := max(1, _CHUNK // size)):
            chunk = self._idle(min(most, steps - start))
            for run, (order, generator) in epochs.items():
                trainer, rows = self.trainers[run], order[start * size : (start + most) * size]
                if len(rows) == 0:
                    continue
                for name, value in self._rounds(trainer, rows, generator).items():
                    padded = torch.zeros_like(chunk[name][:, run]).flatten(0, 1)
                    padded[: len(rows)] = value
                    chunk[name][:, run] = torch.unflatten(padded, 0, (-1, size))
                schedule = []
                for batch in torch.split(rows, size):
                    values = self._pair.objective.schedule(trainer.step(generator))
                    schedule.append([*values, trainer.learning_rate(trainer.steps)])
                    temperatures[run] += values[0] * len(batch)
                    trainer.steps += 1
                columns = self._totals.new_tensor(schedule).T
                for name, column in zip(_SCHEDULE, columns, strict=True):
                    chunk[name][: len(column), run] = column
            yield chunk

    def _rounds(
        self, trainer: Trainer, rows: Tensor, generator: torch.Generator
    ) -> dict[str, Tensor]:
        """One run's inputs [N, ...]. Its noise keeps it from saying symbols that it lacks."""
        batch, game = trainer.rounds[rows], trainer.job.game
        # A draw for each step, as the run makes alone: on a GPU one large draw gives other numbers.
        shape = game.num_positions, game.num_symbols
        noise = torch.cat(
            [gumbel((len(each), *shape), generator) for each in torch.split(rows, self._size)]
        )
        lacking = self._pair.game.num_symbols - game.num_symbols
        return {
            "real": noise.new_ones(len(rows)),
            **_named(batch),
            "noise": nn.functional.pad(noise, (0, lacking), value=NEVER),
        }


def _named(batch: Batch) -> dict[str, Tensor]:
    """A batch's tensors, under the names that `_Pair` reads."""
    parts = zip(spec_of(batch.config).sender, batch.view, strict=True)
    view = {f"view.{part}": tensor for part, tensor in parts}
    return {**view, "candidates": batch.candidates, "targets": batch.targets}


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The step as a CUDA graph, which launches all its kernels at once.

    The steps that warm it up run on empty batches, so they change no weights.
    """
    try:
        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        # A capture that fails does not restore the current stream, so this block must.
        with torch.cuda.stream(side):
            for _ in range(3):  # libraries set themselves up in their first calls on a stream
                step()
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=side):  # it first waits for the device
                step()
    except RuntimeError as error:
        if torch.__version__ < "2.8":  # its allocator would go on as if it were still capturing
            raise InputError(
                "A CUDA graph failed, and before version 2.8 PyTorch cannot go on after that: "
                f"upgrade it, or train one seed at a time. The cause: {str(error).splitlines()[0]}"
            ) from error
        warnings.warn(f"Training without a CUDA graph, so more slowly: {error}", stacklevel=2)
        return step
    return graph.replay
