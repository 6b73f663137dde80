"""What an audit finds, and how it is shown."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from abstain_gym.evaluation.measuring.tables import format_table


class Finding(NamedTuple):
    """The result of one check, on one environment at one difficulty.

    Attributes:
        check: The check's name, as in docs/audit.md.
        value: A count (an int) or a figure (a float). None if the sample was too small to tell.
        of: The size of the sample.
        problem: What is wrong if the check failed, and otherwise None.
        detail: More that some checks give, such as the counts for each scenario or the rule that was found.
    """

    check: str
    value: float | None
    of: int
    problem: str | None = None
    detail: Any = None

    def __str__(self) -> str:
        if self.value is None:
            figure = "-"
        elif isinstance(self.value, int):
            figure = f"{self.value:,} of {self.of:,}"
        else:
            figure = f"{self.value:.3f}"
        return f"FAIL {figure}" if self.problem else figure


@dataclass(frozen=True)
class Audit:
    """What `audit` returns. Print it for a table of each difficulty.

    Attributes:
        findings: The result of every check, by (difficulty, environment id). An opt-in scenario is audited apart,
            under the id, a space and its name.
        episodes: How many episodes were played.
    """

    findings: dict[tuple[str, str], list[Finding]]
    episodes: int

    @property
    def failures(self) -> list[str]:
        """A line for each check that failed, with its environment, difficulty and problem. Empty if all passed."""
        return [
            f"{env_id}, {difficulty}, {finding.check}: {finding.problem}"
            for (difficulty, env_id), findings in self.findings.items()
            for finding in findings
            if finding.problem
        ]

    def as_json(self) -> dict[str, Any]:
        """Give the audit as plain dicts, lists and numbers.

        Returns:
            A dict with `passed`, `episodes` and `findings`. The last is a list of dicts, each with `env`,
            `difficulty`, the fields of a `Finding`, and `scenario` if it is about an opt-in one.
        """
        rows = []
        for (difficulty, column), findings in self.findings.items():
            env_id, _, scenario = column.partition(" ")
            cell = {"env": env_id, "difficulty": difficulty} | ({"scenario": scenario} if scenario else {})
            rows += [cell | finding._asdict() for finding in findings]
        return {"passed": not self.failures, "episodes": self.episodes, "findings": rows}

    def __str__(self) -> str:
        columns_by_difficulty: dict[str, dict[str, list[Finding]]] = defaultdict(dict)
        for (difficulty, env_id), findings in self.findings.items():
            columns_by_difficulty[difficulty][env_id.removeprefix("Abstain-")] = findings
        tables = [_table(difficulty, columns) for difficulty, columns in columns_by_difficulty.items()]
        summary = f"{len(self.failures)} check(s) failed" if self.failures else "no check failed"
        return "\n\n".join([*tables, f"{self.episodes:,} episodes; {summary}."])


def _table(difficulty: str, columns: dict[str, list[Finding]]) -> str:
    """A table with a column for each environment, and a row for each check. Some are only for a natural briefing."""
    cells = [{finding.check: str(finding) for finding in findings} for findings in columns.values()]
    checks = dict.fromkeys(check for column in sorted(cells, key=len, reverse=True) for check in column)
    rows = [[check, *(column.get(check, "-") for column in cells)] for check in checks]
    return format_table([difficulty, *columns], rows)
