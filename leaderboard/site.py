"""Everything that anyone may read, by file name: for the service to answer with, or to write out as a static site."""

import csv
import io
import json
import re
from collections.abc import Iterator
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
from abstain_gym.leaderboard.ranking import BoardEntry, board, entry_of, runs_started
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
)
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


def _as_csv(entries: list[BoardEntry]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_CSV_COLUMNS)
    for entry in entries:
        low, high = entry["score_ci"]
        cells = entry | {"score_low": low, "score_high": high}
        writer.writerow(_never_a_formula(cells.get(column)) for column in _CSV_COLUMNS)
    return text.getvalue()


def _never_a_formula(cell: object) -> object:
    """The cell, with an apostrophe before any text that a spreadsheet would run."""
    return _BEFORE_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _front_suite(connection: sa.Connection) -> str:
    """The id of the first suite that has a graded run, since the larger ones' baselines take a while to appear."""
    with_runs = set(connection.scalars(sa.select(runs.c.suite).where(runs.c.status == "graded").distinct()))
    newest_versions = [suite_named(suite.name).id for suite in suites().values()]
    for suite_id in newest_versions:
        if suite_id in with_runs:
            return suite_id
    return newest_versions[0]


def _log_file(connection: sa.Connection, run_id: str) -> str:
    """A run's actions, as a run file that `abstain score` reads."""
    run = public_run(connection, run_id, runs.c.log)
    return "".join(json.dumps({"agent": run.name, **line}) + "\n" for line in run.log)


def _entry_page(connection: sa.Connection, run_id: str) -> str:
    run = public_run(connection, run_id, runs.c.sections)
    entry = entry_of(run, runs_started(connection))
    rivals = pages.rivals_of(entry, board(connection, run.suite))
    return pages.entry_page(entry, run.summary["metrics"], run.sections["figures"], run.sections["viewer"], rivals)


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
        self._cached_comparison = lru_cache(maxsize=256)(self._paired_comparison)

    def read(self, name: str) -> str:
        """The text of the file with this name. An unknown name is refused with status 404."""
        with self._engine.connect() as connection:
            if name == "index.html":
                name = pages.board_file(_front_suite(connection))
            if name in self._views:
                view = self._views[name]
                entries = board(connection, view.suite.id, view.env, host_only=view.host_only)
                return pages.board_page(view.suite, view.env, entries, host_only=view.host_only)
            if name == "submit.html":
                return pages.submit_page()
            if name == "leaderboard.csv":
                return _as_csv(board(connection))
            if name == "leaderboard.json":
                return json.dumps(board(connection))
            if parts := _FILE_OF_RUNS.fullmatch(name):
                match parts.group("kind", "other_id", "extension"):
                    case "entry", None, "html":
                        return _entry_page(connection, parts["id"])
                    case "run", None, "jsonl":
                        return _log_file(connection, parts["id"])
                    case "compare", str(other_id), "html":
                        return self._comparison_page(connection, parts["id"], other_id)
        raise RefusalError(404, "there is no such page")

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

    def names(self) -> Iterator[str]:
        """The names of the site's fixed files, and of every file that those lead to."""
        yield from ("index.html", "submit.html", "leaderboard.csv", "leaderboard.json")
        yield from self._views
        for suite_id in suites():
            with self._engine.connect() as connection:
                entries = board(connection, suite_id)
            for entry in entries:
                yield pages.entry_file(entry)
                yield pages.log_file(entry)
                for rival in pages.rivals_of(entry, entries):
                    yield pages.comparison_file(entry, rival)

    def export(self, folder: Path) -> int:
        """Write the site to a folder that is empty or holds an earlier export, and return the number of files.

        Files of entries that have left the board are removed, and nothing else in the folder is.
        """
        marker = "leaderboard.json"  # tells an export from any other folder, so it is written first
        if folder.exists() and any(folder.iterdir()) and not (folder / marker).exists():
            raise InputError(f"{folder} is neither empty nor an earlier export")
        folder.mkdir(parents=True, exist_ok=True)
        names = dict.fromkeys([marker, *self.names()])
        for name in names:
            (folder / name).write_text(self.read(name), "utf-8", newline="")
        for file in folder.iterdir():
            if _FILE_OF_RUNS.fullmatch(file.name) and file.name not in names:
                file.unlink()
        return len(names)
