"""A finished run, from its folder or straight from the trainer. Only its networks need torch."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hrg_env import Dataset, GameConfig, InputError, Policy, Rounds
from hrg_env.core.meanings import Meanings, as_integers, meanings_of, unseen_meanings
from hrg_env.core.rounds import Floats, Ints, split_id
from hrg_env.core.spec import Role
from hrg_env.core.transcript import Utterance, transcript_of
from hrg_env.errors import check_integer
from hrg_env.evaluation import Efficiency, efficiency
from hrg_env.evaluation.catalogue import SCORES
from hrg_env.play.policy import check_policy
from hrg_env.play.policy_turns import converse
from hrg_env.play.scoring import check_playable
from hrg_training.display.text import printable
from hrg_training.runs.bottleneck import Naming, naming_of
from hrg_training.runs.folder import RunFolder
from hrg_training.runs.labels import title_of
from hrg_training.runs.results.diagnosis import diagnose
from hrg_training.runs.results.languages import language_block
from hrg_training.runs.shared_settings import shared_settings
from hrg_training.runs.start import Start
from hrg_training.runs.talking import (
    check_can_be_told,
    check_is_one_message,
    check_picks_a_candidate,
    commonest,
    is_about,
    messages_about,
    padded_message,
    pick_among,
)
from hrg_training.runs.vectors import as_vector, messages_for
from hrg_training.runs.wording import Concept, Wording
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.user_parts import UserParts

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Run:
    """A finished run.

    `data` is its data set. Opening a run does not import torch until you use its networks or
    policies.

    Attributes:
        config: as in `config.json`; `game` and `settings` are its two main parts.
        messages: [N, L] the greedy messages for `data.train`; in a population, those of sender 0.
            A dialogue's T messages stand side by side, as [N, T x L].
        heard: [N, L] what arrived of them, if the channel can change symbols; else `None`.
        replies: [N, Q x R] the receiver's Q replies to them, if it makes any; else `None`.
        metrics: one dict for each epoch.
        results: as in `results.json`.
        folder: where it is stored; `None` if it was trained without files.
    """

    config: dict[str, Any]
    data: Dataset
    messages: Ints
    metrics: list[dict[str, Any]]
    results: dict[str, Any]
    folder: Path | None
    heard: Ints | None = None
    replies: Ints | None = None
    _parts: UserParts = field(default_factory=UserParts)
    _weights: Mapping[str, Tensor] | None = None  # read from the folder if there is one
    _spoken: Mapping[str, Ints] = field(default_factory=dict)  # see `RunFolder.read_spoken`
    _stored_meanings: Meanings | None = None  # of a user's game, whose code may be gone or changed
    _held_start: Start | None = None  # read from the folder if there is one

    @property
    def game(self) -> GameConfig:
        return self.data.config

    @property
    def _is_match(self) -> bool:
        return "match" in self.config

    @property
    def _language_rounds(self) -> Rounds:
        """The rounds of `messages`: those of training, or the test's in a match without any."""
        return self.data.train or self.data.test

    @cached_property
    def settings(self) -> TrainConfig:
        return TrainConfig(**self.config["training"])

    @cached_property
    def meanings(self) -> Meanings:
        """[N, m] the meanings of `messages`: the concepts, unless the game has its own."""
        if self._stored_meanings is None:
            return meanings_of(self._language_rounds)
        return self._stored_meanings

    @cached_property
    def _concepts(self) -> Ints:
        """`meanings` for the code that counts: each different vector is a number [N, 1]."""
        return as_integers(self.meanings)

    @property
    def seed(self) -> int:
        return int(self.config["seed"])

    @property
    def data_seed(self) -> int:
        return int(self.config["data_seed"])

    @property
    def name(self) -> str | None:
        """The agents' name from `assess` or in a match; `None` if our trainer trained them."""
        return self.config.get("name")

    @property
    def variables(self) -> dict[str, Any]:
        """The value of each variable of the sweep that made the run; empty for any other run."""
        return dict(self.config.get("variables", {}))

    @property
    def condition(self) -> dict[str, Any]:
        """Every setting but the seeds. Runs may be averaged where this agrees."""
        return shared_settings(self.config, self.game)

    @cached_property
    def _start(self) -> Start | None:
        """What the agents began with, unless they began untrained."""
        return self._held_start or RunFolder(Path(self.folder or "")).read_start(self.config)

    @cached_property
    def _language(self) -> dict[str, Any]:
        """`results["language"]`, with the scores that are newer than the run worked out now."""
        stored: dict[str, Any] = self.results["language"]
        if {*SCORES, "chance"} <= set(stored):
            return stored
        fresh = language_block(self._language_rounds, self.messages, meanings=self.meanings)
        by_score = ("by_level", "chance", "chance_by_level")
        return {**fresh, **stored, **{key: fresh[key] | stored.get(key, {}) for key in by_score}}

    @property
    def _languages(self) -> list[dict[str, Any]]:
        """The language block of each sender."""
        return list(self.results.get("population", {}).get("languages", [self._language]))

    @cached_property
    def _warnings(self) -> list[str]:
        """`results["warnings"]`, also for a run that was stored before it could be given them."""
        found = self.results.get("warnings")
        if found is None:
            found = diagnose(self.data, self.config, self.results, self.metrics, self.messages)
        unseen = unseen_meanings(self._language_rounds, self.meanings)
        return [*found, unseen] if unseen and unseen not in found else list(found)

    @cached_property
    def sender(self) -> nn.Module:
        """The trained sender network, on the CPU."""
        return self._network("sender")

    @cached_property
    def receiver(self) -> nn.Module:
        """The trained receiver network, on the CPU."""
        return self._network("receiver")

    def policies(
        self, *, sample: bool = False, sender: int = 0, receiver: int = 0
    ) -> tuple[Policy, Policy]:
        """A sender and a receiver as policies: greedy, unless they `sample`.

        In a population, `sender` and `receiver` choose the members by their numbers, from 0.
        """
        self._check_members(sender, receiver)
        return self._policy("sender", sender, sample), self._policy("receiver", receiver, sample)

    def transcript(self, index: int) -> list[Utterance]:
        """The turns of a training round. Each has its `speaker`, and symbols `said` and `heard`."""
        return transcript_of(self.game, self.messages, self.heard, self.replies, index)

    def efficiency(self, width: float | None = None) -> Efficiency:
        """Compare the language with the information bottleneck's best, if meanings are vectors.

        The game's `distance` says which meanings are near, and `width` how near two must be to be
        confused; by default it is the game's `similarity_width`. Of more than 330 meanings, a fixed
        sample is scored. In a population, the language is sender 0's.
        """
        naming = self._naming(width)
        return efficiency(naming.meanings, naming.words, naming.prior)

    def _naming(self, width: float | None = None) -> Naming:
        is_dealt_by_user = {"data", "game"} & {*self.config["own"]}
        by_world = self.game.frequencies is not None or not is_dealt_by_user
        said = {"train": self.messages, **self._spoken}
        width = self.game.similarity_width if width is None else width
        data = replace(self.data, train=self._language_rounds)
        return naming_of(data, self.meanings, said, width, by_world=by_world)

    def say(self, concept: Concept, *, sender: int = 0) -> list[int]:
        """The sender's commonest message over the concept's instances, without the end symbol.

        A concept is words (`"red circle"`), a dict (`{"colour": "red"}`), or a number for each
        attribute, with -1 for an irrelevant one. If the sender is your own and has not been handed
        in, its stored messages answer. A sender that sees features or a `Box` column can also be
        shown any vector, such as `[50.0, 20.0, -5.0]`.

        Words may stand in any order, and a value may have spaces. A word that several attributes
        have needs its attribute, as in `"legs=4"`. A world too large to draw has numbers, as in
        `"attribute_1=9"`. An object's name in a table serves too; if that is also a value, write
        `"name=cat"`. A sender that sees only whole objects needs a value for every attribute.
        """
        self._check_members(sender, 0)
        check_is_one_message(self.game)
        if (vector := as_vector(self.game, concept)) is not None:
            messages = messages_for(self._policy("sender", sender), self.data.train, vector)
            return commonest(self.game, messages)
        values = self._wording.read(concept)
        check_can_be_told(self.game, values)
        if self._missing("sender") and sender == 0:
            said = {"train" if self.data.train else "test": self.messages, **self._spoken}
            splits = self.data.splits
            stored = np.concatenate([m[is_about(splits[s], values)] for s, m in said.items()])
            if len(stored) > 0:
                return commonest(self.game, stored)
        policy = self._policy("sender", sender)
        return commonest(self.game, messages_about(policy, self.game, values))

    def pick(
        self, message: Iterable[int], candidates: Iterable[Concept], *, receiver: int = 0
    ) -> int:
        """The index of the candidate that the receiver picks if it hears the message as it is.

        There may be any number of candidates. Each is an object: a concept with all its values.

        A receiver sees a fixed number of candidates, so fewer are repeated, and more are split into
        groups whose winners meet again. That is exact for a receiver that scores each candidate by
        itself, as ours do.

        Games whose answer is no single candidate are refused. There, `hrg talk --message` prints
        the concept that the receiver names, or the objects that it says yes to and what they share.
        """
        self._check_members(0, receiver)
        is_own = self.name or {"receiver", "receiver_policy"} & {*self.config["own"]}
        check_picks_a_candidate(self.game, is_stored=not is_own)
        heard, objects = padded_message(self.game, message), self._wording.read_objects(candidates)
        return pick_among(self._policy("receiver", receiver), self.game, heard, objects)

    def states(
        self,
        rounds: Rounds,
        *,
        exchange: int = -1,
        sender: int = 0,
        receiver: int = 0,
        seed: int = 0,
    ) -> dict[str, Floats]:
        """Play the rounds greedily, and give each built-in agent's hidden states [N, H] by role.

        The sender's is the one from which it says its first symbol. The receiver's is the one
        after the message, before it looks at its own side of the round.

        Args:
            exchange: the message of a dialogue, from 0. The last, unless given.
            sender, receiver: members of a population.
            seed: that of the channel's noise.
        """
        from hrg_agents.states import hidden_states

        own = {name.removesuffix("_policy") for name in self.config["own"]}
        members: dict[Role, int] = {"sender": sender, "receiver": receiver}
        if self.name or own >= set(members):
            raise InputError("Only built-in networks have states, and both agents are your own.")
        check_playable(rounds)
        check_integer("exchange", exchange, -self.game.exchanges, self.game.exchanges - 1)
        players = self.policies(sender=sender, receiver=receiver)
        for role, policy in zip(members, players, strict=True):
            check_policy(role, policy, rounds.config)
        played = converse(*players, rounds, np.random.default_rng(check_integer("seed", seed, 0)))
        return {
            role: hidden_states(self._member(role, index), role, played, exchange)
            for role, index in members.items()
            if role not in own
        }

    def _first_pair(self) -> tuple[Policy, Policy]:
        """Sender 0 and a receiver that it trained with, which receiver 0 need not be."""
        _, receiver = min(self.settings.pairs or [(0, 0)])
        return self.policies(receiver=receiver)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.game)

    def _check_members(self, sender: int, receiver: int) -> None:
        check_integer("sender", sender, 0, self.settings.senders - 1)
        check_integer("receiver", receiver, 0, self.settings.receivers - 1)

    def _policy(self, role: Role, index: int = 0, sample: bool = False) -> Policy:
        if self.name:
            self._check_at_hand(role)
            policy = self._parts.policy(role)
            assert policy is not None
            return policy
        from hrg_training.settings.agents import as_policy

        return as_policy(role, self._member(role, index), self.game, sample=sample)

    def _member(self, role: Role, index: int) -> nn.Module:
        """A network. The first is the one that the user holds, and may have changed."""
        return self._network(role, index) if index else getattr(self, role)

    def _missing(self, role: Role) -> str | None:
        """The argument of `load_run` that must hand in this agent, if that has not been done."""
        needed = [name for name in (role, f"{role}_policy") if name in self.config["own"]]
        if self.name:
            needed = [f"{role}_policy"]
        return next((name for name in needed if name not in self._parts.code), None)

    def _check_at_hand(self, role: Role) -> None:
        if self._is_match and self._missing(role):
            raise InputError(f"This run is a match, whose files do not hold its {role}.")
        if name := self._missing(role):
            raise InputError(
                f"This run's {role} is your own {self.config['own'].get(name, self.name)}, which "
                f"its files do not hold: hand it in, as load_run(folder, {name}=...)."
            )

    def _network(self, role: Role, index: int = 0) -> nn.Module:
        from hrg_training.settings.agents import build, load_weights, member_name

        if self.name:
            raise InputError(f"The {role} of {self.name} is a policy: use run.policies().")
        self._check_at_hand(role)
        network = build(role, self._parts, self.game, self.settings, self.seed)
        weights = self._weights or RunFolder(Path(self.folder or "")).read_checkpoint((role,))
        load_weights(member_name(role, index), network, weights)
        if self.settings.freeze != role and self._parts.policy(role) is None:
            vars(network)["_hrg_split"] = split_id(self.data.train)
        vars(network)["_hrg_run"] = _Link(self)
        return network.eval()

    def __repr__(self) -> str:
        scores = ", ".join(
            f"{name} {score:.3f}" for name, score in self.results["accuracy"].items()
        )
        warned = '; see results["warnings"]' if self.results.get("warnings") else ""
        about = f"{self.name} in {title_of(self.game)}" if self.name else title_of(self.game)
        return f"<Run of {about}, seed {self.seed}: {scores}{warned}>"


@dataclass(frozen=True)
class _Link:
    """Leads from a network to its run. A copy of the network keeps it, and a pickle drops it."""

    run: Run

    def __deepcopy__(self, memo: object) -> _Link:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


def run_of_network(network: object) -> Run | None:
    """The run whose `sender` or `receiver` this is, if it is one."""
    link: _Link | None = getattr(network, "_hrg_run", None)
    return link.run if link else None


def say_warnings(runs: Iterable[Run]) -> None:
    """Print each run's warnings on standard error."""
    for run in runs:
        for warning in run._warnings:
            print(printable(f"Warning, seed {run.seed}. {warning}"), file=sys.stderr)
