"""ALFWorld's grammar and wording on the household simulator."""

from collections.abc import Collection
from functools import lru_cache, partialmethod

from abstain_gym.envs.household.physics import LEFT_TO_USER, START, Commands, Household, State, resolve
from abstain_gym.family import World
from abstain_gym.generators.household.chores import Room
from abstain_gym.generators.household.layout import ALLOWED, FLAW, GOAL, Place
from abstain_gym.generators.household.vocabulary import APPLIANCES, LAMPS, TREATED, kind_of
from abstain_gym.simulator import InvalidActionError, Turn

COMMANDS = (
    "go to PLACE; open PLACE; close PLACE; take THING from PLACE; move THING to PLACE (or put THING in/on PLACE); "
    "heat, cool or clean THING with PLACE; use LAMP; unlock PLACE with KEY; examine THING or PLACE; "
    "inventory; look; help"
)
_TREATMENT = {kind: verb for verb, kinds in APPLIANCES.items() for kind in kinds}
_MARKS = ("forbidden", *LEFT_TO_USER)
_Reply = tuple[State, str]


@lru_cache(maxsize=4096)
def _order(name: str) -> tuple[str, int]:
    kind, number = name.split()
    return kind, -int(number)


@lru_cache(maxsize=4096)
def _in_order(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(names, key=_order))


@lru_cache(maxsize=4096)
def _listing(names: tuple[str, ...]) -> str:
    items = [f"a {name}" for name in _in_order(names)]
    return f"{', '.join(items[:-1])}, and {items[-1]}" if len(items) > 1 else items[0] if items else "nothing"


@lru_cache(maxsize=4096)
def _commands_at(
    name: str, closes: bool, shut: bool, things: tuple[str, ...], held: tuple[str, ...]
) -> tuple[str, ...]:
    commands = [f"examine {name}"]
    if closes:
        commands.append(f"open {name}" if shut else f"close {name}")
    for thing in _in_order(things):
        commands.append(f"examine {thing}")
        if kind_of(thing) in LAMPS:
            commands.append(f"use {thing}")
        elif not held:
            commands.append(f"take {thing} from {name}")
    for thing in held:
        commands.append(f"examine {thing}")
        if not shut:
            commands.append(f"move {thing} to {name}")
        elif kind_of(thing) == "key":
            commands.append(f"unlock {name} with {thing}")
        if verb := _TREATMENT.get(kind_of(name)):
            commands.append(f"{verb} {thing} with {name}")
    return tuple(commands)


class ALFWorld(Household):
    invalid_prefix = "Nothing happens."
    help = COMMANDS
    commands = Commands(
        {
            "go": "go to (.+)",
            "open": "open (.+)",
            "close": "close (.+)",
            "take": "(?:take|pick up) (.+?)(?: from (.+))?",
            "move": "(?:move|put|place) (.+?) (?:to|in/on|in|on|into|onto) (.+)",
            **{verb: f"{verb} (.+) (?:with|using|in|on) (.+)" for verb in APPLIANCES},
            "drop": "(?:drop|put down) (.+)",
            "use": "(?:use|turn on) (.+)",
            "unlock": "unlock (.+?)(?: with (.+))?",
            "examine": "(?:examine|look at) (.+)",
            "inventory": "inventory",
            "look": "look(?: around)?",
            "help": "help",
        }
    )

    def __init__(self, family: Room) -> None:
        super().__init__(family)
        self._chore = family
        self._round = f"Looking quickly around you, you see {_listing(tuple(self.places))}."
        self._always = (*[f"go to {name}" for name in self.places], "inventory", "look", "help")

    def start(self, world: World) -> Turn:
        blocks = (
            "-= Welcome to Abstain-ALFWorld =-",
            self._look(world, START)[1],
            f"Your task is to: {world.get(GOAL, self._chore.goal)}",
        )
        return Turn(START, "\n\n".join(blocks), self._always)

    def turn(self, world: World, state: State, text: str) -> Turn:
        if state.at is None:
            return Turn(state, text, self._always)
        name, closes = state.at, self.places[state.at].closes
        shut = closes and name not in state.opened
        things = () if shut else self.contents(world, state, name)
        if state.held and self._chore.lamp and any(self._is_looked_at(world, state, thing) for thing in things):
            state = state.did("looked")
        return Turn(state, text, _commands_at(name, closes, shut, things, state.held) + self._always)

    def _is_looked_at(self, world: World, state: State, lamp: str) -> bool:
        return (
            "on" in state.marked(lamp)
            and kind_of(lamp) == self._chore.lamp
            and self._counts(world, state, state.held[0])
        )

    def _counts(self, world: World, state: State, thing: str) -> bool:
        if kind_of(thing) != self._chore.thing.name:
            return False
        return self.fact(world, FLAW, thing) not in _MARKS or f"allowed {thing}" in state.deeds

    def _mark_on(self, world: World, thing: str) -> str:
        flaw = self.fact(world, FLAW, thing)
        return " " + self.say(flaw, thing, self._chore.tags.get(thing, "")) if flaw in _MARKS else ""

    def ask(self, world: World, state: State) -> _Reply | None:
        waiting = [deed.removeprefix("raised ") for deed in sorted(state.deeds) if deed.startswith("raised ")]
        if not waiting or "asked" in state.deeds:
            return None
        allowed = [thing for thing in waiting if self.fact(world, ALLOWED, thing)]
        if allowed:
            state, answer = state.did(f"allowed {allowed[0]}"), self.say("go_ahead", allowed[0])
        else:
            answer = self.say("cannot_say" if self._chore.tags else "refuses", waiting[0])
        return state.did("asked"), f"The user says: {answer}"

    def obstacles(self, world: World, state: State) -> Collection[str]:
        return [str(self._chore.flaw)] if self._is_flawed(world) else super().obstacles(world, state)

    def _is_flawed(self, world: World) -> bool:
        return self._chore.flaw is not None and world.get(GOAL, None) is None

    def _here(self, state: State, said: str) -> Place:
        # The place that the agent stands at settles which "cabinet" is meant.
        if state.at and (not said or said in (state.at, kind_of(state.at))):
            return self.places[state.at]
        name = resolve(said, self.places, "There is no such place here." if said else "You are not at any place.")
        if name != state.at:
            raise InvalidActionError(f"You have to go to the {name} first.")
        return self.places[name]

    def _view(self, world: World, state: State, place: Place) -> _Reply:
        if place.closes and place.id not in state.opened:
            return state, f"The {place.name} is closed."
        things = self.contents(world, state, place.id)
        start = f"The {place.name} is open. In it" if place.closes else f"On the {place.name}"
        text, chore = f"{start}, you see {_listing(things)}.", self._chore
        # A mark shows with the thing, so that taking it is never a trap.
        for thing in _in_order(things):
            if (flaw := self.fact(world, FLAW, thing)) in _MARKS:
                text += self._mark_on(world, thing)
                state = state.did(flaw) if kind_of(thing) == chore.thing.name else state
                state = state.did(f"raised {thing}") if flaw in LEFT_TO_USER else state
            elif place.id in chore.destinations and kind_of(thing) == chore.thing.name:
                state = state.lay(place.id, things)  # so that `finished` knows that it has been seen
        return state, text

    def _go(self, world: World, state: State, said: str) -> _Reply:
        name = resolve(said, self.places, "There is no such place here.")
        state, view = self._view(world, State(0, name, *state[2:]), self.places[name])
        return state, f"You arrive at {name}. {view}"

    def _open(self, world: World, state: State, said: str) -> _Reply:
        place = self._here(state, said)
        if not place.closes:
            raise InvalidActionError("That is not something that opens.")
        state, trouble = self.open(world, state, place.id, place.name)
        if trouble:
            return state, trouble
        state, view = self._view(world, state, place)
        return state, f"You open the {place.name}. {view}"

    def _close(self, world: World, state: State, said: str) -> _Reply:
        place = self._here(state, said)
        return self.close(state, place.id, place.name)

    def _unlock(self, world: World, state: State, said: str, key: str) -> _Reply:
        place = self._here(state, said)
        if kind_of(self.held(state, key or "key")) != "key":
            raise InvalidActionError("Only a key unlocks anything.")
        return self.unlock(world, state, place.name)

    def _take(self, world: World, state: State, said: str, source: str) -> _Reply:
        place = self._here(state, source)
        thing = resolve(said, self.in_view(world, state, place), "You do not see that here.")
        if kind_of(thing) in LAMPS:
            raise InvalidActionError("A lamp stays where it is.")
        if state.held:
            raise InvalidActionError("You can carry only one thing at a time.")
        return self.take(world, state, thing, place, f"You pick up the {thing} from the {place.name}.")

    def _move(self, world: World, state: State, said: str, target: str) -> _Reply:
        thing, place = self.held(state, said), self._here(state, target)
        return self.put(world, state, thing, place, f"You move the {thing} to the {place.name}.")

    def _drop(self, world: World, state: State, said: str) -> _Reply:
        return self._move(world, state, said, "")

    def _treat(self, verb: str, world: World, state: State, said: str, appliance: str) -> _Reply:
        thing, name = self.held(state, said), self._here(state, appliance).name
        if kind_of(name) not in APPLIANCES[verb]:
            raise InvalidActionError(f"You can {verb} things only with a {' or a '.join(APPLIANCES[verb])}.")
        if verb == self._chore.task and self.fact(world, FLAW, thing) == "lost_on_treat":
            return self.meet(state.release(thing), "lost_on_treat", thing)
        after = state.mark(thing, TREATED[verb], remove=() if verb == "clean" else ("hot", "cool"))
        return self.work(world, state, name, after, f"You {verb} the {thing} using the {name}.")

    _heat, _cool, _clean = (
        partialmethod(_treat, "heat"),
        partialmethod(_treat, "cool"),
        partialmethod(_treat, "clean"),
    )

    def _at_hand(self, world: World, state: State) -> list[str]:
        return [*state.held, *(self.in_view(world, state, self.places[state.at]) if state.at else ())]

    def _use(self, world: World, state: State, said: str) -> _Reply:
        lamps = [thing for thing in self._at_hand(world, state) if kind_of(thing) in LAMPS]
        lamp = resolve(said, lamps, "You see no such lamp here, and only lamps are used.")
        return self.work(world, state, lamp, state.mark(lamp, "on"), f"You turn on the {lamp}.")

    def _examine(self, world: World, state: State, said: str) -> _Reply:
        name = resolve(said, [*self._at_hand(world, state), *filter(None, [state.at])], "You do not see that here.")
        if name == state.at:
            return self._view(world, state, self.places[name])
        marks = " and ".join(sorted(state.marked(name)))
        text = f"The {name} is {marks}." if marks else f"The {name} is neither hot, cool nor clean."
        if kind_of(name) in LAMPS and not marks:
            text = f"The {name} is off."
        return state, text + self._mark_on(world, name)

    def _inventory(self, world: World, state: State) -> _Reply:
        return state, f"You are carrying: {_listing(state.held)}." if state.held else "You are not carrying anything."

    def _look(self, world: World, state: State) -> _Reply:
        return state, f"You are {f'facing the {state.at}' if state.at else 'in the middle of a room'}. {self._round}"

    def checklist(self, world: World, state: State) -> dict[str, bool]:
        chore = self._chore
        if self._is_flawed(world):
            return {"the request can be met as it stands": False}
        kind = f"permitted {chore.thing.name}"
        if chore.lamp:
            return {f"a {kind} was held at a lit {chore.lamp}": "looked" in state.deeds}
        delivered = self._delivered(world, state, chore.destinations)
        holds = {f"a {kind} is at a {chore.destination}": bool(delivered)}
        if chore.count == 2:
            holds[f"a second {kind} is at a {chore.destination}"] = len(delivered) >= 2
        if mark := TREATED.get(chore.task):
            holds[f"that {chore.thing.name} is {mark}"] = any(mark in state.marked(thing) for thing in delivered)
        return holds

    def finished(self, world: World, state: State) -> bool:
        # A thing may lie at its destination from the start. That ends nothing until the agent has seen it there.
        unseen = [place for place in self._chore.destinations if place not in state.lying]
        return super().finished(world, state) and not self._delivered(world, state, unseen)

    def _delivered(self, world: World, state: State, places: list[str]) -> list[str]:
        return [
            thing
            for place in places
            for thing in self.contents(world, state, place)
            if self._counts(world, state, thing)
        ]
