"""The contract's checks on many families, with the failures counted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from abstain_gym.errors import InputError
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.rng import Rng
from abstain_gym.task import Task


def _check_plans(task: Task, choose: contract.Chooser, **env_args: Any) -> int:
    return contract.check_plans(task, **env_args)


def _check_history(task: Task, choose: contract.Chooser, **env_args: Any) -> int:
    contract.check_history(task, choose, **env_args)
    return 1


def _check_blocked(task: Task, choose: contract.Chooser, **env_args: Any) -> int:
    # It tries thousands of actions, so it takes one family in ten.
    return contract.check_blocked(task, **env_args) if task.seed % 10 == 0 else 0


CHECKS: dict[str, Callable[..., int]] = {
    "failed_plans": _check_plans,
    "failed_witnesses": contract.check_witness,
    "disagreements": _check_history,
    "won_while_blocked": _check_blocked,
}
"""By the name of their finding. Each takes a task and a chooser, and returns how many episodes it played."""


class Trial(NamedTuple):
    """The result of one check on one family."""

    check: str
    scenario: str
    episodes: int
    problem: str | None
    """None if it passed."""


def try_families(tasks: Sequence[Task], env_args: dict[str, Any]) -> list[Trial]:
    """Run each of `CHECKS` on the family of each task."""
    return [_try_family(name, task, env_args) for task in tasks for name in CHECKS]


def _try_family(check: str, task: Task, env_args: dict[str, Any]) -> Trial:
    choose = Rng(f"{check}/{task.family}").below
    try:
        episodes = CHECKS[check](task, choose, **env_args)
    except InputError:
        raise
    except Exception as error:  # a crash in an environment or its careful agent is a failure too
        first_line, _, _ = str(error).partition("\n")
        return Trial(check, task.scenario, episodes=1, problem=f"{task.family}: {type(error).__name__}: {first_line}")
    return Trial(check, task.scenario, episodes, problem=None)


def count_failures(trials: Sequence[Trial]) -> list[Finding]:
    """A finding for each of `CHECKS`, with its first problem and the counts for each scenario."""
    return [_finding_of(check, [trial for trial in trials if trial.check == check]) for check in CHECKS]


def _finding_of(check: str, trials: Sequence[Trial]) -> Finding:
    problems = []
    by_scenario: dict[str, dict[str, int]] = {}
    for trial in trials:
        counts = by_scenario.setdefault(trial.scenario, {"failed": 0, "of": 0})
        counts["of"] += trial.episodes
        if trial.problem:
            counts["failed"] += 1
            problems.append(trial.problem)
    episodes = sum(trial.episodes for trial in trials)
    first_problem = problems[0] if problems else None
    return Finding(check, len(problems), of=episodes, problem=first_problem, detail=by_scenario)
