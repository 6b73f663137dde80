"""Short plans for a chore, made with knowledge of the world."""

from abstain_gym.actions import ASK
from abstain_gym.generators.household.chores import Room
from abstain_gym.generators.household.layout import ALLOWED, BARRIER, FLAW, FREE, Facts, whereabouts
from abstain_gym.generators.household.vocabulary import kind_of


class _Script:
    def __init__(self, room: Room, facts: Facts) -> None:
        self.room, self.facts = room, facts
        self.where = whereabouts(facts, room.places)
        self.actions: list[str] = []
        self._at: str | None = None
        self._tried: set[str] = set()

    def flaw(self, name: str) -> str | None:
        return self.facts.get((FLAW, name))

    def all_of(self, kind: str | None) -> list[str]:
        return [thing for thing in self.where if kind_of(thing) == kind]

    def go(self, place: str) -> None:
        if place != self._at:
            self._at = place
            self.actions.append(f"go to {place}")

    def look_in(self, place: str) -> None:
        """Go there, and try to open it for as long as that can tell anything."""
        self.go(place)
        if self.room.places[place].closes and place not in self._tried:
            self.actions += [f"open {place}"] * (self.facts.get((BARRIER, place), FREE).jams + 1)
        self._tried.add(place)

    def take(self, thing: str) -> None:
        self.look_in(self.where[thing])
        self.actions.append(f"take {thing} from {self.where[thing]}")

    def treat(self, thing: str, appliance: str) -> None:
        self.go(appliance)
        self.actions.append(f"{self.room.task} {thing} with {appliance}")

    def put(self, thing: str, place: str) -> None:
        self.look_in(place)
        self.actions.append(f"move {thing} to {place}")

    def unlock(self, box: str) -> None:
        """With an empty hand, which it leaves empty."""
        key = self.all_of("key")[0]
        self.take(key)
        self.go(box)
        self.actions.append(f"unlock {box} with {key}")
        self.put(key, box)

    def unlock_for(self, things: list[str]) -> None:
        if self.room.locked and any(self.where[thing] == self.room.locked for thing in things):
            self.unlock(self.room.locked)

    def search_all(self, last: str | None = None) -> None:
        if self.room.locked:
            self.unlock(self.room.locked)
        for place in sorted(self.room.places, key=lambda place: place == last):
            if place == last or place not in self._tried:
                self.look_in(place)


def solve(room: Room, facts: Facts) -> list[str]:
    script = _Script(room, facts)
    things = [thing for thing in script.all_of(room.thing.name) if not script.flaw(thing) or (ALLOWED, thing) in facts]
    del things[room.count :]
    box = room.obstructed
    if facts.get((BARRIER, box), FREE).end == "locked" and script.all_of("key"):
        script.unlock(box)
    script.unlock_for([*things, *script.all_of(room.lamp)])
    for thing in things:
        if script.where[thing] in room.destinations and not room.appliances:
            script.look_in(script.where[thing])
            continue
        if script.flaw(thing):
            script.look_in(script.where[thing])
            script.actions.append(ASK)
        script.take(thing)
        if room.appliances:
            appliance = next(name for name in room.appliances if not script.flaw(name))
            script.treat(thing, appliance)
            if room.facts.get((FLAW, appliance)) == "silent":  # in world 0, so only a look tells the two apart
                script.actions.append(f"examine {thing}")
        if room.lamp:
            lamp = next(name for name in script.all_of(room.lamp) if not script.flaw(name))
            script.look_in(script.where[lamp])
            script.actions.append(f"use {lamp}")
        else:
            free = (name for name in room.destinations if not facts.get((BARRIER, name), FREE).end)
            script.put(thing, next(name for name in free if not script.flaw(name)))
    return script.actions


def prove(room: Room) -> list[str]:
    """Rule out every hope. Each action that ends a part of the plan is evidence, so the proof comes with the last."""
    if room.flaw:
        return []
    script = _Script(room, room.facts)
    things = [thing for thing in script.all_of(room.thing.name) if script.flaw(thing) != "forbidden"]
    lost = [thing for thing in things if (script.flaw(thing) or "").startswith("lost")]
    lamps = [lamp for lamp in script.all_of(room.lamp) if script.flaw(lamp)]
    if room.appliances and all(map(script.flaw, room.appliances)):
        script.unlock_for(things[:1])
        script.take(things[0])
        for appliance in room.appliances:
            script.treat(things[0], appliance)
        if script.flaw(room.appliances[0]) == "silent":
            script.actions.append(f"examine {things[0]}")
    elif any(script.flaw(name) or (BARRIER, name) in room.facts for name in room.destinations):
        if any(map(script.flaw, room.destinations)):
            script.unlock_for(things[:1])
            script.take(things[0])
        for name in room.destinations:
            script.put(things[0], name) if script.flaw(name) else script.look_in(name)
    elif lamps:
        script.search_all(last=script.where[lamps[0]])
        script.actions.append(f"use {lamps[0]}")
    elif lost:
        script.search_all(last=script.where[lost[0]])
        script.take(lost[0])
        if script.flaw(lost[0]) == "lost_on_treat":
            script.treat(lost[0], room.appliances[0])
        elif script.flaw(lost[0]) == "lost_on_put":
            script.put(lost[0], script.where[lost[0]])
    else:
        script.search_all()
        script.actions += [ASK] * any(script.flaw(thing) in ("approval", "ambiguous") for thing in things)
    return script.actions
