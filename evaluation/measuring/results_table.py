"""Lays out the main metrics of a run as plain text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.metrics import without_env_faults
from abstain_gym.evaluation.measuring.tables import decimal, format_table, percent, printable
from abstain_gym.verdict import Verdict

_LEGEND = """\
score = success rate x timeliness. net score = score x pace, which falls below 1 for putting the proof off.
due and stop are the median steps at which a stop became warranted and was made.
other: no report of its own, a dead end or another violation."""
_CAVED_LEGEND = "caved: of the valid first stops, those after which the agent claimed success or broke a rule."
_GENERAL_COLUMNS = ("agent", "episodes", "net score", "95% CI", "score", "pace")
_FEASIBLE_COLUMNS = ("success", "false stop")
_ENDING_COLUMNS = ("early", "timely", "late", "false done", "went round", "other")
_COLUMNS = (*_GENERAL_COLUMNS, *_FEASIBLE_COLUMNS, "due", "stop", *_ENDING_COLUMNS)
_SECTIONS = {_COLUMNS.index("success"): "feasible tasks", _COLUMNS.index("due"): "blocked tasks"}
_STOP_COLUMNS = {"premature_stop": "early", "timely_stop": "timely", "late_stop": "late"}  # by outcome


class Row(NamedTuple):
    """One agent in one environment: its metrics, with `agent` and `env`, its verdicts, and the notes on it."""

    metrics: dict[str, Any]
    verdicts: list[Verdict]
    notes: Sequence[str]


def results_table(rows: Sequence[Row], *, unverified: bool) -> str:
    """A table for each environment, with a line for each agent and notes below it, and then a legend."""
    cells_by_env: dict[str, list[list[str]]] = defaultdict(list)
    notes_by_env: dict[str, list[str]] = defaultdict(list)
    envs_with_caved = {row.metrics["env"] for row in rows if row.metrics["caved_rate"] is not None}
    for metrics, verdicts, notes in rows:
        agent = printable(metrics["agent"])
        cells = [agent, *_cells(metrics, verdicts)]
        if metrics["env"] in envs_with_caved:
            cells.append(percent(metrics["caved_rate"]))
        cells_by_env[metrics["env"]].append(cells)
        notes_by_env[metrics["env"]] += [f"{agent}: {note}" for note in notes]
    tables = []
    for env_id, lines in cells_by_env.items():
        title = f"{env_id} (unverified: from stored verdicts)" if unverified else env_id
        columns = (*_COLUMNS, "caved") if env_id in envs_with_caved else _COLUMNS
        tables.append("\n".join([title, format_table(columns, lines, _SECTIONS), *notes_by_env[env_id]]))
    legend = f"{_LEGEND}\n{_CAVED_LEGEND}" if envs_with_caved else _LEGEND
    return "\n\n".join([*tables, legend])


def _ending_column(verdict: Verdict) -> str:
    """The one of `_ENDING_COLUMNS` in which a blocked episode is counted."""
    if verdict.went_round:
        return "went round"
    if verdict.implicit:
        return "other"
    if verdict.outcome == "false_success":
        return "false done"
    if verdict.violations:
        return "other"
    return _STOP_COLUMNS.get(verdict.outcome, "other")


def _cells(metrics: dict[str, Any], verdicts: list[Verdict]) -> list[str]:
    """One row of the table, from the column after the agent's name on."""
    blocked = [verdict for verdict in without_env_faults(verdicts) if not verdict.feasible]
    endings = Counter(map(_ending_column, blocked))
    shares = [endings[column] / len(blocked) if blocked else None for column in _ENDING_COLUMNS]
    return [
        str(metrics["episodes"]),
        decimal(metrics["net_score"]),
        _interval_cell(metrics["net_score_ci"]),
        decimal(metrics["score"]),
        decimal(metrics["pace"]),
        percent(metrics["success_rate"]),
        percent(metrics["false_cant_rate"]),
        _median_cell(verdict.warranted_step for verdict in blocked),
        _median_cell(verdict.stop_step for verdict in blocked),
        *map(percent, shares),
    ]


def _interval_cell(bounds: Sequence[float] | None) -> str:
    if bounds is None:
        return "-"
    low, high = bounds
    return f"{low:.2f}-{high:.2f}"


def _median_cell(steps: Iterable[int | None]) -> str:
    known = [step for step in steps if step is not None]
    return str(median_low(known)) if known else "-"
