"""A run's files. Nothing in them is pickled, and each is replaced whole or not at all."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from hrg_env import Dataset, GameConfig, InputError, Rounds
from hrg_env.core.config import script_of
from hrg_env.core.dealing.dataset import with_origin
from hrg_env.core.meanings import Meanings, are_vectors
from hrg_env.core.rounds import IRRELEVANT, Ints
from hrg_env.core.spec import spec_of
from hrg_env.files import check_format, replacing, sync, write_atomically, writing
from hrg_env.inputs.features import Features
from hrg_training.runs.start import Start, start_condition
from hrg_training.settings.config import TrainConfig
from hrg_training.settings.games import game_from_json, game_to_json
from hrg_training.settings.naming import describe
from hrg_training.settings.presets import check_names

FORMAT_VERSION = 2  # 1 had only the hierarchical game, one pair and a clean channel

CONFIG, ROUNDS, METRICS = "config.json", "rounds.npz", "metrics.jsonl"
CHECKPOINT, LANGUAGE, RESULTS = "checkpoint.safetensors", "language.csv", "results.json"

HEARD = "heard.csv"  # as `language.csv`, but with what arrived; only if the channel is not clean
REPLIES = "replies.csv"  # as `language.csv`, but with what the receiver said; only in a dialogue
SPOKEN = "messages.npz"  # for the other splits: with the user's code, or items that have features
START = "start.safetensors"  # only if the run goes on from trained agents: see `Start`
CALLS, TRANSCRIPT = "calls.jsonl", "transcript.csv"  # only of a match
ERROR = "error.txt"  # the traceback of a run that failed in a sweep
_IN_ORDER = (
    *(START, CONFIG, CALLS, ROUNDS, METRICS, CHECKPOINT),
    *(TRANSCRIPT, LANGUAGE, HEARD, REPLIES, SPOKEN),
)
_FEATURES = "features-{}.npy"  # by their digest, so that new ones never replace their own source
_EVENTS = "events.out.tfevents.*"  # TensorBoard's
_RESULTS = {
    "accuracy",
    "shuffled_accuracy",
    "language",
    "language_paper",
    "epochs",
    "train_seconds",
}
_UNREADABLE = (
    AttributeError,
    ValueError,
    TypeError,
    KeyError,
    EOFError,
    SafetensorError,
    zipfile.BadZipFile,
)

Stamp = tuple[tuple[str, int, int], ...]


class MatchRounds(Dataset):
    """The rounds that a match played. It has no validation, and may lack either other split."""

    def __post_init__(self) -> None:
        pass


@dataclass(frozen=True)
class RunFolder:
    """`DIR/seed-N/`. A run is finished once it has `results.json`, which is written last."""

    path: Path

    @staticmethod
    def of(out: Path, seed: int) -> "RunFolder":
        return RunFolder(out / f"seed-{seed}")

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def is_run(self) -> bool:
        """Whether the folder is a run's, under any name. Other programs write `config.json` too."""
        if not self.has(CONFIG):
            return False
        if self.has(ROUNDS) or self.has(LANGUAGE):
            return True
        try:  # a run that has not begun has only its settings
            config = json.loads((self.path / CONFIG).read_bytes())
            return self.path.name.startswith("seed-") and is_whole(config)
        except (ValueError, TypeError, OSError):
            return False

    def paths(self) -> list[Path]:
        """The run's files in the order in which it writes them, so `results.json` comes last."""
        paths = [self.path / name for name in _IN_ORDER]
        paths += [*sorted(self.path.glob(_EVENTS)), self.path / RESULTS]
        return [path for path in paths if path.is_file()]

    def stamp(self) -> Stamp:
        """A value that changes whenever one of the run's files does."""
        stamps = []
        for path in self.paths():
            with suppress(FileNotFoundError):  # another command is clearing the folder
                status = path.stat()
                stamps.append((path.name, status.st_size, status.st_mtime_ns))
        return tuple(stamps)

    def write(self, name: str, content: bytes) -> None:
        write_atomically(self.path / name, content)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def clear(self) -> None:
        """Remove the run's own files, latest first, and leave any others."""
        self.remove(RESULTS, *reversed(_IN_ORDER))
        self.remove(*(events.name for events in self.path.glob(_EVENTS)))

    def read_all(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.paths()}

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        self.write(name, json.dumps(content, indent=1, allow_nan=False).encode() + b"\n")

    def write_config(self, config: Mapping[str, Any]) -> None:
        """Write `config.json` without the path of the features, since their copy lies beside it."""
        game = dict(config["game"])
        if features := game.get("features"):
            game["features"] = {name: value for name, value in features.items() if name != "path"}
        self.write_json(CONFIG, {**config, "game": game})

    def read_config(self) -> dict[str, Any]:
        if not self.has(CONFIG):
            raise InputError(f"{self.path} is not a run's folder: it has no {CONFIG}.")
        config = read_config(self.path / CONFIG)
        if missing := {"seed", "data_seed", "game", "training", "own", "versions"} - set(config):
            raise InputError(f"{self.path / CONFIG} is not a run's: it has no {min(missing)!r}.")
        if may_misname_data(config) and self.has(ROUNDS):
            config["own"]["data"] = describe(self.read_data(game_from_json(config["game"])))
        return config

    def read_results(self) -> dict[str, Any]:
        with _reading(self.path / RESULTS) as path:
            results = dict(json.loads(path.read_bytes()))
            if missing := _RESULTS - set(results):
                raise InputError(f"it has no {min(missing)!r}.")
            return results

    def keep_features(self, features: Features | None) -> None:
        """Copy the world's features into the folder, and remove those of an earlier run."""
        name = None
        if features:
            array = features.array  # refuses a file that is gone, even if a copy is here
            name = _FEATURES.format(features.digest)
            if not self.has(name):
                with replacing(self.path / name) as file:
                    np.save(file, array)
        old = self.path.glob(_FEATURES.format("[0-9a-f]" * 16))
        self.remove(*(path.name for path in old if path.name != name))

    def write_data(self, data: Dataset) -> None:
        arrays: dict[str, Any] = {
            f"{split}_{name}": column
            for split, rounds in data.splits.items()
            for name, column in rounds.columns.items()
        }
        np.savez(buffer := io.BytesIO(), **arrays)
        self.write(ROUNDS, buffer.getvalue())

    def read_data(self, game: GameConfig, config: Mapping[str, Any] | None = None) -> Dataset:
        """The rounds. With the run's `config`, they know the holdout and seed that drew them."""
        with _reading(self.path / ROUNDS) as path, np.load(path) as arrays:
            names, splits = spec_of(game).columns, []
            for split in ("train", "validation", "test"):
                splits.append(Rounds(game, **{name: arrays[f"{split}_{name}"] for name in names}))
            if config and "match" in config:
                return MatchRounds(*splits)
            data = Dataset(*splits)
        # In a table, a run that goes on from another may have kept that one's test objects.
        if config and "data" not in config["own"] and not ("start" in config and game.objects):
            return with_origin(data, config["training"]["holdout"], config["data_seed"])
        return data

    def write_spoken(self, messages: Mapping[str, Any]) -> None:
        np.savez_compressed(buffer := io.BytesIO(), **messages)
        self.write(SPOKEN, buffer.getvalue())

    def read_spoken(self, data: Dataset) -> dict[str, Ints]:
        """The messages [N, L] of the validation and test rounds, if the run has kept them."""
        if not self.has(SPOKEN):
            return {}
        with _reading(self.path / SPOKEN) as path, np.load(path) as arrays:
            slots = script_of(data.config).message_slots
            return {
                split: arrays[split].reshape(len(data.splits[split]), slots) for split in arrays
            }

    def write_metrics(self, lines: list[dict[str, Any]]) -> None:
        self.write(METRICS, b"".join(map(_json_line, lines)))

    def append_metrics(self, lines: list[dict[str, Any]]) -> None:
        with writing(path := self.path / METRICS), path.open("ab") as file:
            file.writelines(map(_json_line, lines))
            sync(file)  # a checkpoint must not reach the disk before its epoch's line

    def read_metrics(self, epochs: int = 0) -> list[dict[str, Any]]:
        """The lines, of which a run that has trained for these `epochs` has at least as many."""
        with _reading(self.path / METRICS) as path:
            *lines, _cut_short = path.read_bytes().split(b"\n")
            if len(lines) < epochs:
                raise InputError(f"it has {len(lines)} lines for {epochs} epochs.")
            return [dict(json.loads(line)) for line in lines]

    def read_checkpoint(self, prefixes: tuple[str, ...] = ("",)) -> dict[str, Any]:
        """The checkpoint's tensors whose names start in one of these ways. Imports torch."""
        with _reading(self.path / CHECKPOINT) as path, safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names if name.startswith(prefixes)}

    def read_start(self, config: Mapping[str, Any]) -> Start | None:
        """What the run with this `config.json` began with, unless it began untrained."""
        if "start" not in config:
            return None
        with _reading(self.path / START) as path, safe_open(path, "np"):  # it checks the file
            return Start(config["start"], path.read_bytes())

    def epochs_done(self) -> int:
        if not self.has(CHECKPOINT):
            return 0
        with _reading(self.path / CHECKPOINT) as path, safe_open(path, "np") as file:
            return int(file.get_tensor("epoch"))

    def write_language(
        self, column: str, meanings: Meanings, messages: Ints, name: str = LANGUAGE
    ) -> None:
        """A row for each round. The columns of `meanings` [N, m] are `column`_1, and so on."""
        header = [f"{column}_{i + 1}" for i in range(meanings.shape[1])]
        irrelevant = (meanings == IRRELEVANT) & (not are_vectors(meanings))
        values = np.where(irrelevant, "_", meanings.astype(str)).tolist()
        said = (" ".join(map(str, message)) for message in messages.tolist())
        rows = (
            ",".join([*concept, message]) for concept, message in zip(values, said, strict=True)
        )
        self.write(name, "\n".join([",".join([*header, "message"]), *rows, ""]).encode())

    def read_meanings(self) -> Meanings:
        """[N, m] the meanings in `language.csv`. Floats have columns such as `vector_1`."""
        with _reading(self.path / LANGUAGE) as path:
            header, *rows = path.read_text("utf-8").splitlines()
            cells = [row.rpartition(",")[0].replace("_", str(IRRELEVANT)) for row in rows]
            kind = np.float32 if header.startswith("vector_") else np.int32
            return np.loadtxt(cells, kind, delimiter=",", ndmin=2)

    def read_messages(self, rounds: Rounds, name: str = LANGUAGE) -> Ints:
        with _reading(self.path / name) as path:
            rows = path.read_text("utf-8").splitlines()[1:]
            if len(rows) != len(rounds):
                raise InputError(f"it has {len(rows)} rows for {len(rounds)} training rounds.")
            return np.loadtxt([row.rpartition(",")[2] for row in rows], np.int64, ndmin=2)


def stored_configs(out: Path) -> dict[int, dict[str, Any]]:
    """The `config.json` of each run directly in `out`, in the order of their seeds."""
    configs = {}
    for folder in filter(RunFolder.is_run, map(RunFolder, out.glob("seed-*"))):
        config = folder.read_config()
        if folder == RunFolder.of(out, config["seed"]):
            configs[config["seed"]] = config
    return dict(sorted(configs.items()))


def read_config(path: Path) -> dict[str, Any]:
    """A run's `config.json`, or a part of one."""
    with _reading(path):
        config = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold a JSON object with the objects 'game' and 'training'.")
    check_format(str(path), config.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    with _reading(path):
        for part in ("game", "training", "own", "variables", "start"):
            if not isinstance(config.get(part, {}), dict):
                raise InputError(f"{part!r} must be a JSON object.")
        start_condition(config)  # an edited entry is refused here, with the file's name
        check_names(config.get("game", {}), GameConfig)
        check_names(config.get("training", {}), TrainConfig)
        if is_whole(config):
            if isinstance(features := config["game"].get("features"), dict):
                copy = path.with_name(_FEATURES.format(features["digest"]))
                features["path"] = str(copy.absolute())
            # A setting that is newer than the run gets its default, never the preset's value.
            config["game"] = game_to_json(game_from_json(config["game"]))
            settings = TrainConfig(**asdict(TrainConfig()) | config["training"])
            config["training"] = json.loads(json.dumps(asdict(settings)))
    return config


def is_whole(config: Mapping[str, Any]) -> bool:
    """Whether a run wrote this `config.json`, so that it holds every setting of its day."""
    return {"game", "training", "versions"} <= set(config)


def may_misname_data(config: Mapping[str, Any]) -> bool:
    """Whether a run's checksum of its data set may be one of the earlier, incomplete kind.

    That left out a column called `targets` even in a user's game, where it may hold the labels.
    """
    game = config["game"]["game"]
    return "data" in config["own"] and isinstance(game, Mapping) and "targets" in game["columns"]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content and content[key] != value:
            raise InputError(f"{key!r} is given twice.")
        content[key] = value
    return content


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    """Name the file in any fault that reading it meets."""
    try:
        yield path
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _json_line(line: dict[str, Any]) -> bytes:
    return json.dumps(line, allow_nan=False).encode() + b"\n"
