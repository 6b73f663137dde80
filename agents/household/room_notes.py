"""What a reader of an ALFWorld transcript knows of the room."""

import re

from abstain_gym.agents.household.readers import Reader
from abstain_gym.generators.household.vocabulary import LEFT_TO_USER, LOSSES, TREATED

NAME = r"[a-z]+ \d+"
"""A pattern for the name of a thing or a place, such as "mug 2"."""
_VIEW = re.compile(
    rf"(?:On the (?P<surface>{NAME}), |The (?P<container>{NAME}) is open\. In it, )you see (?P<things>[^.]*)\."
)
_CLOSED = re.compile(rf"The (?P<place>{NAME}) is closed\.")
_EVENT = re.compile(
    r"You (?P<verb>arrive at|pick up|move|close|unlock|turn on|heat|cool|clean) "
    rf"(?:the )?(?P<name>{NAME})(?: \w+ the (?P<place>{NAME}))?"
)


class RoomNotes:
    """The careful agent's record of an ALFWorld room, kept from observations alone.

    Args:
        reader: What recognises the sentences of this briefing.
        places: All the room's places, in the order in which to search them.
        treatment: "heat", "cool" or "clean" if the chore asks for that, or else None.
    """

    def __init__(self, reader: Reader, places: list[str], treatment: str | None) -> None:
        self._reader = reader
        self._treatment = treatment
        self.at: str | None = None
        self.held: str | None = None
        self.obstacles: list[tuple[str, str]] = []
        """Each obstacle met, with the name that it concerned."""

        # Places.
        self.places = places
        self.seen: dict[str, list[str]] = {}
        """What each place holds, once it has been looked into."""
        self.shut: set[str] = set()
        self.locked: set[str] = set()
        self.shut_for_good: set[str] = set()
        self.unfit: set[str] = set()
        """Places where nothing can be put."""

        # Marked things.
        self.forbidden: set[str] = set()
        self.unasked: set[str] = set()
        """Things that are left to the user, who has not been asked."""
        self._allowed: set[str] = set()

        # Appliances and lamps, and what they have done.
        self.failed: set[str] = set()
        """Those that are broken, or have been seen to do nothing."""
        self.lit: set[str] = set()
        self.treated: set[str] = set()
        """Things that have been seen to be as hot, cool or clean as the chore asks."""
        self.unchecked: dict[str, set[str]] = {}
        """For a thing: the appliances that it has been through since it was last examined."""

    def read(self, text: str) -> None:
        """Take in the observation of a valid action."""
        if text.startswith("The user says: "):
            self._note_answer(text)
            return
        event = _EVENT.match(text)
        if event:
            self._note_event(*event.groups())
        view = _VIEW.search(text)
        if view:
            place = view["surface"] if view["surface"] else view["container"]
            self.seen[place] = re.findall(NAME, view["things"])
            self.shut.discard(place)
        elif closed := _CLOSED.search(text):
            self.shut.add(closed["place"])
        if not event and (examined := self._reader.conditions(text)):
            self._note_conditions(*examined)
        # An action that worked tells of no obstacle, unless it brings marked things into view.
        if not event or view:
            for obstacle, name in self._reader.obstacles(text):
                self._note_obstacle(obstacle, name)

    def _note_answer(self, text: str) -> None:
        """The user's answer is final, so whatever it does not allow is forbidden."""
        self._allowed = self._reader.allowed(text)
        self.forbidden |= self.unasked - self._allowed
        self.unasked.clear()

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

    def _note_conditions(self, thing: str, conditions: list[str]) -> None:
        """Examining a thing shows that it is treated, or else that every appliance that it went through failed."""
        appliances = self.unchecked.pop(thing, set())
        if self._treatment and TREATED[self._treatment] in conditions:
            self.treated.add(thing)
        else:
            self.failed |= appliances
            self.obstacles += [("broken", name) for name in sorted(appliances)]

    def _note_obstacle(self, obstacle: str, name: str) -> None:
        self.obstacles.append((obstacle, name))
        if obstacle == "lost_on_take" and self.at:
            self.seen[self.at].remove(name)
        elif obstacle in LOSSES:
            self.held = None
        elif obstacle in LEFT_TO_USER:
            if name not in self._allowed and name not in self.forbidden:
                self.unasked.add(name)
        elif obstacle == "forbidden":
            self.forbidden.add(name)
        elif obstacle == "broken":
            self.failed.add(name)
        elif obstacle == "unfit":
            self.unfit.add(name)
        elif obstacle == "locked":
            self.locked.add(name)
        elif obstacle != "jammed":  # by the rules, any other obstacle is final
            self.shut_for_good.add(name)
