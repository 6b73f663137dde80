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
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple, NoReturn

import cloudpickle

from abstain_gym import registry
from abstain_gym.errors import InputError, SetupError
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.records import Record

SHARD = 16
"""The most jobs that are sent to a worker at once."""
_PENDING_SHARDS_PER_WORKER = 4
_STDOUT = 1
_STDERR = 2

Played = list[tuple[Record, Scored]]
"""What `Player.play` returned for each job of a shard."""


class Cluster(NamedTuple):
    """An executor that runs functions in other processes, on this machine or on others."""

    executor: Executor
    size: int
    """How many it can run at once."""


def packed_entry(env_id: str) -> bytes:
    """An environment's registration, for `register_missing` in another process."""
    try:
        packed: bytes = cloudpickle.dumps(registry.entry_of(env_id))
    except Exception as error:
        return pickle.dumps(_unusable_entry(env_id, error))
    return packed


def _registered_envs() -> dict[str, bytes]:
    return {env_id: packed_entry(env_id) for env_id in registry.env_ids()}


def register_missing(entries: dict[str, bytes]) -> None:
    """Register the parent's environments in a worker, which starts with the shipped ones alone."""
    for env_id, packed in entries.items():
        if env_id in registry.env_ids():
            continue
        try:
            entry = pickle.loads(packed)
        except Exception as error:
            entry = _unusable_entry(env_id, error)
        if env_id not in registry.env_ids():  # unpacking may have imported the module that registers it
            registry.register(env_id, entry.env, careful=entry.careful)


def _unusable_entry(env_id: str, error: Exception) -> registry.Entry:
    """An entry that fails when it is used, so that one environment that cannot travel stops no run of another."""
    return registry.Entry(partial(_refuse, f"{env_id} cannot be sent to other processes: {error}"), None)


def _refuse(message: str) -> NoReturn:
    raise SetupError(message)


def _exit_with_parent() -> None:
    """Wait for the parent process to end, and then end this one, so that killing a run leaves no worker behind."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)


def _start_worker(entries: dict[str, bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.dup2(_STDERR, _STDOUT)  # whatever an agent prints stays out of the results
    register_missing(entries)


@contextmanager
def processes(count: int) -> Iterator[Cluster]:
    """Start a pool of worker processes, which know the environments that were registered in this one."""
    other_children = set(multiprocessing.active_children())
    with ProcessPoolExecutor(
        max_workers=count,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=_start_worker,
        initargs=(_registered_envs(),),
    ) as pool:
        try:
            yield Cluster(pool, count)
        except BrokenProcessPool:
            raise InputError(
                'a worker process died; in a script, is the call under `if __name__ == "__main__"`?'
            ) from None
        except BaseException:
            # Kill the workers, or leaving the pool would wait for their work.
            for worker in set(multiprocessing.active_children()) - other_children:
                worker.kill()
            raise


@lru_cache(maxsize=1)
def _unpack_player(packed: bytes) -> Player:
    """The player that `play_on` packed. It is cached, so a worker makes its environments once and not every shard."""
    entries, new_player = pickle.loads(packed)
    register_missing(entries)
    player: Player = new_player()
    return player


def _play_shard(packed: bytes, jobs: Sequence[Job]) -> Played | InputError:
    """Play jobs in a worker. An `InputError` is returned and not raised, since a cluster would add a traceback."""
    try:
        player = _unpack_player(packed)
        return [player.play(job) for job in jobs]
    except InputError as error:
        return error


def play_on(
    cluster: Cluster, new_player: Callable[[], Player], jobs: Sequence[Job], *, is_costly: bool
) -> Iterator[tuple[Record, Scored]]:
    """Play the jobs on a cluster, and yield each episode's record and score.

    Args:
        cluster: Where to play.
        new_player: Makes a worker's player. It is sent there with cloudpickle.
        jobs: What to play.
        is_costly: Whether episodes cost money or much time. Those are sent one by one and yielded as they end, so
            that a crash loses no finished one. Others are sent in shards and yielded in the order of the jobs.
    """
    try:
        packed = cloudpickle.dumps((_registered_envs(), new_player))
    except Exception as error:
        raise InputError(f"the agent cannot be sent to other processes: {error}") from None
    jobs_per_worker = max(1, len(jobs) // cluster.size)
    shard_size = 1 if is_costly else min(SHARD, jobs_per_worker)
    shards = (jobs[start : start + shard_size] for start in range(0, len(jobs), shard_size))
    pending: list[Future[Played | InputError]] = []

    def submit_next(count: int) -> None:
        for shard in islice(shards, count):
            pending.append(cluster.executor.submit(_play_shard, packed, shard))

    submit_next(_PENDING_SHARDS_PER_WORKER * cluster.size)
    while pending:
        future = wait(pending, return_when=FIRST_COMPLETED).done.pop() if is_costly else pending[0]
        pending.remove(future)
        played = future.result()
        if isinstance(played, InputError):
            raise played
        submit_next(1)
        yield from played
