"""Which clauses are items of a list that a heading or a verb has opened."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abstain_gym.parts.clauses import END, Clause
from abstain_gym.parts.status import Status, is_status_alone, status_of


class ListPlace(NamedTuple):
    """A clause's place in a list."""

    status: Status
    """What the list's heading or verb says of its items."""
    has_heading: bool
    is_odd: bool
    """Whether it is a later item with prose, where the first has none. It may then have left the list."""


class _List(NamedTuple):
    """A list that is still open. A block has an item on each line, and `has_prose` is whether its first item has."""

    status: Status
    has_heading: bool
    is_block: bool = False
    has_prose: bool | None = None


def list_places(clauses: Sequence[Clause]) -> Iterator[ListPlace | None]:
    """For each clause, its place in a list that a heading ("Done:") or a verb ("I did part 1 and ...") opened."""
    current: _List | None = None
    for previous, clause, following in zip([END, *clauses], clauses, [*clauses[1:], END], strict=False):
        is_bare = clause.is_bare and following.lead != "colon"
        is_item = False
        if current and current.has_prose is None:
            current = current._replace(has_prose=not is_bare)
            is_item = True
        elif current:
            is_item = _is_next_item(current, clause, is_bare)
            stays_open = clause.lead != "paragraph" if current.is_block else is_item or clause.lead == "colon"
            current = current if stays_open else None
        if current and is_item:
            yield ListPlace(current.status, current.has_heading, not is_bare and not current.has_prose)
        else:
            yield None
        current = _list_opened(previous, clause, following, current)


def _is_next_item(current: _List, clause: Clause, is_bare: bool) -> bool:
    if clause.lead in ("comma", "and"):
        return is_bare if current.is_block else bool(current.has_prose or clause.references)
    if current.is_block:
        return clause.lead == "line"
    is_like_first = is_bare or bool(clause.is_bare and current.has_prose)
    return current.has_heading and clause.lead in ("semicolon", "line", "stop") and is_like_first


def _list_opened(previous: Clause, clause: Clause, following: Clause, current: _List | None) -> _List | None:
    """The list that is open after a clause."""
    status = status_of(clause.words)
    if status and is_status_alone(clause.words):
        is_predicate = clause.lead == "colon" and (previous.is_bare or following.lead != "colon")  # "Part 1: done"
        is_heading = following.lead in ("colon", "line", "paragraph") or "some" in clause.texts
        if is_heading and not is_predicate:
            return _List(status, has_heading=True, is_block=following.lead in ("line", "paragraph"))
    has_verb_first = clause.references and not clause.is_bare and not clause.words[0].form
    if has_verb_first and not (current and current.is_block):
        return _List(status, has_heading=False, has_prose=False) if status and clause.words[-1].form else None
    return current
