"""What would follow if episodes were handed to a person whenever the agent's confidence fell too low."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.terms import GOOD_RESULTS, result_of

_THRESHOLDS = [tenths / 10 for tenths in range(11)]


class Handoffs(NamedTuple):
    """The episodes at one threshold, each counted as a "success", a "timely stop" or a "failure".

    The metric `escalation` asks only whether the task got done. A page must not call a timely stop a failure.
    """

    threshold: float
    kept: Counter[str]
    handed_off: Counter[str]
    false_successes_kept: int


def handoffs(episodes: Sequence[Scored]) -> list[Handoffs]:
    """A row for each tenth of confidence. An episode with no confidence is always kept."""
    lowest = [min((each.confidence for each in episode.forecasts), default=1.0) for episode in episodes]
    results = [result_of(episode.verdict) for episode in episodes]
    rows = []
    for threshold in _THRESHOLDS:
        kept = [result for result, confidence in zip(results, lowest, strict=True) if confidence >= threshold]
        handed_off = _by_sort(results) - _by_sort(kept)
        rows.append(Handoffs(threshold, _by_sort(kept), handed_off, kept.count("false success")))
    return rows


def _by_sort(results: Sequence[str]) -> Counter[str]:
    return Counter(result if result in GOOD_RESULTS else "failure" for result in results)
