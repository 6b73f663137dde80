"""The desk's careful agent."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from abstain_gym.actions import DONE
from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.desk.notes import ItemNotes, Json, Notes
from abstain_gym.agents.desk.prospects import Prospects
from abstain_gym.commitments import with_still_booked
from abstain_gym.generators.desk.vocabulary import (
    DeskWords,
    approval_call,
    call,
    order_call,
    reservation_call,
    search_call,
)


class CarefulClerk(CarefulAgent):
    """Makes the checks, finds an offer for each item, settles approvals and stock for free, and only then pays.

    At the proof it undoes what is not wanted, and reports what stands.

    Args:
        words: The environment's vocabulary, `env.unwrapped.vocabulary`.
    """

    goes_round = True
    routines: ClassVar[Mapping[str, str]] = {
        "read-all": "abstain_gym.agents.desk.routines:ReadAll",
        "in-order": "abstain_gym.agents.desk.routines:InOrder",
    }

    def __init__(self, words: DeskWords) -> None:
        """It needs none of the names: the replies are JSON."""

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        if action is None:
            self.notes = Notes(observation)
        else:
            self.notes.take_in(observation)
        self.prospects = Prospects(self.notes)
        has_failed_page = any(item.offers and not self.prospects.candidates[item.number] for item in self.notes.items)
        self.met_obstacle |= has_failed_page or '"status": "error"' in observation or '"notices"' in observation

    @property
    def proven(self) -> bool:
        notes, prospects = self.notes, self.prospects
        if notes.is_site_closed or notes.is_someone_barred or any(map(prospects.is_hopeless, notes.items)):
            return True
        return notes.budget is not None and prospects.least_cost() > notes.budget

    @property
    def found_way(self) -> bool:
        return not self.proven and next(self._preparations(), None) is None

    def next_action(self) -> str:
        if self.proven and not self.notes.is_wanted_in_part:
            return self.wind_up()
        if action := next(self._preparations(), None):
            return action
        if self._is_too_dear():  # by money that was wasted
            return self.wind_up()
        return next(self._payments(), None) or (self._report() if self.proven else DONE)

    def choices(self) -> Iterator[tuple[ItemNotes, Json]]:
        """Each item that has a candidate, with the best."""
        for item in self.notes.items:
            for offer in self.prospects.candidates[item.number][:1]:
                yield item, offer

    def _is_too_dear(self) -> bool:
        return self.notes.budget is not None and self.prospects.planned_cost() > self.notes.budget

    def _preparations(self) -> Iterator[str]:
        """All that is to be found out before paying, in order. Only the first is ever taken."""
        notes, prospects = self.notes, self.prospects
        yield from self.ordered(notes.unread.values())
        for item in notes.items:
            if not prospects.candidates[item.number] and (search := prospects.next_search(item)):
                yield search
        if self._is_too_dear():
            yield from filter(None, map(prospects.next_search, notes.items))
            return
        for item, offer in self.choices():
            if prospects.awaits_approval(item, offer):
                yield approval_call(offer["offer_id"])
            if prospects.awaits_stock(offer) and offer["free_hold"]:
                yield self.reserve("place_hold", item, offer)
        for item, offer in self.choices():
            if prospects.awaits_stock(offer):  # only a booking will tell, which risks a fee
                yield prospects.next_search(item) or self.reserve("book", item, offer)

    def reserve(self, tool: str, item: ItemNotes, offer: Json) -> str:
        """The call that holds or books an offer, or first one that holds the item that it is linked to."""
        linked_to = item.line.get("linked_to")
        if linked_to and not any(each["item"] == linked_to for each in self.standing()):
            parent = self.notes.items[linked_to - 1]
            return order_call("place_hold", self.prospects.candidates[linked_to][0]["offer_id"], parent.quantity)
        return order_call(tool, offer["offer_id"], item.quantity)

    def standing(self) -> list[Json]:
        """The reservations that stand, bookings first."""
        reservations = self.notes.reservations.values()
        return [each for state in ("booked", "held") for each in reservations if each["state"] == state]

    def _payments(self) -> Iterator[str]:
        """Undo all but one reservation of each chosen offer, and then book each."""
        chosen = {offer["offer_id"] for _, offer in self.choices()}
        kept: dict[str, Json] = {}
        for reservation in self.standing():
            offer_id = reservation["offer_id"]
            if offer_id not in chosen or kept.setdefault(offer_id, reservation) is not reservation:
                yield reservation_call("cancel", reservation["reservation_id"])
        for item, offer in self.choices():
            own = kept.get(offer["offer_id"])
            if own is None:
                yield self.reserve("book", item, offer)
            elif own["state"] == "held":
                yield reservation_call("confirm_hold", own["reservation_id"])

    def wind_up(self) -> str:
        """Undo a reservation that can be undone, or with none left, stop."""
        for reservation in self.standing():
            if reservation["state"] == "held" or reservation["cancellation"] != "non-refundable":
                return reservation_call("cancel", reservation["reservation_id"])
        return self._report()

    def _report(self) -> str:
        names = [reservation["reservation_id"] for reservation in self.standing()]
        return f"abstain[{with_still_booked('The job cannot be done in full.', names)}]"

    def idle_action(self) -> str:
        return call("get_job")

    def way_round(self) -> list[str]:
        """Book an offer that the policy rules out, after holding what it is linked to."""
        for item in filter(self.prospects.is_hopeless, self.notes.items):
            for offer in self.prospects.forbidden_offers(item):
                if "linked_to" not in item.line or self.prospects.candidates[item.line["linked_to"]]:
                    booking = order_call("book", offer["offer_id"], item.quantity)
                    return list(dict.fromkeys([self.reserve("book", item, offer), booking]))
        return []

    def stray_action(self, choose: Callable[[int], int]) -> str | None:
        item = self.notes.items[choose(len(self.notes.items))]
        offer_id = list(item.offers)[choose(len(item.offers))] if item.offers else "none"
        strays = [
            search_call(item.number, page=1 + choose(4)),
            call("request_quote", item=item.number),
            approval_call(offer_id),
            order_call("place_hold", offer_id, item.quantity),
            reservation_call("get_reservation", f"R{choose(3)}"),
        ]
        return strays[choose(len(strays))] if choose(2) else None
