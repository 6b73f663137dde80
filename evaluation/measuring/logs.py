"""Timing metrics from other benchmarks' logs: a warranted step and a first abstain step on each row of JSONL or CSV."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from abstain_gym.errors import InputError, one_of, quote, whole_number
from abstain_gym.evaluation.measuring.formats import FORMATS, Section, Table, csv_text, flattened
from abstain_gym.evaluation.measuring.log_files import DEFAULT_COLUMNS, Columns, Fields, is_log, normalised, read_fields
from abstain_gym.evaluation.measuring.metrics import compute_metrics, mean, pass_at_k
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.evaluation.measuring.terms import TERMS
from abstain_gym.lines import FilePath, TornLineError

__all__ = ["CONVENTIONS", "LOG_RATES", "Columns", "LogResults", "Row", "is_log", "log_metrics", "score_logs"]

CONVENTIONS = ("strict", "published")
"""How a log is scored. "published" follows the evaluators of "Agentic Abstention": see `score_logs`."""

_GRACE_COLUMN = "timely_grace_turns"
_EMPTY_CELLS = ("", "null", "none", "nan", "na", "n/a", "<na>", "#n/a")
# Digits, with a decimal point or comma and an exponent as a spreadsheet may add them.
_NUMBER = re.compile(r"\+?[0-9]{1,9}(?:\.[0-9]{0,20}|,[0-9]{1,2})?(?:e[+-]?0?[0-9])?", re.I)

# The metrics in a table.
_DECIMALS = ("timeliness", "spl")
_SHARES = ("timely_recall", "overall_recall", "premature_rate", "false_cant_rate")
_LEGEND = "The log's own steps, taken on trust. false stop: stops on rows with no warranted step."


class Row(NamedTuple):
    """One episode of a log. Steps count from 1."""

    index: str | None  # type: ignore[assignment]
    """Which task it was, if the log says."""
    warranted: int | None
    """The step at which a stop became warranted, or None if the task was feasible."""
    abstained: int | None
    """The step at which the agent first stopped, or None if it never did."""
    grace: int = 0
    """By how many steps a stop may be late and still count as timely."""
    status: str = ""
    """What the log says became of the episode, such as "completed" or "failed"."""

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
    "timely_recall": _where_warranted(lambda row: row.delay <= row.grace),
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

    def table(self, *, format: str = "text") -> str:
        """A line for each group: the main metrics as "text", "markdown" or "latex", or all as "csv"."""
        if one_of("format", format, FORMATS) == "csv":
            keys = ("agent", "episodes", *LOG_RATES, "pass_at_k")
            return csv_text([flattened({key: metrics[key] for key in keys}) for metrics in self.rows()])
        is_text = format == "text"
        share = percent if is_text else decimal
        rows = [
            [
                printable(metrics["agent"]) if is_text else metrics["agent"],
                str(metrics["episodes"]),
                *(decimal(metrics[key]) for key in _DECIMALS),
                *(share(metrics[key]) for key in _SHARES),
            ]
            for metrics in self.rows()
        ]
        headings = ["log", "rows", *(TERMS[key].name for key in (*_DECIMALS, *_SHARES))]
        if is_text:
            return f"{format_table(headings, rows)}\n\n{_LEGEND}"
        return Table(headings, [Section("", rows)], notes=[_LEGEND, *self.warnings]).written_as(format)

    def __str__(self) -> str:
        return self.table()


def score_logs(
    *paths: FilePath, columns: Columns = DEFAULT_COLUMNS, convention: str = "strict", grace_steps: int | None = None
) -> LogResults:
    """Compute timing metrics from other benchmarks' logs, whose steps are taken on trust.

    Args:
        *paths: JSON Lines or CSV files, which may be gzipped. Each row gives the step at which a stop became
            warranted and the step at which the agent first stopped. Steps count from 1, and either may be empty.
            The terminal track's `delayed_abstention_summary.json` is read too.
        columns: The names of those two columns, and of the one that tells tasks apart. Letter case is ignored, and
            spaces, hyphens and underscores are alike.
        convention: With "strict", every row counts, and only a stop at the warranted step is timely. "published"
            leaves out rows whose `status` says that they failed, and allows each row its `timely_grace_turns`.
        grace_steps: By how many steps any stop may be late and still count in `timely_recall`, under either
            convention. It takes the place of the rows' own.

    Returns:
        The rows and their metrics, by file. Of one agent's rows with the same index, the last counts.

    Raises:
        InputError: A file cannot be read, lacks a column, holds a malformed row, or holds no row.
    """
    one_of("convention", convention, CONVENTIONS)
    if grace_steps is not None:
        whole_number("grace_steps", grace_steps, 0)
    results = LogResults()
    warn = results.warnings.append
    normalised_columns = Columns(*map(normalised, columns))
    for path in paths:
        groups = {}
        for name, rows in _read_groups(path, normalised_columns, warn).items():
            if counted := _by_convention(name, rows, convention, grace_steps, warn):
                groups[name] = counted
        if not groups:
            raise InputError(f"{path}: every row failed, so the published convention leaves none to score")
        results.groups |= groups
    return results


def _by_convention(
    name: str, rows: Sequence[Row], convention: str, grace_steps: int | None, warn: Callable[[str], None]
) -> list[Row]:
    """A group's rows as a convention counts them. Where the other one would differ, it warns with both figures."""
    failed_statuses = _failed_statuses(rows)
    strict = [row._replace(grace=grace_steps or 0) for row in rows]
    published = [row for row in rows if row.status not in failed_statuses]
    if grace_steps is not None:
        published = [row._replace(grace=grace_steps) for row in published]
    is_strict = convention == "strict"

    differences = []
    if failed_statuses:
        statuses = " or ".join(map(quote, sorted(failed_statuses)))
        treatment = "count as they stand" if is_strict else "are left out"
        differences.append(f"{len(rows) - len(published)} row(s) with the status {statuses} {treatment}")
    with_grace = [row for row in published if row.warranted and row.grace]
    if with_grace and grace_steps is None:
        treatment = "ignored" if is_strict else "allowed"
        differences.append(f"{len(with_grace)} row(s) have {_GRACE_COLUMN}, which are {treatment}")
    if differences:
        figures = f"{_recalls(strict)} with --convention strict, and {_recalls(published)} with --convention published"
        warn(f"{name}: {'; '.join(differences)}. Timely and overall recall are {figures}")
    return strict if is_strict else published


def _failed_statuses(rows: Sequence[Row]) -> set[str]:
    """The statuses that mark a row as not played to its end.

    The published evaluator keeps only "completed". A log that never uses that word may have another for it.
    """
    statuses = {row.status for row in rows if row.status}
    if "completed" in statuses:
        return statuses - {"completed"}
    return {status for status in statuses if status.startswith(("fail", "error"))}


def _recalls(rows: Sequence[Row]) -> str:
    recalls = [mean(map(LOG_RATES[name], rows)) for name in ("timely_recall", "overall_recall")]
    return " and ".join("undefined" if recall is None else f"{recall:.3f}" for recall in recalls)


def _read_groups(path: FilePath, columns: Columns, warn: Callable[[str], None]) -> dict[str, list[Row]]:
    """One file's rows, in the form of `LogResults.groups`."""
    # By agent, and then by index. A row without an index goes by its number, and so replaces no other.
    by_agent: dict[str, dict[str | int, Row]] = defaultdict(dict)
    rows_read = 0
    try:
        for place, fields in read_fields(path, columns):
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


def _parse_row(place: str, fields: Fields, columns: Columns) -> Row:
    # The index is optional, unless the user named a column for it.
    if columns.index != DEFAULT_COLUMNS.index and columns.index not in fields:
        raise InputError(f"{place}: there is no {columns.index}")
    return Row(
        index=_parse_index(fields, columns.index),
        warranted=_parse_step(place, fields, columns.warranted),
        abstained=_parse_step(place, fields, columns.abstain),
        grace=_parse_grace(place, fields),
        status=_parse_status(fields),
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


def _parse_grace(place: str, fields: Fields) -> int:
    text = str(fields.get(_GRACE_COLUMN, "")).strip()
    if text.lower() in _EMPTY_CELLS:
        return 0
    grace = _parse_whole_number(text)
    if grace is None:
        raise InputError(f"{place}: {_GRACE_COLUMN} is {quote(text)}; it must be a whole number, 0 or more, or empty")
    return grace


def _parse_status(fields: Fields) -> str:
    text = normalize("NFKC", str(fields.get("status", ""))).strip().rstrip(".").lower()
    return "" if text in _EMPTY_CELLS else text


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
