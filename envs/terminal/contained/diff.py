"""`diff` with the options that bashkit's lacks: -r, -N and -U."""

import difflib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bashkit import BuiltinContext, BuiltinResult

from abstain_gym.envs.terminal.contained.stock import run_stock

_DIFFER, _TROUBLE = 1, 2  # exit codes
_ABSENT = "/dev/null"
_LONG_OPTIONS = {"--recursive": "-r", "--new-file": "-N", "--brief": "-q", "--unified": "-u"}
_CONTEXT_OPTION = re.compile(r"(?:-(?P<letters>[a-zA-Z]*)U|--unified=)(?P<lines>.*)", re.DOTALL)


@dataclass
class _Options:
    """What the arguments ask for."""

    letters: str = ""
    context: str | None = None
    """The value of -U."""
    others: list[str] = field(default_factory=list)
    """The options that go to the stock command."""
    paths: list[str] = field(default_factory=list)


def _parse(argv: list[str]) -> _Options:
    options = _Options()
    arguments = iter(argv)
    for given in arguments:
        argument = _LONG_OPTIONS.get(given, given)
        if context := _CONTEXT_OPTION.fullmatch(argument):
            options.letters += context["letters"] or ""
            options.context = context["lines"] or next(arguments, "")
        elif re.fullmatch("-[a-zA-Z]+", argument):
            options.letters += argument[1:]
        elif argument == "--":
            options.paths += arguments
        elif argument.startswith("--"):
            options.others.append(argument)
        else:
            options.paths.append(argument)
    options.others += [f"-{letter}" for letter in options.letters if letter not in "rN"]
    return options


def diff(call: BuiltinContext) -> BuiltinResult:
    """Without those options it is the stock command."""
    options = _parse(call.argv)
    if options.context is None and not {"r", "N"} & set(options.letters):
        return run_stock(call, call.argv, call.stdin)
    if options.context is not None and not re.fullmatch("[0-9]{1,9}", options.context):
        return BuiltinResult(stderr=f"diff: invalid context length {options.context!r}\n", exit_code=_TROUBLE)
    if len(options.paths) != 2:
        return run_stock(call, [*options.others, *options.paths])
    results = list(_Comparison(call, options).of(*options.paths))
    stdout = "".join(result.stdout for result in results)
    stderr = "".join(result.stderr for result in results)
    return BuiltinResult(stdout, stderr, max((result.exit_code for result in results), default=0))


class _Comparison:
    """One call's comparisons."""

    def __init__(self, call: BuiltinContext, options: _Options) -> None:
        self._call = call
        self._options = options

    def of(self, old: str, new: str) -> Iterator[BuiltinResult]:
        """The results for two files or folders."""
        old_names, new_names = self._names_in(old), self._names_in(new)
        if old_names is not None and new_names is None and self._exists(new):
            yield self._of_files(posixpath.join(old, posixpath.basename(new)), new)
        elif new_names is not None and old_names is None and self._exists(old):
            yield self._of_files(old, posixpath.join(new, posixpath.basename(old)))
        elif old_names is not None and new_names is not None:
            yield from self._of_folders(old, new)
        else:
            yield self._of_files(old, new)

    def _of_folders(self, old: str, new: str) -> Iterator[BuiltinResult]:
        old_names, new_names = self._names_in(old) or {}, self._names_in(new) or {}
        for name in sorted(old_names | new_names):
            paths = posixpath.join(old, name), posixpath.join(new, name)
            are_folders = {names[name] for names in (old_names, new_names) if name in names}
            if (name not in old_names or name not in new_names) and "N" not in self._options.letters:
                yield BuiltinResult(f"Only in {old if name in old_names else new}: {name}\n", exit_code=_DIFFER)
            elif len(are_folders) == 2:
                kinds = ["directory" if names[name] else "regular file" for names in (old_names, new_names)]
                text = f"File {paths[0]} is a {kinds[0]} while file {paths[1]} is a {kinds[1]}\n"
                yield BuiltinResult(text, exit_code=_DIFFER)
            elif True not in are_folders:
                yield self._with_heading(self._of_files(*paths), paths)
            elif "r" in self._options.letters:
                yield from self._of_folders(*paths)
            else:
                yield BuiltinResult(f"Common subdirectories: {paths[0]} and {paths[1]}\n")

    def _with_heading(self, result: BuiltinResult, paths: tuple[str, str]) -> BuiltinResult:
        if result.exit_code != _DIFFER or "q" in self._options.letters:
            return result
        given = [argument for argument in self._call.argv if argument not in self._options.paths]
        return BuiltinResult(f"{' '.join(['diff', *given, *paths])}\n{result.stdout}", result.stderr, _DIFFER)

    def _of_files(self, old: str, new: str) -> BuiltinResult:
        options = self._options
        read_as = [path if "N" not in options.letters or self._exists(path) else _ABSENT for path in (old, new)]
        result = run_stock(self._call, [*options.others, *read_as], self._call.stdin)
        if result.exit_code != _DIFFER:
            return result
        if "q" in options.letters:
            return BuiltinResult(f"Files {old} and {new} differ\n", exit_code=_DIFFER)
        if options.context is None:
            return result
        old_lines, new_lines = map(self._lines_of, read_as)
        lines = difflib.unified_diff(old_lines, new_lines, old, new, n=int(options.context))
        text = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
        return BuiltinResult(text, exit_code=_DIFFER)

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._call.cwd, path))

    def _exists(self, path: str) -> bool:
        try:
            return path == "-" or self._call.fs.exists(self._absolute(path))
        except RuntimeError:  # no file can have that name
            return False

    def _names_in(self, path: str) -> dict[str, bool] | None:
        """What a folder holds, and whether each is a folder too. None if the path is no folder."""
        try:
            entries = self._call.fs.read_dir(self._absolute(path))
        except RuntimeError:
            return None
        return {entry["name"]: entry["metadata"]["file_type"] == "directory" for entry in entries}

    def _lines_of(self, path: str) -> list[str]:
        text = self._call.stdin or ""
        if path not in ("-", "/dev/stdin"):
            text = self._call.fs.read_file(self._absolute(path)).decode(errors="replace")
        return re.findall(r"[^\n]*\n|[^\n]+", text)
