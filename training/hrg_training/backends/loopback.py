"""Ray on this machine alone. It patches Ray's private parts, so Ray has an upper bound."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from hrg_env import InputError

NO_PROBES = {"include_dashboard": False, "resources": {"TPU": 0}}  # a TPU's name is asked online


def start_local_ray(**options: Any) -> None:
    """`ray.init(**options)`, for a Ray that listens on loopback and contacts no other machine.

    End it with `ray.shutdown()`. It has no dashboard. On a cluster, call `ray.init` yourself.
    """
    import ray

    resources = {**options.pop("resources", {}), "TPU": 0}
    with loopback_only():
        ray.init("local", **{**options, **NO_PROBES, "resources": resources})
    address = ray.util.get_node_ip_address()
    if not ipaddress.ip_address(address).is_loopback:
        ray.shutdown()
        raise InputError(
            f"Ray {ray.__version__} listened on {address}, where other machines could reach it, "
            "and was stopped: install the version that hrg-env's extra 'ray' asks for."
        )


@contextmanager
def loopback_only() -> Iterator[None]:
    """Nodes that start in here listen on loopback, and contact nothing beyond it.

    Even with usage statistics and the dashboard off, Ray's API server asks the cloud providers'
    metadata addresses where it is running. No setting stops that, and tasks do not need the
    server, so it is not started.
    """
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield
