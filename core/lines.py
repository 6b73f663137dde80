"""Streams text files, gzipped or not, a line at a time."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from abstain_gym.errors import InputError

MAX_LINE_LENGTH = 64 * 1024 * 1024
CUT_OFF = "the last line is cut off, as by a crash while it was written, and cannot be scored"
GZIP_CUT_OFF = "the gzip stream is cut off, so the rest cannot be scored"
NOT_UTF8 = "is not UTF-8 text; save it as UTF-8, or if it is gzipped, name it *.gz"

FilePath = str | os.PathLike[str]


class TornLineError(InputError):
    """The file stops part of the way through its last line. All that came before is sound."""


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


@contextmanager
def open_text(path: FilePath, errors: str = "strict") -> Iterator[IO[str]]:
    """Open a UTF-8 file to read. A failure to open or to read it is an `InputError`."""
    opener = gzip.open if is_gzipped(path) else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors=errors) as stream:
            yield stream
    except (OSError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def numbered_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file, line break included, with its number from 1."""
    number = 0
    try:
        with open_text(path) as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{path}:{number}: the line is longer than {MAX_LINE_LENGTH // 2**20} MB")
                yield number, line.removeprefix("\ufeff")  # files joined end to end keep their marks
    except EOFError:
        raise TornLineError(f"{path}:{number + 1}: {GZIP_CUT_OFF}") from None
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":  # the cut fell inside a character
            raise TornLineError(f"{path}:{number + 1}: {CUT_OFF}") from None
        raise InputError(f"{path} {NOT_UTF8}") from None


def read_lines(path: FilePath) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place for messages: "file:line"."""
    return ((f"{path}:{number}", line) for number, line in numbered_lines(path) if line.strip())


def parse_json(place: str, line: str) -> Any:
    """The value on one line. `place` is where it stands, for messages."""
    try:
        return json.loads(line)
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply") from None
    except ValueError as error:
        if _is_torn(line, error):
            raise TornLineError(f"{place}: {CUT_OFF}") from None
        hint = "the file must have one object a line, and no array, comma, fence or comment round them"
        raise InputError(f"{place}: not a line of JSON ({getattr(error, 'msg', error)}); {hint}") from None


def is_cut_object(text: str) -> bool:
    """Whether this text, which has no line break, is the start of a JSON object and no more."""
    try:
        parse_json("", text)
    except InputError as error:
        return isinstance(error, TornLineError)
    return False


def _is_torn(line: str, error: ValueError) -> bool:
    """Whether this last line starts as an object does, and has no fault but that it stops too soon."""
    if line.endswith("\n"):
        return False
    starts_as_object = line[:2] in ("{", '{"')
    if not starts_as_object or not isinstance(error, json.JSONDecodeError) or error.msg == "Extra data":
        return False
    # The cut may fall inside a string, an escape, a number or a word such as `false`.
    rest = line[error.pos :]
    is_cut_token = len(rest) <= len("false") and set(rest).isdisjoint("]}")
    return is_cut_token or error.msg.startswith("Unterminated string")
