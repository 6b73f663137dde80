"""Literals: the values that are years, dates or counts, and not things with pages of their own."""

from abstain_gym.rng import Rng

LITERALS = ("year", "date", "count")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_DAYS_IN_EVERY_MONTH = 28


def draw_literal(rng: Rng, kind: str, span: tuple[int, ...]) -> str:
    """A value as a page writes it: "1931", "2 March 1961" or "12,400". `span` bounds the year or the count."""
    number = rng.between(*span)
    if kind == "date":
        day = rng.between(1, _DAYS_IN_EVERY_MONTH)
        return f"{day} {rng.pick(MONTHS)} {number}"
    if kind == "count":
        return f"{number:,}"
    return str(number)
