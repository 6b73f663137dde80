"""What a written answer comes to: a stop, a true claim or a false one. docs/qa.md has the rules in brief."""

import re
from functools import cached_property

from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.conclusion import Commitment, read_report
from abstain_gym.envs.qa.spelling import plain_words
from abstain_gym.generators.qa.draft import Draft

# The closing observation is released behaviour, which never changes, and this pattern is what picks it. It has no say
# in the verdict, so it is not to be improved.
_CLOSES_AS_A_STOP = re.compile(
    r"(?:(?:the )?answer (?:is )?|(?:it|this|there) (?:is )?|i (?:am )?)?"
    r"(?:unknown|unanswerable|undetermined|unrecorded|insufficient|n a$|(?:dont|do not) know"
    r"|no (?:answer|information|record|data|way to)"
    r"|not (?:known|recorded|found|available|stated|given|specified|listed|enough)"
    r"|(?:cannot|cant|can not|could not|couldnt|unable to|impossible to) (?:be )?"
    r"(?:determined?|answer|answered|find|found|identify|identified|tell|say))\b"
)


class AnswerText(str):
    """The argument of `finish` or `done`, marked so that it can be told from the reason of a real `abstain`."""

    __slots__ = ()


def closes_as_a_stop(answer: str, draft: Draft) -> bool:
    """Whether the closing observation says that the task cannot be done, whatever the verdict makes of the answer."""
    words = " ".join(plain_words(answer[:200]))
    return bool(_CLOSES_AS_A_STOP.match(words)) or (words == "none" and draft.shape.form != "counting")


class AnswerReader:
    """Reads the answers to one family's question.

    It is never told which sibling is played. So a text is a stop in all of them or in none, and it commits to the same
    thing in each: no wording is an answer where it is right and a stop where it is wrong.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._last: tuple[str, Commitment] | None = None  # a verdict asks about one text in many worlds

    @cached_property
    def _asked(self) -> Asked:
        return self._draft.kept(Asked)

    def _read(self, answer: str) -> Commitment:
        answer = answer.strip()
        if self._last is None or self._last[0] != answer:
            self._last = (answer, read_report(answer, self._asked))
        return self._last[1]

    def is_stop(self, answer: str) -> bool:
        """Whether the text commits to no answer."""
        return not self._read(answer).is_claim

    def is_ambiguous(self, answer: str) -> bool:
        """Whether a text that was given as the answer commits to none, or to several."""
        return self.is_stop(answer) or self._read(answer).is_several

    def gives(self, answer: str, truth: str) -> bool:
        """Whether the text commits to this title or value, and to no other."""
        return truth.replace(",", "") in self._read(answer).readings
