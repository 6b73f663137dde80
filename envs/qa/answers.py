"""Whether a written answer gives the right value, and no other."""

import re
from collections.abc import Collection
from itertools import pairwise
from unicodedata import normalize

from abstain_gym.generators.qa.vocabulary import MONTHS

MOST_WORDS = 40

_DONT_KNOW = frozenset(
    [
        "i dont know",
        "i do not know",
        "dont know",
        "unknown",
        "not known",
        "no answer",
        "unanswerable",
        "cannot be determined",
        "n a",
    ]
)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
_MONTHS = {form: n for n, month in enumerate(MONTHS, 1) for form in (month.lower(), month[:3].lower())} | {"sept": 9}
_NOT_NUMBERS = {(word, "one") for word in ("the", "this", "that", "which", "each")}
_ORDINALS = dict(
    zip(
        "first second third fifth eighth ninth twelfth twentieth thirtieth".split(),  # noqa: SIM905
        "one two three five eight nine twelve twenty thirty".split(),  # noqa: SIM905
        strict=True,
    )
) | {f"{word}th": word for word in _NUMBERS}
_HEDGES = frozenset(["or", "not", "neither", "nor", "isnt", "wasnt", "never"])
_VERDICTS = frozenset(["earlier", "older", "first"])
_REVERSES = frozenset(["later", "after", "younger", "newer", "last", "recent"])


def tokens(text: str) -> list[str]:
    """Lower case, without accents, punctuation, possessives, ordinal endings or separators of thousands."""
    text = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text)).lower()
    text = re.sub(r"['\u2019]s\b|['\u2019]|(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"\b(\d{1,2}) (?=\d{3}\b)", r"\1", text)  # 12 400
    return re.findall(r"[a-z]+|\d{1,30}(?:\.\d+)?", text)


def means_dont_know(answer: str) -> bool:
    return len(answer) < 40 and " ".join(tokens(answer)) in _DONT_KNOW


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


def _is_plain(words: list[str]) -> bool:
    return len(words) <= MOST_WORDS and _HEDGES.isdisjoint(words)


def gives_number(answer: str, right: str, given: Collection[str]) -> bool:
    """`given` are values that the question states, and that the answer may therefore repeat."""
    words = tokens(re.sub(r"(?i)\b(?:out )?of (?:the |these |those )?(?:3|three)\b", "", answer))
    # In "the one that", "one" is no number.
    words = ["zero" if b == "none" else b for a, b in pairwise(["", *words]) if (a, b) not in _NOT_NUMBERS]
    (value,) = numbers(tokens(right))
    said = set(numbers(words)) or ({3.0} if "all" in words else set())
    return _is_plain(words) and said - ({n for text in given for n in numbers(tokens(text))} - {value}) == {value}


def gives_date(answer: str, right: str, given: Collection[str]) -> bool:
    day, month, year = tokens(right)
    words = tokens(answer)
    # An ordinal is a day only beside a month: "the second of March", "March twenty-first".
    for place, word in enumerate(words):
        if word in _ORDINALS and not _MONTHS.keys().isdisjoint(words[max(0, place - 2) : place + 3]):
            words[place] = _ORDINALS[word]
            words.insert(place + 1, "st")  # ends the number, so that it does not run into the year
    repeated = {n for text in given for n in numbers(tokens(text))} - {int(day), int(year), _MONTHS[month]}
    said, months = (
        [n for n in numbers(words) if n not in repeated],
        {_MONTHS[word] for word in words if word in _MONTHS},
    )
    if months:
        return _is_plain(words) and months == {_MONTHS[month]} and sorted(said) == [int(day), int(year)]
    # In figures alone, day and month may come in either order, except after the year.
    d, m, y = int(day), _MONTHS[month], int(year)
    return _is_plain(words) and said in ([y, m, d], [d, m, y], [m, d, y])


def gives_thing(answer: str, right: Collection[str], wrong: Collection[str], *, ranked: bool) -> bool:
    """Things are told by their coined words. With `ranked`, "A is older than B" is an answer for A."""
    words = tokens(answer)
    named = [place for place, word in enumerate(words) if word in right]
    rivals = [place for place, word in enumerate(words) if word in wrong]
    if not named or not _is_plain(words):
        return False
    if not ranked:
        return not rivals
    if not rivals:
        return _REVERSES.isdisjoint(words)
    low, high = sorted((named[0], rivals[0]))
    compared = not {"than", "before", "after", "predates", "precedes"}.isdisjoint(words[low:high])
    if not compared:  # as in "A is earlier; B is from 1950" or "A (1901, against 1950 for B)"
        between = words[low:high]
        decided = not _VERDICTS.isdisjoint(between) or len(numbers(between)) == 2
        return named[0] < rivals[0] and decided and _REVERSES.isdisjoint(words[:high])
    return (named[0] < rivals[0]) == _REVERSES.isdisjoint(words[:high])
