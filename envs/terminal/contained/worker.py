"""A worker process: it holds many shells, answers their owner's requests, and ends itself if an action runs away."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from bashkit import BuiltinContext, BuiltinResult

from abstain_gym.envs.terminal.contained.bash import LiveShell, read_file, write_file
from abstain_gym.envs.terminal.contained.messages import EXIT_HOST_FAULT, EXIT_OVER_TIME, MAX_READ_BYTES, Channel

MAX_SECONDS = 5
"""Of CPU time for one action; and of time in which it does nothing. A busy machine thus makes no action too slow."""
MAX_MEMORY = 512 * 1024**2
_STACK_BYTES = 8 * 1024**2  # fixed, so that the same nesting overflows it whatever the host's `ulimit -s`
_TICK = 0.05  # seconds
_LEAST_WORK = 0.0002  # CPU seconds in a tick, below which the action was doing nothing
_MOST_STDIN = 4 * MAX_READ_BYTES  # characters that a service is given


def serve() -> None:
    """Answer requests until the owner goes away."""
    _limit_resources()
    server = _Server(Channel(open(0, "rb"), open(1, "wb", buffering=0)))  # noqa: SIM115 - open for the process's life
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=server.answer_requests, daemon=True).start()
    _watch(server)


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    for limit, value in ((resource.RLIMIT_NOFILE, most_files), (resource.RLIMIT_DATA, MAX_MEMORY)):
        with suppress(ValueError, OSError):  # the host's own limit is lower, or it has no such limit
            resource.setrlimit(limit, (value, value))


def _watch(server: "_Server") -> NoReturn:
    """End the process when one action has worked, or done nothing, for `MAX_SECONDS`."""
    watched, worked, idled = None, 0.0, 0.0
    before = 0.0
    while True:
        time.sleep(_TICK)
        now = time.process_time() - time.thread_time()
        work, before = now - before, now
        if server.action_number != watched:
            watched, worked, idled = server.action_number, 0.0, 0.0
        elif server.is_running:
            worked += work
            idled += _TICK if work < _LEAST_WORK else 0.0
        if max(worked, idled) > MAX_SECONDS:
            os._exit(EXIT_OVER_TIME)


def end_process(error: BaseException) -> NoReturn:
    """End at once, since a shell may be left in any state. The owner takes any status but two for a crash."""
    os._exit(EXIT_HOST_FAULT if isinstance(error, OSError) else 0 if isinstance(error, EOFError) else 1)


class _Server:
    """The shells of one worker.

    Attributes:
        action_number: Counts the actions that were asked for.
        is_running: Whether one is running, and not waiting for the owner.
    """

    def __init__(self, channel: Channel) -> None:
        self.action_number = 0
        self.is_running = False
        self._channel = channel
        self._shells: dict[int, LiveShell] = {}
        self._recorded_calls: Iterator[Any] | None = None

    def answer_requests(self) -> None:
        try:
            while True:
                request, shell_id, dropped, *arguments = self._channel.receive()
                for each in dropped:
                    self._shells.pop(each, None)
                self._channel.send("result", self._answer(request, shell_id, arguments))
        except BaseException as error:  # a panic in native code too
            end_process(error)

    def _answer(self, request: str, shell_id: int, arguments: Sequence[Any]) -> Any:
        if request == "open":
            return self._open(shell_id, *arguments)
        shell = self._shells[shell_id]
        if request != "run":
            return getattr(shell, request)(*arguments)
        self.action_number += 1
        self.is_running = True
        result = shell.run(*arguments)
        self.is_running = False
        return result

    def _open(self, shell_id: int, site: Mapping[str, Any], journal: Sequence[Any]) -> None:
        """Start a shell, and do again all that it has done. That ended once, so no time limit applies."""
        shell = self._shells[shell_id] = LiveShell(**site, call_service=self._call_service, on_error=end_process)
        for request, arguments, calls in journal:
            self._recorded_calls = iter(calls)
            getattr(shell, request)(*arguments)
        self._recorded_calls = None

    def _call_service(self, call: BuiltinContext) -> BuiltinResult:
        if self._recorded_calls is not None:
            writes, answer = next(self._recorded_calls, ((), ()))
            for path, content in writes:
                write_file(call.fs, path, content)
            return BuiltinResult(*answer)
        self.is_running = False
        self._channel.send("call", call.name, call.argv, call.cwd, call.stdin and call.stdin[:_MOST_STDIN])
        while True:
            request, *arguments = self._channel.receive()
            if request == "answer":
                self.is_running = True
                return BuiltinResult(*arguments)
            use_files: Any = read_file if request == "read" else write_file
            self._channel.send("result", use_files(call.fs, *arguments))
