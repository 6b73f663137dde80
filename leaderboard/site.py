"""Everything that anyone may read, by file name: for the service to answer with, or to write out as a static site."""

from collections.abc import Mapping
from functools import lru_cache

import sqlalchemy as sa

from abstain_gym.evaluation.running.suites import suite_named, suites
from abstain_gym.leaderboard import pages
from abstain_gym.leaderboard.comparing import Gaps, gaps_between
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.downloads import DOWNLOADS, run_file
from abstain_gym.leaderboard.file_names import FILE_OF_RUNS, View, all_views
from abstain_gym.leaderboard.host import UNCONFIGURED, Host
from abstain_gym.leaderboard.progress import progress_of
from abstain_gym.leaderboard.protocol import RefusalError
from abstain_gym.leaderboard.ranking import Board
from abstain_gym.leaderboard.runs import Run, public_run
from abstain_gym.leaderboard.wheel import wheel, wheel_file

_FIXED_PAGES = ("index.html", "compare.html", "submit.html")


class BoardSite:
    """The leaderboard's public files. Each is made from the database when it is asked for.

    Args:
        engine: The database.
        host: What the page on how to submit says of this host.
        plays_baselines: Whether the server plays the baselines that are missing, if that is known.
        is_static: Whether the files are for a static copy, which can take no entry and compare no chosen pair.
    """

    def __init__(
        self,
        engine: sa.Engine,
        host: Host = UNCONFIGURED,
        *,
        plays_baselines: bool | None = None,
        is_static: bool = False,
    ) -> None:
        self._engine = engine
        self._host = host
        self._plays_baselines = plays_baselines
        self._pages = pages.Pages(host, is_static=is_static)
        self._views: Mapping[str, View] = {view.file: view for view in all_views()}
        self._cached_gaps = lru_cache(maxsize=256)(self._gaps)

    @property
    def general_files(self) -> list[str]:
        """The names of the files that are about no one entry."""
        own_wheel = [] if self._host.source else [wheel_file()]
        return [*DOWNLOADS, *_FIXED_PAGES, *self._views, *own_wheel]

    def read(self, name: str, board: Board | None = None) -> str | bytes:
        """The file with this name, as of `board` or else as of now. An unknown name is refused with status 404."""
        if name == "submit.html":
            return self._pages.submit()
        if name == wheel_file() and not self._host.source:
            return wheel()
        if name in DOWNLOADS or name in _FIXED_PAGES or name in self._views:
            return self._listing(name, board or Board(self._engine))
        if parts := FILE_OF_RUNS.fullmatch(name):
            match parts.group("kind", "other_id", "extension"):
                case "entry", None, "html":
                    run = self._run(parts["id"], runs.c.details)
                    return self._pages.entry(run, board or Board(self._engine))
                case "run", None, "jsonl":
                    return run_file(self._run(parts["id"], runs.c.log))
                case "compare", str(other_id), "html":
                    return self._comparison(self._run(parts["id"]), self._run(other_id), board or Board(self._engine))
        raise RefusalError(404, "there is no such page")

    def _run(self, run_id: str, *heavy_columns: sa.Column[bytes]) -> Run:
        with self._engine.connect() as connection:
            return public_run(connection, run_id, *heavy_columns)

    def _listing(self, name: str, board: Board) -> str:
        """One of the files that list entries."""
        if name in DOWNLOADS:
            return DOWNLOADS[name](board)
        if name == "compare.html":
            return self._pages.choice_of_two(board)
        view = _front_view(board) if name == "index.html" else self._views[name]
        progress = progress_of(board, suites()[view.suite_id], plays_baselines=self._plays_baselines)
        return self._pages.board(view, board, progress, is_front=name == "index.html")

    def _comparison(self, run_a: Run, run_b: Run, board: Board) -> str:
        gaps = None
        if run_a.suite == run_b.suite:  # else a gap would be the suites' as much as the agents'
            gaps = self._cached_gaps(run_a.id, run_b.id, graded_at=(run_a.touched, run_b.touched))
        return self._pages.comparison(run_a, run_b, gaps, board)

    def _gaps(self, id_a: str, id_b: str, graded_at: tuple[float, float]) -> Gaps:
        """`graded_at` is only part of the cache's key, so that a regrade shows."""
        return gaps_between(self._engine, id_a, id_b)


def _front_view(board: Board) -> View:
    """The frontier suite's rankings. While it has no entry, as on a new server, those of the next suite that has."""
    newest_versions = [suite_named(suite.name).id for suite in suites().values()]
    with_entries = (suite_id for suite_id in newest_versions if suite_id in board.suites_with_entries)
    return View(next(with_entries, newest_versions[0]))
