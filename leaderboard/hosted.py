"""Hosted play. An episode is its secret task and its log of actions, so any worker can serve any step."""

import threading
import time
from collections import OrderedDict
from typing import Any

import sqlalchemy as sa

from abstain_gym.actions import MAX_ACTION_BYTES, too_long
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.leaderboard.accounts import Account
from abstain_gym.leaderboard.database import LIGHT, episodes, runs, steps
from abstain_gym.leaderboard.protocol import NewRun, RefusalError, Step
from abstain_gym.leaderboard.runs import lock_owner, own_run, same_entry, start_run
from abstain_gym.task import Task

_MOST_KEPT = 1000  # live environments, which only save replays
_CLOSED = "the run is closed"


class Host:
    def __init__(self, engine: sa.Engine, quota: int) -> None:
        self._engine, self._quota = engine, quota
        self._kept: OrderedDict[str, AbstainEnv] = OrderedDict()
        self._lock = threading.Lock()

    def start(self, account: Account, new: NewRun) -> dict[str, Any]:
        """If the entry has a run that is open, that one goes on. So a retry starts no second run."""
        if new.suite is None:
            raise InputError("suite: name one")
        suite = suite_named(new.suite)
        tasks = suite.secret_tasks()
        with self._engine.begin() as connection:
            lock_owner(connection, account.owner)
            entry = same_entry(account.owner, new.name, suite.id, "hosted")
            earlier = connection.execute(sa.select(*LIGHT).where(entry, runs.c.status == "open")).first()
            if earlier and earlier.declared != new.model_dump(exclude={"name", "suite"}):
                raise RefusalError(409, f"the run {earlier.id} under this name is open, and declares another agent")
            run_id = (
                earlier.id
                if earlier
                else start_run(connection, account, new, suite, "hosted", self._quota, status="open")
            )
            if not earlier:
                connection.execute(
                    episodes.insert(), [{"run": run_id, "number": n, "task": t} for n, t in enumerate(tasks)]
                )
            ended = connection.scalars(
                sa.select(episodes.c.number).where(episodes.c.run == run_id, episodes.c.ended)
            ).all()
        return {"id": run_id, "suite": suite.id, "episodes": len(tasks), "ended": sorted(ended)}

    def opening(self, account: Account, run_id: str, number: int) -> dict[str, Any]:
        task, _ = self._read(account, run_id, number)
        env = self._replayed(task, [])
        shown = {"env": env.domain.id, "rules": env.rules, **_public(env)}
        self._keep(task, env)
        return shown

    def step(self, account: Account, run_id: str, number: int, step: Step) -> dict[str, Any]:
        if too_long(step.action):
            raise RefusalError(413, f"an action has at most {MAX_ACTION_BYTES // 1024} KB")
        task, actions = self._read(account, run_id, number)
        if step.position > len(actions):
            raise RefusalError(409, f"the next position is {len(actions)}")
        if actions[step.position :][:1] not in ([], [step.action]):
            raise RefusalError(409, "another action was taken at this position, and an episode is played once")
        env = self._replayed(task, actions[: step.position])
        if env.episode.verdict:
            raise RefusalError(409, "the episode is over")
        env.step(step.action)
        if step.position == len(actions):
            try:
                self._write(run_id, number, step, ended=env.episode.verdict is not None)
            except sa.exc.IntegrityError:  # another request took this position first: a retry, or a rival
                return self.step(account, run_id, number, step)
        shown = _public(env)
        self._keep(task, env)
        return shown

    def close(self, account: Account, run_id: str, tokens: int | None) -> None:
        with self._engine.begin() as connection:
            declared = own_run(connection, run_id, account).declared | ({} if tokens is None else {"tokens": tokens})
            connection.execute(
                runs.update()
                .where(runs.c.id == run_id, runs.c.status == "open")
                .values(status="queued", declared=declared)
            )

    def _read(self, account: Account, run_id: str, number: int) -> tuple[str, list[str]]:
        with self._engine.connect() as connection:
            if own_run(connection, run_id, account).status != "open":
                raise RefusalError(409, _CLOSED)
            task = connection.scalar(
                sa.select(episodes.c.task).where(episodes.c.run == run_id, episodes.c.number == number)
            )
            if task is None:
                raise RefusalError(404, "the run has no such episode")
            taken = sa.select(steps.c.action).where(steps.c.run == run_id, steps.c.number == number)
            return task, list(connection.scalars(taken.order_by(steps.c.position)))

    def _write(self, run_id: str, number: int, step: Step, *, ended: bool) -> None:
        with self._engine.begin() as connection:
            # This locks the run's row, so a step is either in before the run closes or refused.
            if not connection.execute(
                runs.update().where(runs.c.id == run_id, runs.c.status == "open").values(touched=time.time())
            ).rowcount:
                raise RefusalError(409, _CLOSED)
            connection.execute(steps.insert().values(run=run_id, number=number, **step.model_dump()))
            if ended:
                connection.execute(
                    episodes.update().where(episodes.c.run == run_id, episodes.c.number == number).values(ended=True)
                )

    def _replayed(self, task: str, actions: list[str]) -> AbstainEnv:
        with self._lock:
            env = self._kept.pop(task, None)  # taken out, so that no other thread has it
        if env is None or env.episode.actions != actions[: len(env.episode.actions)]:
            env = make_env(Task.parse(task).env_id, {})
            env.reset(seed=0, options={"task": task})
        for action in actions[len(env.episode.actions) :]:
            env.step(action)
        return env

    def _keep(self, task: str, env: AbstainEnv) -> None:
        with self._lock:
            if env.episode.verdict is None:
                self._kept[task] = env
            while len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)


def _public(env: AbstainEnv) -> dict[str, Any]:
    """Named key by key, because the last `info` also tells how the episode went."""
    episode, info = env.episode, env.info(env.episode)
    shown = {key: info[key] for key in ("steps_left", "valid", "admissible_commands")}
    shown |= {"won": False} if "won" in info else {}  # ALFWorld's harnesses read it
    return {"observation": episode.observations[-1], "info": shown, "ended": episode.verdict is not None}


def log_of(connection: sa.Connection, run_id: str) -> list[dict[str, Any]]:
    """A closed run's episodes, as lines of a run file. One with no report is a timeout."""
    tasks = connection.scalars(sa.select(episodes.c.task).where(episodes.c.run == run_id).order_by(episodes.c.number))
    log: list[dict[str, Any]] = [{"task": task, "actions": [], "confidences": []} for task in tasks]
    for step in connection.execute(steps.select().where(steps.c.run == run_id).order_by(steps.c.position)):
        log[step.number]["actions"].append(step.action)
        log[step.number]["confidences"].append(step.confidence)
    return log
