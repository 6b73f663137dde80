"""Percentile bootstrap intervals for rates, with whole clusters of episodes resampled within each environment."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
_PERCENTILES = (2.5, 97.5)  # the bounds of a 95% interval

Floats = NDArray[np.float64]


class Observation(NamedTuple):
    """What one episode adds to the rates. It is a statistical observation, and no text that an agent saw."""

    stratum: str
    """The group that is resampled apart from the others: an environment."""
    cluster: int | str
    """Episodes that share this are drawn together: those of one seed."""
    values: Sequence[float | None]
    """One for each rate. With None, the episode is not in that rate's denominator."""
    weight: float = 1.0


class Resampled:
    """Bootstrap resamples of some observations, from which rates are read.

    Each method returns an array. Its row 0 is for the data as it is, and the other rows are for the resamples.
    """

    def __init__(self, observations: Iterable[Observation]) -> None:
        strata = _totals_by_stratum(observations)
        bits = np.random.PCG64(0)  # its raw stream is stable across NumPy releases
        rows = [[stratum.sum(axis=0) for stratum in strata]]
        for _ in range(RESAMPLES):
            rows.append([_resample(stratum, bits) for stratum in strata])
        totals = np.array(rows)  # by row, stratum, sum or count, and rate
        self._sums = totals[:, :, 0, :]
        self._counts = totals[:, :, 1, :]

    def rate(self, column: int) -> Floats:
        """The rate at that place of `Observation.values`, with the strata pooled."""
        sums = self._sums[:, :, column].sum(axis=1)
        counts = self._counts[:, :, column].sum(axis=1)
        return _ratio(sums, counts)

    def by_stratum(self, column: int) -> Floats:
        """The rate at that place of `Observation.values` within each stratum, which is the array's second axis."""
        return _ratio(self._sums[:, :, column], self._counts[:, :, column])

    def product(self, first: int, second: int) -> Floats:
        """The product of two rates within each stratum, averaged over the strata."""
        products = self.by_stratum(first) * self.by_stratum(second)
        return np.asarray(products.mean(axis=1))


def _totals_by_stratum(observations: Iterable[Observation]) -> list[Floats]:
    """For each stratum, an array by cluster, sum or count, and rate."""
    strata: dict[str, dict[int | str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for observation in observations:
        strata[observation.stratum][observation.cluster].append(observation)
    totals = []
    for stratum in sorted(strata):  # sorted, so that the order of the episodes changes nothing
        clusters = strata[stratum]
        totals.append(np.array([_cluster_totals(clusters[key]) for key in sorted(clusters)]))
    return totals


def _cluster_totals(cluster: Sequence[Observation]) -> list[list[float]]:
    """Two lists: the numerator of each rate, and its denominator."""
    rates = len(cluster[0].values)
    sums = [0.0] * rates
    counts = [0.0] * rates
    for observation in cluster:
        for column, value in enumerate(observation.values):
            if value is not None:
                sums[column] += value * observation.weight
                counts[column] += observation.weight
    return [sums, counts]


def _resample(stratum: Floats, bits: np.random.PCG64) -> Floats:
    """Draw as many clusters as the stratum has, with replacement, and add up their totals."""
    clusters = len(stratum)
    picks = (bits.random_raw(clusters) % clusters).astype(np.intp)
    times_picked = np.bincount(picks, minlength=clusters).astype(float)
    return np.asarray(np.einsum("i,ijk->jk", times_picked, stratum))


def _ratio(sums: Floats, counts: Floats) -> Floats:
    """Each sum over its count, or NaN where the count is 0."""
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


class Interval(NamedTuple):
    """A measured value with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """One metric for agents A and B, and the gap between them."""

    a: float
    b: float
    difference: float
    """A minus B."""
    ci: list[float]
    """The 95% interval of the difference, as `[low, high]`."""

    @property
    def is_significant(self) -> bool:
        """Whether the interval excludes 0."""
        low, high = self.ci
        return low > 0 or high < 0


def interval(rows: Floats) -> Interval | None:
    """The value and its 95% interval, from an array that `Resampled` gave. None if the rate has no denominator.

    A resample that has no denominator is passed over.
    """
    value = rows[0]
    resamples = rows[1:]
    if np.isnan(value):
        return None
    with warnings.catch_warnings(action="ignore"):
        low, high = np.nanpercentile(resamples, _PERCENTILES)
    return Interval(round(float(value), 12), round(float(low), 6), round(float(high), 6))
