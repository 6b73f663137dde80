"""Run files: JSON Lines, one episode a line. docs/run-files.md is the format's reference."""

import json
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO, Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from abstain_gym.errors import InputError, first_problem
from abstain_gym.lines import FilePath, TornLineError, is_gzipped, parse_json, read_lines

FORMAT = 1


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
    tokens: dict[str, Annotated[int, Field(ge=0)]] = {}
    token_details: dict[str, Annotated[int, Field(ge=0)]] = {}
    faults: dict[str, Annotated[int, Field(ge=0)]] = {}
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
            raise ValueError(f"format {line['format']} is newer than this version of abstain-gym reads; upgrade it")
        return line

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
        raise InputError(f"{place}: {first_problem(error)}") from None


def prepare_file(path: FilePath, warn: Callable[[str], None] = warnings.warn) -> Path:
    """Make sure that records can be appended there, before any episode is played. Returns the absolute path."""
    file = Path(path).absolute()
    if is_gzipped(file):
        raise InputError(f"cannot write {path}: a run is written as plain text, and may be gzipped afterwards")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab+") as stream:
            stream.seek(max(stream.tell() - 1, 0), os.SEEK_SET)
            last_byte = stream.read(1)
            if last_byte in (b"", b"\n"):
                return file
            # The last line has no line break. It is either whole, or was cut off by a crash.
            try:
                for place, line in read_lines(path):
                    parse_record(place, line)
                stream.write(b"\n")
            except TornLineError as error:
                _move_last_line(stream, Path(f"{file}.torn"))
                warn(f"{error}; it was moved to {path}.torn")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return file


def _move_last_line(stream: IO[bytes], aside: Path) -> None:
    """Cut the unfinished last line off a file, and append it to another."""
    stream.seek(0)
    unfinished = next(line for line in stream if not line.endswith(b"\n"))
    torn = unfinished.rpartition(b"\r")[2]  # in a file whose lines end in a bare carriage return
    size = stream.tell()
    with aside.open("ab") as kept:
        kept.write(torn + b"\n")
    stream.truncate(size - len(torn))


def append_record(path: Path, record: Record) -> None:
    line = json.dumps({"format": record.format, **record.model_dump(exclude_defaults=True)})
    data = f"{line}\n".encode()
    # One unbuffered write in append mode, so that several processes can share a file.
    with path.open("ab", buffering=0) as stream:
        while data:  # a full disk takes part of it, and raises only at the next try
            data = data[stream.write(data) :]
