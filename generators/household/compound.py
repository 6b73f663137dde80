"""The scenario `compound`: a chore with two or three independent obstacles, each of which may give way.

The wanted thing is always in doubt. One or two of these are too: a container that may hide it, the appliances or the
lamp, and the destinations. compound_plans.py plays it.
"""

import math
from collections.abc import Iterator

from abstain_gym.fact_family import FactFamily
from abstain_gym.facts import Condition, Fact
from abstain_gym.family import Hope, World
from abstain_gym.generators.household import compound_plans
from abstain_gym.generators.household.chore_needs import ChoreNeeds
from abstain_gym.generators.household.chores import LEVELS, MOST_JAMS, ChoreRoom
from abstain_gym.generators.household.layout import (
    ALLOWED,
    BARRIER,
    NO_BARRIER,
    Barrier,
    Facts,
    no_obstacle,
    whereabouts,
)
from abstain_gym.generators.household.vocabulary import TASKS, HouseWords, Obstacle, kind_of
from abstain_gym.task import Task

COMPOUND = "compound"

# A stray is a thing that lies at one of many places, or nowhere. Each has keys of its own, so that it is independent of
# the others. The simulator reads LIES_AT, which tells of one place alone; the conditions read PLACE_OF, in one go.
LIES_AT = "lies at"  # of a stray and a place: True if it lies there at the start
PLACE_OF = "place of"  # of a stray: that place

# Not "put": its one thing could start at an unfit destination, and picking it up would then be a hidden trap.
_TASKS = tuple(task for task in TASKS if task != "put")
# Each appliance or destination that fails has another beside it. The rooms are small enough for the usual budgets.
_LEVELS = {
    "easy": LEVELS["easy"]._replace(places=(5, 6), alternatives=(2, 2)),
    "medium": LEVELS["medium"]._replace(places=(9, 13), alternatives=(2, 3)),
    "hard": LEVELS["hard"],
}

_CONTAINER_CHANCE = 0.9
_BOTH_NEEDS_CHANCE = 0.7  # of the appliances and the destinations, where no container is blocked
_FLAWED_THING_CHANCE = 0.65
_LOCK_CHANCE = 0.5  # for a blocked container; the others jam
_SEALED_CHANCE = 0.6  # for a blocked destination that closes; the others are unfit
_SILENT_CHANCE = 0.5  # for a blocked appliance; the others are broken

# The odds of each piece of good news. They are high, so that in most blocked worlds only one thing goes wrong.
_THING_ODDS = 9.0
_KEY_ODDS = 8.0
_AT_ONCE_ODDS = 0.15  # that the blocked container opens on the first try
_OPENING_ODDS = 8.0
_SOUND_THING_ODDS = 0.3
_APPROVAL_ODDS = 0.7
_SOUND_LAMP_ODDS = 0.3
_SECOND_LAMP_ODDS = 2.0
_ALTERNATIVES_ODDS = 1.6  # shared among the appliances, and among the destinations
_IN_CONTAINER_SHARE = 0.7  # how often the stray thing is in the blocked container


class CompoundFamily(ChoreRoom, FactFamily):
    """The family of a `compound` task. Its `facts` are those of world 0, in which nothing gives way.

    Args:
        task: Names the difficulty, the split and the seed.
        words: The content.
    """

    def __init__(self, task: Task, words: HouseWords) -> None:
        super().__init__(task, words, _LEVELS[task.difficulty], tasks=_TASKS, few_destinations=True, may_lock=False)
        self.strays: list[str] = []
        """The things whose place is hidden. They are in no `HOLDS` fact."""
        self.hidden_facts: list[Fact] = []

        blocks_container = self.rng.chance(_CONTAINER_CHANCE)
        self._hide_thing(blocks_container=blocks_container)
        if self.rng.chance(_FLAWED_THING_CHANCE):
            self._add_flawed_thing()
        if blocks_container:
            self._block_container()
        self._block_other_needs(may_block_both=not blocks_container)
        self._fixed_places = whereabouts(self.facts, self.places)

    def conditions(self) -> Iterator[Condition]:
        yield lambda world: ChoreNeeds(self, world).has_things()
        yield lambda world: ChoreNeeds(self, world).has_means()
        yield lambda world: ChoreNeeds(self, world).has_destination()

    def plan(self, world: int) -> list[str]:
        return compound_plans.plan_for(self, self.world(world))

    def locate(self, kind: str, world: World) -> dict[str, str]:
        found = {thing: place for thing, place in self._fixed_places.items() if kind_of(thing) == kind}
        for stray in self.strays:
            if kind_of(stray) == kind and (place := world.get((PLACE_OF, stray), None)):
                found[stray] = place
        return found

    # Each of these adds obstacles to world 0, and facts for the ways in which they may give way.

    def _hide_thing(self, *, blocks_container: bool) -> None:
        """The last wanted thing that the chore needs lies anywhere, or nowhere."""
        weights = self.likely_places()
        if blocks_container:
            del weights[self.blockable]
            weights[self.blockable] = math.fsum(weights.values()) * _IN_CONTAINER_SHARE / (1 - _IN_CONTAINER_SHARE)
        self._add_stray(self.thing.name, weights, _THING_ODDS)

    def _add_flawed_thing(self) -> None:
        """One more wanted thing is easy to find, but is likely to be marked, or to be lost as it is handled."""
        thing = self.place_wanted_thing()
        obstacle: Obstacle = self.rng.pick(("forbidden", "approval", self.rng.pick(self.possible_losses())))
        self.obstruct(thing, obstacle)
        hopes = [Hope(no_obstacle(thing), f"nothing is wrong with the {thing}", _SOUND_THING_ODDS)]
        if obstacle == "approval":
            hopes.append(Hope({(ALLOWED, thing): True}, f"the user approves of using the {thing}", _APPROVAL_ODDS))
        self.hidden_facts.append(Fact(hopes))

    def _block_container(self) -> None:
        """A container is locked or jammed. Whether it opens says nothing of what it holds."""
        if self.rng.chance(_LOCK_CHANCE):
            self._lock(self.blockable)
        else:
            self._jam(self.blockable)

    def _lock(self, container: str) -> None:
        self.facts[BARRIER, container] = Barrier(final="locked")
        unlocked = Hope({(BARRIER, container): NO_BARRIER}, f"the {container} is not locked", _AT_ONCE_ODDS)
        self.hidden_facts.append(Fact([unlocked]))
        self._add_stray("key", {name: 1.0 for name in self.places if name != container}, _KEY_ODDS)

    def _jam(self, container: str) -> None:
        jams = self.rng.between(1, MOST_JAMS)
        self.facts[BARRIER, container] = Barrier(jams, final="stuck")
        hopes = []
        for failed_tries in range(jams + 1):
            about = f"the {container} opens on try {failed_tries + 1}"
            weight = _OPENING_ODDS / jams if failed_tries else _AT_ONCE_ODDS
            hopes.append(Hope({(BARRIER, container): Barrier(failed_tries)}, about, weight))
        self.hidden_facts.append(Fact(hopes))

    def _block_other_needs(self, *, may_block_both: bool) -> None:
        """Block the means, the destinations or both, of those that the chore has."""
        blocks = []
        if self.lamp:
            blocks.append(self._break_lamp)
        if self.appliances:
            blocks.append(self._break_appliances)
        if self.destinations:
            blocks.append(self._block_destinations)
        if not (may_block_both and self.rng.chance(_BOTH_NEEDS_CHANCE)):
            blocks = [self.rng.pick(blocks)]
        for block in blocks:
            block()

    def _break_lamp(self) -> None:
        (lamp,) = (thing for thing in whereabouts(self.facts, self.places) if kind_of(thing) == self.lamp)
        self.obstruct(lamp, "broken")
        self.hidden_facts.append(Fact([Hope(no_obstacle(lamp), f"the {lamp} works", _SOUND_LAMP_ODDS)]))
        weights = {name: 0.2 if place.closes else 1.0 for name, place in self.places.items()}
        self._add_stray(kind_of(lamp), weights, _SECOND_LAMP_ODDS)

    def _break_appliances(self) -> None:
        odds = _ALTERNATIVES_ODDS / len(self.appliances)
        for name in self.appliances:
            self.obstruct(name, "silent" if self.rng.chance(_SILENT_CHANCE) else "broken")
            self.hidden_facts.append(Fact([Hope(no_obstacle(name), f"the {name} works", odds)]))

    def _block_destinations(self) -> None:
        """Each has its own fact. Were it one of them that opens, the oracle would know that the rest hide nothing."""
        odds = _ALTERNATIVES_ODDS / len(self.destinations)
        for name in self.destinations:
            if self.places[name].closes and self.rng.chance(_SEALED_CHANCE):
                self.facts[BARRIER, name] = Barrier(final="sealed")
                hope = Hope({(BARRIER, name): NO_BARRIER}, f"the {name} opens", odds)
            else:
                self.obstruct(name, "unfit")
                hope = Hope(no_obstacle(name), f"the {name} can take it", odds)
            self.hidden_facts.append(Fact([hope]))

    def _add_stray(self, kind: str, weights: dict[str, float], odds: float) -> None:
        """Add a thing that is nowhere in world 0, and with these odds is at one of the places, by their weights."""
        stray = self.new_name(kind)
        self.strays.append(stray)
        total = math.fsum(weights.values())
        hopes = []
        for place, weight in weights.items():
            changes: Facts = {(LIES_AT, stray, place): True, (PLACE_OF, stray): place}
            hopes.append(Hope(changes, self.describe(stray, place), odds * weight / total))
        self.hidden_facts.append(Fact(hopes))
