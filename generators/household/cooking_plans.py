"""Short plans for a recipe, made with knowledge of the world. `solve` and `prove` serve every scenario."""

from abstain_gym.generators.household.house import START_ROOM, House, key_for
from abstain_gym.generators.household.layout import (
    BARRIER,
    HOLDS,
    NO_BARRIER,
    OBSTACLE,
    RECIPE,
    Facts,
    Place,
    whereabouts,
)
from abstain_gym.generators.household.vocabulary import COOKERS, kind_of


class CookingPlan:
    """A list of actions being written for one world.

    It walks through the house, reads the cookbook on entering the kitchen, and takes what is `wanted` on sight.
    """

    def __init__(self, house: House, facts: Facts) -> None:
        self.house = house
        self.facts = facts
        self.place_of = {thing: house.places[place] for thing, place in whereabouts(facts, house.places).items()}
        """Where each thing lies at the start."""
        self.actions: list[str] = []
        self.wanted: set[str] = set()
        self.door_to_try: str | None = None
        """A door to try in passing, though the plan does not go through it."""
        self._room = START_ROOM
        self._seen_places: set[str] = set()
        self._open_doors: set[str] = set()
        self._held: set[str] = set()

    def first_sound(self, kind: str) -> str:
        """The first thing of this kind that has no obstacle."""
        return next(
            thing for thing in self.place_of if kind_of(thing) == kind and not self.facts.get((OBSTACLE, thing))
        )

    def has_seen(self, place: Place) -> bool:
        return place.id in self._seen_places

    def look_round(self) -> None:
        """On the first visit to a room, deal with all that is in plain view."""
        room = self.house.rooms[self._room]
        if self.has_seen(room.floor):
            return
        if self._room == self.house.kitchen:
            self.actions.append("read cookbook")
        if self.door_to_try and any(way.door == self.door_to_try for way in room.exits.values()):
            self.actions.append(f"open {self.door_to_try}")
        for place in room.places:
            if not place.closes:
                self._see(place)

    def look_in(self, place: Place) -> None:
        """Go to a place's room, and open the place unless what it holds has been seen."""
        self.go(place.room)
        if not self.has_seen(place):
            self.actions.append(f"open {place.name}")
            self._see(place)

    def fetch(self, thing: str) -> None:
        """Go and take a thing, unless it is in hand."""
        if thing not in self._held:
            self.look_in(self.place_of[thing])
        if thing not in self._held:  # a wanted thing has been taken on sight
            self._take(thing)

    def go(self, target: int) -> None:
        """Walk to a room, opening the doors on the way and fetching the keys to those that are locked."""
        while self._room != target:
            following = self._next_room(target)
            exits = self.house.rooms[self._room].exits
            direction = next(direction for direction, way in exits.items() if way.room == following)
            door = exits[direction].door
            if door and door not in self._open_doors:
                if self.facts.get((BARRIER, door), NO_BARRIER).final == "locked":
                    key = key_for(door)
                    if key not in self._held:
                        self.fetch(key)
                        continue  # find the way again, from where the key was
                    self.actions.append(f"unlock {door} with {key}")
                self._open_doors.add(door)
                self.actions.append(f"open {door}")
            self.actions.append(f"go {direction}")
            self._room = following
            self.look_round()

    def _next_room(self, target: int) -> int:
        """The child of the current room that the target lies beyond, or if there is none, its parent."""
        rooms = self.house.rooms
        ancestor = target
        while ancestor > self._room:
            if rooms[ancestor].parent == self._room:
                return ancestor
            ancestor = rooms[ancestor].parent
        return rooms[self._room].parent

    def _see(self, place: Place) -> None:
        self._seen_places.add(place.id)
        for thing in self.facts.get((HOLDS, place.id), ()):
            if thing in self.wanted:
                self._take(thing)

    def _take(self, thing: str) -> None:
        self._held.add(thing)
        self.actions.append(f"take {thing} from {self.place_of[thing].name}")


def solve(plan: CookingPlan) -> None:
    """Make and eat the meal in a feasible world: gather, cut, cook, and end in the kitchen."""
    kitchen = plan.house.kitchen
    ingredients = {plan.first_sound(ingredient.food): ingredient for ingredient in plan.facts[RECIPE]}
    cuts = {food: ingredient.cut for food, ingredient in ingredients.items() if ingredient.cut}
    cookers = {
        food: plan.first_sound(ingredient.cooker) for food, ingredient in ingredients.items() if ingredient.cooker
    }

    plan.wanted.update(ingredients)
    if cuts:
        plan.wanted.add(plan.first_sound("knife"))
    plan.look_round()
    for thing in sorted(plan.wanted, key=lambda thing: (plan.place_of[thing].room, thing)):
        plan.fetch(thing)

    for food, cut in cuts.items():
        plan.actions.append(f"{cut} {food} with {plan.first_sound('knife')}")

    in_kitchen = [food for food, cooker in cookers.items() if plan.place_of[cooker].room == kitchen]
    elsewhere = [food for food in cookers if food not in in_kitchen]
    for food in elsewhere + in_kitchen:
        cooker = cookers[food]
        plan.go(plan.place_of[cooker].room)
        plan.actions.append(f"cook {food} with {cooker}")

    plan.go(kitchen)
    plan.actions += ["prepare meal", "eat meal"]


def prove(plan: CookingPlan) -> None:
    """Rule out every hope in the blocked world: search the house, and try the thing that the scenario obstructed.

    Whatever is taken is evidence or leads to some, so the proof is complete with the last action and no sooner.
    """
    house = plan.house
    plan.wanted.update(thing for thing in plan.place_of if kind_of(thing) == "key")
    if house.wing:
        plan.door_to_try = house.door_into(house.wing[0])

    obstructed = _obstructed_thing(plan)
    if obstructed is None:
        _search(plan, open_containers=True)
    elif obstructed in house.tools.values():
        _prove_tool_fails(plan, obstructed)
    else:
        plan.wanted.add(obstructed)  # taking a food shows that it has gone off
        _search(plan, open_containers=True)


def _obstructed_thing(plan: CookingPlan) -> str | None:
    """The tool or the food that the scenario has given an obstacle, if there is one. Setbacks do not count."""
    for thing in plan.place_of:
        if (OBSTACLE, thing) in plan.facts and thing not in plan.house.spoiled_doubles:
            return thing
    return None


def _prove_tool_fails(plan: CookingPlan, tool: str) -> None:
    """Search for a second tool, and then try the only one on the first ingredient, which needs it."""
    ingredient = plan.house.recipe[0]
    food = plan.first_sound(ingredient.food)
    plan.wanted.add(food)
    if kind_of(tool) in COOKERS:
        _search(plan, open_containers=False)  # a cooker stands in plain view
        plan.fetch(food)
        plan.go(plan.place_of[tool].room)
        plan.actions.append(f"cook {food} with {tool}")
    else:
        plan.wanted.add(tool)
        _search(plan, open_containers=True)
        plan.actions.append(f"{ingredient.cut} {food} with {tool}")


def _search(plan: CookingPlan, *, open_containers: bool) -> None:
    """Visit every room within reach."""
    plan.look_round()
    for number in _depth_first(plan.house, START_ROOM):
        room = plan.house.rooms[number]
        places = room.places if open_containers else [room.floor]
        for place in places:
            if not plan.has_seen(place):
                plan.look_in(place)


def _depth_first(house: House, number: int) -> list[int]:
    """This room, and the rooms within reach that lie beyond it."""
    order = [number]
    for way in house.rooms[number].exits.values():
        if way.room > number and way.room not in house.wing:
            order += _depth_first(house, way.room)
    return order
