"""What one agent sees and has heard, in words. It is all read from that agent's observation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hrg_env.core.channel import END
from hrg_env.core.column_spec import ColumnSpec
from hrg_env.core.config import GameConfig, script_of
from hrg_env.core.observations import split_batch
from hrg_env.core.protocol import Seen, game_of, method_of
from hrg_env.core.round_text import row_text
from hrg_env.core.rounds import Floats, Ints
from hrg_env.core.script import Role, Turn
from hrg_env.core.spec import spec_of
from hrg_env.core.transcript import LOST
from hrg_env.core.world.objects import decode_objects
from hrg_env.core.world.words import Words
from hrg_env.errors import InputError
from hrg_env.text.vocabulary import SILENCE

TURN_NAMES = {"sender": "message", "receiver": "reply"}


@dataclass(frozen=True)
class View:
    """One agent's `observation` [d] of a round.

    Attributes:
        world: the names of the attributes and their values.
        vocabularies: the word for each symbol of each agent.
        space: what stands between two words.
    """

    config: GameConfig
    role: Role
    observation: Floats
    world: Words
    vocabularies: Mapping[Role, Sequence[str]]
    space: str

    @cached_property
    def _seen(self) -> Seen:
        return split_batch(self.config, self.observation[None], self.role)

    @cached_property
    def stage(self) -> int:
        """How many messages and replies are over."""
        return int(self._seen.get("stage", self._seen["turn"]).argmax())  # `turn` with one message

    @property
    def turn(self) -> Turn | None:
        """The message or reply that is due; `None` once the receiver is to answer."""
        turns = script_of(self.config).turns
        return turns[self.stage] if self.stage < len(turns) else None

    @property
    def has_turn(self) -> bool:
        return self.role == (self.turn.speaker if self.turn else "receiver")

    # What the agent sees

    @cached_property
    def candidates(self) -> list[str]:
        """The objects among which the receiver chooses; none, if it answers in another way."""
        if self.role == "sender" or not spec_of(self.config).answers_about_candidates:
            return []
        return self._objects("candidates")

    def part_lines(self) -> list[str]:
        """A line for each part of the observation but those candidates, such as `object: red`."""
        spec, lines = spec_of(self.config), []
        for part, column in spec.shown(self.role).items():
            form = spec.columns[column]
            if column == "relevance":
                if self.config.levels != (self.config.attributes,):
                    names = np.array(self.world.attributes)[self._seen[part][0] > 0]
                    lines.append(f"relevant: {', '.join(names)}")
            elif form.kind == "floats":
                lines.append(f"{part}: {row_text(self._seen[part].ravel().tolist())}")
            elif form.kind != "objects":
                choices = zip(self.entry_words(part, form), self._entries(part, form), strict=True)
                lines.append(f"{part}: {', '.join(words[entry] for words, entry in choices)}")
            elif not self.candidates:
                lines.append(f"{part}: {'; '.join(self._objects(part))}")
        return lines

    def entry_words(self, part: str, form: ColumnSpec) -> Sequence[Sequence[str]]:
        """For each entry of a part or of the `answer`, the game's words or else numbers from 0."""
        game = game_of(self.config)
        words = method_of(game, "text_words")(self.config, self.world, self._seen).get(part)
        if words is None:
            return [list(map(str, range(count))) for count in form.counts]
        if len(words) != len(form.counts) or not all(
            not isinstance(each, str) and 0 < len(set(each)) == len(each) <= count
            for each, count in zip(words, form.counts, strict=True)
        ):
            raise InputError(
                f"The text_words of {game.name} must give {part!r} a list of different words for "
                f"each of its {len(form.counts)} entries, with one word for each value."
            )
        return [list(map(str, each)) for each in words]

    def _objects(self, part: str) -> list[str]:
        objects = np.atleast_2d(decode_objects(self.config, self._seen[part][0])).tolist()
        values = self.world.values
        return [self.space.join(map(tuple.__getitem__, values, each)) for each in objects]

    def _entries(self, part: str, form: ColumnSpec) -> Ints:
        seen = self._seen[part][0]
        is_bits = form.kind == "bits"
        entries: Ints = seen.astype(np.int64) if is_bits else np.flatnonzero(seen) - form.offsets
        return entries

    # What was said

    def talk(self) -> list[tuple[Role, str]]:
        """The speaker and the words of each finished turn, with `?` for a word that was lost."""
        script, said = script_of(self.config), []
        for speaker, slots in script.turns[: self.stage]:
            first = 0 if speaker == "sender" else script.message_slots
            one_hot = self._seen[TURN_NAMES[speaker]][0, slots.start - first : slots.stop - first]
            symbols = np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), -1).tolist()
            said.append((speaker, self.spell(speaker, symbols)))
        return said

    def talk_lines(self) -> list[str]:
        """A line for each turn that is over, such as `message: ka lo`."""
        return [f"{TURN_NAMES[speaker]}: {words}" for speaker, words in self.talk()]

    def line(self) -> str:
        """All that the agent sees and has heard, on one line."""
        candidates = [f"candidates: {'; '.join(self.candidates)}"] if self.candidates else []
        return " | ".join([*self.part_lines(), *self.talk_lines(), *candidates])

    def spell(self, speaker: Role, symbols: list[int]) -> str:
        """The words for one turn's symbols, among which -1 is one that was lost."""
        if speaker == "sender" and not self.config.fixed_length and END in symbols:
            symbols = symbols[: symbols.index(END)]
        words = self.vocabularies[speaker]
        return self.space.join(LOST if each < 0 else words[each] for each in symbols) or SILENCE
