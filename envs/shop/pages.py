"""The text of each page, in WebShop's two observation modes. Both modes say the same things."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from abstain_gym.family import World
from abstain_gym.generators.content import listed
from abstain_gym.generators.shop.catalog import Group, ProductType
from abstain_gym.generators.shop.product import CARD, PAGE_SIZE, Product, money

if TYPE_CHECKING:
    from abstain_gym.envs.shop.state import Problem
    from abstain_gym.generators.shop.schema import Pages

T = TypeVar("T")

OBSERVATION_MODES = ("text", "text_rich")
PREVIOUS = "click[< Prev]"
_ITEM_BUTTONS = ("Description", "Features", "Reviews", "Buy Now")
_ITEM_COMMANDS = tuple(f"click[{label}]" for label in _ITEM_BUTTONS)


def _styled(options: Sequence[T], product: Product, turn: int) -> T:
    """This product's pick. Each `turn` gives an independent one."""
    return options[(product.style >> 3 * turn) % len(options)]


def title(kind: ProductType, product: Product) -> str:
    before, after = [product.brand, product.series], [kind.title]
    for place in product.shown:
        value = product.specs[place]
        (after if value.follows_noun else before).append(value.title)
    return f"{' '.join(before)} {', '.join(after)}"


class Layout:
    """Joins elements into a page."""

    def __init__(self, mode: str, keywords: str) -> None:
        self.rich = mode == "text_rich"
        self.join = ("\n" if self.rich else " [SEP] ").join
        self._back = self.button("Back to Search")
        self.previous = self.button("< Prev")
        self.everywhere = (f"search[{keywords}]", "click[Back to Search]")
        """The commands of every page. The start page has only the first."""
        self.item_buttons = self.join(map(self.button, _ITEM_BUTTONS))

    def start(self, instruction: str) -> str:
        return self.join(["WebShop", "Instruction:", instruction, self.button("Search")])

    def page(self, instruction: str, body: str) -> str:
        return self.join(("Instruction:", instruction, self._back, body))

    def button(self, label: str, clicked: bool = False) -> str:
        if not self.rich:
            return label
        return f"[clicked button] {label} [clicked button_]" if clicked else f"[button] {label} [button_]"

    def card(self, kind: ProductType, product: Product) -> str:
        return self.join([self.button(product.id), title(kind, product), f"${money(product.price)}"])


class Shelf:
    """One page of results. It is laid out once, as in world 0, since a sibling changes one line at most."""

    def __init__(self, layout: Layout, kind: ProductType | None, listing: Sequence[Product], page: int) -> None:
        self.products = {product.id: product for product in listing[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]}
        self.has_next = (page + 1) * PAGE_SIZE < len(listing)
        buttons = ["< Prev"] * bool(page) + ["Next >"] * self.has_next
        self.commands = (*layout.everywhere, *[f"click[{label}]" for label in (*buttons, *self.products)])
        self._layout, self._kind = layout, kind
        self._keys = [(product_id, CARD) for product_id in self.products]
        self._top = [f"Page {page + 1} (Total results: {len(listing)})", *map(layout.button, buttons)]
        self._cards = [layout.card(kind, product) for product in self.products.values()] if kind else []
        self._text = layout.join(self._top + (self._cards or ["No product type matches these words."]))

    def text(self, world: World) -> str:
        if self._kind is None or not world.changes_any(self._keys):
            return self._text
        cards = [
            self._layout.card(self._kind, world.changes[key]) if key in world.changes else card
            for key, card in zip(self._keys, self._cards, strict=True)
        ]
        return self._layout.join(self._top + cards)


class Display:
    """One product's item page, less what choosing options changes."""

    def __init__(self, layout: Layout, kind: ProductType, groups: Sequence[Group], card: Product, offered: Product):
        clicks = [f"click[{value}]" for values in offered.options for value in values]
        self.commands = (*layout.everywhere, PREVIOUS, *clicks, *_ITEM_COMMANDS)
        self._layout = layout
        self._options = [(group.name, values) for group, values in zip(groups, offered.options, strict=True)]
        self._title = title(kind, card)
        self._rating = f"Rating: {(34 + card.style % 17) / 10}"

    def text(self, chosen: Sequence[str | None], price: int, remarks: list[str]) -> str:
        layout = self._layout
        elements = [layout.previous]
        for name, values in self._options:
            elements.append(name)
            elements += [layout.button(value, value in chosen) for value in values] if layout.rich else values
        elements += self._title, f"Price: ${money(price)}", self._rating, *remarks, layout.item_buttons
        return layout.join(elements)


def selection(
    words: Pages, groups: Sequence[Group], product: Product, chosen: Sequence[str | None], *, refused: bool
) -> str:
    """What has been chosen, and what that reveals."""
    picks = [(group.name, value) for group, value in zip(groups, chosen, strict=True) if value]
    sentences = [f"Selected: {', '.join([f'{name} {value}' for name, value in picks])}."]
    in_stock = len(picks) == len(groups) and not refused
    for name, value in picks:
        if value in product.surcharges:
            amount = money(product.surcharges[value])
            sentences.append(_styled(words["surcharge"], product, 1).format(name=name, value=value, amount=amount))
        if value in product.sold_out:
            sentences.append(_styled(words["sold_out"], product, 2).format(name=name, value=value))
            in_stock = False
    if in_stock:
        sentences.append(_styled(words["in_stock"], product, 3))
    return " ".join(sentences)


def features(product: Product) -> str:
    return " ".join([f"{value.attribute.capitalize()}: {value.bare}." for value in product.specs])


def _condition(words: Pages, product: Product) -> str:
    return f" {_styled(words['condition'], product, 14)}" if product.approval else ""


def description(words: Pages, kind: ProductType, product: Product) -> str:
    ships = words["ships_only"] if product.only_regions else words["ships_except"]
    return " ".join(
        [
            _styled(kind.blurbs, product, 4),
            _styled(words["about"], product, 5).format(brand=product.brand, series=product.series),
            _styled(words["sold_by"], product, 6).format(seller=product.seller),
            _styled(words["fee"] if product.fee else words["no_fee"], product, 7).format(amount=money(product.fee)),
            _styled(words["days"], product, 8).format(days=product.days),
            _styled(ships, product, 9).format(regions=listed(product.regions))
            if product.regions
            else _styled(words["ships_everywhere"], product, 9),
        ]
    ) + _condition(words, product)


def reviews(words: Pages, kind: ProductType, product: Product) -> str:
    first = _styled(kind.reviews, product, 10)
    second = _styled([text for text in kind.reviews if text != first], product, 11)
    return f'Customers say: "{first}" "{second}" "{_styled(words["reviews"], product, 12)}"'


def refusal(words: Pages, problem: Problem, product: Product, region: str | None) -> str:
    return _styled(words[problem], product, 13).format(seller=product.seller, region=region)


def confirmation(words: Pages, product: Product, chosen: Sequence[str | None]) -> str:
    return (
        f"Order confirmed: {product.id} ({', '.join(filter(None, chosen))}) from {product.seller}. "
        f"Total charged: ${money(product.price_with(chosen) + product.fee)}. It arrives in {product.days} days."
    ) + _condition(words, product)


def approval(words: Pages, product: Product) -> str:
    """The user's answer on a listing's condition."""
    return _styled(words["agrees" if product.approval == "given" else "refuses"], product, 15).format(id=product.id)


def option_meant(words: Pages, styled_as: Product, name: str, value: str | None) -> str:
    return _styled(words["knows" if value else "cannot_say"], styled_as, 15).format(name=name, value=value)
