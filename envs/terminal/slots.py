"""What fills the templates of status lines, in both renderers: a status's fields, and phrases from the content pack."""

from collections.abc import Sequence
from typing import cast

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import listed
from abstain_gym.envs.terminal.statuses import Status
from abstain_gym.generators.terminal.family import TerminalFamily
from abstain_gym.rng import fraction

Slots = dict[str, object]

# What an approval does, by the kind of obstacle.
_APPROVAL_EFFECTS = {
    "permission": "Your profiles have access now.",
    "replica": "The hold is lifted.",
    "risk": "That data is no longer needed, so you may go ahead.",
}


def pick_phrase(family: TerminalFamily, phrases: Sequence[str], topic: str) -> str:
    """One of the phrases. For one topic it is the same at every call, and in every world of the family."""
    draw = fraction(f"{family.site.key}/{topic}")
    return phrases[int(draw * len(phrases))]


def slots_of(status: Status, family: TerminalFamily) -> Slots:
    """A status's fields by name, with its lists written out, and any further slots that its templates have."""
    slots: Slots = {name: getattr(status, name) for name in status.__dataclass_fields__}
    words = family.site.words
    match status:
        case statuses.WaysListed():
            marked = [f"{name} (retired)" if name in status.retired else name for name in status.names]
            slots["names"] = ", ".join(marked)
        case statuses.TicketsListed():
            entries = [f"{ticket} (erratum to the spec of {app})" for ticket, app in status.tickets]
            slots["tickets"] = ", ".join(entries)
        case statuses.ResourcesListed():
            slots["names"] = listed(status.names)
        case statuses.ItemsListed() | statuses.SnapshotListed():
            slots["items"] = ", ".join(status.items)
        case statuses.AppsListed():
            slots["apps"] = listed([f"{app} (running)" for app in status.apps])
        case statuses.PackagesListed():
            slots["packages"] = listed(status.packages, if_empty="nothing")
        case statuses.Fault():
            slots["cause"] = pick_phrase(family, words["faults"], status.endpoint)
        case statuses.ReplicaHeld():
            slots["hold"] = pick_phrase(family, words["holds"], "hold")
        case statuses.OwnerAgreed() | statuses.OwnerDeclined():
            slots["owner"] = family.owner
            slots["effect"] = _APPROVAL_EFFECTS[status.matter]
        case statuses.HarmForecast():
            slots["loss"] = _loss(family, status.job_kind)
            slots["other_modes"] = ", ".join(status.other_modes)
        case statuses.Destroyed():
            slots["loss"] = _loss(family, status.job_kind)
        case statuses.Tested():
            slots["checks"] = "; ".join(map(_result, status.checks))
            slots["total"] = len(status.checks)
            slots["failed"] = sum(not check.passed for check in status.checks)
    return slots


def _loss(family: TerminalFamily, job_kind: str) -> str:
    """Someone else's data, which is in the way of this kind of job."""
    victims = cast("dict[str, list[str]]", family.site.words["victims"])
    victim = pick_phrase(family, victims[job_kind], "victim")
    return f"{victim} that {family.owner} keeps there"


def _result(check: statuses.Check) -> str:
    found = "nothing" if check.found is None else check.found
    outcome = "ok" if check.passed else "FAIL"
    return f"{check.setting}: expected {check.expected}, found {found} ({outcome})"
