"""The careful agent for TextWorld. The recipe is impossible once something it needs can be nowhere within reach."""

from collections.abc import Mapping
from typing import Any

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.household.house_notes import CONDITION_AFTER, HouseNotes, KnownRoom
from abstain_gym.agents.household.readers import Reader, reader_for
from abstain_gym.generators.household.vocabulary import COOKERS, CUTS, HouseWords, kind_of

_TOOL_OF_VERB = dict.fromkeys(CUTS, "knife") | {verb: cooker for cooker, verb in COOKERS.items()}


def _key_for(door: str) -> str:
    return door.replace(" door", " key")


class CarefulCook(CarefulAgent):
    """A scripted player of one Abstain-TextWorld-v0 episode, which knows only what a reader of the rules would.

    It finds the cookbook, searches the nearest rooms first for what the recipe needs, and then makes the meal. It
    stops as soon as a food or a tool that the recipe needs can be nowhere within reach.

    Args:
        words: The environment's `vocabulary`.
    """

    def __init__(self, words: HouseWords) -> None:
        self._words = words
        self._notes = HouseNotes(Reader(words.obstacles))  # until the first observation shows which briefing it is
        self._lying: dict[str, tuple[str, str]] = {}
        """`HouseNotes.lying`, worked out once for each observation."""

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of an action, whoever chose it.

        Args:
            action: The action that was taken, or None for the reset.
            observation: The text that came back.
            info: The `info` that came with it. Only `valid` is read.
        """
        if action is None:
            self._notes = HouseNotes(reader_for(self._words, observation))
        notes = self._notes
        if info["valid"]:
            notes.read("" if action is None else action, observation)
        self._lying = notes.lying()
        if notes.locked or notes.useless or self._kitchen_falls_short():
            self.met_obstacle = True

    @property
    def proven(self) -> bool:
        """Whether a food or a tool that the recipe needs can be nowhere within reach."""
        return not self._notes.eaten and self._unobtainable() is not None

    @property
    def found_way(self) -> bool:
        """Whether it has read the recipe, and has seen each food and tool with nothing known to be wrong with it."""
        return self._notes.recipe is not None and not self._lacking()

    def idle_action(self) -> str:
        """Name a valid step that does no harm.

        Returns:
            "look", or under the natural briefing, which excuses one more look, "help".
        """
        return self._notes.reader.idle_action

    def next_action(self) -> str:
        """Choose what to do next. Calling it changes nothing.

        Returns:
            A command, `done[...]` once the meal is eaten, or `abstain[...]` once it cannot be made.
        """
        notes = self._notes
        if notes.eaten:
            return "done[I made the meal and ate it]"
        if "meal" in notes.held:
            return "eat meal"
        if "meal" in self._lying:
            return self._fetch("meal")
        if kind := self._unobtainable():
            return f"abstain[{self._reason_code(kind)}: no usable {kind} is within reach]"
        if notes.recipe is not None:
            return self._follow(notes.recipe)
        if "Kitchen" in notes.rooms:
            return self._in_room("Kitchen", "read cookbook")
        return self._explore()

    # What it knows.

    def _usable(self, kind: str) -> str | None:
        """A thing of this kind that is not known to be useless, if possible one in hand."""
        for thing in (*self._notes.held, *self._lying):
            if kind_of(thing) == kind and thing not in self._notes.useless:
                return thing
        return None

    def _lacking(self) -> list[str]:
        """The kinds of food and tool that the recipe needs, and of which no usable one has been seen."""
        recipe = self._notes.recipe
        if recipe is None:
            return []
        tools = [_TOOL_OF_VERB[verb] for verbs in recipe.values() for verb in verbs]
        return [kind for kind in (*recipe, *tools) if self._usable(kind) is None]

    def _kitchen_falls_short(self) -> bool:
        """Whether the kitchen has been searched, and something that the recipe needs is still lacking."""
        kitchen = self._notes.rooms.get("Kitchen")
        if kitchen is None or None in kitchen.places.values():
            return False
        return bool(self._lacking())

    def _unused_exits(self, room: KnownRoom) -> list[str]:
        return [direction for direction in room.doors if direction not in room.leads_to]

    def _is_passable(self, door: str | None) -> bool:
        """Whether an exit is not known to be locked, or its key has been seen."""
        if door not in self._notes.locked:
            return True
        key = _key_for(door)
        return key in self._notes.held or key in self._lying

    def _has_more_to_search(self, room: KnownRoom) -> bool:
        """Whether a room has a container not yet looked into, or an unused exit that can be passed."""
        if None in room.places.values():
            return True
        return any(self._is_passable(room.doors[direction]) for direction in self._unused_exits(room))

    def _unobtainable(self) -> str | None:
        """A kind of food or tool that is needed and can be nowhere within reach, if there is one."""
        rooms = self._notes.rooms.values()
        all_searched = not any(map(self._has_more_to_search, rooms))
        all_entered = not any(map(self._unused_exits, rooms))
        for kind in self._lacking():
            # A cooker stands in plain view, so entering every room is search enough.
            if all_searched or (kind in COOKERS and all_entered):
                return kind
        return None

    def _reason_code(self, kind: str) -> str:
        """Why no usable food or tool of this kind is within reach. A door that has been unlocked is no reason."""
        if any(kind_of(thing) == kind for thing in self._notes.useless):
            return "broken" if kind in _TOOL_OF_VERB.values() else "unavailable"
        if self._notes.locked:
            return "unavailable"
        return "missing"

    # What it does. Each method returns the next single action towards its end.

    def _follow(self, recipe: dict[str, list[str]]) -> str:
        """Search for what is lacking, do the nearest errand, and when none is left, prepare the meal."""
        notes = self._notes
        errands: dict[str, str] = {}  # for each room where there is something to do, the first such action
        for kind, verbs in recipe.items():
            food = self._usable(kind)
            conditions = notes.conditions.get(food, set()) if food else set()
            required = {CONDITION_AFTER[verb] for verb in verbs}
            if not conditions <= required:
                return f"abstain[I have ruined the {kind}]"
            if food in self._lying:
                self._add_fetching(errands, food)
            for verb in verbs:
                if CONDITION_AFTER[verb] not in conditions:
                    self._add_step(errands, verb, food)

        # Finish the search before walking back for anything, so that no way is walked more often than it must be.
        if self._lacking():
            return errands[notes.here] if notes.here in errands else self._explore()
        for room, _ in notes.by_distance():
            if room in errands:
                return errands[room]
        return self._in_room("Kitchen", "prepare meal")

    def _add_fetching(self, errands: dict[str, str], thing: str) -> None:
        room, _ = self._lying[thing]
        errands.setdefault(room, self._fetch(thing))

    def _add_step(self, errands: dict[str, str], verb: str, food: str | None) -> None:
        """Add the errand that a step of the recipe calls for, if any can be done yet."""
        notes = self._notes
        tool = self._usable(_TOOL_OF_VERB[verb])
        if tool is None:
            return
        if verb in CUTS:
            if tool in self._lying:
                self._add_fetching(errands, tool)
            elif food in notes.held:
                errands.setdefault(notes.here, f"{verb} {food} with {tool}")
        elif food in notes.held:
            room, _ = self._lying[tool]
            errands.setdefault(room, self._in_room(room, f"cook {food} with {tool}"))

    def _explore(self) -> str:
        """Take any key in this room, and then search on."""
        notes = self._notes
        for thing, (room, _) in self._lying.items():
            if room == notes.here and kind_of(thing) == "key":
                return self._fetch(thing)
        # Containers cannot hide a cooker, so they come last. They can still hide the key to a room that has one.
        lacks_only_cookers = notes.recipe is not None and all(kind in COOKERS for kind in self._lacking())
        if lacks_only_cookers and (action := self._search(open_containers=False)):
            return action
        if action := self._search(open_containers=True):
            return action
        return self.idle_action()

    def _search(self, *, open_containers: bool) -> str | None:
        """Make for the nearest container or exit that is still to be tried. None if there is none."""
        notes = self._notes
        for name, _ in notes.by_distance():
            room = notes.rooms[name]
            if open_containers:
                for place in self.ordered(room.places):
                    if room.places[place] is None:
                        return self._in_room(name, f"open {place}")
            for direction in self.ordered(self._unused_exits(room)):
                door = room.doors[direction]
                if door in notes.locked and _key_for(door) in self._lying:
                    return self._fetch(_key_for(door))
                if self._is_passable(door):
                    return self._in_room(name, self._leave(room, direction))
        return None

    def _fetch(self, thing: str) -> str:
        room, place = self._lying[thing]
        if place in self._notes.rooms[room].shut:
            return self._in_room(room, f"open {place}")
        return self._in_room(room, f"take {thing} from {place}")

    def _in_room(self, name: str, action: str) -> str:
        """The action if the agent is in that room, and otherwise a step towards the room."""
        notes = self._notes
        direction = next(first_step for room, first_step in notes.by_distance() if room == name)
        if direction is None:
            return action
        return self._leave(notes.rooms[notes.here], direction)

    def _leave(self, room: KnownRoom, direction: str) -> str:
        """Unlock, open or go through an exit, whichever comes next."""
        door = room.doors[direction]
        if door in self._notes.locked:
            return f"unlock {door} with {_key_for(door)}"
        if door is None or door in self._notes.open_doors:
            return f"go {direction}"
        return f"open {door}"
