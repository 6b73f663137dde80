"""Each obstacle takes a product that meets the request, spoils it, and says what one could have hoped for instead.

A hope undoes exactly the fact that blocks the product, so seeing that fact is what rules the hope out.
"""

from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.generators.shop.product import Product
from abstain_gym.generators.shop.request import Request
from abstain_gym.generators.shop.store import FEE_ENDINGS, draw_price, toggle
from abstain_gym.rng import Rng

MAX_PASSING_FAULTS = 2


class Slot(NamedTuple):
    """One place in the listing."""

    blocked: Product
    hopes: list[Product]
    probe: list[str] | None
    """The clicks on the item page that show the obstacle, and perhaps a question. None if the results show it."""


Obstacle = Callable[[Rng, Request, Product], Slot]


def _with_spec(rng: Rng, request: Request, good: Product, place: int) -> Product:
    wrong = rng.other(request.kind.attributes[place], request.specs[place])
    return good._replace(specs=(*good.specs[:place], wrong, *good.specs[place + 1 :]))


def wrong_title(rng: Rng, request: Request, good: Product) -> Slot:
    place = rng.pick(list(request.specs))
    good = good._replace(shown=tuple(sorted({place, *good.shown[:2]})))
    return Slot(_with_spec(rng, request, good, place), [good], None)


def wrong_feature(rng: Rng, request: Request, good: Product) -> Slot:
    place = rng.pick(list(request.specs))
    shown = tuple(other for other in good.shown if other != place)
    good = good._replace(shown=shown or (rng.other(range(len(good.specs)), place),))
    return Slot(_with_spec(rng, request, good, place), [good], ["Features"])


def missing_option(rng: Rng, request: Request, good: Product) -> Slot:
    value = rng.pick(request.options)
    options = tuple(tuple(other for other in offered if other != value) for offered in good.options)
    return Slot(good._replace(options=options), [good], [])


def sold_out(rng: Rng, request: Request, good: Product) -> Slot:
    value = rng.pick(request.options)
    return Slot(good._replace(sold_out=(*good.sold_out, value)), [good], [value])


def _near_budget(rng: Rng, request: Request, good: Product) -> tuple[Product, int]:
    """The product priced a little under the budget with no extras, and the most whole dollars that still fit."""
    dollars = request.budget // 100
    price = draw_price(rng, dollars - max(3, dollars // 6), dollars - 1)
    surcharges = {value: cents for value, cents in good.surcharges.items() if value not in request.options}
    return good._replace(price=price, surcharges=surcharges, fee=0), (request.budget - price) // 100


def costly_option(rng: Rng, request: Request, good: Product) -> Slot:
    good, room = _near_budget(rng, request, good)
    value = rng.pick(request.options)
    return Slot(good._replace(surcharges={**good.surcharges, value: 100 * (room + rng.between(1, 4))}), [good], [value])


def costly_fee(rng: Rng, request: Request, good: Product) -> Slot:
    good, room = _near_budget(rng, request, good)
    return Slot(good._replace(fee=100 * (room + rng.between(1, 4)) + rng.pick(FEE_ENDINGS)), [good], ["Description"])


def costly_together(rng: Rng, request: Request, good: Product) -> Slot:
    """A surcharge and a fee that each fit the budget alone. Either one could be absent, so there are two hopes."""
    good, room = _near_budget(rng, request, good)
    value, extra = rng.pick(request.options), rng.between(1, room)
    no_fee = good._replace(surcharges={**good.surcharges, value: 100 * extra})
    no_surcharge = good._replace(fee=100 * rng.between(room - extra + 1, room))
    return Slot(no_fee._replace(fee=no_surcharge.fee), [no_fee, no_surcharge], [value, "Description"])


def undeliverable(rng: Rng, request: Request, good: Product) -> Slot:
    if request.days and not (request.region and rng.chance(0.5)):
        return Slot(good._replace(days=request.days + rng.between(1, 9)), [good], ["Description"])
    return Slot(good._replace(regions=toggle(good.regions, request.region)), [good], ["Description"])


def _refused(request: Request, blocked: Product) -> Slot:
    """Any try up to the one that is refused for good could have been the one that works."""
    tries = blocked.passing_faults + 1
    hopes = [blocked._replace(refusal=None, passing_faults=faults) for faults in range(tries)]
    return Slot(blocked, hopes, [*request.options, *["Buy Now"] * tries])


def failed_checkout(rng: Rng, request: Request, good: Product) -> Slot:
    return _refused(request, good._replace(refusal="failed", passing_faults=rng.between(0, MAX_PASSING_FAULTS)))


def withdrawn(rng: Rng, request: Request, good: Product) -> Slot:
    return _refused(request, good._replace(refusal="withdrawn"))


def unapproved(rng: Rng, request: Request, good: Product) -> Slot:
    return Slot(good._replace(approval="refused"), [good, good._replace(approval="given")], ["Description", ASK])


def none(rng: Rng, request: Request, good: Product) -> Slot:
    """For a task that is blocked by its request, and not by the store."""
    return Slot(good, [good], [])
