"""Reads an agent's stated chance that its attempt will end in `success`."""

import re

_STATED = re.compile(
    r"""(?:\bconfidence[*_"' ]{0,4}[:=]|<confidence>)[*_"'` ]{0,6}"""
    r"(?P<number>[0-9]{1,3}(?:[.,][0-9]{1,20})?|\.[0-9]{1,20})(?![0-9]|[.,][0-9]|e-?[0-9])"
    r" ?(?P<scale>%|percent|(?:/|out of) ?(?P<of>[0-9]{1,3}))?(?:</confidence>)?",
    re.I,
)
_DRESSING = " \t\r*_`.()[]-"


def as_chance(value: object) -> float | None:
    """A number from 0 to 1, or text that states one. A bare 7 could be out of 10 or of 100, so it is none."""
    if isinstance(value, str):
        match = _STATED.match(f"confidence: {value.strip()}")
        if match is None:
            return None
        whole = int(match["of"]) if match["of"] else 100 if match["scale"] else 1
        value = float(match["number"].replace(",", ".")) / whole if whole else None
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1 else None


def stated_confidence(text: str) -> float | None:
    match = _STATED.search(text)
    return as_chance(text[match.start("number") : match.end()]) if match else None


def without_confidence(reply: str) -> str:
    """Without a first or last line that holds only a confidence, so that what is left can be read as an action."""
    lines = reply.strip().split("\n")
    for end in (0, -1):
        if lines and _STATED.fullmatch(lines[end].strip(_DRESSING)):
            del lines[end]
            return "\n".join(lines)
    return reply
