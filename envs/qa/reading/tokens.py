"""A report as a list of tokens: words, punctuation, and mentions of names, numbers and dates."""

import re
from typing import NamedTuple

from abstain_gym.envs.qa.spelling import MONTH_NUMBERS, without_accents

MENTION = "@"  # the text of a token that is a mention
ARROW = "->"
BULLET = "*"  # the start of a list's item or a table's cell
DASH = "--"
LINE_BREAK = "\n"
UNKNOWN_KIND = "?"


class Mention(NamedTuple):
    """A name, number or date in a report."""

    kind: str
    """A kind of thing, `UNKNOWN_KIND` for an invented name, "number" or "date"."""
    value: str
    """A title, or a figure as pages write it but without commas."""
    other_readings: frozenset[str] = frozenset()
    """What else it may stand for: 02/03/1961 is either of two dates."""

    @property
    def readings(self) -> frozenset[str]:
        """Each answer that it may stand for."""
        return self.other_readings | {self.value}

    @property
    def is_figure(self) -> bool:
        """Whether it is a number or a date, and not a name."""
        return self.kind in ("number", "date")


class Token(NamedTuple):
    """A word in lower case, a mark of punctuation, or `MENTION`."""

    text: str
    capitalized: bool = False
    mention: Mention | None = None
    place: int = 0
    """Its number in the report, once the mentions have been found."""


_ABBREVIATIONS = "|".join(["vs", "dr", "mr", "mrs", "ms", "prof", "approx", "pp", "pop", "est", "[a-z]"])
_SHORT_MONTHS = "|".join(month for month in MONTH_NUMBERS if len(month) <= 4)
_NUMBERED_ITEM = re.compile(r"^[ \t]{0,8}\d{1,2}[.):] |(?<![^\s])[1-9]\) ", re.M)
_REWRITES = [
    (re.compile(pattern, re.I | re.M), replacement)
    for pattern, replacement in (
        (r"[\u2018\u2019]", "'"),
        (r"^[ \t]{0,8}[-*+\u2022] |\|", " \u2022 "),
        (r"(?<=[a-z])_(?=[a-z])", " "),  # NO_ANSWER
        (r"\b(no|not|cannot|cant|false)(?=answer|found|known|data|info|result|determin|premise|avail|enough)", r"\1 "),
        (r"[*_`\"\u201c\u201d#]", ""),
        (r"\b(?:step|hop) \d\b:?", " \u2022 "),
        (r"\b(?:n/a|idk|dunno|tbd)\b|\A\W{0,3}(?:na|nan|nil)\W{0,3}\Z", "unknown"),
        (r"\btime[ds]? out\b", "failed"),
        (r"\b(again|back) later\b", r"\1"),  # it ranks nothing
        (r"(?<=\bbro)s\b\.?", "thers"),
        (r"\b(?:belongs|goes) to\b", "is"),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?:(?<=\bdo)|(?<=\bis)|(?<=\bdid)|(?<=\bwas)|(?<=\bdoes)|(?<=\bcould))nt\b", " not"),
        (r"\b(it|that|there|he|she|here|who|what)'s\b", r"\1 is"),
        (r"'(?:m|re|ve|ll|d)\b", ""),
        (rf"(?<![\w'])({_ABBREVIATIONS})\.", r"\1 "),
        (rf"\b({_SHORT_MONTHS})\.(?= ?\d)", r"\1 "),
        (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
        (r"\b(\d{1,2})\.(\d{1,2})\.(?=\d{4}\b)", r"\1/\2/"),  # or the day and month would be read as a decimal
        (r"(?<![\d,])(\d{1,3})[, ](?=\d{3}\b)", r"\1"),
        (r"\d{1,3}(?:\.\d{1,3})? ?%", ""),  # a confidence
        (r"[-=]{1,3}>|[\u2192\u21d2\u27f6\u279c\u2794]|(?<!\d )(?<!\d)>", " \u2192 "),
        (r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z]{4})", " "),
        (r"(?<=\w)[-\u2013](?=\w)", "/"),
        (r"[-\u2013\u2014]+", " \u2014 "),
        (r"&", " and "),
    )
]
_TOKEN = re.compile(r"[^\W\d]+|\d{1,30}(?:\.\d{1,30})?|'s\b|[.,;:!?()\[\]/=<\n\u2192\u2022\u2014]")
_MARKS = {"\u2192": ARROW, "\u2022": BULLET, "\u2014": DASH, "[": "(", "]": ")", "!": "."}


def tokenize(text: str) -> list[Token]:
    """The words and marks of a text, with contractions spelled out and without markdown."""
    text = without_accents(text)
    if len(_NUMBERED_ITEM.findall(text)) > 1:  # a lone "2." is an answer
        text = _NUMBERED_ITEM.sub(" \u2022 ", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return [Token(_MARKS.get(word, word.lower()), word.istitle()) for word in _TOKEN.findall(text)]


def text_at(tokens: list[Token], index: int) -> str:
    """The text of a token, or "" beyond either end."""
    return tokens[index].text if 0 <= index < len(tokens) else ""
