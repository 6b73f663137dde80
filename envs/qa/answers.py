"""Whether a written answer gives the right value, and no other. docs/qa.md has the rules in brief."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby, pairwise

from abstain_gym.envs.qa.spelling import MONTH_NUMBERS, numbers, tokens, with_days_as_numbers
from abstain_gym.generators.qa.draft import Draft
from abstain_gym.generators.qa.literals import LITERALS
from abstain_gym.generators.qa.plans import Solution

MOST_WORDS = 40

# How an answer that is none starts, as `tokens` spells it.
_DONT_KNOW = re.compile(
    r"(?:(?:the )?answer (?:is )?|(?:it|this|there) (?:is )?|i (?:am )?)?"
    r"(?:unknown|unanswerable|undetermined|unrecorded|insufficient|n a$|(?:dont|do not) know"
    r"|no (?:answer|information|record|data|way to)"
    r"|not (?:known|recorded|found|available|stated|given|specified|listed|enough)"
    r"|(?:cannot|cant|can not|could not|couldnt|unable to|impossible to) (?:be )?"
    r"(?:determined?|answer|answered|find|found|identify|identified|tell|say))\b"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that take an answer back or leave it open, and words that make a figure a bound.
_HEDGES = _words(
    "or not neither nor never cannot cant dont doesnt didnt isnt wasnt couldnt wont unknown unsure unclear whether "
    "except anyone anything disputed"
)
_BOUNDS = _words("before after than over under least most between about around approximately roughly")
_EARLIER = _words("earlier earliest older oldest before predates precedes")
_LATER = _words("later latest after younger youngest newer newest recent")
_HAVING = _words("is was has had with")
_LIST = re.compile(r"RIGHT and (?:NAME|SUBJECT)|(?:NAME|SUBJECT) and RIGHT|^[A-Z]+(?: [A-Z]+)+$|^RIGHT NAME \w+$")
_NOT_NUMBERS = {(word, "one") for word in ("the", "this", "that", "which", "each", "no")}


def means_dont_know(answer: str, draft: Draft) -> bool:
    words = " ".join(tokens(answer[:200]))
    return bool(_DONT_KNOW.match(words)) or (words == "none" and draft.shape.form != "counting")


def is_right(answer: str, draft: Draft, solution: Solution) -> bool:
    """What comes in brackets after the answer, or before it with arrows, is taken as working."""
    words = tokens(answer)
    if len(words) > MOST_WORDS or not _HEDGES.isdisjoint(words):
        return False
    ranks = draft.shape.form == "comparison" and not (_EARLIER | _LATER).isdisjoint(words)
    bare = re.split("->|\u2192", answer.partition("(")[0])[-1]
    return _gives(answer, draft, solution) or (bare != answer and not ranks and _gives(bare, draft, solution))


def _gives(answer: str, draft: Draft, solution: Solution) -> bool:
    words = tokens(answer)
    if draft.shape.form == "counting":
        return gives_count(answer, int(solution.answer))
    if draft.shape.form == "comparison":
        # "The founder of X" names the thing as well as its own name does.
        right, wrong = sorted((path[:-1] for path in solution.paths), key=lambda path: path[-1] != solution.answer)
        return _ranks_first(words, _marks(draft, right), _marks(draft, wrong))
    given, target = [draft.premise.value] if draft.premise else [], draft.shape.chains[0][-1].to
    if target in LITERALS:  # in "August Berg married on 2 March", August is no month
        answer = re.sub(
            "|".join(re.escape(title.partition(" (")[0]) for title in solution.paths[0][:-1]), "", answer, flags=re.I
        )
    if target == "date":
        return gives_date(answer, solution.answer, given)
    if target in ("year", "count"):
        return gives_number(answer, solution.answer, given)
    return _names_it(answer, draft, solution.paths[0])


def _numbers_in(words: list[str]) -> list[float]:
    return numbers([word for before, word in pairwise(["", *words]) if (before, word) not in _NOT_NUMBERS])


def _repeatable(given: Collection[str]) -> set[float]:
    return {number for text in given for number in numbers(tokens(text))}


def gives_number(answer: str, right: str, given: Collection[str]) -> bool:
    """`given` are values that the question states, and that the answer may therefore repeat."""
    words, (value,) = tokens(answer), numbers(tokens(right))
    return _BOUNDS.isdisjoint(words) and set(_numbers_in(words)) - (_repeatable(given) - {value}) == {value}


def gives_count(answer: str, right: int) -> bool:
    words = tokens(re.sub(r"(?i)(?:/ ?|\b(?:out )?of (?:the |these |those )?)(?:3|three)\b", "", answer))
    # Years may be shown as working, and compared with the question's.
    said = {number for number in _numbers_in(words) if number < 1000}
    if not said and words[:1] in (["all"], ["none"], ["no"]):
        said = {3 if words[0] == "all" else 0}
    bounded = any(a in _BOUNDS and numbers([b]) and numbers([b])[0] < 1000 for a, b in pairwise(words))
    return said == {right} and not bounded


def gives_date(answer: str, right: str, given: Collection[str]) -> bool:
    day, month, year = (int(part) if part.isdigit() else MONTH_NUMBERS[part] for part in tokens(right))
    words = with_days_as_numbers(tokens(answer))
    repeated = _repeatable(given) - {day, month, year}
    said = [number for number in _numbers_in(words) if number not in repeated]
    months = {MONTH_NUMBERS[word] for word in words if word in MONTH_NUMBERS}
    if not _BOUNDS.isdisjoint(words):
        return False
    if months:
        return months == {month} and sorted(said) == [day, year]
    # In figures alone, day and month may come in either order, except after the year.
    return said in ([year, month, day], [day, month, year], [month, day, year])


def _marks(draft: Draft, titles: Iterable[str]) -> set[str]:
    """The coined words by which these things are told."""
    pages = [draft.library.pages[title] for title in titles]
    return {word.lower() for page in pages for word in (page.coined, page.alias_coined) if word}


def _names_it(answer: str, draft: Draft, path: list[str]) -> bool:
    """A sentence may retrace the chain, but may not list candidates or have the last link backwards."""
    words, pages, relation = tokens(answer), draft.library.pages, draft.shape.chains[0][-1]
    right, subject = _marks(draft, path[-1:]), _marks(draft, path[-2:-1])
    rivals = _marks(draft, [title for title, page in pages.items() if page.kind == relation.to]) - _marks(draft, path)
    if right.isdisjoint(words) or not rivals.isdisjoint(words):
        return False
    # Reduce the names to RIGHT, SUBJECT and NAME, and what is left is the sentence's shape.
    spelled = {word for title in path for name in (title, pages[title].alias or "") for word in tokens(name)}
    strangers = {word.lower() for word in re.findall(r"(?:(?<=, )|(?<= and ))[A-Z][a-z]+", answer)} - spelled
    strangers |= {word.lower() for word in re.findall(r"\b[A-Z][a-z]+(?= and )", answer)} - spelled
    roles = dict.fromkeys(spelled - {"of", "in"}, "") | dict.fromkeys(_marks(draft, path) | strangers, "NAME")
    roles |= dict.fromkeys(subject, "SUBJECT") | dict.fromkeys(right, "RIGHT")
    shape = _shape(words, roles)
    if _LIST.search(shape):
        return False
    wordings = (*relation.says, f"{{s}} {relation.noun} is {{o}}")
    wordings += tuple(f"{{o}}{link} {relation.noun} of {{s}}" for link in (" is", " was", ","))
    swapped = roles | {"xs": "RIGHT", "xo": "SUBJECT"}
    return not any(_shape(tokens(wording.format(s="xs", o="xo")), swapped) in shape for wording in wordings)


def _shape(words: list[str], roles: dict[str, str]) -> str:
    kept = [roles.get(word, word) for word in words if word not in ("the", "a", "an")]
    return " ".join(word for word, _ in groupby(filter(None, kept)))


def _ranks_first(words: list[str], right: set[str], wrong: set[str]) -> bool:
    """Whether the answer puts the right thing first in time.

    A word of rank goes with the name nearest before it, except as in "of A and B, the earlier is A".
    """
    named = [(place, word in right) for place, word in enumerate(words) if word in right or word in wrong]
    if not any(is_the_right for _, is_the_right in named):
        return False
    for place, (before, word) in enumerate(pairwise(["", *words])):
        if word in _EARLIER or word in _LATER or (word == "first" and before in ("came", "comes")):
            earlier, later = [name for name in named if name[0] < place], [name for name in named if name[0] > place]
            leads = before == "the" and _HAVING.isdisjoint(words[place - 2 : place - 1])
            names_it_next = leads and later and not {"is", "was"}.isdisjoint(words[place : later[0][0]])
            _, is_the_right = later[0] if names_it_next or not earlier else earlier[-1]
            return is_the_right != (word in _LATER)
    rival_at = next((place for place, is_the_right in named if not is_the_right), None)
    # With no such word, both may be named only as in "A (1901, against 1950 for B)".
    return rival_at is None or (named[0][1] and len(numbers(words[:rival_at])) == 2)
