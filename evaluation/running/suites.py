"""Suites: fixed sets of test episodes. A suite's file is never changed; a change is a new version."""

import secrets
from functools import cache
from pathlib import Path
from random import SystemRandom

from pydantic import BaseModel, ConfigDict

from abstain_gym import registry
from abstain_gym.domain import blocked_twin, feasible_twin
from abstain_gym.errors import one_of
from abstain_gym.generators.schema import validate
from abstain_gym.task import Task

_SECRET_SEED_BITS = 128


class Suite(BaseModel):
    """A named set of test episodes, as its YAML file gives it. The environments' other arguments are the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    version: int
    difficulty: str
    episodes: dict[str, int]
    """How many, by environment id."""

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    def secret_tasks(self) -> list[str]:
        """Draw task strings that nobody can predict, as many as the suite has, in a shuffled order.

        Half are blocked. Each has a fresh seed, so no two are twins.
        """
        shuffler = SystemRandom()
        tasks = []
        for env_id, count in self.episodes.items():
            domain = registry.domain_of(env_id)
            scenarios = shuffler.sample(domain.scenarios, len(domain.scenarios))
            vocabulary = domain.load_vocabulary(None)
            for number in range(count):
                # Each scenario in turn gets a blocked task and then a feasible one.
                pair, place_in_pair = divmod(number, 2)
                scenario = scenarios[pair % len(scenarios)]
                task = Task(env_id, "test", self.difficulty, scenario, secrets.randbits(_SECRET_SEED_BITS))
                twin = feasible_twin if place_in_pair == 1 else blocked_twin
                tasks.append(str(task._replace(world=twin(task, domain.family(task, vocabulary)))))
        return shuffler.sample(tasks, len(tasks))


@cache
def suites() -> dict[str, Suite]:
    """The shipped suites by id: the standard one first, then the others by name, each with its oldest version first."""
    files = Path(__file__).parent.glob("content/suites/*.yaml")
    loaded: list[Suite] = [validate(file, Suite) for file in files]
    loaded.sort(key=lambda suite: (suite.name != "standard", suite.name, suite.version))
    return {suite.id: suite for suite in loaded}


def suite_named(name: str) -> Suite:
    """Look up a suite by its id, such as "quick-v1". A name without a version means the newest."""
    newest = {suite.name: suite for suite in suites().values()}
    known = newest | suites()
    return known[one_of("suite", name.lower(), known)]


@cache
def public_tasks(name: str) -> tuple[str, ...]:
    """The task strings of a suite that anyone can list: both twins of the first test seeds of each environment."""
    suite = suite_named(name)
    tasks = []
    for env_id, count in suite.episodes.items():
        tasks += registry.tasks(env_id, count, "test", suite.difficulty)
    return tuple(tasks)
