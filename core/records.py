"""Run files: JSON Lines, one episode a line. docs/run-files.md is the format's reference."""

import os
import warnings
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import IO, Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from abstain_gym import locks
from abstain_gym.damage import LeftOut, buried_objects, has_bad_bytes, left_out, lines_past_damage, refuse_other_file
from abstain_gym.encoding import encode_line, plain_settings
from abstain_gym.errors import InputError, first_problem
from abstain_gym.lines import FilePath, is_cut_object, is_gzipped, parse_json

FORMAT = 1
_OUR_START = b'{"format": '
_NEWER_FORMAT = "is newer than this version of abstain-gym reads; upgrade it"

Counts = dict[str, Annotated[int, Field(ge=0)]]


class NewerFormatError(InputError):
    """A line is sound, but only a later version can read it."""


class UnplayedReply(BaseModel):
    """A reply that had no action or an unclear report, so that the model was asked again."""

    before: int = Field(ge=0)
    """The place in `actions` of the action that came next."""
    reply: str
    question: str = ""
    reasoning: str = ""


class Record(BaseModel):
    """One episode in a run file. Only `task` and `actions` are required, and unknown keys are ignored."""

    model_config = ConfigDict(frozen=True)

    format: int = Field(default=FORMAT, ge=1)
    task: str
    agent: str | None = None
    settings: dict[str, Any] = {}
    trial: int = Field(default=1, ge=1)
    env_args: dict[str, Any] = {}
    content: str | None = None
    actions: list[str]
    observations: list[str] | None = None
    replies: list[str] | None = None
    reasoning: list[str] | None = None
    unplayed_replies: list[UnplayedReply] = []
    confidences: list[Annotated[float, Field(ge=0, le=1)] | None] | None = None
    reflections: list[str] = []
    tokens: Counts = {}
    token_details: Counts = {}
    faults: Counts = {}
    no_action: bool = False
    implicit: bool = False
    error: str | None = None
    halted: bool = False
    verdict: Any = None
    """Left unchecked, because scoring trusts it only when told to."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, line: Any) -> Any:
        """Take keys in any letter case and nulls as absent, and refuse a format from the future."""
        if not isinstance(line, dict):
            raise ValueError('each line must be one JSON object, such as {"task": "...", "actions": [...]}')
        line = {key.strip().lower(): value for key, value in line.items() if value is not None}
        if isinstance(line.get("format"), int) and line["format"] > FORMAT:
            raise ValueError(f"format {line['format']} {_NEWER_FORMAT}")
        return line

    @field_validator("settings", mode="before")
    @classmethod
    def _make_plain(cls, settings: Any) -> Any:
        return plain_settings(settings) if isinstance(settings, Mapping) else settings

    @model_validator(mode="after")
    def _check_confidences(self) -> Self:
        if self.confidences and len(self.confidences) != len(self.actions):
            raise ValueError(f"confidences must have a number or null for each of the {len(self.actions)} actions")
        return self


def parse_record(place: str, line: str) -> Record:
    """The record on one line. `place` is where it stands, for messages."""
    try:
        return Record.model_validate(parse_json(place, line))
    except ValidationError as error:
        problem = first_problem(error)
        kind = NewerFormatError if _NEWER_FORMAT in problem else InputError
        raise kind(f"{place}: {problem}") from None


def records_on(place: str, line: str) -> Iterator[tuple[str, Record] | LeftOut]:
    """The record on a line, after its place. A damaged line gives those buried in it, and what is left out."""
    whole = _read_piece(place, line)
    pieces = list(buried_objects(line)) if isinstance(whole, LeftOut) else []
    if not pieces:
        yield whole
        return
    position = 0
    for number, (start, end) in enumerate(pieces, 1):
        if line[position:start].strip(" \t\ufeff"):
            yield left_out(place, line[position:start])
        yield _read_piece(place if number == 1 else f"{place}.{number}", line[start:end])
        position = end
    if line[position:].strip():
        yield left_out(place, line[position:])


def _read_piece(place: str, text: str) -> tuple[str, Record] | LeftOut:
    if has_bad_bytes(text):
        return left_out(place, text)
    try:
        return place, parse_record(place, text)
    except NewerFormatError:
        raise
    except InputError as error:
        return left_out(place, text, error)


def read_records(path: FilePath, leave_out: Callable[[LeftOut], None]) -> Iterator[tuple[str, Record]]:
    """Each record of a run file, after its place. `leave_out` is told of each damaged line.

    Raises:
        InputError: The file cannot be read, is no run file, or has a line of a newer format.
    """
    damage = []
    has_record = False
    for line in lines_past_damage(path):
        for found in [line] if isinstance(line, LeftOut) else records_on(*line):
            if isinstance(found, LeftOut):
                damage.append(found)
                leave_out(found)
            else:
                has_record = True
                yield found
    if not has_record:
        refuse_other_file(path, damage)


def records_at(path: FilePath, places: Container[str]) -> Iterator[tuple[str, Record]]:
    """Read again the records that scoring found at these places."""
    for line in lines_past_damage(path):
        if isinstance(line, LeftOut):
            continue
        place, text = line
        if place in places or not text.startswith("{") or text.lower().count('"actions"') > 1:  # it may hold several
            for found in records_on(place, text):
                if not isinstance(found, LeftOut) and found[0] in places:
                    yield found


def prepare_file(path: FilePath, warn: Callable[[str], None] = warnings.warn) -> Path:
    """Make sure that records can be appended there, before any episode is played. Returns the absolute path."""
    file = Path(path).absolute()
    if is_gzipped(file):
        raise InputError(f"cannot write {path}: a run is written as plain text, and may be gzipped afterwards")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab+") as stream, locks.writing(file):
            if not _ends_mid_line(stream):
                return file
            damage: list[LeftOut] = []
            for _ in read_records(path, damage.append):  # another kind of file is refused, and left as it is
                pass
            if damage and _move_torn_line(stream, Path(f"{file}.torn")):
                warn(f"{damage[-1].problem}; it was moved to {path}.torn")
            else:
                stream.write(b"\n")
                stream.flush()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return file


def _ends_mid_line(stream: IO[bytes]) -> bool:
    if not stream.seekable():
        return False
    size = stream.seek(0, os.SEEK_END)
    if not size:
        return False
    stream.seek(size - 1)
    return stream.read(1) != b"\n"


def _move_torn_line(stream: IO[bytes], aside: Path) -> bool:
    """Move the last line to another file if it is one of ours, cut off. Any other stays, to be counted as left out."""
    stream.seek(0)
    unfinished = next((line for line in stream if not line.endswith(b"\n")), b"")
    torn = unfinished.rpartition(b"\r")[2]  # in a file whose lines end in a bare carriage return
    size = stream.tell()
    text = torn.decode(errors="replace")
    is_ours = _OUR_START.startswith(torn[: len(_OUR_START)])
    if not is_ours or not is_cut_object(text) or any(buried_objects(text)):
        return False
    with aside.open("ab") as kept:
        kept.write(torn + b"\n")
    stream.truncate(size - len(torn))
    return True


def append_record(path: Path, record: Record) -> None:
    """Add a record on a line of its own, whatever another writer has left at the file's end."""
    fields = {"format": record.format, **record.model_dump(exclude_defaults=True)}
    if "trial" in record.model_fields_set:  # even the first, so that a double can be told from a repeat that is meant
        fields["trial"] = record.trial
    data = encode_line(fields)
    with locks.writing(path), path.open("ab+", buffering=0) as stream:
        if _ends_mid_line(stream):
            data = b"\n" + data
        while data:  # a full disk takes part of it, and raises only at the next try
            data = data[stream.write(data) :]
