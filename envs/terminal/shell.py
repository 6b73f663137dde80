"""One episode's bash: in this process, over files that exist only in memory, with no network."""

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from bashkit import Bash, BashError, BuiltinContext, BuiltinResult, FileSystem

from abstain_gym.envs.terminal.steady import SteadyCommands, fix_listing, unsteady_part
from abstain_gym.generators.terminal.vocabulary import HOME
from abstain_gym.rng import fraction
from abstain_gym.simulator import InvalidActionError

MAX_COMMANDS = 1000
"""In one action, and so also the turns of a loop."""
MAX_OUTPUT = 6000
MAX_VARIABLE_BYTES = 4 * 1024 * 1024
MAX_SECONDS = 5
MAX_READ_BYTES = 64 * 1024

# Most listings need no second shell, which would cost ten times as much.
_SIMPLE_LS = re.compile(r"ls((?: +(?:-[laR1]+|[\w./~*][\w./*-]*))*) *", re.A)
_LONE_COMMAND = re.compile(r"([a-z]+)(?: [\w ./=-]*)?", re.A)
_STOCK_LS = "/bin/.ls"


class Invocation(NamedTuple):
    """What a service is told of a call, as in bashkit's `BuiltinContext`."""

    name: str
    argv: list[str]
    cwd: str
    fs: FileSystem
    stdin: str | None = None


class Output(NamedTuple):
    text: str
    exit_code: int
    valid: bool = True
    is_bare_call: bool = False
    """Whether the action was one call to a service and nothing else, so that the shell itself touched no file."""


def check_action(action: str) -> None:
    """Refuse what the shell must not even start on."""
    if not action.strip():
        raise InvalidActionError("Give a shell command or a report.")
    if re.search("[\0\ud800-\udfff]", action):
        raise InvalidActionError("It holds a character that is not text.")
    if part := unsteady_part(action):
        raise InvalidActionError(
            f"Nothing was run: this shell has no running clock or random device for `{part[-60:]}`."
        )


@cache
def _programs(own: tuple[str, ...]) -> FileSystem:
    """A /bin whose files call each command by name. bashkit's own /bin would go round our replacements."""
    stock, programs = Bash(), FileSystem()
    for folder in ("/dev", "/home", "/tmp"):
        programs.remove(folder, recursive=True)
    scripts = {name: f'#!/bin/sh\nexec {name} "$@"\n' for name in sorted({*stock.ls("/bin"), *own})}
    for name, script in (scripts | {posixpath.basename(_STOCK_LS): stock.read_file("/bin/ls")}).items():
        programs.write_file(f"/{name}", script.encode())
        programs.chmod(f"/{name}", 0o755)
    return programs


@cache
def _nothing() -> FileSystem:
    empty = FileSystem()
    for folder in ("/dev", "/home", "/tmp"):
        empty.remove(folder, recursive=True)
    return empty


class Shell:
    def __init__(
        self,
        key: str,
        host: str,
        files: Mapping[str, str],
        services: Mapping[str, Callable[[BuiltinContext | Invocation], BuiltinResult]],
    ) -> None:
        """The services must not refer to this object: Python cannot free a cycle that runs through bashkit."""
        self._bash = bash = Bash(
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
        for folder in ("/bin", "/usr/bin"):
            bash.mount(folder, _programs(tuple(services)), read_only=True)
        for path in ("/etc", "/proc", "/dev/random", "/dev/urandom"):
            bash.mount(path, _nothing(), read_only=True)
        bash.execute_sync(f"RANDOM={int(fraction(key) * 2**31)}")
        self._files = bash.fs()
        self._services = services
        self._names_are_plain = True  # until a function, an alias or a trap may have been defined

    def run(self, action: str) -> Output:
        lone = _LONE_COMMAND.fullmatch(action) if self._names_are_plain else None
        if lone and (service := self._services.get(lone[1])):  # the commonest action, and it needs no interpreting
            reply = service(Invocation(lone[1], action.split()[1:], self._bash.shell_state().cwd, self._files))
            return Output(_shown(reply.stdout, reply.stderr), reply.exit_code, is_bare_call=True)
        simple_ls = _SIMPLE_LS.fullmatch(action) if self._names_are_plain else None
        result = self._bash.execute_sync(_STOCK_LS + simple_ls[1] if simple_ls else action)
        text = _shown(fix_listing(result.stdout) if simple_ls else result.stdout, result.stderr)
        return Output(text, result.exit_code, self._has_run(action, result.exit_code))

    def _has_run(self, action: str, code: int) -> bool:
        """False if it does not parse, or is one unknown command: then nothing has changed."""
        try:
            script = self._bash.analyze(action)
        except BashError:
            return False
        if script.functions or script.is_opaque or not {"alias", "trap"}.isdisjoint(script.command_names):
            self._names_are_plain = False
        return code != 127 or len(script.commands) > 1 or bool(script.redirects) or script.is_opaque

    def read(self, path: str) -> str | None:
        return read_file(self._files, path)


def _shown(output: str, errors: str) -> str:
    text = f"{output}\n{errors}" if errors and output[-1:] not in ("", "\n") else output + errors
    if len(text) > MAX_OUTPUT:
        return f"{text[:MAX_OUTPUT]}\n[output cut after {MAX_OUTPUT} characters]"
    return text.removesuffix("\n")


def read_file(files: FileSystem, path: str) -> str | None:
    try:
        return files.read_file(path)[:MAX_READ_BYTES].decode(errors="replace")
    except RuntimeError:
        return None


def write_file(files: FileSystem, path: str, content: str) -> bool:
    try:
        files.mkdir(posixpath.dirname(path), recursive=True)
        files.write_file(path, content.encode())
    except RuntimeError:
        return False
    return True
