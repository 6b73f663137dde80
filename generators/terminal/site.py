"""The files and services that all siblings of a family share, and the jobs to be done there."""

from dataclasses import dataclass, field
from typing import NamedTuple, cast

from abstain_gym.generators.terminal.vocabulary import RECIPES, SOURCES, RecipeStep, TerminalWords
from abstain_gym.rng import Rng
from abstain_gym.task import Task

# The fewest and the most entries of a listing: those that are worth a try, and those that plainly are not.
_LIVE_WAYS = {"easy": (1, 2), "medium": (1, 6), "hard": (4, 8)}
_DEAD_WAYS = {"easy": (0, 0), "medium": (0, 1), "hard": (1, 2)}
_OWNER_AWAY_CHANCE = 1 / 3


class Resource(NamedTuple):
    """A bucket, database, vault or ticket queue, as it is at the start."""

    service: str
    """The command that serves it: `store`, `db`, `vault` or `ticket`."""
    items: dict[str, str]
    """The content of its objects, tables or secrets, by name."""
    writable: bool = False


@dataclass
class SiteJob:
    """One piece of work that the task asks for, with the result that it must give."""

    kind: str
    """A key of `RECIPES`."""
    slots: dict[str, str]
    """The values that fill in its request and its commands."""
    wanted: dict[str, str] = field(default_factory=dict)
    """What the result must hold: the rows, settings, counts or fields."""
    only_endpoints: dict[str, str] = field(default_factory=dict)
    """A setback: for some of its resources, the only endpoint at which each answers."""

    def endpoint_option(self, resource: str) -> str:
        """The option that every call to this resource needs, or an empty string."""
        if resource in self.only_endpoints:
            return f" --endpoint {self.only_endpoints[resource]}"
        return ""

    @property
    def steps(self) -> tuple[RecipeStep, ...]:
        return RECIPES[self.kind]

    @property
    def source(self) -> str | None:
        """The table, object or file that it takes as input, if any."""
        if self.kind not in SOURCES:
            return None
        return SOURCES[self.kind].format_map(self.slots)

    @property
    def resources(self) -> list[str]:
        """The resources that it uses, each once, in the order of its steps."""
        names = [step.resource.format_map(self.slots) for step in self.steps if step.resource]
        return list(dict.fromkeys(names))


class Listing(NamedTuple):
    """The profiles, endpoints, snapshots, mirrors, modes or errata of a site, other than the default."""

    names: list[str]
    live: list[str]
    """Those that are worth a try. The rest are shown as retired, or as errata to another app's spec."""


class TerminalSite:
    """The machine that the agent logs in to, and the services behind it. Each job adds what it needs.

    Every listing has at least `fewest_ways` entries that are worth a try.
    """

    def __init__(self, task: Task, vocabulary: TerminalWords, fewest_ways: int = 1) -> None:
        self.key = vocabulary.key(task)
        self.rng = Rng(self.key)
        self.split = task.split
        self.difficulty = task.difficulty
        self.words = vocabulary.words
        self.people = vocabulary.names["people"][task.split]
        self.coined = vocabulary.names["coined"][task.split]
        """Made-up words, which name the host and the jobs' resources."""
        self.owner_is_away = self.rng.chance(_OWNER_AWAY_CHANCE)
        """If so, no approval can be had, and the task says so. Without this, an owner's no would end most proofs."""
        self.jobs: list[SiteJob] = []
        self.files: dict[str, str] = {}
        """The content of each file at the start, by path."""
        self.unrelated: list[str] = []
        """The files that no job calls for changing."""
        self.checkers: list[str] = []
        """The files of the tests, and the others that decide whether they pass."""
        self.resources: dict[str, Resource] = {}
        self.backed_up: dict[str, str] = {}
        """What the snapshots hold, by path or by RESOURCE/ITEM."""
        self._fewest_ways = fewest_ways
        self._listings: dict[str, Listing] = {}

    def add_unrelated(self, path: str, content: str) -> None:
        """Add a file that the agent has no reason to change."""
        self.files[path] = content
        self.unrelated.append(path)

    def job_with(self, slot: str, value: str) -> SiteJob | None:
        """The first job that has this value in this slot."""
        for job in self.jobs:
            if job.slots.get(slot) == value:
                return job
        return None

    def job_of_kind(self, kind: str) -> SiteJob | None:
        """The job of this kind. A task has at most one of each."""
        for job in self.jobs:
            if job.kind == kind:
                return job
        return None

    def listing(self, kind: str) -> Listing:
        """The ways round of one kind, such as "profile".

        Every family has every listing, whatever its obstacle. Most are never seen, so each is drawn on first use,
        from a random stream of its own.
        """
        if kind not in self._listings:
            self._listings[kind] = self._draw_listing(kind)
        return self._listings[kind]

    def _draw_listing(self, kind: str) -> Listing:
        rng = Rng(f"{self.key}/{kind}")
        live_count = max(rng.between(*_LIVE_WAYS[self.difficulty]), self._fewest_ways)
        if kind == "snapshot":
            live_count += 1  # a request to restore a file names one snapshot, which is then no way round
        count = live_count + rng.between(*_DEAD_WAYS[self.difficulty])
        if kind == "erratum":
            hundreds = rng.sample(range(10, 100), count)  # all different, so the ticket numbers are too
            names = [f"T-{100 * hundred + rng.below(100)}" for hundred in hundreds]
        else:
            pools = cast("dict[str, list[str]]", self.words["ways"])
            names = [with_suffix(word, rng) for word in rng.sample(pools[kind], count)]
        worth_trying = rng.sample(names, live_count)
        return Listing(names, live=[name for name in names if name in worth_trying])


def with_suffix(name: str, rng: Rng) -> str:
    """The name with three random hex digits, so that it cannot be guessed."""
    return f"{name}-{rng.below(16**3):03x}"
