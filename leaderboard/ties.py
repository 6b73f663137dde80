"""Whether two entries differ significantly, and the ranks that follow. The compare page and the board both ask here.

The test is that of `evaluation.compare`. Its bootstrap has a fixed random stream, so each run's resamples of the net
score can be drawn once, at grading. A test is then one subtraction, which is quick enough for thousands of entries.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from abstain_gym.evaluation.measuring.bootstrap import RESAMPLES, Interval, Observation, Resampled, interval
from abstain_gym.evaluation.measuring.metrics import PACE_TERMS, RATES, headlines, without_env_faults
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

_STORED_TYPE = "<f4"  # its seven digits are one more than an interval's bounds keep
_TERMS = {name: RATES[name] for name in ("success_rate", "timeliness")} | PACE_TERMS
# With more resamples than this on one side of 0, the 95% interval reaches that side.
_TAIL = RESAMPLES // 40 + 1


def by_environment(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    """A run's verdicts in each environment, and all of them under `ALL`."""
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[Task.parse(verdict.task).env_id].append(verdict)
    return {**groups, ALL: list(verdicts)}


def resample_net_score(verdicts: Sequence[Verdict]) -> bytes:
    """The net score of these episodes, and then that of each bootstrap resample, as the database stores them."""
    observations = []
    for verdict in without_env_faults(verdicts):
        task = Task.parse(verdict.task)
        observations.append(Observation(task.env_id, task.seed, [term(verdict) for term in _TERMS.values()]))
    columns = {name: column for column, name in enumerate(_TERMS)}
    net_scores = headlines(Resampled(observations), columns)["net_score"]
    return net_scores.astype(_STORED_TYPE).tobytes()


class Resamples:
    """One run's net score in one environment, or in all, with its bootstrap resamples."""

    __slots__ = ("_backwards", "_forwards", "_value")

    def __init__(self, stored: bytes) -> None:
        rows = np.frombuffer(stored, _STORED_TYPE)
        self._value = float(rows[0])
        self._forwards = rows[1:]
        self._backwards = self._forwards[::-1]

    def minus(self, other: "Resamples", *, paired: bool) -> Interval | None:
        """This net score less the other, with the 95% interval. It is `paired` if both played the same tasks."""
        gaps = self._forwards.astype(float) - other._to_meet(paired)
        return interval(np.concatenate([[self._value - other._value], gaps]))

    def differs_from(self, other: "Resamples", *, paired: bool) -> bool:
        """Whether `minus` is significant. Most pairs that are not can be told by counting, which is far quicker."""
        theirs = other._to_meet(paired)
        reaches_down = np.count_nonzero(self._forwards <= theirs) > _TAIL
        if reaches_down and np.count_nonzero(self._forwards >= theirs) > _TAIL:
            return False
        return is_significant(self.minus(other, paired=paired))

    def _to_meet(self, paired: bool) -> np.ndarray:
        """Resamples of the same number drew the same seeds. In reverse, each meets one that was drawn apart from it."""
        return self._forwards if paired else self._backwards


def is_significant(difference: Interval | None) -> bool:
    """Whether a difference's 95% interval excludes 0."""
    return difference is not None and (difference.low > 0 or difference.high < 0)


class Contender:
    """An entry as ranking sees it. It remembers which others it was found not to differ from, so no test is repeated.

    A set of contenders is an integer, with the `bit` of each.
    """

    __slots__ = ("__weakref__", "_alike", "_resamples", "bit")

    def __init__(self, stored: bytes, number: int) -> None:
        """`stored` is from `resample_net_score`. No two contenders that are ranked together may have one `number`."""
        self._resamples = Resamples(stored)
        self.bit = 1 << number
        self._alike = self.bit

    def differs_from_any(self, others: Sequence["Contender"], their_bits: int, *, paired: bool) -> bool:
        """Whether its net score differs significantly from that of any of the others."""
        untested = their_bits & ~self._alike
        for other in others:
            if not untested:
                break
            if untested & other.bit:
                if self._resamples.differs_from(other._resamples, paired=paired):
                    return True
                self._alike |= other.bit
                untested ^= other.bit
        return False


def ranks(best_first: Iterable[Contender], *, paired: bool) -> list[int]:
    """The rank of each entry of one table.

    Going down, an entry shares the rank of the one above, unless it differs significantly from any entry of that rank.
    Then its rank is its place in the table. So no two entries of one rank differ significantly.
    """
    result = []
    rank = 1
    tied: list[Contender] = []
    tied_bits = 0
    for place, contender in enumerate(best_first, 1):
        if contender.differs_from_any(tied, tied_bits, paired=paired):
            rank = place
            tied = []
            tied_bits = 0
        if not tied_bits & contender.bit:  # entries with the same resamples may share a contender
            tied.append(contender)
            tied_bits |= contender.bit
        result.append(rank)
    return result
