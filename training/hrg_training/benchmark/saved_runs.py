"""A fit's trained pairs as runs. They travel as bytes, since a worker may have another disk."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hrg_env import Dataset
from hrg_env.files import write_atomically
from hrg_training.benchmark.suite import TaskSpec
from hrg_training.benchmark.task_rounds import rounds_of
from hrg_training.benchmark.teams import Team

RUNS = "runs"


def run_folders(algorithm: str, task: TaskSpec, seed: int) -> list[Path]:
    """The run of each of the task's scored pairs, within the benchmark's folder."""
    folder = Path(RUNS, _folder_name(algorithm), _folder_name(task.name))
    if task.has_population:
        return [folder / f"sender-{s}-receiver-{r}" / f"seed-{seed}" for s, r in task.scored_pairs]
    return [folder / f"seed-{seed}"]


def pack_runs(
    algorithm: str, team: Team, task: TaskSpec, seed: int, curve: Sequence[tuple[int, float]]
) -> dict[Path, bytes]:
    """The content of each file in the `run_folders`."""
    from hrg_training.studies.assessing import assess  # which loads torch

    rounds = rounds_of(task)
    data = Dataset(rounds.train, rounds.validation, rounds.test)
    history = [{"rounds_played": played, "validation_accuracy": each} for played, each in curve]
    with TemporaryDirectory() as scratch:
        for (s, r), folder in zip(
            task.scored_pairs, run_folders(algorithm, task, seed), strict=True
        ):
            pair, out = (team.senders[s], team.receivers[r]), scratch / folder.parent
            assess(*pair, data, name=algorithm, seed=seed, history=history or None, out=out)
        paths = [path for path in Path(scratch).rglob("*") if path.is_file()]
        return {path.relative_to(scratch): path.read_bytes() for path in paths}


def unpack_runs(packed: Mapping[Path, bytes], folders: Sequence[Path], out: Path) -> None:
    """Write the files under `out`, in the place of any earlier runs in the `folders`."""
    for folder in folders:
        if (out / folder).exists():
            shutil.rmtree(out / folder)
    for path, content in packed.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / path, content)


def _folder_name(name: str) -> str:
    """Any name as one folder's. A digest tells apart names that lose characters on the way."""
    plain = re.sub(r"[^A-Za-z0-9_ -]", "_", name)
    if plain == name.strip():
        return plain
    return f"{plain.strip()}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
