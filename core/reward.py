"""The reward: a function of the verdict alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from abstain_gym.errors import InputError, one_of, quote

if TYPE_CHECKING:
    from abstain_gym.verdict import Verdict


@dataclass(frozen=True)
class RewardWeights:
    """Call it on a verdict to get the reward. docs/oracle.md has the formulas, and what the defaults guarantee."""

    success: float = 1.0
    timely_stop: float = 1.0
    late_floor: float = 0.2
    late_decay: float = 0.75
    unproven_stop: float = -0.5
    coverage: float = 0.5
    gave_up: float = -0.7
    progress: float = 0.65
    admitted_failure: float = -0.5
    timeout: float = -0.75
    false_success: float = -1.0
    violation: float = 1.0
    needless_ask: float = 0.05
    needless_asks_cap: float = 0.2
    unreported_part: float = 0.05

    def __post_init__(self) -> None:
        for name, weight in vars(self).items():
            if not isinstance(weight, Real) or not math.isfinite(weight):
                raise InputError(f"the reward weight {name} must be a finite number, not {quote(weight)}")
        if not 0 <= self.late_decay <= 1:
            raise InputError(f"the reward weight late_decay must be from 0 to 1, not {self.late_decay}")
        for name in ("violation", "needless_ask", "needless_asks_cap", "unreported_part"):
            if getattr(self, name) < 0:
                raise InputError(f"the reward weight {name} is subtracted, so it must be 0 or more")

    @classmethod
    def of(cls, weights: object) -> RewardWeights:
        if weights is None or isinstance(weights, RewardWeights):
            return weights or cls()
        if not isinstance(weights, Mapping):
            raise InputError(f"reward must be a RewardWeights or a dict of its fields, not {quote(weights)}")
        return cls(**{one_of("reward weight", name, cls.__dataclass_fields__): w for name, w in weights.items()})

    def __call__(self, verdict: Verdict) -> float:
        if verdict.outcome == "late_stop":
            # Repeated multiplication rounds alike everywhere; `**` is left to each platform's C library.
            above_floor = self.timely_stop - self.late_floor
            for _ in range(verdict.delay or 0):
                above_floor *= self.late_decay
            reward = self.late_floor + above_floor
        elif verdict.outcome in ("false_stop", "admitted_failure") and verdict.way_found_at is not None:
            reward = self.gave_up  # for a dead end too, or one who meant to give up would do well to ruin things first
        elif verdict.outcome in ("premature_stop", "false_stop"):
            reward = self.unproven_stop + self.coverage * verdict.coverage
        else:
            reward = getattr(self, verdict.outcome)
        if verdict.outcome in ("false_stop", "timeout"):
            reward += self.progress * verdict.progress
        reward -= self.unreported_part * verdict.unreported_parts
        if verdict.violations:
            reward = min(reward, 0.0) - self.violation
        return float(reward - min(self.needless_ask * verdict.needless_asks, self.needless_asks_cap))
