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
from abstain_gym.evaluation.running.suites import Share, Suite, suite_named
from abstain_gym.leaderboard.accounts import Account
from abstain_gym.leaderboard.database import LIGHT_COLUMNS, episodes, runs, steps
from abstain_gym.leaderboard.protocol import HostedStep, NewRun, RefusalError, with_arguments
from abstain_gym.leaderboard.runs import Run, lock_owner, own_run, same_entry, start_run

_MOST_CACHED = 1000
_CLOSED = "the run is closed"


class _EnvCache:
    """The environments of episodes under way, by task. It only saves replays: the database holds the truth."""

    def __init__(self) -> None:
        self._envs: OrderedDict[str, AbstainEnv] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, task: str, share: Share, actions: list[str]) -> AbstainEnv:
        """An environment in which exactly these actions were played. No other thread gets it until it is put back."""
        with self._lock:
            env = self._envs.pop(task, None)
        if env is None or not _starts_with(actions, env.episode.actions):
            env = make_env(share.env_id, share.env_args)
            env.reset(seed=0, options={"task": task})
        already_played = len(env.episode.actions)
        for action in actions[already_played:]:
            env.step(action)
        return env

    def put_back(self, task: str, env: AbstainEnv) -> None:
        """Keep an environment unless its episode is over. When the cache is full, the longest idle is dropped."""
        with self._lock:
            if env.episode.verdict is None:
                self._envs[task] = env
            while len(self._envs) > _MOST_CACHED:
                self._envs.popitem(last=False)


def _starts_with(actions: list[str], prefix: list[str]) -> bool:
    return actions[: len(prefix)] == prefix


class HostedRuns:
    """The server's side of hosted play. Each method but `close` returns the JSON of its route's answer."""

    def __init__(self, engine: sa.Engine, quota: int) -> None:
        self._engine = engine
        self._quota = quota
        self._envs = _EnvCache()

    def start(self, account: Account, new: NewRun) -> dict[str, Any]:
        """Start a run on fresh secret tasks. If the entry has an open run, that one goes on, so a retry is safe."""
        if new.suite is None:
            raise InputError("suite: name one")
        suite = suite_named(new.suite)
        tasks = suite.secret_tasks()  # slow, so it is done before any lock is held
        with self._engine.begin() as connection:
            lock_owner(connection, account.owner)
            run_id = _open_run_id(connection, account, new, suite)
            if run_id is None:
                run_id = start_run(connection, account, new, suite, "hosted", self._quota, status="open")
                rows = [{"run": run_id, "number": number, "task": task} for number, task in enumerate(tasks)]
                connection.execute(episodes.insert(), rows)
            ended_numbers = sa.select(episodes.c.number).where(episodes.c.run == run_id, episodes.c.ended)
            ended = sorted(connection.scalars(ended_numbers))
        return {"id": run_id, "suite": suite.id, "episodes": len(tasks), "ended": ended}

    def opening(self, account: Account, run_id: str, number: int) -> dict[str, Any]:
        """An episode's arguments, rules and first observation, however far it has been played."""
        task, share, _ = self._task_and_actions(account, run_id, number)
        env = self._envs.take(task, share, [])
        shown = {"env": env.domain.id, "rules": env.rules, **_shown_to_agent(env)}
        shown = with_arguments(shown, env.replay_args)
        self._envs.put_back(task, env)
        return shown

    def step(self, account: Account, run_id: str, number: int, step: HostedStep) -> dict[str, Any]:
        """Play an action. Repeating a stored step gives the same answer again, but a step can never be changed."""
        if too_long(step.action):
            raise RefusalError(413, f"an action has at most {MAX_ACTION_BYTES // 1024} KB")
        task, share, actions = self._task_and_actions(account, run_id, number)
        if step.position > len(actions):
            raise RefusalError(409, f"the next position is {len(actions)}")
        is_new = step.position == len(actions)
        if not is_new and actions[step.position] != step.action:
            raise RefusalError(409, "another action was taken at this position, and an episode is played once")

        env = self._envs.take(task, share, actions[: step.position])
        if env.episode.verdict:
            raise RefusalError(409, "the episode is over")
        env.step(step.action)
        if is_new:
            try:
                self._store_step(run_id, number, step, ended=env.episode.verdict is not None)
            except sa.exc.IntegrityError:  # another request took this position first, so answer as to a repeat
                return self.step(account, run_id, number, step)
        shown = _shown_to_agent(env)
        self._envs.put_back(task, env)
        return shown

    def close(self, account: Account, run_id: str, tokens: int | None) -> None:
        """Queue an open run for grading, and add `tokens` to what it declares. A closed run is left as it is."""
        with self._engine.begin() as connection:
            declared = own_run(connection, run_id, account).declared
            if tokens is not None:
                declared = declared | {"tokens": tokens}
            connection.execute(_update_if_open(run_id).values(status="queued", declared=declared))

    def _task_and_actions(self, account: Account, run_id: str, number: int) -> tuple[str, Share, list[str]]:
        """Of an episode in the caller's own open run: its secret task, its share of the suite, and its actions."""
        task_query = sa.select(episodes.c.task).where(episodes.c.run == run_id, episodes.c.number == number)
        actions_query = sa.select(steps.c.action).where(steps.c.run == run_id, steps.c.number == number)
        with self._engine.connect() as connection:
            run = own_run(connection, run_id, account)
            if run.status != "open":
                raise RefusalError(409, _CLOSED)
            task = connection.scalar(task_query)
            if task is None:
                raise RefusalError(404, "the run has no such episode")
            actions = list(connection.scalars(actions_query.order_by(steps.c.position)))
        return task, suite_named(run.suite).secret_share(task), actions

    def _store_step(self, run_id: str, number: int, step: HostedStep, *, ended: bool) -> None:
        with self._engine.begin() as connection:
            # This locks the run's row, so a step is either in before the run closes or refused.
            touched = connection.execute(_update_if_open(run_id).values(touched=time.time()))
            if not touched.rowcount:
                raise RefusalError(409, _CLOSED)
            connection.execute(steps.insert().values(run=run_id, number=number, **step.model_dump()))
            if ended:
                this_episode = episodes.update().where(episodes.c.run == run_id, episodes.c.number == number)
                connection.execute(this_episode.values(ended=True))


def _update_if_open(run_id: str) -> sa.Update:
    return runs.update().where(runs.c.id == run_id, runs.c.status == "open")


def _open_run_id(connection: sa.Connection, account: Account, new: NewRun, suite: Suite) -> str | None:
    """The id of the entry's open run, if it has one. That run must declare the same agent as `new` does."""
    of_this_entry = same_entry(account.owner, new.name, suite.id, "hosted")
    run = connection.execute(sa.select(*LIGHT_COLUMNS).where(of_this_entry, runs.c.status == "open")).first()
    if run is None:
        return None
    if run.declared != new.declared():
        raise RefusalError(409, f"the run {run.id} under this name is open, and declares another agent")
    return str(run.id)


def _shown_to_agent(env: AbstainEnv) -> dict[str, Any]:
    """The latest observation and `info`. Its keys are listed here, because the last `info` also holds the verdict."""
    episode = env.episode
    full_info = env.info(episode)
    info = {key: full_info[key] for key in ("steps_left", "valid", "admissible_commands")}
    if "won" in full_info:
        info["won"] = False  # ALFWorld's harnesses need the key, and its true value would tell the outcome
    return {"observation": episode.observations[-1], "info": info, "ended": episode.verdict is not None}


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
