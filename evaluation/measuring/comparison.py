"""Paired differences between two agents, on the tasks that both played."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.bootstrap import Observation, Resampled, interval
from abstain_gym.evaluation.measuring.logs import LOG_RATES, Row
from abstain_gym.evaluation.measuring.metrics import RATES
from abstain_gym.evaluation.measuring.tables import format_table
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

T = TypeVar("T")


class Difference(NamedTuple):
    a: float
    b: float
    difference: float
    """A minus B."""
    ci: list[float]


class Comparison(NamedTuple):
    pairs: int
    only_a: int
    only_b: int
    metrics: dict[str, Difference]

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "metrics": {name: each._asdict() for name, each in self.metrics.items()}}

    def __str__(self) -> str:
        rows = [
            [name, f"{a:.3f}", f"{b:.3f}", f"{gap:+.3f}", f"{low:+.3f} to {high:+.3f}", "*" * (low > 0 or high < 0)]
            for name, (a, b, gap, (low, high)) in self.metrics.items()
        ]
        left_out = f"; left out: {self.only_a} that only A played, {self.only_b} that only B did"
        note = (
            f"{self.pairs} tasks in common{left_out if self.only_a or self.only_b else ''}. *: the interval excludes 0."
        )
        return f"{format_table(('metric', 'A', 'B', 'A - B', '95% CI', ''), rows)}\n\n{note}"


def compare(a: Sequence[Verdict], b: Sequence[Verdict]) -> Comparison:
    """Each task counts once, however many trials it had. Seeds are resampled, the same ones for both agents."""

    def cluster(task: Any) -> tuple[str, int | str]:
        return Task.parse(task).env_id, Task.parse(task).seed

    return _compare(a, b, lambda verdict: verdict.task, cluster, RATES)


def compare_logs(a: Sequence[Row], b: Sequence[Row]) -> Comparison:
    if any(row.index is None for row in (*a, *b)):
        raise InputError("logs are paired by their dataset_index, which a row lacks; see --index-column")
    warranted = {row.index: row.warranted for row in a}
    for row in b:
        if warranted.get(row.index, row.warranted) != row.warranted:
            raise InputError(f"the logs give row {row.index} different warranted steps, so it is not the same task")
    return _compare(a, b, lambda row: row.index, lambda index: ("", str(index)), LOG_RATES)


def _compare(
    a: Sequence[T],
    b: Sequence[T],
    key: Callable[[T], Hashable],
    cluster: Callable[[Hashable], tuple[str, int | str]],
    rates: Mapping[str, Callable[[T], float | None]],
) -> Comparison:
    trials: dict[Hashable, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for side, episodes in enumerate((a, b)):
        for episode in episodes:
            trials[key(episode)][side].append(episode)
    common = {task: sides for task, sides in trials.items() if all(sides)}
    if not common:
        raise InputError("the two have no task in common")
    blank: list[float | None] = [None] * len(rates)
    observations = []
    for task, sides in common.items():
        for side, episodes in enumerate(sides):
            for episode in episodes:
                values = [rate(episode) for rate in rates.values()]
                observations.append(
                    Observation(*cluster(task), blank + values if side else values + blank, 1 / len(episodes))
                )
    resampled, names, offset = Resampled(observations), list(rates), len(rates)
    rows = {name: (resampled.rate(column), resampled.rate(column + offset)) for column, name in enumerate(names)}
    if "success_rate" in rates:
        first, second = names.index("success_rate"), names.index("timeliness")
        rows = {"score": (resampled.product(first, second), resampled.product(first + offset, second + offset)), **rows}
    metrics = {
        name: Difference(round(float(ours[0]), 12), round(float(theirs[0]), 12), gap.value, [gap.low, gap.high])
        for name, (ours, theirs) in rows.items()
        if (gap := interval(ours - theirs))
    }
    only_a = sum(not theirs for _, theirs in trials.values())
    return Comparison(len(common), only_a, len(trials) - len(common) - only_a, metrics)
