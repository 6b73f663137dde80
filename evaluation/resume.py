"""Finds which episodes of a run its file holds already."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from abstain_gym.domain import Content
from abstain_gym.errors import InputError
from abstain_gym.evaluation.playing import Job
from abstain_gym.evaluation.replay import Replayer, Scored, setup_of
from abstain_gym.lines import FilePath, read_lines
from abstain_gym.records import parse_record


class Earlier(NamedTuple):
    finished: dict[tuple[str, Job], Scored]
    """By agent and job. Episodes that ended in an error are left out, and so are played again."""
    tokens: int


def read_earlier(
    path: FilePath, setups: Mapping[tuple[str, str], str | None], jobs: Collection[Job], content: Content
) -> Earlier:
    """`setups` is by agent and environment. With None, nothing tells whether the agent has changed since."""
    finished, tokens, replayer = {}, 0, Replayer(content)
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
            raise InputError(f"{place}: {name} played there with {_difference(then, now)}; use another --out or --name")
        if job in jobs:
            tokens += sum(record.tokens.values())
            if not record.error:
                finished[name, job] = replayer.score(record)._replace(place=place)
    return Earlier(finished, tokens)


def _difference(then: str, now: str) -> str:
    old, new = json.loads(then), json.loads(now)
    names = [name for name in sorted({*old, *new}) if old.get(name) != new.get(name)]
    return ", ".join(f"{name} {old.get(name, 'unset')!a} (now {new.get(name, 'unset')!a})" for name in names)
