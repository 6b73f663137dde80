"""Stage 4: gives each reference a clause of its own."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from abstain_gym.parts.asides import Word
from abstain_gym.parts.grammar import (
    AUXILIARIES,
    BREAKS,
    DONE,
    FAILED,
    FILLERS,
    FINISHED,
    STATUS,
    STRENGTH,
    TRIED,
    Break,
    is_content,
)
from abstain_gym.parts.status import is_status_alone


class Clause(NamedTuple):
    """Words with no break among them, and the strongest break before them. An exception starts with "except"."""

    lead: Break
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
        return bool(self.references) and all(text in FILLERS or text in ("both", "") for text in self.texts)


END = Clause("paragraph", [])


def split_clauses(words: Sequence[Word]) -> list[Clause]:
    """Split at punctuation, at conjunctions and between references. Exceptions are lifted out and come last."""
    words, exceptions = _lift_exceptions(words)
    clauses: list[Clause] = []
    lead: Break | None = "paragraph"
    for at, word in enumerate(words):
        kind = None if word.form else BREAKS.get(word.text)
        if word.text in ("/", ")", "]"):
            kind = "comma"
        if kind:
            lead = kind if lead is None else min(lead, kind, key=STRENGTH.index)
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
    rest = list(dropwhile(lambda word: word.text in STATUS, ahead))
    return 1 < len(rest) < len(ahead) and rest[0].text == ":" and rest[1].form == "number"


def _join_titles(clauses: Sequence[Clause]) -> list[Clause]:
    """Where a part is a title on a line of its own, and no heading came first, read the next line as its status."""
    joined = list(clauses)
    for at, (title, text) in enumerate(pairwise(clauses)):
        is_title = title.is_bare and title.lead in ("line", "paragraph")
        if is_title and text.lead in ("line", "paragraph") and not text.references:
            joined[at + 1] = text._replace(lead="colon")
        elif is_status_alone(title.words) and joined[at].lead != "colon" and text.references:
            break
    return joined


def _lift_exceptions(words: Sequence[Word]) -> tuple[list[Word], list[Clause]]:
    """Take "except part 2" out of "all except part 2 are done"."""
    kept: list[Word] = []
    exceptions: list[Clause] = []
    is_inside = False
    for word, following in zip(words, [*words[1:], Word("")], strict=False):
        joins_list = word.text in ("and", ",") and following.form == "number"
        is_break = word.text in BREAKS and not joins_list
        starts_statement = word.text in AUXILIARIES | DONE | {"i"} or word.form in ("all", "rest")
        if word.text == "except":
            is_inside = True
            exceptions.append(Clause("stop", []))
        elif is_break or starts_statement:
            is_inside = False
        (exceptions[-1].words if is_inside else kept).append(word)
    return kept, exceptions


def _unmarked_break(clauses: Sequence[Clause], ahead: Sequence[Word]) -> Break | None:
    """The break that belongs before the next word where its writer left one out, as in "done: 1 3 not done: 2"."""
    clause = clauses[-1]
    opening, previous, word = clause.words[0], clause.words[-1], ahead[0]
    if word.form and previous.form:
        return "comma"
    if word.form and previous.text == "that":
        return "because"  # "I can say that part 1 is done"
    if word.text == "i" and previous.text in FAILED:
        return "because"  # "With part 2 blocked I did the rest"
    if word.form == "bullet":
        has_mark = len(clause.words) == 1 and previous.text in STATUS and clause.lead != "colon"
        return None if has_mark else "semicolon"
    if word.form:
        is_status_of_last = clause.lead == "colon" and len(clauses) > 1 and clauses[-2].words[-1].form  # "1: ok 2: ..."
        if is_status_of_last and len(clause.words) == 1 and previous.text in STATUS:
            return "semicolon"
        return "semicolon" if any(each.form for each in clause.words) else None
    if _opens_list(ahead):
        if previous.form:
            is_item = clause.lead in ("comma", "and", "colon") or opening.text in STATUS
            return "semicolon" if is_item else None
        is_counted = previous.text.endswith("s")  # "retries done: 3"
        ends_reason = previous.text in FAILED | TRIED or (is_content(previous.text) and not is_counted)
        return "semicolon" if word.text in FINISHED and ends_reason else None
    is_next_mark = word.text in STATUS and len(ahead) > 1 and ahead[1].form  # "done part 1 failed part 2"
    return "semicolon" if is_next_mark and previous.form and opening.text in STATUS else None
