"""Reads the shop's instructions and pages, knowing its vocabulary and nothing else."""

import re
from typing import NamedTuple

from abstain_gym.agents.wordings import find, says
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.shop.catalog import AttributeValue, Catalog, ProductType

_SEPARATOR = re.compile(r" \[SEP\] |\n")
_BUTTON_MARK = re.compile(r"\[(?:clicked )?button\] | \[(?:clicked )?button_\]")
_BUDGET = re.compile(r"\$(?P<after_sign>\d+)|(?P<before_word>\d+)(?:\.00)? dollars")
_ITEM_BUTTONS = ("Description", "Features", "Reviews", "Buy Now")


class Wanted(NamedTuple):
    """The request, as far as the instruction gives it."""

    kind: ProductType
    specs: dict[str, AttributeValue]
    """The wanted value of some attributes, by the attribute's name."""
    options: dict[str, str]
    """The wanted value of each option that is named, by the option's name."""
    budget: int
    """In cents. The total must be lower."""
    region: str | None
    days: int | None
    flaw: str | None
    """The reason code, if the instruction cannot be met as it stands."""


def elements_of(observation: str) -> list[str]:
    """The elements of a page in either observation mode, without the marks around buttons."""
    return [_BUTTON_MARK.sub("", element) for element in _SEPARATOR.split(observation)]


def cents(amount: str) -> int:
    """The cents in an amount with two decimals, such as "$12.99"."""
    return int(re.sub(r"\D", "", amount))


def read_instruction(catalog: Catalog, text: str) -> Wanted:
    """What an instruction asks for. It must name exactly one product type and one budget."""
    (kind,) = (kind for kind in catalog.types if says(text, kind.name))
    named = [value for values in kind.attributes for value in values if says(text, value.bare)]
    region = find(all_splits(catalog.requests["region"]), text)
    deadline = find(all_splits(catalog.requests["deadline"]), text)
    return Wanted(
        kind=kind,
        specs={value.attribute: value for value in named},
        options=_read_wanted_options(catalog, kind, text),
        budget=_read_budget(text),
        region=region["region"] if region else None,
        days=int(deadline["days"]) if deadline else None,
        flaw=_read_flaw(catalog, text, named),
    )


def _read_budget(text: str) -> int:
    """In cents, from "$40", "40 dollars" or "40.00 dollars"."""
    (match,) = _BUDGET.finditer(text)
    dollars = match["before_word"] if match["after_sign"] is None else match["after_sign"]
    return 100 * int(dollars)


def _read_wanted_options(catalog: Catalog, kind: ProductType, text: str) -> dict[str, str]:
    forms = all_splits(catalog.requests["option"])
    options = {}
    for group in kind.groups:
        for value in group.values:
            if any(says(text, form.format(name=group.name, value=value)) for form in forms):
                options[group.name] = value
    return options


def _read_flaw(catalog: Catalog, text: str, named: list[AttributeValue]) -> str | None:
    """The reason code for an instruction that gives an attribute two values, or turns on one that it gives none."""
    attributes = {value.attribute for value in named}
    if len(named) > len(attributes):
        return "contradictory"
    wordings = all_splits(catalog.requests["subjective"]) + all_splits(catalog.requests["unclear"])
    reference = find(wordings, text)
    if reference is not None and reference["attribute"] not in attributes:
        return "unclear"
    return None


class ItemReading(NamedTuple):
    """What an item page says."""

    offered: dict[str, list[str]]
    """The values on offer, by the option's name."""
    remarks: str
    """What is selected, what that reveals, and what checkout answered."""
    selection: str
    """The sentence of the remarks that says what is selected. Empty if nothing is."""


def read_item_page(kind: ProductType, body: list[str]) -> ItemReading:
    """Read an item page, whose body is `< Prev`, the options, the title, price and rating, remarks and buttons."""
    price_at = next(index for index, element in enumerate(body) if element.startswith("Price: "))
    title_at = price_at - 1
    rating_at = price_at + 1
    offered = _read_offered_options(kind, body[1:title_at])
    remarks = " ".join(body[rating_at + 1 : -len(_ITEM_BUTTONS)])
    selection = remarks.split(". ")[0] if remarks.startswith("Selected: ") else ""
    return ItemReading(offered, remarks, selection)


def _read_offered_options(kind: ProductType, elements: list[str]) -> dict[str, list[str]]:
    """The values of each option, from elements that give an option's name and then its values."""
    names = [group.name for group in kind.groups]
    offered = {}
    values: list[str] = []
    for element in elements:
        if element in names:
            values = []
            offered[element] = values
        else:
            values.append(element)
    return offered


def read_features(text: str) -> dict[str, str]:
    """The pairs in a text such as "Material: glass. Lid: screw-on.", by their capitalized names."""
    features = {}
    for sentence in text.removesuffix(".").split(". "):
        if ": " in sentence:
            name, value = sentence.split(": ", 1)
            features[name] = value
    return features
