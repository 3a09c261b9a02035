"""The flags that say how to read a file, which `hrg analyze` and `hrg report` share."""

import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hrg_env import InputError
from hrg_env.evaluation import Language, read_language
from hrg_env.evaluation.language.arrays import dropped_symbols
from hrg_env.evaluation.reading.encoding import Case
from hrg_env.inputs.table_reader import LeftOutWarning
from hrg_training.display.text import printable

_READING = (
    *("attributes", "split_column", "relevance", "relevant_if", "irrelevant", "message"),
    *("missing", "characters", "end_symbol", "fixed_length", "case", "columns", "sheet"),
    *("encoding", "where", "by"),
)


def add_reading_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading a file").add_argument
    each: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}
    add("--attributes", nargs="+", metavar="COLUMN", help="the concept's columns (all others)")
    add("--split-column", **each, help="its cells, such as 'red box', are several attributes")
    add("--relevance", **each, help="a mask of the attributes that matter")
    add("--relevant-if", type=int, metavar="0|1", help="what the mask has for those (1)")
    add("--irrelevant", nargs="*", metavar="VALUE", help="values that mean irrelevant, besides _")
    add("--message", **each, help="the symbols (message); repeat it for a column per position")
    add("--missing", nargs="*", metavar="CELL", help="messages that mean that none was logged")
    add("--characters", action="store_true", default=None, help="each character is a symbol")
    add("--end-symbol", metavar="SYMBOL", help="ends a message (0, if all symbols are numbers)")
    add("--fixed-length", action="store_true", default=None, help="0 is an ordinary symbol")
    add("--vocab-size", type=int, metavar="N", help="symbols, with 0 (the highest + 1)")
    add("--case", choices=get_args(Case), help="whether Red and red are two words or one")
    add("--columns", nargs="+", metavar="NAME", help="all columns, if the file has no header")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (UTF-8)")
    add("--where", action="append", type=_condition, metavar="COLUMN=VALUE", help="only such rows")
    add("--by", metavar="COLUMN", help="score the language of each of its values")


def typed_flags(args: Namespace, *names: str) -> dict[str, Any]:
    """The flags of these names that the user set."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def refuse_file_flags(args: Namespace, *others: str) -> None:
    """Stop if a run was given a flag that only a file takes."""
    if flags := typed_flags(args, *_READING, "vocab_size", *others):
        raise InputError(f"--{min(flags).replace('_', '-')} applies to files, not to runs.")


def read(path: Path, args: Namespace) -> Language:
    """The file's language, read as the flags say."""
    from hrg_training.report.language.glossary import in_words_of_run

    options = typed_flags(args, *_READING)
    if args.where:
        options["where"] = {}
        for column, value in args.where:
            options["where"].setdefault(column, []).append(value)
    with warnings.catch_warnings(action="ignore", category=LeftOutWarning):  # the summary says it
        return in_words_of_run(read_language(path, **options), path)


def hints(language: Language, args: Namespace, cuts_at_the_end: bool = True) -> list[str]:
    """The ways in which a valid file is most often not read as it was meant."""
    found = []
    end_is_assumed = not args.fixed_length and args.end_symbol is None
    is_cut = cuts_at_the_end and end_is_assumed
    if is_cut and (notice := dropped_symbols(np.asarray(language.messages))):
        found.append(f"{notice} If 0 is an ordinary symbol, add --fixed-length.")
    if not args.characters and _is_one_symbol_each(language):
        found.append("Each message is one symbol. If it is a word, try --characters.")
    for name, values in zip(language.attributes, language.values, strict=True):
        if len(values) == len(language.concepts) > 1 and not args.attributes:
            hint = "if it is no attribute, name the others with --attributes."
            found.append(f"The column {name!r} never repeats a value: {hint}")
    if any(word.casefold() == "any" for values in language.values for word in values.values()):
        found.append("'any' is read as a value. If it means irrelevant, add --irrelevant any.")
    return found


def say(sentences: list[str]) -> None:
    """Print on standard error, which leaves the output to the results."""
    for sentence in sentences:
        print(printable(sentence), file=sys.stderr)


def _is_one_symbol_each(language: Language) -> bool:
    messages = language.messages
    return isinstance(messages, np.ndarray) and not messages[:, 1:].any() and bool(messages.any())


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals or not column.strip():
        raise ArgumentTypeError(f"it takes COLUMN=VALUE, not {text!r}")
    return column.strip(), value
