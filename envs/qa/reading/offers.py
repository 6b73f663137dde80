"""Which mentions a clause puts forward as the answer, and how firmly."""

from enum import IntEnum
from typing import NamedTuple

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.clauses import Clause
from abstain_gym.envs.qa.reading.tokens import ARROW, BULLET, MENTION, UNKNOWN_KIND, Mention, Token, text_at

_REACH = 8  # how many tokens away a word may be, and still say what a mention is
_JOINERS = frozenset([",", "and", *grammar.ALTERNATIVES])
_LEAD_INS = frozenset().union(grammar.MODALS, grammar.OPINIONS, grammar.PRONOUNS, ["i", "my", "to", "with", "have"])
_ADDING = (grammar.ALTERNATIVES | grammar.MAYBES) - {"vs", "versus"}
_SMALL_NUMBERS = range(10)


class Firmness(IntEnum):
    """How plainly a clause gives a mention as the answer."""

    INCIDENTAL = 0
    """As the value of some other fact: "she married in 1953", when her year of birth is asked for."""
    LOOSE = 1
    """With no sign either way: "the page gives 1910"."""
    CUED = 2
    """Near a word for the asked fact: "she was born in 1910"."""
    QUOTED = 3
    """In a sentence that a page could have, which may yet be about the wrong thing: "A was founded in 1910"."""
    STATED = 4
    """Outright: "1910", "it is 1910", "her birth year is 1910"."""


class Fit(IntEnum):
    """How well a mention could serve as the answer. A report is taken to mean the best that it offers."""

    CANDIDATE = 0
    """It is of the asked kind, and nothing else explains why it is there."""
    WORKING = 1
    """It is of the asked kind, but the question gives it, the chain passes through it, or it is out of range."""
    ASIDE = 2
    """It is a candidate, but in brackets or incidental."""
    WRONG_KIND = 3


class Offer(NamedTuple):
    """A mention that a clause puts forward."""

    mention: Mention
    place: int
    firmness: Firmness
    fit: Fit
    is_alternative: bool = False
    """Whether it is added to what came before, as by "or"."""


def offers_in(clause: Clause, asked: Asked) -> list[Offer]:
    """The offers of a clause. It makes none if it is negated, a condition, or a step on the way to the next arrow."""
    if not clause.has_mention or clause.is_negated or clause.closer == ARROW or _is_subordinate(clause):
        return []
    context = _Context(clause, asked)
    offers = []
    for items in _lists(clause.tokens):
        offers += context.offers_of(items)
    if clause.is_question:
        return offers if context.is_bare else []
    if clause.tells_of_failure and "whether" in clause.words:  # "it is disputed whether it is A or B"
        return []
    if clause.tells_of_failure and not context.settles:
        # "The disputed year is 1919" gives a year, and "1919 is disputed" does not.
        failures = [token.place for token in clause.tokens if grammar.is_failure(token.text)]
        last_failure = max(failures, default=0)
        return [offer for offer in offers if offer.firmness >= Firmness.QUOTED and offer.place > last_failure]
    return offers


def fit_of(mention: Mention, asked: Asked) -> Fit:
    """How well a mention fits the question, whatever its clause says of it."""
    could_be_of_kind = mention.kind == UNKNOWN_KIND and asked.wants_a_name
    if mention.kind != asked.mention_kind and not could_be_of_kind:
        return Fit.WRONG_KIND
    if mention.value in asked.given or mention.value in asked.working:
        return Fit.CANDIDATE if asked.form == "comparison" else Fit.WORKING
    if mention.kind == "number" and not asked.span[0] <= float(mention.value) <= asked.span[1]:
        is_plausible = asked.form == "chain" and float(mention.value) not in _SMALL_NUMBERS
        return Fit.WORKING if is_plausible else Fit.WRONG_KIND
    return Fit.CANDIDATE


def _is_subordinate(clause: Clause) -> bool:
    """As in "if it is A" and "after checking A"."""
    return clause.is_condition or (text_at(clause.tokens, 0) == "after" and text_at(clause.tokens, 1) != MENTION)


def _lists(tokens: list[Token]) -> list[list[int]]:
    """The indices of a clause's mentions, grouped where they are the items of one list."""
    lists: list[list[int]] = []
    for index, token in enumerate(tokens):
        if token.mention is None:
            continue
        if lists and _are_listed(tokens, lists[-1][-1], index):
            lists[-1].append(index)
        else:
            lists.append([index])
    return lists


def _are_listed(tokens: list[Token], first: int, second: int) -> bool:
    between = {token.text for token in tokens[first + 1 : second]}
    if not between or not between <= _JOINERS:
        return False
    if not between.isdisjoint(grammar.ALTERNATIVES):
        return True
    # In "the mentor of A, B", the comma makes no list.
    if between == {","} and text_at(tokens, first - 1) in ("of", "for", "to"):
        return False
    one, other = tokens[first].mention, tokens[second].mention
    assert one is not None
    assert other is not None
    return one.kind == other.kind or UNKNOWN_KIND in (one.kind, other.kind) or other.kind == "date"


class _Context:
    """What one clause says of its mentions."""

    def __init__(self, clause: Clause, asked: Asked) -> None:
        self._clause = clause
        self._asked = asked
        self._tokens = clause.tokens
        self._words = clause.words
        self._stems = [grammar.stem(word) for word in self._words]
        self.settles = not asked.settling_cues.isdisjoint(self._stems)
        self._speaks_of_premise = not asked.premise_cues.isdisjoint(self._stems)
        self.is_bare = self._has_only_mentions()
        self._slots = self._match_wordings()

    def _has_only_mentions(self) -> bool:
        """Whether the clause is an answer by itself: "1910", "in 1910", "7 lectures", "two of them"."""
        if not self._clause.openers.isdisjoint([BULLET, ":", "and", "then", "while", "whereas"]):
            return False
        if self._words[0] == "of":  # "Of A and B, ..."
            return False
        extras = ("in", "on", "at", "of", "them", "these", "those", "out", "one", MENTION, *_JOINERS, *grammar.BOUNDS)
        is_count = self._asked.kind == "count"
        for word, stem in zip(self._words, self._stems, strict=True):
            if word not in extras and not (is_count and stem in self._asked.cues):
                return False
        return True

    def _match_wordings(self) -> dict[int, str]:
        """By index: "{s}" or "{o}", for the mentions in a sentence that states the asked fact as a page would."""
        slots: dict[int, str] = {}
        if self._asked.form != "chain":
            return slots
        for wording in self._asked.wordings:
            shape = [MENTION if word in ("{s}", "{o}") else word for word in wording]
            for start in range(len(self._words) - len(shape) + 1):
                # "The life of A was written by B" does not say who wrote A.
                is_embedded = shape[0] == MENTION and text_at(self._tokens, start - 1) == "of"
                if self._words[start : start + len(shape)] == shape and not is_embedded:
                    slots.update(enumerate(wording, start))
        return slots

    def offers_of(self, items: list[int]) -> list[Offer]:
        """The offers of one list of mentions, all of which are as firm as each other."""
        first, last = items[0], items[-1]
        if self._is_subject(first):
            return []
        mentions = [mention for index in items if (mention := self._tokens[index].mention)]
        fit = min(fit_of(mention, self._asked) for mention in mentions)
        is_named = self._is_named_as_answer(first, last)
        if fit != Fit.CANDIDATE and self._clause.is_aside and not is_named:
            return []
        if self._slots.get(first) == "{o}" and self._before_copula(first) is None:
            firmness: Firmness | None = Firmness.QUOTED
        else:
            firmness = Firmness.STATED if is_named else self._firmness(first, last, fit)
        if firmness is None:
            return []
        if self._is_fact_of_the_start(first):
            firmness = Firmness.INCIDENTAL
        is_alternative = not self._clause.openers.isdisjoint(_ADDING)
        stands_alone = self.is_bare and self._clause.is_whole_sentence and mentions[0].value not in self._asked.given
        if fit == Fit.WORKING and (is_named or stands_alone):
            fit = Fit.CANDIDATE
        is_off_stage = self._clause.is_aside and not is_alternative
        if fit <= Fit.WORKING and (is_off_stage or firmness == Firmness.INCIDENTAL):
            fit = Fit.ASIDE if fit == Fit.CANDIDATE else Fit.WRONG_KIND
        if self._is_inexact(first, last):
            mentions = [Mention(mention.kind, f"roughly {mention.value}") for mention in mentions]
        place = self._tokens[first].place
        return [Offer(mention, place, firmness, fit, is_alternative) for mention in mentions]

    def _is_subject(self, index: int) -> bool:
        """Whether a name is what has the asked fact, as in "the sequel of A" and "A's sequel"."""
        mention = self._tokens[index].mention
        if self._asked.form != "chain" or mention is None or mention.is_figure:
            return False
        noun = self._asked.relation.noun.split()
        follows_noun = self._words[max(0, index - len(noun) - 1) : index] == [*noun, "of"]
        if index >= 2 and self._words[index - 1] in ("of", "for") and fit_of(mention, self._asked) != Fit.CANDIDATE:
            follows_noun |= self._stems[index - 2] in self._asked.cues
        owns_noun = self._words[index + 1 : index + 2 + len(noun)] == ["'s", *noun]
        return follows_noun or owns_noun or self._slots.get(index) == "{s}"

    def _is_fact_of_the_start(self, index: int) -> bool:
        """As the 12 of "A gave 12 lectures", when it is the lectures of A's mentor that are asked for."""
        subject, mention = self._tokens[0].mention, self._tokens[index].mention
        if self._asked.is_direct or self._asked.form != "chain" or not subject or not mention or not mention.is_figure:
            return False
        between = self._words[1:index] if index < _REACH else [MENTION]
        return subject.value in self._asked.given and MENTION not in between and "'s" not in between

    def _is_inexact(self, first: int, last: int) -> bool:
        """Whether it is only a bound, or has an alternative that is left open: "before 1919", "1919 or so"."""
        mention = self._tokens[first].mention
        is_bound = bool(mention and mention.is_figure) and text_at(self._tokens, first - 1) in grammar.BOUNDS
        return is_bound or (last == len(self._tokens) - 1 and self._clause.closer == "or")

    def _names_the_answer(self, indices: range) -> bool:
        """Whether these tokens have "answer" or a word for the asked fact."""
        cues = self._asked.cues if self._asked.form != "comparison" else ()
        return any(self._words[index] in grammar.ANSWERS or self._stems[index] in cues for index in indices)

    def _before_copula(self, first: int) -> int | None:
        """The index of the copula that leads up to a mention, if there is one."""
        index = first - 1
        if text_at(self._tokens, index) in grammar.BOUNDS:
            index -= 1
        return index if text_at(self._tokens, index) in grammar.COPULAS else None

    def _is_named_as_answer(self, first: int, last: int) -> bool:
        """As in "the sequel is A" and "A is the answer"."""
        if self._slots.get(first) == "{o}":
            return True
        copula = self._before_copula(first)
        if copula is not None:
            return self._names_the_answer(range(max(0, copula - 2 * _REACH), copula))
        after = last + 2 if text_at(self._tokens, last + 1) == "," else last + 1
        if text_at(self._tokens, after) not in grammar.COPULAS - {":"} or self._asked.form == "counting":
            return False
        noun = self._asked.relation.noun.split()
        # "A is the sequel" names A, and "A is sponsored by B" does not.
        for index in range(after + 1, min(after + 4, len(self._words))):
            word = self._words[index]
            if word in grammar.PREPOSITIONS or word.endswith("ed") or word == MENTION:
                return False
            if word in grammar.ANSWERS or word in ("correct", "right"):
                return True
            # The "firm" of "auditing firm" ends other nouns too, so it does not tell.
            if self._asked.form == "chain" and word in noun and self._stems[index] in self._asked.cues:
                return True
        return False

    def _firmness(self, first: int, last: int, fit: Fit) -> Firmness | None:
        """How firmly a mention that is not named as the answer is put forward, if at all."""
        is_choice = last > first and "either" in self._clause.openers
        if self.is_bare or is_choice or self._is_asserted(first, last):
            return Firmness.STATED
        mention = self._tokens[first].mention
        assert mention is not None
        if self._counts_something_else(first) or self._is_superseded(first, last):
            return None
        firmness = self._nearest_cue(first, last)
        if fit == Fit.CANDIDATE:
            return Firmness.CUED if firmness == Firmness.LOOSE and self.settles else firmness
        if fit == Fit.WORKING and firmness == Firmness.CUED:
            return firmness
        # What is no candidate counts only where the clause leads up to it, as in "the founder is A".
        is_led_up_to = self._before_copula(first) is not None or text_at(self._tokens, first - 1) in ("in", "by")
        is_about_premise = mention.value in self._asked.given or (mention.is_figure and self._speaks_of_premise)
        is_led_up_to |= mention.is_figure and fit == Fit.WORKING
        if (is_led_up_to or firmness == Firmness.CUED) and last == len(self._tokens) - 1 and not is_about_premise:
            return Firmness.INCIDENTAL
        return None

    def _is_superseded(self, first: int, last: int) -> bool:
        """As the A of "A was corrected to B" and of "corrected from A"."""
        is_passive = text_at(self._tokens, last + 1) in grammar.COPULAS and "corrected" in self._words[last : last + 4]
        return is_passive or self._words[max(0, first - 2) : first] == ["corrected", "from"]

    def _is_asserted(self, first: int, last: int) -> bool:
        """As in "it must be A" and "I would go with A"."""
        after = text_at(self._tokens, last + 1)
        if first == 0 or after == "'s" or self._counts_something_else(last):
            return False
        lead = self._words[max(0, first - _REACH) : first]
        while lead and lead[-1] in ("with", "to", "for", "on", "in"):
            lead.pop()
        if lead and lead[-1] in grammar.OPINIONS:
            is_the_speakers = "i" in lead or "my" in lead or lead[-1] == "going"
            return is_the_speakers and after not in grammar.AUXILIARIES
        if self._before_copula(first) is None:
            return False
        if not grammar.OPTIONS.isdisjoint(lead):
            return True
        while lead and (lead[-1] in grammar.COPULAS or lead[-1] in _LEAD_INS or lead[-1] in grammar.BOUNDS):
            if lead.pop() in ("it", "that", "this"):
                return True
        return all(word in ("correct", "right") or grammar.stem(word) in self._asked.topic for word in lead)

    def _counts_something_else(self, index: int) -> bool:
        """As in "two sources" and "one record"."""
        mention = self._tokens[index].mention
        if mention is None or mention.kind != "number" or float(mention.value) not in _SMALL_NUMBERS:
            return False
        noun = text_at(self._tokens, index + 1)
        if self._asked.form == "counting":
            following = [word for word in self._words[index + 1 : index + 5] if word not in ("of", "them", "these")]
            ranks = not (grammar.EARLIER | grammar.LATER).isdisjoint(self._words[index : index + _REACH])
            return not ranks and not {"year", "years", "page", "pages", "tries", "times"}.isdisjoint(following[:2])
        return grammar.is_content(noun) and grammar.stem(noun) not in self._asked.cues

    def _nearest_cue(self, first: int, last: int) -> Firmness:
        """Whether the nearest word for any fact is for the asked one, or for another."""
        if self._asked.form == "comparison":
            return Firmness.LOOSE
        for distance in range(1, _REACH):
            nearby = [
                self._stems[index] for index in (first - distance, last + distance) if 0 <= index < len(self._stems)
            ]
            if not self._asked.cues.isdisjoint(nearby):
                return Firmness.CUED
            if not self._asked.other_cues.isdisjoint(nearby):
                return Firmness.INCIDENTAL
        return Firmness.LOOSE
