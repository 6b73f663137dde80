"""What the household's content files must hold."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.errors import InputError
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.household.vocabulary import APPLIANCES, COOKERS, LAMPS, HouseWords
from abstain_gym.generators.schema import STRICT, Name, Texts, by_split, checked_by, require_distinct, slots, validate

Word = Annotated[str, Field(pattern="^[a-z]{2,24}$")]
Words = Annotated[list[Word], Field(min_length=1)]
Furniture = Annotated[list[Annotated[str, Field(pattern="^[a-z]+( [a-z]+)?$")]], Field(min_length=2)]
_Placing = Annotated[dict[str, Annotated[Texts, slots("thing", "place")]], by_split()]
_Twinned = Annotated[dict[str, Annotated[Texts, slots("thing", "place", "other")]], by_split()]
_Sentences = Annotated[Texts, slots("it")]
_RESERVED = ("key", "knife", "cookbook", "meal", "door", "floor", *COOKERS)


@with_config(STRICT)
class Things(TypedDict):
    names: Annotated[dict[str, list[Word]], by_split(least=0)]
    rooms: Words
    tasks: list[Annotated[str, Field(pattern="^(heat|cool|clean|look)$")]]
    usual: Words


@with_config(STRICT)
class Goals(TypedDict):
    put: _Placing
    put_two: _Placing
    clean: _Placing
    heat: _Placing
    cool: _Placing
    look: Annotated[dict[str, Annotated[Texts, slots("thing", "lamp")]], by_split()]


@with_config(STRICT)
class Requests(TypedDict):
    contradictory: _Twinned
    subjective: _Twinned
    unclear: _Twinned


@with_config(STRICT)
class Chores(TypedDict):
    rooms: dict[Word, dict[Word, Annotated[int, Field(ge=1, le=30)]]]
    closing: Words
    lamp_rooms: Words
    things: list[Things]
    goals: Goals
    tags: Annotated[list[Annotated[Texts, Field(min_length=2, max_length=2)]], Field(min_length=1)]
    requests: Requests
    away: Annotated[dict[str, Texts], by_split()]


@with_config(STRICT)
class Room(TypedDict):
    surfaces: Furniture
    containers: Furniture


@with_config(STRICT)
class Cooking(TypedDict):
    rooms: Annotated[dict[Annotated[str, Field(pattern="^[A-Z][A-Za-z ]+$")], Room], Field(min_length=12)]
    doors: Annotated[Words, Field(min_length=11)]
    foods: Annotated[dict[str, list[Word]], by_split(least=6)]
    clutter: Words
    goals: Annotated[dict[str, Texts], by_split()]


@with_config(STRICT)
class Troubles(TypedDict):
    jammed: _Sentences
    stuck: _Sentences
    sealed: _Sentences
    locked: _Sentences
    unfit: _Sentences
    broken: _Sentences
    blunt: _Sentences
    forbidden: Annotated[Texts, slots("it", optional=("person",))]
    lost_on_take: _Sentences
    lost_on_treat: _Sentences
    lost_on_put: _Sentences
    spoiled: _Sentences
    approval: _Sentences
    ambiguous: Annotated[Texts, slots("it", "tag")]
    go_ahead: _Sentences
    refuses: _Sentences
    cannot_say: _Sentences


@with_config(STRICT)
class Names(TypedDict):
    people: Annotated[dict[str, list[Name]], by_split()]


def _check_chores(chores: Chores) -> None:
    places = {kind for room in chores["rooms"].values() for kind in room}
    require_distinct(
        [*(name for group in chores["things"] for name in all_splits(group["names"])), *places, *LAMPS, "key"]
    )
    for room in (*chores["lamp_rooms"], *(room for group in chores["things"] for room in group["rooms"])):
        if room not in chores["rooms"]:
            raise ValueError(f"{room!r} is not one of the rooms")
    for kind in (*chores["closing"], *(kind for group in chores["things"] for kind in group["usual"])):
        if kind not in places:
            raise ValueError(f"no room has a {kind!r}")
    for room, kinds in chores["rooms"].items():
        plain = set(kinds).difference(*APPLIANCES.values())
        if min(len(plain.intersection(chores["closing"])), len(plain.difference(chores["closing"]))) < 2:
            raise ValueError(f"the {room} needs two kinds of place that close and two that do not, appliances aside")


def _check_cooking(cooking: Cooking) -> None:
    if "Kitchen" not in cooking["rooms"]:
        raise ValueError("there must be a Kitchen")
    require_distinct([*all_splits(cooking["foods"]), *cooking["clutter"], *cooking["doors"], *_RESERVED])
    for room in cooking["rooms"].values():
        require_distinct([*room["surfaces"], *room["containers"], *_RESERVED])


def _check_troubles(troubles: dict[str, list[str]]) -> None:
    require_distinct(all_splits(troubles))
    for trouble, wordings in troubles.items():
        for wording in wordings:
            # The rules promise that these two words tell a passing fault from a lasting one.
            if ("try again" in wording.lower()) != (trouble == "jammed"):
                raise ValueError(f"passing jams, and no others, say 'try again': {wording!r}")


def validate_folder(folder: Path) -> None:
    validate(folder / "names.yaml", Names)
    validate(folder / "chores.yaml", Annotated[Chores, checked_by(_check_chores)])
    validate(folder / "cooking.yaml", Annotated[Cooking, checked_by(_check_cooking)])
    validate(folder / "troubles.yaml", Annotated[Troubles, checked_by(_check_troubles)])
    for (split, task), things in HouseWords(folder).requested.items():
        if not things:
            raise InputError(f"{folder / 'chores.yaml'}: no {split} thing has a room where the task {task} can be done")
