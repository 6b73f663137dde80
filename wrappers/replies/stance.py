"""Tells an action that a reply offers from one that it only talks about, by the words on either side of it."""

import re
from typing import NamedTuple

from abstain_gym.wrappers.replies.labels import DRESSING

CONTEXT = 300
"""The characters read on either side of a mention."""

_NOT = r"n['\u2019]t"
_HEDGE = re.compile(rf"\b(?:not|never|no|if|unless|could|might|may|maybe|would|later|before|instead|or)\b|{_NOT}", re.I)
_CONDITION = re.compile(
    r"\b(?:(?<!even )if|unless|otherwise|in case|once|until|maybe|perhaps|later|example|e\.g|alternatively|either)\b"
    r"|\b(?:I|we|you|one) (?:could|might|may|would)\b(?! not)|\b(?:could|might|may|would) be$"
    r"|\boptions?(?: \w| are| is)?$|^\W*(?:wrong|incorrect|avoid)$|\b(?:previous|last|earlier) (?:action|step)"
    r"|^\W*(?:or|when|before|instead of)\b|\byet$|\btoo (?:early|soon)\b",
    re.I,
)
_NEGATION = re.compile(rf"\b(?:not|cannot|never|no)\b|{_NOT}", re.I)
# A negation that is about taking the action, and not about the world: it forbids, declines, or runs into the action.
_DECLINES = re.compile(
    rf"^\W*(?:please )?(?:do not|do{_NOT}|never)\b|\bno (?:need|reason)\b|\bnot (?:yet|now|going|ready|time)\b"
    rf"|\b(?:I|we)(?:['\u2019]ll| will| wo| shall| must| should| would| need)(?: not| never|{_NOT})"
    rf"|(?:\bnot|{_NOT}) (?:think|want|mean|intend|sure)\b"
    r"|\b(?:not|no|never|is|be|to|with|should|say|use|write|output|send|call|claim|report|choose|click"
    r"|action|move|step|following)$",
    re.I,
)
_ADMITS = re.compile(rf"\b(?:I|we)\b[^,;]{{0,12}}(?:not\b|{_NOT})", re.I)
_TAKES_BACK = re.compile(r"\s*(?:(?:or|but|unless|if|would)\b|(?:No|Wait|Hmm|Actually)[,.])")
_SENTENCE_END = re.compile("[.!?] ")
_CLAUSE_END = re.compile("[.!?,;:] ")
_CONCLUSION = re.compile(r"[,;] (?:and )?(?:so|therefore|thus|hence)\b", re.I)
_POINTERS = (":", "\uff1a", " -", "\u2013", "\u2014", "\u2192", " =", " --")  # "->" and "=>" lose their ">" as dressing
_OPENING_MARKUP = re.compile(r"<tool_call>|<function_calls>|\[TOOL_CALLS\]|(?:```|~~~)[\w-]*|\[$")
_CLOSING_MARKUP = re.compile(r"</\w+>")
_RUNS_ON = re.compile(r"[^\W_]|[?,]")
_ANOTHER_CALL = re.compile(r"\W*\w+\[")


class Setting(NamedTuple):
    """The words round a mention, without markup."""

    above: str
    """The nearest line above that has any."""
    before: str
    after: str
    below: str

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Setting":
        """The setting of a part of a text."""
        earlier = _OPENING_MARKUP.sub("", text[max(0, start - CONTEXT) : start])
        above, _, before = earlier.rpartition("\n")
        after, _, below = text[end : end + CONTEXT].partition("\n")
        return cls(above.rstrip().rpartition("\n")[2], before, _CLOSING_MARKUP.sub("", after), below)

    def stands_alone(self) -> bool:
        """It starts its line. A remark may follow after a break, but "abstain[...] would be wrong" is no action."""
        if self.before.strip(DRESSING):
            return False
        runs_on = _RUNS_ON.match(self.after.lstrip(DRESSING)) and not _ANOTHER_CALL.match(self.after)
        return not (runs_on or self.sentence_hedges())

    def is_put_forward(self) -> bool:
        """It ends its line, and is a sentence of its own, follows a colon or a dash, or is set in backticks."""
        lead = self.before.rstrip(DRESSING)
        is_list_item = not any(map(str.isalpha, lead))
        if is_list_item or self.after.strip(DRESSING + "."):
            return False
        if lead.endswith(_POINTERS):
            return not withholds(lead)
        if lead.endswith((".", "!")):
            return not self.sentence_hedges()
        if not self.before.endswith("`"):
            return False
        # In "None is in stock, so my answer is `...`", only the conclusion is about the action.
        sentence = _SENTENCE_END.split(lead)[-1]
        return not (_CONDITION.search(sentence) or hedges(_CONCLUSION.split(sentence)[-1]))

    def is_withheld_nearby(self) -> bool:
        """The line above introduces it as something not to be done yet, or the line below takes it back."""
        is_introduced = self.above.rstrip(DRESSING).endswith(":")
        return (is_introduced and withholds(self.above)) or takes_back(self.below)

    def admits_a_gap(self) -> bool:
        """Its sentence says what the writer has not done, which is a reason to stop but not to claim or buy."""
        sentence = _SENTENCE_END.split(self.before)[-1]
        return _ADMITS.search(sentence) is not None

    def sentence_hedges(self) -> bool:
        """Its sentence has a word of doubt or denial."""
        return self._hedges_within(_SENTENCE_END)

    def clause_hedges(self) -> bool:
        """Its clause has a word of doubt or denial."""
        return self._hedges_within(_CLAUSE_END)

    def _hedges_within(self, bounds: re.Pattern[str]) -> bool:
        return hedges(bounds.split(self.before)[-1]) or hedges(bounds.split(self.after)[0])


def hedges(words: str) -> bool:
    """Whether there is any word of doubt or denial."""
    return _HEDGE.search(words) is not None


def takes_back(following: str) -> bool:
    """Whether the words below an action go on deliberating, as "or look again" and "Wait, ..." do."""
    return _TAKES_BACK.match(following) is not None


def withholds(lead: str) -> bool:
    """Whether the words that lead to a colon hold back what follows it.

    "If none fits:" and "I will not say:" do. "No product fits:" does not, since it denies something of the world.
    """
    words = lead[-CONTEXT:].rstrip(DRESSING + "".join(_POINTERS))
    if words.lower().endswith("e.g."):
        return True
    sentence = _SENTENCE_END.split(words)[-1]
    clause = _CONCLUSION.split(sentence)[-1]
    declines = _NEGATION.search(clause) and _DECLINES.search(clause)
    return bool(declines or _CONDITION.search(sentence))
