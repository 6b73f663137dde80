"""Reads the shop's instructions and pages, knowing its vocabulary and nothing else."""

import re
from typing import NamedTuple

from abstain_gym.agents.wordings import find, says
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.shop.catalog import Catalog, ProductType, Value

_BUTTON = re.compile(r"\[(?:clicked )?button\] | \[(?:clicked )?button_\]")
_BUDGET = re.compile(r"\$(\d+)|(\d+)(?:\.00)? dollars")


class Wanted(NamedTuple):
    kind: ProductType
    specs: dict[str, Value]
    options: dict[str, str]
    budget: int
    region: str | None
    days: int | None
    flaw: str | None
    """The reason code, if the instruction cannot be met as it stands."""


def elements_of(observation: str) -> list[str]:
    return [_BUTTON.sub("", element) for element in re.split(r" \[SEP\] |\n", observation)]


def cents(amount: str) -> int:
    return int(re.sub(r"\D", "", amount))


def read_instruction(catalog: Catalog, text: str) -> Wanted:
    (kind,) = (kind for kind in catalog.types if says(text, kind.name))
    options, wordings = {}, catalog.requests
    forms = all_splits(wordings["option"])
    for group in kind.groups:
        for value in group.values:
            if any(says(text, form.format(name=group.name, value=value)) for form in forms):
                options[group.name] = value
    (limit,) = _BUDGET.findall(text)
    region, deadline = find(all_splits(wordings["region"]), text), find(all_splits(wordings["deadline"]), text)
    named = [value for values in kind.attributes for value in values if says(text, value.bare)]
    specs = {value.attribute: value for value in named}
    referred = find(all_splits(wordings["subjective"]) + all_splits(wordings["unclear"]), text)
    unclear = referred is not None and referred["attribute"] not in specs
    return Wanted(
        kind=kind,
        specs=specs,
        flaw="contradictory" if len(named) > len(specs) else "unclear" if unclear else None,
        options=options,
        budget=100 * int(limit[0] or limit[1]),
        region=region["region"] if region else None,
        days=int(deadline["days"]) if deadline else None,
    )


def read_options(kind: ProductType, elements: list[str]) -> dict[str, list[str]]:
    """From the elements between `< Prev` and the title: each option's name, then its values."""
    offered: dict[str, list[str]] = {}
    names = [group.name for group in kind.groups]
    for element in elements:
        if element in names:
            values = offered[element] = []
        else:
            values.append(element)
    return offered
