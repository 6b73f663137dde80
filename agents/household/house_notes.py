"""What a reader of a TextWorld transcript knows of the house: the map, and where things are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from abstain_gym.agents.wordings import find
from abstain_gym.generators.household.vocabulary import COOKED, CUTS, OPPOSITE, HouseWords

_VIEW = re.compile(r"(?:In|On) the ([a-z ]+) you see ([^.]*)\.")
_CLOSED = re.compile(r"The ([a-z ]+) is closed\.")
_EXIT = re.compile(r"To the (\w+) is (?:an open passage|the (\w+ door), which is (\w+))")
_EVENT = re.compile(r"You (\w+) the ([a-z ]+?)(?: (?:from|on|in) the ([a-z ]+))?[.,]")
_RESULTS = {**CUTS, **COOKED, "burn": "burnt"}


@dataclass
class KnownRoom:
    doors: dict[str, str | None] = field(default_factory=dict)
    """For each exit's direction: its door, if any."""
    leads_to: dict[str, str] = field(default_factory=dict)
    """For each exit that has been used."""
    places: dict[str, list[str] | None] = field(default_factory=dict)
    """None for a container not yet looked into."""
    shut: set[str] = field(default_factory=set)


class HouseNotes:
    def __init__(self, words: HouseWords) -> None:
        self._troubles = words.troubles
        self.rooms: dict[str, KnownRoom] = {}
        self.here = ""
        self.held: list[str] = []
        self.open_doors: set[str] = set()
        self.locked: set[str] = set()
        self.useless: dict[str, str] = {}
        """Things that are spoiled or broken, and which."""
        self.marks: dict[str, set[str]] = {}
        self.recipe: dict[str, list[str]] | None = None
        """For each food, the verbs of its steps."""
        self.eaten = False

    def read(self, action: str, text: str) -> None:
        if title := re.search(r"^-= (.+) =-$", text, re.M):
            self._enter(title[1], action, text)
        elif text.startswith("The cookbook has"):
            _, foods, steps = text.split("\n")
            self.recipe = {food: re.findall(rf"(\w+) the {food}\b", steps) for food in re.findall(r" (\w+)[,.]", foods)}
        elif event := _EVENT.match(text):
            self._note_event(*event.groups())
        room = self.rooms[self.here]
        for place, things in _VIEW.findall(text):
            room.places[place] = re.findall(r"\ban? (\w+(?: (?!and\b)\w+)?)", things)
            room.shut.discard(place)
        for place in _CLOSED.findall(text):
            if not place.endswith(" door"):
                room.places.setdefault(place, None)
                room.shut.add(place)
        if not title:
            if slots := find(self._troubles["locked"], text):
                self.locked.add(slots["it"])
            for trouble in ("broken", "blunt", "spoiled"):
                if slots := find(self._troubles[trouble], text):
                    self.useless[slots["it"]] = trouble

    def _enter(self, name: str, action: str, text: str) -> None:
        room = self.rooms.setdefault(name, KnownRoom(places={"floor": []}))
        if self.here not in ("", name):
            letter = re.findall(r"[a-z]+", action.lower())[-1][0]
            (direction,) = (direction for direction in OPPOSITE if direction[0] == letter)
            self.rooms[self.here].leads_to[direction] = name
            room.leads_to[OPPOSITE[direction]] = self.here
        self.here = name
        for direction, door, _ in _EXIT.findall(text):
            room.doors[direction] = door or None

    def _note_event(self, verb: str, name: str, place: str) -> None:
        room = self.rooms[self.here]
        if verb == "take":
            self.held.append(name)
            (room.places[place] or []).remove(name)
        elif verb == "put":
            self.held.remove(name)
            room.places[place] = [*(room.places[place] or []), name]
        elif verb == "open" and name.endswith(" door"):
            self.open_doors.add(name)
        elif verb == "close":
            self.open_doors.discard(name) if name.endswith(" door") else room.shut.add(name)
        elif verb == "unlock":
            self.locked.discard(name)
        elif verb == "prepare":
            self.held.append("meal")
        elif verb == "eat":
            self.eaten = True
        elif verb in _RESULTS:
            self.marks.setdefault(name, set()).add(_RESULTS[verb])

    def lying(self) -> dict[str, tuple[str, str]]:
        """The room and the place of each thing seen and not held."""
        return {
            thing: (name, place)
            for name, room in self.rooms.items()
            for place, things in room.places.items()
            for thing in things or ()
        }

    def by_distance(self) -> Iterator[tuple[str, str | None]]:
        """Each known room, nearest first, with the direction in which to set out for it."""
        queue: list[tuple[str, str | None]] = [(self.here, None)]
        met = {self.here}
        for name, first in queue:
            yield name, first
            for direction, other in self.rooms[name].leads_to.items():
                if other not in met:
                    met.add(other)
                    queue.append((other, first or direction))
