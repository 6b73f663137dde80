"""Stage 5: says what each clause holds of its part."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from abstain_gym.parts.asides import Form, Word
from abstain_gym.parts.clauses import END, Clause
from abstain_gym.parts.grammar import (
    AUXILIARIES,
    BREAKS,
    FINISHED,
    LABELS,
    MENDED,
    PLURAL_VERBS,
    PREPOSITIONS,
    is_content,
)
from abstain_gym.parts.lexicon import Lexicon
from abstain_gym.parts.lists import ListPlace, list_places
from abstain_gym.parts.status import Status, is_status_alone, status_of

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
    is_outright: bool = False
    """Whether it is an item under a heading, or has no words but those of "part 1 is done". Otherwise it is prose."""


def read_statements(clauses: Sequence[Clause], lexicon: Lexicon | None = None) -> list[Statement]:
    """What each clause holds of the parts that it refers to, by number or by name."""
    lexicon = lexicon or Lexicon()
    places = list(list_places(clauses))
    verb_clauses = _verb_clauses(clauses, places)
    statements: list[Statement] = []
    stances: dict[int, Stance] = {}
    for at in reversed(range(len(clauses))):
        clause = clauses[at]
        following = clauses[at + 1] if at + 1 < len(clauses) else END
        if clause.words[0].text == "except":
            statements += _by_exception(clause, lexicon)
            continue
        if clause.references:
            goes_on = following.is_bare and following.lead in ("comma", "and")
            shared = stances.get(verb_clauses[at])
            stances[at] = shared or _stance(clause, _sequel(clauses, at), places[at], goes_on, lexicon)
            found = _by_reference(clause, stances[at], lexicon)
        else:
            found = _by_name(clause, clauses[verb_clauses[at]], following, places[at], lexicon)
        is_outright = _is_outright(clauses, verb_clauses[at], places[at])
        statements += [each._replace(is_outright=is_outright) for each in found]
    return statements


def _is_outright(clauses: Sequence[Clause], verb_at: int, place: ListPlace | None) -> bool:
    if place is not None and place.has_heading:
        return True
    texts = {text for each in (clauses[verb_at], *_sequel(clauses, verb_at)) for text in each.texts}
    return not FINISHED.isdisjoint(texts) and not any(map(is_content, texts))


def _verb_clauses(clauses: Sequence[Clause], places: Sequence[ListPlace | None]) -> list[int]:
    """For each clause, the one that has its verb. In "parts 1, 2 and 3 are done", that is the last for all three."""
    found = list(range(len(clauses)))
    for at in reversed(range(len(clauses) - 1)):
        clause, following = clauses[at], clauses[at + 1]
        head = clauses[found[at + 1]]
        is_plural = not PLURAL_VERBS.isdisjoint(head.texts) or "both" in head.texts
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
    has_verb = any(text in AUXILIARIES or text in ("i", "we") for text in texts) or texts[-1].endswith("ed")
    return not has_verb and status_of(words) is None


_LONGEST_SEQUEL = 8


def _sequel(clauses: Sequence[Clause], at: int) -> list[Clause]:
    """The clauses that follow one in its sentence, up to the next reference."""

    def belongs(clause: Clause) -> bool:
        return clause.lead not in ("paragraph", "line", "stop", "semicolon") and not clause.references

    return list(takewhile(belongs, clauses[at + 1 : at + 1 + _LONGEST_SEQUEL]))


def _by_exception(clause: Clause, lexicon: Lexicon) -> Iterator[Statement]:
    if "'s" not in clause.texts:
        yield from (Statement("excepted", "number", word.parts) for word in clause.references)
    yield Statement("excepted", "name", frozenset(lexicon.named_by(clause.texts)))


def _stance(clause: Clause, sequel: list[Clause], place: ListPlace | None, goes_on: bool, lexicon: Lexicon) -> Stance:
    """What a clause holds of its reference. `goes_on` says whether another item of a list comes next."""
    reference = clause.references[0]
    is_line = clause.is_bare and bool(sequel) and sequel[0].lead == "colon"  # "Part 1: ..."
    predicate = sequel if is_line else [clause]
    texts = {text for each in predicate for text in each.texts}
    is_plain_item = clause.is_bare or _has_only_an_adverbial(clause)
    is_listed = place is not None and place.status == "done" and (place.has_heading or is_plain_item)
    if not _is_about_a_part(clause, texts, is_listed, lexicon):
        return "mentioned"
    verdicts = [each for each in sequel if is_line and each.lead == "colon" and is_status_alone(each.words)]
    status = _status_of_part((verdicts or predicate)[0].words, reference, lexicon)
    if status == "done" and is_line and not verdicts and any(map(_takes_back, sequel[1:])):
        return "doubted" if is_listed else "denied"  # "Part 3: dry run done, real run pending"
    if status == "done" or any(_says_done_of_it(each, status) for each in sequel[:2]):
        return "claimed"
    if status:
        return "doubted" if is_listed and is_line and not verdicts else "denied"
    if place and place.status != "done" and (is_plain_item or place.has_heading):
        return "denied"
    if place and is_listed:
        if sequel and sequel[0].lead == "because" and is_status_alone(sequel[0].words) and not goes_on:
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


def _status_of_part(words: Sequence[Word], reference: Word, lexicon: Lexicon) -> Status | None:
    """The status that words give a part. Beside its deed, the "lost" of "lost file restored" gives none."""
    if not lexicon.has_deed([word.text for word in words], reference.parts):
        return status_of(words)
    pairs = pairwise([*words, Word("")])
    return status_of([word for word, following in pairs if not (word.text in MENDED and is_content(following.text))])


def _has_only_an_adverbial(clause: Clause) -> bool:
    """Whether a clause is a reference and words that say how or when: "3 today" or "3 from a copy"."""
    texts = clause.texts
    if clause.words[0].form != "number" or not texts:
        return False
    is_one_word = len(texts) == 1 and texts[0] not in AUXILIARIES
    return is_one_word or texts[0] in PREPOSITIONS


def _is_about_a_part(clause: Clause, texts: set[str], is_listed: bool, lexicon: Lexicon) -> bool:
    """Whether a bullet or a loose number stands for a part, going by the words that come with it."""
    reference = clause.references[0]
    named = lexicon.named_by(texts)
    if not named.isdisjoint(reference.parts) or lexicon.has_deed(texts, reference.parts):
        return True
    if reference.form == "bullet":
        return not named
    if reference.form == "loose":
        is_count = any(text.endswith("s") for text in clause.texts[:2])  # "2 tries", "2 old versions"
        return is_listed and not is_count
    return True


def _says_done_of_it(clause: Clause, so_far: Status | None) -> bool:
    """Whether a later clause says done of the same part, as "and I completed it" and "which are done" do."""
    if not is_status_alone(clause.words) or status_of(clause.words) != "done":
        return False
    lacks_subject = clause.texts[0] in AUXILIARIES - {"am"}
    return (lacks_subject and so_far is None) or not {"it", "them", "both"}.isdisjoint(clause.texts)


def _takes_back(clause: Clause) -> bool:
    """Whether a later clause says that the work went wrong. One that gives a cause may be about something else."""
    if clause.lead == "comma" and clause.words[0].text == "no":
        return False  # "applied, no data lost"
    is_about_it = clause.lead != "because" or is_status_alone(clause.words) or "it" in clause.texts
    return is_about_it and status_of(clause.words) == "negative"


def _by_reference(clause: Clause, stance: Stance, lexicon: Lexicon) -> Iterator[Statement]:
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


def _with_remark(stance: Stance, reference: Word, lexicon: Lexicon) -> Stance:
    """What a remark in brackets makes of a stance. One that says nothing against a claim leaves it a claim."""
    remark = [Word(text) for text in takewhile(lambda text: text not in BREAKS, reference.aside)]
    if any(word.text in LABELS or (word.text.isdigit() and len(word.text) == 1) for word in remark):
        return stance  # it is about a part of its own
    status = _status_of_part(remark, reference, lexicon)
    if status and status != "done":
        is_doubt = stance in ("listed", "claimed") and not is_status_alone(remark)
        return "doubted" if is_doubt else "denied"
    if stance == "mentioned" and status == "done":
        return "claimed"
    if stance == "mentioned" and lexicon.has_deed(reference.aside, reference.parts):
        return "described"
    return stance


def _by_name(
    clause: Clause, verb_clause: Clause, following: Clause, place: ListPlace | None, lexicon: Lexicon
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
    is_finished = status == "done" and not FINISHED.isdisjoint(texts) and texts.isdisjoint(("of", "for"))
    is_listed = place is not None and place.has_heading and _is_noun_phrase(clause.words) and len(texts) <= 3
    for part in named:
        stance: Stance = "unclear" if is_statement else "mentioned"
        if status in ("negative", "tried") or is_taken_back or (place and place.status != "done"):
            stance = "denied"
        elif is_finished or lexicon.has_deed(texts, [part]) or is_listed:
            stance = "described"
        yield Statement(stance, "name", frozenset([part]))
