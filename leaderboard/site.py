"""Everything that anyone may read, by file name: for the service to answer with, or to write out as a static site."""

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.comparison import Comparison, compare
from abstain_gym.evaluation.measuring.metrics import RATES
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suite_named, suites
from abstain_gym.leaderboard import pages
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.protocol import Declaration, RefusalError
from abstain_gym.leaderboard.ranking import Entry, board, entry_of, runs_started
from abstain_gym.leaderboard.runs import Run, public_run
from abstain_gym.verdict import Verdict

_CSV_COLUMNS = (
    *("suite", "suite_version", "tier", "rank", "name", "owner", "score", "score_low", "score_high", *RATES),
    *(*Declaration.model_fields, "by_host", "flagged", "runs_started", "started", "id"),
)
_OWN_FILE = re.compile(r"(entry|run|compare)-([0-9a-f]{16})(?:-([0-9a-f]{16}))?\.(html|jsonl)")


def _as_csv(entries: list[Entry]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_CSV_COLUMNS)
    for entry in entries:
        cells = map((entry | dict(zip(("score_low", "score_high"), entry["score_ci"], strict=True))).get, _CSV_COLUMNS)
        # A spreadsheet runs a cell that starts as a formula does, and some split cells at semicolons.
        writer.writerow(
            re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", cell) if isinstance(cell, str) else cell for cell in cells
        )
    return text.getvalue()


class Site:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._boards = {
            pages.board_name(suite.id, env, host_only=host_only): (suite, env, host_only)
            for suite in suites().values()
            for env in (ALL, *suite.episodes)
            for host_only in (False, True)
        }
        self._paired = lru_cache(maxsize=256)(self._compare)

    def read(self, name: str) -> str:
        with self._engine.connect() as connection:
            if name == "index.html":
                # The first suite that has entries, since the larger ones' baselines take a while on a new server.
                names = dict.fromkeys(suite.name for suite in suites().values())
                graded = set(connection.scalars(sa.select(runs.c.suite).where(runs.c.status == "graded").distinct()))
                newest = [suite_named(each).id for each in names]
                name = pages.board_name(next((each for each in newest if each in graded), newest[0]))
            if name in self._boards:
                suite, env, host_only = self._boards[name]
                return pages.board_page(
                    suite, env, board(connection, suite.id, env, host_only=host_only), host_only=host_only
                )
            match name, _OWN_FILE.fullmatch(name):
                case "submit.html", _:
                    return pages.submit_page()
                case "leaderboard.csv", _:
                    return _as_csv(board(connection))
                case "leaderboard.json", _:
                    return json.dumps(board(connection))
                case _, own if (
                    own and (own[1] == "compare") == bool(own[3]) and (own[1] == "run") == (own[4] == "jsonl")
                ):
                    return self._of_runs(connection, own[1], own[2], own[3])
        raise RefusalError(404, "there is no such page")

    def _of_runs(self, connection: sa.Connection, kind: str, run_id: str, other_id: str) -> str:
        if kind == "run":
            run = public_run(connection, run_id, runs.c.log)
            return "".join(json.dumps({"agent": run.name, **line}) + "\n" for line in run.log)
        started = runs_started(connection)

        def shown(run: Run) -> Entry:
            return entry_of(run, started[run.owner, run.suite, run.tier])

        if kind == "entry":
            run = public_run(connection, run_id, runs.c.sections)
            others = pages.rivals(shown(run), board(connection, run.suite))
            return pages.entry_page(
                shown(run), run.summary["metrics"], run.sections["figures"], run.sections["viewer"], others
            )
        a, b = public_run(connection, run_id), public_run(connection, other_id)
        if (a.suite, a.tier) != (b.suite, b.tier):
            raise RefusalError(404, "only entries of one suite and one tier can be compared")
        paired = self._paired(a.id, b.id, a.touched, b.touched) if a.tier == "replayed" else None
        return pages.comparison_page(shown(a), shown(b), paired)

    def _compare(self, a: str, b: str, *graded_at: float) -> Comparison:
        with self._engine.connect() as connection:
            stored = [public_run(connection, run_id, runs.c.verdicts).verdicts for run_id in (a, b)]
        return compare(*([Verdict.model_validate(verdict) for verdict in verdicts] for verdicts in stored))

    def names(self) -> Iterator[str]:
        """Of every file that another links to."""
        yield from ("index.html", "submit.html", "leaderboard.csv", "leaderboard.json", *self._boards)
        for suite in suites():
            with self._engine.connect() as connection:
                entries = board(connection, suite)
            for entry in entries:
                yield from (f"entry-{entry['id']}.html", f"run-{entry['id']}.jsonl")
                yield from (f"compare-{entry['id']}-{other['id']}.html" for other in pages.rivals(entry, entries))

    def export(self, folder: Path) -> int:
        """Files of entries that are no longer public are removed, and nothing else in the folder is."""
        if folder.exists() and any(folder.iterdir()) and not (folder / "leaderboard.json").exists():
            raise InputError(f"{folder} is neither empty nor an earlier export")
        folder.mkdir(parents=True, exist_ok=True)
        written = dict.fromkeys(["leaderboard.json", *self.names()])
        for name in written:
            (folder / name).write_text(self.read(name), "utf-8", newline="")
        for file in folder.iterdir():
            if _OWN_FILE.fullmatch(file.name) and file.name not in written:
                file.unlink()
        return len(written)
