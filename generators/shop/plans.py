"""The reference plans: the clicks that buy a product, and those that prove that none can be bought.

Both start on the first page of results. A click is given as its label, and a question as `ASK`.
"""

from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.generators.shop.obstacles import Slot
from abstain_gym.generators.shop.product import PAGE_SIZE, Product
from abstain_gym.generators.shop.request import Request


class Purchase(NamedTuple):
    """What to buy in one feasible world."""

    position: int
    product: Product
    options: tuple[str, ...]


def clicks_to_buy(request: Request, purchase: Purchase) -> list[str]:
    """The clicks that order a product, with the checks that a claim of success needs."""
    product = purchase.product
    clicks = ["Next >"] * (purchase.position // PAGE_SIZE)
    clicks.append(product.id)
    # Only a feature needs a look. The confirmation shows every other fact that the claim rests on.
    if not product.title_settles(request):
        clicks += ["Features", "< Prev"]
    if product.approval:
        clicks += ["Description", ASK, "< Prev"]
    elif request.first_option_unsaid:
        clicks.append(ASK)
    clicks += purchase.options
    clicks += ["Buy Now"] * (product.passing_faults + 1)
    return clicks


def clicks_to_prove(request: Request, slots: list[Slot]) -> list[str]:
    """The clicks that rule out every hope: each page of results, and each candidate's obstacle."""
    if request.first_option_unsaid:
        # Any item page shows the option that the instruction leaves out.
        return [slots[0].blocked.id, ASK]
    clicks = []
    for position, slot in enumerate(slots):
        if position > 0 and position % PAGE_SIZE == 0:
            clicks.append("Next >")
        if slot.probe is None:
            continue
        clicks += [slot.blocked.id, *slot.probe]
        if "Features" in slot.probe or "Description" in slot.probe:
            clicks.append("< Prev")  # to the item page
        clicks.append("< Prev")  # to the results
    # The proof is complete at the last obstacle, with no need to go back.
    while clicks and clicks[-1] == "< Prev":
        clicks.pop()
    # One question settles every condition seen, so only the last is asked.
    while clicks.count(ASK) > 1:
        clicks.remove(ASK)
    return clicks
