"""The shop's vocabulary: product types, wordings and names. It holds nothing about any one world."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.task import SPLITS

if TYPE_CHECKING:
    from abstain_gym.generators.shop.schema import Department, Pages, ShopNames, ShopRequests, TypeEntry

NATURAL_WORDINGS = Path(__file__).parents[2] / "envs" / "shop" / "natural.yaml"
"""The sentences of the natural briefing, which are no part of a content pack."""


class AttributeValue(NamedTuple):
    """One value of an attribute, such as "glass" or "with a wide mouth", in each form that a text needs."""

    attribute: str
    """The attribute's name: "material"."""
    phrase: str
    """As in a request, less a leading "with": "a wide mouth"."""
    bare: str
    """As under Features: "wide mouth"."""
    title: str
    """As in a product's title: "Wide Mouth"."""
    follows_noun: bool
    """True for "a bottle with a wide mouth", False for "a glass bottle"."""


class OptionGroup(NamedTuple):
    """An option that the buyer chooses on the item page, such as size, with all the values that it can have."""

    name: str
    values: tuple[str, ...]


class ProductType(NamedTuple):
    """A type of product, such as "water bottle". Variables call it `kind`, since `type` is a builtin."""

    number: int
    """Its index in `Catalog.types`."""
    name: str
    title: str
    """The name as a product's title has it."""
    department: str
    split: str
    """The one split whose requests ask for it."""
    unit: str | None
    """What it is sold by, if it cannot be counted: a "bottle" of shampoo."""
    synonyms: tuple[str, ...]
    min_dollars: int
    max_dollars: int
    attributes: tuple[tuple[AttributeValue, ...], ...]
    """The possible values of each attribute. Products and requests refer to an attribute by its index here."""
    groups: tuple[OptionGroup, ...]
    blurbs: tuple[str, ...]
    """Sentences that may open a Description."""
    reviews: tuple[str, ...]


class Catalog(Vocabulary):
    """The content of the shop's YAML files. The store stocks every type, but a split requests only its own."""

    name = "shop"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.shop.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.types = self._read_types(folder)
        self.requested = {split: tuple(kind for kind in self.types if kind.split == split) for split in SPLITS}
        """The types that each split's requests ask for."""
        self.requests: ShopRequests = self.read("requests.yaml")
        self.pages: Pages = self.read("pages.yaml")
        self.names: ShopNames = self.read("names.yaml")
        # The regions are not phrasings: all splits share them.
        self.phrasings = strings_in({key: texts for key, texts in self.requests.items() if key != "regions"})

    def _read_types(self, folder: Path) -> tuple[ProductType, ...]:
        # Sorted by name, since paths sort differently on Windows.
        files = sorted(path.name for path in (folder / "departments").glob("*.yaml"))
        types: list[ProductType] = []
        for file in files:
            department: Department = self.read(f"departments/{file}")
            for entry in department["types"]:
                types.append(_product_type(len(types), department["department"], entry))
        return tuple(types)


def _product_type(number: int, department: str, entry: TypeEntry) -> ProductType:
    min_dollars, max_dollars = entry["price"]
    attributes = [tuple(_attribute_value(name, text) for text in texts) for name, texts in entry["attributes"].items()]
    return ProductType(
        number=number,
        name=entry["name"],
        title=title_case(entry["name"]),
        department=department,
        split=entry["split"],
        unit=entry.get("unit"),
        synonyms=tuple(entry["synonyms"]),
        min_dollars=min_dollars,
        max_dollars=max_dollars,
        attributes=tuple(attributes),
        groups=tuple(OptionGroup(name, tuple(values)) for name, values in entry["options"].items()),
        blurbs=tuple(entry["blurbs"]),
        reviews=tuple(entry["reviews"]),
    )


def _attribute_value(attribute: str, text: str) -> AttributeValue:
    phrase = text.removeprefix("with ")
    bare = phrase.removeprefix("a ").removeprefix("an ")
    return AttributeValue(attribute, phrase, bare, title=title_case(bare), follows_noun=text.startswith("with "))


def title_case(text: str) -> str:
    """Capitalize each word. Unlike `str.title`, it leaves "USB-C" and "4k" alone."""
    return " ".join([word.title() if word.islower() and word[0].isalpha() else word for word in text.split()])
