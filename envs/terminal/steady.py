"""Takes the clock and all chance out of bashkit, so that the same actions always give the same bytes.

Common commands are replaced. The rare ways to reach the clock from inside other commands are refused by their text.
"""

import base64
import hashlib
import posixpath
import re
import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bashkit import Bash, BuiltinContext, BuiltinResult, FileSystem

from abstain_gym.rng import Rng

NOW = "2025-03-14 09:00:00"
_NOW_IN_SECONDS = "1741942800"
_LISTED_TIME = re.compile(r"^([-dlpcb][-rwxsStT]{9} .*?)\d{4}-\d\d-\d\d \d\d:\d\d", re.M)
_RELATIVE_DATE = re.compile(
    r"(?P<sign>[+-])?\s*(?P<amount>\d+ *(?:second|minute|hour|day|week|month|year)s?)(?P<ago> ago)?"
)
_NAMED_DATES = {"now": "0 days", "today": "0 days", "yesterday": "1 day ago", "tomorrow": "1 day"}
_MOST_RANDOM_BYTES = 4096
_RUNS_PER_SHELL = 900  # bashkit allows 1,000
# Their output holds times, or files in the order of a hash table.
_NOT_INSTALLED = ("make", "pr", "tar", "uptime", "zip")

_IN_COMMAND = r"[^|;&\n]{0,500}"
_UNSTEADY = re.compile(
    r"\$\{?(?:SRANDOM|SECONDS)\b|\(\([^\n]{0,200}?\b(?:SRANDOM|SECONDS)\b|/dev/u?random|%\([^\n]{0,200}?\)T"
    r"|\b(?:systime|strftime)\b|\bsrand\(\s*\)"
    r"""|\b[jy]q\b[^|;&'"\n]{0,200}?(?:'[^']{0,2000}?|"[^"]{0,2000}?|)(?<![\w."$-])now\b(?!")"""
    rf"|\bfind\b{_IN_COMMAND}?\s-(?:[acm](?:min|time)|[ac]?newer\w*|used|f?ls)\b"
    rf"|\s-f?printf\b{_IN_COMMAND}?%[-\d.]{{0,8}}[AaBCcTt]"
    rf"|\[{_IN_COMMAND}?\s-[no]t\s|\btest\b{_IN_COMMAND}?\s-[no]t\s"
    rf"|\bsort\b{_IN_COMMAND}?\s(?:-[a-zA-Z]*R|--random|--sort=random)",
)
_TIMED = re.compile(r"(?:^|[;&|({!]|\b(?:if|do|then|else|while|until))[ \t]{0,8}time[ \t]", re.M)
_QUOTED = re.compile(r"""'[^']{0,2000}'|"[^"]{0,2000}\"""")
_SUSPECT = re.compile(r"RANDOM|SECONDS|rand|time|now|find|sort|%\(|-[no]t")  # far quicker, and clears most actions


def unsteady_part(action: str) -> str | None:
    """The part of an action that would read the real clock, or draw a real random number."""
    if not _SUSPECT.search(action):
        return None
    match = _UNSTEADY.search(action) or _TIMED.search(_QUOTED.sub("x", action))
    return match[0].strip(" \t;&|({") if match else None


def fix_listing(text: str) -> str:
    return _LISTED_TIME.sub(rf"\g<1>{NOW[:-3]}", text)


def _fail(name: str, message: str, code: int = 1) -> BuiltinResult:
    return BuiltinResult(stderr=f"{name}: {message}\n", exit_code=code)


class SteadyCommands:
    """One shell's replacements. Most adjust the input or output of bashkit's own command, run in a second shell."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._draws = self._runs = 0
        self._stock: Bash | None = None

    def table(self) -> dict[str, Callable[[BuiltinContext], BuiltinResult]]:
        own = (self.date, self.du, self.ls, self.mktemp, self.openssl, self.shuf, self.stat, self.uuidgen)
        return {command.__name__: command for command in own} | _FIXED

    def _bytes(self, count: int) -> bytes:
        self._draws += 1
        return hashlib.shake_128(f"{self._key}/{self._draws}".encode()).digest(count)

    def _run(self, call: BuiltinContext, arguments: list[str], edit: Callable[[str], str] = str) -> BuiltinResult:
        def run(files: FileSystem, script: str) -> BuiltinResult:
            self._runs += 1
            if self._stock is None or self._runs % _RUNS_PER_SHELL == 0:
                self._stock = Bash(username="agent")
            self._stock.mount("/", files)  # each time, since a call's view of the files ends with its action
            result = self._stock.execute_sync(script)
            return BuiltinResult(edit(result.stdout), result.stderr, result.exit_code)

        feed = f"printf %s {shlex.quote(call.stdin)} | " if call.stdin and call.name == "shuf" else ""
        script = f"cd {shlex.quote(call.cwd)}; {feed}{shlex.join([call.name, *arguments])}"
        with ThreadPoolExecutor(1) as thread:  # a shell cannot run on a thread that is inside another
            return thread.submit(run, call.fs, script).result()

    def ls(self, call: BuiltinContext) -> BuiltinResult:
        # Every file has the same time, so an order by time is the order by name.
        arguments = [re.sub("[tuc]", "", a) if re.fullmatch("-[a-zA-Z1]+", a) else a for a in call.argv]
        kept = [a for a in arguments if a != "-" and not re.match("--(full-)?time|--sort=time", a)]
        return self._run(call, kept, fix_listing)

    def stat(self, call: BuiltinContext) -> BuiltinResult:
        arguments = [re.sub(r"%[-\d.]*[WXYZ]", _NOW_IN_SECONDS, re.sub(r"%[-\d.]*[wxyz]", NOW, a)) for a in call.argv]
        return self._run(call, arguments, partial(re.sub, r"(?<=Modify: )\d+", _NOW_IN_SECONDS))

    def du(self, call: BuiltinContext) -> BuiltinResult:
        def in_order(text: str) -> str:
            # A folder comes after what it holds, and a total last.
            return "".join(sorted(text.splitlines(True), key=lambda line: _du_place(line.partition("\t")[2][:-1])))

        return self._run(call, call.argv, in_order)

    def date(self, call: BuiltinContext) -> BuiltinResult:
        arguments, when, rest = iter(call.argv), "now", []
        for argument in arguments:
            if option := re.fullmatch(r"-(u?)([dr])(.*)|--(date|reference)(?:=(.*))?", argument, re.S):
                value = option[3] or option[5] or next(arguments, "")
                when = value.strip() if "d" in (option[2] or option[4][0]) else "now"
            else:
                rest.append(argument)
        if relative := _RELATIVE_DATE.fullmatch(_NAMED_DATES.get(when, when)):
            when = f"{NOW} {'-' if relative['ago'] or relative['sign'] == '-' else '+'} {relative['amount']}"
        elif not re.match(r"@|\d{4}-\d\d-\d\d", when):
            return _fail("date", f"invalid date {when!r}; write it as YYYY-MM-DD, @SECONDS or '3 days ago'")
        return self._run(call, ["-d", when, *rest])

    def shuf(self, call: BuiltinContext) -> BuiltinResult:
        arguments, count, rest = iter(call.argv), None, []
        for argument in arguments:
            if option := re.fullmatch(r"(?:-n|--head-count=?)(\d*)", argument):
                count = option[1] or next(arguments, "")
                if not re.fullmatch("[0-9]{1,9}", count):
                    return _fail("shuf", f"invalid line count {count!r}")
            elif re.fullmatch(r"[^-].*|-|-e|-i[\d-]*|--echo|--input-range.*", argument, re.S):
                rest.append(argument)
            else:
                return _fail("shuf", "usage: shuf [-n COUNT] [FILE | -e ARG... | -i LOW-HIGH]")
        draw = Rng(self._bytes(8).hex()).random

        def shuffled(text: str) -> str:
            return "".join(sorted(sorted(text.splitlines(True)), key=lambda _: draw())[: int(count) if count else None])

        return self._run(call, rest, shuffled)

    def mktemp(self, call: BuiltinContext) -> BuiltinResult:
        arguments, folder, suffix, template, flags = iter(call.argv), "", "", "", ""
        for argument in arguments:
            if argument == "-p" or argument.startswith("--tmpdir"):
                folder = next(arguments, "") if argument == "-p" else argument.partition("=")[2] or "/tmp"
            elif argument.startswith("--suffix"):
                suffix = argument.partition("=")[2] or next(arguments, "")
            elif argument.startswith("-"):
                flags += {"--directory": "d", "--dry-run": "u"}.get(argument, "" if "--" in argument else argument)
            else:
                template = argument
        if "XXX" not in (template or "XXX"):
            return _fail("mktemp", f"too few X's in template {template!r}")
        name = re.sub("X{3,}", lambda xs: self._bytes(len(xs[0])).hex()[: len(xs[0])], template or "tmp.XXXXXXXXXX")
        shown = posixpath.join(folder or ("/tmp" if "t" in flags or not template else ""), name + suffix)
        path = posixpath.normpath(posixpath.join(call.cwd, shown))
        try:
            if "u" not in flags:
                call.fs.mkdir(path) if "d" in flags else call.fs.write_file(path, b"")
        except RuntimeError:
            return _fail("mktemp", f"cannot create {shown!r}")
        return BuiltinResult(f"{shown}\n")

    def uuidgen(self, call: BuiltinContext) -> BuiltinResult:
        digits = self._bytes(15).hex()
        return BuiltinResult(f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:]}\n")

    def openssl(self, call: BuiltinContext) -> BuiltinResult:
        if call.argv[:1] != ["rand"]:
            return self._run(call, call.argv) if "rand" not in call.argv else _fail("openssl", "invalid command")
        asked = re.fullmatch(r"rand -(hex|base64) ([0-9]{1,4})", " ".join(call.argv))
        if not asked or int(asked[2]) > _MOST_RANDOM_BYTES:
            return _fail("openssl", f"usage: openssl rand -hex|-base64 COUNT, for up to {_MOST_RANDOM_BYTES} bytes")
        data = self._bytes(int(asked[2]))
        return BuiltinResult(f"{data.hex() if asked[1] == 'hex' else base64.b64encode(data).decode()}\n")


def _du_place(path: str) -> tuple[bool, list[str]]:
    return path == "total", [*path.rstrip("/").split("/"), "\U0010ffff"]


def _always(result: BuiltinResult) -> Callable[[BuiltinContext], BuiltinResult]:
    return lambda call: result


_FIXED = {
    "sleep": _always(BuiltinResult()),
    "sudo": _always(_fail("sudo", "agent is not in the sudoers file")),
    **{name: _always(_fail(name, "this machine has no network", 6)) for name in ("curl", "http", "wget")},
    **{name: _always(_fail(name, "command not found", 127)) for name in _NOT_INSTALLED},
}
