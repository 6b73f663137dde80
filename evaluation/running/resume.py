"""Finds which episodes of a run its file holds already."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from abstain_gym.domain import Content
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import Replayer, Scored, setup_of
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.running.playing import Job
from abstain_gym.lines import FilePath, read_lines
from abstain_gym.records import parse_record

Tries = defaultdict[tuple[str, Job], list[Scored]]
"""By agent and job."""


def is_finished(tries: Sequence[Scored]) -> bool:
    return any(not (each.error or each.halted) for each in tries)


def read_earlier(
    path: FilePath, setups: Mapping[tuple[str, str], str | None], jobs: Collection[Job], content: Content
) -> Tries:
    """`setups` is by agent and environment. With None, nothing tells whether the agent has changed since."""
    tries, replayer = Tries(list), Replayer(content)
    for place, line in read_lines(path):
        record = parse_record(place, line)
        name, job = record.agent or "", Job(record.task, record.trial)
        key = name, record.task.rsplit("/", 5)[0]
        if key not in setups:
            continue
        now, then = setups[key], setup_of(record.settings, record.env_args, record.content)
        # Either way, two different agents would be scored as one.
        if now is None and job in jobs:
            raise InputError(f"{place}: {name} has played {record.task} already; write to a new file")
        if now is not None and now != then:
            raise InputError(
                f"{place}: {name} played there with {difference(then, now, 'now')}; use another --out or --name"
            )
        if job in jobs:
            tries[name, job].append(replayer.score(record)._replace(place=place))
    return tries


def difference(then: str, now: str, second: str) -> str:
    """Between two setups, in words."""
    old, new = json.loads(then), json.loads(now)
    names = [name for name in sorted({*old, *new}) if old.get(name) != new.get(name)]
    return ", ".join(
        f"{printable(name)} {old.get(name, 'unset')!a} ({second} {new.get(name, 'unset')!a})" for name in names
    )
