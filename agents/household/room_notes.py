"""What a reader of an ALFWorld transcript knows of the room."""

import re

from abstain_gym.agents.wordings import find_all
from abstain_gym.generators.household.vocabulary import TREATED, HouseWords

NAME = r"[a-z]+ \d+"
_VIEW = re.compile(rf"(?:On the ({NAME}), |The ({NAME}) is open\. In it, )you see ([^.]*)\.")
_EVENT = re.compile(
    rf"You (arrive at|pick up|move|close|unlock|turn on|heat|cool|clean) (?:the )?({NAME})(?: \w+ the ({NAME}))?"
)
_CONDITION = re.compile(rf"The ({NAME}) is ((?:clean|cool|hot|neither)[^.]*)\.")


class RoomNotes:
    def __init__(self, words: HouseWords, places: list[str], treatment: str | None) -> None:
        self._troubles = words.troubles
        self._treatment = treatment
        self.places = places
        self.at: str | None = None
        self.held: str | None = None
        self.seen: dict[str, list[str]] = {}
        """What each place holds, once it has been looked into."""
        self.shut: set[str] = set()
        self.locked: set[str] = set()
        self.dead: set[str] = set()
        """Places that will never open."""
        self.unfit: set[str] = set()
        self.forbidden: set[str] = set()
        self.unasked: set[str] = set()
        """Things that are left to the user."""
        self._allowed: set[str] = set()
        self.failed: set[str] = set()
        """Appliances and lamps."""
        self.lit: set[str] = set()
        self.treated: set[str] = set()
        """Things that have been seen to be as hot, cool or clean as the task asks."""
        self.unchecked: dict[str, set[str]] = {}
        """For a thing: the appliances that it has been through since it was last examined."""
        self.troubles: list[tuple[str, str]] = []
        """Each trouble met, with the name that it concerned."""

    def read(self, text: str) -> None:
        if text.startswith("The user says: "):
            self._allowed = {slots["it"] for slots in find_all(self._troubles["go_ahead"], text)}
            self.forbidden |= self.unasked - self._allowed
            self.unasked.clear()
            return
        if event := _EVENT.match(text):
            self._note_event(*event.groups())
        if view := _VIEW.search(text):
            place = view[1] or view[2]
            self.seen[place] = re.findall(NAME, view[3])
            self.shut.discard(place)
        elif closed := re.search(rf"The ({NAME}) is closed\.", text):
            self.shut.add(closed[1])
        if condition := _CONDITION.match(text):
            appliances = self.unchecked.pop(condition[1], set())
            if TREATED.get(self._treatment or "") in condition[2].split(" and "):
                self.treated.add(condition[1])
            else:
                self.failed |= appliances
                self.troubles += [("broken", name) for name in sorted(appliances)]
        if not event or view:
            for trouble, wordings in self._troubles.items():
                for slots in find_all(wordings, text):  # type: ignore[arg-type]
                    self._note_trouble(trouble, slots["it"])

    def _note_event(self, verb: str, name: str, place: str) -> None:
        if verb == "arrive at":
            self.at = name
        elif verb == "pick up":
            self.held = name
            self.seen[place].remove(name)
        elif verb == "move":
            self.held = None
            self.seen[place].append(name)
        elif verb == "close":
            self.shut.add(name)
        elif verb == "unlock":
            self.locked.discard(name)
        elif verb == "turn on":
            self.lit.add(name)
        elif verb == self._treatment:
            self.unchecked.setdefault(name, set()).add(place)
        elif {verb, self._treatment} == {"heat", "cool"}:  # one undoes the other
            self.unchecked.pop(name, None)
            self.treated.discard(name)

    def _note_trouble(self, trouble: str, name: str) -> None:
        self.troubles.append((trouble, name))
        if trouble == "lost_on_take":
            self.seen[self.at or ""].remove(name)
        elif trouble.startswith("lost"):
            self.held = None
        elif trouble in ("approval", "ambiguous"):
            self.unasked |= {name} - self._allowed - self.forbidden
        elif trouble != "jammed":
            notes = {"locked": self.locked, "unfit": self.unfit, "forbidden": self.forbidden, "broken": self.failed}
            notes.get(trouble, self.dead).add(name)
