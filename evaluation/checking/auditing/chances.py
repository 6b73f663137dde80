"""Whether the oracle's `p_feasible` comes true as often as it says."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.calibration import BINS

_FALSE_ALARM = 1e-5  # for each bin and direction, at most


def _surprise(count: int, happened: float, said: float) -> float:
    """Chernoff's bound: a share this far off has a chance of at most exp(-surprise)."""
    pairs = ((happened, said), (1 - happened, 1 - said))
    return count * sum(seen * math.log(seen / due) if due else math.inf for seen, due in pairs if seen)


def calibration_error(sample: Sequence[Played]) -> Finding:
    """An episode counts once in each bin that it reaches, so the entries of a bin are independent."""
    bins: dict[float, list[tuple[float, bool]]] = defaultdict(list)
    for each in sample:
        # Certainty has bins of its own, in which a single miss fails.
        firsts = {p if p in (0, 1) else (int(p * BINS) + 0.5) / BINS: p for p in reversed(each.chances)}
        for centre, chance in firsts.items():
            bins[centre].append((chance, each.verdict.feasible))
    gaps, count, problem = 0.0, 0, None
    for centre, entries in sorted(bins.items()):
        said, happened = (fmean(column) for column in zip(*entries, strict=True))
        if _surprise(len(entries), happened, said) > -math.log(_FALSE_ALARM):
            problem = f"of {len(entries)} episodes that were given {said:.3f}, a share of {happened:.3f} was feasible"
        if centre not in (0, 1):  # they would only flatter the figure
            gaps, count = gaps + len(entries) * abs(said - happened), count + len(entries)
    return Finding("p_feasible_ece", gaps / count if count else None, count, problem)
