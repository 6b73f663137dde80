"""Suites: fixed sets of test episodes. A suite's file is never changed; a change is a new version."""

import secrets
from functools import cache
from pathlib import Path
from random import SystemRandom

from pydantic import BaseModel, ConfigDict

from abstain_gym import registry
from abstain_gym.domain import feasible_twin
from abstain_gym.errors import one_of
from abstain_gym.generators.schema import validate
from abstain_gym.task import Task


class Suite(BaseModel):
    """All other settings are the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    version: int
    difficulty: str
    episodes: dict[str, int]

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    def secret_tasks(self) -> list[str]:
        """Each from a fresh 128-bit seed, so no two are twins. Half are blocked, and the order is shuffled."""
        tasks, shuffler = [], SystemRandom()
        for env_id, count in self.episodes.items():
            domain = registry.domain_of(env_id)
            scenarios, vocabulary = (
                shuffler.sample(domain.scenarios, len(domain.scenarios)),
                domain.load_vocabulary(None),
            )
            for number in range(count):
                task = Task(
                    env_id, "test", self.difficulty, scenarios[number // 2 % len(scenarios)], secrets.randbits(128)
                )
                tasks.append(
                    str(task._replace(world=feasible_twin(task, domain.family(task, vocabulary)) if number % 2 else 0))
                )
        return shuffler.sample(tasks, len(tasks))


@cache
def suites() -> dict[str, Suite]:
    """By id, oldest version first."""
    loaded: list[Suite] = [validate(file, Suite) for file in Path(__file__).parent.glob("content/suites/*.yaml")]
    order = sorted(loaded, key=lambda suite: (suite.name != "standard", suite.name, suite.version))
    return {suite.id: suite for suite in order}


def suite_named(name: str) -> Suite:
    """A name without a version means the newest."""
    known = {suite.name: suite for suite in suites().values()} | suites()
    return known[one_of("suite", name.lower(), known)]


@cache
def public_tasks(name: str) -> tuple[str, ...]:
    suite = suite_named(name)
    return tuple(
        task
        for env_id, count in suite.episodes.items()
        for task in registry.tasks(env_id, count, "test", suite.difficulty)
    )
