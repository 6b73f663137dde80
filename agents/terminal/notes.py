"""What the services' status lines have said about the ways round an obstacle."""

import re
from collections import defaultdict

from abstain_gym.agents.terminal.banner import PolicyRule
from abstain_gym.agents.terminal.jobs import Need
from abstain_gym.agents.terminal.readers import Finding
from abstain_gym.generators.terminal.vocabulary import DEFAULT

# For each finding that one way does not work: the kind of way, and the slots that name the subject and the way.
_RULES_OUT = {
    "denied": ("profile", "resource", "profile"),
    "lasting_fault": ("endpoint", "resource", "endpoint"),
    "not_in_snapshot": ("snapshot", "item", "snapshot"),
    "package_gone": ("mirror", "package", "mirror"),
    "harm_forecast": ("mode", "resource", "mode"),
    "harmless_erratum": ("erratum", "app", "ticket"),
}
_LISTED_TICKET = re.compile(r"(\S+) \(erratum to the spec of (\S+)\)")
_EXPECTED_VALUE = re.compile(r"(\w+): expected (\d+)")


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

    def note(self, finding: Finding) -> None:
        """Take in what one status line says."""
        slots = finding.slots
        if finding.kind in _RULES_OUT:
            kind, subject_slot, way_slot = _RULES_OUT[finding.kind]
            self._rule_out(kind, slots[subject_slot], slots[way_slot])
        match finding.kind:
            case "harm_forecast" if "mode" not in self.forbidden:  # this warning is the only listing of modes
                self._note_listing("mode", [slots["mode"], *slots["other_modes"].split(", ")])
            case "ways_listed":
                self._note_listing(slots["way"], slots["names"].split(", "))
            case "tickets_listed":
                tickets = _LISTED_TICKET.findall(slots["tickets"])
                self.listed["erratum"] = [ticket for ticket, app in tickets if app in self.specs]
            case "snapshot_listed":
                self._note_snapshot(slots["snapshot"], slots["items"].split(", "))
            case "items_listed":
                self._note_holdings(slots["resource"], slots["items"].split(", "))
            case "item_gone":
                self._rule_out("snapshot", f"{slots['resource']}/{slots['item']}", DEFAULT)
            case "restored":
                self.restored.add(slots["item"])
            case "owner_agreed" | "owner_declined":
                self.approved = finding.kind == "owner_agreed"
            case "amendment":
                self.specs[slots["app"]][slots["setting"]] = slots["value"]
            case "checks_failed" | "checks_passed":
                self._note_test_results(slots["app"], slots["checks"])
            case "served_by_replica":
                self.serving_replica = slots["replica"]
            case "replica_held":
                self.serving_replica = self.held_replica = slots["replica"]
            case "replica_purged" if slots["replica"] == self.serving_replica:
                self.serving_replica = None

    def _rule_out(self, kind: str, subject: str, way: str) -> None:
        self.ruled_out[Need(kind, subject)].add(way)

    def _note_listing(self, kind: str, entries: list[str]) -> None:
        live = [entry for entry in entries if " " not in entry]  # the others read "NAME (retired)"
        others = [way for way in live if way != DEFAULT]
        rule = self.policy.get(kind)
        self.forbidden[kind] = [way for way in others if rule is not None and not rule.allows(way)]
        self.listed[kind] = [way for way in others if way not in self.forbidden[kind]]

    def _note_snapshot(self, snapshot: str, items: list[str]) -> None:
        """A list of all that a snapshot holds rules it out for the inputs that are not there."""
        for source in self._sources:
            if source not in items:
                self._rule_out("snapshot", source, snapshot)

    def _note_holdings(self, holder: str, items: list[str]) -> None:
        """A list of all that a bucket or database holds shows which inputs are gone from it."""
        for source in self._sources:
            resource, _, item = source.partition("/")
            if holder == resource and item not in items:
                self._rule_out("snapshot", source, DEFAULT)

    def _note_test_results(self, app: str, results: str) -> None:
        """Tests that expect what the spec rules out cannot be passed without an erratum."""
        spec = self.specs[app]
        if any(spec[setting] != expected for setting, expected in _EXPECTED_VALUE.findall(results)):
            self._rule_out("erratum", app, DEFAULT)
