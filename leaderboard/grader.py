"""The queue of runs to grade. It is the database itself, and grading twice does no harm, so it needs no lock."""

import hashlib
import json
import logging
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from abstain_gym.agents.loading import baselines_for
from abstain_gym.errors import InputError
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.running.suites import Suite, public_tasks, suites
from abstain_gym.leaderboard.accounts import BUILT_IN
from abstain_gym.leaderboard.database import open_database, runs
from abstain_gym.leaderboard.grading import grade
from abstain_gym.leaderboard.hosted import log_of
from abstain_gym.leaderboard.protocol import Declaration
from abstain_gym.leaderboard.runs import DAY, find_run

_POLL_SECONDS = 0.25
_log = logging.getLogger(__name__)


def grade_run(engine: sa.Engine, run_id: str) -> str | None:
    """Returns what went wrong, if anything did. Then a run that had been graded keeps its figures."""
    with engine.connect() as connection:
        run = find_run(connection, run_id, runs.c.log)
        log = run.log or log_of(connection, run_id)
    problem = None
    try:
        graded = grade(run.name, log) | {"status": "graded", "problem": None}
    except Exception as error:  # one bad run must not hold up the queue
        _log.exception("cannot grade the run %s", run_id)
        problem = str(error) if isinstance(error, InputError) else "the server failed on it; tell the host"
        graded = {"status": "graded" if run.summary else "refused", "problem": problem}
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == run_id).values(log=log, touched=time.time(), **graded))
    return problem


def grade_next(engine: sa.Engine) -> bool:
    """A run is closed after an idle day, or a week in all, so that stalling cannot keep a bad one off the board."""
    now = time.time()
    is_abandoned = (runs.c.status == "open") & ((runs.c.touched < now - DAY) | (runs.c.started < now - 7 * DAY))
    with engine.begin() as connection:
        waiting = sa.select(runs.c.id).where((runs.c.status == "queued") | is_abandoned).order_by(runs.c.started)
        run_id = connection.scalar(waiting.limit(1))
        closes = (
            runs.update().where(runs.c.id == run_id, is_abandoned | (runs.c.status == "queued")).values(status="queued")
        )
        if run_id is None or not connection.execute(closes).rowcount:
            return False
    grade_run(engine, run_id)
    return True


def regrade(engine: sa.Engine) -> Iterator[tuple[str, float | None, float | None, str | None]]:
    """Each closed run's id, its score before and after, and any problem."""
    with engine.connect() as connection:
        closed = connection.scalars(sa.select(runs.c.id).where(runs.c.status != "open").order_by(runs.c.started)).all()

    def score(run_id: str) -> float | None:
        with engine.connect() as connection:
            summary = find_run(connection, run_id).summary
        return float(summary["metrics"]["all"]["score"]) if summary else None

    for run_id in closed:
        before, problem = score(run_id), grade_run(engine, run_id)
        yield run_id, before, score(run_id), problem


def seed_next(engine: sa.Engine, suite: Suite) -> bool:
    """Play and grade one baseline that the suite's board still lacks."""
    with engine.connect() as connection:
        there = connection.scalars(
            sa.select(runs.c.name).where(runs.c.owner == BUILT_IN, runs.c.suite == suite.id)
        ).all()
    name = next((name for name in baselines_for(suite.episodes) if name not in there), None)
    if name is None:
        return False
    with tempfile.TemporaryDirectory() as folder:
        evaluate(None, name, tasks=public_tasks(suite.id), out=(out := Path(folder) / "run.jsonl"))
        log = [
            {key: line[key] for key in ("task", "actions")} for line in map(json.loads, out.read_text().splitlines())
        ]
    row = {"id": hashlib.sha256(f"{suite.id}/{name}".encode()).hexdigest()[:16], "owner": BUILT_IN, "name": name}
    row |= {"suite": suite.id, "tier": "replayed", "status": "graded"}
    declared, now = Declaration(scaffold="built-in baseline", trained=False).model_dump(), time.time()
    insert = runs.insert().values(
        declared=declared, by_host=True, started=now, touched=now, log=log, **row, **grade(name, log)
    )
    try:
        with engine.begin() as connection:
            connection.execute(insert)
    except sa.exc.IntegrityError:  # another worker was quicker
        pass
    return True


def work_forever(url: str, *, seed: bool) -> None:
    """Submitted runs come first, and the baselines fill the gaps."""
    engine, unseeded = open_database(url), list(suites().values()) if seed else []
    while True:
        try:
            if grade_next(engine):
                continue
            if not unseeded:
                time.sleep(_POLL_SECONDS)
            elif not seed_next(engine, unseeded[0]):
                del unseeded[0]
        except sa.exc.DBAPIError:
            _log.exception("the database cannot be reached")
            time.sleep(5)
