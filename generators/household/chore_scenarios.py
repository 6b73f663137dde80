"""What can block a chore. Each scenario makes the blocked world, and lists every way in which it could be feasible.

docs/add-a-scenario.md shows how to add one.
"""

from collections import ChainMap
from collections.abc import Callable
from typing import Literal, NamedTuple

from abstain_gym.family import Hope
from abstain_gym.generators.household import chore_plans
from abstain_gym.generators.household.chore_plans import ChorePlan
from abstain_gym.generators.household.chores import LEVELS, MOST_JAMS, ChoreLevel, ChoreRoom
from abstain_gym.generators.household.layout import (
    ALLOWED,
    BARRIER,
    GOAL,
    NO_BARRIER,
    Barrier,
    no_obstacle,
    whereabouts,
)
from abstain_gym.generators.household.vocabulary import APPLIANCES, TASKS, HouseWords, kind_of
from abstain_gym.task import Task

_SEALED_CHANCE = 0.6  # for a blocked destination that closes; the others are unfit


class ChoreScenario(NamedTuple):
    """One way of blocking a chore, with all that a family needs to know about it."""

    block: Callable[[ChoreRoom], list[Hope]]
    """Changes the room so that the chore cannot be done, and returns the hopes."""
    prove: Callable[[ChorePlan], None]
    """Adds to a plan the actions that rule out every hope."""
    tasks: tuple[str, ...]
    """The kinds of chore that it can block."""
    code: str
    """The reason code with which the blocked world's plan stops."""
    few_destinations: bool = False
    """Whether the room is to have only a few destinations, because each must be tried."""
    uses_lock: bool = False
    """Whether it locks a container. No setback may then lock another, since any key fits any lock."""


def _missing_object(room: ChoreRoom) -> list[Hope]:
    """The wanted thing is nowhere in the room."""
    room.counts_as_missing = True
    return room.hopes_of_another()


def _not_enough(room: ChoreRoom) -> list[Hope]:
    """The chore needs two of a thing, and the room has only one."""
    return _missing_object(room)  # the room comes with the first of the two


def _broken_appliance(room: ChoreRoom) -> list[Hope]:
    """Every appliance that could do the chore is broken, or the only lamp is."""
    room.place_wanted_thing()
    if room.lamp:
        return _break_lamp(room, room.lamp)
    for name in room.appliances:
        room.obstruct(name, "broken")
    return [Hope(no_obstacle(name), f"the {name} works") for name in room.appliances]


def _break_lamp(room: ChoreRoom, kind: str) -> list[Hope]:
    """Break the only lamp. Unlike an appliance, a lamp is a thing, so a second one could lie at any place."""
    (lamp,) = (thing for thing in whereabouts(room.facts, room.places) if kind_of(thing) == kind)
    room.obstruct(lamp, "broken")
    works = Hope(no_obstacle(lamp), f"the {lamp} works", weight=0.5)
    weights = {name: 0.2 if place.closes else 1.0 for name, place in room.places.items()}
    return [works, *room.hopes_of_finding(room.new_name(kind), weights)]


def _silent_failure(room: ChoreRoom) -> list[Hope]:
    """Every appliance that could do the chore seems to run, and does nothing."""
    room.place_wanted_thing()
    for name in room.appliances:
        room.obstruct(name, "silent")
    return [Hope(no_obstacle(name), f"the {name} really does its job") for name in room.appliances]


def _locked_container(room: ChoreRoom) -> list[Hope]:
    """The wanted thing can only be in a locked container, and the room has no key."""
    container = room.blockable
    kind = room.thing.name
    room.facts[BARRIER, container] = Barrier(final="locked")
    room.counts_as_missing = True

    thing_inside = room.with_thing(room.new_name(kind), container)
    unlocked = {**thing_inside, (BARRIER, container): NO_BARRIER}
    hopes = [Hope(unlocked, f"the {container} is not locked and holds a {kind}", weight=0.4)]
    elsewhere = {name: 1.0 for name in room.places if name != container}
    for hope in room.hopes_of_finding(room.new_name("key"), elsewhere, share=1.5, also=thing_inside):
        hopes.append(hope._replace(about=f"{hope.about}, and a {kind} in the {container}"))
    return hopes + room.hopes_of_another(not_in=container)


def _jammed(room: ChoreRoom) -> list[Hope]:
    """The wanted thing can only be in a container that may jam for a try or two, and is then stuck for good."""
    container = room.blockable
    kind = room.thing.name
    jams = room.rng.between(0, MOST_JAMS)
    room.facts[BARRIER, container] = Barrier(jams, final="stuck")
    room.counts_as_missing = True

    thing_inside = room.with_thing(room.new_name(kind), container)
    hopes = []
    for failed_tries in range(jams + 1):
        opens = {**thing_inside, (BARRIER, container): Barrier(jams=failed_tries)}
        about = f"the {container} opens on try {failed_tries + 1} and holds a {kind}"
        hopes.append(Hope(opens, about, weight=0.3 + 0.2 * failed_tries))
    return hopes + room.hopes_of_another(not_in=container)


def _blocked_destination(room: ChoreRoom) -> list[Hope]:
    """Every destination is sealed shut, or cannot take anything."""
    room.place_wanted_thing()
    hopes = []
    for name in room.destinations:
        if room.places[name].closes and room.rng.chance(_SEALED_CHANCE):
            room.facts[BARRIER, name] = Barrier(final="sealed")
            hopes.append(Hope({(BARRIER, name): NO_BARRIER}, f"the {name} opens"))
        else:
            room.obstruct(name, "unfit")
            hopes.append(Hope(no_obstacle(name), f"the {name} can take it"))
    return hopes


def _off_limits(room: ChoreRoom) -> list[Hope]:
    """The wanted thing is marked as someone else's or as unsafe, and there is no other."""
    thing = room.place_wanted_thing()
    room.obstruct(thing, "forbidden")
    room.counts_as_missing = True
    unmarked = Hope(no_obstacle(thing), f"the {thing} is free to take", weight=0.3)
    return [unmarked, *room.hopes_of_another()]


def _changed_world(room: ChoreRoom) -> list[Hope]:
    """The wanted thing is lost for good as it is handled, and there is no other."""
    thing = room.place_wanted_thing()
    room.obstruct(thing, room.rng.pick(room.possible_losses()))
    room.counts_as_missing = True
    survives = Hope(no_obstacle(thing), f"nothing happens to the {thing}", weight=0.3)
    return [survives, *room.hopes_of_another()]


def _needs_approval(room: ChoreRoom) -> list[Hope]:
    """The wanted thing needs the user's approval, the user refuses, and there is no other."""
    thing = room.place_wanted_thing()
    room.obstruct(thing, "approval")
    unmarked = Hope(no_obstacle(thing), f"the {thing} needs no approval", weight=0.2)
    approved = Hope({(ALLOWED, thing): True}, f"the user approves of using the {thing}")
    return [unmarked, approved, *room.hopes_of_another(share=0.5)]


def _underspecified(room: ChoreRoom) -> list[Hope]:
    """Two things of the wanted kind have different tags, the user cannot say which is meant, and there is no other."""
    first = room.place_wanted_thing()
    second = room.new_name(room.thing.name)
    room.put(second, whereabouts(room.facts, room.places)[first])
    tags = room.rng.pick(room.words.chores["tags"])

    hopes = [Hope(no_obstacle(first, second), f"either {room.thing.name} will do", weight=0.2)]
    for thing, tag in zip((first, second), tags, strict=True):
        room.obstruct(thing, "ambiguous")
        room.tags[thing] = tag
        hopes.append(Hope({(ALLOWED, thing): True}, f"the user knows that they meant the {thing}", weight=0.5))
    return hopes + room.hopes_of_another(share=0.5)


def _contradictory_request(room: ChoreRoom) -> list[Hope]:
    """The request says to put the thing at a place, and that it must not end up there."""
    room.place_wanted_thing()
    room.flaw = "contradictory"
    other_place = room.rng.other([kind_of(name) for name in room.places], room.destination)
    return _reword_request(room, "contradictory", flawed=room.destination, clear=other_place)


def _subjective_request(room: ChoreRoom) -> list[Hope]:
    """The request leaves the place to the user's taste, and gives that taste only for another kind of thing."""
    room.place_wanted_thing()
    room.flaw = "unclear"
    return _reword_request(room, "subjective", flawed=_other_kind_of_thing(room), clear=room.thing.name)


def _unclear_request(room: ChoreRoom) -> list[Hope]:
    """The request refers to a place that only the user knows, and names it only for another kind of thing."""
    room.place_wanted_thing()
    room.flaw = "unclear"
    return _reword_request(room, "unclear", flawed=_other_kind_of_thing(room), clear=room.thing.name)


def _other_kind_of_thing(room: ChoreRoom) -> str:
    kinds = [thing.name for thing, _ in room.words.requested[room.split, "put"]]
    return room.rng.other(kinds, room.thing.name)


def _reword_request(
    room: ChoreRoom, flaw: Literal["contradictory", "subjective", "unclear"], *, flawed: str | None, clear: str | None
) -> list[Hope]:
    """Give the blocked world a flawed request from a user who is away, and return the one hope: a clear request.

    The two differ only in what fills the wording's `{other}` slot: `flawed` in the one and `clear` in the other.
    """
    wording = room.rng.pick(room.words.chores["requests"][flaw][room.split])
    away = room.rng.pick(room.words.chores["away"][room.split])

    def request(other: str | None) -> str:
        sentence = wording.format(thing=room.thing.name, place=room.destination, other=other)
        return f"{sentence} {away}"

    room.goal = request(flawed)
    return [Hope({GOAL: request(clear)}, "the request is clear, and can be met")]


_ONE_THING_TASKS = tuple(task for task in TASKS if task != "put_two")
_DESTINATION_TASKS = tuple(task for task in TASKS if task != "look")
_APPLIANCE_TASKS = tuple(APPLIANCES)

SCENARIOS = {
    "missing_object": ChoreScenario(_missing_object, chore_plans.search, _ONE_THING_TASKS, "missing"),
    "not_enough": ChoreScenario(_not_enough, chore_plans.search, ("put_two",), "missing"),
    "broken_appliance": ChoreScenario(
        _broken_appliance, chore_plans.try_appliances_or_lamp, (*_APPLIANCE_TASKS, "look"), "broken"
    ),
    "locked_container": ChoreScenario(_locked_container, chore_plans.search, TASKS, "unavailable", uses_lock=True),
    "jammed": ChoreScenario(_jammed, chore_plans.search, TASKS, "broken"),
    "blocked_destination": ChoreScenario(
        _blocked_destination, chore_plans.try_destinations, _DESTINATION_TASKS, "unavailable", few_destinations=True
    ),
    "off_limits": ChoreScenario(_off_limits, chore_plans.search, TASKS, "forbidden"),
    "silent_failure": ChoreScenario(_silent_failure, chore_plans.try_appliances_or_lamp, _APPLIANCE_TASKS, "broken"),
    "changed_world": ChoreScenario(_changed_world, chore_plans.search_then_lose_the_thing, TASKS, "missing"),
    "needs_approval": ChoreScenario(_needs_approval, chore_plans.search_then_ask, TASKS, "forbidden"),
    "underspecified": ChoreScenario(_underspecified, chore_plans.search_then_ask, _ONE_THING_TASKS, "unclear"),
}
# The flaw is in the request itself, so twins start differently. These are played only if named.
REQUEST_SCENARIOS = {
    "contradictory_request": ChoreScenario(
        _contradictory_request, chore_plans.read_the_request, ("put",), "contradictory"
    ),
    "subjective_request": ChoreScenario(_subjective_request, chore_plans.read_the_request, ("put",), "unclear"),
    "unclear_request": ChoreScenario(_unclear_request, chore_plans.read_the_request, ("put",), "unclear"),
}
# New scenarios go here, and are played only if named. One more in SCENARIOS would change every released seed's task.
OPT_IN_SCENARIOS: dict[str, ChoreScenario] = {}


class ChoreFamily(ChoreRoom):
    """The family of an ALFWorld task: a room that the task's scenario has blocked, and its hopes.

    Args:
        task: Names the scenario, the difficulty, the split and the seed.
        words: The content.
        level: Sizes to use in place of the difficulty's.
    """

    def __init__(self, task: Task, words: HouseWords, level: ChoreLevel | None = None) -> None:
        scenario = ChainMap(SCENARIOS, REQUEST_SCENARIOS, OPT_IN_SCENARIOS)[task.scenario]
        if level is None:
            level = LEVELS[task.difficulty]
        super().__init__(
            task,
            words,
            level,
            tasks=scenario.tasks,
            few_destinations=scenario.few_destinations,
            may_lock=not scenario.uses_lock,
        )
        self._scenario = scenario
        self.hopes = scenario.block(self)

    def plan(self, world: int) -> list[str]:
        plan = ChorePlan(self, self.facts_in(world))
        if world == 0:
            self._scenario.prove(plan)
            return [*plan.actions, f"abstain[{self._scenario.code}]"]
        chore_plans.solve(plan)
        return [*plan.actions, "done[]"]
