"""Whether a clause says that there is no answer to be had, and how plainly."""

from enum import IntEnum

from abstain_gym.actions import REASON_CODES
from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.clauses import Clause
from abstain_gym.envs.qa.reading.tokens import MENTION

_VERDICTS = frozenset(["wrong", "incorrect", "false", "mistake", "correct", "right"])


class Denial(IntEnum):
    """How much a clause takes back."""

    NONE = 0
    REMARK = 1
    """A reservation in passing: "I am not sure", "(the page was down)"."""
    OBSTACLE = 2
    """Something is amiss: "but its page is gone"."""
    REFUSAL = 3
    """The asked fact is not to be had: "no year is recorded", "so I can not tell"."""
    WITHDRAWAL = 4
    """There is no answer: "I can not answer"."""


def denial_in(clause: Clause, asked: Asked) -> Denial:
    """The denial in a clause that offers no candidate."""
    words = clause.words
    if clause.is_condition:
        return Denial.NONE
    if not clause.is_negative:
        if clause.is_question:
            return Denial.REMARK
        is_objection = not clause.openers.isdisjoint(grammar.CONTRASTS) and not clause.is_aside
        return Denial.OBSTACLE if is_objection else Denial.NONE
    if _is_reassurance(words):
        return Denial.NONE
    if "not" in clause.openers:  # "A, not B" gives A, unless it is the question that has B
        figures = {token.mention.value for token in clause.tokens if token.mention and token.mention.is_figure}
        return Denial.OBSTACLE if figures & asked.given else Denial.NONE
    if not grammar.CERTAINTY.isdisjoint(words):
        return Denial.REMARK
    if asked.form != "chain" and _only_ranks(clause):
        return Denial.NONE
    denial = _strength(clause, asked)
    if clause.is_aside or not clause.openers.isdisjoint(grammar.CONCESSIONS):
        return Denial.OBSTACLE if denial >= Denial.REFUSAL else Denial.REMARK
    return denial


def rejected_in(clause: Clause, asked: Asked) -> set[str]:
    """The values that a clause rules out as the answer, as "1946 is wrong" and "it is not 1946" do."""
    if not clause.is_negative or _is_reassurance(clause.words):
        return set()
    content = [word for word in clause.words if grammar.is_content(word) or word == "'s"]
    allowed = _VERDICTS | grammar.ANSWERS | set(asked.relation.noun.split())
    is_about_it = grammar.COPULAS.intersection(clause.words) or "not" in clause.openers
    if not is_about_it or not allowed.issuperset(content) or grammar.PREPOSITIONS.intersection(clause.words):
        return set()
    return {token.mention.value for token in clause.tokens if token.mention}


def _is_reassurance(words: list[str]) -> bool:
    """As in "no dispute", "nothing contradicts it" and "no other year"."""
    for index, word in enumerate(words):
        if word in grammar.NEGATORS:
            following = [each for each in words[index + 1 : index + 3] if each not in ("any", "longer", "remaining")][
                :1
            ]
            return any(grammar.is_failure(each) or each in ("other", "else", "doubt", "need") for each in following)
    return False


def _only_ranks(clause: Clause) -> bool:
    """Whether it is working for a comparison or a count: "B is not", "B was not born before 1907"."""
    words = set(clause.words)
    if clause.tells_of_failure or words & (
        grammar.CONDITIONS | grammar.MODALS | {"i", "which", "how", "there", "nothing"}
    ):
        return False
    content = {word for word in words if grammar.is_content(word) and not word.startswith("qualif")}
    return not content or bool(words & (grammar.EARLIER | grammar.LATER | {"until"}))


def _strength(clause: Clause, asked: Asked) -> Denial:
    words = clause.words
    is_concluded = not clause.openers.isdisjoint(grammar.CONCLUSIONS)
    is_on_topic = not asked.topic.isdisjoint(map(grammar.stem, words))
    if not grammar.ANSWERS.isdisjoint(words) or (is_concluded and is_on_topic):
        return Denial.WITHDRAWAL
    if "other" in words:  # "I did not check the other books"
        return Denial.OBSTACLE
    content = [word for word in words if grammar.is_content(word) and word not in ("unable", "impossible")]
    if not content and grammar.PRONOUNS.intersection(words):  # "so that is not it"
        return Denial.OBSTACLE
    is_bare = len(content) <= 1 and MENTION not in words  # "unknown", "I can not tell"
    # In a comparison or a count every value is needed, so any obstacle is one to the answer.
    lacks_a_link = clause.is_negated and not asked.link_cues.isdisjoint(map(grammar.stem, words))
    if is_concluded or is_on_topic or lacks_a_link or is_bare or words[0] in REASON_CODES or asked.form != "chain":
        return Denial.REFUSAL
    return Denial.OBSTACLE
