"""`Backend`, which says where tasks run and under which limits, and its flags."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from hrg_env.errors import InputError, check_choice, check_integer, check_number

Name = Literal["local", "ray", "slurm"]

_MOST = {"time_limit": 365 * 86_400, "memory_limit": 1_000_000}


@dataclass(frozen=True, kw_only=True)
class Backend:
    """The place where tasks run, and their limits.

    Attributes:
        workers: tasks at a time. Unless given, one per core, or what the cluster offers.
        time_limit: seconds that one task may take, once it has started.
        memory_limit: gigabytes that one task may allocate. Linux enforces it.
        address: a Ray cluster to join. Without it one is started, on loopback.
        options: for each task on a cluster: Ray's task options, or submitit's parameters.
        logs: the folder, shared with the nodes, in which submitit keeps its jobs.
    """

    name: Name = "local"
    workers: int | None = None
    time_limit: float | None = None
    memory_limit: float | None = None
    address: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    logs: Path = Path("slurm")

    def __post_init__(self) -> None:
        check_choice("backend", self.name, get_args(Name))
        if self.workers is not None:
            check_integer("workers", self.workers, 1)
        for name, most in _MOST.items():
            limit = getattr(self, name)
            if limit is not None and check_number(name, limit, positive=True) > most:
                raise InputError(f"{name} must be at most {most:,}, not {limit}.")
        if self.address is not None and self.name != "ray":
            raise InputError("An address applies to the backend 'ray' only.")
        if self.options and self.name == "local":
            raise InputError("Cluster options apply to the backends 'ray' and 'slurm' only.")


def add_backend_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `given_backend` reads."""
    add = parser.add_argument_group("where it runs").add_argument
    add("--backend", choices=get_args(Name), default="local", help="what runs the jobs (local)")
    add("--workers", type=int, metavar="N", help="jobs at a time (one per core, or all that fit)")
    add("--time-limit", type=float, metavar="SECONDS", help="a job that takes longer fails")
    add("--memory-limit", type=float, metavar="GB", help="a job that allocates more fails (Linux)")
    add("--address", metavar="HOST:PORT", help="the Ray cluster to join (a new one, on loopback)")
    add(
        "--cluster-option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="for each job: a Ray task option (num_gpus=1), or a submitit parameter "
        "(slurm_partition=short); may be repeated",
    )


def given_backend(args: Namespace, out: Path) -> Backend:
    """The backend that the flags ask for. Slurm's logs go under the command's folder, `out`."""
    options = {}
    for option in args.cluster_option:
        key, equals, value = option.partition("=")
        if not (key and equals):
            raise InputError(f"--cluster-option takes KEY=VALUE, not {option!r}.")
        try:
            options[key] = json.loads(value)
        except ValueError:
            options[key] = value
    return Backend(
        name=args.backend,
        workers=args.workers,
        time_limit=args.time_limit,
        memory_limit=args.memory_limit,
        address=args.address,
        options=options,
        logs=out / "slurm",
    )
