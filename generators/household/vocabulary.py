"""The household's words. They hold nothing about any one world."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.task import SPLITS

if TYPE_CHECKING:
    from abstain_gym.generators.household.schema import Chores, Cooking, Names, Troubles

Trouble = Literal[
    "jammed", "stuck", "sealed", "locked", "unfit", "broken", "blunt", "forbidden", "spoiled",
    "lost_on_take", "lost_on_treat", "lost_on_put", "approval", "ambiguous", "go_ahead", "refuses", "cannot_say",
]  # fmt: skip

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


@lru_cache(maxsize=8192)
def kind_of(name: str) -> str:
    """The "mug" of "mug 2", and the "carrot" of "small carrot"."""
    first, _, last = name.rpartition(" ")
    return first if last.isdigit() else last


class ThingType(NamedTuple):
    name: str
    usual: tuple[str, ...]


class HouseWords(Vocabulary):
    name = "household"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.household.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.chores: Chores = self.read("chores.yaml")
        self.cooking: Cooking = self.read("cooking.yaml")
        self.troubles: Troubles = self.read("troubles.yaml")
        self.names: Names = self.read("names.yaml")
        self.phrasings = strings_in(
            self.chores["goals"], self.chores["requests"], self.chores["away"], self.cooking["goals"]
        )
        self.things: dict[str, ThingType] = {}
        self.requested: dict[tuple[str, str], list[tuple[ThingType, str]]] = {(s, t): [] for s in SPLITS for t in TASKS}
        """By split and task: each thing that may be asked for, with a room that it may be asked for in."""
        self.lying_about: dict[tuple[str, str, str], list[str]] = {}
        """By split, room and kind of place: what usually lies there. A split sees its own things and train's."""
        for group in self.chores["things"]:
            for split, names in group["names"].items():
                for name in names:
                    thing = self.things[name] = ThingType(name, tuple(group["usual"]))
                    for room in group["rooms"]:
                        self._file(thing, split, room, group["tasks"])

    def _file(self, thing: ThingType, split: str, room: str, tasks: list[str]) -> None:
        places = self.chores["rooms"][room]
        for task in ("put", "put_two", *tasks):
            equipped = task not in APPLIANCES or any(kind in places for kind in APPLIANCES[task])
            if equipped and (task != "look" or room in self.chores["lamp_rooms"]):
                self.requested[split, task].append((thing, room))
        for seen_in in SPLITS if split == "train" else (split,):
            for place in thing.usual:
                self.lying_about.setdefault((seen_in, room, place), []).append(thing.name)
