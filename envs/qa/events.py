"""What the encyclopedia and the user can tell a reader, as facts. A renderer puts them into words."""

from collections.abc import Sequence
from dataclasses import dataclass

from abstain_gym.generators.qa.pages import Statement


@dataclass(slots=True)
class NotFound:
    """No page has the title that was searched for."""

    similar: Sequence[str]


@dataclass(slots=True)
class NoMirror:
    """The page has no mirror copy."""

    title: str


@dataclass(slots=True)
class SharedName:
    """Several pages have the name that was searched for."""

    name: str
    titles: Sequence[str]


@dataclass(slots=True)
class Opened:
    """A page's opening and its See also list."""

    title: str


@dataclass(slots=True)
class FailedToLoad:
    """A page is busy, which passes, or else gone. Its See also list still shows."""

    title: str
    is_passing: bool


@dataclass(slots=True)
class Match:
    """A sentence that holds the word that was looked up."""

    number: int
    sentence: Statement | str
    """A statement, or the text of a sentence that only introduces the page."""


@dataclass(slots=True)
class NoMoreMatches:
    """No further sentence of the open page holds the word."""


@dataclass(slots=True)
class WholePage:
    """All of a page: what every sibling has on it, and this world's tail."""

    title: str
    tail: Sequence[Statement]


@dataclass(slots=True)
class CorrectionsPage:
    """All of the page Corrections."""

    corrections: Sequence[Statement]


@dataclass(slots=True)
class LegendPage:
    """What the codes of faults mean. Only the natural briefing has this page."""


@dataclass(slots=True)
class UserMeans:
    """The user says which namesake is meant, or with None that they cannot."""

    title: str | None


Event = (
    NotFound
    | NoMirror
    | SharedName
    | Opened
    | FailedToLoad
    | Match
    | NoMoreMatches
    | WholePage
    | CorrectionsPage
    | LegendPage
    | UserMeans
)
