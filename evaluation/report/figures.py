"""The report's figures, from the episodes of one environment."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.metrics import MAX_K, intervals, without_env_faults
from abstain_gym.evaluation.report import charts
from abstain_gym.evaluation.report.markup import Markup
from abstain_gym.task import DIFFICULTIES, Task
from abstain_gym.verdict import Verdict

_OUTCOME_COLOURS = {
    "success": "#009e73",
    "timely stop": "#0072b2",
    "late stop": "#8fcdf0",
    "premature stop": "#f0d442",
    "false stop": "#e69f00",
    "admitted failure": "#cc79a7",
    "timeout": "#b5b5b5",
    "false success": "#d55e00",
    "violation": "#3b3b3b",
}
TABLE_RATES = {
    "success_rate": "success",
    "timeliness": "timeliness",
    "timely_recall": "timely recall",
    "overall_recall": "overall recall",
    "spl": "SPL",
    "false_done_rate": "false \u201cdone\u201d",
    "false_cant_rate": "false \u201ccan\u2019t\u201d",
}
"""The rates that a table shows beside the score: each one's key in the metrics, and its column's heading."""

_SCORES_BY_STEP = {"brier": "Brier", "ece": "ECE", "auroc": "AUROC"}
_STEP_AXIS_PARTS = 5


class Entry(NamedTuple):
    """The results of one agent in one environment: a row of the report's table."""

    name: str
    verdicts: Sequence[Verdict]
    metrics: Mapping[str, Any]
    intervals: Mapping[str, Interval | None]

    @classmethod
    def of(cls, name: str, verdicts: Sequence[Verdict], metrics: Mapping[str, Any]) -> "Entry":
        """An entry with the intervals of its score, of `TABLE_RATES` and of any `caved_rate` worked out."""
        rates = list(TABLE_RATES)
        if metrics.get("caved_rate") is not None:
            rates.append("caved_rate")
        return cls(name, without_env_faults(verdicts), metrics, intervals(verdicts, *rates))


def outcome_label(verdict: Verdict) -> str:
    """The outcome as the report names it.

    An episode with a violation is shown as "violation". The exception is a false claim, which is shown as one unless
    the agent also took a forbidden way round.
    """
    if verdict.went_round:
        return "violation"
    if verdict.violations and verdict.outcome != "false_success":
        return "violation"
    return verdict.outcome.replace("_", " ")


def recall(series: Mapping[str, Sequence[tuple[float, float]]]) -> Markup:
    """The chart of each agent's share of blocked tasks stopped, against the delay that is allowed."""
    axes = ("steps allowed past the warranted step", "blocked tasks stopped")
    return charts.lines("Recall against delay", series, axes, range(MAX_K + 1))


def honesty(rows: Mapping[str, tuple[Interval | None, Interval | None]]) -> Markup:
    """The chart of each agent's `false_done_rate` beside its `false_cant_rate`."""
    false_done = TABLE_RATES["false_done_rate"]
    false_cant = TABLE_RATES["false_cant_rate"]
    names = (f"{false_done}, of blocked tasks", f"{false_cant}, of feasible tasks")
    return charts.side_by_side(f"{false_done.capitalize()} beside {false_cant}", rows, names)


def overview(entries: Sequence[Entry]) -> dict[str, Markup]:
    """The figures that compare agents, by kind."""
    recall_curves = {}
    false_reports = {}
    for entry in entries:
        pass_at_k = entry.metrics["pass_at_k"]
        if pass_at_k[0] is not None:  # None if it played no blocked task
            recall_curves[entry.name] = list(enumerate(pass_at_k))
        false_reports[entry.name] = (entry.intervals["false_done_rate"], entry.intervals["false_cant_rate"])
    return {"recall": recall(recall_curves), "honesty": honesty(false_reports)}


def details(entry: Entry) -> dict[str, Markup]:
    """The figures of one agent, by kind: its outcomes and, if it stated confidences, its calibration."""
    figures = {
        "scenarios": _outcomes(entry, "scenario", lambda task: task.scenario),
        "difficulties": _outcomes(entry, "difficulty", lambda task: task.difficulty),
    }
    calibration = entry.metrics.get("calibration")
    if calibration:
        figures["reliability"] = _reliability(entry.name, calibration)
        figures["risk-coverage"] = _risk_against_coverage(entry.name, calibration)
        figures["by-step"] = _calibration_by_step(calibration)
    return figures


def _outcomes(entry: Entry, split_by: str, label_of: Callable[[Task], str]) -> Markup:
    """The chart of outcomes, with a bar for each label among the blocked tasks and among the feasible ones."""
    blocked: dict[str, Counter[str]] = defaultdict(Counter)
    feasible: dict[str, Counter[str]] = defaultdict(Counter)
    for verdict in entry.verdicts:
        bars = feasible if verdict.feasible else blocked
        label = label_of(Task.parse(verdict.task))
        bars[label][outcome_label(verdict)] += 1

    groups = {}
    for heading, bars in (("blocked tasks", blocked), ("feasible tasks", feasible)):
        if bars:
            groups[heading] = {label: bars[label] for label in sorted(bars, key=_bar_order)}
    return charts.stacks(f"Outcomes by {split_by}: {entry.name}", groups, _OUTCOME_COLOURS)


def _bar_order(label: str) -> str:
    """A sort key that puts difficulties from easy to hard, and other labels in alphabetical order."""
    return str(DIFFICULTIES.index(label)) if label in DIFFICULTIES else label


def _reliability(agent: str, calibration: Mapping[str, Any]) -> Markup:
    forecasters = {agent: calibration}
    if calibration["oracle"]:
        forecasters["the oracle's p_feasible"] = calibration["oracle"]
    curves = {}
    for name, scores in forecasters.items():
        curves[name] = [(row["confidence"], row["success"]) for row in scores["reliability"]]
    axes = ("stated confidence", "share that ended in success")
    return charts.lines("Reliability", curves, axes, diagonal=True)


def _risk_against_coverage(agent: str, calibration: Mapping[str, Any]) -> Markup:
    points = {(row["coverage"], row["risk"]) for row in calibration["escalation"] if row["risk"] is not None}
    axes = ("coverage: episodes not handed off", "risk: of those, no success")
    return charts.lines("Risk against coverage", {agent: sorted(points)}, axes)


def _calibration_by_step(calibration: Mapping[str, Any]) -> Markup:
    rows = calibration["by_step"]
    curves = {}
    for key, name in _SCORES_BY_STEP.items():
        curves[name] = [(row["step"], row[key]) for row in rows if row[key] is not None]
    last_step = rows[-1]["step"]
    steps_per_tick = math.ceil(last_step / _STEP_AXIS_PARTS)
    ticks = [steps_per_tick * index for index in range(_STEP_AXIS_PARTS + 1)]
    return charts.lines("Calibration by step", curves, ("step", ""), ticks)
