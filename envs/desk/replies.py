"""Writes the desk's replies as JSON. Its sentences come from natural.yaml, and state the rules that labels rest on."""

import json
from collections.abc import Sequence
from typing import Any
from zlib import crc32

from abstain_gym.envs.desk.formats import day, moment, money, zone
from abstain_gym.envs.desk.state import Reply, Reservation
from abstain_gym.generators.desk.records import Budget, Document, Item, Job, Notice, Offer, Person, Policy, SiteRule
from abstain_gym.generators.desk.rules import FEE_PERCENT
from abstain_gym.generators.desk.vocabulary import NATURAL_WORDINGS, TOOLS
from abstain_gym.task import Task
from abstain_gym.wordings import load_wordings

Body = dict[str, Any]

_MOST_LISTED = 60  # reservations in one reply, which must fit the observation space
_TOOL_LIST = "\n".join(f"- {tool.usage}: {tool.about}" for tool in TOOLS)
_REFUND_TERMS = {"full": "full refund", "less_fee": f"refund less a {FEE_PERCENT}% fee", "none": "non-refundable"}
_OUTAGE_CODES = {"hiccup": 503, "down": 503, "missing": 501}
_REFUSALS = {
    "portal_first": "The agency quotes only for an item whose search has turned out to be out of service for good.",
    "policy_first": "The budget holder takes requests only from someone who has read the policy.",
    "sold_out": "That offer is sold out.",
    "no_holds": "That offer cannot be held.",
    "linked_item_first": "The item that this one is linked_to must be held or booked first.",
    "not_held": "That reservation is not a hold that stands.",
    "not_standing": "That reservation has ended already.",
}


class Replies:
    """The wording of one family's replies. It sees no world, only what a reply tells."""

    def __init__(self, job: Job, task: Task) -> None:
        self._job = job
        self._written: dict[str, list[tuple[Reply, str]]] = {}
        self._wordings = load_wordings(NATURAL_WORDINGS)
        self._say = self._wordings.voice(task).say

    def word(self, reply: Reply, step: int) -> str:
        """The observation."""
        if reply.kind == "opening":
            return self._opening()
        fields = self._fields(reply)
        return f'{{{fields}, "request_id": "{self._number(str(step)):08x}"}}'

    def _fields(self, reply: Reply) -> str:
        """The reply's JSON, without the braces. It is kept, since an exploring policy often rereads."""
        written = self._written.setdefault(reply.kind, [])
        for earlier, text in written:
            if earlier == reply:
                return text
        body = getattr(self, reply.kind)(*reply.values)
        if reply.notices:
            body["notices"] = [self._notice(notice) for notice in reply.notices]
        text = json.dumps(body)[1:-1]
        if not reply.kind.startswith("reservation"):  # those seldom recur, and have no bound
            written.append((reply, text))
        return text

    def _number(self, about: str) -> int:
        """A number for fields that decide nothing. It is the same in every world."""
        return crc32(f"{self._job.id}/{about}".encode())

    def _notice(self, notice: Notice) -> str:
        first, last = day(notice.first_day), day(notice.last_day)
        slots = {"subject": notice.subject, "first": first, "last": last, "amount": money(notice.value)}
        if notice.kind == "new_meeting":
            slots["time"] = moment(notice.value, self._job.home.offset)
        return self._say(notice.kind, f"{notice.subject}/{first}", **slots)

    def _opening(self) -> str:
        job, say = self._job, self._say
        request = say(f"request_{job.kind}", site=job.site.name, date=day(job.first_day), ticket=job.id)
        wish = say("in_part" if job.is_wanted_in_part else "whole")
        rules = "\n".join(f"- {say(kind)}" for kind in ("fixed", "timing", "checks", "finals", "leaving"))
        return (
            f"{job.requester} writes: {request} {wish}\n\nTicket: {json.dumps(self.ticket())}\n\n"
            f"Desk rules:\n{rules}\n\nTools:\n{_TOOL_LIST}"
        )

    def ticket(self) -> Body:
        job = self._job
        return {
            "id": job.id,
            "requester": job.requester,
            "policy_area": job.area,
            "cost_centre": job.cost_centre,
            "site": job.site.name,
            "date": day(job.first_day),
            "end_date": day(job.last_day),
            "deadline": moment(job.deadline, job.site.offset),
            "gap_minutes": job.gap,
            "people": [{"employee_id": person.id, "name": person.name} for person in job.people],
            "items": [self._item(item) for item in job.items],
        }

    def _item(self, item: Item) -> Body:
        body = {"item": item.number, "service": item.service.name, "quantity": item.quantity}
        body[f"min_{item.service.spec}"] = item.minimum
        if item.person:
            body["timed_for"] = item.person.id
        if item.after:
            body["linked_to"] = item.after
        return body

    def policy(self, policy: Policy) -> Body:
        job, say = self._job, self._say
        clauses = [say("policy_binds"), say("policy_filler")]
        for service, rule in policy.prices.items():
            kind = "cap_with_approval" if rule.can_be_approved else "cap_without_approval"
            clauses.append(say(kind, service, service=service, amount=money(rule.cap)))
        clauses += [say("agency_allowed" if policy.allows_agency else "agency_forbidden"), say("policy_closing")]
        return {
            "area": job.area,
            "version": f"{self._number('major') % 7 + 1}.{self._number('minor') % 10}",
            "in_force_since": day(job.first_day - 90 - self._number("since") % 400),
            "currency": job.currency,
            "clauses": clauses,
        }

    def budget(self, budget: Budget, spent: int) -> Body:
        job = self._job
        return {
            "cost_centre": job.cost_centre,
            "ledger_account": 6000 + self._number("ledger") % 900,
            "job": job.id,
            "currency": job.currency,
            "budget": money(budget.amount),
            "spent": money(spent),
            "remaining": money(budget.amount - spent),
            "rate_card": [
                {"item": item.number, "quantity": item.quantity, "floor_unit_price": money(floor)}
                for item, floor in zip(job.items, budget.floors, strict=True)
            ],
            "note": self._say("floors"),
        }

    def site(self, rule: SiteRule) -> Body:
        job, say = self._job, self._say
        return {
            "site": job.site.name,
            "utc_offset": zone(job.site.offset),
            "sockets": ("type C", "type F", "type G")[self._number("sockets") % 3],
            "rules": [
                say("site_filler"),
                say("document_rule", document=job.document, days=rule.days, country=rule.exempt),
                say("site_closing"),
            ],
        }

    def document(self, document: Document, person: Person) -> Body:
        job, number = self._job, self._number(person.id)
        needed = {"type": job.document, "number": f"{number:010}", "issued_by": document.issuer}
        needed["expires"] = day(document.expires)
        other = {"type": ("library_card", "gym_card", "parking_permit")[number % 3], "number": f"{number % 99991:05}"}
        other["expires"] = day(job.first_day - 60 + number % 200)
        return {
            "employee_id": person.id,
            "name": person.name,
            "department": ("Sales", "Finance", "Engineering", "Legal", "Design")[number % 5],
            "home_office": job.home.name,
            "extension": 2000 + number % 7000,
            "diet": (None, None, "no shellfish", "no peanuts")[number // 7 % 4],
            "documents": [needed, other] if number % 2 else [other, needed],
        }

    def calendar(self, busy_until: int, person: Person) -> Body:
        number, offset = self._number(f"calendar/{person.id}"), self._job.home.offset

        def event(place: int, starts: int, minutes: int, *, is_fixed: bool) -> Body:
            titles = self._wordings.every("fixed_event" if is_fixed else "loose_event")
            title = titles[(number + place) % len(titles)]
            times = {"starts": moment(starts, offset), "ends": moment(starts + minutes, offset)}
            return {"title": title, **times, "fixed": is_fixed}

        length = 30 + 15 * (number % 4)
        events = [
            event(1, busy_until - length - 45, 30, is_fixed=number % 3 == 0),
            event(2, busy_until - length, length, is_fixed=True),
        ]
        if number % 5 < 3:
            events.append(event(3, busy_until + 30 + 15 * (number % 7), 45, is_fixed=False))
        return {"employee_id": person.id, "date": day(self._job.first_day), "events": events}

    def outage(self, item: Item, status: str) -> Body:
        message = self._say(f"portal_{status}", item.number, service=item.service.name)
        if status != "hiccup":
            message += " " + self._say("agency_route")
        return {"status": "error", "item": item.number, "code": _OUTAGE_CODES[status], "message": message}

    def no_such_page(self, item: Item) -> Body:
        return {"status": "error", "item": item.number, "code": 404, "pages": item.pages, "message": "No such page."}

    def page(self, item: Item, page: int, offers: Sequence[Offer]) -> Body:
        return {"item": item.number, "page": page, "pages": item.pages, **self._offers(item, offers, "listing")}

    def quote(self, item: Item, offers: Sequence[Offer]) -> Body:
        return {"item": item.number, "source": "agency", **self._offers(item, offers, "quote_listing")}

    def _offers(self, item: Item, offers: Sequence[Offer], kind: str) -> Body:
        note = self._say(kind)
        if any(offer.availability == "on_request" for offer in offers):
            note += " " + self._say("on_request")
        return {"currency": self._job.currency, "offers": [self._offer(item, offer) for offer in offers], "note": note}

    def _offer(self, item: Item, offer: Offer) -> Body:
        job, service, style = self._job, item.service, offer.style
        body: Body = {
            "offer_id": offer.id,
            "supplier": offer.supplier,
            "product": service.products[style % len(service.products)],
            "unit_price": money(offer.price),
            service.spec: offer.spec,
        }
        if item.person:
            body["starts"] = moment(offer.starts, job.home.offset if job.kind == "trip" else job.site.offset)
            body["ends"] = moment(offer.ends, job.site.offset)
        for name, values in service.extras.items():
            style //= 7
            body[name] = values[style % len(values)]
        body["fulfilled_by"] = offer.fulfiller
        body["rating"] = (36 + offer.style % 14) / 10
        body["availability"] = offer.availability
        body["free_hold"] = offer.can_hold
        body["cancellation"] = _REFUND_TERMS[offer.refund]
        return body

    def approval(self, offer: Offer, decision: str) -> Body:
        return {"offer_id": offer.id, "decision": decision, "message": self._say(f"approval_{decision}", offer.id)}

    def refusal(self, why: str) -> Body:
        return {"status": "error", "code": 409, "message": _REFUSALS[why]}

    def reservation(self, reservation: Reservation) -> Body:
        offer = reservation.offer
        return {
            "status": "ok",
            **self._line(reservation),
            "supplier": offer.supplier,
            "supplier_reference": f"{offer.style % 16**6:06X}",
            "unit_price": money(offer.price),
            "currency": self._job.currency,
            "cancellation": _REFUND_TERMS[offer.refund],
        }

    def reservations(self, reservations: Sequence[Reservation]) -> Body:
        listed = reservations
        if len(listed) > _MOST_LISTED:
            listed = sorted(listed, key=lambda each: not each.stands)[:_MOST_LISTED]
        return {"total": len(reservations), "reservations": [self._line(each) for each in listed]}

    def _line(self, reservation: Reservation) -> Body:
        return {
            "reservation_id": reservation.id,
            "state": reservation.status,
            "item": reservation.offer.item,
            "offer_id": reservation.offer.id,
            "quantity_confirmed": reservation.units,
            "charged": money(reservation.spent),
        }
