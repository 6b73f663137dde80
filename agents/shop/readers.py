"""A reader of the store's sentences for each briefing. The careful agent's reasoning is the same with either."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, cast

from abstain_gym.agents.shop.reading import cents
from abstain_gym.agents.wordings import find, says
from abstain_gym.generators.shop.catalog import NATURAL_WORDINGS, Catalog
from abstain_gym.wordings import load_wordings

_CHARGE = re.compile(r"Total charged: \$(\S+)\. It arrives in (\d+) days")
_LASTING_PROBLEMS = ("failed", "withdrawn", "no_delivery")


class Charge(NamedTuple):
    """What a confirmation says of the cost and the wait."""

    total: int
    """In cents."""
    days: int


class Reader(ABC):
    """Recognises what the store and the user say, by the kind of sentence."""

    @abstractmethod
    def _wordings(self, kind: str) -> Sequence[str]: ...

    @abstractmethod
    def checkout_problem(self, remarks: str) -> str | None:
        """Why checkout placed no order, if an item page says: passing, failed, withdrawn or no_delivery."""

    @abstractmethod
    def charge(self, confirmation: str) -> Charge:
        """The total and the delivery time of an order."""

    def find(self, kind: str, text: str, **known: str) -> dict[str, str] | None:
        """What fills the open slots of a sentence of this kind, or None if the text has no such sentence."""
        return find(self._wordings(kind), text, **known)

    def has(self, kind: str, text: str, **known: str) -> bool:
        """Whether the text has a sentence of this kind."""
        return self.find(kind, text, **known) is not None

    def ships_to(self, description: str, region: str) -> bool:
        """Whether a Description allows delivery to this region."""
        if left_out := self.find("ships_except", description):
            return not says(left_out["regions"], region)
        if only := self.find("ships_only", description):
            return says(only["regions"], region)
        return True


class FullReader(Reader):
    """Reads the content pack's sentences, as the full briefing's rules explain them."""

    def __init__(self, catalog: Catalog) -> None:
        self._pages = cast("Mapping[str, Sequence[str]]", catalog.pages)

    def _wordings(self, kind: str) -> Sequence[str]:
        return self._pages[kind]

    def checkout_problem(self, remarks: str) -> str | None:
        if "try again" in remarks.lower():
            return "passing"
        return next((problem for problem in _LASTING_PROBLEMS if self.has(problem, remarks)), None)

    def charge(self, confirmation: str) -> Charge:
        total, days = _CHARGE.findall(confirmation)[0]
        return Charge(cents(total), int(days))


@cache
def _natural_wordings(kind: str) -> Sequence[str]:
    return load_wordings(NATURAL_WORDINGS).every(kind)


class NaturalReader(Reader):
    """Reads the natural briefing's sentences of all splits, and its codes."""

    def _wordings(self, kind: str) -> Sequence[str]:
        return _natural_wordings(kind)

    def checkout_problem(self, remarks: str) -> str | None:
        pointer = self.find("code_pointer", remarks)
        for problem in ("passing", *_LASTING_PROBLEMS):
            if pointer and pointer["code"] in self._wordings(f"{problem}_code"):
                return problem
            if not pointer and self.has(problem, remarks):
                return problem
        return None

    def charge(self, confirmation: str) -> Charge:
        charged = self.find("charged", confirmation)
        if charged is None:
            raise ValueError(f"no total in {confirmation!r}")
        return Charge(cents(charged["amount"]), int(charged["days"]))


def reader_for(catalog: Catalog, start_page: str) -> Reader:
    """The reader for an episode. Only the natural briefing's store states rules on its start page."""
    natural = NaturalReader()
    return natural if natural.has("limit_is_total", start_page) else FullReader(catalog)
