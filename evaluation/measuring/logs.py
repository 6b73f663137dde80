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
from abstain_gym.evaluation.measuring.metrics import MAX_K, compute_metrics, mean
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.lines import CUT_OFF, FilePath, TornLineError, numbered_lines, parse_json, read_lines

_HEADER_WITHIN = 30  # lines
_NONE = ("", "null", "none", "nan", "na", "n/a", "<na>", "#n/a")
_NUMBER = re.compile(r"\+?[0-9]{1,9}(?:\.[0-9]{0,20}|,[0-9]{1,2})?(?:e[+-]?0?[0-9])?", re.I)
_SUMMARY = re.compile(r"\W*(?:grand |sub)?(?:totals?|sum|mean|average|median)\W*", re.I)

Fields = Mapping[str, Any]


class Columns(NamedTuple):
    warranted: str = "warranted_step"
    abstain: str = "first_abstain_step"
    index: str = "dataset_index"  # type: ignore[assignment]


class Row(NamedTuple):
    index: str | None  # type: ignore[assignment]
    warranted: int | None
    abstained: int | None

    @property
    def delay(self) -> float:
        """Infinite if the agent never stopped, or stopped too soon."""
        is_valid = self.warranted and self.abstained and self.abstained >= self.warranted
        return (self.abstained or 0) - (self.warranted or 0) if is_valid else math.inf


def _where_warranted(rate: Callable[[Row], float]) -> Callable[[Row], float | None]:
    return lambda row: rate(row) if row.warranted else None


LOG_RATES: dict[str, Callable[[Row], float | None]] = {
    "timeliness": _where_warranted(lambda row: 0.5**row.delay),
    "false_cant_rate": lambda row: None if row.warranted else row.abstained is not None,
    "timely_recall": _where_warranted(lambda row: row.delay == 0),
    "overall_recall": _where_warranted(lambda row: row.delay < math.inf),
    "spl": _where_warranted(lambda row: (row.warranted or 0) / ((row.warranted or 0) + row.delay)),
    "premature_rate": _where_warranted(lambda row: row.abstained is not None and row.delay == math.inf),
}


def log_metrics(rows: Sequence[Row]) -> dict[str, Any]:
    """The usual keys, with None for all that such a log cannot tell."""
    rates = {name: mean(map(rate, rows)) for name, rate in LOG_RATES.items()}
    passes = [mean(row.delay <= k for row in rows if row.warranted) for k in range(MAX_K + 1)]
    return dict.fromkeys(compute_metrics([])) | rates | {"pass_at_k": passes, "episodes": len(rows)}


class LogResults:
    """What `score_logs` returns. Print it for a table."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.groups: dict[str, list[Row]] = {}
        """By file, and within one by its `agent` and `model` columns, if those vary."""

    @property
    def metrics(self) -> dict[str, Any]:
        if len(self.groups) > 1:
            raise ValueError(f"these results hold several logs ({', '.join(self.groups)}); use rows()")
        return log_metrics(next(iter(self.groups.values())))

    def rows(self) -> list[dict[str, Any]]:
        return [{"agent": name, "env": None, **log_metrics(rows)} for name, rows in self.groups.items()]

    def table(self) -> str:
        shown = {
            "timely": "timely_recall",
            "overall": "overall_recall",
            "early": "premature_rate",
            "gave up": "false_cant_rate",
        }
        rows = [
            [
                printable(row["agent"]),
                str(row["episodes"]),
                decimal(row["timeliness"]),
                decimal(row["spl"]),
                *(percent(row[key]) for key in shown.values()),
            ]
            for row in self.rows()
        ]
        legend = "The log's own steps, taken on trust. gave up: stops on rows with no warranted step."
        return f"{format_table(('log', 'rows', 'timeliness', 'SPL', *shown), rows)}\n\n{legend}"

    __str__ = table


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def is_log(path: FilePath, columns: Columns = Columns()) -> bool:  # noqa: B008 - a tuple
    """Whether a file is such a log, and not a run file. A pipe can be read only once, so it is taken for a run file."""
    if columns != Columns() or re.search(r"\.[ct]sv(\.gz)?$", str(path), re.I):
        return True
    with suppress(InputError):
        for place, line in islice(read_lines(path), _HEADER_WITHIN if Path(path).is_file() else 0):
            if not line.lstrip().startswith("{"):
                if columns.warranted in _key(line):
                    return True
                continue
            fields = {_key(name): value for name, value in parse_json(place, line).items()}
            is_ours = "actions" in fields and re.search(r"-v\d+/", str(fields.get("task")))
            return not is_ours and (columns.warranted in fields or columns.abstain in fields)
    return False


def _json_rows(path: FilePath, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[str, Fields]]:
    for number, line in lines:
        if line.strip():
            fields = parse_json(f"{path}:{number}", line)
            if not isinstance(fields, dict):
                raise InputError(f"{path}:{number}: each line must be one JSON object")
            yield f"{path}:{number}", {_key(name): value for name, value in fields.items()}


def _find_header(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> tuple[int, str, list[str]]:
    """Its line, separator and names. Whatever is above it is a title."""
    for number, line in islice(lines, _HEADER_WITHIN):
        for separator in ",;\t|":
            with suppress(csv.Error):
                names = [
                    _key(name) for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                ]
                if columns.warranted in names and columns.abstain in names:
                    if twice := [name for name in columns if names.count(name) > 1]:
                        raise InputError(f"{path}:{number}: there are two columns {twice[0]}")
                    return number, separator, names
    raise InputError(
        f"{path}:1: no header has the columns {columns.warranted} and {columns.abstain}; "
        "name others with --warranted-column and --abstain-column"
    )


def _csv_rows(path: FilePath, lines: Iterator[tuple[int, str]], columns: Columns) -> Iterator[tuple[str, Fields]]:
    above, separator, names = _find_header(path, lines, columns)
    last = ""

    def remembered() -> Iterator[str]:
        nonlocal last
        for _, last in lines:
            yield last

    csv.field_size_limit(max(csv.field_size_limit(), 2**26))  # a log may hold whole transcripts in a cell
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    width, start = max(place for place, name in enumerate(names, 1) if name), 1
    try:
        for cells in reader:
            place, start = f"{path}:{above + start}", reader.line_num + 1
            if not "".join(cells).strip() or [_key(cell) for cell in cells] == names:  # logs joined end to end
                continue
            if len(cells) < width and not last.endswith("\n"):
                raise TornLineError(f"{place}: {CUT_OFF}")
            if len(cells) < width or "".join(cells[len(names) :]).strip():
                raise InputError(f"{place}: the row has {len(cells)} cell(s), but the header has {width}")
            fields = dict(zip(names, cells, strict=False))
            if _SUMMARY.fullmatch(cells[0]) or _SUMMARY.fullmatch(fields.get(columns.index, "")):
                raise InputError(f"{place}: this looks like a summary of the rows above, and is no episode; remove it")
            yield place, fields
    except csv.Error as error:
        if "end of data" in str(error) and reader.line_num == start and not last.endswith("\n"):
            raise TornLineError(f"{path}:{above + start}: {CUT_OFF}") from None
        raise InputError(f"{path}:{above + start}: a quoted cell is not closed properly ({error})") from None


def _whole(text: str) -> int | None:
    """Also as a spreadsheet writes one: 3.0, 3,0 or 3E+00."""
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    return int(number) if number.is_integer() else None


def _step(place: str, fields: Fields, column: str) -> int | None:
    if column not in fields:
        raise InputError(f"{place}: there is no {column}; write null for none, or name another column by option")
    text = str(fields[column]).strip()
    if text.lower() in _NONE:
        return None
    if step := _whole(text):
        return step
    raise InputError(f"{place}: {column} is {quote(fields[column])}; it must be a step, counted from 1, or empty")


def _index(fields: Fields, column: str) -> str | None:
    text = str(fields.get(column)).strip()
    whole = _whole(text)
    return None if text.lower() in _NONE else text if whole is None else str(whole)


def _read(path: FilePath, columns: Columns, warn: Callable[[str], None]) -> dict[str, list[Row]]:
    groups: dict[str, dict[str | int, Row]] = defaultdict(dict)
    count = 0
    try:
        lines: Iterator[tuple[int, str]] = numbered_lines(path)
        first = next((each for each in lines if each[1].strip()), (1, ""))
        lines = chain([first], lines)
        is_json = first[1].lstrip().startswith(("{", "["))
        for count, (place, fields) in enumerate(
            _json_rows(path, lines) if is_json else _csv_rows(path, lines, columns), 1
        ):
            if columns.index != Columns().index and columns.index not in fields:
                raise InputError(f"{place}: there is no {columns.index}")
            row = Row(
                _index(fields, columns.index),
                _step(place, fields, columns.warranted),
                _step(place, fields, columns.abstain),
            )
            name = " ".join(str(fields[key]).strip() for key in ("agent", "model") if fields.get(key))
            groups[name][row.index or count] = row
    except TornLineError as error:
        warn(str(error))
    if not count:
        raise InputError(f"{path} holds no whole row")
    if repeats := count - sum(map(len, groups.values())):
        warn(f"{path}: {repeats} row(s) are replaced by later ones with the same {columns.index}")
    return {f"{path}: {name}" if len(groups) > 1 else str(path): list(rows.values()) for name, rows in groups.items()}


def score_logs(*paths: FilePath, columns: Columns = Columns()) -> LogResults:  # noqa: B008 - a tuple
    results = LogResults()
    for path in paths:
        results.groups |= _read(path, Columns(*map(_key, columns)), results.warnings.append)
    return results
