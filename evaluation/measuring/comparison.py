"""Differences between two agents: paired on the tasks that both played, or unpaired on different tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.bootstrap import Difference as Difference
from abstain_gym.evaluation.measuring.bootstrap import Floats, Observation, Resampled, interval
from abstain_gym.evaluation.measuring.comparison_table import Group, comparison_table
from abstain_gym.evaluation.measuring.grouping import FEW_SEEDS
from abstain_gym.evaluation.measuring.logs import LOG_RATES, Row
from abstain_gym.evaluation.measuring.metrics import PACE_TERMS, RATES, headlines, without_env_faults
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

T = TypeVar("T")
"""An episode: a `Verdict`, or a `Row` of another benchmark's log."""

_OTHER_MIX = 0.1  # the share of its tasks that one side would have to trade to have the other's mix

_Rates = Mapping[str, Callable[[T], float | None]]
_Trials = Mapping[Hashable, Sequence[T]]
"""One agent's episodes, by task."""
_ClusterOf = Callable[[Hashable], tuple[str, int | str]]
"""Gives a task's stratum and cluster."""


class _Fields(NamedTuple):
    """The fields that a `Comparison` unpacks into."""

    pairs: int
    only_a: int
    only_b: int
    metrics: dict[str, Difference]


class Comparison(_Fields):
    """What `compare` returns. Print it for a table. It unpacks as `pairs, only_a, only_b, metrics`.

    Attributes:
        pairs: How many tasks both agents played. A paired comparison is over these alone.
        only_a: How many tasks only A played.
        only_b: How many tasks only B played.
        metrics: By name. A metric that has no denominator for either agent is left out.
        paired: Whether both agents are measured on the same tasks. If not, each is measured on all its own tasks,
            in the environments that both played.
        envs_left_out: The environments that only one of the two played.
        notes: Sentences on what was left out, and on whatever may make the comparison mislead.
    """

    # These are not fields of the tuple, since released programs unpack it into four names.
    paired: bool = True
    envs_left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def _replace(self, /, **changes: Any) -> Self:
        """A copy with some fields or attributes changed."""
        fields = {name: changes.pop(name) for name in self._fields if name in changes}
        unknown = changes.keys() - {"paired", "envs_left_out", "notes"}
        if unknown:
            raise ValueError(f"a comparison has no {', '.join(sorted(unknown))}")
        copy = super()._replace(**fields)
        vars(copy).update(vars(self) | changes)
        return copy

    def with_notes(self, notes: Iterable[str]) -> Self:
        """A copy with more notes."""
        return self._replace(notes=(*self.notes, *notes))

    def as_json(self) -> dict[str, Any]:
        """The fields and attributes as plain dicts, lists and numbers."""
        return {
            **self._asdict(),
            "metrics": {name: difference._asdict() for name, difference in self.metrics.items()},
            "paired": self.paired,
            "envs_left_out": list(self.envs_left_out),
            "notes": list(self.notes),
        }

    @property
    def basis(self) -> str:
        """Which tasks the metrics are over, in words."""
        if not self.paired:
            return f"Unpaired: A played {self.pairs + self.only_a} tasks and B {self.pairs + self.only_b}"
        counts = f"{self.pairs} tasks in common"
        if self.only_a or self.only_b:
            counts += f"; left out: {self.only_a} that only A played, {self.only_b} that only B did"
        return counts

    def table(self, *, format: str = "text", names: tuple[str, str] = ("A", "B")) -> str:
        """Lay out the metrics, with the notes below them.

        Args:
            format: "text", "markdown", "csv" or "latex".
            names: Those of the two agents.
        """
        whole = Group({}, self.metrics, self.paired, self.basis, self.notes)
        return comparison_table([whole], (), format=format, names=names)

    def __str__(self) -> str:
        return self.table()


def compare(a: Sequence[Verdict], b: Sequence[Verdict], *, paired: bool | None = None) -> Comparison:
    """Compare two agents, on the tasks that both played or each on its own.

    Each task counts once, however many trials it had. The intervals resample seeds within each environment: the same
    ones for both agents if paired, and each agent's apart if not. Swapping A and B mirrors them exactly.

    Args:
        a: The first agent's verdicts, such as `Results.verdicts`.
        b: The second agent's verdicts.
        paired: True uses only the tasks that both played. False uses all tasks of the environments that both played.
            None is paired if they share any task, with a note if that leaves most tasks out, and unpaired otherwise.

    Returns:
        For both scores, the pace and each rate: both agents' values, A minus B, and that difference's 95% interval.

    Raises:
        InputError: The two have no environment in common, or `paired` is true and they have no task in common.
    """
    trials_of_a = _by_task(without_env_faults(a), lambda verdict: verdict.task)
    trials_of_b = _by_task(without_env_faults(b), lambda verdict: verdict.task)
    comparison = _compare(trials_of_a, trials_of_b, _env_and_seed, RATES | PACE_TERMS, paired)
    if comparison.paired:
        return comparison
    return comparison.with_notes(_notes_on_mix(trials_of_a, trials_of_b, comparison.envs_left_out))


def compare_logs(a: Sequence[Row], b: Sequence[Row], *, paired: bool | None = None) -> Comparison:
    """As `compare`, for two logs of another benchmark. Rows are paired by their index."""
    if any(row.index is None for row in (*a, *b)):
        if paired is not False:
            raise InputError(
                "logs are paired by their dataset_index, which a row lacks; see --index-column and --unpaired"
            )
        own_tasks_a: _Trials[Row] = {("a", place): [row] for place, row in enumerate(a)}
        own_tasks_b: _Trials[Row] = {("b", place): [row] for place, row in enumerate(b)}
        return _compare(own_tasks_a, own_tasks_b, _own_cluster, LOG_RATES, paired)
    if paired is not False:
        _refuse_other_tasks(a, b)
    trials_of_a = _by_task(a, lambda row: row.index)
    trials_of_b = _by_task(b, lambda row: row.index)
    return _compare(trials_of_a, trials_of_b, _own_cluster, LOG_RATES, paired)


def _refuse_other_tasks(a: Sequence[Row], b: Sequence[Row]) -> None:
    warranted_in_a = {row.index: row.warranted for row in a}
    for row in b:
        if row.index in warranted_in_a and warranted_in_a[row.index] != row.warranted:
            raise InputError(f"the logs give row {row.index} different warranted steps, so it is not the same task")


def _env_and_seed(task_string: Any) -> tuple[str, int | str]:
    task = Task.parse(task_string)
    return task.env_id, task.seed


def _own_cluster(index: Any) -> tuple[str, int | str]:
    """A log has one stratum, in which each row is a cluster."""
    return "", str(index)


def _compare(a: _Trials[T], b: _Trials[T], cluster_of: _ClusterOf, rates: _Rates[T], paired: bool | None) -> Comparison:
    """Compare the `rates` of two agents' episodes. `paired` is as for `compare`."""
    if paired not in (None, True, False):
        raise InputError(f"paired must be True, False or None, not {paired!r}")
    common = [task for task in a if task in b]
    if paired is None:
        paired = bool(common)
    if paired and not common:
        raise InputError("the two have no task in common, so they can only be compared unpaired")
    envs_of_a = {cluster_of(task)[0] for task in a}
    envs_of_b = {cluster_of(task)[0] for task in b}
    shared_envs = envs_of_a & envs_of_b
    if not shared_envs:
        raise InputError("the two have no task in common, and no environment either")

    if paired:
        tasks_of_a = tasks_of_b = common
        notes = _notes_on_overlap(len(common), min(len(a), len(b)))
    else:
        tasks_of_a = [task for task in a if cluster_of(task)[0] in shared_envs]
        tasks_of_b = [task for task in b if cluster_of(task)[0] in shared_envs]
        notes = _notes_on_seeds(tasks_of_a, tasks_of_b, cluster_of)
    for side, own_envs in (("A", envs_of_a - shared_envs), ("B", envs_of_b - shared_envs)):
        if own_envs:
            notes.append(f"Left out, since only {side} played there: {', '.join(sorted(own_envs))}.")

    # The random stream is fixed, so on the same tasks each resample draws the same clusters for both agents.
    metrics_of_a = _resampled_metrics(Resampled(_observations(a, tasks_of_a, cluster_of, rates)), list(rates))
    metrics_of_b = _resampled_metrics(Resampled(_observations(b, tasks_of_b, cluster_of, rates)), list(rates))
    if not paired:
        metrics_of_b = {name: _out_of_step(rows) for name, rows in metrics_of_b.items()}
    comparison = Comparison(
        pairs=len(common),
        only_a=len(a) - len(common),
        only_b=len(b) - len(common),
        metrics=_differences(metrics_of_a, metrics_of_b),
    )
    envs_left_out = tuple(sorted(envs_of_a ^ envs_of_b))
    return comparison._replace(paired=bool(paired), envs_left_out=envs_left_out, notes=tuple(notes))


def _observations(
    trials: _Trials[T], tasks: Sequence[Hashable], cluster_of: _ClusterOf, rates: _Rates[T]
) -> Iterator[Observation]:
    """What one agent's episodes of some tasks add to the rates. The trials of a task share one task's weight."""
    for task in tasks:
        stratum, cluster = cluster_of(task)
        for episode in trials[task]:
            values = [rate(episode) for rate in rates.values()]
            yield Observation(stratum, cluster, values, weight=1 / len(trials[task]))


def _out_of_step(rows: Floats) -> Floats:
    """Reverse the resamples, so that each meets one of the other agent's that was drawn independently.

    Unlike a second random stream, this gives the same interval whichever agent is A.
    """
    return np.concatenate([rows[:1], rows[:0:-1]])


def _notes_on_overlap(pairs: int, tasks_of_smaller_run: int) -> list[str]:
    if 2 * pairs >= tasks_of_smaller_run:
        return []
    return ["Most tasks of both agents are left out. To use them all, compare unpaired (--unpaired, or paired=False)."]


def _notes_on_seeds(a: Sequence[Hashable], b: Sequence[Hashable], cluster_of: _ClusterOf) -> list[str]:
    """A note if either agent's tasks have too few clusters in some stratum to show how much they vary."""
    counts: list[int] = []
    for tasks in (a, b):
        clusters = set(map(cluster_of, tasks))
        counts += Counter(stratum for stratum, _ in clusters).values()
    if min(counts) >= FEW_SEEDS:
        return []
    return [f"One side has only {min(counts)} seed(s) in an environment, so the intervals may be too narrow."]


def _notes_on_mix(a: _Trials[Verdict], b: _Trials[Verdict], envs_left_out: Collection[str]) -> list[str]:
    """A note if two agents' own tasks are so unlike that a gap may come from them."""
    mix_of_a, mix_of_b = _mix(a, envs_left_out), _mix(b, envs_left_out)
    overlap = sum(min(share, mix_of_b.get(kind, 0.0)) for kind, share in mix_of_a.items())
    if 1 - overlap <= _OTHER_MIX:
        return []
    return ["A and B played different mixes of environment and difficulty, so a gap may come from their tasks."]


def _mix(trials: _Trials[Verdict], envs_left_out: Collection[str]) -> dict[tuple[str, str], float]:
    """The share of an agent's tasks that each environment and difficulty has."""
    tasks = [Task.parse(str(task)) for task in trials]
    counts = Counter((task.env_id, task.difficulty) for task in tasks if task.env_id not in envs_left_out)
    return {kind: count / counts.total() for kind, count in counts.items()}


def _by_task(episodes: Sequence[T], task_of: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    trials: dict[Hashable, list[T]] = defaultdict(list)
    for episode in episodes:
        trials[task_of(episode)].append(episode)
    return trials


def _resampled_metrics(resampled: Resampled, rate_names: Sequence[str]) -> dict[str, Floats]:
    """One agent's score and rates in every resample. A log tells no success rate, and so has no score."""
    columns = {name: column for column, name in enumerate(rate_names)}
    metrics = headlines(resampled, columns) if "success_rate" in columns else {}
    for name, column in columns.items():
        if name not in PACE_TERMS:
            metrics[name] = resampled.rate(column)
    return metrics


def _differences(metrics_of_a: Mapping[str, Floats], metrics_of_b: Mapping[str, Floats]) -> dict[str, Difference]:
    differences = {}
    for name, rows_of_a in metrics_of_a.items():
        rows_of_b = metrics_of_b[name]
        gap = interval(rows_of_a - rows_of_b)
        if gap is not None:
            differences[name] = Difference(
                a=round(float(rows_of_a[0]), 12),  # row 0 is the data as it is
                b=round(float(rows_of_b[0]), 12),
                difference=gap.value,
                ci=[gap.low, gap.high],
            )
    return differences
