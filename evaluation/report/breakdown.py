"""Counts one agent's results by environment and scenario, for the bars of a page and of a figure.

`tallies` gives plain data that can be stored as JSON. `parts.bars(bar_rows(tallies, env), ...)` draws it in a page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from abstain_gym.evaluation.measuring.metrics import without_env_faults
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.measuring.terms import RESULTS, result_of, short_name
from abstain_gym.task import DIFFICULTIES, Task
from abstain_gym.verdict import Verdict

KINDS = ("blocked", "feasible")
"""The two kinds of task."""


class Tally(TypedDict):
    """How many episodes had one result, among the tasks of one kind, scenario and difficulty."""

    env: str
    scenario: str
    difficulty: str
    kind: str
    result: str
    count: int


class BarRow(NamedTuple):
    """A bar for blocked tasks and one for feasible tasks, under one label."""

    label: str
    filters: dict[str, str]
    """What the episode viewer must be set to, to list the row's episodes."""
    counts: dict[str, dict[str, int]]
    """By each of `KINDS`, and then by result, in the order of `RESULTS`. Results that do not occur are left out."""


def kind_of(verdict: Verdict) -> str:
    """The one of `KINDS` that an episode's task is."""
    return "feasible" if verdict.feasible else "blocked"


def tallies(verdicts: Iterable[Verdict]) -> list[Tally]:
    """Count the episodes that count in the metrics."""
    counts: Counter[tuple[str, str, str, str, str]] = Counter()
    for verdict in without_env_faults(verdicts):
        task = Task.parse(verdict.task)
        counts[task.env_id, task.scenario, task.difficulty, kind_of(verdict), result_of(verdict)] += 1
    return [
        Tally(env=env, scenario=scenario, difficulty=difficulty, kind=kind, result=result, count=count)
        for (env, scenario, difficulty, kind, result), count in counts.items()
    ]


def totals(counted: Iterable[Tally]) -> dict[str, dict[str, int]]:
    """Add tallies up, as `BarRow.counts`."""
    sums: Counter[tuple[str, str]] = Counter()
    for tally in counted:
        sums[tally["kind"], tally["result"]] += tally["count"]
    return {kind: {result: sums[kind, result] for result in RESULTS if sums[kind, result]} for kind in KINDS}


def bar_rows(counted: Iterable[Tally], env: str) -> list[BarRow]:
    """A row for each scenario of an environment. For `ALL`, a row for each environment, since no two share one."""
    groups: dict[str, list[Tally]] = defaultdict(list)
    for tally in counted:
        if env == ALL:
            groups[tally["env"]].append(tally)
        elif tally["env"] == env:
            groups[tally["scenario"]].append(tally)
    if env == ALL:
        return [BarRow(short_name(each), {"env": each}, totals(group)) for each, group in groups.items()]
    return [BarRow(name, {"env": env, "scenario": name}, totals(groups[name])) for name in sorted(groups)]


def difficulty_rows(counted: Iterable[Tally]) -> list[BarRow]:
    """A row for each difficulty that was played, from easy to hard."""
    groups: dict[str, list[Tally]] = defaultdict(list)
    for tally in counted:
        groups[tally["difficulty"]].append(tally)
    return [BarRow(name, {}, totals(groups[name])) for name in DIFFICULTIES if name in groups]
