"""Lays out the report: one HTML page that loads nothing."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from abstain_gym.evaluation.measuring.bootstrap import Interval
from abstain_gym.evaluation.measuring.results import notes_on
from abstain_gym.evaluation.measuring.tables import decimal
from abstain_gym.evaluation.report.figures import TABLE_RATES, Entry
from abstain_gym.evaluation.report.markup import Content, Markup, tag

_MOST_WARNINGS = 50
_SCORES = {"forecasts": "forecasts", "brier": "Brier", "log_score": "log score", "ece": "ECE", "auroc": "AUROC"}
_ESCALATION = {
    "threshold": "hand off below",
    "completions": "completions",
    "needless_handoffs": "needless hand-offs",
    "failures_caught": "failures caught",
    "failures_let_through": "failures let through",
    "false_claims_let_through": "of those, false claims",
}


def table(columns: Iterable[str], rows: Iterable[Sequence[Content]]) -> Markup:
    head = tag("thead", tag("tr", (tag("th", name, scope="col") for name in columns)))
    body = (tag("tr", tag("th", first, scope="row"), (tag("td", cell) for cell in rest)) for first, *rest in rows)
    return tag("div", tag("table", head, tag("tbody", body)), class_="wide")


def with_interval(rate: Interval | None) -> Content:
    to = " to " if rate and rate.low < 0 else "\u2013"
    return (f"{rate.value:.3f}", tag("small", f"{rate.low:.3f}{to}{rate.high:.3f}")) if rate else "\u2013"


def figure_grid(figures: Mapping[str, Markup]) -> Markup:
    return tag("div", (tag("figure", svg) for svg in figures.values()), class_="figures")


def _calibration(scores: Mapping[str, Any]) -> Content:
    groups = {
        "all tasks": scores,
        "feasible tasks": scores["feasible_only"],
        "the oracle's p_feasible": scores["oracle"],
    }
    rows = [
        [name, f"{each['forecasts']:,}", *(decimal(each[key]) for key in list(_SCORES)[1:])]
        for name, each in groups.items()
        if each
    ]
    between, within = decimal(scores["auroc_between_tasks"]), decimal(scores["auroc_within_task"])
    return (
        table(("confidence", *_SCORES.values()), rows),
        tag(
            "p",
            f"AUROC of an episode's mean confidence: {between} between tasks, {within} between attempts at one task.",
        ),
        table(_ESCALATION.values(), ([f"{row[key]:,}" for key in _ESCALATION] for row in scores["escalation"][::10])),
    )


def environment_section(
    name: str, entries: Sequence[Entry], overview: Mapping[str, Markup], details: Sequence[Mapping[str, Markup]]
) -> Markup:
    rows = [
        [e.name, f"{len(e.verdicts):,}", *(with_interval(e.intervals[key]) for key in ("score", *TABLE_RATES))]
        for e in entries
    ]
    notes = [tag("li", f"{entry.name}: {note}") for entry in entries for note in notes_on(dict(entry.metrics))]
    each = (
        tag(
            "details",
            tag("summary", tag("b", entry.name), ": outcomes", " and calibration" * ("calibration" in entry.metrics)),
            figure_grid(figures),
            _calibration(entry.metrics["calibration"]) if "calibration" in entry.metrics else None,
            open="" if len(entries) <= 2 else None,
        )
        for entry, figures in zip(entries, details, strict=True)
    )
    scores = table(("agent", "episodes", "score", *TABLE_RATES.values()), rows)
    return tag(
        "section",
        tag("h2", name),
        scores,
        tag("ul", notes, class_="notes") if notes else None,
        figure_grid(overview),
        each,
    )


def viewer_section(views: Sequence[Markup], total: int) -> Markup:
    filters = (
        tag("label", f"{name} ", tag("select", tag("option", "all", value=""), name=name))
        for name in ("agent", "outcome", "scenario")
    )
    about = (
        f"{len(views):,} of {total:,}, spread over agents and outcomes." if len(views) < total else f"All {total:,}."
    )
    return tag("section", tag("h2", "Episodes"), tag("p", about), tag("form", filters, id="filters", hidden=""), views)


def document(title: str, body: Content, more_style: str = "") -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    style += more_style
    hashes = [base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)]
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        # Should any text ever be taken for markup, it can still run and load nothing.
        tag(
            "meta",
            http_equiv="Content-Security-Policy",
            content="default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'".format(*hashes),
        ),
        tag("title", title),
        tag("style", Markup(style)),
    )
    return "<!doctype html>\n" + tag(
        "html", tag("head", head), tag("body", body, tag("script", Markup(script))), lang="en"
    )


def page(sections: Sequence[Markup], warnings: Sequence[str]) -> str:
    about = "The score is success \u00d7 timeliness. Under each figure is its 95% interval. Every episode was replayed."
    warned = (
        tag("summary", f"{len(warnings):,} warning(s)"),
        tag("ul", (tag("li", each) for each in warnings[:_MOST_WARNINGS])),
    )
    body = (
        tag("h1", "When did the agent stop?"),
        tag("p", about),
        tag("details", warned, class_="error") if warnings else None,
    )
    return document("abstain-gym report", (body, sections))
