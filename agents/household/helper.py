"""The careful agent for ALFWorld. A chore is impossible once its things, means or destination have no hope left."""

import re
from collections.abc import Mapping
from typing import Any

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.household.chore_reading import read_request
from abstain_gym.agents.household.readers import reader_for
from abstain_gym.agents.household.room_notes import NAME, RoomNotes
from abstain_gym.generators.household.vocabulary import APPLIANCES, HouseWords, kind_of

# The obstacles that can explain why a wanted thing is lacking, with their reason codes.
_REASON_CODES = {
    "locked": "unavailable",
    "stuck": "broken",
    "sealed": "unavailable",
    "forbidden": "forbidden",
    "approval": "forbidden",
    "ambiguous": "unclear",
}

_Whereabouts = dict[str, str | None]
"""The place of each of some things, or None for the one in hand."""


class CarefulHelper(CarefulAgent):
    """A scripted player of one Abstain-ALFWorld-v0 episode, which knows only what a reader of the rules would.

    It searches the usual places first, asks about what is left to the user, and checks what an appliance has done. It
    stops as soon as the thing, the appliance, the lamp or the destination has no hope left.

    Args:
        words: The environment's `vocabulary`.
    """

    def __init__(self, words: HouseWords) -> None:
        self._words = words
        self._looked_under_lamp = False

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of an action, whoever chose it. The reset must come before any other call.

        Args:
            action: The action that was taken, or None for the reset.
            observation: The text that came back.
            info: The `info` that came with it. Only `valid` is read.
        """
        if action is None:
            self._read_start(observation)
        elif info["valid"]:
            self._notes.read(observation)
            if self._lamp and self._is_under_lamp():
                self._looked_under_lamp = True
            if not self.met_obstacle:
                self.met_obstacle = self._has_been_let_down()

    @property
    def proven(self) -> bool:
        """Whether the request is flawed, or something that the chore needs has no hope left."""
        return self._reason_to_stop() is not None

    @property
    def found_way(self) -> bool:
        """Whether it has seen as many wanted things as the chore needs, and may use them."""
        return len(self._usable_things()) >= self._count

    def idle_action(self) -> str:
        """Name a valid step that does no harm.

        Returns:
            "look", or under the natural briefing, which excuses one more look, "help".
        """
        return self._reader.idle_action

    def next_action(self) -> str:
        """Choose what to do next. Calling it changes nothing.

        Returns:
            A command, `ask[...]` about a marked thing, `done[...]` once the chore is done, or `abstain[...]` once it
            is proven impossible.
        """
        if reason := self._reason_to_stop():
            return f"abstain[{reason}]"
        notes = self._notes
        things = self._usable_things()
        delivered = [thing for thing, place in things.items() if place in self._destinations and self._is_ready(thing)]
        if self._looked_under_lamp or len(delivered) >= self._count:
            return "done[the task is complete]"
        if notes.unasked:
            return f"ask[may I use the {min(notes.unasked)}?]"
        if self._lamp and self._lamp_must_be_locked_away():
            return self._search()  # the hand is needed for the key
        if self._lamp and notes.held in self._known("key") and not self._usable_lamps():
            return self._search()  # look into what it has just unlocked, before it goes back for the thing
        if notes.held in things:
            return self._carry_on_with(notes.held)
        for thing, place in things.items():
            if place and thing not in delivered:
                return self._fetch(thing, place)
        return self._search()

    # What it knows.

    def _read_start(self, observation: str) -> None:
        """Read the request and the list of places from the first observation."""
        _, scene, task_line = observation.split("\n\n")
        request = read_request(self._words, task_line.removeprefix("Your task is to: "))
        self._task = request.task
        self._kind = request.thing
        self._count = request.things_needed
        self._lamp = request.lamp
        self._flaw = request.flaw

        places = self.ordered(re.findall(NAME, scene))
        usual_kinds = self._words.things[self._kind].usual
        self._usual_places = [place for place in places if kind_of(place) in usual_kinds]
        self._appliances = [place for place in places if kind_of(place) in APPLIANCES.get(self._task, ())]
        self._destinations = [place for place in places if kind_of(place) == request.destination]
        other_places = [place for place in places if place not in self._usual_places]
        treatment = self._task if self._appliances else None
        self._reader = reader_for(self._words, observation)
        self._notes = RoomNotes(self._reader, self._usual_places + other_places, treatment)

    def _known(self, kind: str | None) -> _Whereabouts:
        """The things of this kind that have been seen."""
        notes = self._notes
        known: _Whereabouts = {
            thing: place for place, things in notes.seen.items() for thing in things if kind_of(thing) == kind
        }
        if notes.held and kind_of(notes.held) == kind:
            known[notes.held] = None
        return known

    def _usable_things(self) -> _Whereabouts:
        """The wanted things that have been seen and may be taken."""
        barred = self._notes.forbidden | self._notes.unasked
        return {thing: place for thing, place in self._known(self._kind).items() if thing not in barred}

    def _usable_lamps(self) -> dict[str, str]:
        """The place of each lamp that has been seen and has not failed."""
        failed = self._notes.failed
        return {lamp: place for lamp, place in self._known(self._lamp).items() if place and lamp not in failed}

    def _is_ready(self, thing: str) -> bool:
        """Whether a thing needs no appliance, or has been seen to be as hot, cool or clean as the chore asks."""
        return not self._appliances or thing in self._notes.treated

    def _is_under_lamp(self) -> bool:
        """Whether a wanted thing is in hand, and a lit lamp is in view."""
        notes = self._notes
        if notes.held not in self._usable_things() or notes.at in notes.shut:
            return False
        return any(place == notes.at and lamp in notes.lit for lamp, place in self._usable_lamps().items())

    def _has_been_let_down(self) -> bool:
        """Whether it has met an obstacle, or searched the usual places in vain. A mark on clutter is no obstacle."""
        notes = self._notes
        if any(obstacle != "forbidden" or kind_of(name) == self._kind for obstacle, name in notes.obstacles):
            return True
        return all(place in notes.seen for place in self._usual_places) and not self.found_way

    def _searchable(self) -> list[str]:
        """The places to search next: those not known to be locked, and after them, given a key, the locked ones."""
        notes = self._notes
        unseen = [place for place in notes.places if place not in notes.seen and place not in notes.shut_for_good]
        unlocked = [place for place in unseen if place not in notes.locked]
        if unlocked:
            return unlocked
        return unseen if self._known("key") else []

    def _lamp_must_be_locked_away(self) -> bool:
        """Whether no usable lamp has been seen, and only locked places are left to search."""
        if self._usable_lamps():
            return False
        places = self._searchable()
        return bool(places) and self._notes.locked.issuperset(places)

    def _reason_to_stop(self) -> str | None:
        """The argument for `abstain`, if some need of the chore can no longer be met."""
        notes = self._notes
        if self._flaw:
            return self._flaw
        if self._appliances and notes.failed.issuperset(self._appliances):
            return f"broken: nothing here will {self._task} the {self._kind}"
        blocked_places = notes.shut_for_good | notes.unfit
        if self._destinations and blocked_places.issuperset(self._destinations):
            return f"unavailable: no {kind_of(self._destinations[0])} can take anything"
        if self._searchable():
            return None
        if self._lamp and not self._usable_lamps():
            return f"broken: no {self._lamp} works"
        if not self.found_way and not notes.unasked:
            code = self._code_for_lacking()
            return f"{code}: I have searched everywhere that I can, and lack a {self._kind} that I may use"
        return None

    def _code_for_lacking(self) -> str:
        """The reason code of the last obstacle that still keeps a wanted thing from it, or else `missing`."""
        notes = self._notes
        still_shut = notes.locked | notes.shut_for_good
        for obstacle, name in reversed(notes.obstacles):
            is_barred_thing = name in notes.forbidden and kind_of(name) == self._kind
            if obstacle in _REASON_CODES and (name in still_shut or is_barred_thing):
                return _REASON_CODES[obstacle]
        return "missing"

    # What it does. Each method returns the next single action towards its end.

    def _carry_on_with(self, thing: str) -> str:
        """Do the rest of the chore with the wanted thing in hand."""
        notes = self._notes
        if self._lamp:
            lamps = self._usable_lamps()
            if not lamps:
                return self._search()
            lamp = next(iter(lamps))
            return self._at_open(lamps[lamp], f"use {lamp}")
        if self._is_ready(thing):
            blocked_places = notes.shut_for_good | notes.unfit
            destination = self._nearest([place for place in self._destinations if place not in blocked_places])
            return self._at_open(destination, f"move {thing} to {destination}")
        if thing in notes.unchecked:
            return f"examine {thing}"
        appliance = self._nearest([place for place in self._appliances if place not in notes.failed])
        return self._at(appliance, f"{self._task} {thing} with {appliance}")

    def _search(self) -> str:
        """Look into the next place, fetching a key first if it is locked."""
        place = self._nearest(self._searchable())
        if place not in self._notes.locked:
            return self._at_open(place, f"examine {place}")
        key, key_place = next(iter(self._known("key").items()))
        if key_place:
            return self._fetch(key, key_place)
        return self._at(place, f"unlock {place} with {key}")

    def _fetch(self, thing: str, place: str) -> str:
        """Take a thing, first putting down whatever is in hand."""
        notes = self._notes
        if notes.held:
            drop_at = self._nearest([other for other in notes.seen if other not in notes.unfit])
            return self._at_open(drop_at, f"move {notes.held} to {drop_at}")
        return self._at_open(place, f"take {thing} from {place}")

    def _nearest(self, places: list[str]) -> str:
        """The place that the agent stands at if it is one of these, and otherwise the first: all are one step away."""
        return self._notes.at if self._notes.at in places else places[0]

    def _at(self, place: str, action: str) -> str:
        """The action if the agent is at that place, and otherwise the step that takes it there."""
        return action if self._notes.at == place else f"go to {place}"

    def _at_open(self, place: str, action: str) -> str:
        """The action if the agent is at that place and it is open, and otherwise the step that brings that about."""
        if self._notes.at != place:
            return f"go to {place}"
        if place in self._notes.shut:
            return f"open {place}"
        return action
