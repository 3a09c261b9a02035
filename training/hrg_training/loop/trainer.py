"""One run's state, and the loop that trains it under any objective."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn

from hrg_agents import Batch, GumbelSoftmax, Step
from hrg_agents.batch import DeviceRounds
from hrg_env import InputError
from hrg_env.core.rounds import split_id
from hrg_env.play.policy import warn_of_different_splits
from hrg_training.loop import checkpoint, scoring
from hrg_training.loop.callbacks import EarlyStopping, Epoch
from hrg_training.loop.compiling import compiled
from hrg_training.loop.devices import passing_gradients
from hrg_training.loop.losses import batch_total, checked_loss
from hrg_training.loop.optimizer import LeanAdamW
from hrg_training.loop.population import Population
from hrg_training.planning.jobs import Job
from hrg_training.runs.experience import stale_tests
from hrg_training.runs.folder import CHECKPOINT, ROUNDS
from hrg_training.runs.results.accuracies import scored_rounds
from hrg_training.runs.run import Run
from hrg_training.settings.agents import ROLES, built_in_objective, seeded, stream

_WARM_UP = 0.03  # the share of an annealed run in which the rate rises
# The steps in which the rate rises for trained agents. A new Adam's first steps move every weight
# by the whole rate, however small its gradient, which undoes what they have learned.
_GENTLE_STEPS = 300
_SAVE_EVERY = 2  # seconds: a short epoch takes little longer than writing its checkpoint

Watcher = Callable[[float, Mapping[str, Any]], None]
"""A function that gets the share of the run that is done, and the latest line of metrics."""


class Trainer:
    """A run in progress. Making one writes nothing; `open` does."""

    in_stack = False

    def __init__(self, job: Job) -> None:
        self.job, self.settings, self.device = job, job.settings, torch.device(job.device)
        self.data = job.dataset()
        self.rounds = DeviceRounds(self.data.train, self.device, jitter=True)
        self.objective = job.parts.objective or built_in_objective(job.settings, job.parts)
        self._play = self.objective
        if job.settings.compile and isinstance(self.objective, GumbelSoftmax):
            self._play = compiled(self.objective, job.settings)
        self.agents = Population(job).to(self.device).eval()
        self.sender, self.receiver = self.agents.pair((0, 0))
        splits = (vars(agent).pop("_hrg_split", None) for agent in self.agents.values())
        warn_of_different_splits(split_id(self.data.train), *splits)
        if job.start:
            holdout = job.settings.holdout
            for sentence in stale_tests(job.start.experience, self.data, job.tests, holdout):
                warnings.warn(sentence, stacklevel=2)
        self.weights = {k: v for k, v in self.agents.named_parameters() if v.requires_grad}
        if not self.weights:
            raise InputError("Neither agent has a weight that learns.")
        # A callback is handed the optimiser, and may expect all that torch's can do.
        adam = partial(torch.optim.AdamW, fused=True) if job.callback else LeanAdamW
        self.optimizer: Any = adam(
            self.agents.groups_by_speed(),
            job.settings.learning_rate,
            weight_decay=job.settings.weight_decay,
        )
        self.generator = torch.Generator().manual_seed(stream(job.seed, "training"))
        self.epoch, self.steps, self.train_seconds, self.stopped = 0, 0, 0.0, False
        self.metrics: list[dict[str, Any]] = []
        epoch_steps = math.ceil(len(self.rounds) / job.settings.batch_size)
        # The budget, and every schedule, is that of one generation.
        self._budget = job.settings.steps or epoch_steps * (job.settings.epochs or 0)
        self._budget_epochs = math.ceil(self._budget / epoch_steps)
        self.total_steps = self._budget * job.settings.generations
        # One pose for each object makes an epoch's validation cheap. The results use all poses.
        self.validation = DeviceRounds(
            scored_rounds(self.data.validation), self.device, jitter=True
        )
        self._board: Any = None
        self._unsaved: list[dict[str, Any]] = []  # lines of metrics
        self._saved_at = time.monotonic()

    @property
    def done(self) -> bool:
        return self.stopped or self.steps >= self.total_steps

    def run(self, watcher: Watcher | None = None) -> Run:
        """Train to the end, from the folder's checkpoint if it has one."""
        self.open()
        last_whole_epoch = None  # its state, as long as that is not in the folder
        try:
            while not self.done:
                self._run_epoch()
                if self.job.folder:
                    saved = self.save_if_due()
                    last_whole_epoch = None if saved else checkpoint.capture(self)
                if watcher:
                    watcher(self.steps / self.total_steps, self.metrics[-1])
        except BaseException:
            if self.job.folder and last_whole_epoch:
                done = int(last_whole_epoch["epoch"])
                self.job.folder.write_metrics([x for x in self.metrics if x["epoch"] <= done])
                self.job.folder.write(CHECKPOINT, save(last_whole_epoch))
            raise
        return self.finish()

    def _run_epoch(self) -> None:
        frozen_roles = [role for role in ROLES if role not in self.job.learners]
        frozen = list(self.agents.members(*frozen_roles))
        order, generator = self.begin_epoch()
        with seeded(stream(generator.initial_seed(), "global"), self.device):
            start = time.perf_counter()
            with passing_gradients(frozen):
                logs = self.train_epoch(order, generator)
            self.end_epoch(logs, time.perf_counter() - start)

    def open(self) -> None:
        """Go on from the folder's checkpoint, or write the files of epoch 0."""
        folder = self.job.folder
        if folder and folder.has(CHECKPOINT):
            checkpoint.restore(self, folder.read_checkpoint())
            lines = folder.read_metrics(self.epoch)
            self.metrics = [line for line in lines if line["epoch"] <= self.epoch]
        elif self.settings.analyze_every or self.job.start:
            self.metrics = [{"epoch": 0, "steps": 0, **self._measure()}]
        if folder:
            if not folder.has(ROUNDS):
                folder.write_data(self.data)
            folder.write_metrics(self.metrics)
            self.save()
            if self.job.tensorboard:
                from torch.utils.tensorboard import SummaryWriter

                self._board = SummaryWriter(str(folder.path), purge_step=self.epoch + 1)

    def begin_epoch(self) -> tuple[Tensor, torch.Generator]:
        """The order of the epoch's rounds, cut to the budget, and the source of its noise."""
        generation, steps = divmod(self.steps, self._budget)
        if generation > 0 and steps == 0:
            self.agents.begin_generation(generation, self.rounds)
            self.optimizer.state.clear()
        order = torch.randperm(len(self.rounds), generator=self.generator)
        left = (self._budget - steps) * self.settings.batch_size
        seed = int(torch.randint(2**62, (), generator=self.generator))
        order = order[: min(left, len(order))].to(self.device)
        return order, torch.Generator(self.device).manual_seed(seed)

    def step(self, generator: torch.Generator) -> Step:
        return Step(
            self.epoch % self._budget_epochs, self.steps % self._budget / self._budget, generator
        )

    def learning_rate(self, steps: int) -> float:
        """The learning rate once this many steps are done."""
        gentle = min(1, (steps + 1) / _GENTLE_STEPS) if self.job.start else 1
        steps, total = steps % self._budget, self._budget
        factor = min((steps + 1) / (_WARM_UP * total), 1 - steps / total)
        return self.settings.learning_rate * min(gentle, factor if self.settings.anneal else 1)

    def train_epoch(self, order: Tensor, generator: torch.Generator) -> dict[str, float]:
        """Step through these rounds, and return the mean per round of what was logged."""
        for learner in self.agents.members(*self.job.learners):
            learner.train()
        totals: dict[str, Any] = defaultdict(float)
        counts: dict[str, int] = defaultdict(int)
        batches = torch.split(order, self.settings.batch_size)
        pairs = self.agents.draw_pairs(len(batches), generator)
        for rows, pair in zip(batches, pairs, strict=True):
            batch = self.rounds[rows]
            loss, logs = self._loss(self.agents.pair(pair), batch, self.step(generator))
            for group in self.optimizer.param_groups:
                if "speed" in group:  # a group that a callback has added keeps its own rate
                    group["lr"] = group["speed"] * self.learning_rate(self.steps)
            self.optimizer.zero_grad()
            loss.mean().backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
            self.steps += 1
            for name, value in {**logs, "loss": loss}.items():
                totals[name] += batch_total(name, value, len(batch))  # stays on the device
                counts[name] += len(batch)
        return {name: float(total) / counts[name] for name, total in totals.items()}

    def end_epoch(self, logs: Mapping[str, float], seconds: float) -> None:
        """Measure the epoch, call the callbacks and log its line."""
        self.agents.eval()
        self.epoch += 1
        self.train_seconds += seconds
        weights = sum(weight.detach().sum() for weight in self.weights.values())
        if not math.isfinite(logs["loss"] + float(weights)):
            # A run that trains alone saves its last whole epoch as this error passes.
            folder = self.job.folder
            kept = folder and (folder.epochs_done() if self.in_stack else self.epoch - 1)
            raise FloatingPointError(
                f"The loss of seed {self.job.seed} stopped being finite in epoch {self.epoch}"
                + ("" if kept is None else f"; the checkpoint of epoch {kept} is kept")
                + ". A lower learning_rate may help."
            )
        epoch = Epoch(
            seed=self.job.seed,
            number=self.epoch,
            metrics={"epoch": self.epoch, "steps": self.steps},
            history=self.metrics,
            sender=self.sender,
            receiver=self.receiver,
            optimizer=self.optimizer,
            data=self.data,
        )
        epoch.log(**{**logs, **self._measure()})
        if self.job.callback:
            self.job.callback(epoch)
        if self.settings.patience:
            EarlyStopping(self.settings.patience)(epoch)
        self.stopped = epoch.stopped
        self.metrics.append(epoch.metrics)
        self._unsaved.append(epoch.metrics)
        if self._board:
            for name, value in epoch.metrics.items():
                if name != "epoch" and value is not None:
                    self._board.add_scalar(name, value, self.epoch)

    def save_if_due(self, seconds: float | None = None) -> bool:
        """Save if the last time was long enough ago, and always for a callback to rely on."""
        waited = time.monotonic() - self._saved_at >= (seconds or _SAVE_EVERY)
        if due := bool(waited or self.done or self.job.callback):
            self.save()
        return due

    def save(self) -> None:
        if self.job.folder:
            self.job.folder.append_metrics(self._unsaved)
            self.job.folder.write(CHECKPOINT, save(checkpoint.capture(self)))
        self._unsaved, self._saved_at = [], time.monotonic()

    def finish(self) -> Run:
        """Score the agents, and write the run's last files."""
        if self._board:
            self._board.close()
        counts = {"epochs": self.epoch, "steps": self.steps, "train_seconds": self.train_seconds}
        return scoring.finish(self.job, self.data, self.rounds, self.agents, self.metrics, counts)

    def _loss(
        self, pair: tuple[nn.Module, nn.Module], batch: Batch, step: Step
    ) -> tuple[Tensor, Mapping[str, Any]]:
        return checked_loss(self._play, self.job, pair, batch, step)

    def _measure(self) -> dict[str, Any]:
        """The validation accuracy, and further scores when they are due."""
        every, generations = self.settings.analyze_every, self.settings.generations
        with seeded(stream(self.job.seed, "scoring"), self.device):
            scores = {
                "validation_accuracy": scoring.validate(self.agents, self.validation, self.epoch)
            }
            if generations > 1 and self.steps > 0:
                scores["generation"] = math.ceil(self.steps / self._budget)
            if "generation" in scores and self.steps % self._budget == 0:
                scores |= scoring.generation_scores(self.agents, self.data)
            elif every and self.epoch % every == 0:
                scores |= scoring.language_scores(self.agents, self.data.train)
        return scores
