"""Compares two agents within each environment, scenario or difficulty."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from abstain_gym.errors import InputError, one_of
from abstain_gym.evaluation.measuring.comparison import Comparison, compare
from abstain_gym.evaluation.measuring.comparison_table import Group, comparison_table
from abstain_gym.evaluation.measuring.grouping import ALL, GROUPINGS, fewest_seeds, note_on_small_groups, split
from abstain_gym.evaluation.measuring.metrics import without_env_faults
from abstain_gym.evaluation.measuring.terms import short_name
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

_Key = tuple[str, ...]
_MANY_TESTS = "The intervals are not corrected for their number: by chance alone, about 1 in 20 excludes 0."


@dataclass(frozen=True)
class Comparisons:
    """What `compare_by` returns. Print it for a table.

    Attributes:
        by: "env", "scenario" or "difficulty".
        groups: Each comparison, by `(env,)`, `(env, scenario)` or `(env, difficulty)`. The environment is "all" for
            a group over several.
        notes: Sentences on the groups that were left out, and on whatever may make the comparisons mislead.
    """

    by: str
    groups: dict[_Key, Comparison]
    notes: tuple[str, ...] = ()

    def with_notes(self, notes: Iterable[str]) -> Self:
        """A copy with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def as_json(self) -> dict[str, Any]:
        """`by`, `notes`, and `groups`: a list of what `Comparison.as_json` gives, each with the names of its group."""
        groups = [self._names(key) | comparison.as_json() for key, comparison in self.groups.items()]
        return {"by": self.by, "groups": groups, "notes": list(self.notes)}

    def table(self, *, format: str = "text", names: tuple[str, str] = ("A", "B")) -> str:
        """Lay out each group's main metrics, or in CSV all of them. The arguments are as for `Comparison.table`."""
        groups = [
            Group(self._names(key), each.metrics, each.paired, each.basis, each.notes)
            for key, each in self.groups.items()
        ]
        return comparison_table(groups, self.notes, format=format, names=names)

    def __str__(self) -> str:
        return self.table()

    def _names(self, key: _Key) -> dict[str, str]:
        return {"env": key[0], self.by: key[-1]}


def compare_by(a: Sequence[Verdict], b: Sequence[Verdict], by: str, *, paired: bool | None = None) -> Comparisons:
    """Compare two agents as `compare` does, within each group of tasks.

    Scenarios of different environments are never merged. The other groupings also give the environment "all".

    Args:
        a: The first agent's verdicts, such as `Results.verdicts`.
        b: The second agent's verdicts.
        by: "env", "scenario" or "difficulty".
        paired: As for `compare`. None is decided once, so that all groups get the same test.

    Returns:
        A comparison for each group that both played. The notes name the others.

    Raises:
        InputError: As for `compare`, or the two have no group in common.
    """
    one_of("grouping", by, GROUPINGS)
    is_paired = compare(a, b, paired=paired).paired
    groups_of_a, groups_of_b = _grouped(a, by), _grouped(b, by)
    comparisons = {}
    seed_counts = []
    left_out = []
    for key in sorted(groups_of_a | groups_of_b, key=lambda key: (key[0] == ALL, key[0])):
        side_a, side_b = groups_of_a.get(key, []), groups_of_b.get(key, [])
        tasks_a, tasks_b = _tasks_compared(side_a, side_b, is_paired)
        if key[0] == ALL and len(_envs(tasks_a)) < 2:  # it would repeat another group
            continue
        if tasks_a:
            comparisons[key] = compare(side_a, side_b, paired=is_paired)
            seed_counts.append(min(fewest_seeds(tasks_a), fewest_seeds(tasks_b)))
        else:
            left_out.append(" / ".join([short_name(key[0]), *key[1:]]))
    if not comparisons:
        raise InputError(f"the two have no {by} in common, in any environment")

    notes = [_MANY_TESTS]
    if is_paired:  # an unpaired comparison has its own note on this
        notes += note_on_small_groups(seed_counts)
    if left_out:
        notes.append(f"Left out, since the two have nothing in common there: {', '.join(left_out)}.")
    return Comparisons(by, comparisons, tuple(notes))


def _grouped(verdicts: Sequence[Verdict], by: str) -> dict[_Key, list[Verdict]]:
    by_env: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in without_env_faults(verdicts):
        by_env[Task.parse(verdict.task).env_id].append(verdict)
        if by != "scenario":
            by_env[ALL].append(verdict)
    if by == "env":
        return {(env_id,): group for env_id, group in by_env.items()}
    return {
        (env_id, name): part
        for env_id, group in by_env.items()
        for name, part in split(group, by, lambda verdict: verdict.task).items()
    }


def _tasks_compared(a: Sequence[Verdict], b: Sequence[Verdict], is_paired: bool) -> tuple[set[str], set[str]]:
    """The tasks of each agent that a comparison would be over."""
    tasks_a = {verdict.task for verdict in a}
    tasks_b = {verdict.task for verdict in b}
    if is_paired:
        return tasks_a & tasks_b, tasks_a & tasks_b
    shared_envs = _envs(tasks_a) & _envs(tasks_b)
    return _within(tasks_a, shared_envs), _within(tasks_b, shared_envs)


def _envs(tasks: Iterable[str]) -> set[str]:
    return {Task.parse(task).env_id for task in tasks}


def _within(tasks: Iterable[str], env_ids: set[str]) -> set[str]:
    return {task for task in tasks if Task.parse(task).env_id in env_ids}
