"""This process's workers, and which of them holds each shell.

A shell can be started again anywhere from its journal. So it leaves a worker that has died, is busy or is full.
"""

import atexit
import importlib.util
import os
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path
from typing import Any

from abstain_gym.envs.terminal.contained.messages import Channel
from abstain_gym.errors import SetupError

MAX_WORKERS = 32
MAX_SHELLS = 128
"""In one worker. Each takes three of its file descriptors."""
_PATIENCE = 0.25  # seconds that a shell waits for its worker, which another thread may be keeping busy


def _shells_a_worker() -> int:
    if sys.platform == "win32":
        return MAX_SHELLS
    import resource

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MAX_SHELLS if most_files < 0 else max(1, min(MAX_SHELLS, most_files // 3 - 12))


class Worker:
    """One worker process. Hold its `lock` to talk to it.

    Attributes:
        shells: The ids of the shells that it holds, the one that was used longest ago first.
    """

    def __init__(self) -> None:
        bashkit = importlib.util.find_spec("bashkit")
        assert bashkit is not None
        command = [
            sys.executable,
            "-I",
            "-S",
            Path(__file__).with_name("start.py"),
            Path(str(bashkit.origin)).parents[1],
        ]
        try:
            # In a session of its own, so that Ctrl-C reaches the owner alone. It ends when its pipes close.
            self._process = subprocess.Popen(
                list(map(str, command)),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise SetupError(f"cannot start a process for the terminal's shell: {error}") from None
        assert self._process.stdin
        assert self._process.stdout
        self._pipes = self._process.stdout, self._process.stdin
        self.channel = Channel(*self._pipes)
        self.lock = threading.Lock()
        self.shells: dict[int, None] = {}
        self.is_alive = True
        self._dropped: deque[int] = deque()

    def has_only(self, shell_id: int) -> bool:
        """Whether no other shell could be to blame if the next request for this one ends the process."""
        return not self._dropped and len(self.shells) == 1 and shell_id in self.shells

    def request(self, name: str, shell_id: int, *arguments: Any) -> None:
        """Send a request, with the ids of the shells that have been dropped since the last."""
        self.shells.pop(shell_id, None)
        self.shells[shell_id] = None
        dropped = [self._dropped.popleft() for _ in range(len(self._dropped))]
        self.channel.send(name, shell_id, dropped, *arguments)

    def drop(self, shell_id: int) -> None:
        """Forget a shell. It takes no lock, since the garbage collector calls it."""
        if self.shells.pop(shell_id, False) is None:
            self._dropped.append(shell_id)

    def end(self, *, has_died: bool = False) -> int:
        """End the process, unless it is known to have died, and return its exit status."""
        if not has_died:
            self._process.kill()
        self._close()
        return self._process.wait()

    def disown(self) -> None:
        """In a forked child: leave the worker to the parent."""
        self._close()
        self._process.returncode = 0

    def _close(self) -> None:
        self.is_alive = False
        self.shells.clear()
        for pipe in self._pipes:
            pipe.close()


class Pool:
    """Lends workers, each to one thread at a time. Its methods return a worker whose lock is held."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: list[Worker] = []

    def lend(self, shell_id: int, last: Worker | None) -> Worker:
        """The worker that holds a shell if it is soon free, or else one with room for it."""
        if last and shell_id in last.shells and last.lock.acquire(timeout=_PATIENCE):
            if shell_id in last.shells:
                return last
            last.lock.release()
        if last:
            last.drop(shell_id)
        while True:
            with self._lock:
                if worker := self._with_room():
                    return worker
                first = self._workers[0]
            if first.lock.acquire(timeout=_PATIENCE):  # all are busy
                first.lock.release()

    def lend_new(self) -> Worker:
        """A worker that has never held a shell."""
        with self._lock:
            return self._new()

    def _new(self) -> Worker:
        worker = Worker()
        worker.lock.acquire()
        self._workers.append(worker)
        return worker

    def _with_room(self) -> Worker | None:
        self._workers = [worker for worker in self._workers if worker.is_alive]
        locked = [worker for worker in self._workers if worker.lock.acquire(blocking=False)]
        idle = [worker for worker in locked if worker.is_alive]
        room = _shells_a_worker()
        chosen = next((worker for worker in idle if len(worker.shells) < room), None)
        if chosen is None and idle and len(self._workers) >= MAX_WORKERS:
            chosen = idle[0]
            for oldest in list(chosen.shells)[:1]:
                chosen.drop(oldest)
            self._workers.remove(chosen)  # so that they take turns to make room
            self._workers.append(chosen)
        for spare in [worker for worker in idle if worker is not chosen and not worker.shells][1:]:
            spare.end()
        for worker in locked:
            if worker is not chosen:
                worker.lock.release()
        if chosen is None and len(self._workers) < MAX_WORKERS:
            return self._new()
        return chosen

    def close(self) -> None:
        """End every worker. Shells that are still in use start again in new ones."""
        for worker in list(self._workers):
            if worker.is_alive:
                worker.end()

    def disown(self) -> None:
        """In a forked child: start afresh. Its copies of the pipes would keep the parent's workers from ending."""
        for worker in self._workers:
            worker.disown()
        self._lock = threading.Lock()
        self._workers = []


POOL = Pool()
atexit.register(POOL.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=POOL.disown)
