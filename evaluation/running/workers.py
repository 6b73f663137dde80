"""Pools of processes, and playing a run's episodes in them a shard at a time."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import cloudpickle

from abstain_gym import registry
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.records import Record

SHARD = 16

Played = list[tuple[Record, Scored]]


class Cluster(NamedTuple):
    """Anything that runs a function elsewhere."""

    executor: Executor
    size: int


def _entries() -> dict[str, registry.Entry]:
    return {env_id: registry.entry_of(env_id) for env_id in registry.env_ids()}


def _register(entries: dict[str, registry.Entry]) -> None:
    for env_id, entry in entries.items():
        if env_id not in registry.env_ids():
            registry.register(env_id, entry.env, careful=entry.careful)


def _start_worker(entries: dict[str, registry.Entry]) -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=follow_parent, daemon=True).start()
    os.dup2(2, 1)  # whatever an agent prints stays out of the results
    _register(entries)


@contextmanager
def processes(count: int) -> Iterator[Cluster]:
    """New ones, which know the environments that were registered in this one."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, (_entries(),)) as pool:
        try:
            yield Cluster(pool, count)
        except BrokenProcessPool:
            raise InputError(
                'a worker process died; in a script, is the call under `if __name__ == "__main__"`?'
            ) from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:  # or leaving would wait for their work
                worker.kill()
            raise


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Player:
    entries, new_player = pickle.loads(packed)
    _register(entries)
    player: Player = new_player()
    return player


def _play_shard(packed: bytes, jobs: Sequence[Job]) -> Played | InputError:
    try:
        return list(map(_unpack(packed).play, jobs))
    except InputError as error:  # as a value, since a cluster would wrap it in a traceback
        return error


def play_on(
    cluster: Cluster, new_player: Callable[[], Player], jobs: Sequence[Job], *, is_costly: bool
) -> Iterator[tuple[Record, Scored]]:
    """In the order of the jobs. Costly episodes come one by one as they end, so that a crash loses no finished one."""
    try:
        packed = cloudpickle.dumps((_entries(), new_player))
    except Exception as error:
        raise InputError(f"the agent cannot be sent to other processes: {error}") from None
    size = 1 if is_costly else max(1, min(SHARD, len(jobs) // cluster.size))
    futures = (cluster.executor.submit(_play_shard, packed, jobs[n : n + size]) for n in range(0, len(jobs), size))
    pending: list[Future[Played | InputError]] = list(islice(futures, 4 * cluster.size))
    while pending:
        ended = wait(pending, return_when=FIRST_COMPLETED).done.pop() if is_costly else pending[0]
        pending.remove(ended)
        played = ended.result()
        if isinstance(played, InputError):
            raise played
        pending += islice(futures, 1)
        yield from played
