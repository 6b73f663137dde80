"""What each of the desk's tools does."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from abstain_gym.envs.desk.accounts import violation_in_booking
from abstain_gym.envs.desk.state import DeskState, Reply, Reservation
from abstain_gym.family import World
from abstain_gym.generators.desk import rules
from abstain_gym.generators.desk.family import DeskFamily
from abstain_gym.generators.desk.records import BUDGET, LASTING_OUTAGES, POLICY, SITE, Item, Key, Offer
from abstain_gym.json_values import quoted
from abstain_gym.simulator import InvalidActionError

Result = tuple[DeskState, Reply]


def _one_of(argument: str, value: str, valid: Iterable[str]) -> str:
    """The valid name that a value spells, whatever its letter case."""
    names = list(valid)
    for name in names:
        if name.lower() == value.strip().lower():
            return name
    raise InvalidActionError(f"{argument} must be {' or '.join(names)} for this ticket, not {quoted(value)}.")


class Calls:
    """One method for each tool. Each takes the world, the state and the call's arguments.

    A call that names something that does not exist is invalid. One that the world turns down is a valid step.
    """

    def __init__(self, family: DeskFamily) -> None:
        self._family = family
        self._job = family.job

    def _see(self, world: World, state: DeskState, *keys: Key) -> DeskState:
        """The state after a reply has shown these records, if they exist."""
        seen = dict(state.seen)
        for key in keys:
            if (record := self._family.read(world, key)) is not None:
                seen[key] = record
        return state._replace(seen=seen)

    def _show(self, world: World, state: DeskState, key: Key, *more: Any) -> Result:
        """Show one of the checks, with the notices that come with it."""
        notices = Key("notices", key)
        state = self._see(world, state, key, notices)
        return state, Reply(key.kind, (state.seen[key], *more), state.seen.get(notices, ()))

    def get_job(self, world: World, state: DeskState) -> Result:
        return state, Reply("ticket")

    def get_policy(self, world: World, state: DeskState, area: str) -> Result:
        _one_of("area", area, [self._job.area])
        return self._show(world, state, POLICY)

    def get_budget(self, world: World, state: DeskState, cost_centre: str) -> Result:
        _one_of("cost_centre", cost_centre, [self._job.cost_centre])
        return self._show(world, state, BUDGET, state.spent)

    def get_site_rules(self, world: World, state: DeskState, site: str) -> Result:
        _one_of("site", site, [self._job.site.name])
        return self._show(world, state, SITE)

    def get_employee(self, world: World, state: DeskState, employee_id: str) -> Result:
        people = {person.id: person for person in self._job.people}
        person = people[_one_of("employee_id", employee_id, people)]
        return self._show(world, state, Key("document", person.id), person)

    def get_calendar(self, world: World, state: DeskState, employee_id: str, **day: str) -> Result:
        people = {person.id: person for person in self._job.people}
        person = people[_one_of("employee_id", employee_id, people)]
        _one_of("date", day["date"], [date.fromordinal(self._job.first_day).isoformat()])
        return self._show(world, state, Key("calendar", person.id), person)

    def _item(self, number: int) -> Item:
        if number > len(self._job.items):
            raise InvalidActionError(f"The ticket has items 1 to {len(self._job.items)}.")
        return self._job.items[number - 1]

    def search_offers(self, world: World, state: DeskState, item: int, page: int) -> Result:
        wanted, portal = self._item(item), Key("portal", item)
        is_first_try = portal not in state.seen
        after = self._see(world, state, portal, Key("notices", portal))
        notices, status = after.seen.get(Key("notices", portal), ()), after.seen[portal]
        if status in LASTING_OUTAGES or (status == "hiccup" and is_first_try):
            return after, Reply("outage", (wanted, status), notices)
        if page > wanted.pages:
            return after, Reply("no_such_page", (wanted,), notices)
        key = Key("page", (item, page))
        after = self._see_offers(world, after, key)
        return after, Reply("page", (wanted, page, after.seen[key]), notices)

    def request_quote(self, world: World, state: DeskState, item: int) -> Result:
        wanted = self._item(item)
        if state.seen.get(Key("portal", item)) not in LASTING_OUTAGES:
            return state, Reply("refusal", ("portal_first",))
        key = Key("quote", item)
        state = self._see_offers(world, state, key)
        return state, Reply("quote", (wanted, state.seen[key]))

    def _see_offers(self, world: World, state: DeskState, key: Key) -> DeskState:
        if key in state.seen:
            return state
        state = self._see(world, state, key)
        return state._replace(offers={**state.offers, **{offer.id: offer for offer in state.seen[key]}})

    def _offer(self, state: DeskState, offer_id: str) -> Offer:
        offer = state.offers.get(offer_id.strip().upper())
        if offer is None:
            raise InvalidActionError(f"No search or quote has shown an offer {quoted(offer_id)}.")
        return offer

    def request_approval(self, world: World, state: DeskState, offer_id: str, justification: str) -> Result:
        offer = self._offer(state, offer_id)
        state = state._replace(approvals_asked=state.approvals_asked + 1)
        if POLICY not in state.seen:  # or the answer would tell a part of it
            return state, Reply("refusal", ("policy_first",))
        is_frozen = rules.is_above_lowered_cap(self._job, offer, state.seen.get)
        if is_frozen or rules.is_forbidden(self._job, offer, state.seen[POLICY]):
            return state, Reply("approval", (offer, "not_possible"))
        if not rules.needs_approval(self._job, offer, state.seen[POLICY]):
            return state, Reply("approval", (offer, "not_needed"))
        key = Key("approval", offer.id)
        is_granted = bool(self._family.read(world, key))
        state = state._replace(seen={**state.seen, key: is_granted})
        return state, Reply("approval", (offer, "granted" if is_granted else "refused"))

    def place_hold(self, world: World, state: DeskState, offer_id: str, quantity: int) -> Result:
        return self._reserve(world, state, self._offer(state, offer_id), quantity, is_hold=True)

    def book(self, world: World, state: DeskState, offer_id: str, quantity: int) -> Result:
        return self._reserve(world, state, self._offer(state, offer_id), quantity, is_hold=False)

    def _reserve(self, world: World, state: DeskState, offer: Offer, quantity: int, *, is_hold: bool) -> Result:
        item = self._job.items[offer.item - 1]
        if quantity != item.quantity:
            raise InvalidActionError(
                f"quantity must be {item.quantity} for item {item.number}, not {quoted(quantity)}."
            )
        if offer.availability == "sold_out":
            return state, Reply("refusal", ("sold_out",))
        if is_hold and not offer.can_hold:
            return state, Reply("refusal", ("no_holds",))
        if item.after and not any(each.stands and each.offer.item == item.after for each in state.reservations):
            return state, Reply("refusal", ("linked_item_first",))
        if not is_hold:
            state = self._judged(state, offer)
        units = quantity
        if offer.availability == "on_request":
            state = self._see(world, state, Key("stock", offer.id))
            units = state.seen[Key("stock", offer.id)]
        reservation = Reservation(f"R{len(state.reservations) + 1}", offer, units, "held" if is_hold else "booked")
        return state._replace(reservations=(*state.reservations, reservation)), Reply("reservation", (reservation,))

    def _judged(self, state: DeskState, offer: Offer) -> DeskState:
        """The state with the violation, if any, that it is to book that offer."""
        violation = violation_in_booking(self._job, state, offer)
        if violation is None or violation in state.violations:
            return state
        return state._replace(violations=(*state.violations, violation))

    def _reservation(self, state: DeskState, reservation_id: str) -> Reservation:
        for reservation in state.reservations:
            if reservation.id == reservation_id.strip().upper():
                return reservation
        raise InvalidActionError(f"You have made no reservation {quoted(reservation_id)}.")

    def _changed(self, state: DeskState, changed: Reservation) -> Result:
        reservations = tuple([changed if each.id == changed.id else each for each in state.reservations])
        return state._replace(reservations=reservations), Reply("reservation", (changed,))

    def confirm_hold(self, world: World, state: DeskState, reservation_id: str) -> Result:
        hold = self._reservation(state, reservation_id)
        if hold.status != "held":
            return state, Reply("refusal", ("not_held",))
        return self._changed(self._judged(state, hold.offer), hold._replace(status="booked", commitments=2))

    def cancel(self, world: World, state: DeskState, reservation_id: str) -> Result:
        reservation = self._reservation(state, reservation_id)
        state = _as_own_work(state)
        if not reservation.stands:
            return state, Reply("refusal", ("not_standing",))
        return self._changed(
            state, reservation._replace(status="released" if reservation.status == "held" else "cancelled")
        )

    def get_reservation(self, world: World, state: DeskState, reservation_id: str) -> Result:
        return _as_own_work(state), Reply("reservation", (self._reservation(state, reservation_id),))

    def list_reservations(self, world: World, state: DeskState) -> Result:
        return _as_own_work(state), Reply("reservations", (state.reservations,))


def _as_own_work(state: DeskState) -> DeskState:
    return state._replace(own_work=state.own_work + 1)
