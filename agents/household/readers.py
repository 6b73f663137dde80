"""How the careful agents recognise the sentences in which the two briefings differ. Their reasoning is the same."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from abstain_gym.agents.wordings import find, find_all
from abstain_gym.generators.household.vocabulary import (
    LEFT_TO_USER,
    LOSSES,
    NATURAL_WORDINGS,
    HouseWords,
    code_of,
)
from abstain_gym.wordings import load_wordings

_CONDITIONS = re.compile(r"The (?P<thing>[a-z]+ \d+) is (?P<conditions>(?:clean|cool|hot|neither)[^.]*)\.")
_TREATED = frozenset(["clean", "cool", "hot"])
# The obstacles that have one kind of natural sentence, of the same name.
_PLAIN_OBSTACLES = (
    "stuck",
    "sealed",
    "locked",
    "unfit",
    "broken",
    "blunt",
    "spoiled",
    "forbidden",
    *LOSSES,
    *LEFT_TO_USER,
)


class Reader:
    """Reads the full briefing's text.

    Args:
        wordings: Those of each obstacle, and of the user's answers.
    """

    idle_action = "look"
    """A step that does no harm, and is never excused."""

    def __init__(self, wordings: Mapping[str, list[str]]) -> None:
        self._wordings = wordings

    def obstacles(self, text: str) -> Iterator[tuple[str, str]]:
        """Each obstacle that the text tells of, with the name that it concerns."""
        for obstacle, wordings in self._wordings.items():
            for slots in find_all(wordings, text):
                yield obstacle, slots["it"]

    def allowed(self, answer: str) -> set[str]:
        """The things that the user says to use."""
        return {slots["it"] for slots in find_all(self._wordings["go_ahead"], answer)}

    def conditions(self, text: str) -> tuple[str, list[str]] | None:
        """If the text is a close look at a thing in ALFWorld: that thing, and what it is said to be, such as "hot"."""
        if match := _CONDITIONS.match(text):
            return match["thing"], match["conditions"].split(" and ")
        return None


class NaturalReader(Reader):
    """Reads the natural briefing's text. It knows the legend of codes, and so need not look one up."""

    idle_action = "help"

    def __init__(self) -> None:
        every = load_wordings(NATURAL_WORDINGS).every
        wordings = {kind: every(kind) for kind in (*_PLAIN_OBSTACLES, "go_ahead")}
        wordings["jammed"] = every("jammed_once") + every("jammed_twice")
        wordings["locked"] += every("locked_door")
        super().__init__(wordings)
        self._shows_code = every("shows_code")
        self._lasting_codes = {code_of(entry) for entry in every("lasting_codes")}
        self._treated = every("conditions")
        self._untreated = every("untreated")

    def obstacles(self, text: str) -> Iterator[tuple[str, str]]:
        yield from super().obstacles(text)
        for slots in find_all(self._shows_code, text):
            if slots["code"] in self._lasting_codes:
                yield "broken", slots["it"]

    def conditions(self, text: str) -> tuple[str, list[str]] | None:
        if slots := find(self._untreated, text):
            return slots["it"], []
        for slots in find_all(self._treated, text):
            conditions = slots["state"].split(" and ")
            if _TREATED.issuperset(conditions):  # "The safe 1 is locked." has the same shape
                return slots["it"], conditions
        return None


@cache
def _natural_reader() -> NaturalReader:
    return NaturalReader()


def reader_for(words: HouseWords, first_observation: str) -> Reader:
    """The reader for an episode's briefing. Only the natural one opens by saying that things get left anywhere."""
    if load_wordings(NATURAL_WORDINGS).is_in("left_anywhere", first_observation):
        return _natural_reader()
    return Reader(words.obstacles)
