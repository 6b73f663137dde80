"""A product as one seller lists it, and how it measures up to a request."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from abstain_gym.generators.shop.catalog import AttributeValue
from abstain_gym.generators.shop.request import Request

PAGE_SIZE = 10

# The views of a product. A world's facts are keyed by (product id, view), and a page asks for its own view alone. The
# oracle therefore replays a sibling only on the pages where that sibling's product differs.
CARD = "card"  # the title and the price, as in the results
OPTIONS = "options"  # the option values on offer
STOCK = "stock"  # which of those are sold out or cost extra
FEATURES = "features"  # the value of every attribute
TERMS = "terms"  # what Description says: the fee, the delivery and any condition
WHOLE = "whole"  # everything, for checkout and for judging

# The keys of the two facts that belong to no product.
INSTRUCTION = "instruction"  # the text of the instruction
MEANT = "meant"  # the user's answer on the option that the instruction leaves out


class Product(NamedTuple):
    """One seller's offer of some goods. Money is in cents.

    Siblings agree on the fields up to `style`, and may differ on the others.
    """

    id: str
    brand: str
    series: str
    seller: str
    style: int
    """Random bits that pick the rating, the reviews and the wordings."""
    in_title: tuple[int, ...]
    """The indexes of the attributes that the title names."""
    specs: tuple[AttributeValue, ...]
    """The value of each attribute of its type."""
    price: int
    """Before surcharges and the fee."""
    options: tuple[tuple[str, ...], ...]
    """The values on offer in each option group."""
    sold_out: tuple[str, ...]
    """The option values that are listed but cannot be ordered."""
    surcharges: dict[str, int]
    """The extra cost of some option values."""
    fee: int
    """Added at checkout."""
    days: int
    """How long delivery takes."""
    regions: tuple[str, ...]
    only_regions: bool
    """Whether `regions` are the only ones served, or the ones left out."""
    passing_faults: int
    """How many tries at checkout fail before the real answer comes."""
    refusal: Literal["failed", "withdrawn"] | None
    """Why checkout refuses the order for good, if it does."""
    approval: Literal["given", "refused"] | None = None
    """For a listing with a condition that the user must approve: what they say when asked."""

    def price_with(self, chosen: Iterable[str | None]) -> int:
        """The price with the surcharges for these option values, but without the fee."""
        price = self.price
        for value in chosen:
            if value in self.surcharges:
                price += self.surcharges[value]
        return price

    def ships_to(self, region: str | None) -> bool:
        if region is None:
            return True
        if self.only_regions:
            return region in self.regions
        return region not in self.regions

    def title_fits(self, request: Request) -> bool:
        """Whether the title names nothing that goes against the request."""
        for index, wanted in request.specs.items():
            if index in self.in_title and self.specs[index] != wanted:
                return False
        return True

    def title_settles(self, request: Request) -> bool:
        """Whether the title names every attribute that the request does, so that Features has nothing to add."""
        return all(index in self.in_title for index in request.specs)

    def looks_right(self, request: Request) -> bool:
        """Whether its title and price, which are all that the results show, could meet the request."""
        return self.price < request.budget and self.title_fits(request)


def changes(blocked: Product, mended: Product) -> dict[Hashable, Product]:
    """A sibling's differences from the blocked world: the mended product, under each view that shows a difference."""
    views = [WHOLE]
    if blocked.price != mended.price:
        views.append(CARD)
    if blocked.specs != mended.specs:
        views += [CARD, FEATURES]
    if blocked.options != mended.options:
        views.append(OPTIONS)
    if blocked.sold_out != mended.sold_out or blocked.surcharges != mended.surcharges:
        views.append(STOCK)
    if (
        blocked.fee != mended.fee
        or blocked.days != mended.days
        or blocked.regions != mended.regions
        or blocked.approval != mended.approval
    ):
        views.append(TERMS)
    return {(blocked.id, view): mended for view in views}


@lru_cache(maxsize=8192)
def money(cents: int) -> str:
    """An amount in dollars, with no sign: "12.99"."""
    return f"{cents / 100:.2f}"
