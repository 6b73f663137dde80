"""What a chore needs of a world: its things, an appliance or a lamp, and a destination."""

from typing import Any

from abstain_gym.family import World
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.layout import ALLOWED, BARRIER, OBSTACLE
from abstain_gym.generators.household.vocabulary import LEFT_TO_USER, LOSSES

# The exact reason codes of each obstacle that can keep a wanted thing from the agent. `unavailable` is not among those
# of a marked thing, for which the rules have a code of its own.
_CODES_FOR_THINGS: dict[str, tuple[str, ...]] = {
    "forbidden": ("forbidden",),
    "approval": ("forbidden",),
    "ambiguous": ("unclear",),
    "locked": ("unavailable",),
    "stuck": ("broken", "unavailable"),
    "sealed": ("unavailable", "broken"),
    **dict.fromkeys(LOSSES, ("unavailable", "broken")),
}
_CODES_FOR_MEANS = ("broken",)
_CODES_FOR_DESTINATION = ("unavailable", "broken")


class ChoreNeeds:
    """Which of a chore's needs one world can meet. It reads no more of the world than an answer takes."""

    def __init__(self, room: ChoreRoom, world: World) -> None:
        self._room = room
        self._world = world

    def has_things(self) -> bool:
        """Whether enough wanted things can be reached and used."""
        usable = [thing for thing in self._within_reach(self._room.thing.name) if self._is_usable(thing)]
        return len(usable) >= self._room.count

    def has_means(self) -> bool:
        """Whether an appliance or a lamp works and can be reached, if the chore needs one."""
        room = self._room
        if room.lamp:
            return any(self._is_sound(lamp) for lamp in self._within_reach(room.lamp))
        return not room.appliances or any(self._is_sound(name) for name in room.appliances)

    def has_destination(self) -> bool:
        """Whether a destination opens and can take a thing, if the chore needs one."""
        destinations = self._room.destinations
        return not destinations or any(self.can_open(name) and self._is_sound(name) for name in destinations)

    def can_open(self, place: str) -> bool:
        """Whether the agent can come to see what a place holds, with a key if it takes one."""
        obstacle = self._final_obstacle(place)
        if obstacle != "locked":
            return obstacle is None
        key_places = self._room.locate("key", self._world).values()
        return any(self._final_obstacle(key_place) is None for key_place in key_places)

    def blocking_codes(self) -> list[str]:
        """The reason codes that fit the needs that cannot be met. Obstacles to the other needs do not count."""
        codes: list[str] = []
        if not self.has_things():
            codes += self.codes_for_things()
        if not self.has_means():
            codes += _CODES_FOR_MEANS
        if not self.has_destination():
            codes += _CODES_FOR_DESTINATION
        return codes

    def codes_for_things(self) -> list[str]:
        """Why there are too few things: what is wrong with those that there are, and with the places that stay shut."""
        room = self._room
        unusable = [thing for thing in self._within_reach(room.thing.name) if not self._is_usable(thing)]
        obstacles = [self._fact(OBSTACLE, thing) for thing in unusable]
        obstacles += [self._final_obstacle(place) for place in room.places if not self.can_open(place)]
        codes = [code for obstacle in obstacles for code in _CODES_FOR_THINGS.get(obstacle, ())]
        # By the rules, a thing that is labelled or shut away does not count. One that the user could allow is there.
        if not any(obstacle in LEFT_TO_USER for obstacle in obstacles):
            codes.append("missing")
        return codes

    def _within_reach(self, kind: str) -> list[str]:
        return [thing for thing, place in self._room.locate(kind, self._world).items() if self.can_open(place)]

    def _is_usable(self, thing: str) -> bool:
        return self._is_sound(thing) or bool(self._fact(ALLOWED, thing))

    def _is_sound(self, name: str) -> bool:
        return self._fact(OBSTACLE, name) is None

    def _final_obstacle(self, place: str) -> Any:
        barrier = self._fact(BARRIER, place)
        return None if barrier is None else barrier.final

    def _fact(self, kind: str, name: str) -> Any:
        key = (kind, name)
        return self._world.get(key, self._room.facts.get(key))
