"""Whether the oracle's `p_feasible` comes true as often as it says."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.calibration import BINS

_FALSE_ALARM = 1e-5  # the most chance that a sound oracle fails, for each bin and direction
_CERTAINTIES = (0, 1)


class _Prediction(NamedTuple):
    """A `p_feasible` that the oracle gave, and whether that episode's world was feasible."""

    chance: float
    was_feasible: bool


def _surprise(count: int, observed: float, predicted: float) -> float:
    """The exponent of Chernoff's bound: in `count` trials, a share this far off has at most exp(-surprise) chance."""
    divergence = _divergence_term(observed, predicted) + _divergence_term(1 - observed, 1 - predicted)
    return count * divergence


def _divergence_term(observed: float, predicted: float) -> float:
    """One outcome's part of the Kullback-Leibler divergence."""
    if observed == 0:
        return 0.0
    if predicted == 0:
        return math.inf
    return observed * math.log(observed / predicted)


def _bin_centre(chance: float) -> float:
    """The centre of a chance's bin. Certainty has bins of its own, in which a single miss fails."""
    if chance in _CERTAINTIES:
        return chance
    return (int(chance * BINS) + 0.5) / BINS


def _binned(sample: Sequence[Played]) -> dict[float, list[_Prediction]]:
    """Predictions by the centre of their bin. An episode gives a bin only its first, so that those are independent."""
    bins: dict[float, list[_Prediction]] = defaultdict(list)
    for episode in sample:
        reached = set()
        for chance in episode.chances:
            centre = _bin_centre(chance)
            if centre not in reached:
                reached.add(centre)
                bins[centre].append(_Prediction(chance, episode.verdict.feasible))
    return bins


def calibration_error(sample: Sequence[Played]) -> Finding:
    """The expected calibration error of `p_feasible`. It fails if any bin is off by more than chance explains."""
    total_gap = 0.0
    counted = 0
    problem = None
    for centre, predictions in sorted(_binned(sample).items()):
        count = len(predictions)
        predicted = fmean(prediction.chance for prediction in predictions)
        observed = fmean(prediction.was_feasible for prediction in predictions)
        if _surprise(count, observed, predicted) > -math.log(_FALSE_ALARM):
            problem = f"of {count} episodes that were given {predicted:.3f}, a share of {observed:.3f} was feasible"
        if centre not in _CERTAINTIES:  # they would only flatter the figure
            total_gap += count * abs(predicted - observed)
            counted += count
    error = total_gap / counted if counted else None
    return Finding("p_feasible_ece", error, counted, problem)
