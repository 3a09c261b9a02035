"""`hrg play`."""

import hashlib
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hrg_env import GameConfig
from hrg_env.core.config import check_applies, setting_fields
from hrg_training.cli.flags import GAME_GROUPS, add_settings, given_settings
from hrg_training.cli.train import given_game
from hrg_training.display.terminal import show
from hrg_training.display.text import printable
from hrg_training.matches.calls import HOW_TO_GO_ON
from hrg_training.matches.seating import SEATS, opened
from hrg_training.matches.settings import MatchSettings, ModelSettings
from hrg_training.planning.origins import inherited_game
from hrg_training.planning.requests import checked_seeds
from hrg_training.runs.folder import RESULTS, RunFolder
from hrg_training.runs.run import Run, say_warnings
from hrg_training.settings.games import game_to_json, with_world

AFTER_INTERRUPT = HOW_TO_GO_ON


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--sender", required=True, metavar="SEAT", help=SEATS)
    add("--receiver", required=True, metavar="SEAT", help="as --sender")
    add("--seeds", type=int, nargs="+", default=[0], metavar="N", help="a match for each (0)")
    add("--holdout", metavar="NAME", help="which rounds are kept for the test (unseen)")
    add("--name", metavar="TEXT", help="what reports call the pair (its players)")
    add("--out", type=Path, metavar="DIR", help="matches go to DIR/seed-N (runs/match-...)")
    existing = parser.add_mutually_exclusive_group()
    keep = "open the finished matches in DIR; a command that has stopped goes on anyway"
    existing.add_argument("--resume", action="store_true", help=keep)
    existing.add_argument("--overwrite", action="store_true", help="replace the matches in DIR")
    add_settings(parser, {"the match": ""}, MatchSettings, setting_fields(MatchSettings))
    add_settings(parser, {"the models": ""}, ModelSettings, ["timeout"])
    add_settings(parser, GAME_GROUPS, GameConfig, setting_fields(GameConfig))
    parser.epilog = (
        "With a run's folder as a seat, what you leave out of the game is as in that run."
    )


def run(args: Namespace) -> None:
    from hrg_training.matches.api import play_match
    from hrg_training.report.matches import closing_blocks

    settings = given_settings(args, MatchSettings) | given_settings(args, ModelSettings)
    players = opened(args.sender), opened(args.receiver)
    typed = given_game(args, {})
    if "objects" in typed:
        print(printable(typed["objects"].summary()), file=sys.stderr)
    origin = next((player for player in players if isinstance(player, Run)), None)
    has_world = "objects" in typed or "features" in typed
    inherited = inherited_game(origin, typed) if origin and not has_world else {}
    game = GameConfig(**with_world({**inherited, **typed}))
    check_applies(game, typed)
    out = args.out or _default_out(args, game)
    seeds = checked_seeds(args.seeds)
    # The same command keeps finished seeds while others are missing, and in a default folder,
    # which is named after the settings and so can hold no other match.
    is_finished = all(RunFolder.of(out, seed).has(RESULTS) for seed in seeds)
    resume = not args.overwrite and (args.resume or not args.out or not is_finished)
    options = {"holdout": args.holdout, "name": args.name, "out": out, **settings}
    runs = [
        play_match(*players, game, seed=seed, resume=resume, overwrite=args.overwrite, **options)
        for seed in seeds
    ]
    show(["", *closing_blocks(runs)])
    say_warnings(runs)
    print(printable(f"Saved in {out}"))


def _default_out(args: Namespace, game: GameConfig) -> Path:
    """`runs/match-` and a digest of all that decides what is played."""
    rules = MatchSettings(**given_settings(args, MatchSettings))
    models = ModelSettings(**given_settings(args, ModelSettings)).describe("")
    chosen = args.sender, args.receiver, args.holdout, rules, models, game_to_json(game)
    return Path("runs", f"match-{hashlib.sha256(ascii(chosen).encode()).hexdigest()[:8]}")
