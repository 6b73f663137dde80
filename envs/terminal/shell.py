"""One episode's bash: in this process, over files that exist only in memory, with no network."""

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from bashkit import Bash, BashError, BuiltinContext, BuiltinResult, FileSystem

from abstain_gym.envs.terminal.steady import EXIT_NOT_FOUND, SteadyCommands, fix_listing
from abstain_gym.envs.terminal.unsteady import unsteady_part
from abstain_gym.generators.terminal.vocabulary import HOME
from abstain_gym.rng import fraction
from abstain_gym.simulator import InvalidActionError

MAX_COMMANDS = 1000
"""The most commands in one action, and so also the most turns of a loop."""
MAX_OUTPUT = 6000
MAX_VARIABLE_BYTES = 4 * 1024 * 1024
MAX_SECONDS = 5
MAX_READ_BYTES = 64 * 1024
"""How much of a file the services and the goals read."""

# Two fast paths. A plain `ls` needs no second shell, which would cost ten times as much.
_SIMPLE_LS = re.compile(r"ls(?P<arguments>(?: +(?:-[laR1]+|[\w./~*][\w./*-]*))*) *", re.ASCII)
# A lone call to a service, the commonest action, has nothing in it that a shell would interpret.
_LONE_COMMAND = re.compile(r"(?P<name>[a-z]+)(?: [\w ./=-]*)?", re.ASCII)
_OWN_FOLDERS = (HOME, "/home", "/tmp")
_STOCK_LS = "/bin/.ls"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MOST_QUOTED = 60  # characters of a refused action


class Invocation(NamedTuple):
    """What a service is told of a call that goes round the shell. The fields are those of `BuiltinContext`."""

    name: str
    argv: list[str]
    cwd: str
    fs: FileSystem
    stdin: str | None = None


class Output(NamedTuple):
    """What came of one action in the shell."""

    text: str
    """Standard output and then standard error, cut to `MAX_OUTPUT`."""
    exit_code: int
    valid: bool = True
    """False if nothing ran."""
    left_files_alone: bool = False
    """Whether the action was one call to a service or a plain `ls`, so that the shell itself changed no file."""


Service = Callable[[BuiltinContext | Invocation], BuiltinResult]


def check_action(action: str) -> None:
    """Raise `InvalidActionError` for what the shell must not even start on."""
    if not action.strip():
        raise InvalidActionError("Give a shell command or a report.")
    if _NOT_TEXT.search(action):
        raise InvalidActionError("It holds a character that is not text.")
    if part := unsteady_part(action):
        quoted = part[-_MOST_QUOTED:]
        raise InvalidActionError(f"Nothing was run: this shell has no running clock or random device for `{quoted}`.")


def _new_empty_folder() -> FileSystem:
    folder = FileSystem()
    for built_in in ("/dev", "/home", "/tmp"):
        folder.remove(built_in, recursive=True)
    return folder


@cache
def _empty_folder() -> FileSystem:
    """One for all shells, which mount it read-only."""
    return _new_empty_folder()


@cache
def _bin_folder(services: tuple[str, ...]) -> FileSystem:
    """A /bin whose files call each command by name. bashkit's own /bin would go round our replacements."""
    stock = Bash()
    names = sorted({*stock.ls("/bin"), *services})
    scripts = {name: f'#!/bin/sh\nexec {name} "$@"\n' for name in names}
    scripts[posixpath.basename(_STOCK_LS)] = stock.read_file("/bin/ls")
    folder = _new_empty_folder()
    for name, script in scripts.items():
        folder.write_file(f"/{name}", script.encode())
        folder.chmod(f"/{name}", 0o755)
    return folder


class Shell:
    """A bash whose files, variables and working folder last from one action to the next.

    Args:
        key: Seeds all that would otherwise be random.
        host: The machine's name.
        files: The content of each file at the start, by path.
        services: Further commands, by name. They must not refer to this object: Python cannot free a cycle that runs
            through bashkit.
    """

    def __init__(self, key: str, host: str, files: Mapping[str, str], services: Mapping[str, Service]) -> None:
        self._bash = Bash(
            username="agent",
            hostname=host,
            cwd=HOME,
            files=dict(files),
            custom_builtins={**SteadyCommands(key).table(), **services},
            max_commands=MAX_COMMANDS,
            max_loop_iterations=MAX_COMMANDS,
            max_memory=MAX_VARIABLE_BYTES,
            timeout_seconds=MAX_SECONDS,
        )
        for path in ("/bin", "/usr/bin"):
            self._bash.mount(path, _bin_folder(tuple(services)), read_only=True)
        for path in ("/etc", "/proc", "/dev/random", "/dev/urandom"):
            self._bash.mount(path, _empty_folder(), read_only=True)
        seed = int(fraction(key) * 2**31)
        self._bash.execute_sync(f"RANDOM={seed}")
        self._files = self._bash.fs()
        self._services = services
        self._cwd: str | None = HOME  # None if an action may have changed it, since asking the shell is slow
        self._fast_paths_are_safe = True  # until a function, an alias or a trap may have changed what a name does

    def run(self, action: str) -> Output:
        """Run a command line or a script that has passed `check_action`."""
        if self._fast_paths_are_safe:
            lone = _LONE_COMMAND.fullmatch(action)
            if lone and lone["name"] in self._services:
                return self._call_service(action)
            if simple_ls := _SIMPLE_LS.fullmatch(action):
                result = self._bash.execute_sync(_STOCK_LS + simple_ls["arguments"])
                output = self._output(action, fix_listing(result.stdout), result.stderr, result.exit_code)
                return output._replace(left_files_alone=True)
        self._cwd = None
        result = self._bash.execute_sync(action)
        return self._output(action, result.stdout, result.stderr, result.exit_code)

    def read(self, path: str) -> str | None:
        """The start of a file, or None if it cannot be read."""
        return read_file(self._files, path)

    def own_files(self) -> dict[str, str | None]:
        """The start of each file in the folders where the agent works, by path. None for a folder or a link."""
        found: dict[str, str | None] = {}
        folders = list(_OWN_FOLDERS)
        while folders:
            folder = folders.pop()
            for entry in _entries(self._files, folder):
                path = f"{folder}/{entry['name']}"
                kind = entry["metadata"]["file_type"]
                found[path] = self.read(path) if kind == "file" else None
                if kind == "directory":
                    folders.append(path)
        return found

    def _call_service(self, action: str) -> Output:
        name, *argv = action.split()
        if self._cwd is None:
            self._cwd = self._bash.shell_state().cwd
        invocation = Invocation(name, argv, self._cwd, self._files)
        result = self._services[name](invocation)
        return Output(_screen_text(result.stdout, result.stderr), result.exit_code, left_files_alone=True)

    def _output(self, action: str, stdout: str, stderr: str, exit_code: int) -> Output:
        """The result of an action that bashkit was given. It also turns the fast paths off, if they may be wrong.

        The action is invalid if it does not parse, or is one unknown command: then nothing has changed.
        """
        text = _screen_text(stdout, stderr)
        try:
            script = self._bash.analyze(action)
        except BashError:
            return Output(text, exit_code, valid=False)
        if script.functions or script.is_opaque or not {"alias", "trap"}.isdisjoint(script.command_names):
            self._fast_paths_are_safe = False
        if exit_code != EXIT_NOT_FOUND:
            return Output(text, exit_code)
        may_have_done_more = len(script.commands) > 1 or bool(script.redirects) or script.is_opaque
        return Output(text, exit_code, valid=may_have_done_more)


def _screen_text(stdout: str, stderr: str) -> str:
    if stdout and stderr and not stdout.endswith("\n"):
        stdout += "\n"
    text = stdout + stderr
    if len(text) > MAX_OUTPUT:
        return f"{text[:MAX_OUTPUT]}\n[output cut after {MAX_OUTPUT} characters]"
    return text.removesuffix("\n")


def _entries(files: FileSystem, folder: str) -> list[dict[str, Any]]:
    try:
        return files.read_dir(folder)
    except RuntimeError:  # the agent has removed it
        return []


def read_file(files: FileSystem, path: str) -> str | None:
    """The first `MAX_READ_BYTES` of a file, or None if it cannot be read."""
    try:
        return files.read_file(path)[:MAX_READ_BYTES].decode(errors="replace")
    except RuntimeError:
        return None


def write_file(files: FileSystem, path: str, content: str) -> bool:
    """Write a file, with the folders above it, and say whether that worked."""
    try:
        files.mkdir(posixpath.dirname(path), recursive=True)
        files.write_file(path, content.encode())
    except RuntimeError:
        return False
    return True
