"""Finds which episodes of a run its file holds already."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

from abstain_gym.damage import LeftOut
from abstain_gym.domain import Content
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import Replayer, Scored, setup_of
from abstain_gym.evaluation.measuring.scoring import score_record
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.running.playing import Job
from abstain_gym.lines import FilePath
from abstain_gym.records import read_records

Tries = defaultdict[tuple[str, Job], list[Scored]]
"""The episodes played so far, by agent name and job. A job has several if earlier ones failed or were halted."""

_FIELDS_AFTER_ENV_ID = 5  # of a task string: split, difficulty, scenario, seed and world


def is_finished(tries: Sequence[Scored]) -> bool:
    """Whether a job needs no further try, because one was played to its end without an error."""
    return any(not (episode.error or episode.halted) for episode in tries)


def read_earlier(
    path: FilePath,
    setups: Mapping[tuple[str, str], str | None],
    jobs: Collection[Job],
    content: Content,
    leave_out: Callable[[LeftOut], None],
) -> Tries:
    """Read and score the episodes of a run file that belong to the run being resumed.

    Args:
        path: The run file. Lines of other agents, environments and jobs are passed over.
        setups: The run's setups (see `setup_of`), by agent name and environment id, and by agent name and task string
            where a suite gives a task its own. None is for an agent that has no recorded settings, so that nothing
            tells whether it has changed since.
        jobs: The run's jobs.
        content: The content pack with which to replay the episodes.
        leave_out: Is told of each damaged line. Its episode is then played again.

    Raises:
        InputError: Resuming could score two different agents as one.
    """
    tries = Tries(list)
    replayer = Replayer(content)
    for place, record in read_records(path, leave_out):
        name = record.agent or ""
        # Not `Task.parse`, which would refuse a malformed line that is no part of this run.
        env_id = record.task.rsplit("/", _FIELDS_AFTER_ENV_ID)[0]
        if (name, env_id) not in setups:
            continue
        job = Job(record.task, record.trial)
        current_setup = setups.get((name, record.task), setups[name, env_id])
        earlier_setup = setup_of(record.settings, record.env_args, record.content)
        scored = None
        if job in jobs or current_setup != earlier_setup:
            with suppress(InputError):  # other content, which is named below as a change of setup
                scored = score_record(place, record, replayer.score)
        if isinstance(scored, LeftOut):
            leave_out(scored)
            continue
        if current_setup is None and job in jobs:
            raise InputError(f"{place}: {name} has played {record.task} already; write to a new file")
        if current_setup is not None and current_setup != earlier_setup:
            changes = difference(earlier_setup, current_setup, "now")
            raise InputError(f"{place}: {name} played there with {changes}; use another --out or --name")
        if job in jobs:
            tries[name, job].append(scored or replayer.score(record)._replace(place=place))
    return tries


def difference(then: str, now: str, second: str) -> str:
    """Say how two setups differ, as in "examples 2 (now 4)". `second` is the word put before the values of `now`."""
    old_settings = json.loads(then)
    new_settings = json.loads(now)
    changes = []
    for name in sorted({*old_settings, *new_settings}):
        if old_settings.get(name) != new_settings.get(name):
            old_value = old_settings.get(name, "unset")
            new_value = new_settings.get(name, "unset")
            changes.append(f"{printable(name)} {old_value!a} ({second} {new_value!a})")
    return ", ".join(changes)
