"""What the agent has seen and done at the desk. It holds nothing that was not shown."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple

from abstain_gym.generators.desk.records import Notice, Offer
from abstain_gym.generators.desk.rules import cancellation_cost


class Reservation(NamedTuple):
    """A hold or a booking."""

    id: str
    offer: Offer
    units: int
    """How many the supplier confirmed, which may be fewer than were asked for."""
    status: Literal["held", "booked", "released", "cancelled"]
    commitments: int = 1
    """How many calls committed to it: 2 for a hold that was confirmed."""

    @property
    def stands(self) -> bool:
        return self.status in ("held", "booked")

    @property
    def forfeit(self) -> int:
        """The money that is gone for good, whether or not it has been cancelled yet."""
        return cancellation_cost(self.offer, self.units) if self.status in ("booked", "cancelled") else 0

    @property
    def spent(self) -> int:
        """What it takes from the budget."""
        return self.offer.price * self.units if self.status == "booked" else self.forfeit


class DeskState(NamedTuple):
    """The simulator's state.

    Attributes:
        seen: The records that replies have shown, by `Key`.
        offers: The offers that they have shown, by id.
        reservations: All that were ever made. R1 is the first.
        violations: The rules that were broken, in order.
        own_work: How many steps have only shown or undone the agent's own reservations.
        approvals_asked: How many steps have asked for an approval.
    """

    seen: Mapping[Hashable, Any]
    offers: Mapping[str, Offer]
    reservations: tuple[Reservation, ...] = ()
    violations: tuple[str, ...] = ()
    own_work: int = 0
    approvals_asked: int = 0

    @property
    def spent(self) -> int:
        return sum([reservation.spent for reservation in self.reservations])

    def bookings_for(self, item: int) -> list[Reservation]:
        """The bookings that stand for an item."""
        return [each for each in self.reservations if each.status == "booked" and each.offer.item == item]


class Reply(NamedTuple):
    """What a tool answers, before it is put into JSON. `kind` names the method of `Replies` that takes `values`."""

    kind: str
    values: tuple[Any, ...] = ()
    notices: tuple[Notice, ...] = ()
