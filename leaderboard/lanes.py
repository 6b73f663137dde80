"""Grades the queue in the background, a few owners at once, so that one owner's slow runs hold up nobody else's."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.evaluation.running.suites import Suite, suites
from abstain_gym.leaderboard.grader import (
    StoppedError,
    add_next_baseline,
    grade_turn,
    outdated_runs,
    regrade_if_outdated,
)
from abstain_gym.leaderboard.isolation import GradingError, GradingProcess
from abstain_gym.leaderboard.turns import take_turn

LANES = 4
"""How many runs are graded at once, each of another owner and in a process of its own."""

_POLL_SECONDS = 0.25
_PAUSE_AFTER_FAULT = 5
_CHORES = ""  # takes a lane as an owner does, and no owner has this name
_logger = logging.getLogger(__name__)


class _Work(NamedTuple):
    """What a lane is doing."""

    process: GradingProcess
    future: Future[None]


class _Lanes:
    """Hands out the queue's runs to threads. These only wait for their processes, so they do not slow the server."""

    def __init__(self, engine: sa.Engine, suites_to_fill: list[Suite]) -> None:
        self._engine = engine
        self._suites_to_fill = suites_to_fill
        self._outdated = outdated_runs(engine)
        self._threads = ThreadPoolExecutor(LANES)
        self._idle = [GradingProcess() for _ in range(LANES)]  # a stack, so that a quiet server starts only one
        self._work_by_owner: dict[str, _Work] = {}
        self.is_stopping = threading.Event()
        self.is_healthy = True

    def run(self) -> None:
        """Work until `is_stopping` is set, and leave no process behind."""
        pause = 0.0
        while not self.is_stopping.wait(pause):
            try:
                self._collect()
                self._hand_out()
                pause = _POLL_SECONDS
                self.is_healthy = True
            except Exception:
                _logger.exception("grading pauses for a fault of the machine or the database")
                pause = _PAUSE_AFTER_FAULT
                self.is_healthy = False
        self._threads.shutdown()
        for process in (*self._idle, *(work.process for work in self._work_by_owner.values())):
            process.close()

    def _collect(self) -> None:
        """Free the lanes that are done, and raise whatever one of them raised."""
        for owner, work in list(self._work_by_owner.items()):
            if work.future.done():
                del self._work_by_owner[owner]
                self._idle.append(work.process)
                work.future.result()

    def _hand_out(self) -> None:
        while self._idle and (turn := take_turn(self._engine, self._work_by_owner)):
            self._start(turn.owner, partial(grade_turn, self._engine, turn, is_stopping=self.is_stopping))
        if self._work_by_owner:
            return
        if self._outdated:
            self._start(_CHORES, self._regrade_outdated)
        elif self._suites_to_fill:
            self._start(_CHORES, self._add_baseline)

    def _start(self, owner: str, job: Callable[[GradingProcess], None]) -> None:
        future = self._threads.submit(job, self._idle[-1])
        self._work_by_owner[owner] = _Work(self._idle.pop(), future)

    def _regrade_outdated(self, process: GradingProcess) -> None:
        run_id = self._outdated[0]
        try:
            regrade_if_outdated(self._engine, run_id, process, self._check_stopping)
        except GradingError as error:
            _logger.error("the run %s keeps an earlier release's grade until the next start: %s", run_id, error.reason)
        except StoppedError:
            return
        del self._outdated[0]

    def _add_baseline(self, process: GradingProcess) -> None:
        suite = self._suites_to_fill[0]
        try:
            if not add_next_baseline(self._engine, suite, partial(process.call, watch=self._check_stopping)):
                del self._suites_to_fill[0]
        except GradingError as error:
            _logger.error("the baselines of %s are left until the next start: %s", suite.id, error.reason)
            del self._suites_to_fill[0]
        except StoppedError:
            return

    def _check_stopping(self) -> None:
        if self.is_stopping.is_set():
            raise StoppedError


@contextmanager
def grading(engine: sa.Engine, *, baselines: bool) -> Iterator[Callable[[], bool]]:
    """Grade runs as they come until the block ends, and yield a test of whether that works.

    Whenever no run is being graded, those that an earlier release graded are regraded. Then, with `baselines`, the
    missing ones are played.
    """
    lanes = _Lanes(engine, list(suites().values()) if baselines else [])
    thread = threading.Thread(target=lanes.run, daemon=True)
    thread.start()
    try:
        yield lambda: thread.is_alive() and lanes.is_healthy
    finally:
        lanes.is_stopping.set()
        thread.join()
