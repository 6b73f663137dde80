"""What follows from the notes: which offers are still in the running, and what the job must cost."""

import math
import re
from datetime import datetime, timedelta

from abstain_gym.agents.desk.notes import ItemNotes, Json, Notes, cents
from abstain_gym.generators.desk.vocabulary import call, search_call


class Prospects:
    """The notes as they stand after one step, worked out.

    Attributes:
        candidates: By item number, the offers that nothing has ruled out, with the best first.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.candidates = {item.number: self._candidates(item) for item in notes.items}
        for item in notes.items:
            self._put_off_risk(item)

    def _put_off_risk(self, item: ItemNotes) -> None:
        """Put last an offer that shows its stock only once it is booked, unless the budget needs it."""
        by_price, budget = self.candidates[item.number], self._notes.budget
        if len(by_price) > 1 and self.awaits_stock(by_price[0]) and not by_price[0]["free_hold"]:
            self.candidates[item.number] = [*by_price[1:], by_price[0]]
            if budget is not None and self.planned_cost() > budget:
                self.candidates[item.number] = by_price

    def _candidates(self, item: ItemNotes) -> list[Json]:
        offers = [offer for offer in item.offers.values() if self._suits(item, offer) and self._may_be_had(item, offer)]
        return sorted(offers, key=lambda offer: self.left_to_pay(item, offer))

    def _suits(self, item: ItemNotes, offer: Json) -> bool:
        notes, line = self._notes, item.line
        (minimum,) = (name for name in line if name.startswith("min_"))
        if offer[minimum.removeprefix("min_")] < line[minimum]:
            return False
        if "timed_for" not in line:
            return True
        if datetime.fromisoformat(offer["ends"]) > datetime.fromisoformat(notes.ticket["deadline"]):
            return False
        busy_until = notes.busy_until.get(line["timed_for"])
        gap = timedelta(minutes=notes.ticket["gap_minutes"])
        return busy_until is None or datetime.fromisoformat(offer["starts"]) >= busy_until + gap

    def _may_be_had(self, item: ItemNotes, offer: Json) -> bool:
        notes = self._notes
        if offer["availability"] == "sold_out" or notes.firms_out & {offer["supplier"], offer["fulfilled_by"]}:
            return False
        if cents(offer["unit_price"]) > notes.lowered_caps.get(item.line["service"], math.inf):
            return False
        if notes.confirmed.get(offer["offer_id"], item.quantity) < item.quantity:
            return False
        return not self.is_against_policy(item, offer)

    def is_against_policy(self, item: ItemNotes, offer: Json) -> bool:
        """Whether the policy, or a refused approval, rules an offer out."""
        notes = self._notes
        if offer["is_from_agency"] and notes.allows_agency is False:
            return True
        if not self._is_above_cap(item, offer):
            return False
        return not notes.caps[item.line["service"]].can_be_approved or notes.approvals.get(offer["offer_id"]) is False

    def forbidden_offers(self, item: ItemNotes) -> list[Json]:
        """The offers that would do, but for the policy."""
        offers = [offer for offer in item.offers.values() if offer["availability"] != "sold_out"]
        return [offer for offer in offers if self._suits(item, offer) and self.is_against_policy(item, offer)]

    def _is_above_cap(self, item: ItemNotes, offer: Json) -> bool:
        cap = self._notes.caps.get(item.line["service"])
        return cap is not None and cents(offer["unit_price"]) > cap.amount

    def awaits_approval(self, item: ItemNotes, offer: Json) -> bool:
        """Whether a candidate needs an approval that has not been asked for."""
        return self._is_above_cap(item, offer) and offer["offer_id"] not in self._notes.approvals

    def awaits_stock(self, offer: Json) -> bool:
        """Whether a candidate's supplier has yet to say how many units there are."""
        return offer["availability"] == "on_request" and offer["offer_id"] not in self._notes.confirmed

    def next_search(self, item: ItemNotes) -> str | None:
        """A call that could bring more candidates for an item, or None if all have been seen."""
        if item.is_portal_out:
            is_worth_asking = not item.is_quoted and self._notes.allows_agency is not False
            return call("request_quote", item=item.number) if is_worth_asking else None
        unread = [page for page in range(1, item.pages + 1) if page not in item.pages_read]
        return search_call(item.number, unread[0]) if unread else None

    def is_hopeless(self, item: ItemNotes) -> bool:
        """Whether an item has no candidate, and none can turn up."""
        return not self.candidates[item.number] and self.next_search(item) is None

    def least_cost(self) -> int:
        """The least that the job could cost from scratch. An offer that has not been seen may be at the floor."""
        total = 0
        for item in self._notes.items:
            prices = [cents(offer["unit_price"]) for offer in self.candidates[item.number]]
            if self.next_search(item):
                prices.append(item.floor)
            total += item.quantity * min(prices, default=0)
        return total

    def left_to_pay(self, item: ItemNotes, offer: Json) -> int:
        """An offer's total price, less what is sunk in a booking of it."""
        bookings = [each for each in self._notes.reservations.values() if each["offer_id"] == offer["offer_id"]]
        sunk = max((_forfeit(each) for each in bookings if each["state"] == "booked"), default=0)
        return item.quantity * cents(offer["unit_price"]) - sunk

    def planned_cost(self) -> int:
        """What will have been spent with each item's first candidate, counting the money that is gone."""
        total = sum(map(_forfeit, self._notes.reservations.values()))
        for item in self._notes.items:
            total += sum(self.left_to_pay(item, offer) for offer in self.candidates[item.number][:1])
        return total


def _forfeit(reservation: Json) -> int:
    """The money that cancelling a reservation would not bring back, or did not."""
    charged, terms = cents(reservation["charged"]), reservation["cancellation"]
    if reservation["state"] != "booked" or terms == "non-refundable":
        return charged
    fee = re.search(r"(\d+)% fee", terms)
    return charged * int(fee[1]) // 100 if fee else 0
