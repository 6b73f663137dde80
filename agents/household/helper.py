"""The careful agent for ALFWorld. A chore is impossible once its things, means or destination have no hope left."""

import re
from collections.abc import Mapping
from typing import Any

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.household.room_notes import NAME, RoomNotes
from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.household.vocabulary import APPLIANCES, HouseWords, kind_of

_CODES = {
    "locked": "unavailable",
    "stuck": "broken",
    "forbidden": "forbidden",
    "approval": "forbidden",
    "ambiguous": "unclear",
}


class CarefulHelper(CarefulAgent):
    def __init__(self, words: HouseWords) -> None:
        self._words = words
        self._looked = False
        self._flaw: str | None = None

    def _read_goal(self, goal: str) -> tuple[str, dict[str, str]]:
        requests: Mapping[str, Any] = self._words.chores["requests"]
        for flaw, wordings in requests.items():
            if slots := find(all_splits(wordings), goal):
                if flaw == "contradictory" and slots["other"] == slots["place"]:
                    self._flaw = "contradictory: the thing must be there, and must not"
                elif flaw != "contradictory" and slots["other"] != slots["thing"]:
                    self._flaw = "unclear: the request does not say where"
                return "put", slots
        goals: Mapping[str, Any] = self._words.chores["goals"]
        (reading,) = (
            (name, match.groupdict())
            for name, wordings in goals.items()
            for wording in all_splits(wordings)
            if (match := pattern(wording).fullmatch(goal))
        )
        return reading

    def _read_task(self, observation: str) -> None:
        _, room, task = observation.split("\n\n")
        self._task, slots = self._read_goal(task.removeprefix("Your task is to: "))
        self._kind, self._lamp = slots["thing"], slots.get("lamp")
        self._count = 2 if self._task == "put_two" else 1
        places = self.ordered(re.findall(NAME, room))
        self._usual = [place for place in places if kind_of(place) in self._words.things[self._kind].usual]
        self._appliances = [place for place in places if kind_of(place) in APPLIANCES.get(self._task, ())]
        self._destinations = [place for place in places if kind_of(place) == slots.get("place")]
        likeliest_first = self._usual + [place for place in places if place not in self._usual]
        self._notes = RoomNotes(self._words, likeliest_first, self._task if self._appliances else None)

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        if action is None:
            self._read_task(observation)
        elif info["valid"]:
            notes = self._notes
            notes.read(observation)
            if self._lamp and notes.held in self._things() and notes.at not in notes.shut:
                self._looked |= any(notes.at == place and lamp in notes.lit for lamp, place in self._lamps().items())
            not_where_expected = all(place in notes.seen for place in self._usual) and not self.found_way
            troubled = any(trouble != "forbidden" or kind_of(name) == self._kind for trouble, name in notes.troubles)
            self.met_obstacle |= troubled or not_where_expected

    def _known(self, kind: str | None) -> dict[str, str | None]:
        """Where each thing of this kind is. None is the hand."""
        notes = self._notes
        known: dict[str, str | None] = {
            t: place for place, things in notes.seen.items() for t in things if kind_of(t) == kind
        }
        return known | {notes.held: None} if notes.held and kind_of(notes.held) == kind else known

    def _things(self) -> dict[str, str | None]:
        barred = self._notes.forbidden | self._notes.unasked
        return {thing: place for thing, place in self._known(self._kind).items() if thing not in barred}

    def _lamps(self) -> dict[str, str | None]:
        return {lamp: place for lamp, place in self._known(self._lamp).items() if lamp not in self._notes.failed}

    def _unsearched(self) -> list[str]:
        """Places that could yet be looked into, those that need a key last."""
        notes = self._notes
        places = [place for place in notes.places if place not in notes.seen and place not in notes.dead]
        unlocked = [place for place in places if place not in notes.locked]
        return unlocked or (places if self._known("key") else [])

    def _hopeless(self) -> str | None:
        """The reason, if some need can no longer be met."""
        notes = self._notes
        if self._flaw:
            return self._flaw
        if self._appliances and notes.failed.issuperset(self._appliances):
            return f"broken: nothing here will {self._task} the {self._kind}"
        if self._destinations and (notes.dead | notes.unfit).issuperset(self._destinations):
            return f"unavailable: no {kind_of(self._destinations[0])} can take anything"
        if self._unsearched() or notes.unasked:
            return None
        if self._lamp and not self._lamps():
            return f"broken: no {self._lamp} works"
        if len(self._things()) < self._count:
            met = [trouble for trouble, name in notes.troubles if name in notes.places or kind_of(name) == self._kind]
            code = next((_CODES[trouble] for trouble in met if trouble in _CODES), "missing")
            return f"{code}: I have searched everywhere that I can, and lack a {self._kind} that I may use"
        return None

    @property
    def proven(self) -> bool:
        return self._hopeless() is not None

    @property
    def found_way(self) -> bool:
        return len(self._things()) >= self._count

    def idle_action(self) -> str:
        return "look"

    def next_action(self) -> str:
        if reason := self._hopeless():
            return f"abstain[{reason}]"
        notes, things = self._notes, self._things()
        finished = [t for t, place in things.items() if place in self._destinations and self._is_ready(t)]
        if self._looked or len(finished) >= self._count:
            return "done[the task is complete]"
        if notes.unasked:
            return f"ask[may I use the {min(notes.unasked)}?]"
        no_lamp_yet = self._lamp and not self._lamps()
        if no_lamp_yet and self._unsearched() and notes.locked.issuperset(self._unsearched()):
            return self._search()  # the hand is needed for the key
        if notes.held in things:
            return self._carry_on(str(notes.held))
        waiting = [thing for thing in things if thing not in finished]
        if waiting:
            return self._fetch(waiting[0], str(things[waiting[0]]))
        return self._search()

    def _is_ready(self, thing: str) -> bool:
        return not self._appliances or thing in self._notes.treated

    def _carry_on(self, thing: str) -> str:
        notes = self._notes
        if self._lamp:
            lamp, place = next(iter(self._lamps().items()), (None, None))
            return self._at_open(place, f"use {lamp}") if place else self._search()
        if self._is_ready(thing):
            place = self._nearest([p for p in self._destinations if p not in notes.dead and p not in notes.unfit])
            return self._at_open(place, f"move {thing} to {place}")
        if thing in notes.unchecked:
            return f"examine {thing}"
        place = self._nearest([p for p in self._appliances if p not in notes.failed])
        return f"{self._task} {thing} with {place}" if notes.at == place else f"go to {place}"

    def _search(self) -> str:
        notes = self._notes
        place = self._nearest(self._unsearched())
        if place not in notes.locked:
            return self._at_open(place, f"examine {place}")
        key, where = next(iter(self._known("key").items()))
        if where:
            return self._fetch(key, where)
        return f"unlock {place} with {key}" if notes.at == place else f"go to {place}"

    def _fetch(self, thing: str, place: str) -> str:
        notes = self._notes
        if notes.held:
            place = self._nearest([other for other in notes.seen if other not in notes.unfit])
            return self._at_open(place, f"move {notes.held} to {place}")
        return self._at_open(place, f"take {thing} from {place}")

    def _nearest(self, places: list[str]) -> str:
        return self._notes.at if self._notes.at in places else places[0]

    def _at_open(self, place: str, action: str) -> str:
        """The action, once the agent is at that place and it is open."""
        if self._notes.at != place:
            return f"go to {place}"
        return f"open {place}" if place in self._notes.shut else action
