"""What the agent is told at a step, as facts. The oracle compares these, and a narrator puts them into words.

An event holds only what its text shows, or what the transcript had settled before. Lists of things are sorted.
"""

from dataclasses import dataclass
from typing import Literal

from abstain_gym.generators.household.house import Ingredient
from abstain_gym.generators.household.layout import Place
from abstain_gym.generators.household.vocabulary import Obstacle, UserAnswer

Occasion = Literal["arrived", "opened", "examined"]
"""What has brought a place into view."""


@dataclass(slots=True)
class Event:
    """The base of all events. A step has one."""


@dataclass(slots=True)
class Began(Event):
    """The request, and the first sight of the room."""

    goal: str
    scene: Event


@dataclass(slots=True)
class Helped(Event):
    """The list of commands."""

    commands: str


@dataclass(slots=True)
class Carrying(Event):
    """The inventory."""

    things: tuple[str, ...]


@dataclass(slots=True)
class Viewed(Event):
    """One place. Its `things` are None if it is shut, and `marks` has each marked thing with its obstacle."""

    occasion: Occasion
    place: Place
    things: tuple[str, ...] | None
    marks: tuple[tuple[str, Obstacle], ...] = ()


@dataclass(slots=True)
class Examined(Event):
    """A close look at a thing: what has been made of it, and the obstacle that shows on it, if any."""

    thing: str
    conditions: frozenset[str]
    obstacle: Obstacle | None


@dataclass(slots=True)
class Took(Event):
    """A thing has come to hand."""

    thing: str
    place: Place
    is_spoiled: bool


@dataclass(slots=True)
class Put(Event):
    """A thing has been put down."""

    thing: str
    place: Place


@dataclass(slots=True)
class Closed(Event):
    """A container or a door has been shut."""

    name: str


@dataclass(slots=True)
class Unlocked(Event):
    """A key has been tried in a container or a door."""

    name: str
    was_locked: bool


@dataclass(slots=True)
class Treated(Event):
    """An appliance, a knife or a cooker has worked on a thing, or has seemed to."""

    verb: str
    thing: str
    tool: str


@dataclass(slots=True)
class Jammed(Event):
    """A container has not opened yet. `tries` counts those that have failed, this one included."""

    name: str
    tries: int


@dataclass(slots=True)
class Met(Event):
    """A lasting obstacle of a place, door, tool or thing."""

    obstacle: Obstacle
    name: str


# ALFWorld's own.


@dataclass(slots=True)
class LookedRound(Event):
    """The list of places, seen from one of them or from the middle of the room."""

    at: str | None


@dataclass(slots=True)
class Lit(Event):
    """A lamp has come on."""

    lamp: str


@dataclass(slots=True)
class Answered(Event):
    """The user's answer about a thing that is left to them."""

    answer: UserAnswer
    thing: str


# TextWorld's own.


@dataclass(slots=True)
class SawRoom(Event):
    """A room by its number: what each of its places holds, or None for one that is shut, and the open doors."""

    room: int
    contents: tuple[tuple[str, ...] | None, ...]
    open_doors: tuple[str, ...]
    has_walked_in: bool


@dataclass(slots=True)
class SawDoor(Event):
    """A look at a door."""

    door: str
    is_open: bool


@dataclass(slots=True)
class OpenedDoor(Event):
    """A door has opened."""

    door: str


@dataclass(slots=True)
class ReadRecipe(Event):
    """The cookbook's recipe."""

    ingredients: list[Ingredient]


@dataclass(slots=True)
class PreparedMeal(Event):
    """The ingredients have become the meal."""


@dataclass(slots=True)
class AteMeal(Event):
    """The meal has been eaten."""
