"""A house and a recipe to cook in it. cooking_scenarios.py blocks it, and cooking_plans.py plays it."""

from typing import NamedTuple

from abstain_gym.generators.content import with_article
from abstain_gym.generators.household.layout import BARRIER, RECIPE, Barrier, Bounds, HouseFamily, Place, whereabouts
from abstain_gym.generators.household.vocabulary import COOKERS, CUTS, OPPOSITE, HouseWords, kind_of
from abstain_gym.task import Task

START_ROOM = 0
_SIZES = ("small", "large")
_OFFSETS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
_EXTEND_NEWEST_ROOM_CHANCE = 0.4
_DOOR_CHANCE = 0.3
_KNIFE_IN_KITCHEN_CHANCE = 0.5
_KITCHEN_WEIGHT = 3.0  # how likely a thing is to lie at a place in the kitchen, where any other place has 1
# Two ingredients in five need no cut, and two in five no cooker.
_CUT_CHOICES = (*CUTS, None, None)
_COOKER_CHOICES = (*COOKERS, None, None)


class CookingLevel(NamedTuple):
    """The sizes of a house and its recipe at one difficulty."""

    rooms: Bounds
    ingredients: Bounds
    locks: Bounds
    """Setbacks: locked doors whose keys can be found."""
    spoiled_doubles: int = 0
    """Setbacks: ingredients of which a second piece lies about, gone off."""


LEVELS = {
    "easy": CookingLevel(rooms=(3, 4), ingredients=(2, 2), locks=(0, 0)),
    "medium": CookingLevel(rooms=(5, 8), ingredients=(2, 3), locks=(0, 1)),
    "hard": CookingLevel(rooms=(10, 12), ingredients=(4, 5), locks=(2, 4), spoiled_doubles=2),
}


class Ingredient(NamedTuple):
    """A food of the recipe, with the verb that cuts it and the kind of cooker that cooks it, if it needs them."""

    food: str
    cut: str | None
    cooker: str | None

    def needs(self, kind: str) -> bool:
        """Whether it takes a food or a tool of this kind."""
        if kind == "knife":
            return self.cut is not None
        return kind in (self.food, self.cooker)


class Exit(NamedTuple):
    """The number of the room that an exit leads to, and the name of its door, if it has one."""

    room: int
    door: str | None


class HouseRoom(NamedTuple):
    """One room of a house. Its number is its index in `House.rooms`."""

    name: str
    parent: int
    """The next room on the way back to the start. It has a lower number."""
    exits: dict[str, Exit]
    """By direction."""
    furniture: list[Place]
    """The surfaces, and then the containers."""
    floor: Place
    places: list[Place]
    """The furniture, and then the floor."""


def key_for(door: str) -> str:
    """The "brass key" for the "brass door"."""
    return f"{door.removesuffix('door')}key"


class House(HouseFamily):
    """One TextWorld house and its recipe. It starts with all but the recipe's first food, and a scenario blocks it.

    The map is a tree. With a loop, an exit not yet taken could lead to a known room, and no reader could tell that
    everything has been seen.

    Args:
        task: Names the random stream and the split.
        words: The content.
        level: The sizes.
        with_wing: Whether to set some rooms aside, behind a door for the scenario to lock.
    """

    def __init__(self, task: Task, words: HouseWords, level: CookingLevel, *, with_wing: bool) -> None:
        super().__init__(task, words)
        rng = self.rng

        # The rooms.
        parents, directions = self._draw_map(rng.between(*level.rooms))
        self.wing = self._pick_wing(parents) if with_wing else []
        """The rooms that the blocked world does not let the agent into. The first is the one behind the door."""
        self.reachable = [number for number in range(len(parents)) if number not in self.wing]
        self.kitchen = rng.pick(self.reachable)
        self._beyond_start = [number for number in self.reachable if number != START_ROOM]
        lock_count = min(len(self._beyond_start), rng.between(*level.locks))
        locked_rooms = rng.sample(self._beyond_start, lock_count)
        self.rooms: list[HouseRoom] = []
        self._build_rooms(parents, directions, need_doors=locked_rooms + self.wing[:1])
        for number in locked_rooms:
            self._lock_with_key(number)

        # The recipe and the things.
        self.put("cookbook", self.rooms[self.kitchen].furniture[0].id)
        ingredient_count = rng.between(*level.ingredients)
        foods = rng.shuffled(words.cooking["foods"][task.split])
        self.recipe = [
            Ingredient(food, rng.pick(_CUT_CHOICES), rng.pick(_COOKER_CHOICES)) for food in foods[:ingredient_count]
        ]
        self.facts[RECIPE] = self.recipe
        supplied = self.recipe[1:]  # the first food is left to the scenario
        for ingredient in supplied:
            self.put(self.new_name(ingredient.food), self.pick_place())
        self.tools = {kind: self.new_name(kind) for kind in ("knife", *COOKERS)}
        """The name of the one tool of each kind."""
        self._place_tools()
        self._scatter_clutter(unused_foods=foods[ingredient_count:])
        self.spoiled_doubles = [
            self._add_spoiled_double(ingredient.food) for ingredient in rng.sample(supplied, level.spoiled_doubles)
        ]

        # The request.
        self.goal = rng.pick(words.cooking["goals"][task.split])
        self.author = rng.pick(words.names["people"][task.split])
        """Of the recipe."""

    def new_name(self, kind: str) -> str:
        """A name for the first thing of a kind, such as "small carrot"."""
        return f"{self.rng.pick(_SIZES)} {kind}"

    def second_name(self, first: str) -> str:
        """A name for a second thing of the same kind: "large carrot" beside "small carrot"."""
        size, kind = first.split()
        return f"{self.rng.other(_SIZES, size)} {kind}"

    def pick_place(self, rooms: list[int] | None = None) -> str:
        """The id of a place other than a floor, in one of these rooms, or by default in any that can be reached."""
        if rooms is None:
            rooms = self.reachable
        room = self.rooms[self.rng.pick(rooms)]
        return self.rng.pick(room.furniture).id

    def door_into(self, number: int) -> str:
        """The name of the door between this room and its parent. There must be one."""
        room = self.rooms[number]
        (door,) = (way.door for way in room.exits.values() if way.room == room.parent and way.door)
        return door

    def lock(self, number: int) -> str:
        """Lock the door that leads into this room, and return its name."""
        door = self.door_into(number)
        self.facts[BARRIER, door] = Barrier(final="locked")
        return door

    def hiding_places(self, kind: str) -> dict[str, float]:
        """The places within reach where a thing of this kind could be, with weights for `hopes_of_finding`.

        Those that the first observation shows are left out, since they are no hope.
        """
        if kind in COOKERS:
            return {self.rooms[number].floor.id: 1.0 for number in self._beyond_start}
        weights = {}
        for number in self.reachable:
            weight = _KITCHEN_WEIGHT if number == self.kitchen else 1.0
            # A room's floor is seen when its surfaces are, so it needs no hope of its own.
            for place in self.rooms[number].furniture:
                if place.closes or number != START_ROOM:
                    weights[place.id] = weight
        return weights

    def describe(self, thing: str, place: str) -> str:
        kind = kind_of(thing)
        what = thing if kind == "key" else kind  # a key's name matters, and a size does not
        where = self.places[place]
        preposition = "in" if where.closes else "on"
        return f"{with_article(what)} is {preposition} the {where.name} in the {self.rooms[where.room].name}"

    def _draw_map(self, count: int) -> tuple[list[int], list[str]]:
        """Grow a tree on a grid, and return each room's parent and each room's direction from its parent."""
        rng = self.rng
        cells = [(0, 0)]
        parents = [START_ROOM]
        directions = [""]
        while len(cells) < count:
            newest = len(cells) - 1
            parent = newest if rng.chance(_EXTEND_NEWEST_ROOM_CHANCE) else rng.below(len(cells))
            direction = rng.pick(tuple(_OFFSETS))
            x, y = cells[parent]
            east, north = _OFFSETS[direction]
            cell = (x + east, y + north)
            if cell not in cells:
                cells.append(cell)
                parents.append(parent)
                directions.append(direction)
        return parents, directions

    def _pick_wing(self, parents: list[int]) -> list[int]:
        """A room other than the start and all that lie beyond it: one room, or a third of the house at most."""
        subtrees = [[number] for number in range(len(parents))]
        for number in range(len(parents) - 1, START_ROOM, -1):  # children before their parents
            subtrees[parents[number]] += subtrees[number]
        largest = max(1, len(parents) // 3)
        return self.rng.pick([rooms for rooms in subtrees if START_ROOM not in rooms and len(rooms) <= largest])

    def _build_rooms(self, parents: list[int], directions: list[str], need_doors: list[int]) -> None:
        """Name and furnish each room of the map, and join it to its parent."""
        rng = self.rng
        cooking = self.words.cooking
        names = rng.sample([name for name in cooking["rooms"] if name != "Kitchen"], len(parents) - 1)
        names.insert(self.kitchen, "Kitchen")
        door_words = rng.sample(cooking["doors"], len(parents) - 1)
        for number, parent in enumerate(parents):
            self._add_room(names[number], parent)
            if number == START_ROOM:
                continue
            door = None
            if number in need_doors or rng.chance(_DOOR_CHANCE):
                door = f"{door_words[number - 1]} door"
            direction = directions[number]
            self.rooms[parent].exits[direction] = Exit(number, door)
            self.rooms[number].exits[OPPOSITE[direction]] = Exit(parent, door)

    def _add_room(self, name: str, parent: int) -> None:
        rng = self.rng
        number = len(self.rooms)
        stock = self.words.cooking["rooms"][name]
        least_containers = 1 if name == "Kitchen" else 0
        surfaces = rng.sample(stock["surfaces"], rng.between(1, 2))
        containers = rng.sample(stock["containers"], rng.between(least_containers, 2))
        furniture = [Place(f"{name}/{piece}", piece, piece in containers, number) for piece in surfaces + containers]
        floor = Place(f"{name}/floor", "floor", False, number)
        places = [*furniture, floor]
        self.rooms.append(HouseRoom(name, parent, {}, furniture, floor, places))
        for place in places:
            self.places[place.id] = place

    def _lock_with_key(self, number: int) -> None:
        """Lock a room, and put its key in one with a lower number, so that no key is behind its own door."""
        door = self.lock(number)
        earlier_rooms = [room for room in self.reachable if room < number]
        self.put(key_for(door), self.pick_place(earlier_rooms))

    def _place_tools(self) -> None:
        rng = self.rng
        knife_rooms = [self.kitchen] if rng.chance(_KNIFE_IN_KITCHEN_CHANCE) else self.reachable
        self.put(self.tools["knife"], self.pick_place(knife_rooms))
        for cooker in COOKERS:
            room = rng.pick(self.reachable) if cooker == "barbecue" else self.kitchen
            self.put(self.tools[cooker], self.rooms[room].floor.id)

    def _scatter_clutter(self, unused_foods: list[str]) -> None:
        """Add foods and other things that the recipe does not need: about one of each for every two rooms."""
        count = len(self.rooms) // 2 + 1
        clutter = self.words.cooking["clutter"]
        kinds = unused_foods[:count] + self.rng.sample(clutter, min(count, len(clutter)))
        all_rooms = list(range(len(self.rooms)))
        for kind in kinds:
            self.put(self.new_name(kind), self.pick_place(all_rooms))

    def _add_spoiled_double(self, food: str) -> str:
        """Add a second piece of a food, gone off, and return its name."""
        (fresh,) = (thing for thing in whereabouts(self.facts, self.places) if kind_of(thing) == food)
        double = self.second_name(fresh)
        self.put(double, self.pick_place())
        self.obstruct(double, "spoiled")
        return double
