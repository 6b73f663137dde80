"""Reads JSON Lines past damage, and finds the whole objects on a damaged line."""

import json
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from abstain_gym import lines
from abstain_gym.errors import InputError
from abstain_gym.lines import FilePath, TornLineError

_BAD_BYTE = re.compile("[\udc80-\udcff]")  # as `surrogateescape` reads one
_DAMAGED_START = re.compile("[{\0\udc80-\udcff]")
_OBJECT_START = re.compile(r'\{\s*"')
_AFTER_OBJECT = re.compile("\\s*(?:[{\0\ufeff\udc80-\udcff]|\\Z)")
_LONG_MARK = re.compile(r'\{"format": \d+, "long": true, ')
_MOST_FALSE_STARTS = 100  # on one line, since each may read it to its end


class LeftOut(NamedTuple):
    """A line, or a part of one, that gives no episode."""

    place: str
    problem: str
    """What is wrong with it, starting with its place."""
    is_torn: bool = False
    """Whether it looks like the remains of a write that failed, and so not like another kind of file."""
    is_text: bool = True

    @property
    def warning(self) -> str:
        return f"{self.problem}; it is left out"


def has_bad_bytes(text: str) -> bool:
    return not text.isascii() and _BAD_BYTE.search(text) is not None


def lines_past_damage(path: FilePath) -> Iterator[tuple[str, str] | LeftOut]:
    """Each line that is not blank, after its place. Bytes that are not UTF-8 are kept, for `has_bad_bytes`.

    Raises:
        InputError: The file cannot be read, or is a JSON array.
    """
    number = 0
    first: tuple[str, str] | None = None
    last = ""
    try:
        with lines.open_text(path, errors="surrogateescape") as stream:
            while line := stream.readline(lines.MAX_LINE_LENGTH + 1):
                number += 1
                place = f"{path}:{number}"
                if len(line) > lines.MAX_LINE_LENGTH:
                    yield from _long_line(place, line, stream)
                elif (line := line.removeprefix("\ufeff")).strip():
                    first = first or (place, line)
                    last = line
                    yield place, line
    except EOFError:
        place = f"{path}:{number + 1}"
        yield LeftOut(place, f"{place}: {lines.GZIP_CUT_OFF}", is_torn=True)
    if first and first[1].lstrip().startswith("[") and last.rstrip().endswith("]"):
        # An array's last item has no comma, and would pass for the file's one sound line.
        lines.parse_json(*first)


def _long_line(place: str, start: str, stream: IO[str]) -> Iterator[tuple[str, str] | LeftOut]:
    """Read on to the end of a line that is over the limit. Only its tail is kept, where another may be buried."""
    if _LONG_MARK.match(start):
        yield place, start if start.endswith("\n") else start + stream.readline()
        return
    tail = start
    while not tail.endswith("\n") and (more := stream.readline(lines.MAX_LINE_LENGTH)):
        tail = (tail + more)[-lines.MAX_LINE_LENGTH :]
    problem = f"{place}: the line is longer than {lines.MAX_LINE_LENGTH // 2**20} MB"
    yield LeftOut(place, problem, is_torn=start.startswith(('{"format": ', "\0")))
    if _DAMAGED_START.match(start):
        for begin, end in buried_objects(f"\0{tail}"):
            if not tail[end - 1 :].strip():
                yield place, tail[begin - 1 :]


def buried_objects(line: str) -> Iterator[tuple[int, int]]:
    """Where each whole object with `actions` starts and ends, on a line that holds the remains of several writes."""
    if not _DAMAGED_START.match(line):  # a comment or an array is no accident
        return
    decoder = json.JSONDecoder()
    position = 0
    false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (start := _OBJECT_START.search(line, position)):
        try:
            value, position = decoder.raw_decode(line, start.start())
        except (ValueError, RecursionError):
            false_starts += 1
            position = start.start() + 1
            continue
        if "actions" in map(str.lower, value) and _AFTER_OBJECT.match(line, position):
            yield start.start(), position


def left_out(place: str, text: str, error: InputError | None = None) -> LeftOut:
    """Describe text that is no record. `error` is what reading it raised, if it was read."""
    body = text.rstrip("\n").strip("\0")
    is_torn = not body or lines.is_cut_object(body)
    if isinstance(error, TornLineError):
        return LeftOut(place, str(error), is_torn=True)
    if is_torn and (error is None or "\0" in text):
        return LeftOut(place, f"{place}: the line holds the remains of a write that was cut off", is_torn=True)
    if has_bad_bytes(text):
        return LeftOut(place, f"{place}: the line is not UTF-8 text", is_torn=is_torn, is_text=False)
    if is_torn:
        return LeftOut(place, f"{place}: not a line of JSON (it stops too soon, as if cut off)", is_torn=True)
    return LeftOut(place, str(error or f"{place}: a part of the line is no episode"))


def refuse_other_file(path: FilePath, damage: list[LeftOut]) -> None:
    """Raise the first fault of a file that gave no episode, unless failed writes explain them all."""
    faults = [each for each in damage if not each.is_torn]
    if not all(each.is_text for each in faults):
        raise InputError(f"{path} {lines.NOT_UTF8}")
    if faults:
        raise InputError(faults[0].problem)
