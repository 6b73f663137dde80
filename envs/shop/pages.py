"""The shape of each page, in WebShop's two observation modes. Both modes say the same things."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from abstain_gym.envs.shop import events
from abstain_gym.generators.shop.catalog import ProductType
from abstain_gym.generators.shop.product import Product, money

OBSERVATION_MODES = ("text", "text_rich")
ITEM_BUTTONS = ("Description", "Features", "Reviews", "Buy Now")
_RATINGS = tuple(f"Rating: {tenths / 10}" for tenths in range(34, 51))


def title(kind: ProductType, product: Product) -> str:
    """A product's title, as in "Acme Classic Glass Water Bottle, Wide Mouth"."""
    before = [product.brand, product.series]
    after = [kind.title]
    for index in product.in_title:
        value = product.specs[index]
        if value.follows_noun:
            after.append(value.title)
        else:
            before.append(value.title)
    return f"{' '.join(before)} {', '.join(after)}"


class Renderer(ABC):
    """Turns one episode's events into text. It lays the pages out, and a subclass supplies the sentences."""

    def __init__(self, mode: str) -> None:
        self._rich = mode == "text_rich"
        separator = "\n" if self._rich else " [SEP] "
        self._join = separator.join
        self._back_button = self._button("Back to Search")
        self._previous_button = self._button("< Prev")
        self._item_buttons = self._join(map(self._button, ITEM_BUTTONS))
        # The last text of each page number, and the top of the last item page. They only save work.
        self._results_texts: dict[int, tuple[events.Results, str]] = {}
        self._offer: events.Offer | None = None
        self._offer_top = ""

    def word(self, told: tuple[Any, ...]) -> str:
        """The observation for a page, or for the user's answers."""
        first = told[0]
        if isinstance(first, events.Header):
            return self._join(("Instruction:", first.instruction, self._back_button, self._body(told[1])))
        if isinstance(first, events.StartPage):
            return self._join(("WebShop", "Instruction:", first.instruction, self._button("Search"), *self._banner()))
        return f"The user says: {self._answers(told)}"

    def _button(self, label: str, clicked: bool = False) -> str:
        if not self._rich:
            return label
        if clicked:
            return f"[clicked button] {label} [clicked button_]"
        return f"[button] {label} [button_]"

    def _body(self, body: events.Body) -> str:
        if isinstance(body, events.Results):
            return self._results(body)
        if isinstance(body, events.ItemPage):
            return self._item(body)
        if isinstance(body, events.Confirmation):
            return self._confirmation(body)
        return self._join((self._previous_button, self._detail(body)))

    def _results(self, results: events.Results) -> str:
        cached = self._results_texts.get(results.number)
        if cached and cached[0] is results:
            return cached[1]
        elements = [self._heading(results), *map(self._button, results.buttons)]
        if results.kind is None:
            elements.append(self._no_match())
        for card in results.cards:
            elements += (self._button(card.id), card.title, f"${money(card.price)}")
        text = self._join(elements)
        self._results_texts[results.number] = (results, text)
        return text

    def _heading(self, results: events.Results) -> str:
        return f"Page {results.number} (Total results: {results.total})"

    def _item(self, page: events.ItemPage) -> str:
        offer = page.offer
        if offer is not self._offer:
            self._offer = offer
            self._offer_top = self._options_and_title(offer, chosen=())
        top = self._offer_top
        if self._rich and page.choices:
            top = self._options_and_title(offer, chosen=[choice.value for choice in page.choices])
        price = f"Price: ${money(page.price)}"
        rating = _RATINGS[offer.listing.style % len(_RATINGS)]
        return self._join((top, price, rating, *self._remarks(page), self._item_buttons))

    def _options_and_title(self, offer: events.Offer, chosen: Sequence[str]) -> str:
        elements = [self._previous_button]
        for name, values in offer.options:
            elements.append(name)
            if self._rich:
                elements += [self._button(value, clicked=value in chosen) for value in values]
            else:
                elements += values  # a plain button is its label
        elements.append(offer.title)
        return self._join(elements)

    def _remarks(self, page: events.ItemPage) -> list[str]:
        """The elements after the rating, which say what is selected and what checkout answered."""
        remarks = []
        if page.choices:
            remarks.append(self._selection(page))
        if page.notice:
            remarks += self._notice(page.offer.listing, page.notice)
        return remarks

    def _selection(self, page: events.ItemPage) -> str:
        """The remark that says which options are chosen, and whether they cost extra or are sold out."""
        listing = page.offer.listing
        selected = []
        sentences = []
        # Beside a notice that no order was placed, the page does not say that the product is in stock.
        in_stock = len(page.choices) == len(page.offer.options) and page.notice is None
        for choice in page.choices:
            selected.append(f"{choice.name} {choice.value}")
            if choice.surcharge:
                sentences.append(self._surcharge(listing, choice))
            if choice.is_sold_out:
                sentences.append(self._sold_out(listing, choice))
                in_stock = False
        if in_stock:
            sentences.append(self._in_stock(listing))
        return " ".join([f"Selected: {', '.join(selected)}.", *sentences])

    def _detail(self, detail: events.Body) -> str:
        """The text of a page that is opened from an item page."""
        if isinstance(detail, events.Features):
            return " ".join([f"{value.attribute.capitalize()}: {value.bare}." for value in detail.specs])
        if isinstance(detail, events.Description):
            return self._description(detail)
        if isinstance(detail, events.Reviews):
            return self._reviews(detail.listing)
        raise TypeError(f"this store has no page for {detail}")

    # The sentences

    @abstractmethod
    def _banner(self) -> Sequence[str]:
        """The elements that follow the search bar."""

    @abstractmethod
    def _no_match(self) -> str: ...

    @abstractmethod
    def _surcharge(self, listing: events.Listing, choice: events.Choice) -> str: ...

    @abstractmethod
    def _sold_out(self, listing: events.Listing, choice: events.Choice) -> str: ...

    @abstractmethod
    def _in_stock(self, listing: events.Listing) -> str: ...

    @abstractmethod
    def _notice(self, listing: events.Listing, notice: events.Notice) -> Sequence[str]:
        """The elements that say why Buy Now placed no order."""

    @abstractmethod
    def _description(self, terms: events.Description) -> str: ...

    @abstractmethod
    def _reviews(self, listing: events.Listing) -> str: ...

    @abstractmethod
    def _confirmation(self, order: events.Confirmation) -> str: ...

    @abstractmethod
    def _answers(self, answers: Sequence[events.Answer]) -> str: ...
