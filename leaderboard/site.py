"""Everything that anyone may read, by file name: for the service to answer with, or to write out as a static site."""

import csv
import io
import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.comparison import Comparison, compare
from abstain_gym.evaluation.measuring.metrics import RATES
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import Suite, suite_named, suites
from abstain_gym.leaderboard import pages
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.protocol import Declaration, RefusalError
from abstain_gym.leaderboard.ranking import Board, BoardEntry, Standing, as_json, entry_of, runs_started
from abstain_gym.leaderboard.remarks import RECORDED
from abstain_gym.leaderboard.runs import RUN_ID, public_run
from abstain_gym.verdict import Verdict

_CSV_COLUMNS = (
    "suite",
    "suite_version",
    "tier",
    "rank",
    "name",
    "owner",
    "score",
    "score_low",
    "score_high",
    *RATES,
    *Declaration.model_fields,
    "by_host",
    "flagged",
    "runs_started",
    "started",
    "id",
    "crashed",
)
_CHANGING_COLUMNS = ("rank", "runs_started")
_MARKER = "leaderboard.json"  # tells an export from any other folder, so it is written first
# A spreadsheet runs a cell that starts as a formula does, and some split cells at semicolons.
_BEFORE_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-])")
# The names that `pages.entry_file`, `pages.log_file` and `pages.comparison_file` make.
_FILE_OF_RUNS = re.compile(
    rf"(?P<kind>entry|run|compare)-(?P<id>{RUN_ID})(?:-(?P<other_id>{RUN_ID}))?\.(?P<extension>html|jsonl)"
)


class _BoardView(NamedTuple):
    """What one page of rankings shows."""

    suite: Suite
    env: str
    host_only: bool


def _as_csv(standings: Sequence[Standing]) -> str:
    lines = [f"{_csv_cells(_CSV_COLUMNS)}\r\n"]
    for card, rank, started_count in standings:
        before, between, after = card.rendered(_csv_parts)
        lines.append(f"{before},{rank},{between},{started_count},{after}\r\n")
    return "".join(lines)


def _csv_parts(entry: BoardEntry) -> list[str]:
    """The three stretches of an entry's line that lie round its rank and its count of runs."""
    low, high = entry["score_ci"]
    cells = entry | {"score_low": low, "score_high": high}
    stretches: list[list[object]] = [[]]
    for column in _CSV_COLUMNS:
        if column in _CHANGING_COLUMNS:
            stretches.append([])
        else:
            stretches[-1].append(_never_a_formula(cells.get(column)))
    return [_csv_cells(stretch) for stretch in stretches]


def _csv_cells(cells: Sequence[object]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def _never_a_formula(cell: object) -> object:
    """The cell, with an apostrophe before any text that a spreadsheet would run."""
    return _BEFORE_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _front_suite(board: Board) -> str:
    """The id of the first suite that has a graded run, since the larger ones' baselines take a while to appear."""
    newest_versions = [suite_named(suite.name).id for suite in suites().values()]
    for suite_id in newest_versions:
        if suite_id in board.graded_suites:
            return suite_id
    return newest_versions[0]


def _log_file(connection: sa.Connection, run_id: str) -> str:
    """A run's actions, as a run file that `abstain score` reads."""
    run = public_run(connection, run_id, runs.c.log)
    lines = [{key: value for key, value in line.items() if key != RECORDED} for line in run.log]
    return "".join(json.dumps({"agent": run.name, **line}) + "\n" for line in lines)


def _entry_page(connection: sa.Connection, run_id: str, board: Board, standings: Sequence[Standing]) -> str:
    """A run's page. `standings` are those of its suite."""
    run = public_run(connection, run_id, runs.c.sections)
    entry = entry_of(run, board.started_counts)
    rivals = [rival.entry() for rival in pages.rivals_of(run.id, run.tier, entry["score"], standings)]
    return pages.entry_page(entry, run.summary["metrics"], run.sections["figures"], run.sections["viewer"], rivals)


def _remove_files_of_others(folder: Path, board: Board) -> None:
    """Remove each file that tells of a run which is not on the board."""
    for file in folder.iterdir():
        if parts := _FILE_OF_RUNS.fullmatch(file.name):
            run_ids = filter(None, parts.group("id", "other_id"))
            if not all(run_id in board.graded_at for run_id in run_ids):
                file.unlink()


def _write(file: Path, text: str) -> None:
    file.write_text(text, "utf-8", newline="")


class BoardSite:
    """The leaderboard's public files. Each is made from the database when it is asked for."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._views: dict[str, _BoardView] = {}
        for suite in suites().values():
            for env in (ALL, *suite.episodes):
                for host_only in (False, True):
                    name = pages.board_file(suite.id, env, host_only=host_only)
                    self._views[name] = _BoardView(suite, env, host_only)
        self._listings = (_MARKER, "leaderboard.csv", "index.html", *self._views)
        self._cached_comparison = lru_cache(maxsize=256)(self._paired_comparison)

    def read(self, name: str) -> str:
        """The text of the file with this name. An unknown name is refused with status 404."""
        if name in self._listings:
            return self._listing(name, Board(self._engine))
        if name == "submit.html":
            return pages.submit_page()
        if parts := _FILE_OF_RUNS.fullmatch(name):
            match parts.group("kind", "other_id", "extension"):
                case "entry", None, "html":
                    with self._engine.connect() as connection:
                        suite_id = public_run(connection, parts["id"]).suite
                    board = Board(self._engine)
                    standings = board.ranked(suite_id)
                    with self._engine.connect() as connection:
                        return _entry_page(connection, parts["id"], board, standings)
                case "run", None, "jsonl":
                    with self._engine.connect() as connection:
                        return _log_file(connection, parts["id"])
                case "compare", str(other_id), "html":
                    with self._engine.connect() as connection:
                        return self._comparison_page(connection, parts["id"], other_id)
        raise RefusalError(404, "there is no such page")

    def _listing(self, name: str, board: Board) -> str:
        """One of the files that list entries with their ranks."""
        if name == "leaderboard.json":
            return as_json(board.ranked())
        if name == "leaderboard.csv":
            return _as_csv(board.ranked())
        if name == "index.html":
            name = pages.board_file(_front_suite(board))
        view = self._views[name]
        standings = board.ranked(view.suite.id, view.env, host_only=view.host_only)
        return pages.board_page(view.suite, view.env, standings, host_only=view.host_only)

    def _comparison_page(self, connection: sa.Connection, id_a: str, id_b: str) -> str:
        run_a = public_run(connection, id_a)
        run_b = public_run(connection, id_b)
        if run_a.suite != run_b.suite or run_a.tier != run_b.tier:
            raise RefusalError(404, "only entries of one suite and one tier can be compared")
        paired = None
        if run_a.tier == "replayed":  # hosted runs have no tasks in common
            paired = self._cached_comparison(id_a, id_b, graded_at=(run_a.touched, run_b.touched))
        started_counts = runs_started(connection)
        return pages.comparison_page(entry_of(run_a, started_counts), entry_of(run_b, started_counts), paired)

    def _paired_comparison(self, id_a: str, id_b: str, graded_at: tuple[float, float]) -> Comparison:
        """Compare two runs task by task. `graded_at` is only part of the cache's key, so that a regrade shows."""
        return compare(self._verdicts_of(id_a), self._verdicts_of(id_b))

    def _verdicts_of(self, run_id: str) -> list[Verdict]:
        with self._engine.connect() as connection:
            stored = public_run(connection, run_id, runs.c.verdicts).verdicts
        return [Verdict.model_validate(verdict) for verdict in stored]

    def export(self, folder: Path) -> int:
        """Write the site to a folder that is empty or holds an earlier export, and return the number of files.

        Files of entries that have left the board are removed, and nothing else in the folder is. If one leaves
        meanwhile, whatever named it is written again.
        """
        if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
            raise InputError(f"{folder} is neither empty nor an earlier export")
        folder.mkdir(parents=True, exist_ok=True)
        written: dict[str, list[str]] = {}
        board = Board(self._engine)
        while True:
            _remove_files_of_others(folder, board)  # first, so that an export that fails has still removed them
            for name in self._listings:
                _write(folder / name, self._listing(name, board))
            _write(folder / "submit.html", pages.submit_page())
            is_whole = self._export_entries(folder, board, written)
            exported = board
            board = Board(self._engine)
            if is_whole and exported.graded_at.keys() <= board.graded_at.keys():
                break

        names = {name for run_id in exported.graded_at for name in written[run_id]}
        for file in folder.iterdir():
            if _FILE_OF_RUNS.fullmatch(file.name) and file.name not in names:
                file.unlink()
        return len({*self._listings, "submit.html", *names})

    def _export_entries(self, folder: Path, board: Board, written: dict[str, list[str]]) -> bool:
        """Write each entry's files, unless `written` has the same names for its id. Return whether all could be."""
        for run_id, names in list(written.items()):
            if not all((folder / name).exists() for name in names):
                del written[run_id]
        is_whole = True
        for suite_id in suites():
            standings = board.ranked(suite_id)
            for card, _, _ in standings:
                rivals = pages.rivals_of(card.id, card.table.tier, card.score, standings)
                page = pages.entry_file(card.id)
                linked = [pages.log_file(card.id), *(pages.comparison_file(card.id, each.card.id) for each in rivals)]
                if written.get(card.id) == [page, *linked]:
                    continue
                written.pop(card.id, None)
                try:
                    with self._engine.connect() as connection:
                        _write(folder / page, _entry_page(connection, card.id, board, standings))
                    for name in linked:
                        _write(folder / name, self.read(name))
                    written[card.id] = [page, *linked]
                except RefusalError:  # it or a rival has left the board
                    is_whole = False
        return is_whole
