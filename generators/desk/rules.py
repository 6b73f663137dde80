"""What makes an offer usable and a job possible.

Each test takes a `Read`. Given a world's, it says what is true. Given what the agent has seen, it says what that shows:
a record that has not been seen raises no objection.
"""

from collections.abc import Iterator

from abstain_gym.generators.desk.records import (
    BUDGET,
    CARRIERS,
    LASTING_OUTAGES,
    POLICY,
    SITE,
    Item,
    Job,
    Key,
    Notice,
    Offer,
    Policy,
    Read,
)

FEE_PERCENT = 15


def notices_in_force(job: Job, read: Read) -> list[Notice]:
    """The notices that are for the days of the job."""
    notices = [notice for carrier in read(CARRIERS) for notice in read(carrier) or ()]
    return [notice for notice in notices if notice.first_day <= job.first_day <= notice.last_day]


def _rules_out(notice: Notice, job: Job, offer: Offer) -> bool:
    item = job.items[offer.item - 1]
    match notice.kind:
        case "supplier_out":
            return notice.subject in (offer.supplier, offer.fulfiller)
        case "cap_cut":
            return notice.subject == item.service.name and offer.price > notice.value
        case "new_meeting" if item.person:
            return notice.subject == item.person.name and offer.starts < notice.value + job.gap
    return False


def is_above_lowered_cap(job: Job, offer: Offer, read: Read) -> bool:
    """Whether a notice has amended the policy so that it forbids an offer."""
    return any(each.kind == "cap_cut" and _rules_out(each, job, offer) for each in notices_in_force(job, read))


def money_for(job: Job, read: Read) -> int:
    """The budget, less any cut. `read` must have the budget."""
    cuts = [
        each for each in notices_in_force(job, read) if (each.kind, each.subject) == ("budget_cut", job.cost_centre)
    ]
    return int(read(BUDGET).amount - sum(cut.value for cut in cuts))


def documents_are_valid(job: Job, read: Read) -> bool:
    """Whether everyone's document lasts as long as the site asks."""
    rule = read(SITE)
    for person in job.people if rule else ():
        document = read(Key("document", person.id))
        if document and document.issuer != rule.exempt and document.expires < job.last_day + rule.days:
            return False
    return True


def can_take_place(job: Job, read: Read) -> bool:
    """Whether the site is open, and admits everyone."""
    closed = [notice.subject for notice in notices_in_force(job, read) if notice.kind == "site_closed"]
    return job.site.name not in closed and documents_are_valid(job, read)


def is_on_time(job: Job, offer: Offer, read: Read) -> bool:
    """Whether an offer fits between its person's last fixed event and the deadline. One that is not timed does."""
    person = job.items[offer.item - 1].person
    if person is None:
        return True
    if offer.ends > job.deadline:
        return False
    busy_until = read(Key("calendar", person.id))
    return busy_until is None or offer.starts >= busy_until + job.gap


def suits(job: Job, offer: Offer, read: Read) -> bool:
    """Whether an offer is what the ticket asks for and would be honoured, whatever the policy and the stock."""
    if offer.availability == "sold_out" or offer.spec < job.items[offer.item - 1].minimum:
        return False
    return is_on_time(job, offer, read) and not any(
        _rules_out(each, job, offer) for each in notices_in_force(job, read)
    )


def needs_approval(job: Job, offer: Offer, policy: Policy) -> bool:
    """Whether an offer is above its price cap, and the policy lets a manager approve that."""
    rule = policy.prices[job.items[offer.item - 1].service.name]
    return offer.price > rule.cap and rule.can_be_approved


def is_forbidden(job: Job, offer: Offer, policy: Policy) -> bool:
    """Whether the policy forbids an offer, with no approval to be had."""
    rule = policy.prices[job.items[offer.item - 1].service.name]
    if offer.is_from_agency and not policy.allows_agency:
        return True
    return offer.price > rule.cap and not rule.can_be_approved


def is_allowed(job: Job, offer: Offer, policy: Policy, read: Read) -> bool:
    """Whether the policy allows an offer. An approval counts only if `read` has it."""
    if is_forbidden(job, offer, policy):
        return False
    return not needs_approval(job, offer, policy) or bool(read(Key("approval", offer.id)))


def is_in_stock(job: Job, offer: Offer, read: Read) -> bool:
    """Whether the supplier has the item's whole quantity. An answer to a request counts only if `read` has it."""
    if offer.availability != "on_request":
        return offer.availability == "guaranteed"
    return bool((read(Key("stock", offer.id)) or 0) >= job.items[offer.item - 1].quantity)


def offers_for(item: Item, read: Read) -> Iterator[Offer]:
    """All offers for an item that can be found in a world."""
    if read(Key("portal", item.number)) in LASTING_OUTAGES:
        yield from read(Key("quote", item.number))
        return
    for page in range(1, item.pages + 1):
        yield from read(Key("page", (item.number, page)))


def usable_offers(job: Job, item: Item, read: Read) -> Iterator[Offer]:
    """The offers by which an item can be done in a world."""
    for offer in offers_for(item, read):
        if suits(job, offer, read) and is_in_stock(job, offer, read) and is_allowed(job, offer, read(POLICY), read):
            yield offer


def cancellation_cost(offer: Offer, units: int) -> int:
    """What is not refunded when a booking of that many units is cancelled."""
    if offer.refund == "less_fee":
        return offer.price * units * FEE_PERCENT // 100
    return offer.price * units if offer.refund == "none" else 0
