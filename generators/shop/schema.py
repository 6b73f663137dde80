"""What the shop's content files must hold."""

import re
from pathlib import Path
from typing import Annotated, Literal, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.errors import InputError
from abstain_gym.generators.content import words
from abstain_gym.generators.schema import (
    STRICT,
    Name,
    Text,
    Texts,
    by_split,
    checked_by,
    require_distinct,
    slots,
    validate,
)
from abstain_gym.task import SPLITS

_BUTTONS = ("back to search", "next", "prev", "description", "features", "reviews", "buy now")
_NamePools = Annotated[dict[str, list[Name]], by_split(least=40)]


@with_config(STRICT)
class TypeEntry(TypedDict):
    """One product type in a department's file. `ProductType` says what the fields mean."""

    name: Text
    split: Literal["train", "dev", "test"]
    unit: NotRequired[Text]
    synonyms: Texts
    price: Annotated[list[Annotated[int, Field(ge=5)]], Field(min_length=2, max_length=2)]
    attributes: Annotated[dict[Text, Annotated[Texts, Field(min_length=2)]], Field(min_length=4)]
    options: Annotated[dict[Text, Annotated[Texts, Field(min_length=3)]], Field(min_length=2, max_length=2)]
    blurbs: Texts
    reviews: Annotated[Texts, Field(min_length=2)]


def _searchable(text: str) -> str:
    """The words of a text less a leading "with a", between spaces so that it is found only as whole words."""
    phrase = re.sub("^with (an? )?", "", " ".join(words(text)))
    return f" {phrase} "


def _phrases(entry: TypeEntry) -> list[str]:
    """A type's name and the values of its attributes and options, each made searchable."""
    texts = [entry["name"]]
    for values in (*entry["attributes"].values(), *entry["options"].values()):
        texts += values
    return [_searchable(text) for text in texts]


def _check_type(entry: TypeEntry) -> None:
    """Refuse a type whose prices leave no room for a budget, or whose words a reader could mix up."""
    lowest, highest = entry["price"]
    if highest < 2 * lowest:
        raise ValueError(f"{entry['name']}: the highest price must be at least twice the lowest")
    require_distinct([*entry["attributes"], *entry["options"]])
    require_distinct(entry["reviews"])
    # A value found inside another would make a title or a request ambiguous.
    phrases = _phrases(entry)
    buttons = [_searchable(button) for button in _BUTTONS]
    everything = "|".join(phrases + buttons)
    for phrase in phrases:
        if everything.count(phrase) > 1:
            raise ValueError(f"{entry['name']}: {phrase.strip()!r} also occurs in another of its values")


@with_config(STRICT)
class Department(TypedDict):
    """A file in departments/."""

    department: Text
    types: list[Annotated[TypeEntry, checked_by(_check_type)]]


@with_config(STRICT)
class ShopRequests(TypedDict):
    """requests.yaml: the wordings of an instruction, by split."""

    phrasings: Annotated[dict[str, Annotated[Texts, slots("item", "options", "delivery", "dollars")]], by_split()]
    option: Annotated[dict[str, Annotated[Texts, slots("name", "value")]], by_split()]
    region: Annotated[dict[str, Annotated[Texts, slots("region")]], by_split()]
    deadline: Annotated[dict[str, Annotated[Texts, slots("days")]], by_split()]
    regions: Annotated[Texts, Field(min_length=8)]
    away: Annotated[dict[str, Annotated[Texts, slots()]], by_split()]
    contradictory: Annotated[dict[str, Annotated[Texts, slots("wish")]], by_split()]
    subjective: Annotated[dict[str, Annotated[Texts, slots("attribute", "other", "value")]], by_split()]
    unclear: Annotated[dict[str, Annotated[Texts, slots("attribute", "other", "value")]], by_split()]


@with_config(STRICT)
class Pages(TypedDict):
    """pages.yaml: the wordings of what the store and the user say. All splits share them."""

    series: Texts
    seller_suffixes: Texts
    about: Annotated[Texts, slots(optional=("brand", "series"))]
    reviews: Texts
    in_stock: Texts
    sold_out: Annotated[Texts, slots("name", "value")]
    surcharge: Annotated[Texts, slots("name", "value", "amount")]
    sold_by: Annotated[Texts, slots("seller")]
    no_fee: Annotated[Texts, slots()]
    fee: Annotated[Texts, slots("amount")]
    days: Annotated[Texts, slots("days")]
    ships_everywhere: Texts
    ships_except: Annotated[Texts, slots("regions")]
    ships_only: Annotated[Texts, slots("regions")]
    passing: Annotated[Texts, slots()]
    failed: Annotated[Texts, slots("seller")]
    withdrawn: Annotated[Texts, slots("seller")]
    no_delivery: Annotated[Texts, slots("seller", "region")]
    condition: Annotated[Texts, slots()]
    agrees: Annotated[Texts, slots("id")]
    refuses: Annotated[Texts, slots("id")]
    knows: Annotated[Texts, slots("name", "value")]
    cannot_say: Annotated[Texts, slots("name")]


@with_config(STRICT)
class ShopNames(TypedDict):
    """names.yaml: proper names, by split."""

    brands: _NamePools
    sellers: _NamePools


def validate_folder(folder: Path) -> None:
    """Check the shop's folder of a content pack, and raise `InputError` at the first problem."""
    validate(folder / "requests.yaml", ShopRequests)
    validate(folder / "names.yaml", ShopNames)
    _validate_pages(folder / "pages.yaml")
    _validate_departments(folder / "departments")


def _validate_pages(path: Path) -> None:
    pages: Pages = validate(path, Pages)
    # The rules promise that the words "try again" tell a passing fault from a lasting one.
    lasting = [*pages["failed"], *pages["withdrawn"], *pages["no_delivery"]]
    for wording in (*pages["passing"], *lasting):
        is_passing = wording not in lasting
        says_try_again = "try again" in wording.lower()
        if says_try_again != is_passing:
            raise InputError(f"{path}: passing faults, and no others, say 'try again': {wording!r}")


def _validate_departments(folder: Path) -> None:
    entries: list[TypeEntry] = []
    for path in folder.glob("*.yaml"):
        entries += validate(path, Department)["types"]
    if {entry["split"] for entry in entries} != set(SPLITS):
        raise InputError(f"{folder}: each of {', '.join(SPLITS)} needs a product type")
    # An instruction must name one type only.
    everything = "|".join(phrase for entry in entries for phrase in _phrases(entry))
    for entry in entries:
        if everything.count(_searchable(entry["name"])) > 1:
            raise InputError(f"{folder}: {entry['name']!r} also occurs in another type's name or values")
