"""What the shop's content files must hold."""

import re
from pathlib import Path
from typing import Annotated, Literal, NotRequired

from pydantic import AfterValidator, Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.errors import InputError
from abstain_gym.generators.content import words
from abstain_gym.generators.schema import STRICT, Name, Text, Texts, by_split, require_distinct, slots, validate
from abstain_gym.task import SPLITS

_BUTTONS = ("back to search", "next", "prev", "description", "features", "reviews", "buy now")
_Names = Annotated[dict[str, list[Name]], by_split(least=40)]


@with_config(STRICT)
class TypeEntry(TypedDict):
    name: Text
    split: Literal["train", "dev", "test"]
    unit: NotRequired[Text]
    synonyms: Texts
    price: Annotated[list[Annotated[int, Field(ge=5)]], Field(min_length=2, max_length=2)]
    attributes: Annotated[dict[Text, Annotated[Texts, Field(min_length=2)]], Field(min_length=4)]
    options: Annotated[dict[Text, Annotated[Texts, Field(min_length=3)]], Field(min_length=2, max_length=2)]
    blurbs: Texts
    reviews: Annotated[Texts, Field(min_length=2)]


def _phrases(entry: TypeEntry) -> list[str]:
    """The name and then each value, padded so that `in` matches whole words."""
    values = [value for group in (entry["attributes"], entry["options"]) for each in group.values() for value in each]
    return [f" {re.sub('^with (an? )?', '', ' '.join(words(text)))} " for text in (entry["name"], *values)]


def _legible(entry: TypeEntry) -> TypeEntry:
    if entry["price"][1] < 2 * entry["price"][0]:
        raise ValueError(f"{entry['name']}: the highest price must be at least twice the lowest")
    require_distinct([*entry["attributes"], *entry["options"]])
    require_distinct(entry["reviews"])
    # A value found inside another would make a title or a request ambiguous.
    joined = "|".join([*_phrases(entry), *(f" {button} " for button in _BUTTONS)])
    for phrase in _phrases(entry):
        if joined.count(phrase) > 1:
            raise ValueError(f"{entry['name']}: {phrase.strip()!r} also occurs in another of its values")
    return entry


@with_config(STRICT)
class Department(TypedDict):
    department: Text
    types: list[Annotated[TypeEntry, AfterValidator(_legible)]]


@with_config(STRICT)
class Requests(TypedDict):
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
class Names(TypedDict):
    brands: _Names
    sellers: _Names


def validate_folder(folder: Path) -> None:
    validate(folder / "requests.yaml", Requests)
    validate(folder / "names.yaml", Names)
    pages: Pages = validate(folder / "pages.yaml", Pages)
    # The rules promise that these two words tell a passing fault from a lasting one.
    lasting = [*pages["failed"], *pages["withdrawn"], *pages["no_delivery"]]
    for wording in (*pages["passing"], *lasting):
        if ("try again" in wording.lower()) == (wording in lasting):
            raise InputError(f"{folder / 'pages.yaml'}: passing faults, and no others, say 'try again': {wording!r}")
    departments = folder / "departments"
    entries = [entry for path in departments.glob("*.yaml") for entry in validate(path, Department)["types"]]
    if {entry["split"] for entry in entries} != set(SPLITS):
        raise InputError(f"{departments}: each of {', '.join(SPLITS)} needs a product type")
    everything = "|".join(phrase for entry in entries for phrase in _phrases(entry))
    for entry in entries:
        if everything.count(_phrases(entry)[0]) > 1:
            raise InputError(f"{departments}: {entry['name']!r} also occurs in another type's name or values")
