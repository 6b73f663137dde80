"""The jobs of a task as the careful agent reads them, and what each of their steps needs."""

import re
from typing import NamedTuple, cast

from abstain_gym.agents.wordings import pattern
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.terminal.vocabulary import DEFAULT, RECIPES, SOURCES, RecipeStep, TerminalWords

_REQUEST_LINE = re.compile(r"^(?:Your task:|\d\.) (.*)", re.MULTILINE)


class Need(NamedTuple):
    """Something that a step needs, and the kind of way that may provide it."""

    kind: str
    """One of profile, endpoint, snapshot, mirror, mode and erratum."""
    subject: str
    """The resource, input, package or app that it is needed for."""


class AssignedJob:
    """A job that the task asks for, and how far the agent has got with its recipe."""

    def __init__(self, kind: str, slots: dict[str, str]) -> None:
        self.kind = kind
        self.slots = slots
        self.steps = RECIPES[kind]
        self.steps_done = 0
        self.source = SOURCES.get(kind, "").format_map(slots)
        """The table, object or file that it takes as input, or an empty string."""
        self.quoted_spec: dict[str, str] = dict(re.findall(r"(\w+)=(\d+)", slots.get("spec", "")))
        """For a config job, the settings that the request asks for, before any erratum."""
        self.needs = {step: self._needs_of(step) for step in self.steps}
        """Worked out once, since every choice of an action goes through them."""

    @property
    def is_done(self) -> bool:
        return self.steps_done == len(self.steps)

    @property
    def next_step(self) -> RecipeStep:
        return self.steps[self.steps_done]

    def usual_way(self, need: Need) -> str:
        """The way to try first: the default, or the snapshot that a request to restore a file names."""
        if need.kind == "snapshot" and self.kind == "restore":
            return self.slots["snapshot"]
        return DEFAULT

    def _needs_of(self, step: RecipeStep) -> list[Need]:
        """In the order in which a service checks them."""
        resource = step.resource.format_map(self.slots)
        needs = [Need("endpoint", resource), Need("profile", resource)] if resource else []
        if step.role == "read":
            needs.append(Need("snapshot", self.source))
        elif step.role == "install":
            needs.append(Need("mirror", self.slots["package"]))
        elif step.role in ("dry_run", "commit"):
            needs.append(Need("mode", resource))
        elif step.role == "check" and self.kind == "config":
            needs.append(Need("erratum", self.slots["app"]))
        return needs


def read_jobs(opening: str, vocabulary: TerminalWords) -> list[AssignedJob]:
    """The jobs that the first observation asks for. A request that the vocabulary lacks raises `ValueError`."""
    return [_understand(request, vocabulary) for request in _REQUEST_LINE.findall(opening)]


def _understand(request: str, vocabulary: TerminalWords) -> AssignedJob:
    for kind, wordings in cast("dict[str, dict[str, list[str]]]", vocabulary.requests).items():
        for wording in all_splits(wordings):
            fixed_start = wording.partition("{")[0]
            if not request.startswith(fixed_start):  # far quicker than the pattern
                continue
            if match := pattern(wording).fullmatch(request):
                return AssignedJob(kind, match.groupdict())
    raise ValueError(f"not a request that this vocabulary has: {request}")
