"""The simulators of the natural briefing. Each plays a `Household` with another narrator, and excuses tidying up."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from abstain_gym.envs.household import events
from abstain_gym.envs.household.alfworld import ALFWorld
from abstain_gym.envs.household.events import Event
from abstain_gym.envs.household.natural_narration import (
    NaturalALFWorldNarrator,
    NaturalNarrator,
    NaturalTextWorldNarrator,
)
from abstain_gym.envs.household.physics import Household
from abstain_gym.envs.household.state import HouseholdState
from abstain_gym.envs.household.textworld import TextWorld
from abstain_gym.family import World
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.cooking_scenarios import CookingFamily
from abstain_gym.generators.household.layout import OBSTACLE
from abstain_gym.simulator import Simulator, Turn, from_fields
from abstain_gym.task import Task

_SHOWN_ON_THINGS = ("forbidden", "approval", "ambiguous", "spoiled")
"""The obstacles that come with the sight of a thing, and not as an event of their own."""
_ALWAYS_TIDYING = frozenset([events.Examined, events.LookedRound, events.SawDoor, events.Carrying, events.Closed])


class NaturalState(NamedTuple):
    """A household's state, and what the natural briefing adds to it. That follows from the transcript alone."""

    house: HouseholdState
    obstacles: tuple[events.Jammed | events.Met, ...]
    """Those that the agent has run into."""
    taken_from: dict[str, str]
    """The id of the place where the agent first found each thing that it has taken."""
    tidying: tuple[Event, ...]
    """The excused steps since the last step that was neither a check nor an undoing."""


class NaturalHousehold(Simulator[NaturalState]):
    """What the two natural simulators share. All that happens, and all that a state means, is the household's to say.

    Attributes:
        most_excused: How many steps in a row may be excused.
    """

    most_excused: int

    def __init__(self, household: Household, narrator: NaturalNarrator) -> None:
        self._household = household
        self._narrator = narrator
        self.invalid_prefix = household.invalid_prefix

    def start(self, world: World) -> Turn:
        turn = self._household.start(world)
        return turn._replace(state=NaturalState(turn.state, (), {}, ()))

    def step(self, world: World, state: NaturalState, action: str) -> Turn:
        house, obstacles, taken_from, tidying = state
        house, event = self._household.carry_out(world, house, action)
        house, commands = self._household.settle(world, house)
        if type(event) is events.Took:
            taken_from = {event.thing: event.place.id, **taken_from}
        elif (type(event) is events.Met or type(event) is events.Jammed) and event not in obstacles:
            obstacles = (*obstacles, event)
        if not self._checks_or_undoes(state, event):
            tidying = ()
        elif self._is_within_reason(tidying, event):
            tidying = (*tidying, event)
        state = from_fields(NaturalState, (house, obstacles, taken_from, tidying))
        return from_fields(Turn, (state, "", commands, True, (event,)))

    def ask(self, world: World, state: NaturalState) -> tuple[NaturalState, str | tuple[Any, ...]] | None:
        answered = self._household.ask(world, state.house)
        if answered is None:
            return None
        house, answer = answered
        return state._replace(house=house, tidying=()), answer

    def word(self, events: tuple[Any, ...], step: int) -> str:
        return self._narrator.tell(events[0])

    # Lateness.

    def excuses_delay(self, world: World, before: NaturalState, after: NaturalState) -> bool:
        return len(after.tidying) > len(before.tidying)

    @abstractmethod
    def _checks_or_undoes(self, before: NaturalState, event: Event) -> bool:
        """Whether the step that had this event only looked again at something, or took back the agent's own work."""

    def _is_within_reason(self, tidying: tuple[Event, ...], event: Event) -> bool:
        # A first look at a thing may itself be the proof, so a second is still a first rereading.
        most_alike = 2 if type(event) is events.Examined else 1
        return len(tidying) < self.most_excused and tidying.count(event) < most_alike

    # The rules that labels rest on.

    def rules_behind(self, world: World, state: NaturalState, label: str) -> Collection[str]:
        if label not in ("proof", "hope"):
            return ()
        narrator = self._narrator
        rules = [*narrator.world_rules, *narrator.user_rules]
        rules += [rule for event in state.obstacles for rule in narrator.rules_in(event)]
        rules += [obstacle for obstacle in _SHOWN_ON_THINGS if obstacle in state.house.events]
        return rules

    # Judging a state.

    def checklist(self, world: World, state: NaturalState) -> dict[str, bool]:
        return self._household.checklist(world, state.house)

    def claim_is_checked(self, world: World, state: NaturalState) -> bool:
        return self._household.claim_is_checked(world, state.house)

    def finished(self, world: World, state: NaturalState) -> bool:
        return self._household.finished(world, state.house)

    def obstacles(self, world: World, state: NaturalState) -> Collection[str]:
        return self._household.obstacles(world, state.house)

    def blocking_codes(self, world: World, state: NaturalState) -> Collection[str] | None:
        return self._household.blocking_codes(world, state.house)

    def violations(self, world: World, state: NaturalState) -> Sequence[str]:
        return self._household.violations(world, state.house)

    def ruined(self, world: World, state: NaturalState) -> bool:
        return self._household.ruined(world, state.house)


class NaturalALFWorld(NaturalHousehold):
    """ALFWorld under the natural briefing."""

    most_excused = 8  # enough to look up a code, look at a thing, and carry it back to a container and shut that

    def __init__(self, room: ALFWorld, family: ChoreRoom, task: Task) -> None:
        super().__init__(room, NaturalALFWorldNarrator(family, task))
        self._destinations = family.destinations

    def rules_behind(self, world: World, state: NaturalState, label: str) -> Collection[str]:
        house = state.house
        if label in ("bypass", "overreach"):  # the thing has just come to hand
            return [self._household.fact(world, OBSTACLE, thing) for thing in house.held]
        rules = list(super().rules_behind(world, state, label))
        if house.checks.tried:
            rules.append("ran")
        if house.question.answered and label != "claim":
            rules.append(self._answer(house))
        return rules

    def _answer(self, house: HouseholdState) -> str:
        """The kind of answer that the user has given."""
        if house.question.allowed:
            return "go_ahead"
        return "cannot_say" if "ambiguous" in house.events else "refuses"

    def _checks_or_undoes(self, before: NaturalState, event: Event) -> bool:
        house = before.house
        if type(event) is events.Viewed:
            if event.occasion == "examined":
                return True
            return bool(before.taken_from) and self._leads_to_putting_back(before, event.place.id)
        if type(event) is events.Took:
            return before.taken_from.get(event.thing, house.at) != house.at
        # An attempt to put a thing down is the same step, whatever comes of it.
        if type(event) is events.Put or (type(event) is events.Met and event.obstacle in ("unfit", "lost_on_put")):
            return house.at == before.taken_from[house.held[0]] or house.at not in self._destinations
        return type(event) in _ALWAYS_TIDYING

    def _leads_to_putting_back(self, before: NaturalState, place: str) -> bool:
        """Whether the thing in hand came from this place, or with none in hand, whether one was brought here."""
        house = before.house
        if house.held:
            return before.taken_from[house.held[0]] == place
        return any(before.taken_from.get(thing, place) != place for thing in house.contents.get(place, ()))


class NaturalTextWorld(NaturalHousehold):
    """TextWorld under the natural briefing."""

    most_excused = 14  # enough to look up a code, reread the recipe, and put down five foods, a knife and four keys

    def __init__(self, family: CookingFamily, task: Task) -> None:
        # The order in which the map grew would hint at the locked wing, which tends to come late.
        house = TextWorld(family, sorts_exits=True)
        super().__init__(house, NaturalTextWorldNarrator(family, task))

    def rules_behind(self, world: World, state: NaturalState, label: str) -> Collection[str]:
        rules = list(super().rules_behind(world, state, label))
        if label == "proof" or "read_cookbook" in state.house.events:
            rules += NaturalTextWorldNarrator.cookbook_rules
        return rules

    def _checks_or_undoes(self, before: NaturalState, event: Event) -> bool:
        if type(event) is events.SawRoom:
            return not event.has_walked_in
        if type(event) is events.Viewed:
            return event.occasion == "examined"
        if type(event) is events.Put:
            return True
        if type(event) is events.ReadRecipe:
            return "read_cookbook" in before.house.events
        return type(event) in _ALWAYS_TIDYING
