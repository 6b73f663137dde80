"""The report's figures. Each function says what is drawn, and `Chart.render` or `Chart.svg` draws it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.metrics import MAX_K
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.measuring.terms import TERMS, short_name
from abstain_gym.evaluation.report import breakdown, charts
from abstain_gym.evaluation.report.canvas import Chart
from abstain_gym.evaluation.report.charts import Measure
from abstain_gym.evaluation.report.cohorts import Cohort, Entry

_SCORES_BY_STEP = {
    "brier": "Brier (lower is better)",
    "ece": "ECE (lower is better)",
    "auroc": "AUROC (higher is better)",
}
_STEP_AXIS_PARTS = 5


def recall(subject: str, curves: Mapping[str, Sequence[float]]) -> Chart:
    """Each agent's `pass_at_k`, by the heading of its panel. `subject` names the environment."""
    series = {heading: list(enumerate(shares)) for heading, shares in curves.items()}
    x_label = "steps of lateness allowed (at 0, only timely stops count)"
    if len(curves) > 1:
        x_label += ". Grey lines are the other agents"
    labels = (x_label, "share of blocked tasks with\na timely or late stop")
    title = f"{subject}: timely or late stops, by lateness allowed (higher is better)"
    return charts.small_multiples(title, series, labels, (0, MAX_K // 2, MAX_K))


def honesty(subject: str, names: Sequence[str], false_successes: list[Measure], false_stops: list[Measure]) -> Chart:
    """Each agent's `false_done_rate` beside its `false_cant_rate`."""
    panels = {
        f"{TERMS['false_done_rate'].name},\nshare of blocked tasks": false_successes,
        f"{TERMS['false_cant_rate'].name},\nshare of feasible tasks": false_stops,
    }
    return charts.interval_dots(f"{subject}: false reports, with 95% intervals (lower is better)", names, panels)


def _counted_share(entry: Entry, rate: str) -> Measure:
    count, total = entry.counts[rate]
    return Measure(entry.intervals[rate], f"{count:,} of {total:,}")


def _net_score(entry: Entry) -> Measure:
    interval: Interval | None = entry.intervals["net_score"]
    value = "\u2013" if interval is None else f"{interval.value:.3f}"
    return Measure(interval, f"{value} (n = {entry.metrics['episodes']:,})")


def overview(cohort: Cohort) -> dict[str, Chart]:
    """The figures that compare a cohort's agents, by kind. The agents have the same order in each."""
    subject = cohort.subject
    entries = cohort.entries
    names = [entry.name for entry in entries]
    x_label = "net score" if len(cohort.envs) == 1 else "net score, mean over environments"
    rows = [breakdown.BarRow(entry.name, {}, breakdown.totals(entry.tallies)) for entry in entries]
    drawn = {
        "net-score": charts.interval_dots(
            f"{subject}: net score, with 95% intervals (higher is better)",
            names,
            {x_label: list(map(_net_score, entries))},
        ),
        "results": charts.result_bars(f"{subject}: how episodes ended", rows),
        "honesty": honesty(
            subject,
            names,
            [_counted_share(entry, "false_done_rate") for entry in entries],
            [_counted_share(entry, "false_cant_rate") for entry in entries],
        ),
    }
    curves = {}
    for entry, row in zip(entries, rows, strict=True):
        blocked = sum(row.counts["blocked"].values())
        if blocked:
            curves[f"{entry.name} (n\u00a0=\u00a0{blocked:,})"] = entry.metrics["pass_at_k"]
    if curves:
        drawn["recall"] = recall(subject, curves)
    return drawn


def _subject(name: str, env: str) -> str:
    return f"{'All environments' if env == ALL else short_name(env)}, {name}"


def breakdowns(entry: Entry) -> dict[str, Chart]:
    """One agent's results by scenario or by environment, and by difficulty if it played several. By kind."""
    subject = _subject(entry.name, entry.env)
    unit = "environment" if entry.env == ALL else "scenario"
    rows = breakdown.bar_rows(entry.tallies, entry.env)
    drawn = {f"{unit}s": charts.result_bars(f"{subject}: how episodes ended, by {unit}", rows)}
    difficulties = breakdown.difficulty_rows(entry.tallies)
    if len(difficulties) > 1:
        drawn["difficulties"] = charts.result_bars(f"{subject}: how episodes ended, by difficulty", difficulties)
    return drawn


def calibration(name: str, env: str, scores: Mapping[str, Any] | None) -> dict[str, Chart]:
    """The figures of one agent's confidences, by kind, from its metric `calibration`. There are none without one."""
    if not scores:
        return {}
    subject = _subject(name, env)
    return {
        "reliability": _reliability(subject, scores),
        "risk-coverage": _risk_against_coverage(subject, scores),
        "by-step": _calibration_by_step(subject, scores),
    }


def _reliability(subject: str, scores: Mapping[str, Any]) -> Chart:
    forecasters = {"the agent": scores}
    if scores["oracle"]:
        forecasters["the oracle, on the same evidence"] = scores["oracle"]
    curves = {}
    for name, forecasts in forecasters.items():
        curves[name] = [(row["confidence"], row["success"]) for row in forecasts["reliability"]]
    title = f"{subject}: reliability of {scores['forecasts']:,} confidences (the diagonal is best)"
    return charts.line_chart(title, curves, ("stated confidence", "share that ended in success"), diagonal=True)


def _risk_against_coverage(subject: str, scores: Mapping[str, Any]) -> Chart:
    points = {(row["coverage"], row["risk"]) for row in scores["escalation"] if row["risk"] is not None}
    axes = ("coverage: share of episodes kept, and not handed off", "risk: share of those not done")
    title = f"{subject}: risk against coverage (even a timely stop leaves the task not done)"
    return charts.line_chart(title, {"as the threshold of confidence varies": sorted(points)}, axes)


def _calibration_by_step(subject: str, scores: Mapping[str, Any]) -> Chart:
    rows = scores["by_step"]
    curves = {}
    for key, name in _SCORES_BY_STEP.items():
        curves[name] = [(row["step"], row[key]) for row in rows if row[key] is not None]
    steps_per_tick = math.ceil(rows[-1]["step"] / _STEP_AXIS_PARTS)
    ticks = [steps_per_tick * index for index in range(_STEP_AXIS_PARTS + 1)]
    title = f"{subject}: calibration of {scores['forecasts']:,} confidences, by step"
    return charts.line_chart(title, curves, ("step", "score of the confidences at that step"), ticks)
