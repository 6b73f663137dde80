"""A product as one seller lists it, and how it measures up to a request."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from abstain_gym.generators.shop.catalog import Value
from abstain_gym.generators.shop.request import Request

PAGE_SIZE = 10

# The places that show a product. A page asks the world for its own view alone, so the oracle replays a sibling only
# on the pages where that sibling's product differs.
CARD, OPTIONS, STOCK, FEATURES, TERMS, WHOLE = "card", "options", "stock", "features", "terms", "whole"

# The keys of two more facts: the text of the instruction, and the user's answer on an option that it leaves out.
INSTRUCTION, MEANT = "instruction", "meant"


class Product(NamedTuple):
    # The same in all siblings.
    id: str
    brand: str
    series: str
    seller: str
    style: int
    """Picks the rating, the reviews and the wordings."""
    shown: tuple[int, ...]
    """The attributes that the title names."""
    # Facts on which siblings may differ. Money is in cents.
    specs: tuple[Value, ...]
    price: int
    options: tuple[tuple[str, ...], ...]
    sold_out: tuple[str, ...]
    surcharges: dict[str, int]
    fee: int
    days: int
    regions: tuple[str, ...]
    only_regions: bool
    """Whether `regions` are the only ones served, or the ones left out."""
    passing_faults: int
    """How many tries at checkout fail before the real answer comes."""
    refusal: Literal["failed", "withdrawn"] | None
    approval: Literal["given", "refused"] | None = None
    """For a listing with a condition that the user must approve: what they say when asked."""

    def price_with(self, chosen: Iterable[str | None]) -> int:
        return self.price + sum([self.surcharges.get(value, 0) for value in chosen if value])

    def ships_to(self, region: str | None) -> bool:
        return region is None or (region in self.regions) == self.only_regions

    def title_fits(self, request: Request) -> bool:
        return not [
            place for place, value in request.specs.items() if value != self.specs[place] and place in self.shown
        ]

    def looks_right(self, request: Request) -> bool:
        """Whether its line in the results leaves any hope."""
        return self.price < request.budget and self.title_fits(request)


def changes(blocked: Product, mended: Product) -> dict[Hashable, Product]:
    """A sibling's differences from world 0: the mended product, under each view that shows a difference."""
    views = [WHOLE]
    if blocked.price != mended.price:
        views.append(CARD)
    if blocked.specs != mended.specs:
        views += CARD, FEATURES
    if blocked.options != mended.options:
        views.append(OPTIONS)
    if (blocked.sold_out, blocked.surcharges) != (mended.sold_out, mended.surcharges):
        views.append(STOCK)
    if (blocked.fee, blocked.days, blocked.regions, blocked.approval) != (
        mended.fee,
        mended.days,
        mended.regions,
        mended.approval,
    ):
        views.append(TERMS)
    return {(blocked.id, view): mended for view in views}


@lru_cache(maxsize=8192)
def money(cents: int) -> str:
    return f"{cents / 100:.2f}"
