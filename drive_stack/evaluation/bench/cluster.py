"""Workers as Ray actors. Ray is an optional extra, so it is imported only when asked for."""

from __future__ import annotations

import logging
import os
import site
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ParamSpec, TypeVar
from unittest.mock import patch
from urllib.parse import urlsplit

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.workers import Crew, one_line

P = ParamSpec("P")
T = TypeVar("T")
CONNECT_S = 5.0


@contextmanager
def ray_crew(address: str, workers: int | None) -> Iterator[Crew]:
    """A worker for each of the cluster's CPUs. `local` starts a private cluster on loopback."""
    if not find_spec("ray"):
        raise InputError("--ray needs Ray; run pip install ray")
    if address not in ("auto", "local"):
        _knock(address)
    # Ray prints notices of its own, which must not mix with a result.
    with TemporaryDirectory() as home, patch.dict(os.environ), redirect_stdout(sys.stderr):
        private: dict[str, Any] = {}
        if address == "local":
            os.environ.update(_private_environment(Path(home)))
            private = {"include_dashboard": False, "num_cpus": workers}
        import ray

        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **private)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise InputError(f"cannot join Ray at {address}: {one_line(error)}") from None
        try:
            if not (cpus := int(ray.cluster_resources().get("CPU", 0))):
                raise InputError(f"the Ray cluster at {address} has no CPUs; add a node with some")
            with closing(Crew(_Actor, min(workers or cpus, cpus))) as crew:
                yield crew
        finally:
            ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself tries a wrong address for minutes."""
    try:
        url = urlsplit(address if "://" in address else f"//{address}")
        if not (url.hostname and url.port):
            raise ValueError(address)
        socket.create_connection((url.hostname, url.port), CONNECT_S).close()
    except ValueError:
        raise InputError(f"--ray is HOST:PORT, auto or local, not {address!r}") from None
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"no Ray cluster answers at {address} ({cause}); start one") from None


def _private_environment(home: Path) -> dict[str, str]:
    """Even with statistics off, Ray asks cloud metadata services unless it finds this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, Ray's switch for loopback.
    }


class _Caller:
    def call(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return work(*args, **kwargs)


class _Actor(Executor):
    """Ray holds an actor with one CPU to one thread of arithmetic."""

    def __init__(self) -> None:
        import ray

        self._handle: Any = ray.remote(num_cpus=1)(_Caller).remote()

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = self._handle.call.remote(work, *args, **kwargs).future()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        import ray

        ray.kill(self._handle)
