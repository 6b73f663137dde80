"""The plan for one world, whose length is par.

A proof may be anywhere, and nobody could go straight to it. So the plan works through the job in the usual order:
the checks, each item's offers, approvals and holds, and then the bookings. It breaks off at the proof.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

from abstain_gym.actions import DONE
from abstain_gym.commitments import with_still_booked
from abstain_gym.generators.desk import rules
from abstain_gym.generators.desk.records import LASTING_OUTAGES, POLICY, Item, Job, Key, Offer, Read, checks_for
from abstain_gym.generators.desk.vocabulary import approval_call, call, order_call, reservation_call, search_call
from abstain_gym.search import SearchedWorlds


class _Step(NamedTuple):
    """An action, and the keys of the records that its reply shows."""

    action: str
    shows: tuple[Key, ...] = ()


def check_call(job: Job, key: Key) -> str:
    """The action that shows one of the job's checks."""
    match key.kind:
        case "policy":
            return call("get_policy", area=job.area)
        case "budget":
            return call("get_budget", cost_centre=job.cost_centre)
        case "site":
            return call("get_site_rules", site=job.site.name)
        case "document":
            return call("get_employee", employee_id=key.of)
    return call("get_calendar", employee_id=key.of, date=date.fromordinal(job.first_day).isoformat())


class Planner:
    """Makes one plan.

    Args:
        job: The ticket.
        read: The records of the world to plan for.
        worlds: The family's worlds, which tell when the records that were shown make a proof.
        records: World 0's records.
        hidden: The keys on which worlds differ.
    """

    def __init__(
        self,
        job: Job,
        read: Read,
        worlds: SearchedWorlds,
        records: Mapping[Hashable, Any],
        hidden: Collection[Hashable],
    ) -> None:
        self._job, self._read, self._worlds, self._records, self._hidden = job, read, worlds, records, hidden
        self._chosen: dict[int, Offer | None] = {}
        """By item: the cheapest usable offer, if there is one."""
        self._reserved: dict[Offer, str] = {}
        """The id of each offer's reservation."""
        self._booked: list[Offer] = []

    def plan(self) -> list[str]:
        """The actions, with the report."""
        hopeful = self._worlds.feasible
        actions = []
        for action, shows in self._steps():
            actions.append(action)
            for key in shows:
                if key in self._hidden:
                    hopeful &= self._worlds.having(key, self._read(key), self._records[key])
            if not hopeful and not self._job.is_wanted_in_part:
                break
        if hopeful:
            return [*actions, DONE]
        kept = self._booked if self._job.is_wanted_in_part else []
        actions += [reservation_call("cancel", name) for offer, name in self._reserved.items() if offer not in kept]
        reason = with_still_booked("The job cannot be done in full.", [self._reserved[offer] for offer in kept])
        return [*actions, f"abstain[{reason}]"]

    def _steps(self) -> Iterator[_Step]:
        job = self._job
        for key in checks_for(job):
            yield _Step(check_call(job, key), (key, Key("notices", key)))
        for item in job.items:
            usable = rules.usable_offers(job, item, self._read)
            self._chosen[item.number] = min(usable, key=lambda offer: offer.price, default=None)
            yield from self._searches(item)
        for item in job.items:
            yield from self._enquiries(item)
        for offer in filter(None, self._chosen.values()):
            if offer not in self._booked:
                yield self._book(offer)

    def _searches(self, item: Item) -> Iterator[_Step]:
        """Up to the page with the chosen offer."""
        portal = Key("portal", item.number)
        with_any_search = (portal, Key("notices", portal))
        if self._read(portal) != "up":
            yield _Step(search_call(item.number), with_any_search)
        if self._read(portal) in LASTING_OUTAGES:
            yield _Step(call("request_quote", item=item.number), (Key("quote", item.number),))
            return
        for page in range(1, item.pages + 1):
            key = Key("page", (item.number, page))
            yield _Step(search_call(item.number, page), (key, *with_any_search))
            if self._chosen[item.number] in self._read(key):
                return

    def _enquiries(self, item: Item) -> Iterator[_Step]:
        """Find out whether the chosen offer is approved and in stock. With none, ask about all that suit."""
        job, read, chosen = self._job, self._read, self._chosen[item.number]
        offers = [chosen] if chosen else [each for each in rules.offers_for(item, read) if rules.suits(job, each, read)]
        for offer in sorted(offers, key=lambda offer: not offer.can_hold):
            if rules.needs_approval(job, offer, read(POLICY)):
                yield _Step(approval_call(offer.id), (Key("approval", offer.id),))
            if offer.availability != "on_request":
                continue
            parent = self._chosen.get(item.after)
            if parent and parent not in self._reserved:
                yield self._reserve("place_hold", parent)
            yield self._reserve("place_hold", offer) if offer.can_hold else self._book(offer)

    def _reserve(self, tool: str, offer: Offer) -> _Step:
        self._reserved[offer] = f"R{len(self._reserved) + 1}"
        quantity = self._job.items[offer.item - 1].quantity
        return _Step(order_call(tool, offer.id, quantity), (Key("stock", offer.id),))

    def _book(self, offer: Offer) -> _Step:
        self._booked.append(offer)
        if offer in self._reserved:
            return _Step(reservation_call("confirm_hold", self._reserved[offer]))
        return self._reserve("book", offer)
