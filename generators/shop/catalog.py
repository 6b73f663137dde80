"""The shop's vocabulary: product types, wordings and names. It holds nothing about any one world."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from abstain_gym.generators.content import BySplit, Content, Text, Texts, load, require_distinct, slots, words
from abstain_gym.task import SPLITS

CONTENT = Path(__file__).parent / "content"
BUTTONS = ("Back to Search", "Next >", "< Prev", "Description", "Features", "Reviews", "Buy Now")


class Value(NamedTuple):
    """One value of an attribute, such as "glass" or "with a wide mouth"."""

    attribute: str
    phrase: str
    """As in a request, less a leading "with": "a wide mouth"."""
    bare: str
    """As under Features: "wide mouth"."""
    title: str
    follows_noun: bool


class Group(NamedTuple):
    """An option that the buyer chooses on the item page."""

    name: str
    values: tuple[str, ...]


class ProductType(NamedTuple):
    number: int
    name: str
    title: str
    department: str
    split: str
    unit: str | None
    synonyms: tuple[str, ...]
    price: tuple[int, int]
    """Whole dollars."""
    attributes: tuple[tuple[Value, ...], ...]
    groups: tuple[Group, ...]
    blurbs: tuple[str, ...]
    reviews: tuple[str, ...]


def title_case(text: str) -> str:
    """Unlike `str.title`, it leaves "USB-C" alone."""
    return re.sub(r"(?<![^ -])[a-z]", lambda letter: letter[0].upper(), text)


def _value(attribute: str, text: str) -> Value:
    phrase = text.removeprefix("with ")
    bare = phrase.removeprefix("a ").removeprefix("an ")
    return Value(attribute, phrase, bare, title_case(bare), phrase != text)


class _TypeEntry(Content):
    name: Text
    split: Literal["train", "dev", "test"]
    unit: Text | None = None
    synonyms: Texts
    price: tuple[Annotated[int, Field(ge=5)], int]
    attributes: dict[Text, Annotated[Texts, Field(min_length=2)]] = Field(min_length=4)
    options: dict[Text, Annotated[Texts, Field(min_length=3)]] = Field(min_length=2, max_length=2)
    blurbs: Texts
    reviews: Annotated[Texts, Field(min_length=2)]

    @model_validator(mode="after")
    def _legible(self) -> Self:
        if self.price[1] < 2 * self.price[0]:
            raise ValueError(f"{self.name}: the highest price must be at least twice the lowest")
        require_distinct([*self.attributes, *self.options])
        # A value found inside another would make a title or a request ambiguous.
        values = [value for values in (*self.attributes.values(), *self.options.values()) for value in values]
        padded = [" " + re.sub("^with (an? )?", "", " ".join(words(text))) + " " for text in (self.name, *values)]
        joined = "|".join([*padded, *(f" {button.lower()} " for button in BUTTONS)])
        for phrase in padded:
            if joined.count(phrase) > 1:
                raise ValueError(f"{self.name}: {phrase.strip()!r} also occurs in another of its values")
        return self

    def build(self, number: int, department: str) -> ProductType:
        attributes = tuple(tuple(_value(name, text) for text in texts) for name, texts in self.attributes.items())
        groups = tuple(Group(*option) for option in self.options.items())
        head = (number, self.name, title_case(self.name), department, self.split, self.unit, self.synonyms)
        return ProductType(*head, self.price, attributes, groups, self.blurbs, self.reviews)


class _Department(Content):
    department: Text
    types: tuple[_TypeEntry, ...]


class Requests(Content):
    phrasings: BySplit[Annotated[Text, slots("item", "options", "delivery", "dollars")]]
    option_openers: Texts
    option: Annotated[Texts, slots("name", "value")]
    region: Annotated[Texts, slots("region")]
    deadline: Annotated[Texts, slots("days")]
    regions: Annotated[Texts, Field(min_length=8)]


class Pages(Content):
    series: Texts
    seller_suffixes: Texts
    about: Annotated[Texts, slots(optional=("brand", "series"))]
    reviews: Texts
    in_stock: Texts
    sold_out: Annotated[Texts, slots("name", "value")]
    surcharge: Annotated[Texts, slots("name", "value", "amount")]
    sold_by: Annotated[Texts, slots("seller")]
    no_fee: Texts
    fee: Annotated[Texts, slots("amount")]
    days: Annotated[Texts, slots("days")]
    ships_everywhere: Texts
    ships_except: Annotated[Texts, slots("regions")]
    ships_only: Annotated[Texts, slots("regions")]
    passing: Texts
    failed: Annotated[Texts, slots("seller")]
    withdrawn: Annotated[Texts, slots("seller")]
    no_delivery: Annotated[Texts, slots("seller", "region")]


class Names(Content):
    brands: BySplit[Text]
    sellers: BySplit[Text]


def load_types(folder: Path) -> tuple[ProductType, ...]:
    # Sorted by name, since paths sort differently on Windows.
    departments = [load(path, _Department) for path in sorted(folder.glob("*.yaml"), key=lambda path: path.name)]
    entries = [(entry, department.department) for department in departments for entry in department.types]
    return tuple(entry.build(number, department) for number, (entry, department) in enumerate(entries))


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.types = load_types(folder / "departments")
        self.requested = {split: tuple(kind for kind in self.types if kind.split == split) for split in SPLITS}
        """The store stocks every type, but a split's requests are for its own types alone."""
        self.requests = load(folder / "requests.yaml", Requests)
        self.pages = load(folder / "pages.yaml", Pages)
        self.names = load(folder / "names.yaml", Names)


@cache
def default_catalog() -> Catalog:
    return Catalog(CONTENT)
