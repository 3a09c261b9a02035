"""`hrg benchmark`."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from hrg_training.backends.settings import add_backend_arguments, given_backend

AFTER_INTERRUPT = "The same command goes on where this one stopped."


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "algorithms",
        nargs="*",
        metavar="ALGORITHM",
        help="module:name or file.py:name; gumbel, reinforce, reinforce-reward; or, with a fixed "
        "sender, lookup, compression, ppmi, svd, sgns, glove, neural; or an entrant of frontier: "
        "gumbel-softmax, straight-through, vector-quantised, paper-agents, reinforce-sender, "
        "reinforce-both, ppo; or one of frontier-2: gumbel-softmax-2, straight-through-2, "
        "quantised-2, iterated-learning-2, self-training-2, reinforce-sender-2, "
        "reinforce-both-2, ppo-2",
    )
    add(
        "--suite",
        help="frontier-2, frontier-2-smoke, frontier, frontier-smoke, quick, paper or a JSON file "
        "(that of DIR, or else quick)",
    )
    add("--out", type=Path, metavar="DIR", help="for results and tables (runs/benchmark-SUITE)")
    add("--merge", type=Path, nargs="+", default=[], metavar="DIR", help="take over these results")
    add("--drop", nargs="+", default=[], metavar="NAME", help="take these out of the results")
    add("--overwrite", action="store_true", help="make the named algorithms' fits anew")
    add("--keep-runs", action="store_true", help="store their trained pairs as runs, in DIR/runs")
    add("--json", action="store_true", help="print the figures as JSON")
    add_backend_arguments(parser)


def run(args: Namespace) -> int:
    from hrg_training.algorithms.lookup import find_algorithms
    from hrg_training.benchmark import run_benchmark
    from hrg_training.benchmark.results import load_results
    from hrg_training.benchmark.suite import load_suite
    from hrg_training.benchmark.summary import overview
    from hrg_training.display.terminal import show
    from hrg_training.display.text import tables_in

    if args.out is None:
        merged = load_results(args.merge[0]).suite if args.merge else "quick"
        name = re.sub(r"\W+", "-", load_suite(args.suite or merged).name)
        args.out = Path("runs", f"benchmark-{name}")
    backend = given_backend(args, args.out)
    with redirect_stdout(sys.stderr):  # a user's module may print as it is imported
        algorithms = find_algorithms(args.algorithms)
    summary = run_benchmark(
        algorithms,
        args.suite,
        out=args.out,
        merge=args.merge,
        drop=args.drop,
        overwrite=args.overwrite,
        keep_runs=args.keep_runs,
        backend=backend,
    )
    if args.json:
        print(json.dumps(summary.to_dict(), indent=1))
    else:
        for section in overview(summary):
            show([f"== {section.title} ==", *tables_in(section)])
    picture = "profile.png, " if (args.out / "profile.png").exists() else ""
    files = f"{picture}report.html, tables.md and tables.tex"
    print(f"Saved in {args.out}: see {files}.", file=sys.stderr)
    named = {algorithm.name for algorithm in algorithms}
    return int(any(name in named or not named for name in summary.failed))
