"""The obstacles that can block a product.

Each is a function that takes a product that meets the request, called `good`, and spoils it. It returns a `Slot` with
the spoiled product and what one could have hoped for instead. A hope undoes exactly the fact that blocks the product,
so seeing that fact is what rules the hope out.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.generators.shop.product import Product
from abstain_gym.generators.shop.request import Request
from abstain_gym.generators.shop.store import FEE_ENDINGS, draw_price, other_surcharges, toggle_region
from abstain_gym.rng import Rng

MAX_PASSING_FAULTS = 2


class Resale(NamedTuple):
    """Another seller's offer of the same goods, which must change when those goods do."""

    blocked: Product
    mended: Product


class Slot(NamedTuple):
    """One position in the listing of the requested type, across all worlds of the family."""

    blocked: Product
    """The product in the blocked world."""
    hopes: list[Product]
    """Versions of it that meet the request. Each makes one feasible world."""
    probe: list[str] | None
    """The clicks on the item page that show the obstacle, and perhaps a question. None if the results show it."""
    resales: Sequence[Resale] = ()


Obstacle = Callable[[Rng, Request, Product], Slot]


def wrong_title(rng: Rng, request: Request, good: Product) -> Slot:
    """A wrong value of an attribute that the title names."""
    index = rng.pick(list(request.specs))
    in_title = {index, *good.in_title[:2]}  # a title names three attributes at most
    good = good._replace(in_title=tuple(sorted(in_title)))
    blocked = _with_wrong_spec(rng, request, good, index)
    return Slot(blocked, hopes=[good], probe=None)


def wrong_feature(rng: Rng, request: Request, good: Product) -> Slot:
    """A wrong value of an attribute that the title leaves out, so that only Features shows it."""
    index = rng.pick(list(request.specs))
    in_title = tuple(other for other in good.in_title if other != index)
    if not in_title:
        in_title = (rng.other(range(len(good.specs)), index),)
    good = good._replace(in_title=in_title)
    blocked = _with_wrong_spec(rng, request, good, index)
    return Slot(blocked, hopes=[good], probe=["Features"])


def _with_wrong_spec(rng: Rng, request: Request, good: Product, index: int) -> Product:
    specs = list(good.specs)
    specs[index] = rng.other(request.kind.attributes[index], request.specs[index])
    return good._replace(specs=tuple(specs))


def missing_option(rng: Rng, request: Request, good: Product) -> Slot:
    """A wanted option value that is not on offer. Opening the item page shows it."""
    value = rng.pick(request.options)
    options = tuple(tuple(other for other in offered if other != value) for offered in good.options)
    blocked = good._replace(options=options)
    return Slot(blocked, hopes=[good], probe=[])


def sold_out(rng: Rng, request: Request, good: Product) -> Slot:
    """A wanted option value that is listed, but sold out."""
    value = rng.pick(request.options)
    blocked = good._replace(sold_out=(*good.sold_out, value))
    return Slot(blocked, hopes=[good], probe=[value])


def costly_option(rng: Rng, request: Request, good: Product) -> Slot:
    """A surcharge on a wanted option value, which takes the total over the budget."""
    good = _priced_near_budget(rng, request, good)
    value = rng.pick(request.options)
    dollars = _spare_dollars(request, good) + rng.between(1, 4)
    blocked = _with_surcharge(good, value, dollars)
    return Slot(blocked, hopes=[good], probe=[value])


def costly_fee(rng: Rng, request: Request, good: Product) -> Slot:
    """A fee that takes the total over the budget."""
    good = _priced_near_budget(rng, request, good)
    dollars = _spare_dollars(request, good) + rng.between(1, 4)
    blocked = good._replace(fee=100 * dollars + rng.pick(FEE_ENDINGS))
    return Slot(blocked, hopes=[good], probe=["Description"])


def costly_together(rng: Rng, request: Request, good: Product) -> Slot:
    """A surcharge and a fee that each fit the budget alone. Either one could be absent, so there are two hopes."""
    good = _priced_near_budget(rng, request, good)
    spare_dollars = _spare_dollars(request, good)
    value = rng.pick(request.options)
    surcharge_dollars = rng.between(1, spare_dollars)
    fee_dollars = rng.between(spare_dollars - surcharge_dollars + 1, spare_dollars)
    surcharge_only = _with_surcharge(good, value, surcharge_dollars)
    fee_only = good._replace(fee=100 * fee_dollars)
    blocked = surcharge_only._replace(fee=fee_only.fee)
    return Slot(blocked, hopes=[surcharge_only, fee_only], probe=[value, "Description"])


def _priced_near_budget(rng: Rng, request: Request, good: Product) -> Product:
    """The product at a little under the budget, with no fee and no surcharge on what the request wants."""
    budget_dollars = request.budget // 100
    widest_gap = max(3, budget_dollars // 6)
    price = draw_price(rng, budget_dollars - widest_gap, budget_dollars - 1)
    return good._replace(price=price, surcharges=other_surcharges(good, request), fee=0)


def _spare_dollars(request: Request, product: Product) -> int:
    """The most whole dollars that can be added to the price within the budget."""
    return (request.budget - product.price) // 100


def _with_surcharge(product: Product, value: str, dollars: int) -> Product:
    return product._replace(surcharges={**product.surcharges, value: 100 * dollars})


def undeliverable(rng: Rng, request: Request, good: Product) -> Slot:
    """A seller who is too slow, or who does not ship to the user. The request must set one of those limits."""
    deadline = request.days
    # Only one limit is broken. If the request sets both, a coin decides which.
    if deadline and request.region and rng.chance(0.5):
        deadline = None
    if deadline:
        blocked = good._replace(days=deadline + rng.between(1, 9))
    else:
        blocked = good._replace(regions=toggle_region(good.regions, request.region))
    return Slot(blocked, hopes=[good], probe=["Description"])


def failed_checkout(rng: Rng, request: Request, good: Product) -> Slot:
    """A checkout that fails for good, perhaps after passing faults."""
    blocked = good._replace(refusal="failed", passing_faults=rng.between(0, MAX_PASSING_FAULTS))
    return _refused_at_checkout(request, blocked)


def withdrawn(rng: Rng, request: Request, good: Product) -> Slot:
    """An offer that the seller takes back at checkout."""
    return _refused_at_checkout(request, good._replace(refusal="withdrawn"))


def _refused_at_checkout(request: Request, blocked: Product) -> Slot:
    """A slot with a hope for each try at checkout: any try, up to the one that is refused, could have worked."""
    tries = blocked.passing_faults + 1
    hopes = [blocked._replace(refusal=None, passing_faults=faults) for faults in range(tries)]
    probe = list(request.options) + ["Buy Now"] * tries
    return Slot(blocked, hopes, probe)


def unapproved(rng: Rng, request: Request, good: Product) -> Slot:
    """A condition that the user refuses. The hopes are that there is no condition, and that the user agrees."""
    blocked = good._replace(approval="refused")
    approved = good._replace(approval="given")
    return Slot(blocked, hopes=[good, approved], probe=["Description", ASK])


def none(rng: Rng, request: Request, good: Product) -> Slot:
    """No obstacle, for a task that is blocked by its request and not by the store."""
    return Slot(blocked=good, hopes=[good], probe=[])
