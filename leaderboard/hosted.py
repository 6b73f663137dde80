"""A hosted run from its start to its close. `hosted_play` serves its episodes."""

import time
from typing import Any

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.evaluation.running.suites import Suite, suite_named
from abstain_gym.leaderboard.accounts import Account
from abstain_gym.leaderboard.database import LIGHT_COLUMNS, episodes, runs, steps
from abstain_gym.leaderboard.protocol import NewRun, RefusalError, with_arguments
from abstain_gym.leaderboard.runs import DAY, Run, find_run, lock_owner, own_run, same_entry, start_run
from abstain_gym.leaderboard.step_writer import END_EPISODE

# An open run is abandoned after either of these, and the grader closes it.
LONGEST_IDLE = DAY
LONGEST_OPEN = 7 * DAY
CLOSED = "the run is closed"
NO_SUCH_EPISODE = "the run has no such episode"


class HostedRuns:
    """Starts, continues and closes hosted runs."""

    def __init__(self, engine: sa.Engine, quota: int) -> None:
        self._engine = engine
        self._quota = quota

    def start(self, account: Account, new: NewRun, agent: str | None = None) -> dict[str, Any]:
        """Start a run on fresh secret tasks, or go on with the entry's unfinished one, so that a retry is safe.

        Args:
            account: The caller.
            new: The entry, and what is declared of its agent.
            agent: The client's fingerprint of the agent. A run that has one goes on only with the same.

        Returns:
            The JSON of the route's answer.
        """
        if new.suite is None:
            raise InputError("suite: name one")
        suite = suite_named(new.suite)
        tasks = suite.secret_tasks()  # slow, so it is done before any lock is held
        with self._engine.begin() as connection:
            lock_owner(connection, account.owner)
            run = _unfinished_run(connection, account, new, suite, agent)
            is_continued = run is not None
            if run is None:
                run = self._new_run(connection, account, new, suite, tasks)
            now = time.time()
            connection.execute(_update_if_open(run.id).values(touched=now, agent=agent))
            ended_numbers = sa.select(episodes.c.number).where(episodes.c.run == run.id)
            if run.status == "open":
                ended_numbers = ended_numbers.where(episodes.c.ended)
            ended = sorted(connection.scalars(ended_numbers))
        return {
            "id": run.id,
            "suite": suite.id,
            "episodes": len(tasks),
            "ended": ended,
            "status": run.status,
            "continued": is_continued,
            "idle_seconds": LONGEST_IDLE,
            "seconds_left": max(0, int(run.started + LONGEST_OPEN - now)),
        }

    def _new_run(self, connection: sa.Connection, account: Account, new: NewRun, suite: Suite, tasks: list[str]) -> Run:
        of_this_entry = same_entry(account.owner, new.name, suite.id, "hosted")
        earlier = sa.exists().where(of_this_entry, ~runs.c.withdrawn, ~runs.c.provisional)
        columns = {"status": "open", "provisional": connection.scalar(sa.select(earlier))}
        run_id = start_run(connection, account, new, suite, "hosted", self._quota, **columns)
        rows = [{"run": run_id, "number": number, "task": task} for number, task in enumerate(tasks)]
        connection.execute(episodes.insert(), rows)
        return find_run(connection, run_id)

    def give_up(self, account: Account, run_id: str, number: int) -> None:
        """End an episode where it stands. With no report, it is a timeout."""
        with self._engine.begin() as connection:
            own_run(connection, run_id, account)
            if not connection.execute(_update_if_open(run_id).values(touched=time.time())).rowcount:
                raise RefusalError(409, CLOSED)
            if not connection.execute(END_EPISODE, {"run_id": run_id, "episode": number}).rowcount:
                raise RefusalError(404, NO_SUCH_EPISODE)

    def close(self, account: Account, run_id: str, tokens: int | None) -> None:
        """Queue an open run for grading, and add `tokens` to what it declares. A closed run is left as it is."""
        with self._engine.begin() as connection:
            declared = own_run(connection, run_id, account).declared
            if tokens is not None:
                declared = declared | {"tokens": tokens}
            handed_in = {"status": "queued", "declared": declared, "provisional": False, "grade_awaited": True}
            connection.execute(_update_if_open(run_id).values(handed_in))


def note_grade_fetched(engine: sa.Engine, run: Run) -> None:
    """Note that a run's owner is being told its status. After its grade, the same request starts a new run."""
    if run.grade_awaited and run.status in ("graded", "refused"):
        with engine.begin() as connection:
            connection.execute(runs.update().where(runs.c.id == run.id).values(grade_awaited=False))


def _update_if_open(run_id: str) -> sa.Update:
    return runs.update().where(runs.c.id == run_id, runs.c.status == "open")


def _unfinished_run(connection: sa.Connection, account: Account, new: NewRun, suite: Suite, agent: str | None) -> Run:
    """The entry's latest run if it is open, or if this agent closed it and never fetched the grade. Or else None."""
    of_this_entry = same_entry(account.owner, new.name, suite.id, "hosted")
    open_or_latest = ((runs.c.status == "open").desc(), runs.c.started.desc())
    run = connection.execute(sa.select(*LIGHT_COLUMNS).where(of_this_entry).order_by(*open_or_latest).limit(1)).first()
    if run is None:
        return None
    # Closing a run adds its tokens to what it declares.
    declares_the_same = all(run.declared.get(key) == value for key, value in new.declared().items() if key != "tokens")
    if run.status != "open":
        is_same_agent = agent is not None and run.agent == agent and declares_the_same
        return run if is_same_agent and run.grade_awaited and not run.withdrawn else None
    if not declares_the_same or run.agent not in (None, agent):
        raise RefusalError(
            409,
            f"the run {run.id} under this name is open, and declares another agent; "
            "go on with the agent and the settings that began it, or choose another name",
        )
    return run


def log_of(connection: sa.Connection, run: Run) -> list[dict[str, Any]]:
    """A closed run's episodes, as lines of a run file. One with no report is a timeout."""
    tasks = connection.scalars(sa.select(episodes.c.task).where(episodes.c.run == run.id).order_by(episodes.c.number))
    suite = suite_named(run.suite)
    log = []
    for task in tasks:
        env_args = suite.secret_share(task).replay_args()
        log.append(with_arguments({"task": task, "actions": [], "confidences": []}, env_args))
    for step in connection.execute(steps.select().where(steps.c.run == run.id).order_by(steps.c.position)):
        line = log[step.number]
        line["actions"].append(step.action)
        line["confidences"].append(step.confidence)
    return log
