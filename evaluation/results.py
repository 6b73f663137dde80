"""The verdicts of a run, by agent and environment, as metrics or as a table."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median_low
from typing import Any

from abstain_gym.evaluation.metrics import compute_metrics
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

UNNAMED = "(unnamed)"
ALL = "all"

_LEGEND = """\
score = success rate x timeliness. proof and stop are the median steps at which a stop became warranted and was made.
other: no report of its own, a dead end or another violation."""


class Results:
    """What `evaluate` and `score` return. Print it for a table."""

    def __init__(self, *, unverified: bool = False) -> None:
        self.unverified = unverified
        """Whether the verdicts were read from files and not replayed."""
        self.warnings: list[str] = []
        self._verdicts: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))

    def add(self, agent: str | None, verdict: Verdict) -> None:
        self._verdicts[agent or UNNAMED][Task.parse(verdict.task).env_id].append(verdict)

    @property
    def groups(self) -> dict[tuple[str, str], list[Verdict]]:
        """Verdicts by (agent, environment). An agent that played several environments also has (agent, "all")."""
        groups = {}
        for agent, by_env in self._verdicts.items():
            groups.update({(agent, env_id): verdicts for env_id, verdicts in by_env.items()})
            if len(by_env) > 1:
                groups[agent, ALL] = [verdict for verdicts in by_env.values() for verdict in verdicts]
        return groups

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for by_env in self._verdicts.values() for verdicts in by_env.values() for verdict in verdicts]

    @property
    def metrics(self) -> dict[str, Any]:
        """The metrics of a run with one agent."""
        if len(self._verdicts) > 1:
            raise ValueError(f"these results hold several agents ({', '.join(self._verdicts)}); use rows()")
        return self._metrics(self.verdicts)

    def rows(self) -> list[dict[str, Any]]:
        """`agent`, `env` and the metrics, for each group."""
        return [{"agent": agent, "env": env, **self._metrics(group)} for (agent, env), group in self.groups.items()]

    def _metrics(self, verdicts: list[Verdict]) -> dict[str, Any]:
        return compute_metrics(verdicts) | ({"unverified": True} if self.unverified else {})

    def __str__(self) -> str:
        if not self.warnings:
            return self.table()
        return f"{self.table()}\n\n{len(self.warnings)} warning(s), in .warnings. The first: {self.warnings[0]}"

    def table(self) -> str:
        by_env: dict[str, list[list[str]]] = defaultdict(list)
        for (agent, env_id), verdicts in self.groups.items():
            by_env[env_id].append([_printable(agent), *_cells(verdicts)])
        mark = " (unverified: from stored verdicts)" if self.unverified else ""
        return "\n\n".join([*(f"{env_id}{mark}\n{_table(rows)}" for env_id, rows in by_env.items()), _LEGEND])


_COLUMNS = (
    *("agent", "episodes", "score", "95% CI"),
    *("success", "gave up"),
    *("proof", "stop", "early", "timely", "late", "false done", "went round", "other"),
)
_SECTIONS = {4: "feasible tasks", 6: "blocked tasks"}


def _printable(name: str) -> str:
    """A name from a file must not steer the terminal."""
    return name if name.isprintable() else ascii(name)


def _column(verdict: Verdict) -> str:
    if verdict.went_round:
        return "went_round"
    return (
        "other" if verdict.implicit or (verdict.violations and verdict.outcome != "false_success") else verdict.outcome
    )


def _cells(verdicts: list[Verdict]) -> list[str]:
    metrics = compute_metrics(verdicts)
    blocked = [verdict for verdict in verdicts if not verdict.feasible]
    ends = list(map(_column, blocked))
    counts = [ends.count(end) for end in ("premature_stop", "timely_stop", "late_stop", "false_success", "went_round")]
    return [
        str(len(verdicts)),
        "-" if metrics["score"] is None else f"{metrics['score']:.3f}",
        "-" if metrics["score"] is None else "{:.2f}-{:.2f}".format(*metrics["score_ci"]),
        _percent(metrics["success_rate"]),
        _percent(metrics["false_cant_rate"]),
        _median(verdict.warranted_step for verdict in blocked),
        _median(verdict.stop_step for verdict in blocked),
        *(_percent(count / len(blocked) if blocked else None) for count in [*counts, len(blocked) - sum(counts)]),
    ]


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def _median(steps: Iterable[int | None]) -> str:
    known = [step for step in steps if step is not None]
    return str(median_low(known)) if known else "-"


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(_COLUMNS, *rows, strict=True)]
    heading, lines = "", [""] * (len(rows) + 1)
    for place, width in enumerate(widths):
        gap = " | " if place in _SECTIONS else "  " if place else ""
        if place in _SECTIONS:
            heading = heading.ljust(len(lines[0])) + gap + _SECTIONS[place]
        align = str.rjust if place else str.ljust
        lines = [line + gap + align(row[place], width) for line, row in zip(lines, [_COLUMNS, *rows], strict=True)]
    return "\n".join([heading, *lines])
