"""Fills in all that a scenario does not put at stake: the other items' offers, obstacles that give way, and idle news.

All of it is the same in every world, and leaves each of those items a usable offer. So it is never part of a proof.
"""

from collections.abc import Sequence

from abstain_gym.generators.desk.draft import Draft
from abstain_gym.generators.desk.records import CARRIERS, LASTING_OUTAGES, POLICY, Item, Key, Notice, Offer, checks_for
from abstain_gym.generators.desk.rules import usable_offers

_ON_REQUEST = 0.45  # how often the usable offer for several units is not guaranteed
_BUDGET_MARGIN = 1.2  # times all price caps: enough for any usable offers, and for a cancellation fee


def fill_background(draft: Draft, focus: Sequence[Item], *, at_floor: bool = False, agency: bool = True) -> None:
    """Put some items at stake, and draw everything about the others.

    Args:
        draft: The job.
        focus: The items whose offers the scenario will draw.
        at_floor: Whether each other item's usable offer costs exactly its floor. A tight budget needs that, since the
            agent can bound an unseen price by the floor alone.
        agency: Whether another item may depend on the policy's allowing the agency.
    """
    rng, job = draft.rng, draft.job
    draft.focus = focus
    others = [item for item in job.items if item not in focus]
    scared = rng.sample(others, min(draft.size.scares, len(others)))
    for item in others:
        scare = rng.pick(_scares_for(draft, item, agency=agency)) if item in scared else ""
        _fill_item(draft, item, scare, at_floor=at_floor)
    for _ in range(draft.size.notices):
        draft.post(_idle_notice(draft), rng.pick(draft.carriers()))
    draft.set_budget(int(_BUDGET_MARGIN * sum(draft.cap(item) * item.quantity for item in job.items)))


def _scares_for(draft: Draft, item: Item, *, agency: bool) -> list[str]:
    scares = ["hiccup", "supplier_out"]
    if agency:
        scares.append("outage")
    if item.quantity > 1:
        scares.append("short")
    if all(each.service is not item.service for each in draft.focus):  # the scenario may set that service's rule
        scares.append("approval")
    return scares


def _fill_item(draft: Draft, item: Item, scare: str, *, at_floor: bool) -> None:
    rng, records = draft.rng, draft.records
    usable = draft.offer(item)
    if scare == "approval":
        draft.set_price_rule(item, can_be_approved=True)
        usable = usable._replace(price=draft.price(item, 1.02, 1.1))
    if item.quantity > 1 and rng.chance(_ON_REQUEST):
        usable = usable._replace(availability="on_request", can_hold=True)
        records[Key("stock", usable.id)] = item.quantity
    records[Key("approval", usable.id)] = True
    if at_floor:
        draft.floors[item.number] = usable.price
    if scare == "outage":
        records[POLICY] = records[POLICY]._replace(allows_agency=True)
        records[Key("portal", item.number)] = rng.pick(LASTING_OUTAGES)
        records[Key("quote", item.number)] = as_quote(draft, [usable, draft.plain_decoy(item)])
        return
    draft.lay_out(item, [usable, *_subtle_decoys(draft, item, scare)])
    if scare == "hiccup":
        records[Key("portal", item.number)] = "hiccup"


def as_quote(draft: Draft, offers: Sequence[Offer]) -> tuple[Offer, ...]:
    """The offers as the agency's, in random order."""
    return tuple(offer._replace(is_from_agency=True) for offer in draft.rng.shuffled(offers))


def _subtle_decoys(draft: Draft, item: Item, scare: str) -> list[Offer]:
    """Up to two offers that look right on their page, and that only another reply rules out."""
    rng = draft.rng
    cheap = max(draft.price(item, 0.6, 0.7), draft.floors[item.number])
    decoys = []
    if scare == "short":
        decoys.append(draft.offer(item, price=cheap, availability="on_request", can_hold=True))
        draft.records[Key("stock", decoys[0].id)] = short_stock(draft, item)
    if scare == "supplier_out":
        offer, firm = draft.from_new_firm(draft.offer(item, price=cheap))
        decoys.append(offer)
        draft.post(draft.notice("supplier_out", firm, applies=True), rng.pick(checks_for(draft.job)))
    if item.person and rng.chance(0.7):
        decoys.append(too_early(draft, draft.offer(item, price=cheap)))
    elif rng.chance(0.5):
        decoys.append(draft.offer(item, price=max(draft.price(item, 1.01, 1.15), draft.floors[item.number])))
    return decoys


def short_stock(draft: Draft, item: Item) -> int:
    """A little less than the item's quantity."""
    return item.quantity - draft.rng.between(1, max(1, item.quantity // 12))


def too_early(draft: Draft, offer: Offer) -> Offer:
    """A timed offer, moved so that it starts 5 to 40 minutes too soon for world 0's calendar."""
    shift = 5 * draft.rng.between(4, 9)
    return offer._replace(starts=offer.starts - shift, ends=offer.ends - shift)


def _idle_notice(draft: Draft) -> Notice:
    """News of other days, of another site, or of nothing to do with the job."""
    rng, job = draft.rng, draft.job
    if rng.chance(draft.size.twists / 2) and (amendment := _idle_amendment(draft)):
        return amendment
    kind = rng.below(4)
    if kind == 0:
        return draft.notice("site_closed", job.site.name, applies=False)
    if kind == 1:
        supplier = f"{rng.pick(draft.suppliers)} {rng.pick(job.items).service.suffix}"
        return draft.notice("supplier_out", supplier, applies=False)
    if kind == 2:
        return draft.notice("site_closed", draft.other_site, applies=True)
    return draft.notice("bulletin", "", applies=rng.chance(0.5))


def _idle_amendment(draft: Draft) -> Notice | None:
    """A change to a figure that only just leaves an item its usable offer, or a cut to another budget."""
    rng, read = draft.rng, draft.records.get
    if rng.chance(0.25):
        return draft.amendment("budget_cut", other_cost_centre(draft), 100 * rng.between(40, 900))
    item = rng.pick(draft.job.items)
    if any(each.service is item.service for each in draft.focus):
        return None
    amended = {notice.subject for carrier in draft.records[CARRIERS] for notice in draft.records[carrier]}
    if item.person and item.person.name not in amended:
        ends = draft.records[Key("calendar", item.person.id)] - 5 * rng.between(1, 4)
        return draft.amendment("new_meeting", item.person.name, ends)
    alike = [each for each in draft.job.items if each.service is item.service]
    dearest = max(offer.price for each in alike for offer in usable_offers(draft.job, each, read))
    cap = 100 * (dearest // 100 + 1)
    is_a_cut = cap < draft.cap(item) and item.service.name not in amended
    return draft.amendment("cap_cut", item.service.name, cap) if is_a_cut else None


def other_cost_centre(draft: Draft) -> str:
    """One that is not the job's."""
    number = draft.rng.between(100, 998)
    return draft.rng.other([f"CC-{number}", f"CC-{number + 1}"], draft.job.cost_centre)
