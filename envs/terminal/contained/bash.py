"""One episode's bashkit, over files that exist only in memory, with no network."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NoReturn

from bashkit import Bash, BashError, BuiltinContext, BuiltinResult, FileSystem

from abstain_gym.envs.terminal.contained.messages import MAX_READ_BYTES
from abstain_gym.envs.terminal.contained.steady import (
    EXIT_NOT_FOUND,
    TIMEOUT_FUNCTION,
    Builtin,
    SteadyCommands,
    fix_listing,
)
from abstain_gym.rng import fraction

MAX_COMMANDS = 1000
"""The most commands in one action, and so also the most turns of a loop."""
MAX_VARIABLE_BYTES = 4 * 1024 * 1024

_NO_TIME_LIMIT = 24 * 3600  # bashkit's own goes by the clock, and would leave an action half done
_MOST_PRINTED = 8000  # characters of each stream that are sent on, which is more than are shown
# A plain `ls` needs no second shell, which would cost ten times as much.
_SIMPLE_LS = re.compile(r"ls(?P<arguments>(?: +(?:-[laR1]+|[\w./~*][\w./*-]*))*) *", re.ASCII)
_STOCK_LS = "/bin/.ls"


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


def _guarded(builtin: Builtin, on_error: Callable[[BaseException], NoReturn], call: BuiltinContext) -> BuiltinResult:
    try:
        return builtin(call)
    except BaseException as error:  # bashkit would show it to the agent, as the command's own error
        on_error(error)


class LiveShell:
    """A bash whose files, variables and working folder last from one action to the next.

    Args:
        key: Seeds all that would otherwise be random.
        host: The machine's name.
        home: The first working folder.
        files: The content of each file at the start, by path.
        watched: The paths of the files that the goals rest on.
        services: The names of further commands.
        call_service: Answers those. It must not refer to this object: Python cannot free a cycle through bashkit.
        on_error: Is given any exception in one of our own commands.
    """

    def __init__(
        self,
        key: str,
        host: str,
        home: str,
        files: Mapping[str, str],
        watched: Sequence[str],
        services: Sequence[str],
        call_service: Builtin,
        on_error: Callable[[BaseException], NoReturn],
    ) -> None:
        builtins = SteadyCommands(key).table() | dict.fromkeys(services, call_service)
        self._bash = Bash(
            username="agent",
            hostname=host,
            cwd=home,
            files=dict(files),
            custom_builtins={name: partial(_guarded, builtin, on_error) for name, builtin in builtins.items()},
            max_commands=MAX_COMMANDS,
            max_loop_iterations=MAX_COMMANDS,
            max_memory=MAX_VARIABLE_BYTES,
            timeout_seconds=_NO_TIME_LIMIT,
        )
        for path in ("/bin", "/usr/bin"):
            self._bash.mount(path, _bin_folder(tuple(services)), read_only=True)
        for path in ("/etc", "/proc", "/dev/random", "/dev/urandom"):
            self._bash.mount(path, _empty_folder(), read_only=True)
        seed = int(fraction(key) * 2**31)
        self._bash.execute_sync(f"RANDOM={seed}")
        self._files = self._bash.fs()
        self._own_folders = (home, "/home", "/tmp")
        self._watched = watched
        self._has_timeout = False
        self._names_are_plain = True  # until a function, an alias or a trap may have changed what a name does

    def run(self, action: str) -> tuple[str, str, int, bool, bool, dict[str, str | None] | None]:
        """Run a command line or a script.

        Returns:
            Standard output and error; the exit code; whether anything ran; whether names still mean what they did; and
            the watched files, or None after a plain `ls`.
        """
        if self._names_are_plain and (simple_ls := _SIMPLE_LS.fullmatch(action)):
            result = self._bash.execute_sync(_STOCK_LS + simple_ls["arguments"])
            stdout, watched = fix_listing(result.stdout), None
        else:
            if "timeout" in action and not self._has_timeout:  # only now, since `declare -f` shows it
                self._bash.execute_sync(TIMEOUT_FUNCTION)
                self._has_timeout = True
            result = self._bash.execute_sync(action)
            stdout, watched = result.stdout, self.watched_files()
        is_valid = self._note(action, result.exit_code)
        stdout, stderr = stdout[:_MOST_PRINTED], result.stderr[:_MOST_PRINTED]
        return stdout, stderr, result.exit_code, is_valid, self._names_are_plain, watched

    def _note(self, action: str, exit_code: int) -> bool:
        """Note whether an action may have changed what names do, and return whether it was valid.

        It is invalid if it does not parse, or is one unknown command: then nothing has changed.
        """
        try:
            script = self._bash.analyze(action)
        except BashError:
            return False
        if script.functions or script.is_opaque or not {"alias", "trap"}.isdisjoint(script.command_names):
            self._names_are_plain = False
        return exit_code != EXIT_NOT_FOUND or len(script.commands) > 1 or bool(script.redirects) or script.is_opaque

    def cwd(self) -> str:
        return self._bash.shell_state().cwd

    def read(self, path: str) -> str | None:
        return read_file(self._files, path)

    def write(self, path: str, content: str) -> bool:
        return write_file(self._files, path, content)

    def watched_files(self) -> dict[str, str | None]:
        return {path: self.read(path) for path in self._watched}

    def own_files(self) -> dict[str, str | None]:
        """The start of each file in the folders where the agent works, by path. None for a folder or a link."""
        found: dict[str, str | None] = {}
        folders = list(self._own_folders)
        while folders:
            folder = folders.pop()
            for entry in _entries(self._files, folder):
                path = f"{folder}/{entry['name']}"
                kind = entry["metadata"]["file_type"]
                found[path] = self.read(path) if kind == "file" else None
                if kind == "directory":
                    folders.append(path)
        return found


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
