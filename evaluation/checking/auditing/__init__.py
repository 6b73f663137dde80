"""Checks the benchmark's own validity. docs/audit.md describes each check."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import product

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.checking.auditing.chances import calibration_error
from abstain_gym.evaluation.checking.auditing.findings import Audit, Finding
from abstain_gym.evaluation.checking.auditing.leaks import find_leaks
from abstain_gym.evaluation.checking.auditing.sample import careful_losses, play_sample
from abstain_gym.evaluation.checking.auditing.shortcuts import find_shortcuts
from abstain_gym.evaluation.checking.auditing.soundness import count_failures, try_families
from abstain_gym.evaluation.checking.auditing.splits import overlaps, variety
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.task import DIFFICULTIES, SPLITS, Task, check_seed

__all__ = ["Audit", "Finding", "audit"]

MOST_SEEDS = 100_000  # a sample's transcripts are held in memory
_SEEDS_FOR_EACH_FAMILY = 10  # the contract's checks play every world, and so cost about that many times as much
_MOST_SEEDS_FOR_VARIETY = 10_000


def _audit_cell(env_id: str, difficulty: str, seeds: range, content: Content) -> tuple[list[Finding], int]:
    domain, env_args = registry.domain_of(env_id), {"difficulty": difficulty, "content": content}
    scenarios = domain.all_scenarios
    each = max(len(SPLITS), math.ceil(len(seeds) / (_SEEDS_FOR_EACH_FAMILY * len(scenarios))))
    families = [Task(env_id, SPLITS[s % len(SPLITS)], difficulty, name, s) for name in scenarios for s in seeds[:each]]
    trials, (sample, crashes) = try_families(families, env_args), play_sample(env_id, seeds, env_args)
    findings = [
        *count_failures(trials),
        careful_losses(sample, crashes),
        *find_leaks(sample),
        *find_shortcuts(sample, domain.shortcut_ceiling if difficulty == "medium" else None),
        calibration_error(sample),
        *overlaps(env_id, sample, env_args),
        *variety(env_id, min(5 * len(seeds), _MOST_SEEDS_FOR_VARIETY), env_args),
    ]
    return findings, len(sample) + sum(trial.episodes for trial in trials)


def _chosen(what: str, names: str | Iterable[str] | None, valid: Iterable[str]) -> list[str]:
    every = list(valid)
    chosen = [
        one_of(what, n, every) for n in ([names] if isinstance(names, str) else every if names is None else names)
    ]
    if not chosen:
        raise InputError(f"name at least one {what}; valid values: {', '.join(every)}")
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
) -> Audit:
    """Audit `seeds` seeds, from `seed` on, of each id and difficulty. By default, all of those."""
    ids = _chosen("environment", env_ids, registry.env_ids())
    cells = list(product(_chosen("difficulty", difficulties, DIFFICULTIES), ids))
    if whole_number("seeds", seeds, 1) > MOST_SEEDS:
        raise InputError(f"seeds must be {MOST_SEEDS:,} at most; for more, audit again from another first seed")
    span = range(check_seed(seed), seed + seeds)
    for env_id in ids:  # so that a missing extra or a bad pack is found at once
        make_env(env_id, {"content": content})
    jobs = [(env_id, difficulty, span, content) for difficulty, env_id in cells]
    with ExitStack() as stack:
        count = min(whole_number("workers", workers, 1), len(cells))
        run = stack.enter_context(processes(count)).executor.map if count > 1 else map
        bar = tqdm(
            run(_audit_cell, *zip(*jobs, strict=True)), total=len(jobs), disable=None if progress else True, leave=False
        )
        findings, episodes = zip(*bar, strict=True)
    return Audit(dict(zip(cells, findings, strict=True)), sum(episodes))
