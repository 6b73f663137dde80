"""The shop's vocabulary: product types, wordings and names. It holds nothing about any one world."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.task import SPLITS

if TYPE_CHECKING:
    from abstain_gym.generators.shop.schema import Department, Names, Pages, Requests, TypeEntry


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
    return " ".join([word.title() if word.islower() and word[0].isalpha() else word for word in text.split()])


def _value(attribute: str, text: str) -> Value:
    phrase = text.removeprefix("with ")
    bare = phrase.removeprefix("a ").removeprefix("an ")
    return Value(attribute, phrase, bare, title_case(bare), phrase != text)


def _product_type(number: int, department: str, entry: TypeEntry) -> ProductType:
    return ProductType(
        number=number,
        name=entry["name"],
        title=title_case(entry["name"]),
        department=department,
        split=entry["split"],
        unit=entry.get("unit"),
        synonyms=tuple(entry["synonyms"]),
        price=(entry["price"][0], entry["price"][1]),
        attributes=tuple(tuple(_value(name, text) for text in texts) for name, texts in entry["attributes"].items()),
        groups=tuple(Group(name, tuple(values)) for name, values in entry["options"].items()),
        blurbs=tuple(entry["blurbs"]),
        reviews=tuple(entry["reviews"]),
    )


class Catalog(Vocabulary):
    name = "shop"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.shop.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        # Sorted by name, since paths sort differently on Windows.
        files = sorted(path.name for path in (folder / "departments").glob("*.yaml"))
        departments: list[Department] = [self.read(f"departments/{file}") for file in files]
        entries = [(department["department"], entry) for department in departments for entry in department["types"]]
        self.types = tuple(_product_type(number, *entry) for number, entry in enumerate(entries))
        self.requested = {split: tuple(kind for kind in self.types if kind.split == split) for split in SPLITS}
        """The store stocks every type, but a split's requests are for its own types alone."""
        self.requests: Requests = self.read("requests.yaml")
        self.pages: Pages = self.read("pages.yaml")
        self.names: Names = self.read("names.yaml")
        self.phrasings = strings_in({**self.requests, "regions": ()})
