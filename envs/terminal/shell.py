"""One episode's shell, as the simulator sees it. bashkit itself runs in a worker process: see `contained`.

All that changes the shell is kept in a journal, from which it is started again whenever its worker is lost.
"""

import itertools
import re
import signal
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from abstain_gym.envs.terminal.contained.messages import EXIT_HOST_FAULT, EXIT_OVER_TIME, Channel
from abstain_gym.envs.terminal.contained.pool import POOL, Worker
from abstain_gym.envs.terminal.unsteady import unsteady_part
from abstain_gym.errors import SetupError
from abstain_gym.simulator import InvalidActionError

MAX_OUTPUT = 6000
CRASHED = "It crashed the shell, or used too much time or memory. All that it did was undone."

# A lone call to a service, the commonest action, has nothing in it that a shell would interpret.
_LONE_COMMAND = re.compile(r"(?P<name>[a-z]+)(?: [\w ./=-]*)?", re.ASCII)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MOST_QUOTED = 60  # characters of a refused action
_KILLED = -getattr(signal, "SIGKILL", 9)
_shell_ids = itertools.count()


class Disk(Protocol):
    """The shell's files, as a service may use them."""

    def read(self, path: str) -> str | None:
        """The first `MAX_READ_BYTES` of a file, or None if it cannot be read."""

    def write(self, path: str, content: str) -> bool:
        """Write a file, with the folders above it, and say whether that worked."""


class Invocation(NamedTuple):
    """What a service is told of a call."""

    name: str
    argv: list[str]
    cwd: str
    stdin: str | None
    disk: Disk


class Answer(NamedTuple):
    """What the shell gets from a service."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0


class Services(Protocol):
    """The commands that are answered in this process."""

    def answer(self, invocation: Invocation) -> Answer:
        """Make one call."""

    def start_over(self) -> None:
        """Undo the calls of the current action, which is about to be tried again."""


class Output(NamedTuple):
    """What came of one action in the shell."""

    text: str
    """Standard output and then standard error, cut to `MAX_OUTPUT`."""
    exit_code: int
    valid: bool = True
    """False if nothing ran."""
    left_files_alone: bool = False
    """Whether the action was one call to a service or a plain `ls`, so that the shell itself changed no file."""


class ShellCrashError(Exception):
    """An action crashed the shell, hung or used up its memory. The shell is as it was before."""


class _WorkerDiedError(Exception):
    """A worker ended while it was being asked something."""

    def __init__(self, status: int, *, was_asked: bool, was_alone: bool) -> None:
        super().__init__(f"exit status {status}")
        self.is_by_request = was_asked and status not in (EXIT_HOST_FAULT, _KILLED)
        """Whether the request itself can be to blame, and not the journal or the machine."""
        self.is_certain = status == EXIT_OVER_TIME or (self.is_by_request and was_alone)
        """Whether it must be."""


def check_action(action: str) -> None:
    """Raise `InvalidActionError` for what the shell must not even start on."""
    if not action.strip():
        raise InvalidActionError("Give a shell command or a report.")
    if _NOT_TEXT.search(action):
        raise InvalidActionError("It holds a character that is not text.")
    if part := unsteady_part(action):
        quoted = part[-_MOST_QUOTED:]
        raise InvalidActionError(f"Nothing was run: this shell has no running clock or random device for `{quoted}`.")


class Shell:
    """A bash whose files, variables and working folder last from one action to the next.

    A fault of the machine raises `SetupError`, and is never shown to the agent.

    Args:
        site: The arguments of `LiveShell` that are plain data.
        services: Answers the commands that `site` names.
        journal: What an earlier shell had done, to go on from there.
    """

    def __init__(self, site: Mapping[str, Any], services: Services, journal: Sequence[Any] = ()) -> None:
        self._site = site
        self._services = services
        self._journal = list(journal)
        """Each request that changed the shell: its name, its arguments, and the writes and answer of each call."""
        self._id = next(_shell_ids)
        self._worker: Worker | None = None  # found by the first request, since many episodes only call services
        self._on_collection: Any = None
        self._cwd: str | None = None if journal else site["home"]  # None if an action may have changed it
        self._watched: dict[str, str | None] | None = None
        self._names_are_plain = not journal

    def copy(self, services: Services, length: int) -> "Shell":
        """Another shell, as this one was when `journal_length` was that."""
        return Shell(self._site, services, self._journal[:length])

    @property
    def journal_length(self) -> int:
        return len(self._journal)

    def run(self, action: str) -> Output:
        """Run a command line or a script that has passed `check_action`.

        Raises:
            ShellCrashError: If the action was more than the shell could bear.
        """
        lone = _LONE_COMMAND.fullmatch(action) if self._names_are_plain else None
        if lone and lone["name"] in self._site["services"]:
            return self._call_service(action)
        stdout, stderr, exit_code, is_valid, self._names_are_plain, watched = self._ask("run", action)
        if watched is not None:
            self._watched, self._cwd = watched, None
        return Output(_screen_text(stdout, stderr), exit_code, is_valid, left_files_alone=watched is None)

    def _call_service(self, action: str) -> Output:
        name, *argv = action.split()
        if self._cwd is None:
            self._cwd = self._ask("cwd")
        stdout, stderr, exit_code = self._services.answer(Invocation(name, argv, self._cwd, None, self))
        return Output(_screen_text(stdout, stderr), exit_code, left_files_alone=True)

    def read(self, path: str) -> str | None:
        text: str | None = self._ask("read", path)
        return text

    def write(self, path: str, content: str) -> bool:
        self._watched = None
        return bool(self._ask("write", path, content))

    def watched_files(self) -> dict[str, str | None]:
        """The start of each file that the goals rest on, or None if it cannot be read."""
        if self._watched is None:
            self._watched = self._ask("watched_files")
        return self._watched

    def own_files(self) -> dict[str, str | None]:
        """The start of each file in the folders where the agent works, by path. None for a folder or a link."""
        files: dict[str, str | None] = self._ask("own_files")
        return files

    def _ask(self, request: str, *arguments: Any) -> Any:
        """The worker's answer. If it dies, another shell or the machine may be why, so the request is tried alone."""
        try:
            return self._ask_once(POOL.lend(self._id, self._worker), request, arguments)
        except _WorkerDiedError as death:
            if request == "run" and death.is_certain:
                raise ShellCrashError from None
        if request == "run":
            self._services.start_over()
        try:
            return self._ask_once(POOL.lend_new(), request, arguments)
        except _WorkerDiedError as death:
            if request == "run" and death.is_by_request:
                raise ShellCrashError from None
            raise SetupError(
                f"the terminal's shell cannot run on this machine: its process ended with {death}"
            ) from None

    def _ask_once(self, worker: Worker, request: str, arguments: tuple[Any, ...]) -> Any:
        """Ask a worker that was lent, and give it back."""
        was_asked = was_alone = False
        calls: list[Any] = []
        try:
            if self._id not in worker.shells:
                self._move_to(worker)
            was_alone = worker.has_only(self._id)
            worker.request(request, self._id, *arguments)
            was_asked = True
            result = self._result(worker.channel, calls)
        except EOFError:
            raise _WorkerDiedError(worker.end(has_died=True), was_asked=was_asked, was_alone=was_alone) from None
        except BaseException:  # such as Ctrl-C, which leaves the worker in mid-request
            worker.end()
            raise
        finally:
            worker.lock.release()
        if request in ("run", "write"):
            self._journal.append((request, arguments, calls))
        return result

    def _move_to(self, worker: Worker) -> None:
        if self._on_collection:
            self._on_collection.detach()
        self._worker = worker
        self._on_collection = weakref.finalize(self, worker.drop, self._id)
        worker.request("open", self._id, self._site, self._journal)
        worker.channel.receive()

    def _result(self, channel: Channel, calls: list[Any]) -> Any:
        """Answer the worker's calls to services, noting each in `calls`, until it gives its result."""
        while True:
            kind, *message = channel.receive()
            if kind == "result":
                return message[0]
            disk = _DiskDuringCall(channel)
            name, argv, cwd, stdin = message
            answer = tuple(self._services.answer(Invocation(name, argv, cwd, stdin, disk)))
            calls.append((disk.writes, answer))
            channel.send("answer", *answer)


class _DiskDuringCall:
    """The files of a shell that is in mid-action, waiting for a service."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.writes: list[tuple[str, str]] = []

    def read(self, path: str) -> str | None:
        self._channel.send("read", path)
        text: str | None = self._channel.receive()[1]
        return text

    def write(self, path: str, content: str) -> bool:
        self.writes.append((path, content))
        self._channel.send("write", path, content)
        return bool(self._channel.receive()[1])


def _screen_text(stdout: str, stderr: str) -> str:
    if stdout and stderr and not stdout.endswith("\n"):
        stdout += "\n"
    text = stdout + stderr
    if len(text) > MAX_OUTPUT:
        return f"{text[:MAX_OUTPUT]}\n[output cut after {MAX_OUTPUT} characters]"
    return text.removesuffix("\n")
