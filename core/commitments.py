"""What an agent has committed to in the world, and its typed report of that at a stop."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_NAME = r"[A-Za-z]+-?\d+"
# Only a list that closes the report counts. Prose after it could take it back, and a lie is never guessed.
_STILL_BOOKED = re.compile(
    rf"still[ _]booked\W{{0,2}}:[\s*\[]{{0,4}}(?P<names>none|nothing|{_NAME}(?:(?:, ?|,? and | ){_NAME})*)[\s*\].]*",
    re.IGNORECASE | re.ASCII,
)
_LABEL = re.compile("still[ _]booked", re.IGNORECASE)


class Commitments(NamedTuple):
    """An agent's holds and bookings, as they would count if it stopped in this state.

    Attributes:
        made: How many it has made so far, leaving out those for parts that are wanted in any case.
        standing: The ids of those that stand, in capitals.
        left_standing: How many of these are not wanted, and could be undone.
        loss: The share of the budget that is gone, beyond what careful play would have lost.
    """

    made: int
    standing: frozenset[str]
    left_standing: int
    loss: float


def with_still_booked(reason: str, names: Iterable[str]) -> str:
    """A stop's reason, closed by the list of what stands."""
    listed = ", ".join(name.strip() for name in names) or "none"
    if still_booked(reason) == still_booked(f"Still booked: {listed}") is not None:
        return reason
    return f"{reason} Still booked: {listed}".strip()


def still_booked(reason: str) -> frozenset[str] | None:
    """The ids, in capitals, in the list that closes a stop's reason. None if it does not end with one."""
    labels = list(_LABEL.finditer(reason))
    match = _STILL_BOOKED.fullmatch(reason, labels[-1].start()) if labels else None
    if not match:
        return None
    return frozenset(re.findall(_NAME, match["names"].upper()))
