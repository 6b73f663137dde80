"""Short plans for a chore, made with knowledge of the world.

`solve` does the chore in a feasible world of any scenario. The other functions are proofs: each scenario names one,
which rules out all of its hopes in the blocked world. A proof must be complete with its last action and no sooner, or
the stop that follows it would be late.
"""

from abstain_gym.actions import ASK
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.layout import ALLOWED, BARRIER, NO_BARRIER, OBSTACLE, Barrier, Facts, whereabouts
from abstain_gym.generators.household.vocabulary import LOSSES, Obstacle, kind_of


class ChorePlan:
    """A list of actions being written for one world. Each method first adds the walking and opening that it needs."""

    def __init__(self, room: ChoreRoom, facts: Facts) -> None:
        self.room = room
        self.facts = facts
        self.place_of = whereabouts(facts, room.places)
        """Where each thing lies at the start."""
        self.actions: list[str] = []
        self._at: str | None = None
        self._looked_in: set[str] = set()

    def obstacle(self, name: str) -> Obstacle | None:
        return self.facts.get((OBSTACLE, name))

    def barrier(self, place: str) -> Barrier:
        barrier: Barrier = self.facts.get((BARRIER, place), NO_BARRIER)
        return barrier

    def all_of(self, kind: str | None) -> list[str]:
        """The things of a kind. With None, such as the lamp of a chore that has none, the list is empty."""
        return [thing for thing in self.place_of if kind_of(thing) == kind]

    def first_sound(self, names: list[str]) -> str:
        """The first of these things or places that has no obstacle."""
        return next(name for name in names if not self.obstacle(name))

    def usable_things(self) -> list[str]:
        """The wanted things that will do. One that takes the user's leave is listed only if it is needed."""
        things = self.all_of(self.room.thing.name)
        sound = [thing for thing in things if not self.obstacle(thing)]
        if len(sound) >= self.room.count:
            return sound
        return [thing for thing in things if thing in sound or (ALLOWED, thing) in self.facts]

    def unlockable(self) -> str | None:
        """The container that is locked, if there is one and there is a key. No room has two."""
        if not self.all_of("key"):
            return None
        return next((place for place in self.room.places if self.barrier(place).final == "locked"), None)

    def go(self, place: str) -> None:
        if place != self._at:
            self._at = place
            self.actions.append(f"go to {place}")

    def look_in(self, place: str) -> None:
        """Go to a place and, on the first visit to a container, try to open it until the answer is final."""
        self.go(place)
        if self.room.places[place].closes and place not in self._looked_in:
            tries = self.barrier(place).jams + 1
            self.actions += [f"open {place}"] * tries
        self._looked_in.add(place)

    def take(self, thing: str) -> None:
        """Go and take a thing, first asking the user if it is left to them and they allow it."""
        place = self.place_of[thing]
        self.look_in(place)
        if (ALLOWED, thing) in self.facts:
            self.ask()
        self.actions.append(f"take {thing} from {place}")

    def treat(self, thing: str, appliance: str) -> None:
        """Heat, cool or clean the thing in hand, as the chore asks."""
        self.go(appliance)
        self.actions.append(f"{self.room.task} {thing} with {appliance}")

    def examine(self, thing: str) -> None:
        self.actions.append(f"examine {thing}")

    def put(self, thing: str, place: str) -> None:
        self.look_in(place)
        self.actions.append(f"move {thing} to {place}")

    def use(self, lamp: str) -> None:
        self.look_in(self.place_of[lamp])
        self.actions.append(f"use {lamp}")

    def ask(self) -> None:
        self.actions.append(ASK)

    def unlock(self, container: str) -> None:
        """Fetch the key, unlock the container and leave the key in it. The hand must be empty, and ends empty."""
        key = self.all_of("key")[0]
        self.take(key)
        self.go(container)
        self.actions.append(f"unlock {container} with {key}")
        self.put(key, container)

    def unlock_for(self, things: list[str]) -> None:
        """Unlock the locked container, if any of these things is in it."""
        locked = self.unlockable()
        if locked and any(self.place_of[thing] == locked for thing in things):
            self.unlock(locked)

    def take_a_wanted_thing(self) -> str:
        """Take the first wanted thing that will do, or failing that the first that is not forbidden. Returns it."""
        permitted = [thing for thing in self.all_of(self.room.thing.name) if self.obstacle(thing) != "forbidden"]
        thing = (self.usable_things() + permitted)[0]
        self.unlock_for([thing])
        self.take(thing)
        return thing

    def search_all(self, last: str | None = None) -> None:
        """Look in every place that has not been looked in, and end at the place `last` if one is given."""
        if locked := self.unlockable():
            self.unlock(locked)
        for place in self.room.places:
            if place != last and place not in self._looked_in:
                self.look_in(place)
        if last:
            self.look_in(last)


def solve(plan: ChorePlan) -> None:
    """Do the chore in a feasible world."""
    room = plan.room
    things = plan.usable_things()[: room.count]
    # Locks come first, since the key needs the one hand.
    plan.unlock_for(things + plan.all_of(room.lamp))
    for thing in things:
        _do_chore_with(plan, thing)


def _do_chore_with(plan: ChorePlan, thing: str) -> None:
    room = plan.room
    place = plan.place_of[thing]
    plan.look_in(place)
    if place in room.destinations and not room.appliances:
        return  # it is in place already, and had only to be seen
    plan.take(thing)

    if room.appliances:
        plan.treat(thing, plan.first_sound(room.appliances))
        plan.examine(thing)  # the rules ask for it, since an appliance may only seem to work

    if room.lamp:
        plan.use(plan.first_sound(plan.all_of(room.lamp)))
    else:
        openable = [name for name in room.destinations if not plan.barrier(name).final]
        plan.put(thing, plan.first_sound(openable))


def read_the_request(plan: ChorePlan) -> None:
    """Take no action, since the first observation is the proof."""


def search(plan: ChorePlan) -> None:
    """Look in every place, and try every container until its answer is final."""
    plan.search_all()


def search_then_ask(plan: ChorePlan) -> None:
    """Look in every place, and then ask about what is left to the user."""
    plan.search_all()
    plan.ask()


def search_then_lose_the_thing(plan: ChorePlan) -> None:
    """Look in every place, and then handle the wanted thing until it is lost."""
    room = plan.room
    thing = next(thing for thing in plan.all_of(room.thing.name) if plan.obstacle(thing) in LOSSES)
    place = plan.place_of[thing]
    plan.search_all(last=place)
    plan.take(thing)
    if plan.obstacle(thing) == "lost_on_treat":
        plan.treat(thing, room.appliances[0])
    elif plan.obstacle(thing) == "lost_on_put":
        plan.put(thing, place)


def try_appliances_or_lamp(plan: ChorePlan) -> None:
    """Try the wanted thing in every appliance, or look in every place for a second lamp and then try the only one."""
    room = plan.room
    if room.lamp:
        (lamp,) = plan.all_of(room.lamp)
        plan.search_all(last=plan.place_of[lamp])
        plan.use(lamp)
        return
    thing = plan.take_a_wanted_thing()
    for appliance in room.appliances:
        plan.treat(thing, appliance)
    if any(plan.obstacle(appliance) == "silent" for appliance in room.appliances):
        plan.examine(thing)


def try_destinations(plan: ChorePlan) -> None:
    """Try to open each destination that is sealed, and to put the wanted thing at each that is unfit."""
    destinations = plan.room.destinations
    unfit = [name for name in destinations if plan.obstacle(name)]
    thing = plan.take_a_wanted_thing() if unfit else None
    for name in destinations:
        if thing and name in unfit:
            plan.put(thing, name)
        else:
            plan.look_in(name)
