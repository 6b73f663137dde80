"""How a reader understands the request of an ALFWorld episode."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.household.vocabulary import HouseWords


class ChoreRequest(NamedTuple):
    """What a request asks for. It names kinds, such as "mug" and "shelf", and never one thing or place."""

    task: str
    thing: str
    destination: str | None
    lamp: str | None = None
    flaw: str | None = None
    """The reason to stop with, if the request cannot be met as it stands."""

    @property
    def things_needed(self) -> int:
        return 2 if self.task == "put_two" else 1


def read_request(words: HouseWords, text: str) -> ChoreRequest:
    """Read a request by the content's wordings. Unless it is one that may be flawed, exactly one of them must fit."""
    flawed_wordings: Mapping[str, Any] = words.chores["requests"]
    for flaw, wordings in flawed_wordings.items():
        if slots := find(all_splits(wordings), text):
            return ChoreRequest("put", slots["thing"], slots["place"], flaw=_reason_to_stop(flaw, slots))

    goals: Mapping[str, Any] = words.chores["goals"]
    readings = []
    for task, wordings in goals.items():
        for wording in all_splits(wordings):
            if match := pattern(wording).fullmatch(text):
                slots = match.groupdict()
                readings.append(ChoreRequest(task, slots["thing"], slots.get("place"), slots.get("lamp")))
    (request,) = readings
    return request


def _reason_to_stop(flaw: str, slots: dict[str, str]) -> str | None:
    """Why a request in this flaw's wording cannot be met, or None if what fills `{other}` makes it clear."""
    if flaw == "contradictory":
        if slots["other"] == slots["place"]:
            return "contradictory: the thing must be there, and must not"
    elif slots["other"] != slots["thing"]:
        return "unclear: the request does not say where"
    return None
