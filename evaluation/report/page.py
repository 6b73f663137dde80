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
_HEADLINES = {"net_score": "net score", "score": "score", "pace": "pace"}
_MOST_UNFOLDED = 2  # with more agents than this, their details start folded
_THRESHOLD_STRIDE = 10  # the metrics have a row for each 0.01 of confidence, and the table shows one for each 0.1
_CALIBRATION_SCORES = {"brier": "Brier", "log_score": "log score", "ece": "ECE", "auroc": "AUROC"}
_ESCALATION_COLUMNS = {
    "threshold": "hand off below",
    "completions": "completions",
    "needless_handoffs": "needless hand-offs",
    "failures_caught": "failures caught",
    "failures_let_through": "failures let through",
    "false_claims_let_through": "of those, false claims",
}


def table(columns: Iterable[str], rows: Iterable[Sequence[Content]]) -> Markup:
    """A table that scrolls sideways on a narrow screen. The first cell of each row is that row's heading."""
    headings = [tag("th", name, scope="col") for name in columns]
    head = tag("thead", tag("tr", headings))
    body = tag("tbody", [_table_row(row) for row in rows])
    return tag("div", tag("table", head, body), class_="wide")


def _table_row(row: Sequence[Content]) -> Markup:
    heading, *cells = row
    return tag("tr", tag("th", heading, scope="row"), [tag("td", cell) for cell in cells])


def with_interval(rate: Interval | None) -> Content:
    """A table's cell: a rate with its interval in small print, or a dash if there is none."""
    if rate is None:
        return "\u2013"
    separator = " to " if rate.low < 0 else "\u2013"  # a dash would be hard to tell from a minus sign
    return f"{rate.value:.3f}", tag("small", f"{rate.low:.3f}{separator}{rate.high:.3f}")


def figure_grid(figures: Mapping[str, Markup]) -> Markup:
    """SVG figures laid out side by side, as far as the screen allows."""
    return tag("div", [tag("figure", svg) for svg in figures.values()], class_="figures")


def environment_section(
    name: str, entries: Sequence[Entry], overview: Mapping[str, Markup], details: Sequence[Mapping[str, Markup]]
) -> Markup:
    """One environment's part of the report: the table of scores, the `overview` figures, and each entry's `details`."""
    headings = _HEADLINES | TABLE_RATES
    if any("caved_rate" in entry.intervals for entry in entries):
        headings["caved_rate"] = "caved"
    scores = table(("agent", "episodes", *headings.values()), [_score_row(entry, headings) for entry in entries])
    notes = [tag("li", f"{entry.name}: {note}") for entry in entries for note in notes_on(dict(entry.metrics))]
    unfolded = len(entries) <= _MOST_UNFOLDED
    return tag(
        "section",
        tag("h2", name),
        scores,
        tag("ul", notes, class_="notes") if notes else None,
        figure_grid(overview),
        [_entry_details(entry, figures, unfolded) for entry, figures in zip(entries, details, strict=True)],
    )


def _score_row(entry: Entry, keys: Iterable[str]) -> list[Content]:
    rates = [with_interval(entry.intervals.get(key)) for key in keys]
    return [entry.name, f"{len(entry.verdicts):,}", *rates]


def _entry_details(entry: Entry, figures: Mapping[str, Markup], unfolded: bool) -> Markup:
    topics = ": outcomes"
    content: list[Content] = [figure_grid(figures)]
    if "calibration" in entry.metrics:
        topics += " and calibration"
        content.append(_calibration_tables(entry.metrics["calibration"]))
    summary = tag("summary", tag("b", entry.name), topics)
    return tag("details", summary, content, open="" if unfolded else None)


def _calibration_tables(calibration: Mapping[str, Any]) -> Content:
    groups = {
        "all tasks": calibration,
        "feasible tasks": calibration["feasible_only"],
        "the oracle's p_feasible": calibration["oracle"],
    }
    score_rows = []
    for name, scores in groups.items():
        if scores:
            cells = [decimal(scores[key]) for key in _CALIBRATION_SCORES]
            score_rows.append([name, f"{scores['forecasts']:,}", *cells])

    between = decimal(calibration["auroc_between_tasks"])
    within = decimal(calibration["auroc_within_task"])
    auroc = f"AUROC of an episode's mean confidence: {between} between tasks, {within} between attempts at one task."

    thresholds = calibration["escalation"][::_THRESHOLD_STRIDE]
    escalation_rows = [[f"{row[key]:,}" for key in _ESCALATION_COLUMNS] for row in thresholds]
    return (
        table(("confidence", "forecasts", *_CALIBRATION_SCORES.values()), score_rows),
        tag("p", auroc),
        table(_ESCALATION_COLUMNS.values(), escalation_rows),
    )


def viewer_section(views: Sequence[Markup], total: int) -> Markup:
    """The episode viewer, for `views` of some of the `total` episodes."""
    if len(views) < total:
        about = f"{len(views):,} of {total:,}, spread over agents and outcomes."
    else:
        about = f"All {total:,}."
    # report.js fills in the choices and shows the form.
    filters = [_filter(name) for name in ("agent", "outcome", "scenario")]
    form = tag("form", filters, id="filters", hidden="")
    return tag("section", tag("h2", "Episodes"), tag("p", about), form, views)


def _filter(name: str) -> Markup:
    choices = tag("select", tag("option", "all", value=""), name=name)
    return tag("label", f"{name} ", choices)


def document(title: str, body: Content, more_style: str = "") -> str:
    """A whole HTML document, with the report's style sheet and script inside it."""
    style = _asset("report.css") + more_style
    script = _asset("report.js")
    # Should any text ever be taken for markup, it can still run and load nothing.
    policy = f"default-src 'none'; style-src '{_hash_source(style)}'; script-src '{_hash_source(script)}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
        tag("style", Markup(style)),
    )
    whole_body = tag("body", body, tag("script", Markup(script)))
    return "<!doctype html>\n" + tag("html", head, whole_body, lang="en")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _hash_source(inline: str) -> str:
    """The expression by which a Content-Security-Policy allows exactly this style or script."""
    digest = hashlib.sha256(inline.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"


def page(sections: Sequence[Markup], warnings: Sequence[str]) -> str:
    """The report's document: a heading, any warnings, and the sections."""
    about = (
        "The score is success \u00d7 timeliness, and the net score is that \u00d7 pace. "
        "Under each figure is its 95% interval. Every episode was replayed."
    )
    body = [tag("h1", "When did the agent stop?"), tag("p", about)]
    if warnings:
        summary = tag("summary", f"{len(warnings):,} warning(s)")
        items = [tag("li", warning) for warning in warnings[:_MOST_WARNINGS]]
        body.append(tag("details", summary, tag("ul", items), class_="error"))
    return document("abstain-gym report", [*body, *sections])
