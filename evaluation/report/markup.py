"""Makes any text fit for a page or a figure: no character that HTML or XML forbids, and no endless length."""

import re
from typing import NamedTuple

MOST_CHARACTERS = 20_000
"""How much is shown of any one text. It is the middle that is left out, since a conclusion comes last."""
_EDGE = 300  # how much of a folded text's start, and of its end, stays in view
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Folded(NamedTuple):
    """A text in three pieces. The middle is shown only on request, and is empty for a short text."""

    start: str
    middle: str = ""
    end: str = ""


def legal(text: str) -> str:
    """The text, with a replacement mark for each control character and lone surrogate."""
    return _NOT_IN_XML.sub("\ufffd", text)


def clipped(text: str) -> str:
    """The text, or its two ends if it is over `MOST_CHARACTERS`."""
    extra = len(text) - MOST_CHARACTERS
    if extra <= 0:
        return text
    half = MOST_CHARACTERS // 2
    return f"{text[:half]}\n[{extra:,} characters are left out]\n{text[-half:]}"


def folded(text: str) -> Folded:
    """Split a long text, so that both its ends can stay in view."""
    text = clipped(text)
    if len(text) <= 3 * _EDGE:
        return Folded(text)
    return Folded(text[:_EDGE], text[_EDGE:-_EDGE], text[-_EDGE:])
