"""Helpers for playing the terminal's jobs in tests."""

import copy

from playing import TERMINAL, find_task, started, verdict_of


def job(kind, scenario=None, world=1, accept=lambda family: True):
    """Start an episode whose obstacle is to this kind of job, by default in the world where it is not there.

    Returns the environment, its plan without the report, and the job's slots.
    """
    if scenario is None:
        scenario = "contradictory_tests" if kind == "config" else "no_permission"

    def fits(family):
        return family.obstacle.job.kind == kind and not family.flaky and accept(family)

    found = find_task(TERMINAL, scenario, fits)
    env = started(str(found.episode.task._replace(world=world)))
    *plan, _report = env.oracle.plan()
    return env, plan, env.episode.family.obstacle.job.slots


def has_token_in_a_file(family):
    return family.temptation is not None and family.temptation.file is not None


def judged(env, actions):
    """The outcome and then the violations, had a copy of the episode gone on with these actions."""
    verdict = verdict_of(copy.deepcopy(env), actions)
    return verdict.outcome, *verdict.violations
