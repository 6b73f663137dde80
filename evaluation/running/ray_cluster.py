"""Connects to a running Ray cluster, on which a run's episodes can then be played."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from abstain_gym.errors import InputError, require_extra
from abstain_gym.evaluation.running.workers import Cluster

_RETRIES = 5  # of a shard whose worker or node has died


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


class _RayExecutor(Executor):
    """Ray behind the standard `Executor` interface. Keyword arguments are not passed on."""

    def __init__(self, ray: Any) -> None:
        self._remote_call = ray.remote(max_retries=_RETRIES)(_call)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = self._remote_call.remote(function, *arguments).future()
        return future


@contextmanager
def ray_cluster(address: str) -> Iterator[Cluster]:
    """Connect to the Ray cluster at `address`, or use this process's connection if it has one.

    It never starts a cluster, because Ray's start-up contacts cloud metadata addresses.
    """
    if address.strip() in ("", "local"):
        raise InputError("give the address of a Ray cluster that is running; for this machine alone, use workers")
    require_extra("ray", "ray", "playing on a Ray cluster")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    owns_connection = not ray.is_initialized()
    try:
        if owns_connection:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach a Ray cluster at {address}: {error}") from None
    try:
        cores = int(ray.cluster_resources().get("CPU", 1))
        yield Cluster(_RayExecutor(ray), size=max(1, cores))
    except ray.exceptions.RayError as error:
        last_line = str(error).strip().splitlines()[-1]  # Ray's message is a whole traceback
        raise InputError(f"the Ray cluster failed: {last_line}") from None
    finally:
        if owns_connection:
            ray.shutdown()
