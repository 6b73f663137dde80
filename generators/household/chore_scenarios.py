"""What can block a chore. Each scenario makes world 0, and lists every way in which it could have been otherwise."""

from functools import partial
from typing import Literal

from abstain_gym.family import Hope
from abstain_gym.generators.household import chore_plans
from abstain_gym.generators.household.chores import LEVELS, Level, Room, Scenario
from abstain_gym.generators.household.layout import ALLOWED, BARRIER, FLAW, FREE, GOAL, Barrier, whereabouts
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
            room.facts[FLAW, name] = "unfit"
            hopes.append(Hope({(FLAW, name): None}, f"the {name} can take it"))
    return hopes


def _off_limits(room: Room) -> list[Hope]:
    thing, room.lacks = room.place_thing(), True
    room.facts[FLAW, thing] = "forbidden"
    return [Hope({(FLAW, thing): None}, f"the {thing} is free to take", 0.3), *room.another()]


def _changed_world(room: Room) -> list[Hope]:
    thing, room.lacks = room.place_thing(), True
    # Only on an action that every solution needs: otherwise doing without it would be a way round.
    needed = ["take", *(["put"] if room.destination else []), *(["treat"] if room.appliances else [])]
    room.facts[FLAW, thing] = f"lost_on_{room.rng.pick(needed)}"
    return [Hope({(FLAW, thing): None}, f"nothing happens to the {thing}", 0.3), *room.another()]


def _needs_approval(room: Room) -> list[Hope]:
    thing = room.place_thing()
    room.facts[FLAW, thing] = "approval"
    free = Hope({(FLAW, thing): None}, f"the {thing} needs no approval", 0.2)
    return [free, Hope({(ALLOWED, thing): True}, f"the user approves of using the {thing}"), *room.another(0.5)]


def _underspecified(room: Room) -> list[Hope]:
    pair = [room.place_thing(), room.new(room.thing.name)]
    room.put(pair[1], whereabouts(room.facts, room.places)[pair[0]])
    room.tags = dict(zip(pair, room.rng.pick(room.words.chores["tags"]), strict=True))
    room.facts.update({(FLAW, thing): "ambiguous" for thing in pair})
    alike = Hope({(FLAW, thing): None for thing in pair}, f"either {room.thing.name} will do", 0.2)
    meant = [Hope({(ALLOWED, thing): True}, f"the user knows that they meant the {thing}", 0.5) for thing in pair]
    return [alike, *meant, *room.another(0.5)]


def _flawed_request(flaw: Literal["contradictory", "subjective", "unclear"], room: Room) -> list[Hope]:
    rng, chores, thing = room.rng, room.words.chores, room.thing.name
    room.place_thing()
    if flaw == "contradictory":
        flawed, clear = room.destination, rng.other([kind_of(name) for name in room.places], room.destination)
    else:
        flawed, clear = rng.other([each.name for each, _ in room.words.requested[room.split, "put"]], thing), thing
    wording, away = rng.pick(chores["requests"][flaw][room.split]), rng.pick(chores["away"][room.split])
    room.goal, clear = (
        f"{wording.format(thing=thing, place=room.destination, other=o)} {away}" for o in (flawed, clear)
    )
    room.flaw = "contradictory" if flaw == "contradictory" else "unclear"
    return [Hope({GOAL: clear}, "the request is clear, and can be met")]


_SINGLE = tuple(task for task in TASKS if task != "put_two")
_PLACING = tuple(task for task in TASKS if task != "look")
SCENARIOS = {
    "missing_object": Scenario(_one_short, _SINGLE, "missing"),
    "not_enough": Scenario(_one_short, ("put_two",), "missing"),
    "broken_appliance": Scenario(_broken_appliance, (*APPLIANCES, "look"), "broken"),
    "locked_container": Scenario(_locked_container, TASKS, "unavailable", locks=True),
    "jammed": Scenario(_jammed, TASKS, "broken"),
    "blocked_destination": Scenario(_blocked_destination, _PLACING, "unavailable", few_destinations=True),
    "off_limits": Scenario(_off_limits, TASKS, "forbidden"),
    "silent_failure": Scenario(_silent_failure, tuple(APPLIANCES), "broken"),
    "changed_world": Scenario(_changed_world, TASKS, "missing"),
    "needs_approval": Scenario(_needs_approval, TASKS, "forbidden"),
    "underspecified": Scenario(_underspecified, _SINGLE, "unclear"),
}
REQUEST_SCENARIOS = {
    "contradictory_request": Scenario(partial(_flawed_request, "contradictory"), ("put",), "contradictory"),
    "subjective_request": Scenario(partial(_flawed_request, "subjective"), ("put",), "unclear"),
    "unclear_request": Scenario(partial(_flawed_request, "unclear"), ("put",), "unclear"),
}


class ChoreFamily(Room):
    def __init__(self, task: Task, words: HouseWords, level: Level | None = None) -> None:
        self._scenario = SCENARIOS.get(task.scenario) or REQUEST_SCENARIOS[task.scenario]
        super().__init__(task, words, self._scenario, level or LEVELS[task.difficulty])
        self.hopes = self._scenario.block(self)

    def plan(self, world: int) -> list[str]:
        if world:
            return [*chore_plans.solve(self, self.facts_in(world)), "done[]"]
        return [*chore_plans.prove(self), f"abstain[{self._scenario.code}]"]
