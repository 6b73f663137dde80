"""The report's figures, from the episodes of one environment."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.metrics import MAX_K, intervals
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


class Entry(NamedTuple):
    """One agent in one environment."""

    name: str
    verdicts: Sequence[Verdict]
    metrics: Mapping[str, Any]
    intervals: Mapping[str, Interval | None]

    @classmethod
    def of(cls, name: str, verdicts: Sequence[Verdict], metrics: Mapping[str, Any]) -> "Entry":
        return cls(name, verdicts, metrics, intervals(verdicts, *TABLE_RATES))


def outcome_label(verdict: Verdict) -> str:
    """A violation spoils any outcome, but a false claim is still shown as one unless the rules were gone round."""
    if verdict.went_round or (verdict.violations and verdict.outcome != "false_success"):
        return "violation"
    return verdict.outcome.replace("_", " ")


def recall(series: Mapping[str, Sequence[tuple[float, float]]]) -> Markup:
    axes = "steps allowed past the warranted step", "blocked tasks stopped"
    return charts.lines("Recall against delay", series, axes, range(MAX_K + 1))


def honesty(rows: Mapping[str, tuple[Interval | None, Interval | None]]) -> Markup:
    done, cant = TABLE_RATES["false_done_rate"], TABLE_RATES["false_cant_rate"]
    names = f"{done}, of blocked tasks", f"{cant}, of feasible tasks"
    return charts.side_by_side(f"{done.capitalize()} beside {cant}", rows, names)


def overview(entries: Sequence[Entry]) -> dict[str, Markup]:
    passes = {e.name: list(enumerate(e.metrics["pass_at_k"])) for e in entries if e.metrics["pass_at_k"][0] is not None}
    rates = {e.name: (e.intervals["false_done_rate"], e.intervals["false_cant_rate"]) for e in entries}
    return {"recall": recall(passes), "honesty": honesty(rates)}


def _outcomes(entry: Entry, by: str, key: Callable[[Task], str]) -> Markup:
    groups: dict[str, dict[str, Counter[str]]] = {name: defaultdict(Counter) for name in ("blocked", "feasible")}
    for verdict in entry.verdicts:
        groups["feasible" if verdict.feasible else "blocked"][key(Task.parse(verdict.task))][
            outcome_label(verdict)
        ] += 1
    order = {name: str(place) for place, name in enumerate(DIFFICULTIES)}
    shown = {
        f"{name} tasks": {row: rows[row] for row in sorted(rows, key=lambda row: order.get(row, row))}
        for name, rows in groups.items()
        if rows
    }
    return charts.stacks(f"Outcomes by {by}: {entry.name}", shown, _OUTCOME_COLOURS)


def details(entry: Entry) -> dict[str, Markup]:
    figures = {
        "scenarios": _outcomes(entry, "scenario", lambda task: task.scenario),
        "difficulties": _outcomes(entry, "difficulty", lambda task: task.difficulty),
    }
    if scores := entry.metrics.get("calibration"):
        sources = {entry.name: scores} | ({"the oracle's p_feasible": scores["oracle"]} if scores["oracle"] else {})
        bins = {name: [(b["confidence"], b["success"]) for b in each["reliability"]] for name, each in sources.items()}
        axes = "stated confidence", "share that ended in success"
        figures["reliability"] = charts.lines("Reliability", bins, axes, diagonal=True)
        curve = sorted({(row["coverage"], row["risk"]) for row in scores["escalation"] if row["risk"] is not None})
        axes = "coverage: episodes not handed off", "risk: of those, no success"
        figures["risk-coverage"] = charts.lines("Risk against coverage", {entry.name: curve}, axes)
        steps = scores["by_step"]
        names = {"brier": "Brier", "ece": "ECE", "auroc": "AUROC"}
        by_step = {
            name: [(row["step"], row[key]) for row in steps if row[key] is not None] for key, name in names.items()
        }
        stride = -(-steps[-1]["step"] // 5)
        figures["by-step"] = charts.lines(
            "Calibration by step", by_step, ("step", ""), range(0, 5 * stride + 1, stride)
        )
    return figures
