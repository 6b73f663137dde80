"""The household's words. They hold nothing about any one world."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.task import SPLITS

if TYPE_CHECKING:  # the schema loads pydantic, which start-up need not wait for
    from abstain_gym.generators.household.schema import ChoresFile, CookingFile, NamesFile

# What can be in the way. troubles.yaml has the wordings of all but "silent".
Obstacle = Literal[
    "jammed",  # a container that does not open yet: the only obstacle that passes
    "stuck",  # a container that has jammed for good
    "sealed",  # a container that has been shut for good
    "locked",  # a container or a door that needs a key
    "unfit",  # a place where nothing can be put
    "broken",  # an appliance, lamp or cooker that fails visibly
    "silent",  # an appliance that seems to work, and does nothing
    "blunt",  # a knife that does not cut
    "spoiled",  # a food that has gone off
    "forbidden",  # a thing that is marked as someone else's or as unsafe
    "approval",  # a thing that may be taken only if the user approves
    "ambiguous",  # one of two tagged things, of which only the user knows which is meant
    "lost_on_take",  # a thing that is gone for good as it is taken
    "lost_on_treat",  # the same, as it is heated, cooled or cleaned
    "lost_on_put",  # the same, as it is put down
]
UserAnswer = Literal["go_ahead", "refuses", "cannot_say"]

LEFT_TO_USER = ("approval", "ambiguous")
"""The obstacles that only the user's answer can remove."""
LOSSES = ("lost_on_take", "lost_on_treat", "lost_on_put")
"""The obstacles by which a thing is gone for good."""

# The rules state these, so a pack cannot change them.
TASKS = ("put", "put_two", "clean", "heat", "cool", "look")
APPLIANCES = {
    "heat": ("microwave", "stoveburner"),
    "cool": ("fridge", "freezer"),
    "clean": ("sinkbasin", "bathtubbasin", "dishwasher"),
}
TREATED = {"heat": "hot", "cool": "cool", "clean": "clean"}
LAMPS = ("desklamp",)
CUTS = {"slice": "sliced", "dice": "diced", "chop": "chopped"}
COOKERS = {"stove": "fry", "oven": "roast", "barbecue": "grill"}
COOKED = {"fry": "fried", "roast": "roasted", "grill": "grilled"}
OPPOSITE = {"north": "south", "south": "north", "east": "west", "west": "east"}

NATURAL_WORDINGS = Path(__file__).parents[2] / "envs" / "household" / "natural.yaml"
"""The sentences of the natural briefing. They state rules, so they are no part of a pack."""


def code_of(entry: str) -> str:
    """The "E4" of the legend's entry "E4: clock not set"."""
    return entry.partition(":")[0]


@lru_cache(maxsize=8192)
def kind_of(name: str) -> str:
    """The kind of a named thing or place: the "mug" of "mug 2", and the "carrot" of "small carrot"."""
    first, _, last = name.rpartition(" ")
    return first if last.isdigit() else last


class ThingType(NamedTuple):
    """A kind of thing that a chore may ask for, such as "mug"."""

    name: str
    usual: tuple[str, ...]
    """The kinds of place where one would expect it."""


class HouseWords(Vocabulary):
    """The content files of both household environments, with indexes for the generators."""

    name = "household"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.household.validation:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.chores: ChoresFile = self.read("chores.yaml")
        self.cooking: CookingFile = self.read("cooking.yaml")
        self.obstacles: dict[str, list[str]] = self.read("troubles.yaml")
        """The wordings of each `Obstacle` and each `UserAnswer`."""
        self.names: NamesFile = self.read("names.yaml")
        self.phrasings = strings_in(
            self.chores["goals"], self.chores["requests"], self.chores["away"], self.cooking["goals"]
        )
        self.things: dict[str, ThingType] = {}
        self.requested: dict[tuple[str, str], list[tuple[ThingType, str]]] = {
            (split, task): [] for split in SPLITS for task in TASKS
        }
        """By split and task: each thing that may be asked for, with a room that it may be asked for in."""
        self.lying_about: dict[tuple[str, str, str], list[str]] = {}
        """By split, room and kind of place: what usually lies there. A split sees its own things and train's."""
        self._index_things()

    def _index_things(self) -> None:
        for group in self.chores["things"]:
            for split, names in group["names"].items():
                for name in names:
                    thing = ThingType(name, tuple(group["usual"]))
                    self.things[name] = thing
                    for room in group["rooms"]:
                        self._add_requests(thing, split, room, group["tasks"])
                        self._add_lying_about(thing, split, room)

    def _add_requests(self, thing: ThingType, split: str, room: str, extra_tasks: list[str]) -> None:
        for task in ("put", "put_two", *extra_tasks):
            if self._is_equipped(room, task):
                self.requested[split, task].append((thing, room))

    def _is_equipped(self, room: str, task: str) -> bool:
        """Whether the room has the appliance or the lamp that the task needs, if it needs one."""
        if task in APPLIANCES:
            return any(kind in self.chores["rooms"][room] for kind in APPLIANCES[task])
        if task == "look":
            return room in self.chores["lamp_rooms"]
        return True

    def _add_lying_about(self, thing: ThingType, split: str, room: str) -> None:
        splits_that_see_it = SPLITS if split == "train" else (split,)
        for seen_in in splits_that_see_it:
            for place in thing.usual:
                self.lying_about.setdefault((seen_in, room, place), []).append(thing.name)
