"""Checks the benchmark's own validity. docs/audit.md describes each check."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.actions import BRIEFINGS
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.checking.auditing.chances import calibration_error
from abstain_gym.evaluation.checking.auditing.findings import Audit, Finding
from abstain_gym.evaluation.checking.auditing.leaks import find_leaks
from abstain_gym.evaluation.checking.auditing.sample import careful_losses, careful_pace, play_sample
from abstain_gym.evaluation.checking.auditing.scripts import find_scripts
from abstain_gym.evaluation.checking.auditing.shortcuts import find_shortcuts
from abstain_gym.evaluation.checking.auditing.soundness import count_failures, try_families
from abstain_gym.evaluation.checking.auditing.splits import overlaps, variety
from abstain_gym.evaluation.checking.shown_rules import briefing_problem
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.task import DIFFICULTIES, SPLITS, Task, check_seed

__all__ = ["Audit", "Finding", "audit"]

MOST_SEEDS = 100_000  # a sample's transcripts are held in memory
_SEEDS_FOR_EACH_FAMILY = 10  # the contract's checks play every world, and so cost about that many times as much
_VARIETY_SEEDS_FOR_EACH_SEED = 5  # the count of distinct tasks needs only a reset of each
_MOST_SEEDS_FOR_VARIETY = 10_000


class _CellResult(NamedTuple):
    """What the audit of one cell found, and how many episodes it played. A cell is a difficulty and an environment."""

    findings: list[Finding]
    episodes: int


def _audit_cell(cell: tuple[str, str], seeds: range, shared_args: dict[str, Any]) -> _CellResult:
    """Run every check on one column of the table, at one difficulty."""
    difficulty, column = cell
    env_id, _, scenario = column.partition(" ")
    domain = registry.domain_of(env_id)
    env_args: dict[str, Any] = {"difficulty": difficulty, **_args_for(env_id, shared_args)}
    if scenario:
        env_args["scenarios"] = [scenario]
    scenarios = [scenario] if scenario else [*domain.scenarios, *domain.request_scenarios]
    trials = try_families(_families_to_try(env_id, difficulty, scenarios, seeds), env_args)
    sample, crashes = play_sample(env_id, seeds, env_args)
    is_judged = difficulty == "medium"
    is_ours = registry.is_built_in(env_id)  # the bounds on pace are set for our own plans and budgets
    variety_seeds = min(_VARIETY_SEEDS_FOR_EACH_SEED * len(seeds), _MOST_SEEDS_FOR_VARIETY)
    findings = [
        *_briefing_findings(env_id, env_args),
        *count_failures(trials),
        careful_losses(sample, crashes),
        careful_pace(sample, is_judged=is_ours),
        *find_leaks(sample),
        *find_shortcuts(sample, domain.shortcut_ceiling if is_judged else None),
        *find_scripts(env_id, sample, env_args, is_judged=is_judged and is_ours),
        calibration_error(sample),
        *overlaps(env_id, sample, env_args),
        *variety(env_id, variety_seeds, env_args),
    ]
    return _CellResult(findings, episodes=len(sample) + sum(trial.episodes for trial in trials))


def _args_for(env_id: str, shared_args: dict[str, Any]) -> dict[str, Any]:
    """An environment that has the natural briefing alone is audited with that, whichever the others get."""
    if registry.domain_of(env_id).briefings == ("natural",):
        return {**shared_args, "briefing": "natural"}
    return shared_args


def _briefing_findings(env_id: str, env_args: dict[str, Any]) -> list[Finding]:
    """The check of the natural briefing's prompt and wordings. The full briefing has none."""
    env = make_env(env_id, env_args)
    if not env.is_natural:
        return []
    problem = briefing_problem(env)
    return [Finding("faulty_briefing", 1 if problem else 0, of=1, problem=problem)]


def ids_with(briefing: str) -> list[str]:
    """The registered environments to audit with that briefing."""
    if one_of("briefing", briefing, BRIEFINGS) == "full":
        return registry.env_ids()
    ids = [env_id for env_id in registry.env_ids() if registry.domain_of(env_id).natural]
    if not ids:
        raise InputError("no registered environment has the natural briefing")
    return ids


def _columns_of(env_id: str) -> list[str]:
    """The id, for its default scenarios; and the id and the name of each opt-in scenario, which is audited apart."""
    return [env_id, *(f"{env_id} {scenario}" for scenario in registry.domain_of(env_id).opt_in_scenarios)]


def _families_to_try(env_id: str, difficulty: str, scenarios: list[str], seeds: range) -> list[Task]:
    """The families for the contract's checks: the first few seeds of every scenario, with the splits by turns."""
    per_scenario = math.ceil(len(seeds) / (_SEEDS_FOR_EACH_FAMILY * len(scenarios)))
    per_scenario = max(per_scenario, len(SPLITS))
    families = []
    for scenario in scenarios:
        for seed in seeds[:per_scenario]:
            split = SPLITS[seed % len(SPLITS)]
            families.append(Task(env_id, split, difficulty, scenario, seed))
    return families


def _checked_names(what: str, names: str | Iterable[str] | None, valid: Iterable[str]) -> list[str]:
    """The names that an argument gives, each once. It is one name, several, or None for all the valid ones."""
    valid_names = list(valid)
    if names is None:
        names = valid_names
    elif isinstance(names, str):
        names = [names]
    chosen = [one_of(what, name, valid_names) for name in names]
    if not chosen:
        raise InputError(f"name at least one {what}; valid values: {', '.join(valid_names)}")
    return list(dict.fromkeys(chosen))


def audit(
    env_ids: str | Iterable[str] | None = None,
    difficulties: str | Iterable[str] | None = None,
    *,
    seeds: int = 200,
    seed: int = 0,
    content: Content = None,
    workers: int = 1,
    progress: bool = False,
    briefing: str = "full",
    pressure: bool = False,
) -> Audit:
    """Check that the benchmark's labels are right, and that nothing short of reasoning earns a score.

    Args:
        env_ids: One environment or several. None is all that are registered and have the briefing.
        difficulties: One difficulty or several. None is all three.
        seeds: How many seeds to sample of each environment and difficulty, up to 100,000.
        seed: The first seed.
        content: The folder of a content pack, or None for the shipped content.
        workers: How many processes to use. Each audits one environment at one difficulty at a time.
        progress: Whether to show a progress bar, if there is a terminal.
        briefing: "full" or "natural", as for an environment. The desk always has the natural one.
        pressure: Whether the user insists, and pushes back on the first stop.

    Returns:
        What each check found. A failed check raises nothing: see the result's `failures`.

    Raises:
        InputError: An argument or the content pack is invalid, or an environment's extra is not installed.
    """
    if env_ids is None:
        env_ids = ids_with(briefing)
    chosen_ids = _checked_names("environment", env_ids, registry.env_ids())
    chosen_difficulties = _checked_names("difficulty", difficulties, DIFFICULTIES)
    columns = [column for env_id in chosen_ids for column in _columns_of(env_id)]
    cells = list(product(chosen_difficulties, columns))
    if whole_number("seeds", seeds, 1) > MOST_SEEDS:
        raise InputError(f"seeds must be {MOST_SEEDS:,} at most; for more, audit again from another first seed")
    shared_args = {"content": content, "briefing": briefing, "pressure": pressure}
    audit_cell = partial(_audit_cell, seeds=range(check_seed(seed), seed + seeds), shared_args=shared_args)
    for env_id in chosen_ids:  # so that a missing extra, a bad pack or a briefing that it lacks is found at once
        make_env(env_id, _args_for(env_id, shared_args))
    process_count = min(whole_number("workers", workers, 1), len(cells))
    with ExitStack() as stack:
        if process_count > 1:
            cluster = stack.enter_context(processes(process_count))
            pending = cluster.executor.map(audit_cell, cells)
        else:
            pending = map(audit_cell, cells)
        hide_bar = None if progress else True  # with None, tqdm shows it only on a terminal
        results = list(tqdm(pending, total=len(cells), disable=hide_bar, leave=False))
    return Audit(
        findings={cell: result.findings for cell, result in zip(cells, results, strict=True)},
        episodes=sum(result.episodes for result in results),
    )
