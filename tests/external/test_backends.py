"""The same benchmark in local processes, on Ray and through submitit, all on this machine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from hrg_env import InputError
from hrg_training.algorithms.lookup import find_algorithms
from hrg_training.backends.mapping import map_tasks
from hrg_training.backends.settings import Backend
from hrg_training.backends.worker import Failure
from hrg_training.benchmark import run_benchmark

pytestmark = pytest.mark.external

SUITE = {
    "name": "small",
    "seeds": [0, 1],
    "trials": 2,
    "tasks": [{"game": {"attributes": 2}, "budget": 2560}],
}

HELPER = """
import os, pathlib, time

def pause_once(signals):
    '''The first fit to come here names its node and waits to be killed, and so does the second.'''
    for turn in ("first", "second") if os.path.isdir(signals) else ():
        try:
            with open(f"{signals}/{turn}", "x") as file:
                file.write(f"{os.getpid()} {os.getppid()}")
        except FileExistsError:
            continue
        time.sleep(600)
"""
MODULE = """
from hrg_env.policies import scripted_pair
from hrg_training.benchmark import algorithm
from only_here_helper import pause_once

@algorithm(space={{"unsaid": [1]}})
def mine(task, seed, unsaid=0):
    pause_once({signals!r})
    return scripted_pair(task.config, unsaid=unsaid)
"""


def figures(summary):
    """All but the times."""
    result = summary.to_dict()
    for row in result["pairs"]["rows"]:
        del row["scores"]["seconds"]
    return result


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder of a user's two modules."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "only_here_helper.py").write_text(HELPER)
    (folder / "only_here.py").write_text(MODULE.format(signals=str(folder.parent / "signals")))
    return folder


@pytest.fixture(scope="module")
def algorithms(home):
    return find_algorithms([f"{home / 'only_here.py'}:mine", "gumbel"])


@pytest.fixture(scope="module")
def expected(algorithms):
    return figures(run_benchmark(algorithms, SUITE, backend=Backend(workers=1)))


@pytest.fixture(scope="module")
def ray_folders():
    """Keep Ray's files, and its token, apart from the user's. Its socket paths must be short."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, RAY_TMPDIR=folder, HOME=folder),
    ):
        yield


def check_faults(backend):
    faults = [lambda: 1 / 0, lambda: time.sleep(600), lambda: os._exit(3), lambda: 7]
    outcomes = dict(map_tasks(lambda fault: fault(), faults, backend))
    assert outcomes[0].error == "ZeroDivisionError: division by zero"
    assert outcomes[1] == Failure("It ran past the time limit of 3 s.")
    assert outcomes[2] == Failure("Its worker exited with code 3.")
    assert outcomes[3] == 7


def wait_for(path):
    deadline = time.monotonic() + 300
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return map(int, path.read_text().split())


@pytest.mark.skipif(bool(shutil.which("srun")), reason="these jobs would go to a real cluster")
def test_submitit_under_its_local_executor(algorithms, expected, tmp_path, capfd):
    backend = Backend(name="slurm", workers=2, logs=tmp_path)
    assert figures(run_benchmark(algorithms, SUITE, backend=backend)) == expected
    assert "submitit's local executor" in capfd.readouterr().err
    check_faults(Backend(name="slurm", workers=4, logs=tmp_path, time_limit=3))
    with pytest.raises(InputError, match="partitoin"):
        list(map_tasks(str, [0], Backend(name="slurm", logs=tmp_path, options={"partitoin": 1})))


def test_two_ray_nodes_without_the_users_files_while_workers_are_killed(
    algorithms, expected, home, ray_folders, request
):
    import ray  # noqa: F401, I001 (it brings psutil)
    import psutil
    from ray.cluster_utils import Cluster

    from hrg_training.backends.loopback import NO_PROBES, loopback_only

    hidden, signals = home.rename(home.with_name("hidden")), home.parent / "signals"
    signals.mkdir()
    request.addfinalizer(lambda: (hidden.rename(home), shutil.rmtree(signals)))

    def sabotage():
        """Both nodes are busy at once. One loses its worker, and the other goes down whole."""
        raylet = second.all_processes["raylet"][0].process.pid
        workers = [psutil.Process(list(wait_for(signals / n))[1]) for n in ("first", "second")]
        [on_head] = [w for w in workers if raylet not in [p.pid for p in w.parents()]]
        on_head.kill()
        cluster.remove_node(second, allow_graceful=False)

    with loopback_only():
        cluster = Cluster(initialize_head=True, head_node_args=NO_PROBES)
        try:
            second = cluster.add_node(**NO_PROBES)
            assert cluster.address.startswith("127.0.0.1:")
            with ThreadPoolExecutor() as thread:
                saboteur = thread.submit(sabotage)
                backend = Backend(name="ray", address=cluster.address)
                summary = run_benchmark(algorithms, SUITE, backend=backend)
            saboteur.result()
        finally:
            cluster.shutdown()
    assert figures(summary) == expected


def test_a_ray_cluster_of_our_own_stays_on_loopback(ray_folders):
    import ray

    def look(_):
        import psutil

        raylet = next(p for p in psutil.Process().parents() if p.name() == "raylet")
        siblings = [" ".join(p.cmdline()) for p in raylet.parent().children()]
        return raylet.cmdline(), siblings, os.environ["RAY_USAGE_STATS_ENABLED"]

    [(_, (raylet, siblings, statistics))] = map_tasks(look, [0], Backend(name="ray", workers=1))
    assert "--node_ip_address=127.0.0.1" in raylet
    assert any("gcs_server" in command for command in siblings)
    assert not any("dashboard.py" in command for command in siblings)
    assert statistics == "0"
    assert not ray.is_initialized()


@pytest.mark.parametrize(
    ("suite", "entrants", "count"),
    [
        ("frontier-smoke", ("gumbel-softmax", "ppo"), 17),
        ("frontier-2-smoke", ("gumbel-softmax-2", "ppo-2"), 15),
    ],
)
def test_the_frontier_gives_the_same_on_ray_and_after_a_kill(
    ray_folders, tmp_path, suite, entrants, count
):
    def command(out, *flags):
        names = [*entrants, "--suite", suite, "--workers", "1"]
        program = "import sys; from hrg_training.cli import main; sys.exit(main(sys.argv[1:]))"
        return [sys.executable, "-c", program, "benchmark", *names, "--out", tmp_path / out, *flags]

    def fits(out):
        """All that is stored of the entrants' fits, but their times."""
        file = tmp_path / out / "results.jsonl"
        lines = map(json.loads, file.read_text().split("\n")[:-1] if file.exists() else [])
        return [
            (
                line["fit"],
                line["task"],
                {k: v for k, v in line["scores"].items() if "seconds" not in k},
            )
            for line in lines
            if line.get("fit") in entrants
        ]

    with subprocess.Popen(command("local")) as first:
        while len(fits("local")) < 4 and first.poll() is None:
            time.sleep(0.1)
        first.kill()
    assert 4 <= len(fits("local")) < count
    subprocess.run(command("local"), check=True)
    subprocess.run(command("ray", "--backend", "ray"), check=True)
    assert len(fits("local")) == count  # none was made twice
    assert sorted(fits("ray"), key=str) == sorted(fits("local"), key=str)


def test_faults_on_ray(ray_folders):
    check_faults(Backend(name="ray", workers=2, time_limit=3))
    with pytest.raises(InputError, match="num_gups"):
        list(map_tasks(str, [0], Backend(name="ray", options={"num_gups": 1})))
    with pytest.raises(InputError, match="num_cpus=2, but Ray has 1"):
        list(map_tasks(str, [0], Backend(name="ray", workers=1, options={"num_cpus": 2})))
