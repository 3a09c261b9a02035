"""Training every point of a grid with every seed."""

import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from hrg_env import Dataset, GameConfig, InputError
from hrg_env.files import write_atomically
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.display.text import printable
from hrg_training.planning.claiming import claim
from hrg_training.planning.jobs import Job
from hrg_training.planning.limits import memory_of, one_of_each_size
from hrg_training.planning.requests import check_can_train, checked_seeds
from hrg_training.runs.contrasts import Runs
from hrg_training.runs.folder import ERROR
from hrg_training.runs.labels import check_name, variables_text
from hrg_training.runs.loading import load_run
from hrg_training.runs.rows import rows_as_csv, score_columns
from hrg_training.runs.run import Run
from hrg_training.settings.naming import describe
from hrg_training.studies.grid import points_of
from hrg_training.studies.sweep_jobs import Study, plan_sweep

TABLE = "sweep.csv"


class FailedRunsWarning(UserWarning):
    """Some runs of a sweep failed."""


class Sweep(Runs):
    """The finished runs of a sweep, in the grid's order.

    Besides one for each variable and `seed`, the table has these columns:

    - `test_accuracy`, `test_shuffled_accuracy`, and the same for `train` and `validation`.
    - The language scores, such as `topsim_distinct` and `nmi`, and their chance levels, such as
      `chance_nmi`. In a population each is the mean over the senders, as `language_of` says.
    - `last_NAME`: the last value that a callback, objective or history logged as `NAME`.
    - `warnings`: why the run's scores may mislead, if there is a reason.

    Attributes:
        table: a dict for each run, with its variables, seed and scores; `pandas.DataFrame` takes
            the list. The row of a run that failed has its `error`, and no scores.
    """

    table: list[dict[str, Any]]

    @property
    def failures(self) -> list[dict[str, Any]]:
        """The table's rows of the runs that failed."""
        return [row for row in self.table if row["error"]]


def sweep(
    game: GameConfig | Dataset | None,
    grid: Mapping[str, Iterable[Any] | Mapping[Any, Any]],
    *,
    seeds: Iterable[int] = (0,),
    setup: Callable[..., Mapping[str, Any] | Dataset] | None = None,
    learn: Callable[..., Sequence[Any]] | None = None,
    name: str | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
    backend: Backend | None = None,
    stack: bool = False,
    tensorboard: bool = False,
    progress: bool = True,
    **fixed: Any,
) -> Sweep:
    """Train a pair for each combination of the grid's values and each seed, in other processes.

    Runs that `out` holds are kept, and unfinished ones go on. One that fails stops no other.

    Args:
        grid: the values of each variable, as a list, or as a dict that gives each value a name.
            A variable is a setting of the game or of training, a part such as `objective`, or a
            parameter of `setup` or `learn`.
        setup: turns your own variables into a dict of arguments for `train`, or into a data set. It
            gets those of the variables, of `game` and of the run's `seed` that it has parameters
            for.
        learn: your own training, in place of ours. `learn(data, seed)` also gets the variables that
            it has parameters for, and returns the arguments of `assess`: a sender policy, a
            receiver policy and, if it likes, a history.
        name: what reports call the agents of `learn`. The function's name, unless given.
        out: gets a folder of runs for each combination, and the table as `sweep.csv`.
        overwrite: train the grid's runs anew, even if `out` holds them.
        fixed: settings and parts that all runs share. The other arguments are `train_seeds`'s.
    """
    if not isinstance(game, GameConfig | Dataset | None):
        raise InputError(f"game must be a GameConfig or a Dataset, not {type(game).__name__}.")
    if "resume" in fixed:
        raise InputError("A sweep always goes on with the runs in out: leave out resume.")
    if name is not None and learn is None:
        raise InputError("name is for the agents of your own function learn.")
    if name is not None:
        check_name("name", name)
    elif learn is not None:
        name = describe(learn)
    study = Study(
        game=game,
        seeds=checked_seeds(seeds),
        fixed=fixed,
        setup=setup,
        learn=learn,
        options={
            "device": device,
            "threads": threads,
            "stack": stack,
            "tensorboard": tensorboard,
            "name": name,
        },
    )
    backend = backend or Backend()
    if workers is not None:
        backend = replace(backend, workers=workers)
    folder = None if out is None else Path(out)
    return run_study(study, grid, folder, backend, overwrite=overwrite, progress=progress)


def run_study(
    study: Study,
    grid: Mapping[str, Any],
    folder: Path | None,
    backend: Backend,
    *,
    overwrite: bool,
    progress: bool = True,
) -> Sweep:
    """Plan the grid's jobs, claim their folders, and train those that are not finished."""
    jobs = plan_sweep(study, points_of(grid, len(study.seeds)), folder, overwrite=overwrite)
    for table in dict.fromkeys(job.game.objects for job in jobs):
        if table and progress:
            print(printable(table.summary()), file=sys.stderr)
    check_can_train(jobs, backend, resume=not overwrite)
    with claim(jobs, resume=not overwrite):
        result = _result(jobs, _finish_all(jobs, backend, progress=progress), list(grid))
        if folder:
            write_atomically(folder / TABLE, rows_as_csv(result.table))
    if failures := result.failures:
        warnings.warn(
            f"{len(failures)} of {len(jobs)} runs failed, the first with {failures[0]['error']}",
            FailedRunsWarning,
            stacklevel=3,
        )
    return result


def _finish_all(jobs: Sequence[Job], backend: Backend, *, progress: bool) -> list[Run | Failure]:
    pending = [index for index, job in enumerate(jobs) if not job.finished]
    if progress and len(pending) < len(jobs):
        print(f"Keeping {len(jobs) - len(pending)} finished runs of {len(jobs)}.", file=sys.stderr)
    endings: dict[int, Run | Failure | None] = {}
    if pending:
        from hrg_training.loop.launch import device_for, train_all, with_workers

        missing = [replace(jobs[i], device=device_for(jobs[i].device, backend)) for i in pending]
        backend = with_workers(backend, max(one_of_each_size(missing), key=memory_of))
        with closing(train_all(missing, backend, progress=progress, isolate=True)) as trained:
            for index, ending in trained:
                if isinstance(ending, BaseException):
                    endings[pending[index]] = _failure(missing[index], ending, progress=progress)
                else:
                    endings[pending[index]] = ending
    return [endings.get(index) or _stored_run(job) for index, job in enumerate(jobs)]


def _failure(job: Job, error: BaseException, *, progress: bool) -> Failure:
    """The error in one line. Its traceback is kept beside the run."""
    failure = Failure.of(error)
    if job.folder:
        job.folder.write(ERROR, failure.traceback.encode(errors="backslashreplace"))
    if progress:
        about = f"{variables_text(job.variables)}, seed {job.seed}"
        print(printable(f"Failed: {about}. {failure.error}"), file=sys.stderr)
    return failure


def _stored_run(job: Job) -> Run:
    assert job.folder is not None
    return load_run(job.folder.path, game=job.game)


def _result(jobs: Sequence[Job], endings: Sequence[Run | Failure], names: Sequence[str]) -> Sweep:
    result, rows = Sweep(), []
    for job, ending in zip(jobs, endings, strict=True):
        variables = {**{name: job.variables[name] for name in names}, "seed": job.seed}
        if isinstance(ending, Failure):
            rows.append({**variables, "error": ending.error})
        else:
            result.append(replace(ending, _parts=job.parts))
            scores = {k: v for k, v in score_columns(ending).items() if k not in variables}
            rows.append({**variables, **scores, "error": None})
    columns = [*dict.fromkeys(name for row in rows for name in row if name != "error"), "error"]
    result.table = [{name: row.get(name) for name in columns} for row in rows]
    return result
