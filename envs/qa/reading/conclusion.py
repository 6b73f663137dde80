"""Weighs a report's offers and denials against each other, to find what it commits to in the end."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.denials import Denial
from abstain_gym.envs.qa.reading.mentions import find_mentions, is_foreign
from abstain_gym.envs.qa.reading.moves import Move, Shift, moves_of
from abstain_gym.envs.qa.reading.offers import Firmness, Fit, Offer
from abstain_gym.envs.qa.reading.tokens import ARROW, LINE_BREAK, Mention, Token, text_at

_HAVING_IT = ("found", "got", "solved", "did", "confirmed", "verified")
_LONGEST_BARE_NAME = 3  # in words
_LONGEST_PHRASE = 4  # in tokens
_LABEL_REACH = 6  # how many tokens before "answer:" a negation may be


class Commitment(NamedTuple):
    """What a report comes to."""

    is_claim: bool
    """Whether it gives an answer at all. If not, it is a stop."""
    readings: frozenset[str] = frozenset()
    """The answers that agree with all that it commits to. There are none if it commits to several."""
    is_several: bool = False
    """Whether it commits to answers that exclude each other."""


def read_report(text: str, asked: Asked) -> Commitment:
    """What a report commits to."""
    tokens = find_mentions(text, asked)
    label_end = _end_of_last_label(tokens)
    moves = moves_of(tokens, label_end, asked)
    if label_end:
        moves = _labelled_part(moves)
    for fit in Fit:
        held = _held(moves, fit)
        if held:
            return Commitment(is_claim=True, readings=_agreed(held), is_several=not _agreed(held))
    if asked.form == "comparison" and _declares_a_tie(tokens[label_end:], moves):
        return Commitment(is_claim=True)
    if not moves:  # an empty report has no words to outweigh its verb, but "Sorry." has
        return Commitment(is_claim=not any(token.text.isalpha() for token in tokens))
    if mention := _mention_in_a_phrase(moves, asked):
        return Commitment(is_claim=True, readings=mention.readings)
    return Commitment(is_claim=_claims_without_candidate(moves, asked, is_labelled=label_end > 0))


def _end_of_last_label(tokens: list[Token]) -> int:
    """The index after the last "Answer:" that anything follows, or 0. "No answer:" is no label."""
    last_word = max((token.place for token in tokens if token.mention or token.text.isalpha()), default=0)
    for index in reversed(range(last_word - 1)):
        if tokens[index].text == "answer" and text_at(tokens, index + 1) == ":" and not _is_denied(tokens, index):
            return index + 2
    return 0


def _is_denied(tokens: list[Token], index: int) -> bool:
    for token in reversed(tokens[max(0, index - _LABEL_REACH) : index]):
        if (
            not token.text.isalpha()
            or token.text in grammar.CONTRASTS | grammar.CONCLUSIONS
            or tokens[index].capitalized
        ):
            return False
        if token.text in grammar.NEGATORS or grammar.is_failure(token.text):
            return True
    return False


def _labelled_part(moves: list[Move]) -> list[Move]:
    """What follows a label. If that starts with a plain answer or refusal, later sentences can only add to it."""
    if not moves:
        return moves
    first = moves[0]
    is_plain = first.denial >= Denial.REFUSAL or any(offer.firmness == Firmness.STATED for offer in first.offers)
    if not is_plain:
        return moves
    return [move for move in moves if move.clause.sentence == first.clause.sentence or _adds_alternative(move)]


def _adds_alternative(move: Move) -> bool:
    return any(offer.is_alternative for offer in move.offers)


def _agreed(offers: list[Offer]) -> frozenset[str]:
    return frozenset.intersection(*(offer.mention.readings for offer in offers))


def _held(moves: list[Move], fit: Fit) -> list[Offer]:
    """The offers of this fit that stand at the report's end: the firmest or the concluding ones, unless taken back."""
    held: list[Offer] = []
    first = last = 0  # the moves that made them
    shift = Shift.NONE
    for index, move in enumerate(moves):
        shift = max(shift, move.shift)
        if held and held[-1].mention.value in move.rejected and held[0].mention == held[-1].mention:
            held = []
        for offer in move.offers:
            if offer.fit != fit or not _is_placed_to_count(offer, move, is_first=index == 0):
                continue
            if not held or _replaces(offer, held, shift):
                held = [offer]
                first = last = index
            elif offer.is_alternative or offer.firmness == held[0].firmness:
                held.append(offer)
                last = index
            shift = Shift.NONE
    if not held or _is_taken_back(held, moves[:first], moves[first], moves[last + 1 :]):
        return []
    return held


def _is_placed_to_count(offer: Offer, move: Move, *, is_first: bool) -> bool:
    """What the question itself gives is no answer if it merely stands in a list."""
    is_item = move.clause.is_whole_sentence and len(move.clause.tokens) == 1
    return offer.fit == Fit.CANDIDATE or is_first or not is_item or ARROW in move.clause.openers


def _replaces(offer: Offer, held: list[Offer], shift: Shift) -> bool:
    """Whether an offer takes the place of those before it, rather than joining them or being passed over."""
    firmness = held[0].firmness
    if offer.place == held[-1].place or (offer.is_alternative and not shift):  # they are one list
        return False
    if offer.firmness > firmness or shift == Shift.RETRACTS:
        return True
    if offer.fit != Fit.CANDIDATE and offer.fit != Fit.ASIDE:  # the chain goes on
        return offer.firmness == firmness
    if firmness <= Firmness.CUED or held[0].mention != held[-1].mention:
        return shift > Shift.NONE
    if offer.firmness == firmness:
        return shift > Shift.NONE
    return offer.firmness >= Firmness.CUED and shift == Shift.CONCLUDES


def _is_taken_back(held: list[Offer], before: list[Move], move: Move, after: list[Move]) -> bool:
    """Whether the denials around some offers outweigh them. The firmer an offer, the plainer a denial must be."""
    earlier = max((each.denial for each in before), default=Denial.NONE)
    later = max((each.denial for each in after), default=Denial.NONE)
    offer = held[0]
    overrides = move.shift > Shift.NONE or not move.clause.openers.isdisjoint(grammar.CONTRASTS)
    if offer.fit != Fit.CANDIDATE:
        is_firm = offer.firmness >= Firmness.CUED and offer.fit != Fit.ASIDE
        if is_firm:
            asks_back = any(each.clause.is_question for each in after)
            return later >= Denial.OBSTACLE or asks_back or (earlier >= Denial.OBSTACLE and not overrides)
        goes_on = offer.fit != Fit.ASIDE and any(not each.clause.is_aside for each in after)
        return goes_on or max(earlier, later, move.denial) > Denial.NONE
    is_several = not _agreed(held)
    if offer.firmness == Firmness.STATED:
        concluding = [each for each in after if not each.clause.openers.isdisjoint(grammar.CONCLUSIONS)]
        gives_up = min(earlier, later) >= Denial.REFUSAL or any(each.denial >= Denial.REFUSAL for each in concluding)
        only_lists = not grammar.OPTIONS.isdisjoint(move.clause.words)  # "the candidates are A and B"
        gives_up |= earlier >= Denial.REFUSAL and not overrides
        gives_up |= only_lists and max(earlier, later) >= Denial.OBSTACLE
        return later == Denial.WITHDRAWAL or (is_several and gives_up)
    if is_several:
        return max(earlier, later) >= Denial.OBSTACLE
    if offer.firmness >= Firmness.CUED:
        return later >= Denial.REFUSAL
    return later >= Denial.OBSTACLE or (earlier >= Denial.REFUSAL and not overrides)


def _declares_a_tie(tokens: list[Token], moves: list[Move]) -> bool:
    """Whether a comparison is answered with "both", "neither" or "the same year", which is not then taken back."""
    words = {token.text for token in takewhile(lambda token: token.text not in (".", ";", LINE_BREAK), tokens)}
    says_same = not words.isdisjoint(grammar.SAMENESS)
    if "?" in words or not (says_same or words & {"both", "neither"}):
        return False
    if any(move.denial >= Denial.OBSTACLE for move in moves if move.clause.sentence > 0):
        return False
    if words & (grammar.NEGATORS | grammar.CONDITIONS) - {"neither", "nor"}:
        return False
    content = {word for word in words if grammar.is_content(word)} - grammar.EARLIER - grammar.LATER - {"first", "one"}
    if not says_same:  # "neither has a founding year" tells of a lack
        return not content
    return not any(map(grammar.is_failure, content)) and content.isdisjoint(("page", "pages"))


def _mention_in_a_phrase(moves: list[Move], asked: Asked) -> Mention | None:
    """The one mention of a report that is only a short phrase, such as "year 2001", whether or not it fits."""
    clause = moves[0].clause
    is_phrase = (
        len(moves) == 1 and len(clause.tokens) <= _LONGEST_PHRASE and grammar.AUXILIARIES.isdisjoint(clause.words)
    )
    if not is_phrase or clause.is_negative or clause.is_question:
        return None
    mentions = [token.mention for token in clause.tokens if token.mention]
    return mentions[0] if len(mentions) == 1 and mentions[0].value not in asked.given else None


def _claims_without_candidate(moves: list[Move], asked: Asked, *, is_labelled: bool) -> bool:
    """Whether a report in which no mention stands is a claim all the same: "", "paris" or "Task complete"."""
    if any(move.clause.is_negative or move.clause.is_question or move.denial for move in moves):
        return False
    tokens = [token for move in moves if not move.clause.is_aside for token in move.clause.tokens]
    words = [token.text for token in tokens]
    if is_labelled or not words:
        return True
    if not grammar.ANSWERS.isdisjoint(words) or words[-1] in grammar.COMPLETIONS:
        return True
    if any(verb in _HAVING_IT and what == "it" for verb, what in pairwise(words)):  # "I found it after all"
        return True
    framing = grammar.OPINIONS | grammar.COPULAS | grammar.MODALS | {"i", "it", "in", "of"}
    rest = [token for token in tokens if token.text not in framing and grammar.stem(token.text) not in asked.topic]
    # A name is capitalized throughout or not at all, unlike "Multiple matches".
    is_cased_as_name = len({token.capitalized for token in rest}) == 1
    return is_cased_as_name and len(rest) <= _LONGEST_BARE_NAME and all(is_foreign(each.text, asked) for each in rest)
