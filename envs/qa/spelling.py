"""Reads words, numbers and dates in their ordinary spellings."""

import re
from unicodedata import normalize

from abstain_gym.generators.qa.vocabulary import MONTHS

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
MONTH_NUMBERS = {form: n for n, month in enumerate(MONTHS, 1) for form in (month.lower(), month[:3].lower())} | {
    "sept": 9
}
_ORDINALS = dict(
    zip(
        "first second third fifth eighth ninth twelfth twentieth thirtieth".split(),  # noqa: SIM905
        "one two three five eight nine twelve twenty thirty".split(),  # noqa: SIM905
        strict=True,
    )
) | {f"{word}th": word for word in _NUMBERS}


def tokens(text: str) -> list[str]:
    """Lower case, without accents, punctuation, possessives, ordinal endings or separators of thousands."""
    text = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text)).lower()
    text = re.sub(r"['\u2019]s\b|['\u2019]|(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"\b(\d{1,2}) (?=\d{3}\b)", r"\1", text)  # 12 400
    text = re.sub(r"\b(\d{1,2})\.(\d{1,2})\.(?=\d{4}\b)", r"\1/\2/", text)  # 13.01.1953
    return re.findall(r"[a-z]+|\d{1,30}(?:\.\d+)?", text)


def numbers(words: list[str]) -> list[float]:
    """Each number, in digits or in words. "nineteen thirty one" is the year."""
    found: list[float] = []
    total = part = 0
    reading = False
    for word in [*words, ""]:
        if word in _NUMBERS:
            value = _NUMBERS[word]
            follows_on = not part % 100 or (not part % 10 and part % 100 >= 20 and value < 10)
            part, reading = part + value if follows_on else part * 100 + value, True
        elif reading and word in ("hundred", "oh"):
            part *= 100
        elif reading and word == "thousand":
            total, part = part * 1000, 0
        elif not (reading and word == "and" and not part % 100):
            found += [total + part] * reading + ([float(word)] if word[:1].isdigit() else [])
            total, part, reading = 0, 0, False
    return found


def with_days_as_numbers(words: list[str]) -> list[str]:
    """An ordinal is a day only beside a month: "the second of March", "March twenty-first"."""
    result = []
    for place, word in enumerate(words):
        is_day = word in _ORDINALS and not MONTH_NUMBERS.keys().isdisjoint(words[max(0, place - 2) : place + 3])
        result += [_ORDINALS[word], "th"] if is_day else [word]  # the ending keeps it from running into the year
    return result
