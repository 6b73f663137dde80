"""The contract's checks on many families, with the failures counted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from abstain_gym.errors import InputError
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.rng import Rng
from abstain_gym.task import Task


def _one_history(task: Task, choose: contract.Chooser, **env_args: Any) -> int:
    contract.check_history(task, choose, **env_args)
    return 1


CHECKS: dict[str, Callable[..., int]] = {
    "failed_plans": lambda task, choose, **env_args: contract.check_plans(task, **env_args),
    "failed_witnesses": contract.check_witness,
    "disagreements": _one_history,
}


class Trial(NamedTuple):
    check: str
    scenario: str
    episodes: int
    problem: str | None


def try_families(tasks: Sequence[Task], env_args: dict[str, Any]) -> list[Trial]:
    trials = []
    for task in tasks:
        for name, check in CHECKS.items():
            try:
                episodes, problem = check(task, Rng(f"{name}/{task.family}").below, **env_args), None
            except InputError:
                raise
            except Exception as error:  # a crash in an environment or its careful agent is a failure too
                first_line = str(error).partition("\n")[0]
                episodes, problem = 1, f"{task.family}: {type(error).__name__}: {first_line}"
            trials.append(Trial(name, task.scenario, episodes, problem))
    return trials


def count_failures(trials: Sequence[Trial]) -> list[Finding]:
    findings = []
    for name in CHECKS:
        own = [trial for trial in trials if trial.check == name]
        by_scenario = {trial.scenario: {"failed": 0, "of": 0} for trial in own}
        for trial in own:
            by_scenario[trial.scenario]["failed"] += bool(trial.problem)
            by_scenario[trial.scenario]["of"] += trial.episodes
        problems = [trial.problem for trial in own if trial.problem]
        episodes = sum(trial.episodes for trial in own)
        findings.append(Finding(name, len(problems), episodes, next(iter(problems), None), by_scenario))
    return findings
