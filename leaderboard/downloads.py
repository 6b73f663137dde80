"""The board as CSV and JSON, and a run's actions as a run file."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence

from abstain_gym.evaluation.measuring.metrics import RATES
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.protocol import Declaration
from abstain_gym.leaderboard.ranking import Board, BoardEntry, Standing, as_json
from abstain_gym.leaderboard.remarks import RECORDED
from abstain_gym.leaderboard.runs import Run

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
    "env",
    "episodes",
    "net_score",
    "net_score_low",
    "net_score_high",
    "pace",
)
_CHANGING_COLUMNS = ("rank", "runs_started")
# A spreadsheet runs a cell that starts as a formula does, and some split cells at semicolons.
_BEFORE_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-])")


def _in_each_environment(board: Board) -> list[Standing]:
    """Every entry's standing overall, and then in each environment that it played."""
    envs = dict.fromkeys(env for suite in suites().values() for env in suite.episodes)
    return [standing for env in (ALL, *envs) for standing in board.ranked(env=env)]


def _as_csv(standings: Sequence[Standing]) -> str:
    lines = [f"{_csv_cells(_CSV_COLUMNS)}\r\n"]
    for card, rank, started_count in standings:
        before, between, after = card.rendered(_csv_parts)
        lines.append(f"{before},{rank},{between},{started_count},{after}\r\n")
    return "".join(lines)


def _csv_parts(entry: BoardEntry) -> list[str]:
    """The three stretches of an entry's line that lie round its rank and its count of runs."""
    cells = dict(entry)
    for headline in ("score", "net_score"):
        cells[f"{headline}_low"], cells[f"{headline}_high"] = entry[f"{headline}_ci"]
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


DOWNLOADS: dict[str, Callable[[Board], str]] = {
    "leaderboard.json": lambda board: as_json(board.ranked()),
    "leaderboard.csv": lambda board: _as_csv(board.ranked()),
    "leaderboard-by-environment.json": lambda board: as_json(_in_each_environment(board)),
    "leaderboard-by-environment.csv": lambda board: _as_csv(_in_each_environment(board)),
}
"""What makes each file that holds the whole board, by its name."""


def run_file(run: Run) -> str:
    """A run's actions, as a run file that `abstain score` reads."""
    lines = [{key: value for key, value in line.items() if key != RECORDED} for line in run.log]
    return "".join(json.dumps({"agent": run.name, **line}) + "\n" for line in lines)
