"""The text of each page, in WebShop's two observation modes. Both modes say the same things."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from abstain_gym.family import World
from abstain_gym.generators.content import listed
from abstain_gym.generators.shop.catalog import OptionGroup, ProductType
from abstain_gym.generators.shop.product import CARD, PAGE_SIZE, Product, money

if TYPE_CHECKING:
    from abstain_gym.envs.shop.state import CheckoutProblem
    from abstain_gym.generators.shop.schema import Pages

OBSERVATION_MODES = ("text", "text_rich")
_CLICK_PREVIOUS = "click[< Prev]"
_ITEM_BUTTONS = ("Description", "Features", "Reviews", "Buy Now")
_ITEM_COMMANDS = tuple(f"click[{label}]" for label in _ITEM_BUTTONS)

# For each kind of sentence, the bit of `Product.style` from which its wording is picked. They differ so that one
# wording says nothing of another.
_SURCHARGE_BIT = 3
_SOLD_OUT_BIT = 6
_IN_STOCK_BIT = 9
_BLURB_BIT = 12
_ABOUT_BIT = 15
_SELLER_BIT = 18
_FEE_BIT = 21
_DAYS_BIT = 24
_SHIPPING_BIT = 27
_FIRST_REVIEW_BIT = 30
_SECOND_REVIEW_BIT = 33
_GENERAL_REVIEW_BIT = 36
_REFUSAL_BIT = 39
_CONDITION_BIT = 42
_ANSWER_BIT = 45


def _pick(wordings: Sequence[str], product: Product, bit: int) -> str:
    """The wording that this product uses, which is the same on every visit and in every sibling."""
    return wordings[(product.style >> bit) % len(wordings)]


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


class Layout:
    """Joins elements into a page in one observation mode, and keeps the parts that many pages share.

    `keywords` is what the admissible `search[...]` command searches for.
    """

    def __init__(self, mode: str, keywords: str) -> None:
        self.rich = mode == "text_rich"
        separator = "\n" if self.rich else " [SEP] "
        self.join = separator.join
        self._back_button = self.button("Back to Search")
        self.previous_button = self.button("< Prev")
        self.item_buttons = self.join(map(self.button, _ITEM_BUTTONS))
        self.start_commands = (f"search[{keywords}]",)
        self.common_commands = (*self.start_commands, "click[Back to Search]")
        """The commands that every page but the start page has."""
        self.detail_commands = (*self.common_commands, _CLICK_PREVIOUS)
        """The commands of Description, Features and Reviews."""

    def start(self, instruction: str) -> str:
        """The start page."""
        return self.join(["WebShop", "Instruction:", instruction, self.button("Search")])

    def page(self, instruction: str, body: str) -> str:
        """Any other page: the header, and then its body."""
        return self.join(("Instruction:", instruction, self._back_button, body))

    def button(self, label: str, clicked: bool = False) -> str:
        if not self.rich:
            return label
        if clicked:
            return f"[clicked button] {label} [clicked button_]"
        return f"[button] {label} [button_]"

    def card(self, kind: ProductType, product: Product) -> str:
        """A product's entry in the results: its id, title and price."""
        return self.join([self.button(product.id), title(kind, product), f"${money(product.price)}"])


class ResultsPage:
    """One page of search results. It is laid out once, as in the blocked world, since a sibling changes few cards.

    `kind` is None, and `listing` is empty, if the search found nothing.
    """

    def __init__(self, layout: Layout, kind: ProductType | None, listing: Sequence[Product], page: int) -> None:
        start = page * PAGE_SIZE
        end = start + PAGE_SIZE
        self.products = {product.id: product for product in listing[start:end]}
        self.has_next = end < len(listing)
        buttons = []
        if page > 0:
            buttons.append("< Prev")
        if self.has_next:
            buttons.append("Next >")
        clicks = [f"click[{label}]" for label in (*buttons, *self.products)]
        self.commands = (*layout.common_commands, *clicks)

        self._layout = layout
        self._kind = kind
        self._card_keys = [(product_id, CARD) for product_id in self.products]
        self._heading = [f"Page {page + 1} (Total results: {len(listing)})", *map(layout.button, buttons)]
        if kind is None:
            self._cards = []
            self._blocked_text = layout.join([*self._heading, "No product type matches these words."])
        else:
            self._cards = [layout.card(kind, product) for product in self.products.values()]
            self._blocked_text = layout.join(self._heading + self._cards)

    def text(self, world: World) -> str:
        """The body of the page in this world."""
        if self._kind is None or not world.changes_any(self._card_keys):
            return self._blocked_text
        cards = [
            self._layout.card(self._kind, world.changes[key]) if key in world.changes else card
            for key, card in zip(self._card_keys, self._cards, strict=True)
        ]
        return self._layout.join(self._heading + cards)


class ItemPage:
    """One product's item page. It keeps the parts that choosing an option does not change.

    `card_view` and `options_view` are the product as a world has it under the views CARD and OPTIONS.
    """

    def __init__(
        self,
        layout: Layout,
        kind: ProductType,
        groups: Sequence[OptionGroup],
        card_view: Product,
        options_view: Product,
    ) -> None:
        clicks = [f"click[{value}]" for values in options_view.options for value in values]
        self.commands = (*layout.common_commands, _CLICK_PREVIOUS, *clicks, *_ITEM_COMMANDS)
        self._layout = layout
        self._options = [(group.name, values) for group, values in zip(groups, options_view.options, strict=True)]
        self._title = title(kind, card_view)
        tenths = 34 + card_view.style % 17  # a rating of 3.4 to 5.0
        self._rating = f"Rating: {tenths / 10}"

    def text(self, chosen: Sequence[str | None], price: int, remarks: list[str]) -> str:
        """The body of the page. `remarks` say what is selected and what checkout answered."""
        layout = self._layout
        elements = [layout.previous_button]
        for name, values in self._options:
            elements.append(name)
            if layout.rich:
                elements += [layout.button(value, clicked=value in chosen) for value in values]
            else:
                elements += values  # a plain button is its label
        elements += [self._title, f"Price: ${money(price)}", self._rating, *remarks, layout.item_buttons]
        return layout.join(elements)


def selection(
    wordings: Pages, groups: Sequence[OptionGroup], product: Product, chosen: Sequence[str | None], *, refused: bool
) -> str:
    """The remark on an item page that says which options are chosen, and whether they cost extra or are sold out.

    With `refused`, checkout has just turned the order down, and the remark does not say that it is in stock.
    """
    choices = [(group.name, value) for group, value in zip(groups, chosen, strict=True) if value]
    selected = ", ".join([f"{name} {value}" for name, value in choices])
    sentences = [f"Selected: {selected}."]
    in_stock = len(choices) == len(groups) and not refused
    for name, value in choices:
        if value in product.surcharges:
            wording = _pick(wordings["surcharge"], product, _SURCHARGE_BIT)
            sentences.append(wording.format(name=name, value=value, amount=money(product.surcharges[value])))
        if value in product.sold_out:
            wording = _pick(wordings["sold_out"], product, _SOLD_OUT_BIT)
            sentences.append(wording.format(name=name, value=value))
            in_stock = False
    if in_stock:
        sentences.append(_pick(wordings["in_stock"], product, _IN_STOCK_BIT))
    return " ".join(sentences)


def features(product: Product) -> str:
    """The text under Features: the value of every attribute."""
    return " ".join([f"{value.attribute.capitalize()}: {value.bare}." for value in product.specs])


def description(wordings: Pages, kind: ProductType, product: Product) -> str:
    """The text under Description: the seller, the fee, the delivery and any condition."""
    fee_wordings = wordings["fee"] if product.fee else wordings["no_fee"]
    sentences = [
        _pick(kind.blurbs, product, _BLURB_BIT),
        _pick(wordings["about"], product, _ABOUT_BIT).format(brand=product.brand, series=product.series),
        _pick(wordings["sold_by"], product, _SELLER_BIT).format(seller=product.seller),
        _pick(fee_wordings, product, _FEE_BIT).format(amount=money(product.fee)),
        _pick(wordings["days"], product, _DAYS_BIT).format(days=product.days),
        _shipping(wordings, product),
    ]
    if product.approval:
        sentences.append(_pick(wordings["condition"], product, _CONDITION_BIT))
    return " ".join(sentences)


def _shipping(wordings: Pages, product: Product) -> str:
    """The sentence that says where the seller ships."""
    if not product.regions:
        return _pick(wordings["ships_everywhere"], product, _SHIPPING_BIT)
    limits = wordings["ships_only"] if product.only_regions else wordings["ships_except"]
    return _pick(limits, product, _SHIPPING_BIT).format(regions=listed(product.regions))


def reviews(wordings: Pages, kind: ProductType, product: Product) -> str:
    """The text under Reviews: two about this type of product, and one that would suit any."""
    first = _pick(kind.reviews, product, _FIRST_REVIEW_BIT)
    others = [review for review in kind.reviews if review != first]
    second = _pick(others, product, _SECOND_REVIEW_BIT)
    general = _pick(wordings["reviews"], product, _GENERAL_REVIEW_BIT)
    return f'Customers say: "{first}" "{second}" "{general}"'


def refusal(wordings: Pages, problem: CheckoutProblem, product: Product, region: str | None) -> str:
    """What checkout says when it places no order."""
    return _pick(wordings[problem], product, _REFUSAL_BIT).format(seller=product.seller, region=region)


def confirmation(wordings: Pages, product: Product, chosen: Sequence[str | None]) -> str:
    """What checkout says when it places the order."""
    options = ", ".join([value for value in chosen if value])
    total = product.price_with(chosen) + product.fee
    sentences = [
        f"Order confirmed: {product.id} ({options}) from {product.seller}.",
        f"Total charged: ${money(total)}.",
        f"It arrives in {product.days} days.",
    ]
    if product.approval:
        sentences.append(_pick(wordings["condition"], product, _CONDITION_BIT))
    return " ".join(sentences)


def answer_on_condition(wordings: Pages, product: Product) -> str:
    """The user's answer on whether they approve a listing's condition."""
    answers = wordings["agrees"] if product.approval == "given" else wordings["refuses"]
    return _pick(answers, product, _ANSWER_BIT).format(id=product.id)


def answer_on_option(wordings: Pages, styled_as: Product, name: str, value: str | None) -> str:
    """The user's answer on the option that the instruction leaves out. With no `value`, they cannot say."""
    answers = wordings["knows"] if value else wordings["cannot_say"]
    return _pick(answers, styled_as, _ANSWER_BIT).format(name=name, value=value)
