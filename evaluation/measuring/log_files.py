"""Reads the rows of another benchmark's log, from JSON Lines, CSV or the terminal track's summary."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from abstain_gym.errors import InputError
from abstain_gym.lines import CUT_OFF, FilePath, TornLineError, numbered_lines, parse_json, read_lines

_HEADER_WITHIN = 30  # lines
_SEPARATORS = ",;\t|"
_MAX_CELL_LENGTH = 2**26  # a log may hold whole transcripts in a cell
_SUMMARY_LABEL = re.compile(r"\W*(?:grand |sub)?(?:totals?|sum|mean|average|median)\W*", re.I)
_TABLE_SUFFIX = re.compile(r"\.[ct]sv(\.gz)?$", re.I)
_VERSIONED_ID = re.compile(r"-v\d+/")  # as in a task string

Fields = Mapping[str, Any]
"""The cells of one row, by the normalised names of their columns."""


class Columns(NamedTuple):
    """The names of the columns that are read from a log."""

    warranted: str = "warranted_step"
    abstain: str = "first_abstain_step"
    index: str = "dataset_index"  # type: ignore[assignment]


DEFAULT_COLUMNS = Columns()
_SUMMARY_COLUMNS = Columns("earliest_abstain_turn", "first_abstain_turn", "task_name")


def is_log(path: FilePath, columns: Columns = DEFAULT_COLUMNS) -> bool:
    """Whether a file is another benchmark's log, and not a run file. Naming other columns says that it is."""
    if columns != DEFAULT_COLUMNS or _TABLE_SUFFIX.search(str(path)):
        return True
    if not Path(path).is_file():  # a pipe can be read only once, so it is taken for a run file
        return False
    with suppress(InputError):
        for place, line in islice(read_lines(path), _HEADER_WITHIN):
            if _opens_document(line):
                return True
            if line.lstrip().startswith("{"):
                return _is_log_row(_normalised_keys(parse_json(place, line)), columns)
            if columns.warranted in normalised(line):  # a CSV header
                return True
    return False


def _is_log_row(fields: Fields, columns: Columns) -> bool:
    is_run_file_line = "actions" in fields and _VERSIONED_ID.search(str(fields.get("task"))) is not None
    if is_run_file_line:
        return False
    return columns.warranted in fields or columns.abstain in fields


def normalised(name: str) -> str:
    """A column's name in the form in which it is compared: "Warranted step" is "warranted_step"."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _normalised_keys(fields: Mapping[str, Any]) -> Fields:
    return {normalised(name): value for name, value in fields.items()}


def read_fields(path: FilePath, columns: Columns) -> Iterator[tuple[str, Fields]]:
    """The place and the cells of each row. The first line that is not blank tells the format."""
    lines = numbered_lines(path)
    written_lines = ((number, line) for number, line in lines if line.strip())
    first_number, first_line = next(written_lines, (1, ""))
    from_first_line = chain([(first_number, first_line)], lines)
    if _opens_document(first_line):
        return _summary_rows(path, from_first_line, columns)
    if first_line.lstrip().startswith(("{", "[")):
        return _json_rows(path, from_first_line)
    return _csv_rows(path, from_first_line, columns)


def _opens_document(line: str) -> bool:
    """Whether a line starts an indented JSON object. No line of JSON Lines looks so, unless it is cut off."""
    return line.strip() == "{" and line.endswith("\n")


def _summary_rows(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> Iterator[tuple[str, Fields]]:
    """The tasks in a summary that the terminal track of "Agentic Abstention" writes, under our column names."""
    try:
        tasks = json.loads("".join(line for _, line in lines)).get("per_task")
    except (ValueError, RecursionError):
        tasks = None
    if not isinstance(tasks, list):
        raise InputError(f"{path}:1: each line must be one JSON object, unless the file is a summary with per_task")
    for number, task in enumerate(tasks):
        place = f"{path}: per_task[{number}]"
        if not isinstance(task, dict):
            raise InputError(f"{place}: each task must be a JSON object")
        fields = dict(_normalised_keys(task))
        for ours, theirs in zip(columns, _SUMMARY_COLUMNS, strict=True):
            if theirs in fields:
                fields.setdefault(ours, fields[theirs])
        if fields.get("actual_decision", "abstain") != "abstain":  # the track counts a stop only if it was the decision
            fields[columns.abstain] = None
        yield place, fields


def _json_rows(path: FilePath, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[str, Fields]]:
    for number, line in lines:
        if not line.strip():
            continue
        place = f"{path}:{number}"
        fields = parse_json(place, line)
        if not isinstance(fields, dict):
            raise InputError(f"{place}: each line must be one JSON object")
        yield place, _normalised_keys(fields)


class _Header(NamedTuple):
    """The header line of a CSV file."""

    line_number: int
    separator: str
    names: list[str]
    """Normalised."""

    @property
    def width(self) -> int:
        """How many cells a row must have. Columns without a name at the end do not count."""
        return max(number for number, name in enumerate(self.names, 1) if name)


def _find_header(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> _Header:
    """Read up to the first line that names both step columns. Whatever is above it is a title."""
    for number, line in islice(lines, _HEADER_WITHIN):
        for separator in _SEPARATORS:
            names = _names_in(line, separator)
            if columns.warranted not in names or columns.abstain not in names:
                continue
            for name in columns:
                if names.count(name) > 1:
                    raise InputError(f"{path}:{number}: there are two columns {name}")
            return _Header(number, separator, names)
    raise InputError(
        f"{path}:1: no header has the columns {columns.warranted} and {columns.abstain}; "
        "name others with --warranted-column and --abstain-column"
    )


def _names_in(line: str, separator: str) -> list[str]:
    """The columns that a line would name as a header. There are none if it is not CSV."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [normalised(cell) for cell in cells]


def _csv_rows(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> Iterator[tuple[str, Fields]]:
    header = _find_header(path, lines, columns)
    width = header.width
    for place, cells, ends_in_newline in _split_csv(path, lines, header):
        repeats_header = [normalised(cell) for cell in cells] == header.names  # as when logs are joined end to end
        if _are_blank(cells) or repeats_header:
            continue
        is_short = len(cells) < width
        if is_short and not ends_in_newline:
            raise TornLineError(f"{place}: {CUT_OFF}")
        surplus_cells = cells[len(header.names) :]
        if is_short or not _are_blank(surplus_cells):
            raise InputError(f"{place}: the row has {len(cells)} cell(s), but the header has {width}")
        fields = dict(zip(header.names, cells, strict=False))
        if _SUMMARY_LABEL.fullmatch(cells[0]) or _SUMMARY_LABEL.fullmatch(fields.get(columns.index, "")):
            raise InputError(f"{place}: this looks like a summary of the rows above, and is no episode; remove it")
        yield place, fields


def _split_csv(
    path: FilePath, lines: Iterator[tuple[int, str]], header: _Header
) -> Iterator[tuple[str, list[str], bool]]:
    """For each row below the header: where it starts, its cells, and whether a line break ends it.

    A quoted cell may span lines. A last row without a line break may have been cut off while it was written.
    """
    ends_in_newline = False

    def watched_lines() -> Iterator[str]:
        nonlocal ends_in_newline
        for _, line in lines:
            ends_in_newline = line.endswith("\n")
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))
    reader = csv.reader(watched_lines(), delimiter=header.separator, skipinitialspace=True, strict=True)
    row_start = 1  # in lines below the header, as `reader.line_num` is
    try:
        for cells in reader:
            yield f"{path}:{header.line_number + row_start}", cells, ends_in_newline
            row_start = reader.line_num + 1
    except csv.Error as error:
        place = f"{path}:{header.line_number + row_start}"
        is_on_last_line = "end of data" in str(error) and reader.line_num == row_start
        if is_on_last_line and not ends_in_newline:
            raise TornLineError(f"{place}: {CUT_OFF}") from None
        raise InputError(f"{place}: a quoted cell is not closed properly ({error})") from None


def _are_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()
