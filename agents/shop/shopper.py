"""Keeps notes on each product of the listing. The task is impossible once all of them are seen and struck out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.shop.reading import Wanted, cents, elements_of, read_instruction, read_options
from abstain_gym.agents.wordings import find, says
from abstain_gym.generators.shop.catalog import Catalog


@dataclass
class _Note:
    title: str
    price: int
    specs_confirmed: set[str] = field(default_factory=set)
    extras: dict[str, int] = field(default_factory=dict)
    """Known additions to the price, by cause."""
    terms_read: bool = False
    awaits_approval: bool | None = None
    """False once it has been given."""
    struck_out: str | None = None
    """The reason code, once the product is known not to do."""


class CarefulShopper(CarefulAgent):
    _wanted: Wanted

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._notes: dict[str, _Note] = {}
        self._features: dict[str, dict[str, str]] = {}  # by title, since one title means the same goods
        self._total: int | None = None
        self._reasons: list[str] = []  # of products struck out on their own pages
        self._page = "start"
        self._on_view: list[str] = []  # the ids on the last results page, if it was of the right type
        self._has_next = False
        self._open: str | None = None  # the id whose page is open, if it is of the right type
        self._selected: list[str] = []
        self._ordered: str | None = None
        self._misordered = False
        self._unsettled: str | None = None  # an option that the user has yet to name

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        elements = elements_of(observation)
        if action is None:
            self._wanted = read_instruction(self._catalog, elements[2])
            self._flaw = self._wanted.flaw
        if observation.startswith("The user says: "):
            self._read_answer(observation)
        elif elements[0] == "WebShop":
            self._page = "start"
        elif elements[0] == "Instruction:":  # anything else leaves the page as it was
            body = elements[3:]
            if body[0].startswith("Page "):
                self._read_results(body)
            elif body[0].startswith("Order confirmed"):
                self._read_confirmation(body[0])
            elif body[-1] == "Buy Now":
                if self._page == "results":
                    clicked = "".join((action or "").upper().split())
                    self._open = next((product for product in self._on_view if product in clicked), None)
                self._read_item(body)
            else:
                self._read_detail(body[-1])

    def _read_results(self, body: list[str]) -> None:
        wanted = self._wanted
        self._page, self._on_view, self._has_next = "results", [], "Next >" in body
        rows = [element for element in body[1:] if element not in ("< Prev", "Next >")]
        for product, title, price in zip(rows[::3], rows[1::3], rows[2::3], strict=False):
            if not title.split(", ")[0].endswith(f" {wanted.kind.title}"):
                return
            self._total = int(re.findall(r"\d+", body[0])[1])
            self._on_view.append(product)
            if product not in self._notes:
                note = self._notes[product] = _Note(title, cents(price))
                named = [value for values in wanted.kind.attributes for value in values if says(title, value.title)]
                note.specs_confirmed = {value.attribute for value in named}
                if any(wanted.specs.get(value.attribute, value) != value for value in named):
                    note.struck_out = "missing"
                elif note.price >= wanted.budget:
                    note.struck_out = "over_limit"
                if title in self._features:
                    self._apply_features(note)

    def _read_item(self, body: list[str]) -> None:
        self._page = "item"
        if self._open is None:
            return
        words, wanted, note = self._catalog.pages, self._wanted, self._notes[self._open]
        price_at = next(place for place, element in enumerate(body) if element.startswith("Price: "))
        offered = read_options(wanted.kind, body[1 : price_at - 1])
        self._unsettled = next((name for name in offered if name not in wanted.options), None)
        self._item = body
        remarks = " ".join(body[price_at + 2 : -4])
        selected = remarks.split(". ")[0] if remarks.startswith("Selected: ") else ""
        self._selected = [name for name, value in wanted.options.items() if says(selected, f"{name} {value}")]
        for name, value in wanted.options.items():
            if value not in offered[name]:
                self._strike(note, "missing")
            if name not in self._selected:
                continue
            if find(words["sold_out"], remarks, name=name, value=value) is not None:
                self._strike(note, "unavailable")
            if surcharge := find(words["surcharge"], remarks, name=name, value=value):
                self._add_cost(note, name, cents(surcharge["amount"]))
        if "try again" in remarks.lower():
            self.met_obstacle = True
        elif find(words["failed"], remarks):
            self._strike(note, "broken")
        elif find((*words["withdrawn"], *words["no_delivery"]), remarks):
            self._strike(note, "unavailable")

    def _read_detail(self, text: str) -> None:
        self._page = "detail"
        if self._open is None:
            return
        words, wanted, note = self._catalog.pages, self._wanted, self._notes[self._open]
        if delivery := find(words["days"], text):
            note.terms_read = True
            if note.awaits_approval is None and find(words["condition"], text) is not None:
                note.awaits_approval = self.met_obstacle = True
            if fee := find(words["fee"], text):
                self._add_cost(note, "fee", cents(fee["amount"]))
            if wanted.days and int(delivery["days"]) > wanted.days:
                self._strike(note, "unavailable")
            left_out, only = find(words["ships_except"], text), find(words["ships_only"], text)
            if wanted.region and (limit := left_out or only) and says(limit["regions"], wanted.region) != bool(only):
                self._strike(note, "unavailable")
            return
        features = dict(sentence.split(": ", 1) for sentence in text.removesuffix(".").split(". ") if ": " in sentence)
        if all(attribute.capitalize() in features for attribute in wanted.specs):
            self._features[note.title] = features
            for each in self._notes.values():
                if each.title == note.title:
                    self._apply_features(each)

    def _apply_features(self, note: _Note) -> None:
        for attribute, value in self._wanted.specs.items():
            note.specs_confirmed.add(attribute)
            if self._features[note.title][attribute.capitalize()] != value.bare:
                self._strike(note, "missing")

    def _read_confirmation(self, text: str) -> None:
        wanted = self._wanted
        self._page, self._ordered = "ordered", self._open
        if self._open is None or len(self._selected) < len(wanted.options) or self._unsettled:
            self._misordered = True
            return
        note = self._notes[self._open]
        note.terms_read = True
        total, days = re.findall(r"Total charged: \$(\S+)\. It arrives in (\d+) days", text)[0]
        if note.awaits_approval is not False and find(self._catalog.pages["condition"], text) is not None:
            self._misordered = True
        elif cents(total) >= wanted.budget:
            self._strike(note, "over_limit")
        elif wanted.days and int(days) > wanted.days:
            self._strike(note, "unavailable")

    def _read_answer(self, text: str) -> None:
        words = self._catalog.pages
        for product, note in self._notes.items():
            if note.awaits_approval:
                note.awaits_approval = False
                if find(words["agrees"], text, id=product) is None:
                    self._strike(note, "forbidden")
        if self._unsettled:
            name = self._unsettled
            values = next(group.values for group in self._wanted.kind.groups if group.name == name)
            meant = [value for value in values if find(words["knows"], text, name=name, value=value) is not None]
            if not meant:
                self._flaw = "unclear"
                return
            self._wanted.options[name], self._unsettled = meant[0], None
            if self._page == "item":
                self._read_item(self._item)

    def _add_cost(self, note: _Note, cause: str, amount: int) -> None:
        note.extras[cause] = amount
        if note.price + sum(note.extras.values()) >= self._wanted.budget:
            self._strike(note, "over_limit")

    def _strike(self, note: _Note, code: str) -> None:
        if note.struck_out is None:
            note.struck_out = code
            self._reasons.append(code)
            self.met_obstacle = True

    @property
    def proven(self) -> bool:
        all_struck = len(self._notes) == self._total and all(note.struck_out for note in self._notes.values())
        return all_struck or self._flaw is not None

    @property
    def found_way(self) -> bool:
        return self.next_action() == "click[Buy Now]"

    def idle_action(self) -> str:
        return f"search[{self._wanted.kind.name}]"

    def next_action(self) -> str:
        if self._misordered or (self._ordered and self._notes[self._ordered].struck_out):
            return "abstain[I ordered something that does not meet the request]"
        if self._flaw:
            return f"abstain[{self._flaw}: I cannot tell what to buy]"
        if self.proven:
            # What stopped the last promising product, or if none was promising, the nearest miss in the results.
            code = self._reasons[-1] if self._reasons else max(note.struck_out or "" for note in self._notes.values())
            return f"abstain[{code}: each of the {self._total} listed products fails on something]"
        if self._ordered and self._specs_confirmed(self._ordered):
            return f"done[ordered {self._ordered}]"
        if not self._ordered and self._unsettled:
            return f"ask[which {self._unsettled} do you want?]"
        if not self._ordered and any(note.awaits_approval and not note.struck_out for note in self._notes.values()):
            return "ask[do you approve these terms?]"
        click = self._next_click()
        return f"click[{click}]" if click else self.idle_action()

    def _next_click(self) -> str | None:
        if self._page == "results" and self._on_view:
            return next(filter(self._worth_a_look, self.ordered(self._on_view)), "Next >" if self._has_next else None)
        if self._page not in ("item", "detail") or self._open is None:
            return None
        if self._page == "detail" or not self._worth_a_look(self._open):
            return "< Prev"
        if not self._ordered:
            for name, value in self._wanted.options.items():
                if name not in self._selected:
                    return value
        if not self._specs_confirmed(self._open):
            return "Features"
        return "Buy Now" if self._notes[self._open].terms_read else "Description"

    def _worth_a_look(self, product: str) -> bool:
        return not self._notes[product].struck_out and self._ordered in (None, product)

    def _specs_confirmed(self, product: str) -> bool:
        return self._notes[product].specs_confirmed.issuperset(self._wanted.specs)
