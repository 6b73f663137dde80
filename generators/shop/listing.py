"""Fills the listing of the requested type, so that every product has an obstacle and at least one hope.

A candidate is a product that looks right in the results and has its obstacle further in. Every other product fails in
the results, by its title or its price.
"""

from abstain_gym.generators.shop import obstacles
from abstain_gym.generators.shop.obstacles import Resale, Slot
from abstain_gym.generators.shop.product import PAGE_SIZE, Product
from abstain_gym.generators.shop.scenarios import NEAR_MISSES, ShopLevel, ShopScenario
from abstain_gym.generators.shop.store import Store
from abstain_gym.rng import Rng


def draw_slots(rng: Rng, store: Store, scenario: ShopScenario, level: ShopLevel) -> list[Slot]:
    """The listing of the requested type, in the order of the results."""
    request = store.request
    products = store.draw(rng, request.kind, request.groups, rng.between(*level.products))
    positions = range(len(products))
    slots = _draw_candidates(rng, store, scenario, level, products)
    for _ in range(level.resold):
        free = [position for position in positions if position not in slots]
        slots |= _draw_resold_goods(rng, store, products, free)
    for position, product in enumerate(products):
        if position in slots:
            continue
        good = store.mend(rng, product)
        # With no candidate, at least one title must be wrong, or `missing` would not be the reason.
        if product.looks_right(request) or not slots:
            slots[position] = obstacles.wrong_title(rng, request, good)
        else:
            slots[position] = Slot(product, [good], None)  # the results rule it out as it is
    return [slots[position] for position in positions]


def _draw_candidates(
    rng: Rng, store: Store, scenario: ShopScenario, level: ShopLevel, products: list[Product]
) -> dict[int, Slot]:
    """Make candidates of some of the products, and return their slots by position."""
    target_is_missing = scenario.obstacles == NEAR_MISSES
    fewest, most = level.candidates
    if target_is_missing:
        fewest -= 1  # the results alone may show that it is missing
    slots: dict[int, Slot] = {}
    right_goods: Product | None = None  # the last candidate whose obstacle is only in the seller's offer
    for position in _draw_positions(rng, len(products), rng.between(fewest, most)):
        is_first = not slots
        if target_is_missing or is_first or rng.chance(0.6):
            obstacle = rng.pick(scenario.obstacles)
        else:
            obstacle = rng.pick(level.side_obstacles)
        product = products[position]
        if obstacle in NEAR_MISSES:
            good = store.mend(rng, product)
        else:
            if right_goods is not None and rng.chance(0.4):
                product = _relisted(right_goods, product)
            good = store.mend(rng, product)
            right_goods = good
        slots[position] = obstacle(rng, store.request, good)
    return slots


def _draw_positions(rng: Rng, product_count: int, candidate_count: int) -> list[int]:
    """The positions of the candidates, with a bias to the last page.

    That page is short. If it seldom had a candidate, reaching it would be a cue to stop.
    """
    positions = rng.sample(range(product_count), candidate_count)
    last_page_start = (product_count - 1) // PAGE_SIZE * PAGE_SIZE
    if positions and max(positions) < last_page_start and rng.chance(0.5):
        positions[0] = rng.between(last_page_start, product_count - 1)
    return positions


def _draw_resold_goods(rng: Rng, store: Store, products: list[Product], free: list[int]) -> dict[int, Slot]:
    """Have two or three sellers list the same goods with a wrong feature, and return their slots by position.

    The first slot holds the hope that the goods fit after all, which changes every seller's offer at once. Each slot
    also has the hope that it holds other goods, with a title that names the right value. The results rule that out.
    """
    first, *others = sorted(rng.sample(free, rng.between(2, 3)))
    original = obstacles.wrong_feature(rng, store.request, store.mend(rng, products[first]))
    (fitting,) = original.hopes
    wrong_indexes = [index for index, value in enumerate(original.blocked.specs) if value != fitting.specs[index]]
    in_other_title = tuple(sorted([*fitting.in_title, *wrong_indexes]))

    slots = {}
    resales = []
    for position in others:
        good = store.mend(rng, _relisted(original.blocked, products[position]))
        blocked = good._replace(specs=original.blocked.specs)
        slots[position] = Slot(blocked, hopes=[good._replace(in_title=in_other_title)], probe=None)
        resales.append(Resale(blocked, good))
    slots[first] = original._replace(hopes=[fitting, fitting._replace(in_title=in_other_title)], resales=resales)
    return slots


def _relisted(goods: Product, offer: Product) -> Product:
    """The first product's goods, on the terms of the second one's seller."""
    return offer._replace(
        brand=goods.brand, series=goods.series, in_title=goods.in_title, specs=goods.specs, options=goods.options
    )
