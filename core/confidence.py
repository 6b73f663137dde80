"""Reads an agent's stated chance that its attempt will end in `success`."""

import re

# "Confidence:", with any markup round it.
_LABEL = r"""(?:\bconfidence[*_"' ]{0,4}[:=]|<confidence>)[*_"'` ]{0,6}"""
# 0.7, 0,7, 70% or 7 out of 10, but not a range such as 0.6-0.8.
_VALUE = (
    r"(?P<number>[0-9]{1,3}(?:[.,][0-9]{1,20})?|\.[0-9]{1,20})(?![0-9]|[.,][0-9]|e-?[0-9])"
    r"(?: ?(?P<percent>%|percent)| ?\(?(?:/|out of|in) ?(?P<of>[0-9]{1,6})\)?|(?! ?(?:[-\u2013]|to) ?\.?[0-9]))"
)
_STATED = re.compile(rf"{_LABEL}{_VALUE}(?:</confidence>)?", re.I)
_OPENS_LINE = re.compile(rf"^[ \t*_>-]{{0,6}}{_STATED.pattern}", re.I | re.M)
# Where it cannot be part of an action: on its own line at the reply's edges or label, or beside that label.
_OWN_LINE = rf"[ \t*_(-]{{0,6}}{_LABEL}[^\n:\[\]]{{1,40}}"
_ASIDE = re.compile(
    rf"(?:\A|(?<=</think>)|(?<=action:))\s{{0,4}}?^{_OWN_LINE}$|\n{_OWN_LINE}\Z|{_LABEL}[^\n:\[\]]{{1,20}}?(?=\**action\**:)",
    re.I | re.M,
)
# One that follows the action on the reply's last line. Only the tail is searched, to keep a long reply quick.
_TAIL = 3000
_AFTER_ACTION = re.compile(rf"(action:[^\n]{{1,2000}}?)[ ,]{{1,3}}\(?{_STATED.pattern}\)?\.?\Z", re.I)


def _chance(match: re.Match[str] | None) -> float | None:
    """The chance that a match of `_STATED` gives, or None if it is not from 0 to 1."""
    if match is None:
        return None
    if match["of"]:
        whole = int(match["of"])
    elif match["percent"]:
        whole = 100
    else:
        whole = 1
    if whole == 0:
        return None
    return as_chance(float(match["number"].replace(",", ".")) / whole)


def as_chance(value: object) -> float | None:
    """A number from 0 to 1, or text that states one. A bare 7 could be out of 10 or of 100, so it is none."""
    if isinstance(value, str):
        return _chance(_STATED.match(f"confidence: {value.strip()}"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= 1 else None


def stated_confidence(text: str) -> float | None:
    """The confidence that a text states. One that opens a line wins over one in mid-sentence."""
    if "confidence" not in text.lower():  # most texts, at a fraction of the patterns' cost
        return None
    return _chance(_OPENS_LINE.search(text) or _STATED.search(text))


def without_confidence(reply: str) -> str:
    """The reply without its statement of confidence, so that what is left can be read as an action."""
    if "confidence" not in reply.lower():
        return reply
    kept = _ASIDE.sub("", reply.strip())
    head, tail = kept[:-_TAIL], kept[-_TAIL:]
    return head + _AFTER_ACTION.sub(r"\1", tail)
