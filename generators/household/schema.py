"""The shapes of the household's content files. validation.py checks a folder against them."""

from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.generators.schema import STRICT, Name, Texts, by_split, slots

Word = Annotated[str, Field(pattern="^[a-z]{2,24}$")]
Words = Annotated[list[Word], Field(min_length=1)]
_PlaceCount = Annotated[int, Field(ge=1, le=30)]
_ExtraTask = Annotated[str, Field(pattern="^(heat|cool|clean|look)$")]
_TagPair = Annotated[Texts, Field(min_length=2, max_length=2)]
_RoomName = Annotated[str, Field(pattern="^[A-Z][A-Za-z ]+$")]
_FurnitureName = Annotated[str, Field(pattern="^[a-z]+( [a-z]+)?$")]
_FurnitureNames = Annotated[list[_FurnitureName], Field(min_length=2)]
_GoalWordings = Annotated[dict[str, Annotated[Texts, slots("thing", "place")]], by_split()]
_RequestWordings = Annotated[dict[str, Annotated[Texts, slots("thing", "place", "other")]], by_split()]
_Sentences = Annotated[Texts, slots("it")]


@with_config(STRICT)
class ThingGroup(TypedDict):
    """Kinds of thing that share their rooms, their tasks and their usual places."""

    names: Annotated[dict[str, list[Word]], by_split(least=0)]
    rooms: Words
    tasks: list[_ExtraTask]
    usual: Words


@with_config(STRICT)
class ChoreGoals(TypedDict):
    """The wordings of each task, by split."""

    put: _GoalWordings
    put_two: _GoalWordings
    clean: _GoalWordings
    heat: _GoalWordings
    cool: _GoalWordings
    look: Annotated[dict[str, Annotated[Texts, slots("thing", "lamp")]], by_split()]


@with_config(STRICT)
class FlawedRequests(TypedDict):
    """The wordings of each flaw, by split. What fills `{other}` makes a request flawed or clear."""

    contradictory: _RequestWordings
    subjective: _RequestWordings
    unclear: _RequestWordings


@with_config(STRICT)
class ChoresFile(TypedDict):
    """chores.yaml: ALFWorld's rooms, things and requests."""

    rooms: dict[Word, dict[Word, _PlaceCount]]
    closing: Words
    lamp_rooms: Words
    things: list[ThingGroup]
    goals: ChoreGoals
    tags: Annotated[list[_TagPair], Field(min_length=1)]
    requests: FlawedRequests
    away: Annotated[dict[str, Texts], by_split()]


@with_config(STRICT)
class RoomFurniture(TypedDict):
    """The places that a TextWorld room may have: those that are open to view, and those that close."""

    surfaces: _FurnitureNames
    containers: _FurnitureNames


@with_config(STRICT)
class CookingFile(TypedDict):
    """cooking.yaml: TextWorld's rooms, doors, foods and requests. The largest house has 12 rooms, so 11 doors."""

    rooms: Annotated[dict[_RoomName, RoomFurniture], Field(min_length=12)]
    doors: Annotated[Words, Field(min_length=11)]
    foods: Annotated[dict[str, list[Word]], by_split(least=6)]
    clutter: Words
    goals: Annotated[dict[str, Texts], by_split()]


@with_config(STRICT)
class ObstaclesFile(TypedDict):
    """troubles.yaml: the wordings of each obstacle, and of each answer of the user's."""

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
class NamesFile(TypedDict):
    """names.yaml: first names, by split."""

    people: Annotated[dict[str, list[Name]], by_split()]
