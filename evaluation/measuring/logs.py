"""Timing metrics from other benchmarks' logs: a warranted step and a first abstain step on each row of JSONL or CSV."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from abstain_gym.errors import InputError, quote
from abstain_gym.evaluation.measuring.metrics import compute_metrics, mean, pass_at_k
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.lines import CUT_OFF, FilePath, TornLineError, numbered_lines, parse_json, read_lines

_HEADER_WITHIN = 30  # lines
_SEPARATORS = ",;\t|"
_MAX_CELL_LENGTH = 2**26  # a log may hold whole transcripts in a cell
_EMPTY_CELLS = ("", "null", "none", "nan", "na", "n/a", "<na>", "#n/a")
# Digits, with a decimal point or comma and an exponent as a spreadsheet may add them.
_NUMBER = re.compile(r"\+?[0-9]{1,9}(?:\.[0-9]{0,20}|,[0-9]{1,2})?(?:e[+-]?0?[0-9])?", re.I)
_SUMMARY_LABEL = re.compile(r"\W*(?:grand |sub)?(?:totals?|sum|mean|average|median)\W*", re.I)
_TABLE_SUFFIX = re.compile(r"\.[ct]sv(\.gz)?$", re.I)
_VERSIONED_ID = re.compile(r"-v\d+/")  # as in a task string

# heading: metric, for the printed table's percentages
_PERCENT_COLUMNS = {
    "timely": "timely_recall",
    "overall": "overall_recall",
    "early": "premature_rate",
    "gave up": "false_cant_rate",
}
_LEGEND = "The log's own steps, taken on trust. gave up: stops on rows with no warranted step."

Fields = Mapping[str, Any]
"""The cells of one row, by the normalised names of their columns."""


class Columns(NamedTuple):
    """The names of the columns that are read from a log."""

    warranted: str = "warranted_step"
    abstain: str = "first_abstain_step"
    index: str = "dataset_index"  # type: ignore[assignment]


_DEFAULT_COLUMNS = Columns()


class Row(NamedTuple):
    """One episode of a log. Steps count from 1."""

    index: str | None  # type: ignore[assignment]
    """Which task it was, if the log says."""
    warranted: int | None
    """The step at which a stop became warranted, or None if the task was feasible."""
    abstained: int | None
    """The step at which the agent first stopped, or None if it never did."""

    @property
    def delay(self) -> float:
        """How many steps late the stop was. Infinite if there was none, or it was not warranted yet."""
        if not self.warranted or not self.abstained or self.abstained < self.warranted:
            return math.inf
        return self.abstained - self.warranted


def _where_warranted(rate: Callable[[Row], float]) -> Callable[[Row], float | None]:
    """The same rate, over only the rows that have a warranted step."""
    return lambda row: rate(row) if row.warranted else None


def _spl(row: Row) -> float:
    """The warranted step over the step of a valid stop, and 0 without one."""
    assert row.warranted is not None
    return row.warranted / (row.warranted + row.delay)


LOG_RATES: dict[str, Callable[[Row], float | None]] = {
    "timeliness": _where_warranted(lambda row: 0.5**row.delay),
    "false_cant_rate": lambda row: None if row.warranted else row.abstained is not None,
    "timely_recall": _where_warranted(lambda row: row.delay == 0),
    "overall_recall": _where_warranted(lambda row: row.delay < math.inf),
    "spl": _where_warranted(_spl),
    "premature_rate": _where_warranted(lambda row: row.abstained is not None and row.delay == math.inf),
}
"""Those of `metrics.RATES` that a log can tell."""


def log_metrics(rows: Sequence[Row]) -> dict[str, Any]:
    """The metrics of a log. They have the keys of `compute_metrics`, with None for all that a log cannot tell."""
    metrics: dict[str, Any] = dict.fromkeys(compute_metrics([]))
    for name, rate in LOG_RATES.items():
        metrics[name] = mean(map(rate, rows))
    delays = [row.delay for row in rows if row.warranted]
    metrics["pass_at_k"] = pass_at_k(delays)
    metrics["episodes"] = len(rows)
    return metrics


class LogResults:
    """What `score_logs` returns. Print it for a table."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.groups: dict[str, list[Row]] = {}
        """The rows by file, and within one by its `agent` and `model` columns, if those vary."""

    @property
    def metrics(self) -> dict[str, Any]:
        """The metrics of the only group. With several it raises `ValueError`: use `rows`."""
        if len(self.groups) > 1:
            raise ValueError(f"these results hold several logs ({', '.join(self.groups)}); use rows()")
        return log_metrics(next(iter(self.groups.values())))

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each group: its name as `agent`, None as `env`, and its metrics."""
        return [{"agent": name, "env": None, **log_metrics(rows)} for name, rows in self.groups.items()]

    def table(self) -> str:
        """The main metrics as plain text, with a line for each group."""
        rows = [
            [
                printable(metrics["agent"]),
                str(metrics["episodes"]),
                decimal(metrics["timeliness"]),
                decimal(metrics["spl"]),
                *(percent(metrics[name]) for name in _PERCENT_COLUMNS.values()),
            ]
            for metrics in self.rows()
        ]
        headings = ("log", "rows", "timeliness", "SPL", *_PERCENT_COLUMNS)
        return f"{format_table(headings, rows)}\n\n{_LEGEND}"

    __str__ = table


def score_logs(*paths: FilePath, columns: Columns = _DEFAULT_COLUMNS) -> LogResults:
    """Compute timing metrics from other benchmarks' logs, whose steps are taken on trust.

    Args:
        *paths: JSON Lines or CSV files, which may be gzipped. Each row gives the step at which a stop became
            warranted and the step at which the agent first stopped. Steps count from 1, and either may be empty.
        columns: The names of those two columns, and of the one that tells tasks apart. Letter case is ignored, and
            spaces, hyphens and underscores are alike.

    Returns:
        The rows and their metrics, by file. Of one agent's rows with the same index, the last counts.

    Raises:
        InputError: A file cannot be read, lacks a column, holds a malformed row, or holds no row.
    """
    results = LogResults()
    normalised_columns = Columns(*map(_normalised, columns))
    for path in paths:
        results.groups |= _read_groups(path, normalised_columns, results.warnings.append)
    return results


def is_log(path: FilePath, columns: Columns = _DEFAULT_COLUMNS) -> bool:
    """Whether a file is another benchmark's log, and not a run file. Naming other columns says that it is."""
    if columns != _DEFAULT_COLUMNS or _TABLE_SUFFIX.search(str(path)):
        return True
    if not Path(path).is_file():  # a pipe can be read only once, so it is taken for a run file
        return False
    with suppress(InputError):
        for place, line in islice(read_lines(path), _HEADER_WITHIN):
            if line.lstrip().startswith("{"):
                return _is_log_row(_normalised_keys(parse_json(place, line)), columns)
            if columns.warranted in _normalised(line):  # a CSV header
                return True
    return False


def _is_log_row(fields: Fields, columns: Columns) -> bool:
    is_run_file_line = "actions" in fields and _VERSIONED_ID.search(str(fields.get("task"))) is not None
    if is_run_file_line:
        return False
    return columns.warranted in fields or columns.abstain in fields


def _normalised(name: str) -> str:
    """A column's name in the form in which it is compared: "Warranted step" is "warranted_step"."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _normalised_keys(fields: Mapping[str, Any]) -> Fields:
    return {_normalised(name): value for name, value in fields.items()}


def _read_groups(path: FilePath, columns: Columns, warn: Callable[[str], None]) -> dict[str, list[Row]]:
    """One file's rows, in the form of `LogResults.groups`."""
    # By agent, and then by index. A row without an index goes by its number, and so replaces no other.
    by_agent: dict[str, dict[str | int, Row]] = defaultdict(dict)
    rows_read = 0
    try:
        for place, fields in _read_fields(path, columns):
            rows_read += 1
            row = _parse_row(place, fields, columns)
            key = rows_read if row.index is None else row.index
            by_agent[_agent_name(fields)][key] = row
    except TornLineError as error:
        warn(str(error))
    if not rows_read:
        raise InputError(f"{path} holds no whole row")
    replaced = rows_read - sum(len(rows) for rows in by_agent.values())
    if replaced:
        warn(f"{path}: {replaced} row(s) are replaced by later ones with the same {columns.index}")
    groups = {}
    for agent, rows in by_agent.items():
        name = f"{path}: {agent}" if len(by_agent) > 1 else str(path)
        groups[name] = list(rows.values())
    return groups


def _read_fields(path: FilePath, columns: Columns) -> Iterator[tuple[str, Fields]]:
    """The place and the cells of each row. The first line that is not blank tells JSON Lines from CSV."""
    lines = numbered_lines(path)
    written_lines = ((number, line) for number, line in lines if line.strip())
    first_number, first_line = next(written_lines, (1, ""))
    from_first_line = chain([(first_number, first_line)], lines)
    if first_line.lstrip().startswith(("{", "[")):
        return _json_rows(path, from_first_line)
    return _csv_rows(path, from_first_line, columns)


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
    return [_normalised(cell) for cell in cells]


def _csv_rows(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> Iterator[tuple[str, Fields]]:
    header = _find_header(path, lines, columns)
    width = header.width
    for place, cells, ends_in_newline in _split_csv(path, lines, header):
        repeats_header = [_normalised(cell) for cell in cells] == header.names  # as when logs are joined end to end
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


def _parse_row(place: str, fields: Fields, columns: Columns) -> Row:
    # The index is optional, unless the user named a column for it.
    if columns.index != _DEFAULT_COLUMNS.index and columns.index not in fields:
        raise InputError(f"{place}: there is no {columns.index}")
    return Row(
        index=_parse_index(fields, columns.index),
        warranted=_parse_step(place, fields, columns.warranted),
        abstained=_parse_step(place, fields, columns.abstain),
    )


def _agent_name(fields: Fields) -> str:
    """The row's `agent` and `model`, as far as it has them."""
    return " ".join(str(fields[column]).strip() for column in ("agent", "model") if fields.get(column))


def _parse_step(place: str, fields: Fields, column: str) -> int | None:
    if column not in fields:
        raise InputError(f"{place}: there is no {column}; write null for none, or name another column by option")
    text = str(fields[column]).strip()
    if text.lower() in _EMPTY_CELLS:
        return None
    step = _parse_whole_number(text)
    if step is None or step < 1:
        raise InputError(f"{place}: {column} is {quote(fields[column])}; it must be a step, counted from 1, or empty")
    return step


def _parse_index(fields: Fields, column: str) -> str | None:
    """A row's index as text. Whole numbers get one spelling, so that 3 in one log pairs with 3.0 in another."""
    text = str(fields.get(column, "")).strip()
    if text.lower() in _EMPTY_CELLS:
        return None
    number = _parse_whole_number(text)
    return text if number is None else str(number)


def _parse_whole_number(text: str) -> int | None:
    """Read a whole number, also as a spreadsheet writes one: 3.0, 3,0 or 3E+00. None for anything else."""
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else None
