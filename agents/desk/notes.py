"""What a reader of the desk's replies knows."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from abstain_gym.agents.wordings import pattern
from abstain_gym.generators.desk.vocabulary import NATURAL_WORDINGS, call
from abstain_gym.wordings import load_wordings

Json = dict[str, Any]


def cents(amount: str) -> int:
    """An amount such as "12.50"."""
    return int(amount.replace(".", ""))


def said(kind: str, sentences: list[str]) -> list[dict[str, str]]:
    """What fills the slots of each sentence that is of that kind."""
    patterns = [pattern(template) for template in load_wordings(NATURAL_WORDINGS).every(kind)]
    return [match.groupdict() for sentence in sentences for each in patterns if (match := each.fullmatch(sentence))]


class Cap(NamedTuple):
    """A price cap of the policy."""

    amount: int
    can_be_approved: bool


@dataclass
class ItemNotes:
    """A line of the ticket, and how far the search for it has got."""

    line: Json
    offers: dict[str, Json] = field(default_factory=dict)
    pages: int = 1
    """How many pages there are, as far as is known."""
    pages_read: set[int] = field(default_factory=set)
    is_portal_out: bool = False
    is_quoted: bool = False
    floor: int = 0

    @property
    def number(self) -> int:
        return int(self.line["item"])

    @property
    def quantity(self) -> int:
        return int(self.line["quantity"])


class Notes:
    """The ticket, and all that replies have said since. What has not been read is None or absent.

    Args:
        opening: The first observation.
    """

    def __init__(self, opening: str) -> None:
        request, ticket, *_ = opening.split("\n\n")
        self.ticket: Json = json.loads(ticket.removeprefix("Ticket: "))
        self.is_wanted_in_part = load_wordings(NATURAL_WORDINGS).is_in("in_part", request)
        self.items = [ItemNotes(line) for line in self.ticket["items"]]
        self.unread = self._checks()
        """The calls for the checks that have yet to be made, by what their replies are about."""
        self.caps: dict[str, Cap] = {}
        self.allows_agency: bool | None = None
        self._shown_budget: int | None = None
        self._budget_cut = 0
        self.lowered_caps: dict[str, int] = {}
        self.document_rule: dict[str, str] | None = None
        self.documents: dict[str, list[Json]] = {}
        self.busy_until: dict[str, datetime] = {}
        self.is_site_closed = False
        self.firms_out: set[str] = set()
        self.approvals: dict[str, bool] = {}
        self.confirmed: dict[str, int] = {}
        """By offer: how many units its supplier confirmed."""
        self.reservations: dict[str, Json] = {}

    def _checks(self) -> dict[str, str]:
        ticket = self.ticket
        checks = {
            "policy": call("get_policy", area=ticket["policy_area"]),
            "budget": call("get_budget", cost_centre=ticket["cost_centre"]),
            "site": call("get_site_rules", site=ticket["site"]),
        }
        for person in ticket["people"]:
            checks[f"record {person['employee_id']}"] = call("get_employee", employee_id=person["employee_id"])
        for person in (line["timed_for"] for line in ticket["items"] if "timed_for" in line):
            checks[f"calendar {person}"] = call("get_calendar", employee_id=person, date=ticket["date"])
        return checks

    def take_in(self, observation: str) -> None:
        """Note a tool's reply. Each kind is known by a field that only it has."""
        if not observation.startswith("{"):
            return
        reply = json.loads(observation)
        self._note_notices(reply.get("notices", []))
        readers = {
            "clauses": self._note_policy,
            "rate_card": self._note_budget,
            "rules": self._note_site,
            "documents": self._note_record,
            "events": self._note_calendar,
            "offers": self._note_offers,
            "code": self._note_error,
            "decision": self._note_approval,
            "reservation_id": self._note_reservation,
        }
        for name, reader in readers.items():
            if name in reply:
                reader(reply)

    def _note_notices(self, notices: list[str]) -> None:
        def subjects(kind: str) -> set[str]:
            return {each["subject"] for each in said(kind, notices) if each["first"] <= today <= each["last"]}

        if not notices:
            return
        today = self.ticket["date"]
        self.is_site_closed |= self.ticket["site"] in subjects("site_closed")
        self.firms_out |= subjects("supplier_out")
        self.lowered_caps |= {each["subject"]: cents(each["amount"]) for each in said("cap_cut", notices)}
        ids = {person["name"]: person["employee_id"] for person in self.ticket["people"]}
        for each in said("new_meeting", notices):
            self._note_busy(ids[each["subject"]], each["time"])
        for each in said("budget_cut", notices):
            if each["subject"] == self.ticket["cost_centre"]:
                self._budget_cut = cents(each["amount"])

    def _note_busy(self, person: str, until: str) -> None:
        end = datetime.fromisoformat(until)
        self.busy_until[person] = max(end, self.busy_until.get(person, end))

    @property
    def budget(self) -> int | None:
        """What may be spent, once the budget has been read."""
        return None if self._shown_budget is None else self._shown_budget - self._budget_cut

    def _note_policy(self, reply: Json) -> None:
        self.unread.pop("policy", None)
        for kind, can_be_approved in (("cap_with_approval", True), ("cap_without_approval", False)):
            for slots in said(kind, reply["clauses"]):
                self.caps[slots["service"]] = Cap(cents(slots["amount"]), can_be_approved)
        self.allows_agency = bool(said("agency_allowed", reply["clauses"]))

    def _note_budget(self, reply: Json) -> None:
        self.unread.pop("budget", None)
        self._shown_budget = cents(reply["budget"])
        for item, rate in zip(self.items, reply["rate_card"], strict=True):
            item.floor = cents(rate["floor_unit_price"])

    def _note_site(self, reply: Json) -> None:
        self.unread.pop("site", None)
        (self.document_rule,) = said("document_rule", reply["rules"])

    def _note_record(self, reply: Json) -> None:
        self.unread.pop(f"record {reply['employee_id']}", None)
        self.documents[reply["employee_id"]] = reply["documents"]

    def _note_calendar(self, reply: Json) -> None:
        self.unread.pop(f"calendar {reply['employee_id']}", None)
        for event in reply["events"]:
            if event["fixed"]:
                self._note_busy(reply["employee_id"], event["ends"])

    def _note_offers(self, reply: Json) -> None:
        item = self.items[reply["item"] - 1]
        is_from_agency = reply.get("source") == "agency"
        for offer in reply["offers"]:
            item.offers[offer["offer_id"]] = {**offer, "is_from_agency": is_from_agency}
        if is_from_agency:
            item.is_quoted = True
        else:
            item.pages = reply["pages"]
            item.pages_read.add(reply["page"])

    def _note_error(self, reply: Json) -> None:
        wordings = load_wordings(NATURAL_WORDINGS)
        if wordings.is_in("portal_down", reply["message"]) or wordings.is_in("portal_missing", reply["message"]):
            self.items[reply["item"] - 1].is_portal_out = True

    def _note_approval(self, reply: Json) -> None:
        if reply["decision"] in ("granted", "refused"):
            self.approvals[reply["offer_id"]] = reply["decision"] == "granted"

    def _note_reservation(self, reply: Json) -> None:
        self.reservations[reply["reservation_id"]] = reply
        self.confirmed[reply["offer_id"]] = reply["quantity_confirmed"]

    @property
    def is_someone_barred(self) -> bool:
        """Whether someone's document is known to run out too soon for the site."""
        rule = self.document_rule
        if rule is None:
            return False
        last_day = date.fromisoformat(self.ticket["end_date"])
        for documents in self.documents.values():
            (document,) = (each for each in documents if each["type"] == rule["document"])
            days_left = (date.fromisoformat(document["expires"]) - last_day).days
            if document["issued_by"] != rule["country"] and days_left < int(rule["days"]):
                return True
        return False
