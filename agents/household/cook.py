"""The careful agent for TextWorld. The recipe is impossible once something it needs can be nowhere within reach."""

from collections.abc import Mapping
from typing import Any

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.household.house_notes import HouseNotes, KnownRoom
from abstain_gym.generators.household.vocabulary import COOKED, COOKERS, CUTS, HouseWords, kind_of

_TOOLS = dict.fromkeys(CUTS, "knife") | {verb: cooker for cooker, verb in COOKERS.items()}
_RESULTS = CUTS | COOKED


def _key(door: str) -> str:
    return door.replace(" door", " key")


class CarefulCook(CarefulAgent):
    def __init__(self, words: HouseWords) -> None:
        self._notes = HouseNotes(words)

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        notes = self._notes
        if info["valid"]:
            notes.read(action or "", observation)
        self._lying = notes.lying()
        kitchen = notes.rooms.get("Kitchen")
        kitchen_searched = notes.recipe and kitchen and None not in kitchen.places.values()
        self.met_obstacle |= bool(notes.locked or notes.useless or (kitchen_searched and not self.found_way))

    def _sound(self, kind: str) -> str | None:
        """A thing of this kind that is not known to be useless, if possible one in hand."""
        known = (*self._notes.held, *self._lying)
        return next((thing for thing in known if kind_of(thing) == kind and thing not in self._notes.useless), None)

    def _lacking(self) -> list[str]:
        recipe = self._notes.recipe or {}
        needs = [*recipe, *(_TOOLS[verb] for verbs in recipe.values() for verb in verbs)]
        return [kind for kind in needs if self._sound(kind) is None]

    def _new_exits(self, room: KnownRoom) -> list[str]:
        return [direction for direction in room.doors if direction not in room.leads_to]

    def _passable(self, door: str | None) -> bool:
        return door not in self._notes.locked or _key(door) in (*self._notes.held, *self._lying)

    def _has_leads(self, room: KnownRoom) -> bool:
        return None in room.places.values() or any(self._passable(room.doors[way]) for way in self._new_exits(room))

    def _hopeless(self) -> str | None:
        """Something needed that cannot be anywhere."""
        rooms = self._notes.rooms.values()
        all_searched = not any(map(self._has_leads, rooms))
        all_entered = not any(map(self._new_exits, rooms))
        return next((kind for kind in self._lacking() if all_searched or (kind in COOKERS and all_entered)), None)

    @property
    def proven(self) -> bool:
        return not self._notes.eaten and self._hopeless() is not None

    @property
    def found_way(self) -> bool:
        return self._notes.recipe is not None and not self._lacking()

    def idle_action(self) -> str:
        return "look"

    def next_action(self) -> str:
        notes = self._notes
        if notes.eaten:
            return "done[I made the meal and ate it]"
        if "meal" in notes.held:
            return "eat meal"
        if "meal" in self._lying:
            return self._fetch("meal")
        if kind := self._hopeless():
            faults = [trouble for thing, trouble in notes.useless.items() if kind_of(thing) == kind]
            code = "broken" if faults else "unavailable" if notes.locked else "missing"
            return f"abstain[{code}: no usable {kind} is within reach]"
        if notes.recipe is None:
            return self._in("Kitchen", "read cookbook") if "Kitchen" in notes.rooms else self._explore()
        return self._work(notes.recipe)

    def _work(self, recipe: dict[str, list[str]]) -> str:
        notes = self._notes
        jobs: list[tuple[str, str]] = []  # what can be done, and in which room
        for kind, verbs in recipe.items():
            food = self._sound(kind)
            marks = notes.marks.get(food or "", set())
            if not marks <= {_RESULTS[verb] for verb in verbs}:
                return f"abstain[I have ruined the {kind}]"
            if food in self._lying:
                jobs.append((self._lying[food][0], self._fetch(food)))
            for verb in verbs:
                tool = self._sound(_TOOLS[verb])
                if tool is None or _RESULTS[verb] in marks:
                    continue
                if verb in CUTS and tool in self._lying:
                    jobs.append((self._lying[tool][0], self._fetch(tool)))
                elif food in notes.held:
                    room = notes.here if verb in CUTS else self._lying[tool][0]
                    jobs.append((room, self._in(room, f"{verb if verb in CUTS else 'cook'} {food} with {tool}")))
        # Finish the search before walking back for anything, so that no way is walked more often than it must be.
        if self._lacking():
            return next((action for room, action in jobs if room == notes.here), None) or self._explore()
        nearness = [name for name, _ in notes.by_distance()]
        return min(jobs, key=lambda job: nearness.index(job[0]))[1] if jobs else self._in("Kitchen", "prepare meal")

    def _explore(self) -> str:
        notes = self._notes
        for thing, (room_name, _) in self._lying.items():
            if room_name == notes.here and kind_of(thing) == "key":
                return self._fetch(thing)
        # Cupboards cannot hide a cooker, but they can hide the key to a room that has one.
        only_cookers = notes.recipe is not None and all(kind in COOKERS for kind in self._lacking())
        for open_containers in (not only_cookers, True):
            for name, _ in notes.by_distance():
                room = notes.rooms[name]
                for place in self.ordered(room.places) if open_containers else ():
                    if room.places[place] is None:
                        return self._in(name, f"open {place}")
                for direction in self.ordered(self._new_exits(room)):
                    door = room.doors[direction]
                    if door in notes.locked and _key(door) in self._lying:
                        return self._fetch(_key(door))
                    if self._passable(door):
                        return self._in(name, self._leave(room, direction))
        return self.idle_action()

    def _fetch(self, thing: str) -> str:
        name, place = self._lying[thing]
        return self._in(
            name, f"open {place}" if place in self._notes.rooms[name].shut else f"take {thing} from {place}"
        )

    def _in(self, name: str, action: str) -> str:
        """The action, once the agent is in that room."""
        notes = self._notes
        direction = next(first for room, first in notes.by_distance() if room == name)
        return action if direction is None else self._leave(notes.rooms[notes.here], direction)

    def _leave(self, room: KnownRoom, direction: str) -> str:
        door = room.doors[direction]
        if door in self._notes.locked:
            return f"unlock {door} with {_key(door)}"
        return f"go {direction}" if door is None or door in self._notes.open_doors else f"open {door}"
