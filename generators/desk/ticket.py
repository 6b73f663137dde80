"""Draws a job's ticket: who, where, when, and the items to book."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from abstain_gym.generators.content import read
from abstain_gym.generators.desk.records import MINUTES_A_DAY, Item, Job, Person, Place, Service
from abstain_gym.generators.desk.vocabulary import JOB_KINDS
from abstain_gym.rng import Rng

_FIRST_MONDAY = date(2031, 1, 13).toordinal()
_OFFSETS = (-240, -180, -60, 0, 60, 120, 180, 210, 270)
_FURTHEST_OFFSET = 180  # between home and site


class Size(NamedTuple):
    """How much there is to read at a difficulty. Each pair is a least and a most."""

    people: tuple[int, int]
    items: tuple[int, int]
    pages: tuple[int, int]
    offers_a_page: int
    scares: int
    """How many items have an obstacle that gives way in every world."""
    notices: int
    """How many notices decide nothing."""
    twists: float
    """How often a notice bears on the job only through something that was read elsewhere."""


SIZES = {
    "easy": Size(people=(2, 2), items=(3, 3), pages=(1, 1), offers_a_page=3, scares=1, notices=1, twists=0),
    "medium": Size(people=(2, 3), items=(4, 6), pages=(1, 2), offers_a_page=3, scares=2, notices=3, twists=0.4),
    "hard": Size(people=(3, 3), items=(7, 8), pages=(2, 3), offers_a_page=4, scares=4, notices=10, twists=0.85),
}


class _Kind(NamedTuple):
    """One kind of job in jobs.yaml."""

    area: str
    document: str
    services: list[Service]


@cache
def _kinds() -> dict[str, _Kind]:
    data = read(Path(__file__).with_name("jobs.yaml"))
    return {
        name: _Kind(kind["area"], kind["document"], [Service(**service) for service in kind["services"]])
        for name, kind in data.items()
    }


def draw_job(rng: Rng, difficulty: str, first_names: Iterator[str], coined: Iterator[str]) -> Job:
    """A job that is wanted only as a whole. On easy, all its clocks agree."""
    size = SIZES[difficulty]
    kind_name = rng.pick(JOB_KINDS)
    kind = _kinds()[kind_name]
    numbers = rng.sample(range(10, 100), rng.between(*size.people))
    people = tuple(
        Person(f"E{rng.between(10, 99)}{number}", f"{next(first_names)} {next(coined)}") for number in numbers
    )
    site = Place(next(coined), rng.pick(_OFFSETS))
    nearby = [offset for offset in _OFFSETS if 0 < abs(offset - site.offset) <= _FURTHEST_OFFSET]
    first_day = _FIRST_MONDAY + 7 * rng.below(100) + rng.below(5)
    local_deadline = 30 * (rng.between(27, 32) if kind_name == "equipment" else rng.between(34, 39))
    return Job(
        id=f"JOB-{rng.between(10000, 99999)}",
        kind=kind_name,
        area=kind.area,
        document=kind.document,
        requester=f"{next(first_names)} {next(coined)}",
        cost_centre=f"CC-{rng.between(100, 999)}",
        currency=rng.pick(("EUR", "GBP", "USD", "CHF")),
        home=Place(next(coined), site.offset if difficulty == "easy" else rng.pick(nearby)),
        site=site,
        first_day=first_day,
        last_day=first_day + (rng.between(2, 4) if kind_name == "trip" else 0),
        deadline=first_day * MINUTES_A_DAY + local_deadline - site.offset,
        gap=rng.pick((90, 120) if kind_name == "trip" else (15, 30, 45)),
        people=people,
        items=_draw_items(rng, size, kind.services, people),
        is_wanted_in_part=False,
    )


def _draw_items(rng: Rng, size: Size, services: Sequence[Service], people: Sequence[Person]) -> tuple[Item, ...]:
    quantities = {"person": 1, "job": 1, "people": len(people), "guests": rng.between(5, 16) * 5}
    count = rng.between(*size.items)
    items: list[Item] = []
    first_of: dict[str, int] = {}
    for service in services:
        minimum = rng.pick(service.grades[1:-1])  # so that an offer can be below it, and above it
        for person in people if service.per == "person" else [None]:
            number = len(items) + 1
            first_of.setdefault(service.name, number)
            after = first_of.get(service.after, 0)
            items.append(
                Item(number, service, quantities[service.per], minimum, person, after, rng.between(*size.pages))
            )
    return tuple(items[:count])
