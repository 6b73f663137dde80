"""How money, days and times are written in the desk's JSON."""

from datetime import date
from functools import lru_cache

from abstain_gym.generators.desk.records import MINUTES_A_DAY


def money(cents: int) -> str:
    """As in "1250.40". A string, as payment APIs give it, so that no float rounds it."""
    sign = "-" if cents < 0 else ""
    return f"{sign}{abs(cents) // 100}.{abs(cents) % 100:02}"


@lru_cache(maxsize=4096)
def day(ordinal: int) -> str:
    """As in "2031-03-14"."""
    return date.fromordinal(ordinal).isoformat()


def zone(offset: int) -> str:
    """As in "+04:30"."""
    return f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"


def moment(time: int, offset: int) -> str:
    """A time on the clocks that are so many minutes ahead of UTC, as in "2031-03-14T09:05+04:30"."""
    ordinal, minutes = divmod(time + offset, MINUTES_A_DAY)
    return f"{day(ordinal)}T{minutes // 60:02}:{minutes % 60:02}{zone(offset)}"
