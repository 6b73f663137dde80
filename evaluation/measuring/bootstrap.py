"""Percentile bootstrap intervals for rates, with whole clusters of episodes resampled within each environment."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000

Floats = NDArray[np.float64]


class Observation(NamedTuple):
    stratum: str
    cluster: int | str
    values: Sequence[float | None]
    """One for each rate. With None, it is not in that rate's denominator."""
    weight: float = 1.0


class Resampled:
    """Row 0 of each result is the data as it is, and the other rows are the resamples."""

    def __init__(self, observations: Iterable[Observation]) -> None:
        strata: dict[str, dict[int | str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
        for each in observations:
            strata[each.stratum][each.cluster].append(each)
        # Sorted, so that the order of the episodes changes nothing.
        tables = [
            np.array([_totals(clusters[key]) for key in sorted(clusters)]) for _, clusters in sorted(strata.items())
        ]
        bits = np.random.PCG64(0)  # its raw stream is stable across NumPy releases

        def draw(table: Floats) -> Floats:
            picks = (bits.random_raw(len(table)) % len(table)).astype(np.intp)
            return np.asarray(np.einsum("i,ijk->jk", np.bincount(picks, minlength=len(table)).astype(float), table))

        rows = [[table.sum(axis=0) for table in tables], *([draw(table) for table in tables] for _ in range(RESAMPLES))]
        self._sums, self._counts = np.moveaxis(np.array(rows), 2, 0)  # each by row, stratum and rate

    def rate(self, column: int) -> Floats:
        return _ratio(self._sums[:, :, column].sum(axis=1), self._counts[:, :, column].sum(axis=1))

    def product(self, first: int, second: int) -> Floats:
        """The mean over the strata of the product of two rates."""
        rates = _ratio(self._sums, self._counts)
        return np.asarray((rates[:, :, first] * rates[:, :, second]).mean(axis=1))


def _totals(cluster: Sequence[Observation]) -> list[list[float]]:
    sums, counts = [0.0] * len(cluster[0].values), [0.0] * len(cluster[0].values)
    for each in cluster:
        for column, value in enumerate(each.values):
            if value is not None:
                sums[column] += value * each.weight
                counts[column] += each.weight
    return [sums, counts]


def _ratio(sums: Floats, counts: Floats) -> Floats:
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def interval(rows: Floats) -> Interval | None:
    """95%. A resample that has no denominator is passed over."""
    if np.isnan(rows[0]):
        return None
    with warnings.catch_warnings(action="ignore"):
        low, high = np.nanpercentile(rows[1:], [2.5, 97.5])
    return Interval(round(float(rows[0]), 12), round(float(low), 6), round(float(high), 6))
