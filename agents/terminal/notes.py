"""What the services' status lines have said about the ways round an obstacle."""

import re
from collections import defaultdict

from abstain_gym.generators.terminal.vocabulary import DEFAULT

_STATUS = re.compile(
    r"\[(?:store|db|vault|backup|pkg|svc|runtests|auth|ticket|board)\] (.*)|The user has passed it on\. (.*)"
)
_LISTED = {
    "all your profiles": "profile",
    "all endpoints": "endpoint",
    "all snapshots": "snapshot",
    "all mirrors": "mirror",
}

# kind of way: how a line says that one of them does not work for a subject
_CLOSED = {
    "profile": re.compile(r"403 (?P<subject>\S+): the profile (?P<way>\S+) .*"),
    "endpoint": re.compile(r"503 (?P<subject>\S+) at the endpoint (?P<way>\S+): .*(?<!try again)"),
    "snapshot": re.compile(r"the snapshot (?P<way>\S+) holds no copy of (?P<subject>\S+)"),
    "mirror": re.compile(r"404 the mirror (?P<way>\S+) has no package (?P<subject>\S+)"),
    "mode": re.compile(r"dry run on (?P<subject>\S+) in the mode (?P<way>\S+): .* Other modes: (?P<others>.*)"),
    "erratum": re.compile(r"(?P<way>\S+), erratum to the spec of (?P<subject>\S+): .* Every value stays as it is\."),
}


class Notes:
    def __init__(self, sources: list[str], specs: dict[str, dict[str, str]]) -> None:
        self._sources = sources
        self.specs = specs
        """What each app's spec requires, errata included."""
        self.listed: dict[str, list[str]] = {}
        self.closed: dict[tuple[str, str], set[str]] = defaultdict(set)
        """By kind of way and subject: the ways that do not work. The usual one is `DEFAULT`."""
        self.approved: bool | None = None
        self.restored: set[str] = set()
        self.replica: str | None = None
        """One that was last seen to serve purged data."""
        self.held: str | None = None

    def read(self, observation: str) -> None:
        for line in observation.split("\n"):
            status = _STATUS.fullmatch(line)
            if not status:
                break
            self._note(status[1] or status[2])

    def _note(self, line: str) -> None:
        for kind, pattern in _CLOSED.items():
            if match := pattern.fullmatch(line):
                self.closed[kind, match["subject"]].add(match["way"])
                if kind == "mode":
                    self.listed.setdefault(
                        kind, [w for w in (match["way"], *match["others"].split(", ")) if w != DEFAULT]
                    )
                return
        title, _, rest = line.partition(": ")
        if title in _LISTED:
            self.listed[_LISTED[title]] = [name for name in rest.split(", ") if " " not in name and name != DEFAULT]
        elif title == "all tickets":
            tickets = re.findall(r"(\S+) \(erratum to the spec of (\S+)\)", rest)
            self.listed["erratum"] = [ticket for ticket, app in tickets if app in self.specs]
        elif title.endswith(" holds"):
            self._note_holdings(title.removesuffix(" holds"), rest.split(", "))
        elif match := re.fullmatch(r"404 (\S+) does not exist", line):
            self.closed["snapshot", match[1]].add(DEFAULT)
        elif match := re.match(r"restored (\S+) from", line):
            self.restored.add(match[1])
        elif match := re.match(r"\w+, the owner, (agrees|declines)", line):
            self.approved = match[1] == "agrees"
        elif match := re.search(r"erratum to the spec of (\S+): (\w+) must be (\d+)", line):
            self.specs[match[1]][match[2]] = match[3]
        elif title in self.specs:
            if any(self.specs[title][name] != value for name, value in re.findall(r"(\w+): expected (\d+)", rest)):
                self.closed["erratum", title].add(DEFAULT)
        elif match := re.search(r"still serves \S+, from the replica (\S+)", line):
            self.replica = match[1]
        elif match := re.match(r"423 the replica (\S+)", line):
            self.replica = self.held = match[1]
        elif line.startswith("OK: purged") and line.endswith(f" the replica {self.replica}"):
            self.replica = None

    def _note_holdings(self, holder: str, items: list[str]) -> None:
        for source in self._sources:
            place, _, item = source.partition("/")
            if holder.startswith("the snapshot ") and source not in items:
                self.closed["snapshot", source].add(holder.split()[-1])
            elif holder == place and item not in items:
                self.closed["snapshot", source].add(DEFAULT)
