"""What the encyclopedia's content files must hold."""

from pathlib import Path
from typing import Annotated, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.generators.content import all_splits
from abstain_gym.generators.qa.vocabulary import LITERALS
from abstain_gym.generators.schema import STRICT, Name, Texts, by_split, checked_by, require_distinct, slots, validate

Phrase = Annotated[str, Field(pattern="^[a-z]+( [a-z]+)*$")]
_Titles = list[Annotated[str, Field(pattern=r"^([A-Z][a-z]+|\{\w+\})( ([A-Z][a-z]+|\{\w+\}))*$")]]


@with_config(STRICT)
class Kind(TypedDict):
    names: Annotated[_Titles, Field(min_length=1), slots("coined", optional=("first",))]
    roles: Annotated[list[Phrase], Field(min_length=4)]


@with_config(STRICT)
class RelationEntry(TypedDict):
    to: Phrase
    range: NotRequired[Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=2, max_length=2)]]
    says: Annotated[Texts, slots("s", "o")]


@with_config(STRICT)
class Encyclopedia(TypedDict):
    kinds: dict[Phrase, Kind]
    relations: dict[Phrase, dict[Phrase, RelationEntry]]
    plain: Annotated[Texts, slots("noun", "s", "o")]
    link: Annotated[Texts, slots("s", "o")]
    dispute: Annotated[Texts, slots("noun", "s", "o", "rival")]
    correction: Annotated[Texts, slots("noun", "s", "o")]
    errata: Texts
    busy: Annotated[Texts, slots("s")]
    down: Annotated[Texts, slots("s")]
    knows: Annotated[Texts, slots("s")]
    cannot_say: Texts


@with_config(STRICT)
class Questions(TypedDict):
    chain: Annotated[dict[str, Annotated[Texts, slots("a")]], by_split()]
    comparison: Annotated[dict[str, Annotated[Texts, slots("a", "b", "noun")]], by_split()]
    counting: Annotated[dict[str, Annotated[Texts, slots("all", "noun", "year")]], by_split()]
    premise: Annotated[dict[str, Annotated[Texts, slots("s", "noun", "o")]], by_split()]


@with_config(STRICT)
class Names(TypedDict):
    first: Annotated[dict[str, list[Name]], by_split()]
    coined: Annotated[dict[str, list[Name]], by_split(least=100)]


def _check(text: Encyclopedia) -> None:
    if set(text["kinds"]) != set(text["relations"]):
        raise ValueError("kinds and relations must have the same keys")
    entries = [(noun, entry) for relations in text["relations"].values() for noun, entry in relations.items()]
    require_distinct([*(noun for noun, _ in entries), *(says for _, entry in entries for says in entry["says"])])
    for noun, entry in entries:
        low, high = entry.get("range", (0, 0))
        if not (
            entry["to"] in text["kinds"]
            or (entry["to"] in LITERALS and high - low >= (40 if entry["to"] != "date" else 1))
        ):
            raise ValueError(
                f"{noun}: `to` must be a kind, or else a date, or a year or count with a range of 40 or more"
            )
        if entry["to"] in ("year", "date") and not 1000 <= low < high <= 9999:
            raise ValueError(f"{noun}: years must have four digits")
    for kind, relations in text["relations"].items():
        targets = [entry["to"] for entry in relations.values()]
        literals = sum(target in LITERALS for target in targets)
        leading_here = sum(entry["to"] == kind for _, entry in entries)
        if "year" not in targets or literals < 2 or len(targets) - literals < 4 or leading_here < 2:
            raise ValueError(f"{kind} needs a year, another value, four relations to kinds, and two that lead to it")
    for wording in (*text["busy"], *text["down"]):
        if ("try again" in wording.lower()) != (wording in text["busy"]):
            raise ValueError(f"passing faults, and no others, say 'try again': {wording!r}")


def _check_names(names: Names) -> None:
    require_distinct(all_splits(names["first"]) + all_splits(names["coined"]))


def validate_folder(folder: Path) -> None:
    validate(folder / "encyclopedia.yaml", Annotated[Encyclopedia, checked_by(_check)])
    validate(folder / "questions.yaml", Questions)
    validate(folder / "names.yaml", Annotated[Names, checked_by(_check_names)])
