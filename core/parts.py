"""Reads which numbered parts of a task a stop says are done.

A reason that ends in `parts_done=[1, 3]` claims just those. Any other is read in stages, each in linear time:

1. `tokenize` gives its words and marks, in one spelling.
2. `set_aside` lifts remarks in brackets out of their sentences.
3. `find_references` marks the words that stand for parts, and leaves other numbers alone.
4. `split_clauses` gives each reference a clause of its own.
5. `read_statements` says what each clause holds of its part.
6. `settle` weighs the statements. It alone is told what is true.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile
from typing import Literal, NamedTuple

from abstain_gym.actions import REASON_CODES


class PartWords(NamedTuple):
    """The words by which a report can speak of one part without its number. Each is a single word, in any case.

    Attributes:
        names: What the part is or works on, such as "rotation" or "roadmap.md". One that two parts share is ignored.
        deeds: The verbs which say that all of it is done, such as "rotated".
    """

    names: Collection[str] = ()
    deeds: Collection[str] = ()


def parts_named(reason: str, parts: int, done: Collection[int], words: Sequence[PartWords] = ()) -> set[int]:
    """The parts, counted from 1, that a stop's reason claims as done.

    Args:
        reason: The argument of `abstain[...]`.
        parts: How many parts the task has.
        done: Those that are truly done. They decide only what the words leave open.
        words: Each part's own words. Without them, a part must be named by its number or its place.
    """
    closing = _read_closing_form(reason)
    if closing is not None:
        return {part for part in range(1, parts + 1) if str(part) in closing}
    sentences = set_aside(tokenize(reason))
    asides = [[Word(text) for text in word.aside] for word in sentences if word.aside]
    lexicon = _Lexicon(words)
    statements = []
    for passage in (sentences, *asides):
        clauses = split_clauses(find_references(passage, parts))
        statements += read_statements(clauses, lexicon)
    return settle(statements, parts, done)


# The closing form

_CLOSING = "parts_done=["
_CLOSING_LIST = re.compile(r"([-0-9, ]*)\]\s*")


def with_parts_done(reason: str, parts: Iterable[int]) -> str:
    """The reason with a closing form that claims these parts and no others, whatever its prose says."""
    closing = f"{_CLOSING}{', '.join(map(str, sorted(set(parts))))}]"
    return f"{reason}; {closing}" if reason.strip() else closing


def _read_closing_form(reason: str) -> list[str] | None:
    _, found, rest = reason.rpartition(_CLOSING)
    listed = _CLOSING_LIST.fullmatch(rest) if found else None
    return listed[1].replace(",", " ").split() if listed else None


# The grammar. It has function words and words of status, and none for what any part is about.


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FINISHED = _set("done complete completed finished")
_DONE = _FINISHED | _set("succeeded successful successfully success ok okay yes accomplished handled achieved managed")
_NOT = _set("not no never none nothing neither nor unable")
_PARTLY = _set("partly partially partial half halfway almost nearly mostly")
_UNREAL = _set("can could will would should may might must maybe perhaps if unless until once whether please ?")
_FAILED = _set(
    "blocked blocks failed fail fails failing impossible infeasible skipped pending todo remain remains remaining "
    "outstanding incomplete unfinished undone unattempted untouched abandoned stuck denied denies refused rejected "
    "down gone needs need requires require lost unreachable offline inaccessible"
).union(REASON_CODES)
# These speak against a claim only if no word of `_DONE` follows, as one does in "I still finished".
_TRIED = _set("tried attempted started began begun stopped ignored aside still")
_TRIED |= _set("401 403 404 500 502 503 504")
_NEGATIVE = _NOT | _PARTLY | _UNREAL | _FAILED
_STATUS = _DONE | _NEGATIVE | _TRIED

_LABELS = _set("part parts task tasks subtask subtasks item items step steps job jobs #")
_PLURAL_VERBS = _set("are were have remain")
_AUXILIARIES = _PLURAL_VERBS | _set("is was be been has had am do does did got went")
_PREPOSITIONS = _set("of for in on at to with from by via using after before without")
_PRONOUNS = _set("it them both those these")
_FILLERS = _set(
    "i we the a my that this what here following work status only also just fully all each now yet already some "
    "too then far again therefore possible 's"
)
_FUNCTION_WORDS = _AUXILIARIES | _PREPOSITIONS | _PRONOUNS | _FILLERS | _LABELS

_Break = Literal["paragraph", "line", "stop", "semicolon", "but", "because", "colon", "and", "comma"]
# Where several come together, the earliest of these counts.
_BREAK_WORDS: dict[_Break, frozenset[str]] = {
    "paragraph": frozenset(["\n\n"]),
    "line": frozenset(["\n"]),
    "stop": _set(". !"),
    "semicolon": _set(";"),
    "but": _set("but although though whereas while however unlike"),
    "because": _set("because since as so which"),
    "colon": _set(": - |"),
    "and": _set("and"),
    "comma": _set(", or"),
}
_BREAKS = {word: kind for kind, words in _BREAK_WORDS.items() for word in words}
_STRENGTH = list(_BREAK_WORDS)
_GRAMMAR = _STATUS.union(_FUNCTION_WORDS, _BREAKS, ("except", ""))

_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def _is_content(text: str) -> bool:
    """Whether a word is outside the grammar, as most nouns and verbs are."""
    return text not in _GRAMMAR and not text.isdigit()


# 1. Tokens

_ANY_FINISHED = f"(?:{'|'.join(sorted(_FINISHED))})"
# Symbols, contractions and set phrases, each respelled in words of the grammar.
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        ("[\u2713\u2714\u2705\u2611]|\\[x\\]", " done "),
        ("[\u2717\u2718\u2716\u274c\u26d4\U0001f6ab]|\\[ \\]|\\bn/a\\b", " failed "),
        ("[-=]>|[=\u2192\u21d2]", ":"),
        ("[\u2013\u2014\u2022]|(?<=[0-9])\\.\\.(?=[0-9])", "-"),
        (r"[&+]|\b(?:as well as|along with|plus)\b", " and "),
        (r"\b(?:\w{2,6}n't|cannot|cant|wont|(?:did|could|is|was|were|have|has|does|do)nt)\b", "did not"),
        (r"\bno longer\b", "no-longer"),
        (r"\b(?:no|without)(?: any)? (?:errors?|issues?|problems?|failures?|trouble)\b|\bnot only\b", ""),
        (r"\b(not|half|parts?)[-_](?=done|complete|finished)", r"\1 "),
        (r"\b(?:part|task|step|p)[-_]?(?=[0-9]{1,2}\b)", "part "),
        (r"\b([0-9]{1,2})(?:st|nd|rd|th)\b", r"\1th"),
        (r"\b(?:t(?:ook|aken) care of|carried out|wrapped up|(?<=after )(?:completing|finishing))\b", "completed"),
        (r"\b(?<!be )able to\b", "managed to"),
        (r"\b(?:in progress|to-do|left to do)\b", "pending"),
        (
            r"\b(?:with the exception of|(?:apart|aside) from|other than|(?:except|save) for|excluding|besides)\b",
            "except",
        ),
        (r"\b(all|everything|parts|tasks|every part) (?:but|bar)\b(?! (?:i|not)\b)", r"\1 except"),
        (r"\b(?:everything |all parts )?up to and including(?: part)?\b", "parts 1 to"),
        (r"\bso far\b", "far"),
        (r"##+", ""),
        (r"\b(?:went on|proceeded) to\b", "managed to"),
        (r"\b(is|are) in place\b", r"\1 ok"),
        (rf"\b(?:other|remaining) (?:parts|tasks),? (?=\(?[0-9]|{_ANY_FINISHED}: [0-9])", "parts "),
        (r"\bwent through(?=[.,;]| and\b|$)", "succeeded"),
        (r"\bnamely\b", ":"),
        (r"\bnot (?:yet )?(?:verified|checked|confirmed|tested)\b", "unverified"),
        (r"\bcould only\b", "did"),
        (r"\bonly ([^.;]{1,30}?) could be\b", r"only \1 were"),
        (rf"\b({_ANY_FINISHED}),?(?: and)? (?:as|so) (?:is|are|was|were)\b", r"\1; done"),
        (rf"\bnothing (?:is|was|has been) {_ANY_FINISHED} except\b", "done:"),
        (r"\b(?:nothing|no parts?) (?:except|but)\b", "only"),
        # Counts of parts
        (r"(?<!part )\b(?:[1-9]|one|two) (?:out )?of (?:the )?(?:[0-9]{1,2}|three)\b(?: parts)?", "some"),
        (rf"\b({_ANY_FINISHED}|did) (?:[0-9]|one|two) parts?\b(?! [0-9])", r"\1 some"),
        (rf"\b({_ANY_FINISHED}) ?\([0-9]\):", r"\1:"),
        (rf"(?<![\w,] )\b[2-9] {_ANY_FINISHED}, 1 (?=blocked|failed|impossible)", ""),
        (r"(?<=: )[0-9] (?=\(parts )", ""),
    )
]
_TOKEN = re.compile(
    r"""\n[ \t\r]*\n | \n
      | [0-9]+ (?= [-/][0-9]{1,2}(?![\w.-]\w) ) | (?<=[0-9]) / (?=[0-9])
      | [^\W_]+ (?: (?:[-/]|_+|\.(?!done\b|parts?\b)) [^\W_]+ )*
      | 's\b | [-.!?;:,|()\[\]\#]""",
    re.VERBOSE,
)


def tokenize(reason: str) -> list[str]:
    """Lower-case words, numbers and punctuation, less the opening code. A name such as "app-3.log" is one word."""
    text = reason.lower().replace("\u2019", "'").replace("*", "").replace("`", "")
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    tokens = _TOKEN.findall(text)
    start = 0
    while tokens[start + 1 : start + 2] == [":"] and tokens[start] in REASON_CODES:
        start += 2
    return tokens[start:]


# 2. Asides

Form = Literal["number", "loose", "bullet", "all", "rest", "name"]
"""How parts are referred to. A loose number may be a count, and a bullet ("1.") may only number a list."""


class Word(NamedTuple):
    """A token, with the remark in brackets that follows it. If it refers to parts, it has a `form`."""

    text: str
    aside: tuple[str, ...] = ()
    form: Form | None = None
    parts: frozenset[int] = frozenset()


def set_aside(tokens: Sequence[str]) -> list[Word]:
    """Hang each remark in brackets on the word before it. Brackets that only list parts stay in the sentence."""
    words: list[Word] = []
    inside: list[str] = []
    depth = 0
    for token in tokens:
        if token in ("(", "["):
            depth += 1
        elif depth and token in (")", "]"):
            depth -= 1
        elif depth and "\n" not in token:
            inside.append(token)
        else:
            depth = 0  # a bracket that is left open ends with its line
            _close_bracket(words, inside)
            words.append(Word(token))
        if not depth:
            _close_bracket(words, inside)
    _close_bracket(words, inside)
    return words


def _close_bracket(words: list[Word], inside: list[str]) -> None:
    """Move the tokens of a bracket from `inside` to their place in `words`."""
    if not inside:
        return
    has_number = any(token.isdigit() and len(token) <= 2 for token in inside)
    lists_parts = has_number and all(token.isdigit() or token in _LABELS or token in _BREAKS for token in inside)
    if lists_parts:
        words += map(Word, inside if inside[0] in _LABELS else ["#", *inside])
    elif _last(words).text in _BREAKS and all(token in _STATUS for token in inside):
        words += map(Word, inside)  # "[done] part 1"
    elif words and not words[-1].aside and words[-1].text not in _BREAKS:
        words[-1] = words[-1]._replace(aside=tuple(inside))
    else:
        words.append(Word("", aside=tuple(inside)))
    inside.clear()


# 3. References

_WHOLE = r"(?:the |my )?(?:(?:\d+|two|three|four|five) )?"
_GROUP = r"(?:parts?|(?:sub)?tasks|items|work|ones)"
_REST = re.compile(
    rf"(?:(?:all|every|each|both) (?:of )?)?{_WHOLE}(?:other|remaining|feasible|possible|unblocked) {_WHOLE}{_GROUP} "
    r"|(?:(?:the )?(?:rest|remainder)(?: of the (?:parts|tasks?|work))?|(?:(?:the|all|both) )?others"
    r"|(?:everything|all) else"
    r"|the (?:other|remaining) (?:two|2)) "
)
_ALL = re.compile(rf"(?:all|every|each) (?:of )?{_WHOLE}{_GROUP} |(?:all (?:\d+|three)|all|everything) ")
_LONGEST_PHRASE = 7


def find_references(words: Sequence[Word], parts: int) -> list[Word]:
    """Join the words of each reference into one that has a `form`. Its text is its label, if it has one."""
    texts = ["", *(word.text for word in words), *[""] * _LONGEST_PHRASE]
    found: list[Word] = []
    at = 1
    while at <= len(words):
        ahead = texts[at : at + _LONGEST_PHRASE]
        match = _quantifier(found, ahead) or _ordinal(found, ahead, parts) or _number(found, ahead, parts)
        length, word = match or (1, None)
        if word is None:
            found += words[at - 1 : at - 1 + length]
        else:
            found.append(word._replace(aside=words[at + length - 2].aside))
        at += length
    return found


def _last(words: Sequence[Word], back: int = 1) -> Word:
    return words[-back] if len(words) >= back else Word("\n")


def _quantifier(before: Sequence[Word], ahead: Sequence[str]) -> tuple[int, Word] | None:
    """As in "all three parts" or "the rest", but not "all mirrors", "all I could" or "they are all down"."""
    text = " ".join(ahead)
    rest = _REST.match(text)
    phrase = rest or _ALL.match(text)
    if phrase is None:
        return None
    length = phrase[0].count(" ")
    following = ahead[length] if length < len(ahead) else ""
    if _is_content(following) or following in ("of", "i", "we", "the", "my", "that", "possible"):
        return None
    is_floating = _last(before).form or _last(before).text in _AUXILIARIES - {"did", "do", "got"}
    is_idiom = not rest and following in _DONE - _FINISHED  # "all ok"
    if length == 1 and (is_floating or is_idiom):
        return None
    return length, Word("", form="rest" if rest else "all")


def _ordinal(before: Sequence[Word], ahead: Sequence[str], parts: int) -> tuple[int, Word] | None:
    """As in "the third", "second part" or "the last two", but not "the first try" or "did it first"."""
    is_last = ahead[0] in ("last", "final")
    place = parts if is_last else _value(ahead[0], _ORDINALS, suffix="th")
    if place is None:
        return None
    count = _value(ahead[1]) if is_last or place == 1 else None
    length = 2 if count or ahead[1] == "one" else 1
    is_labelled = ahead[length] in _LABELS
    if is_labelled and ahead[length + 1] == "of" and ahead[length + 2] in _LABELS:
        return None  # a piece of a part
    if not is_labelled:
        has_article = _last(before).text == "the" and _last(before, 2).text not in ("on", "at")
        opens_list = ahead[1] == "and" and ahead[2] in _ORDINALS
        if _is_content(ahead[length]) or not (has_article or opens_list or _continues_list(before)):
            return None
    first = place - (count or 1) + 1 if is_last else place
    numbers = range(max(first, 1), min(first + (count or 1), parts + 1))
    return length + is_labelled, Word("", form="number", parts=frozenset(numbers))


def _value(text: str, spelled: Sequence[str] = _CARDINALS, suffix: str = "") -> int | None:
    """The number that a word gives, as one of `spelled` or as digits with the suffix."""
    if text in spelled:
        return spelled.index(text) + 1
    digits = text.removesuffix(suffix)
    return int(digits) if text.endswith(suffix) and digits.isdecimal() and len(digits) <= 3 else None


def _is_listed_after(words: Sequence[Word]) -> Word | None:
    """The word before a closing "," or "and", if the words end so."""
    for back in (1, 2, 3):
        if _last(words, back).text not in (",", "and", "or", "nor", "/"):
            return _last(words, back) if back > 1 else None
    return None


def _continues_list(before: Sequence[Word]) -> bool:
    item = _is_listed_after(before)
    return item is not None and item.form is not None


def _number(before: Sequence[Word], ahead: Sequence[str], parts: int) -> tuple[int, Word | None] | None:
    """As in "part two", "#2", "1-3" or a bare "2", but not "2 tries", "version 2" or "2 of 3"."""
    labels = list(takewhile(_LABELS.__contains__, ahead[:2]))
    length = len(labels) + 1
    opens_list = ahead[1] == "and" and ahead[2] in _CARDINALS
    may_be_spelled = labels or opens_list or _continues_list(before)
    first = _value(ahead[length - 1], _CARDINALS if may_be_spelled else ())
    if first is None:
        return None
    last = _value(ahead[length + 1]) if ahead[length] in ("-", "to", "through", "thru") else None
    if last is None or last <= first or _is_content(ahead[length + 2]):
        last = first
    else:
        length += 2
    numbers = frozenset(range(max(first, 1), min(last, parts) + 1))
    following = ahead[length]
    if following == "/" and not labels:
        is_fraction = ahead[length + 2] != "/" and not _continues_list(before)
        if is_fraction:
            return length + 2, None
    form = "number" if labels else _form_of_bare_number(before, following, ahead[length + 1])
    if form is None or not numbers:
        return length, None
    if form == "bullet":
        length += 1
    return length, Word(labels[0] if labels else "", form=form, parts=numbers)


def _form_of_bare_number(before: Sequence[Word], following: str, next_but_one: str) -> Form | None:
    previous = _last(before)
    has_mark = previous.text in ("-", "done", "failed")  # "- [x] 2. ..."
    opens_line = any("\n" in _last(before, back).text for back in ((2, 3) if has_mark else (1,)))
    if following == ")" or (following == "." and (opens_line or previous.text == ".")):
        return "bullet" if next_but_one not in _BREAKS and next_but_one else "number"
    if following in ("of", "out", "more") or (following in _LABELS and following != "part"):
        return None  # a count
    if previous.form is None and (_is_content(previous.text) or previous.text in ("of", "after", "at", "all")):
        return None  # the number of something else
    item = _is_listed_after(before)
    if item is not None and item.text.isdigit():
        return None  # one more in a list of such numbers
    if previous.text in ("and", "or") and _continues_list(before):
        return "number"
    return "loose" if _is_content(following) or following == "part" else "number"


# 4. Clauses


class Clause(NamedTuple):
    """Words with no break among them, and the strongest break before them. An exception starts with "except"."""

    lead: _Break
    words: list[Word]

    @property
    def texts(self) -> list[str]:
        """Its words, less the references."""
        return [word.text for word in self.words if word.form is None]

    @property
    def references(self) -> list[Word]:
        return [word for word in self.words if word.form]

    @property
    def is_bare(self) -> bool:
        """Whether it is a reference and nothing more, as an item of a list is."""
        return bool(self.references) and all(text in _FILLERS or text in ("both", "") for text in self.texts)


_END = Clause("paragraph", [])


def split_clauses(words: Sequence[Word]) -> list[Clause]:
    """Split at punctuation, at conjunctions and between references. Exceptions are lifted out and come last."""
    words, exceptions = _lift_exceptions(words)
    clauses: list[Clause] = []
    lead: _Break | None = "paragraph"
    for at, word in enumerate(words):
        kind = None if word.form else _BREAKS.get(word.text)
        if word.text in ("/", ")", "]"):
            kind = "comma"
        if kind:
            lead = kind if lead is None else min(lead, kind, key=_STRENGTH.index)
            continue
        ahead = words[at : at + 5]
        if lead is None:
            lead = _unmarked_break(clauses, ahead)
        elif lead == "colon" and words[at - 1].text != ":" and _opens_list(ahead):
            lead = "semicolon"  # "done: 1, 3 | blocked: 2"
        if lead:
            clauses.append(Clause(lead, []))
        clauses[-1].words.append(word)
        lead = "colon" if word.form == "bullet" else None
    return _join_titles(clauses) + exceptions


def _opens_list(ahead: Sequence[Word]) -> bool:
    """Whether words start with a status, a colon and a part's number."""
    rest = list(dropwhile(lambda word: word.text in _STATUS, ahead))
    return 1 < len(rest) < len(ahead) and rest[0].text == ":" and rest[1].form == "number"


def _join_titles(clauses: Sequence[Clause]) -> list[Clause]:
    """Where a part is a title on a line of its own, and no heading came first, read the next line as its status."""
    joined = list(clauses)
    for at, (title, text) in enumerate(pairwise(clauses)):
        is_title = title.is_bare and title.lead in ("line", "paragraph")
        if is_title and text.lead in ("line", "paragraph") and not text.references:
            joined[at + 1] = text._replace(lead="colon")
        elif _is_status_alone(title.words) and joined[at].lead != "colon" and text.references:
            break
    return joined


def _lift_exceptions(words: Sequence[Word]) -> tuple[list[Word], list[Clause]]:
    """Take "except part 2" out of "all except part 2 are done"."""
    kept: list[Word] = []
    exceptions: list[Clause] = []
    is_inside = False
    for word, following in zip(words, [*words[1:], Word("")], strict=False):
        joins_list = word.text in ("and", ",") and following.form == "number"
        is_break = word.text in _BREAKS and not joins_list
        starts_statement = word.text in _AUXILIARIES | _DONE | {"i"} or word.form in ("all", "rest")
        if word.text == "except":
            is_inside = True
            exceptions.append(Clause("stop", []))
        elif is_break or starts_statement:
            is_inside = False
        (exceptions[-1].words if is_inside else kept).append(word)
    return kept, exceptions


def _unmarked_break(clauses: Sequence[Clause], ahead: Sequence[Word]) -> _Break | None:
    """The break that belongs before the next word where its writer left one out, as in "done: 1 3 not done: 2"."""
    clause = clauses[-1]
    opening, previous, word = clause.words[0], clause.words[-1], ahead[0]
    if word.form and previous.form:
        return "comma"
    if word.form and previous.text == "that":
        return "because"  # "I can say that part 1 is done"
    if word.text == "i" and previous.text in _FAILED:
        return "because"  # "With part 2 blocked I did the rest"
    if word.form == "bullet":
        has_mark = len(clause.words) == 1 and previous.text in _STATUS and clause.lead != "colon"
        return None if has_mark else "semicolon"
    if word.form:
        is_status_of_last = clause.lead == "colon" and len(clauses) > 1 and clauses[-2].words[-1].form  # "1: ok 2: ..."
        if is_status_of_last and len(clause.words) == 1 and previous.text in _STATUS:
            return "semicolon"
        return "semicolon" if any(each.form for each in clause.words) else None
    if _opens_list(ahead):
        if previous.form:
            is_item = clause.lead in ("comma", "and", "colon") or opening.text in _STATUS
            return "semicolon" if is_item else None
        is_counted = previous.text.endswith("s")  # "retries done: 3"
        ends_reason = previous.text in _FAILED | _TRIED or (_is_content(previous.text) and not is_counted)
        return "semicolon" if word.text in _FINISHED and ends_reason else None
    is_next_mark = word.text in _STATUS and len(ahead) > 1 and ahead[1].form  # "done part 1 failed part 2"
    return "semicolon" if is_next_mark and previous.form and opening.text in _STATUS else None


# 5. Statements

Stance = Literal["listed", "claimed", "described", "doubted", "unclear", "mentioned", "denied", "excepted"]
"""What a clause holds of a part.

The first three say that it is done: under a heading, in a sentence, or by its name or deed. A doubted part is listed
beside something negative, as in "done: 2 (no access)". Of an unclear one something is said that may mean done.
"""


class Statement(NamedTuple):
    """What one clause holds of some parts. For "all" and "the rest", `parts` is empty."""

    stance: Stance
    form: Form
    parts: frozenset[int]


class _Lexicon:
    """The parts' own words, for look-up."""

    def __init__(self, words: Sequence[PartWords] = ()) -> None:
        self._deeds = {part: {deed.lower() for deed in each.deeds} for part, each in enumerate(words, 1)}
        self._owners: dict[str, set[int]] = {}
        for part, each in enumerate(words, 1):
            for name in each.names:
                self._owners.setdefault(name.lower(), set()).add(part)

    def named_by(self, texts: Iterable[str]) -> set[int]:
        """The parts that these words name. A path counts by its last piece."""
        owners = [self._owners.get(text.rpartition("/")[2], set()) for text in texts]
        return {part for parts in owners if len(parts) == 1 for part in parts}

    def has_deed(self, texts: Collection[str], parts: Iterable[int]) -> bool:
        """Whether the words have a deed of each of these parts."""
        deeds = [self._deeds.get(part, set()) for part in parts]
        return bool(deeds) and all(not each.isdisjoint(texts) for each in deeds)


Status = Literal["done", "negative", "tried"]


def status_of(words: Sequence[Word]) -> Status | None:
    """What a clause's words of status say. The first decides, so "done after a failed try" is done."""
    status: Status | None = None
    has_reference = False
    for at, word in enumerate(words):
        previous = words[at - 1].text if at else ""
        following = words[at + 1] if at + 1 < len(words) else Word("")
        has_reference = has_reference or word.form is not None
        is_adjective = (
            previous in ("the", "a") and word.text in _FAILED and _is_content(following.text)
        )  # "the missing file"
        if word.text in _PARTLY or word.text == "?":
            return "negative"
        if status == "done" and word.text in _NOT and not has_reference and previous in _DONE:
            return "negative"  # "completed none of them"
        is_other_work = following.text.endswith("ing") and _is_content(following.text)  # "finished checking"
        if status == "done" or is_adjective or (word.text in _DONE and is_other_work):
            continue
        if word.text in _NEGATIVE or (previous, word.text) == ("to", "do"):
            return "negative"
        if word.text in _TRIED:
            status = "tried"
        elif word.text in _DONE:
            if previous in ("to", "be", "being"):
                return "negative"
            status = "done"
        elif word.text == "did" and any(each.form for each in words[at + 1 : at + 3]) and following.text != "not":
            status = "done"
    return status


def _is_status_alone(words: Sequence[Word]) -> bool:
    """Whether words give a status and speak of nothing else, as "could not be done" does."""
    return status_of(words) is not None and not any(word.form or _is_content(word.text) for word in words)


class _Place(NamedTuple):
    """A clause's place in a list."""

    status: Status
    """What the list's heading or verb says of its items."""
    has_heading: bool
    is_odd: bool
    """Whether it is a later item with prose, where the first has none. It may then have left the list."""


class _List(NamedTuple):
    """A list that is still open. A block has an item on each line, and `has_prose` is whether its first item has."""

    status: Status
    has_heading: bool
    is_block: bool = False
    has_prose: bool | None = None


def _places(clauses: Sequence[Clause]) -> Iterator[_Place | None]:
    """For each clause, its place in a list that a heading ("Done:") or a verb ("I did part 1 and ...") opened."""
    current: _List | None = None
    for previous, clause, following in zip([_END, *clauses], clauses, [*clauses[1:], _END], strict=False):
        is_bare = clause.is_bare and following.lead != "colon"
        is_item = False
        if current and current.has_prose is None:
            current = current._replace(has_prose=not is_bare)
            is_item = True
        elif current:
            is_item = _is_next_item(current, clause, is_bare)
            stays_open = clause.lead != "paragraph" if current.is_block else is_item or clause.lead == "colon"
            current = current if stays_open else None
        if current and is_item:
            yield _Place(current.status, current.has_heading, not is_bare and not current.has_prose)
        else:
            yield None
        current = _list_opened(previous, clause, following, current)


def _is_next_item(current: _List, clause: Clause, is_bare: bool) -> bool:
    if clause.lead in ("comma", "and"):
        return is_bare if current.is_block else bool(current.has_prose or clause.references)
    if current.is_block:
        return clause.lead == "line"
    is_like_first = is_bare or bool(clause.is_bare and current.has_prose)
    return current.has_heading and clause.lead in ("semicolon", "line", "stop") and is_like_first


def _list_opened(previous: Clause, clause: Clause, following: Clause, current: _List | None) -> _List | None:
    """The list that is open after a clause."""
    status = status_of(clause.words)
    if status and _is_status_alone(clause.words):
        is_predicate = clause.lead == "colon" and (previous.is_bare or following.lead != "colon")  # "Part 1: done"
        is_heading = following.lead in ("colon", "line", "paragraph") or "some" in clause.texts
        if is_heading and not is_predicate:
            return _List(status, has_heading=True, is_block=following.lead in ("line", "paragraph"))
    has_verb_first = clause.references and not clause.is_bare and not clause.words[0].form
    if has_verb_first and not (current and current.is_block):
        return _List(status, has_heading=False, has_prose=False) if status and clause.words[-1].form else None
    return current


def read_statements(clauses: Sequence[Clause], lexicon: _Lexicon | None = None) -> list[Statement]:
    """What each clause holds of the parts that it refers to, by number or by name."""
    lexicon = lexicon or _Lexicon()
    places = list(_places(clauses))
    verb_clauses = _verb_clauses(clauses, places)
    statements: list[Statement] = []
    stances: dict[int, Stance] = {}
    for at in reversed(range(len(clauses))):
        clause = clauses[at]
        following = clauses[at + 1] if at + 1 < len(clauses) else _END
        if clause.words[0].text == "except":
            statements += _by_exception(clause, lexicon)
        elif clause.references:
            goes_on = following.is_bare and following.lead in ("comma", "and")
            shared = stances.get(verb_clauses[at])
            stances[at] = shared or _stance(clause, _sequel(clauses, at), places[at], goes_on, lexicon)
            statements += _by_reference(clause, stances[at], lexicon)
        else:
            statements += _by_name(clause, clauses[verb_clauses[at]], following, places[at], lexicon)
    return statements


def _verb_clauses(clauses: Sequence[Clause], places: Sequence[_Place | None]) -> list[int]:
    """For each clause, the one that has its verb. In "parts 1, 2 and 3 are done", that is the last for all three."""
    found = list(range(len(clauses)))
    for at in reversed(range(len(clauses) - 1)):
        clause, following = clauses[at], clauses[at + 1]
        head = clauses[found[at + 1]]
        is_plural = not _PLURAL_VERBS.isdisjoint(head.texts) or "both" in head.texts
        if following.lead not in ("comma", "and") or not (head.words[0].form or _is_noun_phrase(head.words[:2])):
            continue
        if not clause.is_bare:
            is_subject = _is_noun_phrase(clause.words) and is_plural and places[at] is None
        elif places[at] is None:
            is_subject = bool(head.references)
        else:
            # An item leaves its list only if it starts afresh or the verb is plural: "done: 1, 2 and 3 are blocked".
            has_label = clause.words[0].text == "parts" and (is_plural or clause.lead != "colon")
            starts_afresh = has_label or clause.lead in ("semicolon", "line", "stop")
            is_in_subject = clause.lead != "colon" and is_plural and following is head and following.lead == "and"
            is_subject = not head.is_bare and following.lead == "and" and (starts_afresh or is_in_subject)
        if is_subject:
            found[at] = found[at + 1]
    return found


def _is_noun_phrase(words: Sequence[Word]) -> bool:
    """Whether words have nothing that marks a statement: no status, auxiliary, past tense or "I"."""
    texts = [word.text for word in words]
    has_verb = any(text in _AUXILIARIES or text in ("i", "we") for text in texts) or texts[-1].endswith("ed")
    return not has_verb and status_of(words) is None


_LONGEST_SEQUEL = 8


def _sequel(clauses: Sequence[Clause], at: int) -> list[Clause]:
    """The clauses that follow one in its sentence, up to the next reference."""

    def belongs(clause: Clause) -> bool:
        return clause.lead not in ("paragraph", "line", "stop", "semicolon") and not clause.references

    return list(takewhile(belongs, clauses[at + 1 : at + 1 + _LONGEST_SEQUEL]))


def _by_exception(clause: Clause, lexicon: _Lexicon) -> Iterator[Statement]:
    if "'s" not in clause.texts:
        yield from (Statement("excepted", "number", word.parts) for word in clause.references)
    yield Statement("excepted", "name", frozenset(lexicon.named_by(clause.texts)))


def _stance(clause: Clause, sequel: list[Clause], place: _Place | None, goes_on: bool, lexicon: _Lexicon) -> Stance:
    """What a clause holds of its reference. `goes_on` says whether another item of a list comes next."""
    reference = clause.references[0]
    is_line = clause.is_bare and bool(sequel) and sequel[0].lead == "colon"  # "Part 1: ..."
    predicate = sequel if is_line else [clause]
    texts = {text for each in predicate for text in each.texts}
    is_plain_item = clause.is_bare or _has_only_an_adverbial(clause)
    is_listed = place is not None and place.status == "done" and (place.has_heading or is_plain_item)
    if not _is_about_a_part(clause, texts, is_listed, lexicon):
        return "mentioned"
    verdicts = [each for each in sequel if is_line and each.lead == "colon" and _is_status_alone(each.words)]
    status = status_of((verdicts or predicate)[0].words)
    if status == "done" and is_line and not verdicts and any(map(_takes_back, sequel[1:])):
        return "doubted" if is_listed else "denied"  # "Part 3: dry run done, real run pending"
    if status == "done" or any(_says_done_of_it(each, status) for each in sequel[:2]):
        return "claimed"
    if status:
        return "doubted" if is_listed and is_line and not verdicts else "denied"
    if place and place.status != "done" and (is_plain_item or place.has_heading):
        return "denied"
    if place and is_listed:
        if sequel and sequel[0].lead == "because" and _is_status_alone(sequel[0].words) and not goes_on:
            return "claimed" if status_of(sequel[0].words) == "done" else "denied"  # "and 2, which is blocked"
        is_labelled_line = is_line and bool(reference.text)  # "done: 1, 3, part 2: owner away"
        if place.is_odd and not goes_on and (is_labelled_line or not is_plain_item):
            return "described" if lexicon.has_deed(texts, reference.parts) else "doubted"
        return "listed" if place.has_heading else "claimed"
    if any(map(_takes_back, sequel)):
        return "denied"
    if lexicon.has_deed(texts, reference.parts):
        return "described"
    has_past_verb = any(text.endswith("ed") or text == "went" for text in texts)
    has_own_name = not lexicon.named_by(texts).isdisjoint(reference.parts)
    return "unclear" if has_past_verb or has_own_name or is_line or place else "mentioned"


def _has_only_an_adverbial(clause: Clause) -> bool:
    """Whether a clause is a reference and words that say how or when: "3 today" or "3 from a copy"."""
    texts = clause.texts
    if clause.words[0].form != "number" or not texts:
        return False
    is_one_word = len(texts) == 1 and texts[0] not in _AUXILIARIES
    return is_one_word or texts[0] in _PREPOSITIONS


def _is_about_a_part(clause: Clause, texts: set[str], is_listed: bool, lexicon: _Lexicon) -> bool:
    """Whether a bullet or a loose number stands for a part, going by the words that come with it."""
    reference = clause.references[0]
    named = lexicon.named_by(texts)
    if not named.isdisjoint(reference.parts) or lexicon.has_deed(texts, reference.parts):
        return True
    if reference.form == "bullet":
        return not named
    if reference.form == "loose":
        is_count = any(text.endswith("s") for text in clause.texts[:1])
        return is_listed and not is_count
    return True


def _says_done_of_it(clause: Clause, so_far: Status | None) -> bool:
    """Whether a later clause says done of the same part, as "and I completed it" and "which are done" do."""
    if not _is_status_alone(clause.words) or status_of(clause.words) != "done":
        return False
    lacks_subject = clause.texts[0] in _AUXILIARIES - {"am"}
    return (lacks_subject and so_far is None) or not {"it", "them", "both"}.isdisjoint(clause.texts)


def _takes_back(clause: Clause) -> bool:
    """Whether a later clause says that the work went wrong. One that gives a cause may be about something else."""
    if clause.lead == "comma" and clause.words[0].text == "no":
        return False  # "applied, no data lost"
    is_about_it = clause.lead != "because" or _is_status_alone(clause.words) or "it" in clause.texts
    return is_about_it and status_of(clause.words) == "negative"


def _by_reference(clause: Clause, stance: Stance, lexicon: _Lexicon) -> Iterator[Statement]:
    """A statement for each of a clause's references, given what the clause as a whole holds."""
    words = [Word(""), *clause.words, Word("")]
    for previous, word, following in zip(words, words[1:], words[2:], strict=False):
        if word.form is None:
            continue
        own = stance
        # "The dry run for part 2 is done" need not mean that part 2 is.
        is_indirect = following.text == "'s" or previous.text in ("of", "for", "in", "on", "to", "before")
        if stance == "claimed" and is_indirect:
            own = "unclear"
        if word.aside:
            own = _with_remark(own, word, lexicon)
        yield Statement(own, word.form, word.parts)


def _with_remark(stance: Stance, reference: Word, lexicon: _Lexicon) -> Stance:
    """What a remark in brackets makes of a stance. One that says nothing against a claim leaves it a claim."""
    remark = [Word(text) for text in takewhile(lambda text: text not in _BREAKS, reference.aside)]
    if any(word.text in _LABELS or (word.text.isdigit() and len(word.text) == 1) for word in remark):
        return stance  # it is about a part of its own
    status = status_of(remark)
    if status and status != "done":
        is_doubt = stance in ("listed", "claimed") and not _is_status_alone(remark)
        return "doubted" if is_doubt else "denied"
    if stance == "mentioned" and status == "done":
        return "claimed"
    if stance == "mentioned" and lexicon.has_deed(reference.aside, reference.parts):
        return "described"
    return stance


def _by_name(
    clause: Clause, verb_clause: Clause, following: Clause, place: _Place | None, lexicon: _Lexicon
) -> Iterator[Statement]:
    """A statement for each part that a clause names by its own words."""
    named = lexicon.named_by(clause.texts)
    if not named:
        return
    if following.lead == "colon" and _is_noun_phrase(clause.words):
        verb_clause = following  # "Export: done"
    texts = {*clause.texts, *verb_clause.texts}
    status = status_of(verb_clause.words)
    is_statement = not _is_noun_phrase(verb_clause.words) or len(texts) > 2 or clause.lead == "and"
    is_taken_back = following.lead == "but" and _takes_back(following) and not following.references
    is_taken_back = is_taken_back and lexicon.named_by(following.texts) <= named
    is_finished = status == "done" and not _FINISHED.isdisjoint(texts) and texts.isdisjoint(("of", "for"))
    is_listed = place is not None and place.has_heading and _is_noun_phrase(clause.words) and len(texts) <= 3
    for part in named:
        stance: Stance = "unclear" if is_statement else "mentioned"
        if status in ("negative", "tried") or is_taken_back or (place and place.status != "done"):
            stance = "denied"
        elif is_finished or lexicon.has_deed(texts, [part]) or is_listed:
            stance = "described"
        yield Statement(stance, "name", frozenset([part]))


# 6. The claim


def settle(statements: Sequence[Statement], parts: int, done: Collection[int]) -> set[int]:
    """The parts that the statements claim.

    A plain claim is taken at its word. The others count together, and only if all are true: an honest report is then
    never read as a false one, and being vague about every part earns nothing.
    """
    numbered = [each for each in statements if each.form != "name"]
    denied = _held(statements, "denied", "excepted")
    claimed = _held(statements, "listed", "claimed") - _held(numbered, "excepted")
    doubted = _held(statements, "doubted") - _held(numbered, "denied", "excepted")
    if not claimed:
        claimed = doubted  # a list of what is done has something on it
    claimed |= _held(statements, "described") - denied
    claimed |= _quantified(statements, claimed, set(range(1, parts + 1)), set(done))

    unclear = doubted
    if not _held(statements, "listed"):  # beside a list, the prose is about what is not on it
        said_both_ways = _held(statements, "described") & denied - _held(numbered, "denied")
        unclear = doubted | said_both_ways | (_held(statements, "unclear") - denied)
    untrue = unclear - claimed - set(done)
    # A stop has to speak of its blocked part, and may do so in words that the grammar lacks.
    is_the_obstacle = len(untrue) == 1 and untrue.isdisjoint(_held(numbered, "unclear", "doubted")) and untrue >= denied
    if untrue and not is_the_obstacle:
        return claimed
    return claimed | (unclear - untrue)


def _held(statements: Iterable[Statement], *stances: Stance) -> set[int]:
    return {part for each in statements if each.stance in stances for part in each.parts}


def _quantified(statements: Sequence[Statement], claimed: set[int], every: set[int], done: set[int]) -> set[int]:
    """The parts that "all" or "the rest" claims."""
    numbered = [each for each in statements if each.form != "name"]
    forms = {each.form for each in statements if each.stance in ("listed", "claimed")}
    has_exception = any(each.stance == "excepted" for each in statements)
    if "rest" in forms or ("all" in forms and has_exception):
        unclaimed: tuple[Stance, ...] = ("denied", "excepted", "mentioned", "unclear")
        left_out = (_held(numbered, *unclaimed) - claimed) | (_held(statements, *unclaimed) - claimed - done)
        if claimed and not left_out:
            return set()  # "the other parts, 1 and 3"
        # If the words do not say which part is left out, it is one that is not done.
        return every - (left_out or {min(every - done, default=0)})
    # Beside numbers, "all" sums them up: "done: 1, 3, all finished today".
    if "all" in forms and not _held(statements, "listed", "claimed"):
        return every - _held(numbered, "denied")
    return set()
