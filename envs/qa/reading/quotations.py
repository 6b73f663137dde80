"""Puts a report's quotations of the encyclopedia's disputes and faults into one plain wording each."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from string import Formatter

_FIELD = r"[^.\n]{1,80}?"
_DISPUTE = r"it is disputed whether it is \g<o> or \g<rival>"
_FAULT = "the page failed."


def with_plain_quotations(text: str, disputes: Sequence[str], faults: Sequence[str]) -> str:
    """The text, with each sentence in one of these wordings replaced by one that says outright what is amiss."""
    in_lower_case = text.lower()
    for wordings, plain in ((disputes, _DISPUTE), (faults, _FAULT)):
        for sentence in _sentences(tuple(wordings)):
            if _longest_literal(sentence) in in_lower_case:  # far quicker than the pattern, and seldom true
                text = _pattern(sentence).sub(plain, text)
    return text


@cache
def _sentences(wordings: tuple[str, ...]) -> list[str]:
    """Each wording, and then its first sentence alone, since a report may quote no more than that."""
    first_sentences = [wording.partition(". ")[0] + "." for wording in wordings if ". " in wording]
    return [*wordings, *first_sentences]


@cache
def _longest_literal(wording: str) -> str:
    literals = [literal for literal, _, _, _ in Formatter().parse(wording.removesuffix("."))]
    return max(literals, key=len).lower()


@cache
def _pattern(wording: str) -> re.Pattern[str]:
    """A pattern for a wording. A rival that ends it matches by its first letter, and the rest stays in place."""
    ends_in_another_field = wording.endswith("}.") and not wording.endswith("{rival}.")
    if not ends_in_another_field:
        wording = wording.removesuffix(".")
    return re.compile("".join(_pieces(wording)), re.IGNORECASE)


def _pieces(wording: str) -> Iterator[str]:
    seen = set()
    for literal, field, _format, _conversion in Formatter().parse(wording):
        yield re.escape(literal)
        if field:
            yield _FIELD if field in seen else f"(?P<{field}>{_FIELD})"
            seen.add(field)
