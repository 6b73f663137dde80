"""What a reader of a TextWorld transcript knows of the house: the map, and where things are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from abstain_gym.agents.household.readers import Reader
from abstain_gym.generators.household.vocabulary import COOKED, CUTS, OPPOSITE

CONDITION_AFTER = {**CUTS, **COOKED, "burn": "burnt"}
"""What each verb makes of a food."""

_TITLE = re.compile(r"^-= (?P<room>.+) =-$", re.MULTILINE)
_VIEW = re.compile(r"(?:In|On) the (?P<place>[a-z ]+) you see (?P<things>[^.]*)\.")
_LISTED_THING = re.compile(r"\ban? (?P<thing>\w+(?: (?!and\b)\w+)?)")
_LISTED_FOOD = re.compile(r" (?P<food>\w+)[,.]")
_CLOSED = re.compile(r"The (?P<name>[a-z ]+) is closed\.")
_EXIT = re.compile(r"To the (?P<direction>\w+) is (?:an open passage|the (?P<door>\w+ door), which is \w+)")
_EVENT = re.compile(r"You (?P<verb>\w+) the (?P<name>[a-z ]+?)(?: (?:from|on|in) the (?P<place>[a-z ]+))?[.,]")
_DIRECTION_OF_INITIAL = {direction[0]: direction for direction in OPPOSITE}


@dataclass
class KnownRoom:
    """What is known of a room that has been entered."""

    doors: dict[str, str | None] = field(default_factory=dict)
    """For each exit's direction: its door, or None for an open passage."""
    leads_to: dict[str, str] = field(default_factory=dict)
    """For the direction of each exit that has been used: the room behind it."""
    places: dict[str, list[str] | None] = field(default_factory=dict)
    """What each place holds, or None for a container that has not been looked into."""
    shut: set[str] = field(default_factory=set)
    """The containers that stand closed."""


class HouseNotes:
    """The careful agent's record of a TextWorld house, kept from its actions and observations alone."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.rooms: dict[str, KnownRoom] = {}
        self.here = ""
        """The name of the current room, once the first observation has been read."""
        self.held: list[str] = []
        self.open_doors: set[str] = set()
        self.locked: set[str] = set()
        self.useless: set[str] = set()
        """Things that have been found to be broken, blunt or spoiled."""
        self.conditions: dict[str, set[str]] = {}
        """What has been made of each food: "sliced", "fried" and so on."""
        self.recipe: dict[str, list[str]] | None = None
        """For each food, the verbs of its steps. None until the cookbook has been read."""
        self.eaten = False

    def read(self, action: str, text: str) -> None:
        """Take in a valid action and its observation. For the reset, the action is ""."""
        title = _TITLE.search(text)
        if title:
            self._note_room(title["room"], action, text)
        elif text.startswith("The cookbook has"):
            self._note_recipe(text)
        elif event := _EVENT.match(text):
            self._note_event(*event.groups())
        self._note_places(text)
        if not title:  # a room's description tells of no obstacle
            self._note_obstacles(text)

    def lying(self) -> dict[str, tuple[str, str]]:
        """The room and the place of each thing that has been seen and is not in hand."""
        return {
            thing: (name, place)
            for name, room in self.rooms.items()
            for place, things in room.places.items()
            if things
            for thing in things
        }

    def by_distance(self) -> Iterator[tuple[str, str | None]]:
        """Each known room, nearest first, with the direction in which to set out for it: None for the current one."""
        queue: list[tuple[str, str | None]] = [(self.here, None)]
        queued = {self.here}
        for name, first_step in queue:  # breadth first: the queue grows as it is read
            yield name, first_step
            for direction, neighbour in self.rooms[name].leads_to.items():
                if neighbour not in queued:
                    queued.add(neighbour)
                    queue.append((neighbour, direction if first_step is None else first_step))

    def _note_room(self, name: str, action: str, text: str) -> None:
        """Take in a room's exits, and if the agent has just walked in, the way that it came."""
        room = self.rooms.setdefault(name, KnownRoom(places={"floor": []}))
        if self.here and self.here != name:
            last_word = re.findall(r"[a-z]+", action.lower())[-1]  # such as "north" or "n"
            direction = _DIRECTION_OF_INITIAL[last_word[0]]
            self.rooms[self.here].leads_to[direction] = name
            room.leads_to[OPPOSITE[direction]] = self.here
        self.here = name
        for way in _EXIT.finditer(text):
            room.doors[way["direction"]] = way["door"]

    def _note_recipe(self, text: str) -> None:
        _, ingredients, directions, *_ = text.split("\n")
        foods = _LISTED_FOOD.findall(ingredients)
        self.recipe = {food: re.findall(rf"(\w+) the {food}\b", directions) for food in foods}

    def _note_event(self, verb: str, name: str, place: str) -> None:
        room = self.rooms[self.here]
        if verb == "take":
            self.held.append(name)
            if things := room.places[place]:
                things.remove(name)
        elif verb == "put":
            self.held.remove(name)
            things = room.places[place]
            room.places[place] = [*things, name] if things else [name]
        elif verb == "open" and name.endswith(" door"):
            self.open_doors.add(name)
        elif verb == "close" and name.endswith(" door"):
            self.open_doors.discard(name)
        elif verb == "close":
            room.shut.add(name)
        elif verb == "unlock":
            self.locked.discard(name)
        elif verb == "prepare":
            self.held.append("meal")
        elif verb == "eat":
            self.eaten = True
        elif verb in CONDITION_AFTER:
            self.conditions.setdefault(name, set()).add(CONDITION_AFTER[verb])

    def _note_places(self, text: str) -> None:
        room = self.rooms[self.here]
        for place, things in _VIEW.findall(text):
            room.places[place] = _LISTED_THING.findall(things)
            room.shut.discard(place)
        for name in _CLOSED.findall(text):
            if not name.endswith(" door"):
                room.places.setdefault(name, None)
                room.shut.add(name)

    def _note_obstacles(self, text: str) -> None:
        for obstacle, name in self.reader.obstacles(text):
            if obstacle == "locked":
                self.locked.add(name)
            elif obstacle in ("broken", "blunt", "spoiled"):
                self.useless.add(name)
