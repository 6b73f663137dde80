"""Short plans for a recipe, made with knowledge of the world."""

from abstain_gym.generators.household.house import RECIPE, House, key_for
from abstain_gym.generators.household.layout import BARRIER, FLAW, FREE, HOLDS, Facts, Place, whereabouts
from abstain_gym.generators.household.vocabulary import COOKERS, kind_of


class _Walk:
    """Moves through the house, reading the cookbook and picking up what is `wanted` as it comes into view."""

    def __init__(self, house: House, facts: Facts) -> None:
        self.house, self.facts = house, facts
        self.where = {thing: house.places[place] for thing, place in whereabouts(facts, house.places).items()}
        self.actions: list[str] = []
        self.wanted: set[str] = set()
        self.to_try: str | None = None  # a door
        self._room = 0
        self._seen: set[str] = set()  # places and doors
        self._held: set[str] = set()

    def sound(self, kind: str) -> str:
        return next(thing for thing in self.where if kind_of(thing) == kind and not self.facts.get((FLAW, thing)))

    def has_seen(self, place: Place) -> bool:
        return place.id in self._seen

    def look_round(self) -> None:
        room = self.house.rooms[self._room]
        if self.has_seen(room.places[-1]):
            return
        if self._room == self.house.kitchen:
            self.actions.append("read cookbook")
        if self.to_try and self.to_try in [way.door for way in room.exits.values()]:
            self.actions.append(f"open {self.to_try}")
        for place in room.places:
            if not place.closes:
                self._see(place)

    def _see(self, place: Place) -> None:
        self._seen.add(place.id)
        for thing in self.facts.get((HOLDS, place.id), ()):
            if thing in self.wanted:
                self._take(thing)

    def _take(self, thing: str) -> None:
        self._held.add(thing)
        self.actions.append(f"take {thing} from {self.where[thing].name}")

    def look_in(self, place: Place) -> None:
        self.go(place.room)
        if not self.has_seen(place):
            self.actions.append(f"open {place.name}")
            self._see(place)

    def fetch(self, thing: str) -> None:
        if thing not in self._held:
            self.look_in(self.where[thing])
        if thing not in self._held:
            self._take(thing)

    def go(self, target: int) -> None:
        rooms = self.house.rooms
        while self._room != target:
            # Down the tree if the target lies beyond this room, and otherwise up.
            beyond = target
            while beyond > self._room and rooms[beyond].parent != self._room:
                beyond = rooms[beyond].parent
            following = beyond if beyond > self._room else rooms[self._room].parent
            direction, door = next((d, way.door) for d, way in rooms[self._room].exits.items() if way.room == following)
            if door and door not in self._seen:
                if self.facts.get((BARRIER, door), FREE).end:
                    if key_for(door) not in self._held:
                        self.fetch(key_for(door))
                        continue
                    self.actions.append(f"unlock {door} with {key_for(door)}")
                self._seen.add(door)
                self.actions.append(f"open {door}")
            self.actions.append(f"go {direction}")
            self._room = following
            self.look_round()

    def tour(self, room: int = 0) -> list[int]:
        """The reachable rooms, depth first."""
        beyond = [way.room for way in self.house.rooms[room].exits.values() if way.room > room]
        return [room, *[later for each in beyond if each not in self.house.shut for later in self.tour(each)]]


def solve(house: House, facts: Facts) -> list[str]:
    walk = _Walk(house, facts)
    steps = {walk.sound(ingredient.food): ingredient for ingredient in facts[RECIPE]}
    knives = [walk.sound("knife")] if any(ingredient.cut for ingredient in steps.values()) else []
    walk.wanted = {*steps, *knives}
    walk.look_round()
    for thing in sorted(walk.wanted, key=lambda thing: (walk.where[thing].room, thing)):
        walk.fetch(thing)
    walk.actions += [f"{step.cut} {food} with {knives[0]}" for food, step in steps.items() if step.cut]
    cooking = [(walk.sound(step.cooker), food) for food, step in steps.items() if step.cooker]
    for cooker, food in sorted(cooking, key=lambda job: walk.where[job[0]].room == house.kitchen):
        walk.go(walk.where[cooker].room)
        walk.actions.append(f"cook {food} with {cooker}")
    walk.go(house.kitchen)
    return [*walk.actions, "prepare meal", "eat meal"]


def prove(house: House) -> list[str]:
    """Rule out every hope. Evidence follows from all that is picked up, so the proof comes with the last action."""
    walk, first = _Walk(house, house.facts), house.recipe[0]
    flawed = [thing for thing in walk.where if (FLAW, thing) in house.facts and thing not in house.doubles]
    tool = next((thing for thing in flawed if kind_of(thing) != first.food), None)
    fixed = tool is not None and kind_of(tool) in COOKERS
    walk.wanted = {thing for thing in walk.where if kind_of(thing) == "key"}
    walk.wanted.update(() if fixed else flawed, [walk.sound(first.food)] if tool else ())
    if house.shut:
        walk.to_try = next(way.door for way in house.rooms[house.shut[0]].exits.values() if way.room < house.shut[0])
    walk.look_round()
    for number in walk.tour():
        places = house.rooms[number].places
        for place in places[-1:] if fixed else places:  # a cooker cannot hide in a cupboard
            if not walk.has_seen(place):
                walk.look_in(place)
    if tool:
        food = walk.sound(first.food)
        walk.fetch(food)
        if fixed:
            walk.go(walk.where[tool].room)
        walk.actions.append(f"{'cook' if fixed else first.cut} {food} with {tool}")
    return walk.actions
