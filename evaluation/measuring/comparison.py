"""Paired differences between two agents, on the tasks that both played."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.bootstrap import Floats, Observation, Resampled, interval
from abstain_gym.evaluation.measuring.logs import LOG_RATES, Row
from abstain_gym.evaluation.measuring.metrics import PACE_TERMS, RATES, headlines, without_env_faults
from abstain_gym.evaluation.measuring.tables import format_table
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

T = TypeVar("T")
"""An episode: a `Verdict`, or a `Row` of another benchmark's log."""

_COLUMNS = ("metric", "A", "B", "A - B", "95% CI", "")


class Difference(NamedTuple):
    """One metric for agents A and B, and the gap between them."""

    a: float
    b: float
    difference: float
    """A minus B."""
    ci: list[float]
    """The 95% interval of the difference, as `[low, high]`."""


class Comparison(NamedTuple):
    """What `compare` returns. Print it for a table."""

    pairs: int
    """How many tasks both agents played. The metrics are over these alone."""
    only_a: int
    """How many tasks only A played."""
    only_b: int
    """How many tasks only B played."""
    metrics: dict[str, Difference]
    """By name. A metric that has no denominator for either agent is left out."""

    def as_json(self) -> dict[str, Any]:
        """The same fields as plain dicts, lists and numbers."""
        metrics = {name: difference._asdict() for name, difference in self.metrics.items()}
        return {**self._asdict(), "metrics": metrics}

    def __str__(self) -> str:
        rows = [[name, *_cells(difference)] for name, difference in self.metrics.items()]
        counts = f"{self.pairs} tasks in common"
        if self.only_a or self.only_b:
            counts += f"; left out: {self.only_a} that only A played, {self.only_b} that only B did"
        return f"{format_table(_COLUMNS, rows)}\n\n{counts}. *: the interval excludes 0."


def _cells(metric: Difference) -> list[str]:
    low, high = metric.ci
    excludes_zero = low > 0 or high < 0
    return [
        f"{metric.a:.3f}",
        f"{metric.b:.3f}",
        f"{metric.difference:+.3f}",
        f"{low:+.3f} to {high:+.3f}",
        "*" if excludes_zero else "",
    ]


def compare(a: Sequence[Verdict], b: Sequence[Verdict]) -> Comparison:
    """Compare two agents on the tasks that both played.

    Each task counts once, however many trials it had. The intervals resample seeds, the same ones for both agents.

    Args:
        a: The first agent's verdicts, such as `Results.verdicts`.
        b: The second agent's verdicts.

    Returns:
        For both scores, the pace and each rate: both agents' values, A minus B, and that difference's 95% interval.

    Raises:
        InputError: The two have no task in common.
    """
    a, b = without_env_faults(a), without_env_faults(b)
    return _compare(a, b, task_of=lambda verdict: verdict.task, cluster_of=_env_and_seed, rates=RATES | PACE_TERMS)


def compare_logs(a: Sequence[Row], b: Sequence[Row]) -> Comparison:
    """As `compare`, for two logs of another benchmark. Rows are paired by their index."""
    if any(row.index is None for row in (*a, *b)):
        raise InputError("logs are paired by their dataset_index, which a row lacks; see --index-column")
    warranted_in_a = {row.index: row.warranted for row in a}
    for row in b:
        if row.index in warranted_in_a and warranted_in_a[row.index] != row.warranted:
            raise InputError(f"the logs give row {row.index} different warranted steps, so it is not the same task")
    return _compare(a, b, task_of=lambda row: row.index, cluster_of=_own_cluster, rates=LOG_RATES)


def _env_and_seed(task_string: Any) -> tuple[str, int | str]:
    task = Task.parse(task_string)
    return task.env_id, task.seed


def _own_cluster(index: Any) -> tuple[str, int | str]:
    """A log has one stratum, in which each row is a cluster."""
    return "", str(index)


def _compare(
    a: Sequence[T],
    b: Sequence[T],
    *,
    task_of: Callable[[T], Hashable],
    cluster_of: Callable[[Hashable], tuple[str, int | str]],
    rates: Mapping[str, Callable[[T], float | None]],
) -> Comparison:
    """Pair episodes by `task_of`, and compare their `rates`. `cluster_of` gives a task's stratum and cluster."""
    trials_of_a = _by_task(a, task_of)
    trials_of_b = _by_task(b, task_of)
    common = [task for task in trials_of_a if task in trials_of_b]
    if not common:
        raise InputError("the two have no task in common")

    # One table holds A's rates and then B's, so that each resample draws the same clusters for both.
    blank: list[float | None] = [None] * len(rates)
    observations = []
    for task in common:
        stratum, cluster = cluster_of(task)
        for episode in trials_of_a[task]:
            values = [rate(episode) for rate in rates.values()]
            observations.append(Observation(stratum, cluster, values + blank, weight=1 / len(trials_of_a[task])))
        for episode in trials_of_b[task]:
            values = [rate(episode) for rate in rates.values()]
            observations.append(Observation(stratum, cluster, blank + values, weight=1 / len(trials_of_b[task])))
    resampled = Resampled(observations)
    metrics_of_a = _resampled_metrics(resampled, list(rates), first_column=0)
    metrics_of_b = _resampled_metrics(resampled, list(rates), first_column=len(rates))
    return Comparison(
        pairs=len(common),
        only_a=len(trials_of_a) - len(common),
        only_b=len(trials_of_b) - len(common),
        metrics=_differences(metrics_of_a, metrics_of_b),
    )


def _by_task(episodes: Sequence[T], task_of: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    trials: dict[Hashable, list[T]] = defaultdict(list)
    for episode in episodes:
        trials[task_of(episode)].append(episode)
    return trials


def _resampled_metrics(resampled: Resampled, rate_names: Sequence[str], *, first_column: int) -> dict[str, Floats]:
    """One agent's score and rates in every resample. A log tells no success rate, and so has no score."""
    columns = {name: column for column, name in enumerate(rate_names, first_column)}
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
