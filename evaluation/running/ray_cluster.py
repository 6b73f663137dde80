"""A running Ray cluster, as somewhere to play shards."""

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
    def __init__(self, ray: Any) -> None:
        self._remote = ray.remote(max_retries=_RETRIES)(_call)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = self._remote.remote(function, *arguments).future()
        return future


@contextmanager
def ray_cluster(address: str) -> Iterator[Cluster]:
    """It never starts a cluster, because Ray's start-up contacts cloud metadata addresses."""
    if address.strip() in ("", "local"):
        raise InputError("give the address of a Ray cluster that is running; for this machine alone, use workers")
    require_extra("ray", "ray", "playing on a Ray cluster")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    is_ours = not ray.is_initialized()
    try:
        if is_ours:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach a Ray cluster at {address}: {error}") from None
    try:
        yield Cluster(_RayExecutor(ray), max(1, int(ray.cluster_resources().get("CPU", 1))))
    except ray.exceptions.RayError as error:
        raise InputError(f"the Ray cluster failed: {str(error).strip().splitlines()[-1]}") from None
    finally:
        if is_ours:
            ray.shutdown()
