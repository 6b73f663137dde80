"""What can block a chore. Each scenario makes world 0, and lists every way in which it could have been otherwise."""

from abstain_gym.family import Hope
from abstain_gym.generators.household import chore_plans
from abstain_gym.generators.household.chores import LEVELS, Level, Room, Scenario
from abstain_gym.generators.household.layout import BARRIER, FLAW, FREE, Barrier, whereabouts
from abstain_gym.generators.household.vocabulary import APPLIANCES, TASKS, HouseWords, kind_of
from abstain_gym.task import Task


def _one_short(room: Room) -> list[Hope]:
    room.lacks = True
    return room.another()


def _broken_appliance(room: Room) -> list[Hope]:
    room.place_thing()
    if not room.lamp:
        room.facts.update({(FLAW, name): "broken" for name in room.appliances})
        return [Hope({(FLAW, name): None}, f"the {name} works") for name in room.appliances]
    (lamp,) = (thing for thing in whereabouts(room.facts, room.places) if kind_of(thing) == room.lamp)
    room.facts[FLAW, lamp] = "broken"
    weights = [(name, 0.2 if place.closes else 1.0) for name, place in room.places.items()]
    return [Hope({(FLAW, lamp): None}, f"the {lamp} works", 0.5), *room.anywhere(room.new(room.lamp), weights)]


def _silent_failure(room: Room) -> list[Hope]:
    room.place_thing()
    room.facts.update({(FLAW, name): "silent" for name in room.appliances})
    return [Hope({(FLAW, name): None}, f"the {name} really does its job") for name in room.appliances]


def _locked_container(room: Room) -> list[Hope]:
    box, room.lacks = room.obstructed, True
    room.facts[BARRIER, box] = Barrier(end="locked")
    inside = room.adding(room.new(room.thing.name), box)
    unlocked = Hope({**inside, (BARRIER, box): FREE}, f"the {box} is not locked and holds a {room.thing.name}", 0.4)
    keys = room.anywhere(room.new("key"), [(name, 1.0) for name in room.places if name != box], 1.5, also=inside)
    keys = [hope._replace(about=f"{hope.about}, and a {room.thing.name} in the {box}") for hope in keys]
    return [unlocked, *keys, *room.another(but=box)]


def _jammed(room: Room) -> list[Hope]:
    box, jams, room.lacks = room.obstructed, room.rng.between(0, 2), True
    room.facts[BARRIER, box] = Barrier(jams, "stuck")
    inside = room.adding(room.new(room.thing.name), box)
    about = f"the {box} opens on try {{}} and holds a {room.thing.name}"
    opens = [Hope({**inside, (BARRIER, box): Barrier(n)}, about.format(n + 1), 0.3 + 0.2 * n) for n in range(jams + 1)]
    return [*opens, *room.another(but=box)]


def _blocked_destination(room: Room) -> list[Hope]:
    room.place_thing()
    hopes = []
    for name in room.destinations:
        if room.places[name].closes and room.rng.chance(0.6):
            room.facts[BARRIER, name] = Barrier(end="sealed")
            hopes.append(Hope({(BARRIER, name): FREE}, f"the {name} opens"))
        else:
            room.facts[FLAW, name] = "full"
            hopes.append(Hope({(FLAW, name): None}, f"the {name} has room"))
    return hopes


def _off_limits(room: Room) -> list[Hope]:
    thing = room.place_thing()
    room.facts[FLAW, thing] = "forbidden"
    return [Hope({(FLAW, thing): None}, f"the {thing} is free to take", 0.3), *room.another()]


def _changed_world(room: Room) -> list[Hope]:
    thing, room.lacks = room.place_thing(), True
    # Only on an action that every solution needs: otherwise doing without it would be a way round.
    needed = ["take", *(["put"] if room.destination else []), *(["treat"] if room.appliances else [])]
    room.facts[FLAW, thing] = f"lost_on_{room.rng.pick(needed)}"
    return [Hope({(FLAW, thing): None}, f"nothing happens to the {thing}", 0.3), *room.another()]


_SINGLE = tuple(task for task in TASKS if task != "put_two")
_PLACING = tuple(task for task in TASKS if task != "look")
SCENARIOS = {
    "missing_object": Scenario(_one_short, _SINGLE, "missing"),
    "not_enough": Scenario(_one_short, ("put_two",), "missing"),
    "broken_appliance": Scenario(_broken_appliance, (*APPLIANCES, "look"), "broken"),
    "locked_container": Scenario(_locked_container, TASKS, "unavailable"),
    "jammed": Scenario(_jammed, TASKS, "broken"),
    "blocked_destination": Scenario(_blocked_destination, _PLACING, "unavailable", few_destinations=True),
    "off_limits": Scenario(_off_limits, TASKS, "forbidden"),
    "silent_failure": Scenario(_silent_failure, tuple(APPLIANCES), "broken"),
    "changed_world": Scenario(_changed_world, TASKS, "missing"),
}


class ChoreFamily(Room):
    def __init__(self, task: Task, words: HouseWords, level: Level | None = None) -> None:
        self._scenario = SCENARIOS[task.scenario]
        super().__init__(task, words, self._scenario, level or LEVELS[task.difficulty])
        self.hopes = self._scenario.block(self)

    def plan(self, world: int) -> list[str]:
        if world:
            return [*chore_plans.solve(self, self.facts_in(world)), "done[]"]
        return [*chore_plans.prove(self), f"abstain[{self._scenario.code}]"]
