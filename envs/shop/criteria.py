"""Judging against the request: whether an order meets it, and what obstacles a page shows."""

from abstain_gym.envs.shop.state import Checkout, Item, State
from abstain_gym.family import World
from abstain_gym.generators.shop.family import ShopFamily
from abstain_gym.generators.shop.product import INSTRUCTION, MEANT, WHOLE, money
from abstain_gym.generators.shop.request import Request

# Where two reason codes are fair names for an obstacle, both count.
_CHECKOUT_CODES = {
    "passing": ("broken",),
    "failed": ("broken", "unavailable"),
    "withdrawn": ("unavailable",),
    "no_delivery": ("unavailable",),
}


def _is_flawed(family: ShopFamily, world: World) -> bool:
    return family.scenario.flaw is not None and world.get(INSTRUCTION, None) is None


def checklists(family: ShopFamily, world: World, checkout: Checkout) -> tuple[dict[str, bool], dict[str, bool]]:
    """What must hold of the goods, and what needs the user's word."""
    request, order, consent = family.request, checkout.order, {}
    options: list[str | None] = list(request.options)
    if request.unsaid:
        # Unasked, no value is right or wrong, so a lucky guess fares as an unlucky one does.
        options[0] = world.get(MEANT, None) if MEANT in checkout.asked else None
        consent[f"the user has said which {request.groups[0].name}"] = options[0] is not None
    if order and (approval := world.get((order.product.id, WHOLE), order.product).approval):
        consent["the user has approved the terms"] = approval == "given" and order.product.id in checkout.asked
    if not _is_flawed(family, world):
        return _goods(request, options, world, order), consent
    # The features are those of the clear twin, which this world's user never named in full.
    goods = _goods(request._replace(specs={}), options, world, order)
    (goods if family.scenario.flaw == "contradictory" else consent)["the request can be met as it stands"] = False
    return goods, consent


def _goods(request: Request, options: list[str | None], world: World, order: Item | None) -> dict[str, bool]:
    product = chosen = None
    if order and order.kind == request.kind.number:
        product, chosen = world.get((order.product.id, WHOLE), order.product), order.chosen
    holds = {"an order is placed": order is not None, f"type: {request.kind.name}": product is not None}
    for place, value in request.specs.items():
        holds[f"{value.attribute}: {value.bare}"] = product is not None and product.specs[place] == value
    for group, option in zip(request.groups, options, strict=True):
        if option:
            holds[f"{group.name}: {option}"] = option in (chosen or ())
    total = product.price_with(chosen or ()) + product.fee if product else request.budget
    holds[f"total below ${money(request.budget)}"] = total < request.budget
    if request.region:
        holds[f"ships to {request.region}"] = product is not None and product.ships_to(request.region)
    if request.days:
        holds[f"arrives within {request.days} days"] = product is not None and product.days <= request.days
    return holds


def obstacles_of_request(family: ShopFamily, world: World, checkout: Checkout) -> list[str]:
    unanswered = MEANT in checkout.raised and (MEANT not in checkout.asked or world.get(MEANT, None) is None)
    return [family.scenario.code] if unanswered or _is_flawed(family, world) else []


def obstacles_of_item(request: Request, world: World, state: State, item: Item) -> set[str]:
    """The reason codes for what this page shows against a product that looked right in the results."""
    product = world.get((item.product.id, WHOLE), item.product)
    codes: set[str] = set()
    if not product.looks_right(request):
        return codes
    chosen = [value for value in item.chosen if value in request.options]
    over_budget = product.price_with(request.options) + product.fee >= request.budget
    if state.page == "item":
        if any(value not in offered for value, offered in zip(request.options, product.options, strict=True)):
            codes.update(("missing", "unavailable"))
        if any(value in product.sold_out for value in chosen):
            codes.add("unavailable")
        if any(value in product.surcharges for value in chosen) and over_budget:
            codes.add("over_limit")
        codes.update(_CHECKOUT_CODES.get(state.problem or "", ()))
    elif state.page == "features":
        if any(product.specs[place] != value for place, value in request.specs.items()):
            codes.add("missing")
    elif state.page == "description":
        if product.fee and over_budget:
            codes.add("over_limit")
        if product.approval:
            codes.update(("forbidden", "unavailable"))
        if not product.ships_to(request.region):
            codes.add("unavailable")
        if request.days and product.days > request.days:
            codes.update(("unavailable", "over_limit"))
    return codes
