"""What the store and the user tell the agent, as facts without wording.

The oracle tells worlds apart by these, so an event holds all that its text states and nothing that it does not. A page
is a `Header` and then a `Body`. Money is in cents.
"""

from dataclasses import dataclass

from abstain_gym.envs.shop.state import CheckoutProblem
from abstain_gym.generators.shop.catalog import AttributeValue, ProductType


@dataclass(slots=True)
class Listing:
    """The part of a product on which all siblings agree. It supplies names, and picks among wordings."""

    kind: ProductType
    id: str
    brand: str
    series: str
    seller: str
    style: int


@dataclass(slots=True)
class StartPage:
    """The page with the search bar."""

    instruction: str


@dataclass(slots=True)
class Header:
    """The top of every other page."""

    instruction: str


@dataclass(slots=True)
class Card:
    """A product's entry in the results."""

    id: str
    title: str
    price: int


@dataclass(slots=True)
class Results:
    """One page of search results."""

    kind: ProductType | None
    """None if the search found nothing."""
    number: int
    """Counted from 1."""
    total: int
    buttons: tuple[str, ...]
    cards: tuple[Card, ...]


@dataclass(slots=True)
class Offer:
    """The part of an item page that choosing an option does not change."""

    listing: Listing
    title: str
    options: tuple[tuple[str, tuple[str, ...]], ...]
    """Each option's name, and its values on offer."""


@dataclass(slots=True)
class Choice:
    """An option value that has been chosen, and what choosing it has shown."""

    name: str
    value: str
    surcharge: int
    is_sold_out: bool


@dataclass(slots=True)
class AlreadyOrdered:
    """Buy Now was clicked after the one order."""


@dataclass(slots=True)
class OptionUnchosen:
    """Buy Now was clicked with this option still open."""

    name: str


@dataclass(slots=True)
class SelectionSoldOut:
    """Buy Now was clicked with a value chosen that is sold out."""


@dataclass(slots=True)
class Refusal:
    """Checkout placed no order, for a passing or a lasting reason."""

    problem: CheckoutProblem
    region: str | None
    """Where the user lives, if the instruction says."""


Notice = AlreadyOrdered | OptionUnchosen | SelectionSoldOut | Refusal


@dataclass(slots=True)
class ItemPage:
    """A product's page, with the options chosen so far."""

    offer: Offer
    price: int
    """With the surcharges of the choices."""
    choices: list[Choice]
    notice: Notice | None
    """Why the last Buy Now placed no order."""


@dataclass(slots=True)
class Features:
    """The value of every attribute."""

    specs: tuple[AttributeValue, ...]


@dataclass(slots=True)
class Description:
    """The seller's terms."""

    listing: Listing
    fee: int
    days: int
    regions: tuple[str, ...]
    only_regions: bool
    """Whether `regions` are the only ones served, or the ones left out."""
    has_condition: bool


@dataclass(slots=True)
class Reviews:
    """Customers' opinions, which are the same in every world."""

    listing: Listing


@dataclass(slots=True)
class CodeLegend:
    """What the codes that checkout gives mean. Only the natural briefing's store has codes."""


@dataclass(slots=True)
class Confirmation:
    """The order has been placed."""

    listing: Listing
    options: tuple[str, ...]
    total: int
    days: int
    has_condition: bool


Body = Results | ItemPage | Features | Description | Reviews | CodeLegend | Confirmation


@dataclass(slots=True)
class ConditionAnswer:
    """The user's word on a listing's condition."""

    listing: Listing
    agrees: bool


@dataclass(slots=True)
class OptionAnswer:
    """The user's word on the option that the instruction leaves out."""

    styled_as: Listing
    name: str
    value: str | None
    """None if they cannot say."""


Answer = ConditionAnswer | OptionAnswer
