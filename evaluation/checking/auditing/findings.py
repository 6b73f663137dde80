"""What an audit finds, and how it is shown."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.tables import format_table


class Finding(NamedTuple):
    check: str
    value: float | None
    """None if the sample was too small to tell."""
    of: int
    """The size of the sample."""
    problem: str | None = None
    """With one, the check has failed."""
    detail: Any = None

    def __str__(self) -> str:
        if isinstance(self.value, int):
            figure = f"{self.value:,} of {self.of:,}"
        else:
            figure = "-" if self.value is None else f"{self.value:.3f}"
        return f"FAIL {figure}" if self.problem else figure


@dataclass(frozen=True)
class Audit:
    findings: dict[tuple[str, str], list[Finding]]
    """By difficulty and id."""
    episodes: int

    @property
    def failures(self) -> list[str]:
        return [
            f"{env_id}, {difficulty}, {finding.check}: {finding.problem}"
            for (difficulty, env_id), findings in self.findings.items()
            for finding in findings
            if finding.problem
        ]

    def as_json(self) -> dict[str, Any]:
        rows = [
            {"env": env_id, "difficulty": difficulty, **finding._asdict()}
            for (difficulty, env_id), findings in self.findings.items()
            for finding in findings
        ]
        return {"passed": not self.failures, "episodes": self.episodes, "findings": rows}

    def __str__(self) -> str:
        tables = []
        for difficulty, cells in groupby(self.findings.items(), lambda item: item[0][0]):
            columns = {env_id.removeprefix("Abstain-"): findings for (_, env_id), findings in cells}
            rows = [[row[0].check, *map(str, row)] for row in zip(*columns.values(), strict=True)]
            tables.append(format_table([difficulty, *columns], rows))
        summary = f"{len(self.failures)} check(s) failed" if self.failures else "no check failed"
        return "\n\n".join([*tables, f"{self.episodes:,} episodes; {summary}."])
