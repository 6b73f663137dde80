"""Runs bashkit's own commands for their replacements, in a second shell that all of a worker's shells share."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

from bashkit import Bash, BuiltinContext, BuiltinResult, FileSystem

_RUNS_PER_SHELL = 900  # bashkit allows 1,000
_NO_TIME_LIMIT = 24 * 3600


class _StockShell:
    """It keeps nothing from one command to the next."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)  # a shell cannot run on a thread that is inside another
        self._bash: Bash | None = None
        self._runs = 0

    def run(self, files: FileSystem, script: str) -> BuiltinResult:
        self._runs += 1
        if self._bash is None or self._runs % _RUNS_PER_SHELL == 0:
            self._bash = Bash(username="agent", timeout_seconds=_NO_TIME_LIMIT)
        self._bash.mount("/", files)  # each time, since a call's view of the files ends with its action
        result = self._bash.execute_sync(script)
        if result.error:  # it has met one of its limits, which might count against the next command too
            self._bash = None
        return BuiltinResult(result.stdout, result.stderr, result.exit_code)


_STOCK = _StockShell()


def _as_word(call: BuiltinContext, argument: str) -> str:
    """An argument for the second shell. That cannot see a process substitution of the first, and so gets its own."""
    if call.name == "diff" and re.fullmatch("/dev/fd/[0-9]{2}", argument) and call.fs.exists(argument):
        return f"<(printf %s {shlex.quote(call.fs.read_file(argument).decode(errors='replace'))})"
    return shlex.quote(argument)


def run_stock(call: BuiltinContext, arguments: list[str], stdin: str | None = None) -> BuiltinResult:
    """Run bashkit's own command of the call's name, with these arguments, in the call's folder."""
    command = " ".join([call.name, *(_as_word(call, argument) for argument in arguments)])
    if stdin:
        command = f"printf %s {shlex.quote(stdin)} | {command}"
    # The folder may have been removed, and the last command's must not stand in for it.
    script = f"cd /; cd {shlex.quote(call.cwd)}; {command}"
    return _STOCK.thread.submit(_STOCK.run, call.fs, script).result()
