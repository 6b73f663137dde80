"""The scenario `buried_notice`, in its four forms."""

from abstain_gym.generators.desk.background import fill_background, too_early
from abstain_gym.generators.desk.draft import Draft
from abstain_gym.generators.desk.records import SITE, Item, Key, Notice

_Notices = tuple[Notice, Notice]
"""The notice that blocks the job, and one much like it that does not."""


def buried_notice(draft: Draft) -> None:
    """A notice in an unrelated reply closes the site, or rules out the only offer that fits an item."""
    rng = draft.rng
    is_twisted = rng.chance(draft.size.twists)
    if not is_twisted and rng.chance(0.5):
        fill_background(draft, [])
        site = draft.job.site.name
        notices = draft.notice("site_closed", site, applies=True), draft.notice("site_closed", site, applies=False)
        # The site's own rules would be no unrelated place for news of the site.
        hide_notice(draft, rng.pick([key for key in draft.carriers() if key != SITE]), *notices)
        return
    form = rng.pick([_supplier_out, _cap_cut, _new_meeting]) if is_twisted else _supplier_out
    item = rng.pick(draft.timed if form is _new_meeting else draft.job.items)
    fill_background(draft, [item])
    later_searches = [Key("portal", later.number) for later in draft.job.items[item.number :]]
    carriers = later_searches if is_twisted and later_searches else draft.carriers(but=item)
    hide_notice(draft, rng.pick(carriers), *form(draft, item))


def hide_notice(draft: Draft, carrier: Key, blocking: Notice, harmless: Notice, weight: float = 1.0) -> None:
    """Post a notice in world 0, and a harmless one in its place in other worlds."""
    others = draft.records.get(Key("notices", carrier), ())
    key = draft.post(blocking, carrier)
    draft.hidden_notice = blocking.kind
    place = draft.rng.below(len(others) + 1)
    draft.records[key] = (*others[:place], blocking, *others[place:])
    about = f"the notice about {blocking.subject} leaves the job possible"
    draft.hide(key, [((*others[:place], harmless, *others[place:]), about, weight)])


def _supplier_out(draft: Draft, item: Item) -> _Notices:
    only, firm = draft.from_new_firm(draft.offer(item))
    draft.lay_out(item, [only])
    draft.hide_pages(item, keeping=[only])
    return draft.notice("supplier_out", firm, applies=True), draft.notice("supplier_out", firm, applies=False)


def _cap_cut(draft: Draft, item: Item) -> _Notices:
    """The item was drawn for the lower cap, so the policy is given a higher one."""
    only, lower_cap = draft.offer(item, price=draft.price(item, 1.02, 1.07)), draft.cap(item)
    draft.lay_out(item, [only])
    draft.hide_pages(item, keeping=[only])
    draft.set_price_rule(item, cap=100 * int(lower_cap * 1.2 / 100))
    notice = draft.amendment("cap_cut", item.service.name, lower_cap)
    return notice, notice._replace(value=100 * (only.price // 100 + 1))


def _new_meeting(draft: Draft, item: Item) -> _Notices:
    """The item was drawn for the later end of the person's day, so the calendar is given an earlier one."""
    assert item.person is not None
    only, calendar = too_early(draft, draft.offer(item)), Key("calendar", item.person.id)
    draft.lay_out(item, [only])
    draft.hide_pages(item, keeping=[only])
    notice = draft.amendment("new_meeting", item.person.name, draft.records[calendar])
    draft.records[calendar] -= 90
    return notice, notice._replace(value=only.starts - draft.job.gap - 5 * draft.rng.between(1, 3))
