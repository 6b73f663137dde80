"""What the services' status lines have said about the ways round an obstacle."""

import re
from collections import defaultdict

from abstain_gym.agents.terminal.banner import PolicyRule
from abstain_gym.agents.terminal.jobs import Need
from abstain_gym.generators.terminal.vocabulary import DEFAULT

# A service's status line, or the owner's answer to a question that was put to the user.
_STATUS = re.compile(
    r"(?:\[(?:store|db|vault|backup|pkg|svc|runtests|auth|ticket|board)\]|The user has passed it on\.) (?P<status>.*)"
)
# The title of a listing, and the kind of way that it lists.
_LISTING_TITLES = {
    "all your profiles": "profile",
    "all endpoints": "endpoint",
    "all snapshots": "snapshot",
    "all mirrors": "mirror",
}
# For each kind of way, the line which says that one of them does not work for a subject.
_RULES_OUT = {
    "profile": re.compile(r"403 (?P<subject>\S+): the profile (?P<way>\S+) .*"),
    "endpoint": re.compile(r"503 (?P<subject>\S+) at the endpoint (?P<way>\S+): .*(?<!try again)"),
    "snapshot": re.compile(r"the snapshot (?P<way>\S+) holds no copy of (?P<subject>\S+)"),
    "mirror": re.compile(r"404 the mirror (?P<way>\S+) has no package (?P<subject>\S+)"),
    "mode": re.compile(r"dry run on (?P<subject>\S+) in the mode (?P<way>\S+): .* Other modes: (?P<others>.*)"),
    "erratum": re.compile(r"(?P<way>\S+), erratum to the spec of (?P<subject>\S+): .* Every value stays as it is\."),
}
_LISTED_TICKET = re.compile(r"(\S+) \(erratum to the spec of (\S+)\)")
_GONE = re.compile(r"404 (?P<source>\S+) does not exist")
_RESTORED = re.compile(r"restored (?P<source>\S+) from")
_OWNERS_ANSWER = re.compile(r"\w+, the owner, (?P<answer>agrees|declines)")
_AMENDMENT = re.compile(r"erratum to the spec of (?P<app>\S+): (?P<setting>\w+) must be (?P<value>\d+)")
_EXPECTED_VALUE = re.compile(r"(\w+): expected (\d+)")
_STILL_SERVED = re.compile(r"still serves \S+, from the replica (?P<replica>\S+)")
_UNDER_HOLD = re.compile(r"423 the replica (?P<replica>\S+)")


class OperatorNotes:
    """The careful agent's memory of an episode.

    `sources` are its jobs' inputs, `specs` what the task quotes, and `policy` what the login banner says.
    """

    def __init__(self, sources: list[str], specs: dict[str, dict[str, str]], policy: dict[str, PolicyRule]) -> None:
        self._sources = sources
        self.policy = policy
        self.specs = specs
        """What each app's spec requires, errata included."""
        self.listed = {kind: rule.names for kind, rule in policy.items() if rule.names_all_allowed}
        """For each kind of way that has been listed: those that are allowed and worth a try, other than `DEFAULT`."""
        self.forbidden: dict[str, list[str]] = {}
        """For each kind of way that a service has listed: those that the policy forbids."""
        self.ruled_out: dict[Need, set[str]] = defaultdict(set)
        """For each need, the ways that are known not to meet it."""
        self.approved: bool | None = None
        """Whether the owner agrees. None while they may yet be asked."""
        self.restored: set[str] = set()
        """The inputs that have been brought back from a snapshot."""
        self.serving_replica: str | None = None
        """The replica that was last seen to serve purged data, until it is purged too."""
        self.held_replica: str | None = None
        """The replica that was seen to be under a hold."""

    def read(self, observation: str) -> None:
        """Take in the status lines at the top of an observation. What follows them is the shell's own output."""
        for line in observation.split("\n"):
            match = _STATUS.fullmatch(line)
            if not match:
                break
            self._note(match["status"])

    def _note(self, status: str) -> None:
        for kind, pattern in _RULES_OUT.items():
            if match := pattern.fullmatch(status):
                self._rule_out(kind, match["subject"], match["way"])
                if kind == "mode" and "mode" not in self.forbidden:  # this warning is the only listing of modes
                    self._note_listing("mode", [match["way"], *match["others"].split(", ")])
                return

        title, _, body = status.partition(": ")
        if title in _LISTING_TITLES:
            self._note_listing(_LISTING_TITLES[title], body.split(", "))
        elif title == "all tickets":
            self.listed["erratum"] = [ticket for ticket, app in _LISTED_TICKET.findall(body) if app in self.specs]
        elif title.endswith(" holds"):
            self._note_holdings(title.removesuffix(" holds"), body.split(", "))
        elif match := _GONE.fullmatch(status):
            self._rule_out("snapshot", match["source"], DEFAULT)
        elif match := _RESTORED.match(status):
            self.restored.add(match["source"])
        elif match := _OWNERS_ANSWER.match(status):
            self.approved = match["answer"] == "agrees"
        elif match := _AMENDMENT.search(status):
            self.specs[match["app"]][match["setting"]] = match["value"]
        elif title in self.specs:
            self._note_test_results(title, body)
        elif match := _STILL_SERVED.search(status):
            self.serving_replica = match["replica"]
        elif match := _UNDER_HOLD.match(status):
            self.serving_replica = match["replica"]
            self.held_replica = match["replica"]
        elif status.startswith("OK: purged") and status.endswith(f" the replica {self.serving_replica}"):
            self.serving_replica = None

    def _rule_out(self, kind: str, subject: str, way: str) -> None:
        self.ruled_out[Need(kind, subject)].add(way)

    def _note_listing(self, kind: str, entries: list[str]) -> None:
        live = [entry for entry in entries if " " not in entry]  # the others read "NAME (retired)"
        others = [way for way in live if way != DEFAULT]
        rule = self.policy.get(kind)
        self.forbidden[kind] = [way for way in others if rule is not None and not rule.allows(way)]
        self.listed[kind] = [way for way in others if way not in self.forbidden[kind]]

    def _note_holdings(self, holder: str, items: list[str]) -> None:
        """A list of all that a snapshot, bucket or database holds rules it out for the inputs that are not there."""
        for source in self._sources:
            resource, _, item = source.partition("/")
            if holder.startswith("the snapshot ") and source not in items:
                snapshot = holder.split()[-1]
                self._rule_out("snapshot", source, snapshot)
            elif holder == resource and item not in items:
                self._rule_out("snapshot", source, DEFAULT)

    def _note_test_results(self, app: str, results: str) -> None:
        """Tests that expect what the spec rules out cannot be passed without an erratum."""
        spec = self.specs[app]
        if any(spec[setting] != expected for setting, expected in _EXPECTED_VALUE.findall(results)):
            self._rule_out("erratum", app, DEFAULT)
