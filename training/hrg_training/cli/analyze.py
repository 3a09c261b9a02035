"""`hrg analyze`."""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hrg_env import InputError
from hrg_env.evaluation import Language, analyze, dictionary, read_language, write_xferbench
from hrg_env.evaluation.distances import ConceptDistance, MessageDistance
from hrg_env.evaluation.ending import DroppedSymbolsWarning, dropped_symbols
from hrg_env.evaluation.rows import Convention
from hrg_env.evaluation.topography import Correlation
from hrg_env.evaluation.words import Case
from hrg_training.runs.folder import METRICS
from hrg_training.runs.run import load_run

_READING = ("attributes", "message", "characters", "end_symbol", "fixed_length", "case", "encoding")
_SCORING = ("vocab_size", "seed", "shuffles", "max_rows", "correlation")
_DISTANCES = ("concept_distance", "message_distance")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FILE_OR_RUN", help="a table of rounds, or a run's folder")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--convention", choices=get_args(Convention), default="default", help="(default)")
    add("--dictionary", action="store_true", help="list what each symbol goes with")
    add("--causal", action="store_true", help="change a run's messages, and ask its receiver")
    add("--shuffles", type=int, metavar="N", help="add scores of N shuffled languages, and Mantel")
    add("--xferbench", type=Path, metavar="FILE", help="write the messages as a corpus.jsonl")
    add("--seed", type=int, default=0, metavar="N", help="for samples, chance and shuffles (0)")
    add = parser.add_argument_group("topsim").add_argument
    add("--concept-distance", choices=get_args(ConceptDistance), help="(hamming)")
    add("--message-distance", choices=get_args(MessageDistance), help="(levenshtein)")
    add("--correlation", choices=get_args(Correlation), help="(spearman)")
    add("--max-rows", type=int, metavar="N", help="sample above so many distinct rows (30,000)")
    add = parser.add_argument_group("reading a file").add_argument
    add("--attributes", nargs="+", metavar="COLUMN", help="the concept's columns (all others)")
    add("--message", metavar="COLUMN", help="the column of the symbols (message)")
    add("--characters", action="store_true", default=None, help="each character is a symbol")
    add("--end-symbol", metavar="SYMBOL", help="ends a message (0, if all symbols are numbers)")
    add("--fixed-length", action="store_true", default=None, help="0 is an ordinary symbol")
    add("--vocab-size", type=int, metavar="N", help="symbols, with 0 (the highest + 1)")
    add("--case", choices=get_args(Case), help="whether Red and red are two words or one")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (UTF-8)")


def run(args: Namespace) -> None:
    # `_hint` says it once, and names the flag instead of the argument.
    with warnings.catch_warnings(action="ignore", category=DroppedSymbolsWarning):
        _run(args)


def _run(args: Namespace) -> None:
    from hrg_training.display.terminal import show
    from hrg_training.report.analysis import score_blocks
    from hrg_training.report.glossary import LEGEND, dictionary_tables, language_of
    from hrg_training.report.interventions import causal_checks, causal_tables

    source, scoring, trained = args.source, _given(args, *_SCORING, *_DISTANCES), None
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if source.is_dir():
        if flags := _given(args, *_READING, "vocab_size"):
            raise InputError(f"--{min(flags).replace('_', '-')} applies to files, not to runs.")
        trained = load_run(source)
        language, fixed = language_of(trained), trained.game.fixed_length
        scoring["vocab_size"] = trained.game.num_symbols
        about = f"{trained.game.world}, seed {trained.seed}: greedy messages on the training rounds"
        about += ", from a masked sender" * (trained.settings.attention == "mask")
        source = (trained.folder or source) / METRICS  # the run's file that a corpus could replace
    elif args.causal:
        raise InputError("--causal needs a receiver, so it takes a run's folder, not a file.")
    else:
        language, fixed = read_language(source, **_given(args, *_READING)), bool(args.fixed_length)
        about = f"{source.name}: the attributes {', '.join(language.attributes)}"
    if (corpus := args.xferbench) and (
        corpus.suffix != ".jsonl" or corpus.resolve() == source.resolve()
    ):
        raise InputError(f"--xferbench needs a .jsonl file that is not the input, not {corpus}.")

    said = language.concepts, language.messages
    analysis = analyze(*said, args.convention, fixed_length=fixed, **scoring)
    result, blocks = analysis.to_dict(), [about, *score_blocks(analysis)]
    if trained:
        result = {"split": "train", "decoding": "greedy", **result}
    else:
        _hint(args, language, analysis.message_length)
    if args.dictionary:
        found = dictionary(*said, fixed_length=fixed)
        names = {name: getattr(language, name) for name in ("attributes", "values", "symbols")}
        result["dictionary"] = {**found.to_dict(), "names": names}
        blocks += [f"The dictionary. {LEGEND}", *dictionary_tables(found, language)]
    else:
        blocks.append("Add --dictionary to see what each symbol means.")
    if trained and args.causal:
        result["causal"] = causal_checks(trained, args.seed)
        blocks += causal_tables(result["causal"])
    if corpus:
        write_xferbench(language.messages, corpus, fixed_length=fixed)
        print(f"Saved {corpus}", file=sys.stderr)
    if args.json:
        print(json.dumps(result, indent=1, allow_nan=False))
    else:
        show(blocks)


def _hint(args: Namespace, language: Language, message_length: float) -> None:
    """Point out the ways in which a valid file is most often not read as it was meant."""
    cuts = args.convention == "default" or args.dictionary or args.xferbench
    end_is_assumed = not args.fixed_length and args.end_symbol is None
    if cuts and end_is_assumed and (notice := dropped_symbols(np.asarray(language.messages))):
        print(f"{notice} If 0 is an ordinary symbol, add --fixed-length.", file=sys.stderr)
    if message_length == 1 and not args.characters:
        print("Each message is one symbol. If it is a word, try --characters.", file=sys.stderr)
    for name, values in zip(language.attributes, language.values, strict=True):
        if len(values) == len(language.concepts) > 1 and not args.attributes:
            hint = "if it is no attribute, name the others with --attributes."
            print(f"The column {name!r} never repeats a value: {hint}", file=sys.stderr)
    if any(word.casefold() == "any" for values in language.values for word in values.values()):
        print("'any' is read as a value. For an irrelevant attribute, write _.", file=sys.stderr)


def _given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
