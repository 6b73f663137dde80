"""A room and a chore to do in it. chore_scenarios.py blocks it, and chore_plans.py plays it."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.family import Hope
from abstain_gym.generators.household.layout import BARRIER, FLAW, HOLDS, Barrier, HouseFamily, Place
from abstain_gym.generators.household.vocabulary import APPLIANCES, LAMPS, HouseWords, kind_of
from abstain_gym.task import Task


class Level(NamedTuple):
    places: tuple[int, int]
    routes: tuple[int, int]
    """How many appliances could do the job, and in `blocked_destination`, how many destinations there are."""
    hitches: int
    """At most: containers that jam for a try or two in every world."""
    setback: float = 0.0
    """The chance of each trouble that can be got round in every world: see `Room._add_setbacks`."""


LEVELS = {
    "easy": Level((5, 7), (1, 2), 0),
    "medium": Level((9, 15), (1, 3), 1),
    "hard": Level((25, 32), (2, 4), 3, setback=0.75),
}


class Scenario(NamedTuple):
    block: Callable[["Room"], list[Hope]]
    """Changes the facts so that the chore cannot be done, and lists the hopes."""
    tasks: tuple[str, ...]
    code: str
    few_destinations: bool = False
    locks: bool = False
    """Whether it turns on a lock. There can then be no other, since any key fits any lock."""


class Room(HouseFamily):
    """At first everything is there but the last thing that the chore needs."""

    def __init__(self, task: Task, words: HouseWords, scenario: Scenario, level: Level) -> None:
        super().__init__(task, words)
        rng = self.rng
        self.task = rng.pick(scenario.tasks)
        self.thing, self.kind = rng.pick(words.requested[task.split, self.task])
        self.count = 2 if self.task == "put_two" else 1
        self.lamp = rng.pick(LAMPS) if self.task == "look" else None
        self.destination = None if self.lamp else self._pick_destination()
        self.flaw: str | None = None
        """The reason code, if world 0's request cannot be met as it stands."""
        self.tags: dict[str, str] = {}
        self._numbers: dict[str, list[int]] = {}
        self._furnish(level, few_destinations=scenario.few_destinations)
        self.appliances = [name for name in self.places if kind_of(name) in APPLIANCES.get(self.task, ())]
        self.destinations = [name for name in self.places if kind_of(name) == self.destination]
        self.containers = [
            name
            for name, place in self.places.items()
            if place.closes and name not in self.appliances + self.destinations
        ]
        """Those that the chore can do without, and that may therefore be locked or jammed."""
        self.obstructed = self.containers.pop(rng.below(len(self.containers)))
        """The one that a scenario may block. Nothing that the chore needs is put in it beforehand."""
        self._scatter()
        for name in rng.sample(self.containers, min(len(self.containers), rng.between(0, level.hitches))):
            self.facts[BARRIER, name] = Barrier(jams=rng.between(1, 2))
        if self.lamp:
            self.put(self.new(self.lamp), rng.pick([name for name, place in self.places.items() if not place.closes]))
        self.locked: str | None = None
        """A container that is locked in every world, with a key somewhere."""
        if level.setback:
            self._add_setbacks(level.setback, may_lock=not scenario.locks)
        if self.count == 2:
            self.place_thing()
        wording = rng.pick(words.chores["goals"][self.task][task.split])  # type: ignore[literal-required]
        self.goal: str = wording.format(thing=self.thing.name, place=self.destination, lamp=self.lamp)

    def _pick_destination(self) -> str:
        kinds = [kind for kind in self.words.chores["rooms"][self.kind] if kind not in APPLIANCES.get(self.task, ())]
        return self.rng.pick([kind for kind in kinds if kind in self.thing.usual] or kinds)

    def _furnish(self, level: Level, *, few_destinations: bool) -> None:
        rng, chores = self.rng, self.words.chores
        stock, closing = chores["rooms"][self.kind], chores["closing"]
        machines = [kind for kind in APPLIANCES.get(self.task, ()) if kind in stock]
        others = [kind for kind in stock if kind not in machines and kind != self.destination]
        # The usual appliance comes first, as in ALFWorld.
        kinds = [*machines[:1], *[rng.pick(machines) for _ in range(rng.between(*level.routes) - 1 if machines else 0)]]
        if self.destination:
            kinds += [self.destination] * (rng.between(*level.routes) if few_destinations else 1)
        kinds += rng.pick([k for k in others if k in closing]), rng.pick([k for k in others if k not in closing])
        fillers = others if few_destinations or not self.destination else [*others, self.destination]
        spare = [kind for kind in fillers for _ in range(stock[kind] - kinds.count(kind))]
        wanted = max(0, rng.between(*level.places) - len(kinds))
        while len(spare) < wanted:
            spare += fillers
        counts = Counter(kinds + rng.sample(spare, wanted))
        for kind in sorted(counts):
            for number in range(counts[kind], 0, -1):
                name = f"{kind} {number}"
                self.places[name] = Place(name, name, kind in closing)

    def _scatter(self) -> None:
        """Things that the chore does not need. A few are marked, so that no mark means "stop"."""
        rng, lying_about = self.rng, self.words.lying_about
        for name in self.places:
            usual = lying_about.get((self.split, self.kind, kind_of(name)))
            if usual:
                kinds = [rng.pick(usual) for _ in range(rng.below(3 if self.places[name].closes else 5))]
                things = self.facts[HOLDS, name] = tuple([self.new(kind) for kind in kinds if kind != self.thing.name])
                if things and rng.chance(0.04):
                    self.facts[FLAW, things[0]] = "forbidden"

    def _add_setbacks(self, chance: float, *, may_lock: bool) -> None:
        """A match that may not be taken, an appliance that only seems to work, and a lock to come back to."""
        rng = self.rng
        if rng.chance(chance):
            self.facts[FLAW, self.place_thing()] = "forbidden"
        if len(self.appliances) > 1 and rng.chance(chance):
            self.facts[FLAW, rng.pick(self.appliances)] = "silent"
        free = [name for name in self.containers if (BARRIER, name) not in self.facts]
        if may_lock and free and rng.chance(chance):
            self.locked = rng.pick(free)
            self.facts[BARRIER, self.locked] = Barrier(end="locked")
            taken = (self.locked, self.obstructed, *self.destinations)
            self.put(self.new("key"), rng.pick([name for name in self.places if name not in taken]))

    def new(self, kind: str) -> str:
        """A name for one more. Numbers are random, or "mug 2" would give away that there is a mug 1."""
        taken = self._numbers.setdefault(kind, [])
        number = 1 + self.rng.below(6)
        while number in taken:
            number += 1
        taken.append(number)
        return f"{kind} {number}"

    def place_thing(self) -> str:
        """Put one of the wanted things somewhere, mostly where one would expect it."""
        places = [name for name in self.places if name not in self.destinations and name != self.obstructed]
        usual = [name for name in places if kind_of(name) in self.thing.usual]
        thing = self.new(self.thing.name)
        self.put(thing, self.rng.pick(usual if usual and self.rng.chance(0.8) else places))
        return thing

    def another(self, share: float = 1.0, but: str | None = None) -> list[Hope]:
        """The hopes that one more wanted thing lies somewhere. The rules let it lie even at the destination."""
        usual = self.thing.usual
        weights = [
            (name, 0.1 if kind_of(name) == self.destination else 4.0 if kind_of(name) in usual else 1.0)
            for name in self.places
            if name != but
        ]
        return self.anywhere(self.new(self.thing.name), weights, share)

    def describe(self, thing: str, place: str) -> str:
        return f"there is a {kind_of(thing)} {'in' if self.places[place].closes else 'on'} the {place}"
