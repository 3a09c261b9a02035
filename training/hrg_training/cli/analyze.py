"""`hrg analyze`."""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from hrg_env import InputError
from hrg_env.evaluation import Analysis, Dictionary, Language, dictionary, write_xferbench
from hrg_env.evaluation.analysis import Scores
from hrg_env.evaluation.language.arrays import DroppedSymbolsWarning
from hrg_env.evaluation.language.rows import Convention
from hrg_env.evaluation.similarity.distances import MessageDistance
from hrg_env.evaluation.similarity.topsim import Correlation
from hrg_env.inputs.distances import VectorDistance
from hrg_training.cli import reading
from hrg_training.display.page import Table
from hrg_training.runs.folder import METRICS
from hrg_training.runs.loading import load_run
from hrg_training.runs.results.languages import symbols_when_joined, with_true_lengths
from hrg_training.runs.run import Run

_SCORING = ("vocab_size", "seed", "shuffles", "max_rows", "correlation", "scores")
_DISTANCES = ("concept_distance", "message_distance")


class _Output(NamedTuple):
    """The findings in two forms: for `--json`, and for the terminal."""

    result: dict[str, Any]
    blocks: list[str | Table]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FILE_OR_RUN", help="a table of rounds, or a run's folder")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--scores", choices=get_args(Scores), help="all adds AMI, TRE and many more (standard)")
    add("--convention", choices=get_args(Convention), default="default", help="(default)")
    add("--dictionary", action="store_true", help="list what each symbol goes with")
    add("--causal", action="store_true", help="change a run's messages, and ask its receiver")
    add("--efficiency", action="store_true", help="compare with the information bottleneck")
    add("--teaching", action="store_true", help="train new receivers, for the ease of teaching")
    add("--shuffles", type=int, metavar="N", help="add scores of N shuffled languages, and Mantel")
    add("--xferbench", type=Path, metavar="FILE", help="write the messages as a corpus.jsonl")
    add("--seed", type=int, default=0, metavar="N", help="for samples, chance and shuffles (0)")
    add = parser.add_argument_group("topsim").add_argument
    usual = "(hamming; between vectors, the run's --distance)"
    add("--concept-distance", choices=get_args(VectorDistance), help=usual)
    add("--message-distance", choices=get_args(MessageDistance), help="(levenshtein)")
    add("--correlation", choices=get_args(Correlation), help="(spearman)")
    add("--max-rows", type=int, metavar="N", help="sample above so many distinct rows (30,000)")
    reading.add_reading_flags(parser)


def run(args: Namespace) -> None:
    from hrg_training.display.terminal import show

    if not args.source.exists():
        raise InputError(f"{args.source} does not exist.")
    # `reading.hints` says it once, and names the flag instead of the argument.
    with warnings.catch_warnings(action="ignore", category=DroppedSymbolsWarning):
        output = _of_run(args) if args.source.is_dir() else _of_file(args)
    if args.json:
        print(json.dumps(output.result, indent=1, allow_nan=False))
    else:
        show(output.blocks)


def _of_run(args: Namespace) -> _Output:
    from hrg_training.report.efficiency import Placed, efficiency_table
    from hrg_training.report.language.analysis_tables import score_blocks
    from hrg_training.report.language.dialogues import reply_tables, turns_table
    from hrg_training.report.language.glossary import language_of
    from hrg_training.report.language.probes import causal_tables, checks_of

    reading.refuse_file_flags(args)
    trained = load_run(args.source)
    _check_corpus(args.xferbench, (trained.folder or args.source) / METRICS)
    game, language = trained.game, language_of(trained)
    about = f"{game.world}, seed {trained.seed}: greedy messages on the training rounds"
    about += f", from {trained.name}" if trained.name else ""
    about += ", from sender 0" if trained.settings.senders > 1 else ""
    about += ", from a masked sender" * (trained.settings.attention == "mask")

    fixed = game.fixed_length
    analysis = _analysis(language, args, fixed, vocab_size=symbols_when_joined(game))
    analysis = with_true_lengths(analysis, game, trained._concepts, trained.messages)
    extras = _extras(language, args, fixed, trained)
    result = {"split": "train", "decoding": "greedy", **analysis.to_dict(), **extras.result}
    blocks = [about, *score_blocks(analysis), *extras.blocks]
    if args.efficiency:
        placed = Placed(game.world, trained, trained.efficiency())
        result["efficiency"] = placed.scores.to_dict() | {"width": trained._naming().width}
        blocks.append(efficiency_table([placed]))
    if args.causal and "dialogue" in trained.results:
        result["dialogue"] = trained.results["dialogue"]
        blocks += [turns_table([trained]), *reply_tables(trained)]
    elif args.causal:
        result["causal"] = checks_of(trained, args.seed)
        blocks += causal_tables(result["causal"])
    _write_corpus(args.xferbench, language, fixed)
    return _Output(result, blocks + _offers(args))


def _of_file(args: Namespace) -> _Output:
    from hrg_training.report.language.analysis_tables import group_blocks, score_blocks

    if args.causal:
        raise InputError("--causal needs a receiver, so it takes a run's folder, not a file.")
    if args.efficiency:
        raise InputError(
            "--efficiency takes a run's folder. A file does not say how similar its meanings are: "
            "give its columns to gaussian_meanings and efficiency, in hrg_env.evaluation."
        )
    _check_corpus(args.xferbench, args.source)
    if args.xferbench and args.by:
        raise InputError("A corpus holds one language: choose it with --where instead of --by.")
    language, fixed = reading.read(args.source, args), bool(args.fixed_length)
    cuts = bool(args.convention == "default" or args.dictionary or args.xferbench)
    reading.say([*(language.summary if args.json else ()), *reading.hints(language, args, cuts)])

    blocks: list[str | Table] = [f"{args.source.name}. {' '.join(language.summary)}"]
    if args.by:
        analyses = {name: _analysis(part, args, fixed) for name, part in language.groups.items()}
        blocks += group_blocks(args.by, analyses)
        result = {}
        for name, part in language.groups.items():
            extras = _extras(part, args, fixed)
            result[name] = analyses[name].to_dict() | extras.result
            if extras.blocks:
                blocks += [f"{args.by} = {name}", *extras.blocks]
    else:
        analysis, extras = _analysis(language, args, fixed), _extras(language, args, fixed)
        result = analysis.to_dict() | extras.result
        blocks += [*score_blocks(analysis), *extras.blocks]
    _write_corpus(args.xferbench, language, fixed)
    return _Output(result, blocks + _offers(args))


def _analysis(language: Language, args: Namespace, fixed: bool, **known: Any) -> Analysis:
    from hrg_training.report.language.glossary import analysis_of

    options = reading.typed_flags(args, *_SCORING, *_DISTANCES) | known
    return analysis_of(language, convention=args.convention, fixed_length=fixed, **options)


def _extras(
    language: Language, args: Namespace, fixed: bool, trained: Run | None = None
) -> _Output:
    """The distance between items; the dictionary and the ease of teaching, if asked for."""
    from hrg_training.report.language import glossary

    result: dict[str, Any] = {}
    blocks: list[str | Table] = []
    if isinstance(language, glossary.ItemLanguage):
        result["concept_distance"] = distance = args.concept_distance or language.distance
        blocks.append(f"Topsim takes the {distance} distance between the items' features.")
        if args.dictionary:
            empty = Dictionary((), (), ()).to_dict()
            result["dictionary"] = {**empty, "undefined": glossary.NO_DICTIONARY}
            blocks.append(f"The language has no dictionary. {glossary.NO_DICTIONARY}")
    elif args.dictionary:
        found = dictionary(language.concepts, language.messages, fixed_length=fixed)
        names = {name: getattr(language, name) for name in ("attributes", "values", "symbols")}
        result["dictionary"] = {**found.to_dict(), "names": names}
        blocks += [
            f"The dictionary. {glossary.LEGEND}",
            *glossary.dictionary_tables(found, language),
        ]
    if args.teaching:
        from hrg_training.report.language.probes import teaching_of, teaching_text

        result["teaching"] = teaching_of(trained or language, fixed, args.seed)
        blocks.append(teaching_text(result["teaching"]))
    return _Output(result, blocks)


def _offers(args: Namespace) -> list[str]:
    offers = []
    if not args.dictionary:
        offers.append("Add --dictionary to see what each symbol means.")
    if args.scores != "all":
        offers.append("Add --scores all for AMI, TRE and more.")
    return [" ".join(offers)] if offers else []


def _check_corpus(corpus: Path | None, source: Path) -> None:
    if corpus and (corpus.suffix != ".jsonl" or corpus.resolve() == source.resolve()):
        raise InputError(f"--xferbench needs a .jsonl file that is not the input, not {corpus}.")


def _write_corpus(corpus: Path | None, language: Language, fixed: bool) -> None:
    if corpus:
        write_xferbench(language.messages, corpus, fixed_length=fixed)
        print(f"Saved {corpus}", file=sys.stderr)
