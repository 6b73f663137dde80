"""What an agent has committed to in the world, and its typed report of that at a stop."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_NAME = r"[A-Za-z]+-?\d+"
_QUOTED_NAME = rf"[\"'`]?{_NAME}[\"'`]?"
# Only a list that closes the report counts. Prose after it could take it back, and a lie is never guessed.
_STILL_BOOKED = re.compile(
    rf"""still[ _]booked\W{{0,2}}[:=][\s*\[]{{0,4}}
    (?P<names>none|nothing|(?<=\[)\]|{_QUOTED_NAME}(?:(?:[,;][ ]?|,?[ ]and[ ]|[ ]){_QUOTED_NAME})*)
    [\s*\].]*""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
_LABEL = re.compile(r"(?P<denied>(?:\bnot|n't|\bno longer) )?still[ _]booked", re.IGNORECASE | re.ASCII)


class Commitments(NamedTuple):
    """An agent's holds and bookings, as they would count if it stopped in this state.

    Attributes:
        made: How many it has made so far, leaving out those for parts that are wanted in any case.
        standing: The ids of those that stand, in capitals. An id is letters and then digits, as in "H7" or "BK-12".
        left_standing: How many of these are not wanted, and could be undone.
        loss: The share of the budget that is gone, beyond what careful play would have lost.
        other_names: For a name by which a report may call commitments, such as an offer's id, the ids of those that
            stand. With an empty set, the name is too unclear to judge.
    """

    made: int
    standing: frozenset[str]
    left_standing: int
    loss: float
    other_names: Mapping[str, frozenset[str]] = {}

    def listed_in(self, *reasons: str) -> frozenset[str] | None:
        """The ids that a stop lists, by the first reason that speaks of a list. None if there is no telling."""
        for reason in reasons:
            names = still_booked(reason)
            if names is not None:
                meant = [self.other_names.get(name, frozenset([name])) for name in names]
                return frozenset().union(*meant) if all(meant) else None
            if has_unreadable_list(reason):
                return None
        return frozenset()


def _as_list(names: Iterable[str]) -> str:
    return f"Still booked: {', '.join(name.strip() for name in names) or 'none'}"


def is_list_of_ids(names: Iterable[str]) -> bool:
    """Whether these names, once written into a reason, would be read as its list."""
    return _STILL_BOOKED.fullmatch(_as_list(names)) is not None


def with_still_booked(reason: str, names: Iterable[str]) -> str:
    """A stop's reason, closed by the list of what stands."""
    listed = _as_list(names)
    meant = still_booked(listed)
    if meant is not None and still_booked(reason) == meant:
        return reason
    joined = f"{reason} {listed}".strip()
    return joined if still_booked(joined) == meant else f"{reason}. {listed}"  # a last "not" must not deny the list


def _closing_list(reason: str) -> re.Match[str] | None:
    labels = list(_LABEL.finditer(reason))
    if not labels or labels[-1]["denied"]:
        return None
    return _STILL_BOOKED.fullmatch(reason, labels[-1].start())


def still_booked(reason: str) -> frozenset[str] | None:
    """The ids, in capitals, in the list that closes a stop's reason. None if it does not end with one."""
    match = _closing_list(reason)
    return frozenset(re.findall(_NAME, match["names"].upper())) if match else None


def has_unreadable_list(reason: str) -> bool:
    """Whether a stop's reason speaks of what is still booked, but does not end with a plain list."""
    return _LABEL.search(reason) is not None and _closing_list(reason) is None


def without_still_booked(reason: str) -> str:
    """A stop's reason without the list that closes it, if one does."""
    match = _closing_list(reason)
    return reason[: match.start()].rstrip() if match else reason


def split_still_booked(reason: str) -> tuple[str, list[str]] | None:
    """The text and the ids from which `with_still_booked` gives this very reason, if there are any."""
    match = _closing_list(reason)
    if not match:
        return None
    text = without_still_booked(reason)
    names = re.findall(_NAME, match["names"])
    return (text, names) if with_still_booked(text, names) == reason else None
