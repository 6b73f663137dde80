"""Grading a run and storing the result: in its turn, again for `abstain regrade`, or as a baseline."""

import hashlib
import json
import logging
import operator
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from abstain_gym.agents.loading import baselines_for
from abstain_gym.errors import SetupError
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import Suite
from abstain_gym.leaderboard.accounts import BUILT_IN
from abstain_gym.leaderboard.database import resamples, runs
from abstain_gym.leaderboard.grading import Grade, grade
from abstain_gym.leaderboard.hosted import log_of
from abstain_gym.leaderboard.isolation import SERVER_FAILED, GradingError, GradingProcess
from abstain_gym.leaderboard.protocol import Declaration, with_arguments
from abstain_gym.leaderboard.runs import IS_OUTDATED, find_run
from abstain_gym.leaderboard.turns import MOST_TRIES, Turn, give_back, hold, take_turn

WITHDRAWN_SECONDS = 30.0
"""How long a withdrawn run may be graded for. Only its owner can see the result, and their next run waits."""

_REGRADE_PAUSE_SECONDS = 1
_logger = logging.getLogger(__name__)


class Regraded(NamedTuple):
    """What grading a run again did to it. A net score is None if the run had none."""

    id: str
    score_before: float | None
    score_after: float | None
    problem: str | None


class StoppedError(Exception):
    """The server is shutting down."""


def store_grade(connection: sa.Connection, run_id: str, log: list[dict[str, Any]], graded: Grade) -> None:
    """Mark a run as graded, with these figures in the place of any that it had."""
    figures = {"summary": graded.summary, "verdicts": graded.verdicts, "details": graded.details}
    this_run = runs.update().where(runs.c.id == run_id)
    connection.execute(this_run.values(log=log, touched=time.time(), status="graded", problem=None, **figures))
    connection.execute(resamples.delete().where(resamples.c.run == run_id))
    rows = [{"run": run_id, "env": env, "net_scores": stored} for env, stored in graded.resamples.items()]
    connection.execute(resamples.insert(), rows)


def _grade_and_store(
    engine: sa.Engine, run_id: str, process: GradingProcess, watch: Callable[[], None] | None = None
) -> None:
    """One try at a closed run. It raises `GradingError` for any failure that the run could be the cause of."""
    try:
        with engine.connect() as connection:
            run = find_run(connection, run_id, runs.c.log)
            log = run.log if run.log else log_of(connection, run)  # a hosted run has none until it is first graded
        graded = process.call(grade, run.name, log, watch=watch)
        with engine.begin() as connection:
            store_grade(connection, run_id, log, graded)
    except (GradingError, StoppedError, SetupError):
        raise
    except Exception as error:
        _logger.exception("cannot read or store the run %s", run_id)
        raise GradingError(SERVER_FAILED) from error


def _give_up(engine: sa.Engine, run_id: str, problem: str) -> None:
    """Refuse a run. One that was graded before keeps its figures."""
    status = sa.case((runs.c.summary.is_(None), "refused"), else_="graded")
    this_run = runs.update().where(runs.c.id == run_id)
    with engine.begin() as connection:
        connection.execute(this_run.values(touched=time.time(), status=status, problem=problem))


def _problem_of(error: GradingError) -> str:
    if error.is_final:
        return error.reason
    return f"{error.reason}, at the last of {MOST_TRIES} tries; if your actions cannot be why, tell the host"


def grade_turn(
    engine: sa.Engine, turn: Turn, process: GradingProcess, is_stopping: threading.Event | None = None
) -> None:
    """Try to grade a run that was taken from the queue. If that fails, it is refused or left for another try.

    Raises:
        SetupError: No process can be started. That try is not counted.
    """
    start = time.monotonic()

    def watch() -> None:
        if is_stopping and is_stopping.is_set():
            raise StoppedError
        with suppress(sa.exc.SQLAlchemyError):  # the database may be back by the time that there is a result
            hold(engine, turn)
            if time.monotonic() - start > WITHDRAWN_SECONDS and _is_withdrawn(engine, turn.run_id):
                raise GradingError("it was withdrawn before its grading had ended", is_final=True)

    try:
        if turn.number > MOST_TRIES:
            raise GradingError("the server went down while it was being graded")
        _grade_and_store(engine, turn.run_id, process, watch)
    except StoppedError:
        give_back(engine, turn)
    except SetupError:
        give_back(engine, turn)
        raise
    except GradingError as error:
        if is_stopping and is_stopping.is_set():  # a service manager signals the grading process too
            give_back(engine, turn)
            return
        _logger.warning("try %d at grading the run %s failed: %s", turn.number, turn.run_id, error.reason)
        if error.is_final or turn.number >= MOST_TRIES:
            _give_up(engine, turn.run_id, _problem_of(error))


def _is_withdrawn(engine: sa.Engine, run_id: str) -> bool:
    with engine.connect() as connection:
        return bool(find_run(connection, run_id).withdrawn)


def grade_next(engine: sa.Engine) -> bool:
    """Give the next run that is due one try, in a new process, and return whether there was one."""
    turn = take_turn(engine)
    if turn is None:
        return False
    with closing(GradingProcess()) as process:
        grade_turn(engine, turn, process)
    return True


def regrade(engine: sa.Engine) -> Iterator[Regraded]:
    """Grade every closed run again, oldest first, as the iterator is read."""
    closed = sa.select(runs.c.id).where(runs.c.status != "open").order_by(runs.c.started)
    with engine.connect() as connection:
        run_ids = connection.scalars(closed).all()
    with closing(GradingProcess()) as process:
        for run_id in run_ids:
            score_before = _stored_score(engine, run_id)
            problem = _regrade_run(engine, run_id, process)
            yield Regraded(run_id, score_before, _stored_score(engine, run_id), problem)


def _regrade_run(engine: sa.Engine, run_id: str, process: GradingProcess) -> str | None:
    """Give a run all its tries in a row. Return None, or else what went wrong."""
    for number in range(1, MOST_TRIES + 1):
        try:
            _grade_and_store(engine, run_id, process)
            break
        except GradingError as error:
            if error.is_final or number == MOST_TRIES:
                _give_up(engine, run_id, _problem_of(error))
                return error.reason
            time.sleep(_REGRADE_PAUSE_SECONDS)
    return None


def outdated_runs(engine: sa.Engine) -> list[str]:
    """The ids of the runs that an earlier release graded, newest first."""
    query = sa.select(runs.c.id).where(IS_OUTDATED).order_by(runs.c.started.desc())
    with engine.connect() as connection:
        return list(connection.scalars(query))


def regrade_if_outdated(engine: sa.Engine, run_id: str, process: GradingProcess, watch: Callable[[], None]) -> None:
    """Give one try to a run from `outdated_runs`, unless another grader has been quicker."""
    with engine.connect() as connection:
        is_outdated = connection.scalar(sa.select(IS_OUTDATED).where(runs.c.id == run_id))
    if not is_outdated:
        return
    before = _stored_score(engine, run_id)
    _grade_and_store(engine, run_id, process, watch)
    after = _stored_score(engine, run_id)
    if after != before:
        _logger.warning("regrading changed the net score of the run %s from %s to %s", run_id, before, after)


def _stored_score(engine: sa.Engine, run_id: str) -> float | None:
    with engine.connect() as connection:
        summary = find_run(connection, run_id).summary
    return float(summary["metrics"][ALL]["net_score"]) if summary else None


def _missing_baselines(engine: sa.Engine, suite: Suite) -> list[str]:
    """The names of the baselines that have yet to be played on a suite."""
    built_in_names = sa.select(runs.c.name).where(runs.c.owner == BUILT_IN, runs.c.suite == suite.id)
    with engine.connect() as connection:
        present = connection.scalars(built_in_names).all()
    return [name for name in baselines_of(suite) if name not in present]


def baselines_of(suite: Suite) -> list[str]:
    """The names of the baselines that a host plays on a suite."""
    has_pressure = any(share.env_args.get("pressure") for share in suite.shares())
    return baselines_for(suite.episodes, pressure=has_pressure)


def add_next_baseline(engine: sa.Engine, suite: Suite, call: Callable[..., Any] = operator.call) -> bool:
    """Play and grade one baseline that the suite's board still lacks, and return whether there was one.

    `call` calls a function with its arguments, and may do so in another process.
    """
    missing = _missing_baselines(engine, suite)
    if not missing:
        return False

    name = missing[0]
    log = call(_play_baseline, name, suite)
    graded = call(grade, name, log)
    run_id = hashlib.sha256(f"{suite.id}/{name}".encode()).hexdigest()[:16]  # the same for every worker
    now = time.time()
    insert = runs.insert().values(
        id=run_id,
        owner=BUILT_IN,
        name=name,
        suite=suite.id,
        tier="replayed",
        status="graded",
        declared=Declaration(scaffold="built-in baseline", trained=False).model_dump(),
        by_host=True,
        started=now,
        touched=now,
    )
    with suppress(sa.exc.IntegrityError), engine.begin() as connection:  # another worker may have been quicker
        connection.execute(insert)
        store_grade(connection, run_id, log, graded)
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
