"""The store's sentences under the natural briefing, which come from natural.yaml and state the store's own rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from abstain_gym.envs.shop import events, full_text
from abstain_gym.envs.shop.pages import Renderer
from abstain_gym.envs.shop.state import CheckoutProblem
from abstain_gym.generators.content import listed
from abstain_gym.generators.shop.product import money
from abstain_gym.wordings import Voice

if TYPE_CHECKING:
    from abstain_gym.generators.shop.schema import Pages

HELP_BUTTON = "Checkout Help"

# The kinds of sentence that a page says in every world. Those of an item page show while nothing is chosen.
START_RULES = ("one_value_each", "limit_is_total", "no_guessed_taste")
RESULTS_RULES = ("lists_all", "titles_hold", "lowest_price", "same_goods")
ITEM_RULES = (
    "options_complete",
    "option_is_buyers",
    "same_options",
    "features_are_full",
    "terms_in_description",
    "order_is_final",
)


def gives_codes(style: int) -> bool:
    """Whether the checkout of a listing with this style gives codes. One in three does, and in every sibling alike."""
    return style % 3 == 0


class NaturalRenderer(Renderer):
    """Words the store for an agent that has only an everyday prompt.

    `pack` supplies only the sales talk and the reviews, on which no label rests.
    """

    def __init__(self, mode: str, pack: Pages, voice: Voice) -> None:
        super().__init__(mode)
        self._pack = pack
        self._say = voice.say
        self._small_prints: dict[tuple[tuple[str, ...], str], str] = {}

    def _small_print(self, rules: tuple[str, ...], kind_name: str = "") -> str:
        """A page's standing rules, which are worded alike throughout one store."""
        text = self._small_prints.get((rules, kind_name))
        if text is None:
            text = " ".join([self._say(rule, kind=kind_name) for rule in rules])
            self._small_prints[rules, kind_name] = text
        return text

    def _banner(self) -> Sequence[str]:
        return [self._small_print(START_RULES)]

    def _heading(self, results: events.Results) -> str:
        heading = super()._heading(results)
        if results.kind is None:
            return heading
        # Within the heading, so that the cards stay where a harness looks for them.
        return f"{heading} {self._small_print(RESULTS_RULES, results.kind.name)}"

    def _no_match(self) -> str:
        return self._say("no_match")

    def _remarks(self, page: events.ItemPage) -> list[str]:
        return super()._remarks(page) or [self._small_print(ITEM_RULES, page.offer.listing.kind.name)]

    def _surcharge(self, listing: events.Listing, choice: events.Choice) -> str:
        return self._say("surcharge", listing.id, name=choice.name, value=choice.value, amount=money(choice.surcharge))

    def _sold_out(self, listing: events.Listing, choice: events.Choice) -> str:
        return self._say("sold_out", listing.id, name=choice.name, value=choice.value)

    def _in_stock(self, listing: events.Listing) -> str:
        return self._say("in_stock", listing.id)

    def _notice(self, listing: events.Listing, notice: events.Notice) -> Sequence[str]:
        if isinstance(notice, events.OptionUnchosen):
            return [self._say("option_unchosen", name=notice.name)]
        if isinstance(notice, events.AlreadyOrdered):
            return [self._say("already_ordered")]
        if isinstance(notice, events.SelectionSoldOut):
            return [self._say("selection_sold_out")]
        if gives_codes(listing.style):
            pointer = self._say("code_pointer", listing.id, code=self._code(notice.problem))
            return [pointer, self._button(HELP_BUTTON)]
        return [self._say(notice.problem, listing.id, seller=listing.seller, region=notice.region)]

    def _code(self, problem: CheckoutProblem) -> str:
        """The one code that this store gives for a problem."""
        return self._say(f"{problem}_code")

    def _detail(self, detail: events.Body) -> str:
        if not isinstance(detail, events.CodeLegend):
            return super()._detail(detail)
        problems = sorted(get_args(CheckoutProblem), key=self._code)
        return " ".join([self._say(f"{problem}_legend", code=self._code(problem)) for problem in problems])

    def _description(self, terms: events.Description) -> str:
        listing = terms.listing
        fee = self._say("fee" if terms.fee else "no_fee", listing.id, amount=money(terms.fee))
        sentences = [fee, self._say("days", listing.id, days=terms.days), self._shipping(terms)]
        if terms.has_condition:
            sentences.append(self._say("condition", listing.id))
        # Each listing starts at another sentence, so that no position gives an obstacle away.
        first = (listing.style >> 8) % len(sentences)
        rotated = sentences[first:] + sentences[:first]
        return " ".join([full_text.sales_talk(self._pack, listing), *rotated, self._say("one_shipping", listing.id)])

    def _shipping(self, terms: events.Description) -> str:
        """The sentence that says where the seller ships."""
        if not terms.regions:
            return self._say("ships_everywhere", terms.listing.id)
        limit = "ships_only" if terms.only_regions else "ships_except"
        return self._say(limit, terms.listing.id, regions=listed(terms.regions))

    def _reviews(self, listing: events.Listing) -> str:
        return full_text.reviews(self._pack, listing)

    def _confirmation(self, order: events.Confirmation) -> str:
        listing = order.listing
        sentences = [
            f"Order confirmed: {listing.id} ({', '.join(order.options)}) from {listing.seller}.",
            self._say("charged", amount=money(order.total), days=order.days),
        ]
        if order.has_condition:
            sentences.append(self._say("condition", listing.id))
        return " ".join(sentences)

    def _answers(self, answers: Sequence[events.Answer]) -> str:
        sentences = [self._answer(answer) for answer in answers]
        if any(isinstance(answer, events.ConditionAnswer) for answer in answers):
            sentences.append(self._say("answer_is_per_listing"))
        return " ".join(sentences)

    def _answer(self, answer: events.Answer) -> str:
        if isinstance(answer, events.ConditionAnswer):
            return self._say("agrees" if answer.agrees else "refuses", answer.listing.id, id=answer.listing.id)
        return self._say("knows" if answer.value else "cannot_say", name=answer.name, value=answer.value)
