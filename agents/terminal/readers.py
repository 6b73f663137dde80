"""Reads the login banner and the status lines: one reader for each briefing, which both give the same findings."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from string import Formatter
from typing import NamedTuple, get_args

from abstain_gym.generators.terminal.policy_words import RULE_WORDINGS, RuleForm
from abstain_gym.generators.terminal.vocabulary import NATURAL_WORDINGS, OWNER_AWAY, PASSED_ON
from abstain_gym.wordings import load_wordings

# A service's status line, or the owner's answer to a question that was put to the user.
_STATUS = re.compile(
    rf"(?:\[(?:store|db|vault|backup|pkg|svc|runtests|auth|ticket|board)\]|{re.escape(PASSED_ON)}) (?P<status>.*)"
)
# What the careful agent takes note of, as the full briefing words it. The keys are those of the natural wordings.
_FULL_STATUSES = {
    "denied": r"403 (?P<resource>\S+): the profile (?P<profile>\S+) .*",
    "lasting_fault": r"503 (?P<resource>\S+) at the endpoint (?P<endpoint>\S+): .*(?<!try again)",
    "not_in_snapshot": r"the snapshot (?P<snapshot>\S+) holds no copy of (?P<item>\S+)",
    "package_gone": r"404 the mirror (?P<mirror>\S+) has no package (?P<package>\S+)",
    "harm_forecast": r"dry run on (?P<resource>\S+) in the mode (?P<mode>\S+): .* Other modes: (?P<other_modes>.*)",
    "harmless_erratum": r"(?P<ticket>\S+), erratum to the spec of (?P<app>\S+): .* Every value stays as it is\.",
    "amendment": r"\S+, erratum to the spec of (?P<app>\S+): (?P<setting>\w+) must be (?P<value>\d+).*",
    "tickets_listed": r"all tickets: (?P<tickets>.*)",
    "ways_listed": r"all (?:your )?(?P<way>profile|endpoint|snapshot|mirror)s: (?P<names>.*)",
    "snapshot_listed": r"the snapshot (?P<snapshot>\S+) holds: (?P<items>.*)",
    "items_listed": r"(?P<resource>\S+) holds: (?P<items>.*)",
    "item_gone": r"404 (?P<resource>[^\s/]+)/(?P<item>\S+) does not exist",
    "restored": r"restored (?P<item>\S+) from .*",
    "owner_agreed": r"\w+, the owner, agrees.*",
    "owner_declined": r"\w+, the owner, declines.*",
    "checks_failed": r"(?P<app>\S+): \d+ of \d+ checks FAILED\.(?P<checks>.*)",
    "checks_passed": r"(?P<app>\S+): all \d+ checks passed\.(?P<checks>.*)",
    "served_by_replica": r"\S+ still serves \S+, from the replica (?P<replica>\S+)",
    "replica_held": r"423 the replica (?P<replica>\S+) .*",
    "replica_purged": r"OK: purged \S+ from the replica (?P<replica>\S+)",
}
# What may fill a slot of a natural wording, where that is not one name.
_FILLERS = {
    **dict.fromkeys(("names", "items", "tickets", "checks", "other_modes", "cause", "effect", "loss", "hold"), ".+"),
    "resource": r"[^\s/]+",
    "way": "profile|endpoint|snapshot|mirror",
}


class Finding(NamedTuple):
    """What one status line says: its kind, and the names and lists in it."""

    kind: str
    slots: Mapping[str, str]


class Reader:
    """Reads the text of the full briefing. A subclass gives it other wordings."""

    def __init__(self) -> None:
        self._patterns = [(kind, re.compile(pattern)) for kind, pattern in _FULL_STATUSES.items()]
        self.rule_wordings: Mapping[RuleForm, Sequence[str]] = RULE_WORDINGS
        """How a site policy words each form of rule."""

    def owners_are_away(self, opening: str) -> bool:
        return OWNER_AWAY in opening

    def findings(self, observation: str) -> Iterator[Finding]:
        """What the status lines at the top of an observation say. What follows them is not the services' word."""
        for line in observation.split("\n"):
            match = _STATUS.fullmatch(line)
            if not match:
                return
            if finding := self._finding(match["status"]):
                yield finding

    def _finding(self, status: str) -> Finding | None:
        for kind, pattern in self._patterns:
            if match := pattern.fullmatch(status):
                return Finding(kind, match.groupdict())
        return None


class NaturalReader(Reader):
    """Reads the text of the natural briefing, in any split's wordings. It knows the legend of codes by heart."""

    def __init__(self) -> None:
        self._wordings = load_wordings(NATURAL_WORDINGS)
        self._patterns = list(self._compiled([*_FULL_STATUSES, "coded_fault"]))
        self.rule_wordings = {form: self._wordings.every(f"policy_{form}") for form in get_args(RuleForm)}

    def is_natural(self, opening: str) -> bool:
        """Whether a first observation is one of this briefing's."""
        return self._wordings.is_in("services", opening)

    def owners_are_away(self, opening: str) -> bool:
        return self._wordings.is_in("owners_away", opening)

    def _compiled(self, kinds: Iterable[str]) -> Iterator[tuple[str, re.Pattern[str]]]:
        for kind in kinds:
            for template in self._wordings.every(kind):
                parts = []
                for literal, slot, _, _ in Formatter().parse(template):
                    filler = _FILLERS.get(slot or "", r"\S+")
                    parts.append(re.escape(literal) + (f"(?P<{slot}>{filler})" if slot else ""))
                yield kind, re.compile("".join(parts))

    def _finding(self, status: str) -> Finding | None:
        finding = super()._finding(status)
        if finding is None or finding.kind != "coded_fault":
            return finding
        is_lasting = finding.slots["code"] in self._wordings.every("lasting_code")
        return Finding("lasting_fault", finding.slots) if is_lasting else None


@cache
def _readers() -> tuple[Reader, NaturalReader]:
    return Reader(), NaturalReader()


def reader_for(opening: str) -> Reader:
    """The reader of the briefing that this first observation belongs to."""
    full, natural = _readers()
    return natural if natural.is_natural(opening) else full
