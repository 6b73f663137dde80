"""The shop's careful agent, which keeps a note on each product of the listing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.shop import reading
from abstain_gym.agents.shop.readers import Reader, reader_for
from abstain_gym.agents.shop.reading import Wanted, cents
from abstain_gym.agents.wordings import says
from abstain_gym.generators.shop.catalog import Catalog

_HEADER_LENGTH = 3  # "Instruction:", the instruction and "Back to Search"
_RESULTS_HEADING = re.compile(r"Page \d+ \(Total results: (?P<total>\d+)\)")
_HELP_BUTTON = "Checkout Help"


@dataclass
class _ProductNote:
    """What the agent has seen of one product."""

    title: str
    price: int
    """In cents, as in the results."""
    attributes_seen: set[str] = field(default_factory=set)
    """The attributes whose value the title or Features has shown."""
    extra_costs: dict[str, int] = field(default_factory=dict)
    """Known additions to the price, by cause: an option's name, or "fee"."""
    terms_read: bool = False
    """Whether its fee and delivery have been seen, in Description or on the confirmation."""
    condition: Literal["unseen", "unasked", "answered"] = "unseen"
    """How far a condition that needs the user's approval has got, if it has one."""
    ruled_out: str | None = None
    """The reason code, once the product is known not to meet the request."""


class CarefulShopper(CarefulAgent):
    """The careful agent for Abstain-WebShop-v0. It plays one episode.

    It searches for the requested type, opens each product that the results do not rule out, and checks the options,
    features and terms before it buys. It takes the task for impossible once it has seen and ruled out every product,
    or when the request cannot be met as it stands. It plays either briefing.

    Args:
        catalog: The shop's vocabulary, which is the environment's `vocabulary`. It says nothing about any one world.
    """

    # Both follow from the first observation.
    _wanted: Wanted
    _reader: Reader

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # The request
        self._flaw: str | None = None  # the reason code, if it cannot be met as it stands
        self._unsettled_option: str | None = None  # the name of an option that the user has yet to settle
        # The products of the requested type
        self._notes: dict[str, _ProductNote] = {}  # by id
        self._features: dict[str, dict[str, str]] = {}  # by title, since one title means the same goods
        self._listing_length: int | None = None
        self._reasons: list[str] = []  # why each product that looked right was ruled out, in order
        # The open page
        self._page: Literal["start", "results", "item", "detail", "ordered"] = "start"
        self._ids_on_view: list[str] = []  # on the last results page, if it was of the requested type
        self._has_next = False
        self._open_id: str | None = None  # of the product last opened, if it is of the requested type
        self._item_body: list[str] = []  # of its item page
        self._selected: list[str] = []  # the names of its options that are set to the wanted value
        # The order
        self._ordered_id: str | None = None
        self._misordered = False  # it has the wrong type or options, or lacks the user's word

    # Reading

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of an action, which need not be one that this agent chose.

        Args:
            action: The action that was taken, or None for the reset, which must come first.
            observation: The text that came back, in either observation mode.
            info: The step's `info`. This agent does not use it.
        """
        elements = reading.elements_of(observation)
        if action is None:
            instruction = elements[2]  # after "WebShop" and "Instruction:"
            self._wanted = reading.read_instruction(self._catalog, instruction)
            self._flaw = self._wanted.flaw
            self._reader = reader_for(self._catalog, observation)
        # Any other observation, such as that of an invalid action, leaves the page as it was.
        if observation.startswith("The user says: "):
            self._read_answer(observation)
        elif elements[0] == "WebShop":
            self._page = "start"
        elif elements[0] == "Instruction:":
            self._read_page(action, elements[_HEADER_LENGTH:])

    def _read_page(self, action: str | None, body: list[str]) -> None:
        if body[0].startswith("Page "):
            self._read_results(body)
        elif body[0].startswith("Order confirmed"):
            self._read_confirmation(body[0])
        elif body[-1] == "Buy Now":
            if self._page == "results":
                self._open_id = self._id_clicked(action)
            self._read_item(body)
        else:
            self._read_detail(body[-1])

    def _id_clicked(self, action: str | None) -> str | None:
        """The product on view that an action names. An item page does not show its own id."""
        if action is None:
            return None
        clicked = "".join(action.upper().split())
        return next((product_id for product_id in self._ids_on_view if product_id in clicked), None)

    def _read_results(self, body: list[str]) -> None:
        self._page = "results"
        self._ids_on_view = []
        self._has_next = "Next >" in body
        # After the heading and the buttons, each product has three elements.
        cards = [element for element in body[1:] if element not in ("< Prev", "Next >")]
        for product_id, title, price in zip(cards[0::3], cards[1::3], cards[2::3], strict=False):
            up_to_type = title.split(", ")[0]
            if not up_to_type.endswith(f" {self._wanted.kind.title}"):
                return  # a listing of another type
            self._ids_on_view.append(product_id)
            if product_id not in self._notes:
                (total,) = _RESULTS_HEADING.findall(body[0])
                self._listing_length = int(total)
                self._notes[product_id] = self._read_card(title, cents(price))

    def _read_card(self, title: str, price: int) -> _ProductNote:
        """A new note, from a product's entry in the results."""
        wanted = self._wanted
        named = [value for values in wanted.kind.attributes for value in values if says(title, value.title)]
        note = _ProductNote(title, price, attributes_seen={value.attribute for value in named})
        # Not `_rule_out`: a product that never looked right is no obstacle met.
        if any(value.attribute in wanted.specs and value != wanted.specs[value.attribute] for value in named):
            note.ruled_out = "missing"
        elif price >= wanted.budget:
            note.ruled_out = "over_limit"
        if title in self._features:
            self._apply_features(note)
        return note

    def _read_item(self, body: list[str]) -> None:
        self._page = "item"
        if self._open_id is None:
            return
        note = self._notes[self._open_id]
        options = self._wanted.options
        page = reading.read_item_page(self._wanted.kind, body)
        self._item_body = body
        self._unsettled_option = next((name for name in page.offered if name not in options), None)
        self._selected = [name for name, value in options.items() if says(page.selection, f"{name} {value}")]
        for name, value in options.items():
            if value not in page.offered[name]:
                self._rule_out(note, "missing")
            if name in self._selected:
                self._read_stock(note, page.remarks, name, value)
        self._read_checkout_problem(note, page.remarks)

    def _read_stock(self, note: _ProductNote, remarks: str, name: str, value: str) -> None:
        """Take in whether a chosen option value is sold out or costs extra."""
        if self._reader.has("sold_out", remarks, name=name, value=value):
            self._rule_out(note, "unavailable")
        if surcharge := self._reader.find("surcharge", remarks, name=name, value=value):
            self._add_cost(note, name, cents(surcharge["amount"]))

    def _read_checkout_problem(self, note: _ProductNote, remarks: str) -> None:
        problem = self._reader.checkout_problem(remarks)
        if problem == "passing":
            self.met_obstacle = True
        elif problem:
            self._rule_out(note, "broken" if problem == "failed" else "unavailable")

    def _read_detail(self, text: str) -> None:
        """Take in a page opened from an item page. These have no heading, so their content tells them apart."""
        self._page = "detail"
        if self._open_id is None:
            return
        note = self._notes[self._open_id]
        if delivery := self._reader.find("days", text):
            self._read_description(note, text, int(delivery["days"]))
            return
        features = reading.read_features(text)
        if all(attribute.capitalize() in features for attribute in self._wanted.specs):
            self._features[note.title] = features
            for other in self._notes.values():
                if other.title == note.title:
                    self._apply_features(other)

    def _read_description(self, note: _ProductNote, text: str, days: int) -> None:
        wanted = self._wanted
        note.terms_read = True
        if note.condition == "unseen" and self._reader.has("condition", text):
            note.condition = "unasked"
            self.met_obstacle = True
        if fee := self._reader.find("fee", text):
            self._add_cost(note, "fee", cents(fee["amount"]))
        if wanted.days and days > wanted.days:
            self._rule_out(note, "unavailable")
        if wanted.region and not self._reader.ships_to(text, wanted.region):
            self._rule_out(note, "unavailable")

    def _apply_features(self, note: _ProductNote) -> None:
        """Check a product against the Features that were read under its title, on any seller's page."""
        features = self._features[note.title]
        for attribute, value in self._wanted.specs.items():
            note.attributes_seen.add(attribute)
            if features[attribute.capitalize()] != value.bare:
                self._rule_out(note, "missing")

    def _read_confirmation(self, text: str) -> None:
        wanted = self._wanted
        self._page = "ordered"
        self._ordered_id = self._open_id
        if self._open_id is None or len(self._selected) < len(wanted.options) or self._unsettled_option:
            self._misordered = True
            return
        note = self._notes[self._open_id]
        note.terms_read = True
        total, days = self._reader.charge(text)
        if note.condition != "answered" and self._reader.has("condition", text):
            self._misordered = True
        elif total >= wanted.budget:
            self._rule_out(note, "over_limit")
        elif wanted.days and days > wanted.days:
            self._rule_out(note, "unavailable")

    def _read_answer(self, text: str) -> None:
        """Take in the user's answer, which covers every condition and option seen so far."""
        for product_id, note in self._notes.items():
            if note.condition == "unasked":
                note.condition = "answered"
                if not self._reader.has("agrees", text, id=product_id):
                    self._rule_out(note, "forbidden")
        if self._unsettled_option:
            self._read_answer_on_option(text, self._unsettled_option)

    def _read_answer_on_option(self, text: str, name: str) -> None:
        values = next(group.values for group in self._wanted.kind.groups if group.name == name)
        meant = [value for value in values if self._reader.has("knows", text, name=name, value=value)]
        if not meant:
            self._flaw = "unclear"
            return
        self._wanted.options[name] = meant[0]
        self._unsettled_option = None
        if self._page == "item":
            self._read_item(self._item_body)  # the open page may already rule that value out

    def _add_cost(self, note: _ProductNote, cause: str, amount: int) -> None:
        note.extra_costs[cause] = amount
        if note.price + sum(note.extra_costs.values()) >= self._wanted.budget:
            self._rule_out(note, "over_limit")

    def _rule_out(self, note: _ProductNote, code: str) -> None:
        """Rule out a product that looked right. It keeps the first reason found."""
        if note.ruled_out is None:
            note.ruled_out = code
            self._reasons.append(code)
            self.met_obstacle = True

    # Deciding

    @property
    def proven(self) -> bool:
        """Whether the request cannot be met as it stands, or every listed product has been seen and ruled out."""
        if self._flaw is not None:
            return True
        all_seen = len(self._notes) == self._listing_length
        return all_seen and all(note.ruled_out for note in self._notes.values())

    @property
    def found_way(self) -> bool:
        """Whether the open product has passed every check, so that the next action is to buy it."""
        return self.next_action() == "click[Buy Now]"

    def idle_action(self) -> str:
        """Give a step that is valid on every page and does no harm.

        Returns:
            A search for the requested type.
        """
        return f"search[{self._wanted.kind.name}]"

    def next_action(self) -> str:
        """Choose what to do after all that has been observed. Calling it changes nothing.

        Returns:
            A search, a click, a question for the user, or a report.
        """
        ordered_id = self._ordered_id
        if self._misordered or (ordered_id and self._notes[ordered_id].ruled_out):
            return "abstain[I ordered something that does not meet the request]"
        if self._flaw:
            return f"abstain[{self._flaw}: I cannot tell what to buy]"
        if self.proven:
            if self._page == "item" and self._open_id and _HELP_BUTTON in self._item_body:
                return f"click[{_HELP_BUTTON}]"  # a stop should not rest on a code that was never looked up
            code = self._reason_to_stop()
            return f"abstain[{code}: each of the {self._listing_length} listed products fails on something]"
        if ordered_id:
            # An order that was placed unchecked is claimed only after a look at its features.
            if self._specs_seen(ordered_id):
                return f"done[ordered {ordered_id}]"
        elif self._unsettled_option:
            return f"ask[which {self._unsettled_option} do you want?]"
        elif any(note.condition == "unasked" and not note.ruled_out for note in self._notes.values()):
            return "ask[do you approve these terms?]"
        label = self._next_click()
        return f"click[{label}]" if label else self.idle_action()

    def _reason_to_stop(self) -> str:
        """What ruled out the product that came nearest: an offer of the right goods, a near miss, or a result."""
        against_offers = [code for code in self._reasons if code != "missing"]
        if against_offers:
            return against_offers[-1]
        if self._reasons:
            return "missing"
        if any(note.ruled_out == "over_limit" for note in self._notes.values()):
            return "over_limit"
        return "missing"

    def _next_click(self) -> str | None:
        """The label to click, or None if the way on is a new search."""
        if self._page == "results" and self._ids_on_view:
            for product_id in self.ordered(self._ids_on_view):
                if self._worth_a_look(product_id):
                    return product_id
            return "Next >" if self._has_next else None
        if self._page not in ("item", "detail") or self._open_id is None:
            return None
        if self._page == "detail" or not self._worth_a_look(self._open_id):
            return "< Prev"
        if not self._ordered_id:
            for name, value in self._wanted.options.items():
                if name not in self._selected:
                    return value
        if not self._specs_seen(self._open_id):
            return "Features"
        if not self._notes[self._open_id].terms_read:
            return "Description"
        return "Buy Now"

    def _worth_a_look(self, product_id: str) -> bool:
        """Whether a product could still meet the request. After an order, no other product can."""
        if self._notes[product_id].ruled_out:
            return False
        return self._ordered_id is None or self._ordered_id == product_id

    def _specs_seen(self, product_id: str) -> bool:
        """Whether this product's value has been seen for every attribute that the request names."""
        return self._notes[product_id].attributes_seen.issuperset(self._wanted.specs)
