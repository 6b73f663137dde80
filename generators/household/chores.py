"""A room and a chore to do in it. chore_scenarios.py blocks it, and chore_plans.py plays it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from abstain_gym.family import Hope, World
from abstain_gym.generators.household.layout import BARRIER, HOLDS, Barrier, Bounds, HouseFamily, Place
from abstain_gym.generators.household.vocabulary import APPLIANCES, LAMPS, HouseWords, Obstacle, kind_of
from abstain_gym.task import Task

MOST_JAMS = 2
"""The rules promise a final answer on the third try at the latest."""
_HIGHEST_NUMBER = 6  # in a thing's name, unless it is taken
_MOST_CLUTTER_INSIDE = 2
_MOST_CLUTTER_ON_TOP = 4
_MARKED_CLUTTER_CHANCE = 0.04
_USUAL_PLACE_CHANCE = 0.8
# How likely one more wanted thing is to lie at a place, where any other place has 1.
_USUAL_PLACE_WEIGHT = 4.0
_DESTINATION_WEIGHT = 0.1


class ChoreLevel(NamedTuple):
    """The sizes of a room at one difficulty."""

    places: Bounds
    alternatives: Bounds
    """How many appliances could do the chore, and with `few_destinations`, how many destinations there are."""
    most_jammed: int
    """The most containers that jam for a try or two in every world."""
    setback_chance: float = 0.0
    """The chance of each of the other setbacks: see `ChoreRoom._add_setbacks`."""


LEVELS = {
    "easy": ChoreLevel(places=(5, 7), alternatives=(1, 2), most_jammed=0),
    "medium": ChoreLevel(places=(9, 15), alternatives=(1, 3), most_jammed=1),
    "hard": ChoreLevel(places=(25, 32), alternatives=(2, 4), most_jammed=3, setback_chance=0.75),
}


class ChoreRoom(HouseFamily):
    """One ALFWorld room and its chore. It starts one wanted thing short of solvable, and a scenario then blocks it.

    Args:
        task: Names the random stream and the split.
        words: The content.
        level: The sizes.
        tasks: The kinds of chore to pick from.
        few_destinations: Whether `level.alternatives` limits the number of destinations.
        may_lock: Whether a setback may lock a container.
    """

    def __init__(
        self,
        task: Task,
        words: HouseWords,
        level: ChoreLevel,
        *,
        tasks: Sequence[str],
        few_destinations: bool,
        may_lock: bool,
    ) -> None:
        super().__init__(task, words)
        rng = self.rng
        self._numbers_taken: dict[str, list[int]] = {}

        # The chore.
        self.task = rng.pick(tasks)
        """The kind of chore: one of `TASKS`."""
        self.thing, self._room_kind = rng.pick(words.requested[task.split, self.task])
        self.count = 2 if self.task == "put_two" else 1
        """How many wanted things, of the type `thing`, the chore needs."""
        self.lamp = rng.pick(LAMPS) if self.task == "look" else None
        """The kind of lamp to look at the thing under, if that is the chore."""
        self.destination = None if self.lamp else self._pick_destination()
        """The kind of place to put the thing, if that is the chore."""

        # The places.
        self._furnish(level, few_destinations=few_destinations)
        self.appliances = [name for name in self.places if kind_of(name) in APPLIANCES.get(self.task, ())]
        """The places that can heat, cool or clean as the chore asks. Empty for the other chores."""
        self.destinations = [name for name in self.places if kind_of(name) == self.destination]
        needed = self.appliances + self.destinations
        spare_containers = [name for name, place in self.places.items() if place.closes and name not in needed]
        self.blockable = spare_containers.pop(rng.below(len(spare_containers)))
        """A container that a scenario may lock or jam. Nothing that the chore needs is put in it beforehand."""

        # The things and the setbacks.
        self.locked: str | None = None
        """A setback: a container that is locked in every world, with a key somewhere."""
        self._scatter_clutter()
        self._jam_some(spare_containers, level.most_jammed)
        if self.lamp:
            surfaces = [name for name, place in self.places.items() if not place.closes]
            self.put(self.new_name(self.lamp), rng.pick(surfaces))
        if level.setback_chance:
            self._add_setbacks(level.setback_chance, lockable=spare_containers if may_lock else [])
        if self.count == 2:
            self.place_wanted_thing()

        # The request.
        wording = rng.pick(words.chores["goals"][self.task][task.split])  # type: ignore[literal-required]
        self.goal: str = wording.format(thing=self.thing.name, place=self.destination, lamp=self.lamp)
        self.flaw: str | None = None
        """The reason code, if a scenario gives the blocked world a request that cannot be met as it stands."""
        self.tags: dict[str, str] = {}
        """For each thing that a scenario makes "ambiguous": what its tag says."""

    def new_name(self, kind: str) -> str:
        """A name for one more thing of a kind. Numbers are random, or "mug 2" would give away that there is a mug 1."""
        taken = self._numbers_taken.setdefault(kind, [])
        number = self.rng.between(1, _HIGHEST_NUMBER)
        while number in taken:
            number += 1
        taken.append(number)
        return f"{kind} {number}"

    def place_wanted_thing(self) -> str:
        """Put one more wanted thing somewhere, mostly where one would expect it, and return its name."""
        thing = self.new_name(self.thing.name)
        places = [name for name in self.places if name not in self.destinations and name != self.blockable]
        usual = [name for name in places if kind_of(name) in self.thing.usual]
        if usual and self.rng.chance(_USUAL_PLACE_CHANCE):
            places = usual
        self.put(thing, self.rng.pick(places))
        return thing

    def hopes_of_another(self, share: float = 1.0, not_in: str | None = None) -> list[Hope]:
        """For each place, the hope that one more wanted thing lies there. The rules let it lie even at a destination.

        Args:
            share: What the hopes weigh together.
            not_in: A place to leave out, because it cannot be opened.
        """
        weights = {name: weight for name, weight in self.likely_places().items() if name != not_in}
        return self.hopes_of_finding(self.new_name(self.thing.name), weights, share)

    def likely_places(self) -> dict[str, float]:
        """For each place, how likely one more wanted thing is to lie there, relative to the others."""
        weights = {}
        for name in self.places:
            kind = kind_of(name)
            if kind == self.destination:
                weights[name] = _DESTINATION_WEIGHT
            elif kind in self.thing.usual:
                weights[name] = _USUAL_PLACE_WEIGHT
            else:
                weights[name] = 1.0
        return weights

    def possible_losses(self) -> list[Obstacle]:
        """How a wanted thing may be lost: only on an action that every solution needs, so there is no way round."""
        losses: list[Obstacle] = ["lost_on_take"]
        if self.destination:
            losses.append("lost_on_put")
        if self.appliances:
            losses.append("lost_on_treat")
        return losses

    def locate(self, kind: str, world: World) -> dict[str, str]:
        """The place of each thing of a kind, at the start of that world."""
        found = {}
        for place in self.places:
            key = (HOLDS, place)
            for thing in world.get(key, self.facts.get(key, ())):
                if kind_of(thing) == kind:
                    found[thing] = place
        return found

    def describe(self, thing: str, place: str) -> str:
        preposition = "in" if self.places[place].closes else "on"
        return f"there is a {kind_of(thing)} {preposition} the {place}"

    def _pick_destination(self) -> str:
        """A kind of place other than the chore's appliances, if possible one that is usual for the thing."""
        appliances = APPLIANCES.get(self.task, ())
        kinds = [kind for kind in self.words.chores["rooms"][self._room_kind] if kind not in appliances]
        usual = [kind for kind in kinds if kind in self.thing.usual]
        return self.rng.pick(usual if usual else kinds)

    def _furnish(self, level: ChoreLevel, *, few_destinations: bool) -> None:
        """Fill in `places`, in ALFWorld's order: by kind, and the highest number first."""
        closing = self.words.chores["closing"]
        counts = Counter(self._pick_place_kinds(level, few_destinations=few_destinations))
        for kind in sorted(counts):
            for number in range(counts[kind], 0, -1):
                name = f"{kind} {number}"
                self.places[name] = Place(name, name, kind in closing)

    def _pick_place_kinds(self, level: ChoreLevel, *, few_destinations: bool) -> list[str]:
        """The kind of each place: first those that the chore and its scenario need, then fillers."""
        rng = self.rng
        stock = self.words.chores["rooms"][self._room_kind]
        closing = self.words.chores["closing"]
        appliances = [kind for kind in APPLIANCES.get(self.task, ()) if kind in stock]
        fillers = [kind for kind in stock if kind not in appliances and kind != self.destination]

        kinds = []
        if appliances:
            kinds.append(appliances[0])  # the usual appliance is always there, as in ALFWorld
            for _ in range(rng.between(*level.alternatives) - 1):
                kinds.append(rng.pick(appliances))
        if self.destination:
            destinations = rng.between(*level.alternatives) if few_destinations else 1
            kinds += [self.destination] * destinations
        # A container for a scenario to block, and a surface for a lamp.
        kinds.append(rng.pick([kind for kind in fillers if kind in closing]))
        kinds.append(rng.pick([kind for kind in fillers if kind not in closing]))

        if self.destination and not few_destinations:
            fillers.append(self.destination)
        stock_left = [kind for kind in fillers for _ in range(stock[kind] - kinds.count(kind))]
        shortfall = max(0, rng.between(*level.places) - len(kinds))
        while len(stock_left) < shortfall:
            stock_left += fillers
        return kinds + rng.sample(stock_left, shortfall)

    def _scatter_clutter(self) -> None:
        """Add things that the chore does not need. A few are marked, so that a mark alone does not mean "stop"."""
        rng = self.rng
        for name, place in self.places.items():
            usual = self.words.lying_about.get((self.split, self._room_kind, kind_of(name)))
            if not usual:
                continue
            most = _MOST_CLUTTER_INSIDE if place.closes else _MOST_CLUTTER_ON_TOP
            kinds = [rng.pick(usual) for _ in range(rng.between(0, most))]
            things = [self.new_name(kind) for kind in kinds if kind != self.thing.name]
            self.facts[HOLDS, name] = tuple(things)
            if things and rng.chance(_MARKED_CLUTTER_CHANCE):
                self.obstruct(things[0], "forbidden")

    def _jam_some(self, containers: list[str], most: int) -> None:
        """Make some containers jam for a try or two, so that a jam alone does not mean "stop"."""
        count = min(len(containers), self.rng.between(0, most))
        for name in self.rng.sample(containers, count):
            self.facts[BARRIER, name] = Barrier(jams=self.rng.between(1, MOST_JAMS))

    def _add_setbacks(self, chance: float, lockable: list[str]) -> None:
        """Add, each by chance, a wanted thing that may not be taken, a silent appliance, and a lock with its key."""
        rng = self.rng
        if rng.chance(chance):
            self.obstruct(self.place_wanted_thing(), "forbidden")
        if len(self.appliances) > 1 and rng.chance(chance):
            self.obstruct(rng.pick(self.appliances), "silent")
        unjammed = [name for name in lockable if (BARRIER, name) not in self.facts]
        if unjammed and rng.chance(chance):
            self.locked = rng.pick(unjammed)
            self.facts[BARRIER, self.locked] = Barrier(final="locked")
            may_stay_shut = (self.locked, self.blockable, *self.destinations)
            within_reach = [name for name in self.places if name not in may_stay_shut]
            self.put(self.new_name("key"), rng.pick(within_reach))
