"""The background worker that grades queued runs and plays the baselines.

The queue is the table `runs` itself. Grading a run twice does no harm, so workers take no lock on it.
"""

import hashlib
import json
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from abstain_gym.agents.loading import baselines_for
from abstain_gym.errors import InputError
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import Suite, suites
from abstain_gym.leaderboard.accounts import BUILT_IN
from abstain_gym.leaderboard.database import open_database, runs
from abstain_gym.leaderboard.grading import grade
from abstain_gym.leaderboard.hosted import log_of
from abstain_gym.leaderboard.protocol import Declaration, with_arguments
from abstain_gym.leaderboard.runs import DAY, find_run

_POLL_SECONDS = 0.25
_RECONNECT_SECONDS = 5
# An open run is closed after either of these, so that stalling cannot keep a bad one off the board.
_LONGEST_IDLE = DAY
_LONGEST_OPEN = 7 * DAY
_logger = logging.getLogger(__name__)


class Regraded(NamedTuple):
    """What grading a run again did to it. A score is None if the run had none."""

    id: str
    score_before: float | None
    score_after: float | None
    problem: str | None


def grade_run(engine: sa.Engine, run_id: str) -> str | None:
    """Grade a closed run and store the result. Return None, or else what went wrong.

    If grading fails, a run that was graded before keeps its figures, and any other is refused.
    """
    with engine.connect() as connection:
        run = find_run(connection, run_id, runs.c.log)
        log = run.log if run.log else log_of(connection, run)  # a hosted run has none until it is first graded
    status = "graded"
    problem = None
    try:
        figures = grade(run.name, log)
    except Exception as error:  # one bad run must not hold up the queue
        _logger.exception("cannot grade the run %s", run_id)
        figures = {}
        problem = str(error) if isinstance(error, InputError) else "the server failed on it; tell the host"
        if not run.summary:
            status = "refused"

    this_run = runs.update().where(runs.c.id == run_id)
    with engine.begin() as connection:
        connection.execute(this_run.values(log=log, touched=time.time(), status=status, problem=problem, **figures))
    return problem


def grade_next(engine: sa.Engine) -> bool:
    """Grade the oldest run that is queued or abandoned, and return whether there was one."""
    now = time.time()
    is_stale = (runs.c.touched < now - _LONGEST_IDLE) | (runs.c.started < now - _LONGEST_OPEN)
    is_abandoned = (runs.c.status == "open") & is_stale
    is_due = (runs.c.status == "queued") | is_abandoned
    with engine.begin() as connection:
        run_id = connection.scalar(sa.select(runs.c.id).where(is_due).order_by(runs.c.started).limit(1))
        if run_id is None:
            return False
        # This closes an abandoned run. It checks again, since a step or another worker may have come in between.
        queued = connection.execute(runs.update().where(runs.c.id == run_id, is_due).values(status="queued"))
        if not queued.rowcount:
            return False
    grade_run(engine, run_id)
    return True


def regrade(engine: sa.Engine) -> Iterator[Regraded]:
    """Grade every closed run again, oldest first, as the iterator is read."""
    closed = sa.select(runs.c.id).where(runs.c.status != "open").order_by(runs.c.started)
    with engine.connect() as connection:
        run_ids = connection.scalars(closed).all()
    for run_id in run_ids:
        score_before = _stored_score(engine, run_id)
        problem = grade_run(engine, run_id)
        yield Regraded(run_id, score_before, _stored_score(engine, run_id), problem)


def _stored_score(engine: sa.Engine, run_id: str) -> float | None:
    with engine.connect() as connection:
        summary = find_run(connection, run_id).summary
    return float(summary["metrics"][ALL]["score"]) if summary else None


def add_next_baseline(engine: sa.Engine, suite: Suite) -> bool:
    """Play and grade one baseline that the suite's board still lacks, and return whether there was one."""
    built_in_names = sa.select(runs.c.name).where(runs.c.owner == BUILT_IN, runs.c.suite == suite.id)
    with engine.connect() as connection:
        present = connection.scalars(built_in_names).all()
    has_pressure = any(share.env_args.get("pressure") for share in suite.shares())
    baselines = baselines_for(suite.episodes, pressure=has_pressure)
    # The board ranks by `score`, in which the postponer's waste does not show.
    missing = [name for name in baselines if name not in (*present, "postponer")]
    if not missing:
        return False

    name = missing[0]
    log = _play_baseline(name, suite)
    now = time.time()
    insert = runs.insert().values(
        id=hashlib.sha256(f"{suite.id}/{name}".encode()).hexdigest()[:16],  # the same for every worker
        owner=BUILT_IN,
        name=name,
        suite=suite.id,
        tier="replayed",
        status="graded",
        declared=Declaration(scaffold="built-in baseline", trained=False).model_dump(),
        by_host=True,
        started=now,
        touched=now,
        log=log,
        **grade(name, log),
    )
    with suppress(sa.exc.IntegrityError), engine.begin() as connection:  # another worker may have been quicker
        connection.execute(insert)
    return True


def _play_baseline(name: str, suite: Suite) -> list[dict[str, Any]]:
    """The log of a built-in agent on the suite's public tasks."""
    with tempfile.TemporaryDirectory() as folder:
        run_file = Path(folder) / "run.jsonl"
        evaluate(None, name, suite=suite.id, out=run_file)
        records = [json.loads(line) for line in run_file.read_text().splitlines()]
    log = []
    for record in records:
        line = {"task": record["task"], "actions": record["actions"]}
        log.append(with_arguments(line, record.get("env_args", {})))
    return log


def work_forever(url: str, *, baselines: bool) -> None:
    """Grade runs as they come. With `baselines`, play the missing baselines whenever no run is waiting."""
    engine = open_database(url)
    suites_to_fill = list(suites().values()) if baselines else []
    while True:
        try:
            if grade_next(engine):
                continue
            if not suites_to_fill:
                time.sleep(_POLL_SECONDS)
            elif not add_next_baseline(engine, suites_to_fill[0]):
                del suites_to_fill[0]
        except sa.exc.DBAPIError:
            _logger.exception("the database cannot be reached")
            time.sleep(_RECONNECT_SECONDS)
