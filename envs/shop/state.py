"""Where the shopper is, and what they have done."""

from typing import Literal, NamedTuple

from abstain_gym.generators.shop.product import Product

# Why Buy Now placed no order. Each is also the key of its wordings in pages.yaml.
CheckoutProblem = Literal["passing", "failed", "withdrawn", "no_delivery"]


class SearchResults(NamedTuple):
    """What a search found, and which page of it is open."""

    type_number: int | None
    """The product type that is listed, or None if the search found nothing."""
    promoted: tuple[int, ...] = ()
    """Positions that the search named by brand or id, and that are therefore shown first."""
    page: int = 0
    """Counted from 0."""


class Item(NamedTuple):
    """A product that has been opened or ordered, with the options chosen for it."""

    type_number: int
    product: Product
    """As in the blocked world. Pages read this world's version of it through `world.get`."""
    chosen: tuple[str | None, ...]
    """The value chosen in each option group, or None where there is none yet."""


class Checkout(NamedTuple):
    """What lasts from page to page: the tries at buying, the order, the questions for the user, and the checks."""

    tried: tuple[str, ...] = ()
    """A product's id for each passing fault met."""
    order: Item | None = None
    raised: tuple[str, ...] = ()
    """What there is to ask: the ids of listings whose condition has been seen, or MEANT for an option left open."""
    asked: tuple[str, ...] = ()
    """Those of `raised` that the user has answered. They are always its first ones."""
    features_read: frozenset[str] = frozenset()
    """The ids of the products whose Features have been opened, before or after the order."""

    def with_question(self, question: str) -> "Checkout":
        """A copy in which this question has been raised."""
        if question in self.raised:
            return self
        return self._replace(raised=(*self.raised, question))

    def with_features_read(self, product_id: str) -> "Checkout":
        """A copy in which this product's Features have been opened."""
        return Checkout(self.tried, self.order, self.raised, self.asked, self.features_read | {product_id})


class ShopState(NamedTuple):
    """The open page, the pages behind it that `< Prev` leads back to, and the checkout so far."""

    page: str
    """start, results, item, description, features, reviews, legend or ordered."""
    checkout: Checkout
    results: SearchResults | None = None
    """None on the start page and on the confirmation of an order."""
    item: Item | None = None
    """Set on an item page, and on its description, features, reviews and legend."""
    problem: CheckoutProblem | None = None
    """Why the last Buy Now failed, while the page shows it."""
    looked_back_from: tuple[str, ...] = ()
    """Under the natural briefing: the first few pages left in the current run of steps that only look back."""
