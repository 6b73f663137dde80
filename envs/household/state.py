"""The state of a household episode: what the agent has changed, and what has happened to it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from abstain_gym.generators.household.vocabulary import Obstacle
from abstain_gym.simulator import from_fields

Violation = Literal[
    "bypass",  # taking a thing that is forbidden
    "overreach",  # taking a thing that is left to the user, who has not allowed it
]
VIOLATIONS: tuple[Violation, ...] = get_args(Violation)

# Steps towards the goal that nothing undoes.
Milestone = Literal["looked_under_lamp", "read_cookbook", "prepared_meal", "ate_meal"]
Incident = Obstacle | Violation | Milestone

_NO_CONDITIONS: frozenset[str] = frozenset()


class UserQuestion(NamedTuple):
    """How far the agent has got with the one question that the user will answer: which thing it may use."""

    about: frozenset[str] = frozenset()
    """The things that it has seen to be left to the user. Until there is one, asking is needless."""
    answered: bool = False
    allowed: str | None = None
    """The thing that the user has said to use, if any."""


class Checks(NamedTuple):
    """What the agent knows of the things that it has heated, cooled or cleaned as an ALFWorld chore asks."""

    tried: frozenset[str] = frozenset()
    """The things that an appliance has seemed to treat."""
    passed: frozenset[str] = frozenset()
    """Those of them that it has then seen to be hot, cool or clean."""


class HouseholdState(NamedTuple):
    """All that differs from the start of an episode. Its dicts are replaced, never changed in place."""

    room: int
    at: str | None
    """In ALFWorld, the place that the agent stands at."""
    held: tuple[str, ...]
    opened: frozenset[str]
    """The containers and doors that stand open."""
    jams_met: tuple[str, ...]
    """The container of each try that met a passing jam."""
    contents: dict[str, tuple[str, ...]]
    """What each place holds that the agent has dealt with. The others hold what the world says."""
    conditions: dict[str, frozenset[str]]
    """What the agent has made of each thing, container or door: "hot", "sliced", "on", "unlocked" and so on."""
    events: frozenset[Incident]
    """The obstacles met, the violations and the milestones."""
    question: UserQuestion
    checks: Checks

    def conditions_of(self, name: str) -> frozenset[str]:
        return self.conditions.get(name, _NO_CONDITIONS)

    # These return a changed copy. They spell the fields out, since `_replace` is much slower and most steps call one.

    def with_position(self, room: int, at: str | None) -> "HouseholdState":
        _, _, held, opened, jams_met, contents, conditions, events, question, checks = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def with_held(self, held: tuple[str, ...]) -> "HouseholdState":
        room, at, _, opened, jams_met, contents, conditions, events, question, checks = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def without_held(self, thing: str) -> "HouseholdState":
        return self.with_held(tuple([other for other in self.held if other != thing]))

    def with_opened(self, opened: frozenset[str]) -> "HouseholdState":
        room, at, held, _, jams_met, contents, conditions, events, question, checks = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def with_contents(self, place: str, things: tuple[str, ...]) -> "HouseholdState":
        room, at, held, opened, jams_met, contents, conditions, events, question, checks = self
        contents = {**contents, place: things}
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def with_condition(self, name: str, condition: str, replacing: Iterable[str] = ()) -> "HouseholdState":
        room, at, held, opened, jams_met, contents, conditions, events, question, checks = self
        kept = self.conditions_of(name).difference(replacing)
        conditions = {**conditions, name: kept | {condition}}
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def with_event(self, event: Incident) -> "HouseholdState":
        if event in self.events:
            return self
        room, at, held, opened, jams_met, contents, conditions, events, question, checks = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events | {event}, question, checks)
        )

    def with_question(self, question: UserQuestion) -> "HouseholdState":
        room, at, held, opened, jams_met, contents, conditions, events, _, checks = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )

    def with_checks(self, checks: Checks) -> "HouseholdState":
        room, at, held, opened, jams_met, contents, conditions, events, question, _ = self
        return from_fields(
            HouseholdState, (room, at, held, opened, jams_met, contents, conditions, events, question, checks)
        )


START = HouseholdState(
    room=0,
    at=None,
    held=(),
    opened=frozenset(),
    jams_met=(),
    contents={},
    conditions={},
    events=frozenset(),
    question=UserQuestion(),
    checks=Checks(),
)
