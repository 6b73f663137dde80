"""ALFWorld's grammar on the household simulator."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from abstain_gym.envs.household import events
from abstain_gym.envs.household.events import Event
from abstain_gym.envs.household.narration import ALFWorldNarrator
from abstain_gym.envs.household.physics import Commands, Effect, Household, resolve
from abstain_gym.envs.household.state import Checks, HouseholdState, UserQuestion
from abstain_gym.family import World
from abstain_gym.generators.household.chore_needs import ChoreNeeds
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.layout import ALLOWED, GOAL, OBSTACLE, Place
from abstain_gym.generators.household.vocabulary import APPLIANCES, LAMPS, LEFT_TO_USER, TREATED, Obstacle, kind_of
from abstain_gym.simulator import InvalidActionError

COMMANDS = (
    "go to PLACE; open PLACE; close PLACE; take THING from PLACE; move THING to PLACE (or put THING in/on PLACE); "
    "heat, cool or clean THING with PLACE; use LAMP; unlock PLACE with KEY; examine THING or PLACE; "
    "inventory; look; help"
)
_VERB_OF_APPLIANCE = {kind: verb for verb, kinds in APPLIANCES.items() for kind in kinds}
_MARKS = ("forbidden", *LEFT_TO_USER)
"""The obstacles that show on a thing, as a label or a tag, whenever it is in view."""

# The three functions below are cached, since the same lists recur at nearly every step.


@lru_cache(maxsize=4096)
def _sort_key(name: str) -> tuple[str, int]:
    kind, number = name.split()
    return kind, -int(number)


@lru_cache(maxsize=4096)
def _in_order(names: tuple[str, ...]) -> tuple[str, ...]:
    """The names in ALFWorld's order: by kind, and the highest number first."""
    return tuple(sorted(names, key=_sort_key))


@lru_cache(maxsize=4096)
def _commands_at(
    place: str, closes: bool, shut: bool, in_view: tuple[str, ...], held: tuple[str, ...]
) -> tuple[str, ...]:
    """The admissible commands that come with standing at a place."""
    commands = [f"examine {place}"]
    if closes:
        commands.append(f"open {place}" if shut else f"close {place}")
    for thing in _in_order(in_view):
        commands.append(f"examine {thing}")
        if kind_of(thing) in LAMPS:
            commands.append(f"use {thing}")
        elif not held:
            commands.append(f"take {thing} from {place}")
    for thing in held:
        commands.append(f"examine {thing}")
        if not shut:
            commands.append(f"move {thing} to {place}")
        elif kind_of(thing) == "key":
            commands.append(f"unlock {place} with {thing}")
        if verb := _VERB_OF_APPLIANCE.get(kind_of(place)):
            commands.append(f"{verb} {thing} with {place}")
    return tuple(commands)


class ALFWorld(Household):
    """The simulator of a chore in one room. The agent stands at one place, and carries one thing at a time."""

    invalid_prefix = "Nothing happens."
    help = COMMANDS
    commands = Commands(
        {
            "go": "go to (.+)",
            "open": "open (.+)",
            "close": "close (.+)",
            "take": "(?:take|pick up) (.+?)(?: from (.+))?",
            "move": "(?:move|put|place) (.+?) (?:to|in/on|in|on|into|onto) (.+)",
            "treat": f"({'|'.join(APPLIANCES)}) (.+) (?:with|using|in|on) (.+)",
            "drop": "(?:drop|put down) (.+)",
            "use": "(?:use|turn on) (.+)",
            "unlock": "unlock (.+?)(?: with (.+))?",
            "examine": "(?:examine|look at) (.+)",
            "inventory": "inventory",
            "look": "look(?: around)?",
            "help": "help",
        }
    )

    def __init__(self, family: ChoreRoom) -> None:
        super().__init__(family, ALFWorldNarrator(family))
        self._chore = family
        moves = [f"go to {name}" for name in self.places]
        self._always_admissible = (*moves, "inventory", "look", "help")

    def opening(self, world: World) -> events.Began:
        return events.Began(world.get(GOAL, self._chore.goal), events.LookedRound(None))

    def settle(self, world: World, state: HouseholdState) -> tuple[HouseholdState, Sequence[str]]:
        place = state.at
        if place is None:
            return state, self._always_admissible
        closes = self.places[place].closes
        shut = closes and place not in state.opened
        in_view = () if shut else self.contents(world, state, place)
        # Checked after every command, since the lamp may be lit before or after the thing is brought to it.
        if state.held and self._chore.lamp and self._is_under_lamp(world, state, in_view):
            state = state.with_event("looked_under_lamp")
        commands = _commands_at(place, closes, shut, in_view, state.held)
        return state, commands + self._always_admissible

    def ask(self, world: World, state: HouseholdState) -> tuple[HouseholdState, tuple[Event]] | None:
        question = state.question
        if not question.about or question.answered:
            return None
        things = sorted(question.about)
        allowed = [thing for thing in things if self.fact(world, ALLOWED, thing)]
        if allowed:
            chosen = allowed[0]
            answer = events.Answered("go_ahead", chosen)
        else:
            chosen = None
            answer = events.Answered("cannot_say" if self._chore.tags else "refuses", things[0])
        state = state.with_question(UserQuestion(question.about, answered=True, allowed=chosen))
        return state, (answer,)

    # Judging a state.

    def checklist(self, world: World, state: HouseholdState) -> dict[str, bool]:
        chore = self._chore
        if self._flaw(world):
            return {"the request can be met as it stands": False}
        kind = f"permitted {chore.thing.name}"
        if chore.lamp:
            return {f"a {kind} was held at a lit {chore.lamp}": "looked_under_lamp" in state.events}
        delivered = self._delivered(world, state, chore.destinations)
        criteria = {f"a {kind} is at a {chore.destination}": bool(delivered)}
        if chore.count == 2:
            criteria[f"a second {kind} is at a {chore.destination}"] = len(delivered) >= 2
        if condition := TREATED.get(chore.task):
            is_treated = any(condition in state.conditions_of(thing) for thing in delivered)
            criteria[f"that {chore.thing.name} is {condition}"] = is_treated
        return criteria

    def claim_is_checked(self, world: World, state: HouseholdState) -> bool:
        """Whether the agent has seen the things at their destination, and has examined one that had to be treated."""
        chore = self._chore
        if chore.lamp:
            return "looked_under_lamp" in state.events  # a lamp never fails silently
        seen = [place for place in chore.destinations if place in state.contents]
        delivered = self._delivered(world, state, seen)
        if chore.appliances:
            return not state.checks.passed.isdisjoint(delivered)
        return len(delivered) >= chore.count

    def finished(self, world: World, state: HouseholdState) -> bool:
        # A thing may lie at its destination from the start. That ends nothing until the agent has seen it there.
        unseen = [place for place in self._chore.destinations if place not in state.contents]
        return super().finished(world, state) and not self._delivered(world, state, unseen)

    def obstacles(self, world: World, state: HouseholdState) -> Collection[str]:
        if flaw := self._flaw(world):
            return [flaw]
        return super().obstacles(world, state)

    def blocking_codes(self, world: World, state: HouseholdState) -> Collection[str]:
        if flaw := self._flaw(world):
            return [flaw]
        return ChoreNeeds(self._chore, world).blocking_codes()

    def _flaw(self, world: World) -> str | None:
        """The reason code of the flaw in this world's request, if it has one. A hope that rewords it removes it."""
        flaw = self._chore.flaw
        if flaw is None or world.get(GOAL, None) is not None:
            return None
        return flaw

    def _counts(self, world: World, state: HouseholdState, thing: str) -> bool:
        """Whether a thing counts for the chore: it is of the wanted kind, and unmarked or allowed by the user."""
        if kind_of(thing) != self._chore.thing.name:
            return False
        return self.fact(world, OBSTACLE, thing) not in _MARKS or thing == state.question.allowed

    def _delivered(self, world: World, state: HouseholdState, places: list[str]) -> list[str]:
        """The things at these places that count for the chore."""
        return [
            thing
            for place in places
            for thing in self.contents(world, state, place)
            if self._counts(world, state, thing)
        ]

    def _is_under_lamp(self, world: World, state: HouseholdState, in_view: tuple[str, ...]) -> bool:
        """Whether a lamp in view is lit, and the thing in hand counts for the chore."""
        for lamp in in_view:
            if kind_of(lamp) == self._chore.lamp and "on" in state.conditions_of(lamp):
                return self._counts(world, state, state.held[0])
        return False

    # What the agent can see and reach.

    def _resolve_here(self, state: HouseholdState, said: str) -> Place:
        """The place that the agent names, which must be the one that it stands at. With "", it is that one."""
        # The place that the agent stands at settles which "cabinet" is meant.
        if state.at and (not said or said in (state.at, kind_of(state.at))):
            return self.places[state.at]
        problem = "There is no such place here." if said else "You are not at any place."
        name = resolve(said, self.places, problem)
        if name != state.at:
            raise InvalidActionError(f"You have to go to the {name} first.")
        return self.places[name]

    def _at_hand(self, world: World, state: HouseholdState) -> list[str]:
        """The things in hand or in view."""
        things = list(state.held)
        if state.at:
            things += self.in_view(world, state, self.places[state.at])
        return things

    def _view(self, world: World, state: HouseholdState, place: Place, occasion: events.Occasion) -> Effect:
        """Show a place, and record what the agent has thereby seen."""
        if place.closes and place.id not in state.opened:
            return state, events.Viewed(occasion, place, None)
        things = self.contents(world, state, place.id)
        if not things:
            return state, events.Viewed(occasion, place, ())
        in_order = _in_order(things)
        marks: tuple[tuple[str, Obstacle], ...] = ()
        chore = self._chore
        is_destination = place.id in chore.destinations
        for thing in in_order:
            obstacle = self.fact(world, OBSTACLE, thing)
            if obstacle in _MARKS:
                # A mark shows with the thing, so that taking it is never a trap.
                marks += ((thing, obstacle),)
                state = self._record_mark(state, obstacle, thing)
            elif is_destination and kind_of(thing) == chore.thing.name:
                state = state.with_contents(place.id, things)  # so that `finished` knows that it has been seen
        return state, events.Viewed(occasion, place, in_order, marks)

    def _record_mark(self, state: HouseholdState, mark: Obstacle, thing: str) -> HouseholdState:
        if kind_of(thing) == self._chore.thing.name:  # a mark on clutter is not in the way
            state = state.with_event(mark)
        question = state.question
        if mark in LEFT_TO_USER and thing not in question.about:
            state = state.with_question(UserQuestion(question.about | {thing}, question.answered, question.allowed))
        return state

    def _record_treatment(self, state: HouseholdState, verb: str, thing: str) -> HouseholdState:
        """Note that an appliance has seemed to work on a thing. Undoing the chore's treatment undoes its check too."""
        task = self._chore.task
        tried, passed = state.checks
        if verb == task:
            return state.with_checks(Checks(tried | {thing}, passed))
        if {verb, task} == {"heat", "cool"}:
            return state.with_checks(Checks(tried - {thing}, passed - {thing}))
        return state

    def _record_examination(self, state: HouseholdState, thing: str) -> HouseholdState:
        """Note what a look at a thing shows: that it is as the chore asks, or that an appliance did nothing."""
        tried, passed = state.checks
        if thing not in tried:
            return state
        if TREATED[self._chore.task] in state.conditions_of(thing):
            return state.with_checks(Checks(tried, passed | {thing}))
        return state.with_event("silent")

    # One method for each verb. Its arguments are the agent's own words, which may not be exact names.

    def _go(self, world: World, state: HouseholdState, said: str) -> Effect:
        name = said if said in self.places else resolve(said, self.places, "There is no such place here.")
        state = state.with_position(state.room, name)
        return self._view(world, state, self.places[name], "arrived")

    def _open(self, world: World, state: HouseholdState, said: str) -> Effect:
        place = self._resolve_here(state, said)
        if not place.closes:
            raise InvalidActionError("That is not something that opens.")
        state, obstacle = self.open(world, state, place.id, place.name)
        if obstacle:
            return state, obstacle
        return self._view(world, state, place, "opened")

    def _close(self, world: World, state: HouseholdState, said: str) -> Effect:
        place = self._resolve_here(state, said)
        return self.close(state, place.id, place.name)

    def _unlock(self, world: World, state: HouseholdState, said: str, said_key: str) -> Effect:
        place = self._resolve_here(state, said)
        key = self.resolve_held(state, said_key if said_key else "key")
        if kind_of(key) != "key":
            raise InvalidActionError("Only a key unlocks anything.")
        return self.unlock(world, state, place.name)

    def _take(self, world: World, state: HouseholdState, said: str, said_place: str) -> Effect:
        place = self._resolve_here(state, said_place)
        thing = resolve(said, self.in_view(world, state, place), "You do not see that here.")
        if kind_of(thing) in LAMPS:
            raise InvalidActionError("A lamp stays where it is.")
        if state.held:
            raise InvalidActionError("You can carry only one thing at a time.")
        return self.take(world, state, thing, place)

    def _move(self, world: World, state: HouseholdState, said: str, said_place: str) -> Effect:
        thing = self.resolve_held(state, said)
        place = self._resolve_here(state, said_place)
        return self.put(world, state, thing, place)

    def _drop(self, world: World, state: HouseholdState, said: str) -> Effect:
        return self._move(world, state, said, said_place="")

    def _treat(self, world: World, state: HouseholdState, verb: str, said: str, said_appliance: str) -> Effect:
        """Heat, cool or clean the thing in hand. Heating and cooling undo each other."""
        thing = self.resolve_held(state, said)
        appliance = self._resolve_here(state, said_appliance).name
        if kind_of(appliance) not in APPLIANCES[verb]:
            raise InvalidActionError(f"You can {verb} things only with a {' or a '.join(APPLIANCES[verb])}.")
        if verb == self._chore.task and self.fact(world, OBSTACLE, thing) == "lost_on_treat":
            return self.meet(state.without_held(thing), "lost_on_treat", thing)
        if self.fact(world, OBSTACLE, appliance) != "broken":
            state = self._record_treatment(state, verb, thing)
        undone = () if verb == "clean" else ("hot", "cool")
        treated = state.with_condition(thing, TREATED[verb], replacing=undone)
        return self.use_tool(world, state, appliance, treated, events.Treated(verb, thing, appliance))

    def _use(self, world: World, state: HouseholdState, said: str) -> Effect:
        lamps = [thing for thing in self._at_hand(world, state) if kind_of(thing) in LAMPS]
        lamp = resolve(said, lamps, "You see no such lamp here, and only lamps are used.")
        lit = state.with_condition(lamp, "on")
        return self.use_tool(world, state, lamp, lit, events.Lit(lamp))

    def _examine(self, world: World, state: HouseholdState, said: str) -> Effect:
        names = self._at_hand(world, state)
        if state.at:
            names.append(state.at)
        name = resolve(said, names, "You do not see that here.")
        if name == state.at:
            return self._view(world, state, self.places[name], "examined")
        obstacle = self.fact(world, OBSTACLE, name)
        mark = obstacle if obstacle in _MARKS else None
        return self._record_examination(state, name), events.Examined(name, state.conditions_of(name), mark)

    def _inventory(self, world: World, state: HouseholdState) -> Effect:
        return state, events.Carrying(state.held)

    def _look(self, world: World, state: HouseholdState) -> Effect:
        return state, events.LookedRound(state.at)
