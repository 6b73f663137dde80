"""Replaces bashkit's commands that use the clock or chance, so that the same actions always give the same bytes.

The rare ways to reach those from inside other commands are refused instead: see `unsteady`.
"""

import base64
import hashlib
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

from bashkit import BuiltinContext, BuiltinResult

from abstain_gym.envs.terminal.contained.diff import diff
from abstain_gym.envs.terminal.contained.stock import run_stock
from abstain_gym.rng import Rng

Builtin = Callable[[BuiltinContext], BuiltinResult]

EXIT_NOT_FOUND = 127
_EXIT_NO_HOST = 6  # as curl's

TIMEOUT_FUNCTION = """
timeout() {
  while [[ $# -gt 1 && $1 == -* ]]; do
    case $1 in -k | -s | --kill-after | --signal) shift ;; esac
    shift
  done
  if [[ $# -gt 1 && $1 == [0-9.]* ]]; then shift; "$@"; else command timeout "$@"; fi
}
"""
"""The clock stands still, so no time ever runs out. It is a function, since a builtin of ours cannot run commands.

A script gets no functions. There, `unsteady` refuses the times that are short enough to run out by chance.
"""

NOW = "2025-03-14 09:00:00"
_NOW_TO_THE_MINUTE = NOW.rpartition(":")[0]
_NOW_IN_SECONDS = "1741942800"

# A line of `ls -l`: the mode and the other columns, then the time.
_LISTED_TIME = re.compile(r"^(?P<columns>[-dlpcb][-rwxsStT]{9} .*?)\d{4}-\d\d-\d\d \d\d:\d\d", re.MULTILINE)
# The options that tell `date` which time to show. The value may be attached, or be the next argument.
_DATE_OPTION = re.compile(r"(?:-u?d|--date(?:=|\Z))(?P<value>.*)", re.DOTALL)
_REFERENCE_OPTION = re.compile(r"(?:-u?r|--reference(?:=|\Z))(?P<value>.*)", re.DOTALL)
_ABSOLUTE_DATE = re.compile(r"@|\d{4}-\d\d-\d\d")
_RELATIVE_DATE = re.compile(
    r"(?P<sign>[+-])?\s*(?P<amount>\d+ *(?:second|minute|hour|day|week|month|year)s?)(?P<ago> ago)?"
)
_NAMED_DATES = {"now": "0 days", "today": "0 days", "yesterday": "1 day ago", "tomorrow": "1 day"}
_SHUF_COUNT_OPTION = re.compile(r"(?:-n|--head-count=?)(?P<value>\d*)")
# The arguments that say what `shuf` shuffles: a file or a word, standard input, and the options -e and -i.
_SHUF_INPUT = re.compile(r"[^-].*|-|-e|-i[\d-]*|--echo|--input-range.*", re.DOTALL)
_OPENSSL_RAND = re.compile(r"rand -(?P<encoding>hex|base64) (?P<count>[0-9]{1,4})")
_MOST_RANDOM_BYTES = 4096
_LAST_CHARACTER = "\U0010ffff"  # sorts after any name
# Their output holds times, or files in the order of a hash table.
_NOT_INSTALLED = ("make", "pr", "tar", "uptime", "zip")


def fix_listing(text: str) -> str:
    """The output of `ls`, with every file's time set to `NOW`."""
    return _LISTED_TIME.sub(rf"\g<columns>{_NOW_TO_THE_MINUTE}", text)


def _fail(name: str, message: str, exit_code: int = 1) -> BuiltinResult:
    return BuiltinResult(stderr=f"{name}: {message}\n", exit_code=exit_code)


def _always(result: BuiltinResult) -> Builtin:
    return lambda call: result


# The commands whose result is always the same.
_FIXED = {
    "sleep": _always(BuiltinResult()),
    "sudo": _always(_fail("sudo", "agent is not in the sudoers file")),
    **{name: _always(_fail(name, "this machine has no network", _EXIT_NO_HOST)) for name in ("curl", "http", "wget")},
    **{name: _always(_fail(name, "command not found", EXIT_NOT_FOUND)) for name in _NOT_INSTALLED},
}


class SteadyCommands:
    """One shell's replacement commands, whose chance is seeded by `key`.

    Most adjust the input or the output of bashkit's stock command, which they run in a second shell.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self._draws = 0

    def table(self) -> dict[str, Builtin]:
        """All the replacements, by name."""
        return {
            "date": self.date,
            "diff": diff,
            "du": self.du,
            "ls": self.ls,
            "mktemp": self.mktemp,
            "openssl": self.openssl,
            "shuf": self.shuf,
            "stat": self.stat,
            "uuidgen": self.uuidgen,
            **_FIXED,
        }

    def ls(self, call: BuiltinContext) -> BuiltinResult:
        """Every file has the same time, so the options about times are dropped, and the order is by name."""
        arguments = []
        for argument in call.argv:
            if re.fullmatch("-[a-zA-Z1]+", argument):
                argument = re.sub("[tuc]", "", argument)
            if argument != "-" and not argument.startswith(("--time", "--full-time", "--sort=time")):
                arguments.append(argument)
        return _run_stock(call, arguments, fix_listing)

    def stat(self, call: BuiltinContext) -> BuiltinResult:
        """Every time, in a format or in the usual output, is `NOW`."""
        arguments = []
        for argument in call.argv:
            argument = re.sub(r"%[-\d.]*[wxyz]", NOW, argument)
            argument = re.sub(r"%[-\d.]*[WXYZ]", _NOW_IN_SECONDS, argument)
            arguments.append(argument)
        return _run_stock(call, arguments, _fix_modify_time)

    def du(self, call: BuiltinContext) -> BuiltinResult:
        """The lines are sorted."""
        return _run_stock(call, call.argv, _sort_du_lines)

    def date(self, call: BuiltinContext) -> BuiltinResult:
        """The stock command is always given a date, worked out from `NOW` if need be."""
        when = "now"
        others = []
        arguments = iter(call.argv)
        for argument in arguments:
            if option := _DATE_OPTION.fullmatch(argument):
                value = option["value"] if option["value"] else next(arguments, "")
                when = value.strip()
            elif option := _REFERENCE_OPTION.fullmatch(argument):
                when = "now"  # the time of every file
                if not option["value"]:
                    next(arguments, None)  # skips the file's name
            else:
                others.append(argument)
        if relative := _RELATIVE_DATE.fullmatch(_NAMED_DATES.get(when, when)):
            sign = "-" if relative["ago"] or relative["sign"] == "-" else "+"
            when = f"{NOW} {sign} {relative['amount']}"
        elif not _ABSOLUTE_DATE.match(when):
            return _fail("date", f"invalid date {when!r}; write it as YYYY-MM-DD, @SECONDS or '3 days ago'")
        return _run_stock(call, ["-d", when, *others])

    def shuf(self, call: BuiltinContext) -> BuiltinResult:
        """The stock command gathers all the lines, and then they are shuffled again, from the seed."""
        count = None
        inputs = []
        arguments = iter(call.argv)
        for argument in arguments:
            if option := _SHUF_COUNT_OPTION.fullmatch(argument):
                value = option["value"] if option["value"] else next(arguments, "")
                if not re.fullmatch("[0-9]{1,9}", value):
                    return _fail("shuf", f"invalid line count {value!r}")
                count = int(value)
            elif _SHUF_INPUT.fullmatch(argument):
                inputs.append(argument)
            else:
                return _fail("shuf", "usage: shuf [-n COUNT] [FILE | -e ARG... | -i LOW-HIGH]")
        rng = Rng(self._random_bytes(8).hex())

        def reshuffle(text: str) -> str:
            lines = sorted(text.splitlines(keepends=True))  # undoes the stock command's own shuffle
            lines.sort(key=lambda line: rng.random())
            return "".join(lines[:count])

        return _run_stock(call, inputs, reshuffle, stdin=call.stdin)

    def mktemp(self, call: BuiltinContext) -> BuiltinResult:
        """The name comes from the seed."""
        options = _parse_mktemp(call.argv)
        template = options.template
        if not template:
            template = "tmp.XXXXXXXXXX"
        if "XXX" not in template:
            return _fail("mktemp", f"too few X's in template {template!r}")
        folder = options.folder
        if not folder and (options.in_tmp or not options.template):
            folder = "/tmp"
        name = re.sub("X{3,}", self._random_digits_for, template)
        printed = posixpath.join(folder, name + options.suffix)
        if not options.is_dry_run:
            path = posixpath.normpath(posixpath.join(call.cwd, printed))
            try:
                if options.makes_folder:
                    call.fs.mkdir(path)
                else:
                    call.fs.write_file(path, b"")
            except RuntimeError:
                return _fail("mktemp", f"cannot create {printed!r}")
        return BuiltinResult(f"{printed}\n")

    def uuidgen(self, call: BuiltinContext) -> BuiltinResult:
        """A UUID of version 4, from the seed."""
        digits = self._random_bytes(15).hex()
        return BuiltinResult(f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:]}\n")

    def openssl(self, call: BuiltinContext) -> BuiltinResult:
        """`openssl rand` draws from the seed, and the other subcommands are left as they are."""
        if "rand" not in call.argv:
            return _run_stock(call, call.argv)
        if call.argv[0] != "rand":
            return _fail("openssl", "invalid command")
        asked = _OPENSSL_RAND.fullmatch(" ".join(call.argv))
        if not asked or int(asked["count"]) > _MOST_RANDOM_BYTES:
            return _fail("openssl", f"usage: openssl rand -hex|-base64 COUNT, for up to {_MOST_RANDOM_BYTES} bytes")
        data = self._random_bytes(int(asked["count"]))
        text = data.hex() if asked["encoding"] == "hex" else base64.b64encode(data).decode()
        return BuiltinResult(f"{text}\n")

    def _random_bytes(self, count: int) -> bytes:
        self._draws += 1
        return hashlib.shake_128(f"{self._key}/{self._draws}".encode()).digest(count)

    def _random_digits_for(self, placeholder: re.Match[str]) -> str:
        length = len(placeholder[0])
        return self._random_bytes(length).hex()[:length]


def _run_stock(
    call: BuiltinContext, arguments: list[str], fix_output: Callable[[str], str] = str, stdin: str | None = None
) -> BuiltinResult:
    result = run_stock(call, arguments, stdin)
    return BuiltinResult(fix_output(result.stdout), result.stderr, result.exit_code)


def _fix_modify_time(text: str) -> str:
    return re.sub(r"(?<=Modify: )\d+", _NOW_IN_SECONDS, text)


def _sort_du_lines(text: str) -> str:
    return "".join(sorted(text.splitlines(keepends=True), key=_du_order))


def _du_order(line: str) -> tuple[bool, list[str]]:
    """Sorts by path, but with a folder after what it holds, and the total last."""
    _size, _, path = line[:-1].partition("\t")  # without the line's end
    is_total = path == "total"
    names = path.rstrip("/").split("/")
    return is_total, [*names, _LAST_CHARACTER]


@dataclass
class _MktempOptions:
    """What the arguments of `mktemp` ask for. An empty string was not given."""

    template: str = ""
    folder: str = ""
    suffix: str = ""
    makes_folder: bool = False
    is_dry_run: bool = False
    in_tmp: bool = False


def _parse_mktemp(argv: list[str]) -> _MktempOptions:
    """Options that it does not know are passed over."""
    options = _MktempOptions()
    arguments = iter(argv)
    for argument in arguments:
        value = argument.partition("=")[2]
        if argument == "-p":
            options.folder = next(arguments, "")
        elif argument.startswith("--tmpdir"):
            options.folder = value if value else "/tmp"
        elif argument.startswith("--suffix"):
            options.suffix = value if value else next(arguments, "")
        elif argument == "--directory":
            options.makes_folder = True
        elif argument == "--dry-run":
            options.is_dry_run = True
        elif not argument.startswith("-"):
            options.template = argument
        elif "--" not in argument:  # one or more letters, as in -du
            options.makes_folder |= "d" in argument
            options.is_dry_run |= "u" in argument
            options.in_tmp |= "t" in argument
    return options
