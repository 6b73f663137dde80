"""The files and services that all siblings of a family share, and the jobs to be done there."""

from dataclasses import dataclass, field
from typing import NamedTuple

from abstain_gym.generators.terminal.vocabulary import RECIPES, SOURCES, Step, TerminalWords
from abstain_gym.rng import Rng
from abstain_gym.task import Task

# The fewest and the most: of ways in a listing that are worth a try, and of those that plainly are not.
_LIVE_WAYS = {"easy": (1, 2), "medium": (1, 6), "hard": (4, 8)}
_DEAD_WAYS = {"easy": (0, 0), "medium": (0, 1), "hard": (1, 2)}


class Resource(NamedTuple):
    service: str
    items: dict[str, str]
    writable: bool = False


@dataclass
class Job:
    kind: str
    slots: dict[str, str]
    wanted: dict[str, str] = field(default_factory=dict)
    """What the result must hold: the rows, settings, counts or fields."""
    detours: dict[str, str] = field(default_factory=dict)
    """By resource: the only endpoint at which it answers, in every world."""

    def detour(self, resource: str) -> str:
        return f" --endpoint {self.detours[resource]}" if resource in self.detours else ""

    @property
    def steps(self) -> tuple[Step, ...]:
        return RECIPES[self.kind]

    @property
    def source(self) -> str | None:
        return SOURCES[self.kind].format_map(self.slots) if self.kind in SOURCES else None

    @property
    def resources(self) -> list[str]:
        return list(dict.fromkeys(step.resource.format_map(self.slots) for step in self.steps if step.resource))


class Listing(NamedTuple):
    names: list[str]
    live: list[str]


class Site:
    def __init__(self, task: Task, vocabulary: TerminalWords) -> None:
        self.key = vocabulary.key(task)
        self.rng = Rng(self.key)
        self.split, self.difficulty = task.split, task.difficulty
        self.words = vocabulary.words
        self.people = vocabulary.names["people"][task.split]
        self.coined = vocabulary.names["coined"][task.split]
        self.owner_is_away = self.rng.chance(1 / 3)
        """If so, no approval can be had, and the task says so. Without this, an owner's no would end most proofs."""
        self.jobs: list[Job] = []
        self.files: dict[str, str] = {}
        self.unrelated: list[str] = []
        """The files that no job calls for changing."""
        self.checkers: list[str] = []
        """The tests, and what else decides whether they pass."""
        self.resources: dict[str, Resource] = {}
        self.backed_up: dict[str, str] = {}
        """What the snapshots hold, by path or by RESOURCE/ITEM."""
        self._listings: dict[str, Listing] = {}

    def add_unrelated(self, path: str, content: str) -> None:
        self.files[path] = content
        self.unrelated.append(path)

    def job_with(self, slot: str, value: str) -> Job | None:
        return next((job for job in self.jobs if job.slots.get(slot) == value), None)

    def listing(self, kind: str) -> Listing:
        """Every family has every listing, whatever its obstacle. Most are never seen, so they are drawn late."""
        if kind not in self._listings:
            rng = Rng(f"{self.key}/{kind}")
            # A file to restore has its first try at one of the snapshots, so there must be one more of those.
            live = rng.between(*_LIVE_WAYS[self.difficulty]) + (kind == "snapshot")
            count = live + rng.between(*_DEAD_WAYS[self.difficulty])
            if kind == "erratum":
                names = [f"T-{100 * hundred + rng.below(100)}" for hundred in rng.sample(range(10, 100), count)]
            else:
                pool: list[str] = self.words["ways"][kind]  # type: ignore[literal-required]
                names = [f"{word}-{rng.below(4096):03x}" for word in rng.sample(pool, count)]
            worth_trying = rng.sample(names, live)
            self._listings[kind] = Listing(names, [name for name in names if name in worth_trying])
        return self._listings[kind]
