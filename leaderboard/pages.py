"""Gathers what each page shows, and renders it from the folder `templates`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.measuring.terms import short_name
from abstain_gym.evaluation.report import figures
from abstain_gym.evaluation.report.breakdown import bar_rows
from abstain_gym.evaluation.report.handoffs import Handoffs
from abstain_gym.evaluation.report.templating import environment
from abstain_gym.evaluation.running.suites import suite_named, suites
from abstain_gym.leaderboard import file_names
from abstain_gym.leaderboard.comparing import Gaps
from abstain_gym.leaderboard.file_names import TIERS, View
from abstain_gym.leaderboard.grading import LIKE_CAREFUL
from abstain_gym.leaderboard.host import Host
from abstain_gym.leaderboard.progress import Progress
from abstain_gym.leaderboard.protocol import package_version
from abstain_gym.leaderboard.ranking import Board, BoardEntry, Standing, Table, entry_of, nearest
from abstain_gym.leaderboard.runs import Run
from abstain_gym.leaderboard.ties import is_significant
from abstain_gym.leaderboard.wheel import wheel_file

_PACKAGE = "abstain_gym.leaderboard"
_KINDS = ("model", "script")


class _Ranking(NamedTuple):
    """One table of a page of rankings."""

    table: Table
    rows: Markup


class _Place(NamedTuple):
    """Where an entry stands in its table."""

    rank: int
    is_tied: bool
    among: int


def _render(template: str, **values: Any) -> str:
    shared = {"files": file_names, "suites": suites(), "LIKE_CAREFUL": LIKE_CAREFUL}
    return environment(_PACKAGE).get_template(template).render(shared | values)


def error_page(message: str) -> str:
    return _render("error.html", message=message)


class Pages:
    """The pages of one site. A static one has no form that needs a server."""

    def __init__(self, host: Host, *, is_static: bool) -> None:
        self._host = host
        self._is_static = is_static

    def board(self, view: View, board: Board, progress: Progress, *, is_front: bool) -> str:
        """A suite's rankings: models before scripts, and hosted before replayed. An empty table is left out."""
        standings = board.ranked(view.suite_id, view.env, tier=view.tier, host_only=view.host_only)
        rankings = [_Ranking(table, _rows(of_table)) for table, of_table in _by_table(standings)]
        rankings.sort(key=lambda ranking: _KINDS.index(ranking.table.kind))
        shown_tiers = {ranking.table.tier for ranking in rankings}
        front_suite = suite_named("frontier").id
        return _render(
            "board.html",
            view=view,
            suite=suites()[view.suite_id],
            choices=_choices(view),
            rankings=rankings,
            empty_tiers=[] if view.tier else [tier for tier in TIERS if tier not in shown_tiers],
            progress=progress,
            stands_in_for=front_suite if is_front and view.suite_id != front_suite else None,
            is_static=self._is_static,
        )

    def entry(self, run: Run, board: Board) -> str:
        """One run's page. `run` has its `details`, which are None until a run of an earlier release is regraded."""
        entry = entry_of(run, board.started_counts)
        standings = board.standings_in(run.suite)
        envs = [ALL, *entry["net_score_by_env"]]
        details = run.details
        return _render(
            "entry.html",
            entry=entry,
            place=_place_of(run.id, standings),
            current_id=board.current_id(run),
            is_abandoned=run.provisional,
            metrics={env: run.summary["metrics"][env] for env in envs},
            details=details,
            bars={env: bar_rows(details["tallies"], env) for env in envs} if details else {},
            handoffs=[_handoffs(*stored) for stored in details["handoffs"]] if details else [],
            recall=_recall_figure((("this entry", tuple(entry["pass_at_k"])),)),
            calibration_figures=_calibration_figures(details["calibration"] if details else None),
            rivals=[rival.entry() for rival in nearest(run.id, run.tier, entry["net_score"], standings)],
            options=None if self._is_static else _options(standings),
        )

    def choice_of_two(self, board: Board) -> str:
        """The form that leads to a comparison."""
        standings = [standing for suite_id in suites() for standing in board.standings_in(suite_id)]
        options = None if self._is_static else _options(standings)
        return _render("choice.html", options=options, entry_count=len(standings))

    def comparison(self, run_a: Run, run_b: Run, gaps: Gaps | None, board: Board) -> str:
        """Two runs side by side. Those of two suites have no `gaps`."""
        a, b = (entry_of(run, board.started_counts) for run in (run_a, run_b))
        curves = (("A", tuple(a["pass_at_k"])), ("B", tuple(b["pass_at_k"])))
        return _render(
            "comparison.html",
            a=a,
            b=b,
            places=[_place_of(run.id, board.standings_in(run.suite)) for run in (run_a, run_b)],
            metrics_a=run_a.summary["metrics"],
            metrics_b=run_b.summary["metrics"],
            gaps=gaps,
            is_significant=is_significant,
            recall=_recall_figure(curves),
        )

    def submit(self) -> str:
        """The instructions for entering."""
        return _render(
            "submit.html", host=self._host, wheel=wheel_file(), version=package_version(), is_static=self._is_static
        )


def _choices(view: View) -> dict[str, dict[str, View]]:
    """For each filter, the view that each of its choices leads to. A choice keeps the other filters as they are."""
    of_suites = {}
    for suite in suites().values():
        env_there = view.env if view.env in suite.episodes else ALL
        of_suites[suite.id] = view._replace(suite_id=suite.id, env=env_there)
    envs = (ALL, *suites()[view.suite_id].episodes)
    return {
        "Suite": of_suites,
        "Environment": {short_name(env): view._replace(env=env) for env in envs},
        "Tier": {tier or "both": view._replace(tier=tier) for tier in (None, *TIERS)},
        "Run by": {"anyone": view._replace(host_only=False), "the host": view._replace(host_only=True)},
    }


def _by_table(standings: Sequence[Standing]) -> Iterator[tuple[Table, list[Standing]]]:
    for table, of_table in groupby(standings, lambda standing: standing.card.table):
        yield table, list(of_table)


def _place_of(run_id: str, standings: Sequence[Standing]) -> _Place | None:
    """None if the run is not among these."""
    own = next((standing for standing in standings if standing.card.id == run_id), None)
    if own is None:
        return None
    ranks = [other.rank for other in standings if other.card.table == own.card.table]
    return _Place(own.rank, is_tied=ranks.count(own.rank) > 1, among=len(ranks))


def _handoffs(threshold: float, kept: dict[str, int], handed_off: dict[str, int], false_successes: int) -> Handoffs:
    """A row that has been through JSON, as it was."""
    return Handoffs(threshold, Counter(kept), Counter(handed_off), false_successes)


@lru_cache(maxsize=256)
def _recall_figure(curves: tuple[tuple[str, tuple[float, ...]], ...]) -> tuple[str, str]:
    """The title and the SVG of each `pass_at_k` under its heading. Drawing takes longer than all else in a page."""
    chart = figures.recall("All environments", dict(curves))
    return chart.title, chart.svg()


def _calibration_figures(scores: dict[str, Any] | None) -> tuple[tuple[str, str], ...]:
    """The title and the SVG of each figure on an agent's confidences."""
    return _drawn_calibration(json.dumps(scores)) if scores else ()


@lru_cache(maxsize=64)
def _drawn_calibration(scores_as_json: str) -> tuple[tuple[str, str], ...]:
    charts = figures.calibration("this entry", ALL, json.loads(scores_as_json))
    return tuple((chart.title, chart.svg()) for chart in charts.values())


# A table may have thousands of entries. So each entry's part is rendered once, and kept with its card.


def _macro(name: str, *arguments: Any) -> str:
    macros = environment(_PACKAGE).get_template("entries.html").module
    return str(getattr(macros, name)(*arguments))


def _row_cells(entry: BoardEntry) -> tuple[str, str]:
    """The HTML of an entry's label and of its numbers, neither of which other runs change."""
    link = file_names.entry_file(entry["id"])
    return _in_ascii(_macro("row_label", entry, link)), _in_ascii(_macro("row_numbers", entry, link))


def _in_ascii(html: str) -> str:
    """One wide character would make Python store a whole table at two or four bytes a character."""
    return html.encode("ascii", "xmlcharrefreplace").decode()


def _rows(standings: Sequence[Standing]) -> Markup:
    """A table's rows, from whole numbers and from HTML that was escaped when it was rendered."""
    entries_at_rank = Counter(standing.rank for standing in standings)
    parts: list[str] = []
    for card, rank, runs_started in standings:
        tie_mark = "=" if entries_at_rank[rank] > 1 else ""
        label, numbers = card.rendered(_row_cells)
        parts += (f'<tr><td class="rank">{rank:d}{tie_mark}</td>', label, numbers)
        parts.append(f'<td data-label="owner&rsquo;s runs">{runs_started:d}</td></tr>')
    return Markup("".join(parts))


def _option(entry: BoardEntry) -> str:
    return _macro("option", entry)


def _options(standings: Sequence[Standing]) -> dict[Table, Markup]:
    """The HTML of an option for each entry, by table."""
    options = {}
    for table, of_table in _by_table(standings):
        options[table] = Markup("".join(standing.card.rendered(_option) for standing in of_table))
    return options
