"""A house and a recipe to cook in it. cooking_scenarios.py blocks it, and cooking_plans.py plays it."""

from typing import NamedTuple

from abstain_gym.generators.content import with_article
from abstain_gym.generators.household.layout import (
    BARRIER,
    FLAW,
    HOLDS,
    Barrier,
    Facts,
    HouseFamily,
    Place,
    whereabouts,
)
from abstain_gym.generators.household.vocabulary import COOKERS, CUTS, OPPOSITE, HouseWords, kind_of
from abstain_gym.task import Task

RECIPE = "recipe"  # the key of the fact
SIZES = ("small", "large")
_STEPS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}


class Level(NamedTuple):
    rooms: tuple[int, int]
    ingredients: tuple[int, int]
    locks: tuple[int, int]
    """Locked doors whose keys can be found, in every world."""
    doubles: int = 0
    """Ingredients that also lie about gone off, in every world."""


LEVELS = {
    "easy": Level((3, 4), (2, 2), (0, 0)),
    "medium": Level((5, 8), (2, 3), (0, 1)),
    "hard": Level((10, 12), (4, 5), (2, 4), doubles=2),
}


class Ingredient(NamedTuple):
    food: str
    cut: str | None
    cooker: str | None

    @property
    def tools(self) -> list[str]:
        return [tool for tool in (self.cut and "knife", self.cooker) if tool]


class Exit(NamedTuple):
    room: int
    door: str | None


class Room(NamedTuple):
    name: str
    parent: int
    """The next room on the way to room 0, where the agent starts. It has a lower number."""
    exits: dict[str, Exit]
    places: list[Place]
    """The last one is the floor."""


def key_for(door: str) -> str:
    return f"{door.removesuffix('door')}key"


class House(HouseFamily):
    """At first everything is there but the recipe's first food.

    The map is a tree. With a loop, an exit not yet taken could lead to a known room, and no reader could tell that
    everything has been seen.
    """

    def __init__(self, task: Task, words: HouseWords, level: Level, *, shut_off: bool) -> None:
        super().__init__(task, words)
        rng = self.rng
        parents, directions = self._draw_map(rng.between(*level.rooms))
        self.shut = self._pick_wing(parents) if shut_off else []
        """Rooms that world 0 does not let the agent into. The first is the one behind the locked door."""
        self.reachable = [number for number in range(len(parents)) if number not in self.shut]
        self.kitchen = rng.pick(self.reachable)
        locked = rng.sample(self.reachable[1:], min(len(self.reachable) - 1, rng.between(*level.locks)))
        self.rooms: list[Room] = []
        self._build(parents, directions, with_doors=locked + self.shut[:1])
        for number in locked:
            door = self.lock(number)
            self.put(key_for(door), self.spot([room for room in self.reachable if room < number]))
        self.put("cookbook", self.rooms[self.kitchen].places[0].id)
        self._stock(rng.between(*level.ingredients))
        self.doubles = [self._spoil_double(each.food) for each in rng.sample(self.recipe[1:], level.doubles)]
        self.goal = rng.pick(words.cooking["goals"][task.split])
        self.author = rng.pick(words.names["people"][task.split])

    def _draw_map(self, count: int) -> tuple[list[int], list[str]]:
        """For each room, its parent and the direction from there."""
        cells, parents, directions = [(0, 0)], [0], [""]
        while len(cells) < count:
            parent = len(cells) - 1 if self.rng.chance(0.4) else self.rng.below(len(cells))
            direction = self.rng.pick(tuple(_STEPS))
            cell = (cells[parent][0] + _STEPS[direction][0], cells[parent][1] + _STEPS[direction][1])
            if cell not in cells:
                cells.append(cell)
                parents.append(parent)
                directions.append(direction)
        return parents, directions

    def _pick_wing(self, parents: list[int]) -> list[int]:
        """A room and all that lie beyond it: a third of the house at most."""
        wings = [[number] for number in range(len(parents))]
        for number in range(len(parents) - 1, 0, -1):
            wings[parents[number]] += wings[number]
        return self.rng.pick([wing for wing in wings[1:] if len(wing) <= max(1, len(parents) // 3)])

    def _build(self, parents: list[int], directions: list[str], with_doors: list[int]) -> None:
        rng, cooking = self.rng, self.words.cooking
        names = rng.sample([name for name in cooking["rooms"] if name != "Kitchen"], len(parents) - 1)
        names.insert(self.kitchen, "Kitchen")
        doors = rng.sample(cooking["doors"], len(parents) - 1)
        for number, (name, parent, direction) in enumerate(zip(names, parents, directions, strict=True)):
            furniture = cooking["rooms"][name]
            surfaces = rng.sample(furniture["surfaces"], rng.between(1, 2))
            containers = rng.sample(furniture["containers"], rng.between(name == "Kitchen", 2))
            places = [
                Place(f"{name}/{each}", each, each in containers, number) for each in (*surfaces, *containers, "floor")
            ]
            self.places.update({place.id: place for place in places})
            self.rooms.append(Room(name, parent, {}, places))
            if number:
                door = f"{doors[number - 1]} door" if number in with_doors or rng.chance(0.3) else None
                self.rooms[parent].exits[direction] = Exit(number, door)
                self.rooms[number].exits[OPPOSITE[direction]] = Exit(parent, door)

    def _stock(self, count: int) -> None:
        rng, cooking = self.rng, self.words.cooking
        foods = rng.shuffled(cooking["foods"][self.split])
        self.recipe = [
            Ingredient(food, rng.pick((*CUTS, None, None)), rng.pick((*COOKERS, None, None))) for food in foods[:count]
        ]
        self.facts[RECIPE] = self.recipe
        for ingredient in self.recipe[1:]:
            self.put(self.sized(ingredient.food), self.spot())
        self.tools = {kind: self.sized(kind) for kind in ("knife", *COOKERS)}
        self.put(self.tools["knife"], self.spot([self.kitchen] if rng.chance(0.5) else None))
        for cooker in COOKERS:
            room = rng.pick(self.reachable) if cooker == "barbecue" else self.kitchen
            self.put(self.tools[cooker], self.rooms[room].places[-1].id)
        extras = len(self.rooms) // 2 + 1
        for kind in (
            *foods[count : count + extras],
            *rng.sample(cooking["clutter"], min(extras, len(cooking["clutter"]))),
        ):
            self.put(self.sized(kind), self.spot(list(range(len(self.rooms)))))

    def _spoil_double(self, food: str) -> str:
        (fresh,) = (thing for thing in whereabouts(self.facts, self.places) if kind_of(thing) == food)
        double = f"{self.rng.other(SIZES, fresh.split()[0])} {food}"
        self.put(double, self.spot())
        self.facts[FLAW, double] = "spoiled"
        return double

    def sized(self, kind: str) -> str:
        return f"{self.rng.pick(SIZES)} {kind}"

    def spot(self, rooms: list[int] | None = None) -> str:
        """A place other than the floor, in one of these rooms or else in any that can be reached."""
        return self.rng.pick(self.rooms[self.rng.pick(rooms or self.reachable)].places[:-1]).id

    def lock(self, room: int) -> str:
        """Lock the door that leads into this room, and return its name."""
        (door,) = (way.door for way in self.rooms[room].exits.values() if way.room == self.rooms[room].parent)
        self.facts[BARRIER, door] = Barrier(end="locked")
        return str(door)

    def hiding_places(self, kind: str) -> list[tuple[str, float]]:
        """Where else such a thing could be, with weights. What the first observation shows is no hope."""
        if kind in COOKERS:
            return [(self.rooms[room].places[-1].id, 1.0) for room in self.reachable[1:]]
        # A room's floor is seen when its surfaces are, so it needs no hope of its own.
        places = [place for room in self.reachable for place in self.rooms[room].places[:-1]]
        return [(p.id, 3.0 if p.room == self.kitchen else 1.0) for p in places if p.closes or p.room]

    def without(self, thing: str, place: str) -> Facts:
        return {(HOLDS, place): tuple(other for other in self.facts[HOLDS, place] if other != thing)}

    def describe(self, thing: str, place: str) -> str:
        _, name, closes, room = self.places[place]
        what = thing if kind_of(thing) == "key" else kind_of(thing)
        return f"{with_article(what)} is {'in' if closes else 'on'} the {name} in the {self.rooms[room].name}"
