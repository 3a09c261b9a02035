"""What the page and `hrg play` show of a match, besides the scores that every run has."""

from collections.abc import Iterator, Sequence

from hrg_env.evaluation.catalogue import HEADLINE, SCORES
from hrg_env.text.vocabulary import vocabularies
from hrg_training.display.numbers import show, spread
from hrg_training.display.page import Block, Section, Table
from hrg_training.report.score_tables import beside_chance, condition_tables
from hrg_training.runs.conditions import Condition
from hrg_training.runs.labels import title_of
from hrg_training.runs.run import Run

_SPLITS = {"train": "With feedback", "test": "Test"}
_LANGUAGE = (*HEADLINE, "message_length")


def match_sections(conditions: list[Condition]) -> list[Section]:
    """A section on the matches, if there are any."""
    matches = [condition for condition in conditions if condition.runs[0]._is_match]
    intro = (
        "A match has no validation rounds. Elsewhere on this page, its training rounds are those "
        "with feedback, and its language is what was said in them, as it changed; in a match "
        "without any, what was said in the test. Its test rounds are played with frozen memory."
    )
    parts = [Section(c.label, list(_blocks(c)), folded=len(matches) > 1) for c in matches]
    return [Section("Matches", [intro, *parts])] if matches else []


def closing_blocks(runs: Sequence[Run]) -> list[str | Table]:
    """What `hrg play` prints of the matches of one condition."""
    first, condition = runs[0], Condition(list(runs))
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"{len(runs)} seeds, mean ± deviation"
    return [
        f"{title_of(first.game)}, {seeds}. {_about(first)}",
        "",
        *condition_tables(condition, _LANGUAGE),
        _calls(condition),
    ]


def _blocks(condition: Condition) -> Iterator[Block]:
    first = condition.runs[0]
    yield from (_about(first), _calls(condition), _lost(condition))
    if "by_position" in first.results:
        yield _positions(condition)
    if len(first.results["accuracy"]) == 2:
        languages = condition.results("test_language")
        rows = [[SCORES[name], beside_chance(languages, name)] for name in _LANGUAGE]
        yield Table(["Score", "Ours (chance)"], rows, "The language of the test rounds.")
    yield _excerpt(first)
    yield Section("The word for each symbol", list(_words(first)), folded=True)


def _about(run: Run) -> str:
    return (
        "Sender: {sender}. Receiver: {receiver}. Language: {language}. Memory: {memory}. "
        "{rounds:,} training rounds with feedback, and {test_rounds:,} test rounds."
    ).format_map(run.config["match"])


def _calls(condition: Condition) -> Table:
    rows = [
        [
            role.capitalize(),
            f"{spread(condition.results('calls', role)).mean:,.0f}",
            show(spread(condition.results("invalid_share", role))),
        ]
        for role in ("sender", "receiver")
    ]
    caption = "The calls of one match, with its controls and retries."
    return Table(["Seat", "Calls", "Share invalid"], rows, caption)


def _lost(condition: Condition) -> Table:
    kinds = "lost_share", "valid_accuracy"
    rows = [
        [_SPLITS[split], *(show(spread(condition.results(kind, split))) for kind in kinds)]
        for split in condition.runs[0].results["accuracy"]
    ]
    caption = "Rounds that were lost to invalid replies, and earn 0."
    return Table(["Rounds", "Share lost", "Accuracy in the others"], rows, caption)


def _positions(condition: Condition) -> Table:
    split = list(condition.runs[0].results["accuracy"])[-1]
    blocks, rows = condition.results("by_position", split), []
    for place in range(len(blocks[0]["rounds"])):
        rounds, picks = (
            sum(block[name][place] for block in blocks) for name in ("rounds", "picks")
        )
        earned = sum(block["rounds"][place] * (block["accuracy"][place] or 0) for block in blocks)
        rows.append(
            [str(place + 1), str(rounds), f"{earned / rounds:.3f}" if rounds else "", str(picks)]
        )
    caption = (
        f"By the target's position, over all {'test ' if split == 'test' else ''}rounds. A "
        "receiver that favours a position picks it more often than it holds the target."
    )
    return Table(["Position", "Targets", "Accuracy", "Picks"], rows, caption)


def _excerpt(run: Run) -> Table:
    rows = [
        [
            f"{_SPLITS[call['split']]} {call['round']}",
            *(call[name] for name in ("role", "view", "reply", "invalid")),
            f"{call['reward']:g}",
        ]
        for call in run.results["excerpt"]
    ]
    caption = (
        f"The first calls of seed {run.seed}. Its transcript.csv has all, and calls.jsonl has "
        "their prompts."
    )
    header = ["Round", "Seat", "What it saw", "Raw reply", "Why invalid", "Reward"]
    return Table(header, rows, caption, labels=5)


def _words(run: Run) -> Iterator[Table]:
    """Each role's word for each symbol, since the other sections show symbols as numbers."""
    for role, words in vocabularies(run.config["match"]["language"], run.game).items():
        first = 1 if role == "sender" and not run.game.fixed_length else 0  # 0 ends a message
        if rows := [[str(symbol), word] for symbol, word in enumerate(words)][first:]:
            yield Table(["Symbol", "Word"], rows, f"The {role}'s words.", labels=2)
