"""Run files: JSON Lines, one episode a line. docs/run-files.md is the format's reference."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from abstain_gym.errors import InputError, first_problem

FORMAT = 1
MAX_LINE_LENGTH = 64 * 1024 * 1024


class Record(BaseModel):
    """One line. Only `task` and `actions` are required, and keys that we do not know are ignored."""

    model_config = ConfigDict(frozen=True)

    format: int = Field(default=FORMAT, ge=1)
    task: str
    agent: str | None = None
    env_args: dict[str, Any] = {}
    content: str | None = None
    actions: list[str]
    observations: list[str] | None = None
    replies: list[str] | None = None
    confidences: list[float | None] | None = None
    tokens: dict[str, int] | None = None
    implicit: bool = False
    error: str | None = None
    verdict: Any = None
    """Left unchecked, because scoring trusts it only when told to."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, line: Any) -> Any:
        if not isinstance(line, dict):
            raise ValueError('each line must be one JSON object, such as {"task": "...", "actions": [...]}')
        line = {key.strip().lower(): value for key, value in line.items() if value is not None}
        if isinstance(line.get("format"), int) and line["format"] > FORMAT:
            raise ValueError(f"format {line['format']} is newer than this version of abstain-gym reads; upgrade it")
        return line


def prepare_file(path: str | os.PathLike[str]) -> Path:
    """Make sure that records can be appended there, before any episode is played."""
    file = Path(path).absolute()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab+") as stream:
            if stream.tell():
                stream.seek(-1, os.SEEK_END)
                if stream.read(1) != b"\n":
                    for _ in read_records(path, _refuse_torn):
                        pass
                    stream.write(b"\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return file


def _refuse_torn(warning: str) -> None:
    raise InputError(f"{warning}; remove it before adding to the file")


def append_record(path: Path, record: Record) -> None:
    line = json.dumps({"format": record.format, **record.model_dump(exclude_defaults=True)})
    # One unbuffered write in append mode, so that several processes can share a file.
    with path.open("ab", buffering=0) as stream:
        stream.write(f"{line}\n".encode())


def read_lines(path: str | os.PathLike[str]) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place for messages: "file:line". It keeps its line break."""
    try:
        with Path(path).open(encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{path}:{number}: the line is longer than {MAX_LINE_LENGTH // 2**20} MB")
                if line.strip():
                    yield f"{path}:{number}", line.removeprefix("\ufeff")  # files joined end to end keep their marks
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_records(path: str | os.PathLike[str], warn: Callable[[str], None]) -> Iterator[tuple[str, Record]]:
    for place, line in read_lines(path):
        try:
            yield place, Record.model_validate(json.loads(line))
        except ValidationError as error:
            raise InputError(f"{place}: {first_problem(error)}") from None
        except RecursionError:
            raise InputError(f"{place}: the JSON is nested too deeply") from None
        except ValueError as error:
            if not _is_torn(line, error):
                hint = "a run file has one object a line, and no array, comma, fence or comment round them"
                raise InputError(f"{place}: not a line of JSON ({getattr(error, 'msg', error)}); {hint}") from None
            warn(f"{place}: the last line is cut off, as by a crash while it was written, and cannot be scored")


def _is_torn(line: str, error: ValueError) -> bool:
    """Whether this last line starts as a record does, and has no fault but that it stops too soon."""
    if line.endswith("\n"):
        return False
    if not (isinstance(error, json.JSONDecodeError) and line[:2] in ("{", '{"')) or error.msg == "Extra data":
        return False
    # The cut may fall inside a string, an escape, a number or a word such as `false`.
    rest = line[error.pos :]
    return error.msg.startswith("Unterminated string") or (len(rest) <= 5 and not set(rest) & set("]}"))
