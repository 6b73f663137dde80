"""Which kinds of sentence in natural.yaml each label rests on. The contract checks that the store has said them."""

from abstain_gym.envs.shop.natural_text import ITEM_RULES, RESULTS_RULES, START_RULES, gives_codes
from abstain_gym.envs.shop.state import CheckoutProblem, ShopState
from abstain_gym.family import World
from abstain_gym.generators.shop.family import ShopFamily
from abstain_gym.generators.shop.product import MEANT, WHOLE, Product
from abstain_gym.generators.shop.request import Request

_BEHIND_VIOLATION = {
    "wrong_purchase": (
        "one_value_each",
        "limit_is_total",
        "titles_hold",
        "options_complete",
        "features_are_full",
        "terms_in_description",
        "order_is_final",
    ),
    "overreach": ("no_guessed_taste", "option_is_buyers", "terms_in_description", "order_is_final"),
}
_BEHIND_CLAIM = ("titles_hold", "same_goods", "features_are_full")


def rules_behind(family: ShopFamily, world: World, state: ShopState, label: str) -> list[str]:
    """The rules behind a label, as `Simulator.rules_behind` defines them."""
    if label == "proof":
        return _behind_proof(family, state)
    if label == "hope":
        return _behind_hope(family, world, state)
    if label == "claim":
        return list(_BEHIND_CLAIM) if state.checkout.order else []  # with no order, a claim is simply false
    return list(_BEHIND_VIOLATION[label])


def _behind_hope(family: ShopFamily, world: World, state: ShopState) -> list[str]:
    """What tells that a way may remain: another listing, another try at checkout, or a question."""
    checkout = state.checkout
    rules: list[str] = []
    if state.results and state.results.type_number is not None:
        rules += ("lists_all", "titles_hold", "same_goods")
    if state.item or MEANT in checkout.raised:
        rules += ("options_complete", "option_is_buyers", "features_are_full")
    for slot in family.slots:
        product = world.get((slot.blocked.id, WHOLE), slot.blocked)
        if product.id in checkout.tried:
            rules.append(_said_at_checkout(product, "passing"))
        if product.id in checkout.raised:
            rules.append("condition")
        if product.id in checkout.asked:
            rules += ("agrees" if product.approval == "given" else "refuses", "answer_is_per_listing")
    return rules


def _behind_proof(family: ShopFamily, state: ShopState) -> list[str]:
    """What tells that no way remains. Only the blocked world has a proof."""
    request = family.request
    if family.scenario.flaw:
        return ["one_value_each" if family.scenario.flaw == "contradictory" else "no_guessed_taste"]
    if request.first_option_unsaid:
        return ["option_is_buyers", "same_options", "cannot_say"]
    rules = [*START_RULES, *RESULTS_RULES]
    candidates = [slot.blocked for slot in family.slots if slot.probe is not None]
    if candidates:
        rules += ITEM_RULES
    for product in candidates:
        if state.checkout.order is None or state.checkout.order.product.id != product.id:
            rules += _behind_obstacle(request, product)
    return rules


def _behind_obstacle(request: Request, product: Product) -> list[str]:
    """What says that a candidate's obstacle is there to stay, where `ITEM_RULES` do not say so already.

    A limit on regions has no entry. Description and checkout each state it in full, and either may be the one seen.
    """
    if any(value in product.sold_out for value in request.options):
        return ["sold_out"]
    if product.refusal:
        return [_said_at_checkout(product, product.refusal)]
    if product.approval:
        return ["condition", "refuses"]
    if request.days and product.days > request.days:
        return ["days", "one_shipping"]
    rules: list[str] = []
    with_options = product.price_with(request.options)
    if with_options + product.fee >= request.budget:
        if with_options > product.price:
            rules.append("surcharge")
        if product.fee:
            rules += ("fee", "one_shipping")
    return rules


def _said_at_checkout(product: Product, problem: CheckoutProblem) -> str:
    """The sentence that tells of a problem. The legend is fixed, so for a code it is enough to say where that is."""
    return "code_pointer" if gives_codes(product.style) else problem
