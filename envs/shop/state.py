"""Where the shopper is, and what they have done."""

from typing import Literal, NamedTuple

from abstain_gym.generators.shop.product import Product

Problem = Literal["passing", "failed", "withdrawn", "no_delivery"]


class Results(NamedTuple):
    kind: int | None
    """The product type's number, or None if the search found nothing."""
    first: tuple[int, ...] = ()
    """Positions that the search named by brand or id, and that are therefore shown first."""
    page: int = 0


class Item(NamedTuple):
    kind: int
    product: Product
    """As in world 0. Pages read this world's version of it through `world.get`."""
    chosen: tuple[str | None, ...]


class Checkout(NamedTuple):
    tried: tuple[str, ...] = ()
    """A product's id for each passing fault met."""
    order: Item | None = None
    raised: tuple[str, ...] = ()
    """What there is to ask: the ids of listings whose condition has been seen, or MEANT for an option left open."""
    asked: tuple[str, ...] = ()

    def noting(self, question: str) -> "Checkout":
        return self if question in self.raised else self._replace(raised=(*self.raised, question))


class State(NamedTuple):
    page: str
    """start, results, item, description, features, reviews or ordered."""
    checkout: Checkout
    results: Results | None = None
    item: Item | None = None
    problem: Problem | None = None
    """Why the last Buy Now failed, while the page shows it."""
