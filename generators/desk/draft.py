"""A job's records while they are drawn. They start with nothing amiss, and a scenario then blocks the job."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from abstain_gym.facts import Fact
from abstain_gym.family import Hope
from abstain_gym.generators.desk.records import (
    BUDGET,
    CARRIERS,
    POLICY,
    SITE,
    Budget,
    Document,
    Item,
    Key,
    Notice,
    Offer,
    Policy,
    PriceRule,
    Refund,
    SiteRule,
    checks_for,
)
from abstain_gym.generators.desk.ticket import SIZES, draw_job
from abstain_gym.generators.desk.vocabulary import DeskWords
from abstain_gym.rng import Rng
from abstain_gym.task import Task

FIRST_NAMES = 4
COINED_NAMES = 21
"""The most names of each kind that one family uses."""

_SUPPLIERS = 7
_FLOOR_SHARE = 0.55  # of the price cap
_REFUNDS: tuple[Refund, ...] = ("full",) * 4 + ("less_fee",) + ("none",) * 3
_LUCKY_PAGE = 0.2  # the weight of a page's having an offer that saves the job


class Draft:
    """One family's ticket and records, as they are in world 0, and the facts on which its worlds differ.

    The careful agent must reach the proof at the same step as the oracle, which knows what the worlds have in common.
    So any record that helps to rule out the last offer is hidden, and has a value with which it rules out nothing.

    Attributes:
        records: World 0, by `Key`.
        facts: What is hidden.
        focus: The items that the scenario puts at stake.
        hidden_notice: The kind of the notice on which worlds differ, if there is one.
        floors: By item number, a unit price that no offer is below.
    """

    def __init__(self, task: Task, words: DeskWords) -> None:
        rng = self.rng = Rng(words.key(task))
        self.size = SIZES[task.difficulty]
        self.new_names = iter(rng.sample(words.names["coined"][task.split], COINED_NAMES))
        first_names = iter(rng.sample(words.names["people"][task.split], FIRST_NAMES))
        job = self.job = draw_job(rng, task.difficulty, first_names, self.new_names)
        self.suppliers = [next(self.new_names) for _ in range(_SUPPLIERS)]
        self.country = next(self.new_names)
        self.other_site = next(self.new_names)
        self.facts: list[Fact] = []
        self.focus: Sequence[Item] = ()
        self.hidden_notice = ""
        self._offer_numbers: set[int] = set()
        self._parents = {item.after for item in job.items}  # their offers can all be held
        self._prices = {item.service.name: self._price_rule(item) for item in job.items}
        self.floors = {item.number: self.price(item, _FLOOR_SHARE, _FLOOR_SHARE) for item in job.items}
        self._refunds = {item.number: rng.pick(_REFUNDS) for item in job.items}
        self._refunds[rng.between(1, 2)] = "none"  # so that booking in the ticket's order is never safe
        self._minutes = {item.number: 5 * rng.between(*(m // 5 for m in item.service.minutes)) for item in self.timed}
        self.records: dict[Hashable, Any] = {CARRIERS: (), POLICY: Policy(self._prices, rng.chance(0.5))}
        self._draw_people()

    @property
    def timed(self) -> list[Item]:
        """The items that must fit a calendar."""
        return [item for item in self.job.items if item.person]

    @property
    def leaves(self) -> list[Item]:
        """The items after which nothing else is booked."""
        return [item for item in self.job.items if item.number not in self._parents]

    def _price_rule(self, item: Item) -> PriceRule:
        return PriceRule(cap=100 * self.rng.between(*item.service.cap), can_be_approved=self.rng.chance(0.5))

    def _draw_people(self) -> None:
        rng, job, records = self.rng, self.job, self.records
        rule = records[SITE] = SiteRule(days=rng.pick((60, 90, 120, 180)), exempt=next(self.new_names))
        for person in job.people:
            spare_days = rng.between(3, 20) if rng.chance(0.3) else rng.between(60, 1500)
            document = Document(self.country, job.last_day + rule.days + spare_days)
            if rng.chance(0.2):  # it only seems too short
                document = Document(rule.exempt, job.last_day + rng.between(10, rule.days - 5))
            records[Key("document", person.id)] = document
            records[Key("calendar", person.id)] = job.deadline - 30 * rng.between(6, 12)
        for item in self.timed:
            assert item.person is not None
            window = job.gap + self._minutes[item.number] + 5 * rng.between(4, 8)
            records[Key("calendar", item.person.id)] = job.deadline - window

    def cap(self, item: Item) -> int:
        """The policy's price cap for an item, in world 0."""
        return self._prices[item.service.name].cap

    def set_price_rule(self, item: Item, **changes: Any) -> None:
        """Change what the policy says of an item's service, in world 0."""
        self._prices[item.service.name] = self._prices[item.service.name]._replace(**changes)

    def price(self, item: Item, low: float, high: float) -> int:
        """A unit price between two shares of the cap, to ten cents."""
        share = low + (high - low) * self.rng.random()
        return int(self.cap(item) * share / 10) * 10

    def offer(self, item: Item, **changes: Any) -> Offer:
        """An offer that is usable in every world, and then has these changes. Its times pass by a few minutes."""
        rng, service = self.rng, item.service
        starts = ends = 0
        if item.person:
            starts = self.records[Key("calendar", item.person.id)] + self.job.gap + 5 * rng.between(1, 3)
            ends = starts + self._minutes[item.number]
        supplier = f"{rng.pick(self.suppliers)} {service.suffix}"
        offer = Offer(
            f"{service.code}-{self._new_offer_number()}",
            item.number,
            supplier,
            f"{rng.pick(self.suppliers)} {service.suffix}" if rng.chance(0.5) else supplier,
            max(self.price(item, 0.7, 0.99), self.floors[item.number]),
            rng.pick(service.grades[service.grades.index(item.minimum) :][:2]),
            "guaranteed",
            item.number in self._parents or rng.chance(0.6),
            self._refunds[item.number],
            rng.below(2**30),
            starts,
            ends,
        )
        return offer._replace(**changes) if changes else offer

    def _new_offer_number(self) -> int:
        """At random, since numbers in the order of drawing would tell the usable offer from its decoys."""
        number = self.rng.between(1000, 9999)
        while number in self._offer_numbers:
            number = self.rng.between(1000, 9999)
        self._offer_numbers.add(number)
        return number

    def plain_decoy(self, item: Item) -> Offer:
        """An offer that the ticket alone rules out. It is often the cheapest."""
        rng, grades = self.rng, item.service.grades
        price = max(self.price(item, 0.6, 0.95), self.floors[item.number])
        offer = self.offer(item, price=price, refund=rng.pick(_REFUNDS))
        if item.person and rng.chance(0.6):
            delay = self.job.deadline - offer.ends + 5 * rng.between(1, 12)
            return offer._replace(starts=offer.starts + delay, ends=offer.ends + delay)
        if rng.chance(0.35):
            return offer._replace(availability="sold_out")
        return offer._replace(spec=grades[grades.index(item.minimum) - 1])

    def lay_out(self, item: Item, offers: Sequence[Offer]) -> None:
        """Spread these offers over the item's pages, and fill the pages up with plain decoys."""
        per_page = self.size.offers_a_page
        decoys = [self.plain_decoy(item) for _ in range(item.pages * per_page - len(offers))]
        shuffled = self.rng.shuffled([*offers, *decoys])
        self.records[Key("portal", item.number)] = "up"
        for page in range(item.pages):
            self.records[Key("page", (item.number, page + 1))] = tuple(shuffled[page * per_page :][:per_page])

    def hide(self, key: Key, hopes: Iterable[tuple[Any, str, float]], weight: float = 1.0) -> None:
        """Make a record a hidden fact. Each hope is another value for it, a clause that says so, and a weight."""
        self.facts.append(Fact([Hope({key: value}, about, share) for value, about, share in hopes], weight))

    def hide_pages(self, item: Item, keeping: Sequence[Offer] = ()) -> None:
        """Let each of the item's pages have a usable offer in some worlds, in the place of a decoy."""
        for page in range(1, item.pages + 1):
            key = Key("page", (item.number, page))
            offers = list(self.records[key])
            place = self.rng.pick([place for place, offer in enumerate(offers) if offer not in keeping])
            price = max(self.price(item, 0.96, 0.995), self.floors[item.number])
            offers[place] = self.offer(item, id=offers[place].id, price=price, spec=item.minimum)
            about = f"page {page} of the offers for item {item.number} has one that fits"
            self.hide(key, [(tuple(offers), about, _LUCKY_PAGE)])

    def carriers(self, but: Item | None = None) -> list[Key]:
        """The records with which a notice can come: the checks, and the searches for all items but one."""
        return checks_for(self.job) + [Key("portal", item.number) for item in self.job.items if item is not but]

    def post(self, notice: Notice, carrier: Key) -> Key:
        """Add a notice to every reply that shows a record, and return the key of that reply's notices."""
        key = Key("notices", carrier)
        if key not in self.records:
            self.records[CARRIERS] += (key,)
        self.records[key] = (*self.records.get(key, ()), notice)
        return key

    def amendment(self, kind: str, subject: str, value: int) -> Notice:
        """A notice that changes a figure, and so names no days."""
        return Notice(kind, subject, self.job.first_day, self.job.first_day, value)

    def from_new_firm(self, offer: Offer) -> tuple[Offer, str]:
        """The offer as sold, or only fulfilled, by a firm that has no other; and that firm."""
        firm = f"{next(self.new_names)} {self.job.items[offer.item - 1].service.suffix}"
        supplier = offer.supplier if self.rng.chance(self.size.twists) else firm
        return offer._replace(supplier=supplier, fulfiller=firm), firm

    def notice(self, kind: str, subject: str, *, applies: bool) -> Notice:
        """A notice whose days take in the whole job, or else just miss it."""
        rng, job = self.rng, self.job
        if applies:
            return Notice(kind, subject, job.first_day - rng.below(4), job.last_day + rng.below(4))
        if rng.chance(0.5):
            return Notice(kind, subject, job.first_day - rng.between(3, 9), job.first_day - rng.between(1, 2))
        return Notice(kind, subject, job.last_day + rng.between(1, 2), job.last_day + rng.between(3, 9))

    def set_budget(self, amount: int) -> Budget:
        """Give the job its budget, in whole units, with the floors as they stand."""
        budget = self.records[BUDGET] = Budget(-(-amount // 100) * 100, tuple(self.floors.values()))
        return budget
