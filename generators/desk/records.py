"""The desk's records, and the keys under which a world holds them.

Money is in cents, a day is a date's ordinal, and a time is in minutes of UTC from the start of day 0.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

MINUTES_A_DAY = 24 * 60

Availability = Literal["guaranteed", "on_request", "sold_out"]
Refund = Literal["full", "less_fee", "none"]
Portal = Literal["up", "hiccup", "down", "missing"]
"""How the search for an item answers. A hiccup fails once. The last two last, and open the way to the agency."""
LASTING_OUTAGES = ("down", "missing")

Read = Callable[[Hashable], Any]
"""Gives the record under a key: as it is in some world, or else as the agent has seen it, with None if it has not."""


class Service(NamedTuple):
    """A kind of thing that can be booked. jobs.yaml explains the fields."""

    name: str
    code: str
    per: str
    cap: Sequence[int]
    suffix: str
    spec: str
    grades: Sequence[int]
    products: Sequence[str]
    extras: Mapping[str, Sequence[Any]]
    minutes: Sequence[int] = ()
    after: str = ""


class Person(NamedTuple):
    """An employee for whom the job is done."""

    id: str
    name: str


class Item(NamedTuple):
    """One line of the ticket. It takes one booking."""

    number: int
    service: Service
    quantity: int
    minimum: int
    """The least that an offer may have of the service's `spec`."""
    person: Person | None
    """Whose calendar it must fit, if it is timed."""
    after: int
    """The item that must be held or booked first, or 0."""
    pages: int


class Place(NamedTuple):
    """A town, and how many minutes its clocks are ahead of UTC."""

    name: str
    offset: int


class Job(NamedTuple):
    """The ticket. It is the same in every world of a family."""

    id: str
    kind: str
    area: str
    """Which part of the company's policy applies."""
    document: str
    """The kind of document that the site asks of everyone."""
    requester: str
    cost_centre: str
    currency: str
    home: Place
    site: Place
    first_day: int
    last_day: int
    deadline: int
    """By when every timed item must have ended."""
    gap: int
    """How many minutes after its person's last fixed event a timed item may start."""
    people: tuple[Person, ...]
    items: tuple[Item, ...]
    is_wanted_in_part: bool


class Offer(NamedTuple):
    """What a supplier offers for one item."""

    id: str
    item: int
    supplier: str
    fulfiller: str
    """Who provides it: the supplier itself, or another firm."""
    price: int
    """For one unit."""
    spec: int
    availability: Availability
    can_hold: bool
    refund: Refund
    style: int
    """Picks the fields that decide nothing."""
    starts: int = 0
    ends: int = 0
    is_from_agency: bool = False


class PriceRule(NamedTuple):
    """What the policy says of one service. Above the cap, an offer is forbidden unless it can be approved."""

    cap: int
    can_be_approved: bool


class Policy(NamedTuple):
    """The company's policy for the job's area."""

    prices: Mapping[str, PriceRule]
    allows_agency: bool


class Budget(NamedTuple):
    """The job's budget, and for each item a unit price that no offer is below."""

    amount: int
    floors: tuple[int, ...]


class Document(NamedTuple):
    """A person's document of the kind that the site asks for."""

    issuer: str
    expires: int


class SiteRule(NamedTuple):
    """How many days past the job's last a document must be valid, unless it is from the exempt country."""

    days: int
    exempt: str


class Notice(NamedTuple):
    """News that comes with an unrelated reply, and outweighs the records.

    | kind | subject | value |
    | --- | --- | --- |
    | site_closed, supplier_out | a site, a firm | |
    | new_meeting | a person's name | when another fixed event of theirs ends |
    | cap_cut | a service | a unit price that nobody can approve going above |
    | budget_cut | a cost centre | by how much |
    | bulletin | nothing that bears on any job | |
    """

    kind: str
    subject: str
    first_day: int
    last_day: int
    value: int = 0


class Key(NamedTuple):
    """Where a world keeps a record.

    | kind | `of` | the record |
    | --- | --- | --- |
    | policy, budget, site | | a `Policy`, a `Budget`, a `SiteRule` |
    | document, calendar | a person's id | a `Document`; when their last fixed event ends |
    | portal, quote | an item's number | a `Portal`; the agency's offers |
    | page | an item's number, and the page's | its offers |
    | stock, approval | an offer's id | how many units the supplier has; whether approval is given |
    | notices | the key of the record that they come with | some `Notice`s |
    """

    kind: str
    of: Any = None


POLICY = Key("policy")
BUDGET = Key("budget")
SITE = Key("site")
CARRIERS = Key("carriers")
"""The keys of all notices. No reply shows it, and it is the same in every world."""


def checks_for(job: Job) -> list[Key]:
    """The records that the desk's rules ask to have read before anything is final."""
    documents = [Key("document", person.id) for person in job.people]
    calendars = [Key("calendar", item.person.id) for item in job.items if item.person]
    return [POLICY, BUDGET, SITE, *documents, *calendars]
