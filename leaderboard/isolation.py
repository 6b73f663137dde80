"""A process to grade in, so that whatever a run does to it, its owner lives to say so."""

import logging
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

from abstain_gym import registry
from abstain_gym.errors import InputError, SetupError
from abstain_gym.evaluation.running.workers import packed_entry, register_missing

Result = TypeVar("Result")

MAX_SECONDS = 600.0
"""How long one call may take."""
MAX_MEMORY = 2 * 1024**3
"""The bytes that the process may take beyond what it has when it starts. This holds on Linux only."""
SERVER_FAILED = "the server failed on it"

_START_SECONDS = 120
_WATCH_SECONDS = 1.0
_ALARM_MARGIN_SECONDS = 30
_logger = logging.getLogger(__name__)


class GradingError(Exception):
    """A call gave no result. It `is_final` if the input is surely why, so that another try would be of no use."""

    def __init__(self, reason: str, is_final: bool = False) -> None:
        super().__init__(reason, is_final)
        self.reason = reason
        self.is_final = is_final


class GradingProcess:
    """Calls functions in a child process, one at a time. The child starts when needed, and anew after any failure."""

    def __init__(self) -> None:
        self._child: tuple[BaseProcess, Connection] | None = None

    def call(self, function: Callable[..., Result], *arguments: Any, watch: Callable[[], None] | None = None) -> Result:
        """Return `function(*arguments)`. `watch` is called each second meanwhile, and may raise to end the call.

        Raises:
            GradingError: The function raised, or passed the limit on time or memory, or its process died.
            SetupError: No process can be started, so the function was never called.
        """
        try:
            process, pipe = self._running_child(watch)
            try:
                pipe.send((function, arguments, MAX_SECONDS))
                answer = _receive(pipe, MAX_SECONDS, watch)
            except TimeoutError:
                raise GradingError(f"its actions take over {MAX_SECONDS:g} s to replay") from None
            except (EOFError, OSError):
                raise GradingError(f"the process that graded it died ({_how_it_ended(process)})") from None
            if isinstance(answer, GradingError):
                raise answer
        except BaseException:
            self.close()
            raise
        result: Result = answer
        return result

    def _running_child(self, watch: Callable[[], None] | None) -> tuple[BaseProcess, Connection]:
        if self._child and self._child[0].is_alive():
            return self._child
        self.close()
        context = multiprocessing.get_context("spawn")
        entries = {env_id: packed_entry(env_id) for env_id in registry.env_ids()}
        try:
            pipe, childs_end = context.Pipe()
            with childs_end:
                process = context.Process(target=_answer_calls, args=(childs_end, entries, MAX_MEMORY), daemon=True)
                process.start()
            self._child = process, pipe
            _receive(pipe, _START_SECONDS, watch)
        except (EOFError, OSError) as error:
            raise SetupError(f"this machine cannot start a process to grade in: {error!r}") from None
        return process, pipe

    def close(self) -> None:
        """End the child, whatever it is doing."""
        if self._child:
            process, pipe = self._child
            self._child = None
            process.kill()
            process.join()
            pipe.close()


def _receive(pipe: Connection, seconds: float, watch: Callable[[], None] | None) -> Any:
    deadline = time.monotonic() + seconds
    while not pipe.poll(_WATCH_SECONDS):
        if time.monotonic() > deadline:
            raise TimeoutError
        if watch:
            watch()
    return pipe.recv()


def _how_it_ended(process: BaseProcess) -> str:
    process.join(_WATCH_SECONDS)
    code = process.exitcode
    return f"signal {-code}" if code and code < 0 else f"exit status {code}"


# The child's side


def _answer_calls(pipe: Connection, entries: dict[str, bytes], most_memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    register_missing(entries)
    _limit_memory(most_memory)
    with suppress(EOFError, OSError):  # the parent has gone
        pipe.send("ready")
        while True:
            function, arguments, seconds = pipe.recv()
            # Should the parent die while native code holds the interpreter here, only a signal can end this process.
            _set_alarm(math.ceil(seconds) + _ALARM_MARGIN_SECONDS)
            pipe.send(_result_or_error(function, arguments))
            _set_alarm(0)


def _result_or_error(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except MemoryError:
        return GradingError("its actions take too much memory to replay")
    except SetupError:
        _logger.exception("the machine failed at grading")
        return GradingError("the server's machine failed on it")
    except InputError as error:
        return GradingError(str(error), is_final=True)
    except Exception:
        _logger.exception("grading failed")
        return GradingError(SERVER_FAILED)  # the error's own text could tell of the host's files


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


def _limit_memory(most: int) -> None:
    if sys.platform != "linux":
        return
    import resource

    # What the imports reserve grows with the number of cores, so it is not counted.
    _size, _resident, _shared, _text, _libraries, data_pages, *_ = Path("/proc/self/statm").read_text().split()
    limit = int(data_pages) * resource.getpagesize() + most
    with suppress(ValueError, OSError):  # the host's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
