"""Taking the folders of planned jobs. Whatever trains into a folder does so within `claim`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hrg_env import InputError
from hrg_env.files import remove_partial_files
from hrg_training.planning.jobs import Job
from hrg_training.runs.folder import CONFIG, ERROR, LANGUAGE, RESULTS, RunFolder
from hrg_training.runs.locks import locked


@contextmanager
def claim(jobs: Sequence[Job], *, resume: bool) -> Iterator[None]:
    """Lock the jobs' folders until the block ends, and write each job's `config.json`.

    With that file, even a run that never began can be resumed. If another command holds one of the
    folders, or has written to one since the jobs were planned, none is changed.
    """
    stored = [(job, job.folder) for job in jobs if job.folder]
    with locked(folder.path for _, folder in stored):
        for job, folder in stored:
            if folder.stamp() != job.stamp:
                raise InputError(
                    f"{folder.path} was in use by another command after this one began, and is "
                    "left as it is: try again, or choose another folder."
                )
        for job, folder in stored:
            _prepare(job, folder, resume=resume)
        yield


def _prepare(job: Job, folder: RunFolder, *, resume: bool) -> None:
    if not (resume and job.finished):
        remove_partial_files(folder.path)
        folder.remove(ERROR)
    if not (resume and folder.has(CONFIG)):
        folder.keep_features(job.game.features)  # first, since their file may be gone
        folder.clear()
        folder.write_config(job.config())
        return
    stored = folder.read_config()
    if stored["training"]["epochs"] != job.settings.epochs:
        folder.remove(RESULTS, LANGUAGE)
        folder.write_config({**stored, **job.config()})
    elif job.variables and job.variables != stored.get("variables"):  # the grid has grown
        folder.write_config({**stored, "variables": job.variables})
