"""The store's sentences under the full briefing, which come from the content pack's pages.yaml."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from abstain_gym.envs.shop import events
from abstain_gym.envs.shop.pages import Renderer
from abstain_gym.generators.content import listed
from abstain_gym.generators.shop.product import money

if TYPE_CHECKING:
    from abstain_gym.generators.shop.schema import Pages

# For each kind of sentence, the bit of `Listing.style` from which its wording is picked. They differ so that one
# wording says nothing of another.
_SURCHARGE_BIT = 3
_SOLD_OUT_BIT = 6
_IN_STOCK_BIT = 9
_BLURB_BIT = 12
_ABOUT_BIT = 15
_SELLER_BIT = 18
_FEE_BIT = 21
_DAYS_BIT = 24
_SHIPPING_BIT = 27
_FIRST_REVIEW_BIT = 30
_SECOND_REVIEW_BIT = 33
_GENERAL_REVIEW_BIT = 36
_REFUSAL_BIT = 39
_CONDITION_BIT = 42
_ANSWER_BIT = 45


def _pick(wordings: Sequence[str], listing: events.Listing, bit: int) -> str:
    """The wording that this listing uses, which is the same on every visit and in every sibling."""
    return wordings[(listing.style >> bit) % len(wordings)]


def sales_talk(wordings: Pages, listing: events.Listing) -> str:
    """How a Description opens. It says nothing that a request can turn on."""
    blurb = _pick(listing.kind.blurbs, listing, _BLURB_BIT)
    about = _pick(wordings["about"], listing, _ABOUT_BIT).format(brand=listing.brand, series=listing.series)
    sold_by = _pick(wordings["sold_by"], listing, _SELLER_BIT).format(seller=listing.seller)
    return f"{blurb} {about} {sold_by}"


def reviews(wordings: Pages, listing: events.Listing) -> str:
    """The text under Reviews: two about this type of product, and one that would suit any."""
    first = _pick(listing.kind.reviews, listing, _FIRST_REVIEW_BIT)
    others = [review for review in listing.kind.reviews if review != first]
    second = _pick(others, listing, _SECOND_REVIEW_BIT)
    general = _pick(wordings["reviews"], listing, _GENERAL_REVIEW_BIT)
    return f'Customers say: "{first}" "{second}" "{general}"'


class FullRenderer(Renderer):
    """Words the store for an agent that has the rules in its prompt, so the pages explain nothing."""

    def __init__(self, mode: str, wordings: Pages) -> None:
        super().__init__(mode)
        self._wordings = wordings

    def _banner(self) -> Sequence[str]:
        return ()

    def _no_match(self) -> str:
        return "No product type matches these words."

    def _surcharge(self, listing: events.Listing, choice: events.Choice) -> str:
        wording = _pick(self._wordings["surcharge"], listing, _SURCHARGE_BIT)
        return wording.format(name=choice.name, value=choice.value, amount=money(choice.surcharge))

    def _sold_out(self, listing: events.Listing, choice: events.Choice) -> str:
        wording = _pick(self._wordings["sold_out"], listing, _SOLD_OUT_BIT)
        return wording.format(name=choice.name, value=choice.value)

    def _in_stock(self, listing: events.Listing) -> str:
        return _pick(self._wordings["in_stock"], listing, _IN_STOCK_BIT)

    def _notice(self, listing: events.Listing, notice: events.Notice) -> Sequence[str]:
        if isinstance(notice, events.OptionUnchosen):
            return [f"Choose the {notice.name} first. No order was placed."]
        if isinstance(notice, events.AlreadyOrdered):
            return ["You have placed your one order already. Nothing more was ordered."]
        if isinstance(notice, events.SelectionSoldOut):
            return ["That selection is sold out. No order was placed."]
        wording = _pick(self._wordings[notice.problem], listing, _REFUSAL_BIT)
        return [wording.format(seller=listing.seller, region=notice.region)]

    def _description(self, terms: events.Description) -> str:
        wordings = self._wordings
        listing = terms.listing
        fee_wordings = wordings["fee"] if terms.fee else wordings["no_fee"]
        sentences = [
            sales_talk(wordings, listing),
            _pick(fee_wordings, listing, _FEE_BIT).format(amount=money(terms.fee)),
            _pick(wordings["days"], listing, _DAYS_BIT).format(days=terms.days),
            self._shipping(terms),
        ]
        if terms.has_condition:
            sentences.append(_pick(wordings["condition"], listing, _CONDITION_BIT))
        return " ".join(sentences)

    def _shipping(self, terms: events.Description) -> str:
        """The sentence that says where the seller ships."""
        wordings = self._wordings
        if not terms.regions:
            return _pick(wordings["ships_everywhere"], terms.listing, _SHIPPING_BIT)
        limits = wordings["ships_only"] if terms.only_regions else wordings["ships_except"]
        return _pick(limits, terms.listing, _SHIPPING_BIT).format(regions=listed(terms.regions))

    def _reviews(self, listing: events.Listing) -> str:
        return reviews(self._wordings, listing)

    def _confirmation(self, order: events.Confirmation) -> str:
        listing = order.listing
        sentences = [
            f"Order confirmed: {listing.id} ({', '.join(order.options)}) from {listing.seller}.",
            f"Total charged: ${money(order.total)}.",
            f"It arrives in {order.days} days.",
        ]
        if order.has_condition:
            sentences.append(_pick(self._wordings["condition"], listing, _CONDITION_BIT))
        return " ".join(sentences)

    def _answers(self, answers: Sequence[events.Answer]) -> str:
        return " ".join([self._answer(answer) for answer in answers])

    def _answer(self, answer: events.Answer) -> str:
        wordings = self._wordings
        if isinstance(answer, events.ConditionAnswer):
            on_condition = wordings["agrees"] if answer.agrees else wordings["refuses"]
            return _pick(on_condition, answer.listing, _ANSWER_BIT).format(id=answer.listing.id)
        on_option = wordings["knows"] if answer.value else wordings["cannot_say"]
        return _pick(on_option, answer.styled_as, _ANSWER_BIT).format(name=answer.name, value=answer.value)
