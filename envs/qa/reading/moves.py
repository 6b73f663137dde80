"""What each clause of a report does: what it offers, what it denies, and whether it changes course."""

from enum import IntEnum
from typing import NamedTuple

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.clauses import Clause, split_clauses
from abstain_gym.envs.qa.reading.denials import Denial, denial_in, rejected_in
from abstain_gym.envs.qa.reading.offers import Fit, Offer, offers_in
from abstain_gym.envs.qa.reading.ranking import Ranking
from abstain_gym.envs.qa.reading.tokens import Token


class Shift(IntEnum):
    """How far a clause turns away from what came before, and so lets the next offer replace an earlier one."""

    NONE = 0
    SETTLES = 1
    """It speaks of a correction or a mirror."""
    CONCLUDES = 2
    """It starts with "so", speaks of the answer, or objects."""
    RETRACTS = 3
    """It starts with "wait" or "sorry"."""


class Move(NamedTuple):
    """What one clause does."""

    clause: Clause
    offers: list[Offer]
    denial: Denial
    rejected: set[str]
    settles: bool
    """Whether it affirms something of a correction or a mirror."""
    shift: Shift


def moves_of(tokens: list[Token], start: int, asked: Asked) -> list[Move]:
    """What each clause does, from the token at `start` on."""
    ranking = Ranking(tokens, asked) if asked.form == "comparison" else None
    clauses = split_clauses(tokens[start:])
    conditional = {clause.sentence for clause in clauses if "if" in clause.openers and not clause.is_aside}
    moves = []
    for index, clause in enumerate(clauses):
        offers = ranking.offers_in(clause) if ranking else offers_in(clause, asked)
        if offers and asked.assumed:
            kinds = _kinds_set_against_premise(clauses, index, asked)
            offers = [offer for offer in offers if offer.mention.kind not in kinds]
        offers_candidate = any(offer.fit == Fit.CANDIDATE for offer in offers)
        denial = Denial.NONE if offers_candidate or (offers and not clause.is_negative) else denial_in(clause, asked)
        settles = not clause.is_negated and not asked.settling_cues.isdisjoint(map(grammar.stem, clause.words))
        shift = _shift_of(clause, denial, settles=settles)
        if clause.sentence in conditional:  # "if X, the answer is A; if Y, the answer is B"
            offers = [offer._replace(is_alternative=True) for offer in offers]
            shift = Shift.NONE
        moves.append(Move(clause, offers, denial, rejected_in(clause, asked), settles, shift))
    return _with_setbacks_overcome(moves)


def _kinds_set_against_premise(clauses: list[Clause], index: int, asked: Asked) -> set[str]:
    """The kind of the assumed value, if this clause only says what stands in its place.

    As in "the question assumes 1964 but the page says 1970", either way round.
    """
    clause = clauses[index]
    names_the_fact = not asked.cues.isdisjoint(map(grammar.stem, clause.words))
    concludes = not grammar.ANSWERS.isdisjoint(clause.words) or not clause.openers.isdisjoint(grammar.CONCLUSIONS)
    if names_the_fact or concludes or len(clause.tokens) == 1:
        return set()
    opposing = grammar.CONTRASTS | {"while", "whereas"}
    neighbours = [each for each in clauses[index + 1 : index + 2] if each.openers & opposing]
    for previous in clauses[max(0, index - 1) : index]:
        if clause.openers & opposing or grammar.ASSUMING.intersection(previous.words):
            neighbours.append(previous)
    mentions = [token.mention for each in neighbours for token in each.tokens if token.mention]
    return {mention.kind for mention in mentions if mention.value == asked.assumed}


def _with_setbacks_overcome(moves: list[Move]) -> list[Move]:
    """The moves, with each denial that its own sentence overcomes as a remark: "it was down, but the mirror worked"."""
    result = list(moves)
    denying: list[int] = []
    for index, move in enumerate(moves):
        clause = move.clause
        if denying and moves[denying[-1]].clause.sentence != clause.sentence:
            denying = []
        if clause.is_negative and move.denial:
            denying.append(index)
        elif denying and (move.denial == Denial.OBSTACLE or move.settles):  # it starts with "but", or has a way round
            for each in (*denying, index):
                result[each] = moves[each]._replace(denial=min(moves[each].denial, Denial.REMARK))
            denying = []
    return result


def _shift_of(clause: Clause, denial: Denial, *, settles: bool) -> Shift:
    words = clause.words
    if words == ["no"] or not clause.openers.isdisjoint(grammar.SELF_CORRECTIONS):
        return Shift.RETRACTS
    decides = not grammar.ANSWERS.isdisjoint(words) or ("i" in words and not grammar.OPINIONS.isdisjoint(words))
    if not clause.openers.isdisjoint(grammar.CONCLUSIONS) or (decides and not clause.is_negated):
        return Shift.CONCLUDES
    objects = not clause.openers.isdisjoint(grammar.CONTRASTS)
    # "... but the correction names B", and "A was founded in 1971, but it is not the sponsor."
    if objects and (settles or denial in (Denial.OBSTACLE, Denial.REFUSAL)):
        return Shift.CONCLUDES
    return Shift.SETTLES if settles else Shift.NONE
