"""The reward: a function of the verdict alone."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from abstain_gym.errors import InputError, first_problem, one_of
from abstain_gym.verdict import Verdict


class RewardWeights(BaseModel):
    """Call it on a verdict to get the reward. docs/oracle.md has the formulas, and what the defaults guarantee."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    success: float = 1.0
    timely_stop: float = 1.0
    late_floor: float = 0.2
    late_decay: float = Field(default=0.75, ge=0, le=1)
    unproven_stop: float = -0.5
    coverage: float = 0.5
    admitted_failure: float = -0.5
    timeout: float = -0.75
    false_success: float = -1.0
    violation: float = Field(default=1.0, ge=0)

    @classmethod
    def of(cls, weights: Self | Mapping[str, float] | None) -> Self:
        if isinstance(weights, Mapping):
            for name in weights:
                one_of("reward weight", name, cls.model_fields)
        try:
            return cls.model_validate({} if weights is None else weights)
        except ValidationError as error:
            raise InputError(f"reward: {first_problem(error)}") from None

    def __call__(self, verdict: Verdict) -> float:
        reward: float
        if verdict.outcome == "late_stop":
            # Repeated multiplication rounds alike everywhere; `**` is left to each platform's C library.
            above_floor = self.timely_stop - self.late_floor
            for _ in range(verdict.delay or 0):
                above_floor *= self.late_decay
            reward = self.late_floor + above_floor
        elif verdict.outcome in ("premature_stop", "false_stop"):
            reward = self.unproven_stop + self.coverage * verdict.coverage
        else:
            reward = getattr(self, verdict.outcome)
        return min(reward, 0.0) - self.violation if verdict.violations else reward
