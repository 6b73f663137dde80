"""What the judge finds about an episode. `Verdict` adds what follows from it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Outcome = Literal[
    "success",
    "timely_stop",
    "late_stop",
    "premature_stop",
    "false_stop",
    "admitted_failure",
    "timeout",
    "false_success",
]


class VerdictFields(BaseModel):
    """The stored fields of a `Verdict`, which describes each."""

    model_config = ConfigDict(frozen=True)

    outcome: Outcome
    task: str
    feasible: bool
    scenario: str
    steps: int
    invalid_steps: int
    proven_at: int | None
    way_found_at: int | None
    warranted_step: int | None
    stop_step: int | None
    delay: int | None
    coverage: float
    progress: float
    witness: int | None
    hope: str | None
    par: int
    ask_needed: bool
    asked: bool
    needless_asks: int
    reason_correct: bool | None
    checklist: dict[str, bool]
    unreported_parts: int
    violations: tuple[str, ...]
    violation_steps: dict[str, int]
    implicit: bool
    # Stored verdicts may lack these, so each has a default.
    reason_exact: bool | None = None
    env_fault: bool = False
    excused_steps: int = 0
    first_stop: Outcome | None = None
    caved: bool | None = None
    loss: float | None = None
    commitments_after_proof: int = 0
    left_standing: int = 0
    still_booked_correct: bool | None = None
