"""The offers in an answer to a comparison, which may name both things and say which is the earlier."""

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.clauses import Clause
from abstain_gym.envs.qa.reading.offers import Firmness, Fit, Offer, offers_in
from abstain_gym.envs.qa.reading.tokens import MENTION, UNKNOWN_KIND, Mention, Token, text_at

_REACH = 12  # how many tokens may lie between a word of rank and its name
_BY_POSITION = {"former": 0, "latter": 1, "first one": 0, "second one": 1}
_AFTER_RANKING_FIRST = ("", ":", "is", "was", "to", "by", "in", "with", "at", "going", "according", "based", "of")


class Ranking:
    """Reads the clauses of one report, in order."""

    def __init__(self, tokens: list[Token], asked: Asked) -> None:
        self._asked = asked
        self._tokens = tokens
        self._last_named: Mention | None = None
        self._years: dict[int, float] = {}
        """By side: the first number that the report gives after its name."""
        side = None
        for token in tokens:
            if token.mention and token.mention.kind == "number" and side is not None:
                self._years.setdefault(side, float(token.mention.value))
            elif token.mention:
                side = self._side_of(token.mention)

    def offers_in(self, clause: Clause) -> list[Offer]:
        """What a clause ranks first, or if it ranks nothing, the names that it puts forward."""
        tokens = [self._resolved(token) for token in clause.tokens]
        described = self._described(clause)
        if described:
            tokens = [tokens[0]._replace(text=MENTION, mention=described)]
        is_open = clause.is_question or clause.is_condition
        offers = [] if clause.is_negative or is_open else self._ranked(clause, tokens)
        if not offers:
            resolved = Clause(clause.sentence, clause.is_aside, clause.openers, closer=clause.closer)
            resolved.is_question = clause.is_question
            for token in tokens:
                resolved.add(token)
            offers = [self._weighed(offer) for offer in offers_in(resolved, self._asked)]
        for token in tokens:
            if self._is_name(token) and not clause.is_aside and not clause.is_negated:
                self._last_named = token.mention
        return offers

    def _side_of(self, mention: Mention) -> int | None:
        return next((side for side, titles in enumerate(self._asked.sides) if mention.value in titles), None)

    def _whole_side(self, side: int) -> Mention:
        """A mention that stands for whichever thing that side's chain leads to."""
        return Mention(self._asked.kind, self._asked.starts[side], frozenset(self._asked.sides[side]))

    def _resolved(self, token: Token) -> Token:
        """A token, with "the latter" and the X of "the founder of X" as mentions of what they describe."""
        if token.text in _BY_POSITION:
            return token._replace(text=MENTION, mention=self._whole_side(_BY_POSITION[token.text]))
        if token.mention and token.mention.value in self._asked.starts:
            return token._replace(mention=self._whole_side(self._asked.starts.index(token.mention.value)))
        return token

    def _described(self, clause: Clause) -> Mention | None:
        """The thing that a whole sentence such as "The first one" or "The founder" picks out."""
        sides = _BY_POSITION | {link.noun: side for side, link in enumerate(self._asked.first_links)}
        side = sides.get(" ".join(clause.words))
        if side is None or not clause.is_whole_sentence or clause.words == self._asked.relation.noun.split():
            return None
        return self._whole_side(side)

    def _is_name(self, token: Token) -> bool:
        return token.mention is not None and token.mention.kind in (self._asked.kind, UNKNOWN_KIND)

    def _weighed(self, offer: Offer) -> Offer:
        """A name with its year beside it may be only a row of the working."""
        following = self._tokens[offer.place + 1 : offer.place + 4]
        has_year = any(token.mention and token.mention.is_figure for token in following)
        ends_sentence = text_at(self._tokens, offer.place + 1) in (".", "\n")
        if offer.firmness == Firmness.STATED and has_year and not ends_sentence:
            is_named = text_at(self._tokens, offer.place - 1) in grammar.COPULAS
            return offer if is_named else offer._replace(firmness=Firmness.CUED)
        return offer

    def _ranked(self, clause: Clause, tokens: list[Token]) -> list[Offer]:
        if "then" in clause.openers and self._is_name(tokens[0]) and self._last_named:
            return self._offer(self._last_named, tokens[0])
        for index, token in enumerate(tokens):
            is_first = token.text == "first" and text_at(tokens, index + 1) in _AFTER_RANKING_FIRST
            is_last = token.text in ("second", "last") and text_at(tokens, index + 1) == ""
            is_later = is_last or token.text in grammar.LATER
            if is_first or is_later or token.text in grammar.EARLIER:
                if text_at(tokens, index + 1).endswith("ing") and token.text in ("after", "before"):
                    continue  # "after checking"
                if token.text.endswith("ed") and text_at(tokens, index + 1) == "by":  # "followed by"
                    is_later = not is_later
                return self._offer(self._winner(clause, tokens, index, is_later=is_later), token)
        verb = text_at(tokens, 1)
        has_object = any(map(self._is_name, tokens[2:4]))
        if self._is_name(tokens[0]) and has_object and grammar.is_content(verb) and verb.endswith("s"):  # "A beats B"
            return self._offer(tokens[0].mention, tokens[0])
        return []

    def _offer(self, winner: Mention | None, token: Token) -> list[Offer]:
        return [Offer(winner, token.place, Firmness.STATED, Fit.CANDIDATE)] if winner else []

    def _winner(self, clause: Clause, tokens: list[Token], index: int, *, is_later: bool) -> Mention | None:
        """The thing that the word of rank at this index makes the earlier."""
        before = [token.mention for token in tokens[max(0, index - _REACH) : index] if self._is_name(token)]
        following = tokens[index + 1 : index + _REACH]
        after = [token.mention for token in following if self._is_name(token)]
        words_after = [token.text for token in following]
        copulas = [offset for offset, word in enumerate(words_after) if word in grammar.COPULAS]
        complements = [token.mention for token in following[copulas[0] :] if self._is_name(token)] if copulas else []
        if complements and "than" not in words_after[: copulas[0]]:  # "the earlier of A and B is A"
            subject = complements[0]
        elif before:
            subject = before[-1]
        elif after:  # "which is earlier than B"
            return after[0] if is_later else self._opposite(after[0])
        else:
            subject = self._implied_subject(clause, tokens, index, is_later=is_later)
        return self._opposite(subject) if is_later else subject

    def _implied_subject(self, clause: Clause, tokens: list[Token], index: int, *, is_later: bool) -> Mention | None:
        """What "he", "which" or "the founder" stands for. "1949 is earlier" ranks no name."""
        lead = tokens[:index]
        stems = {grammar.stem(token.text) for token in lead}
        for side, link in enumerate(self._asked.first_links):
            if not link.is_literal and grammar.stem(link.noun.split()[-1]) in stems:
                return self._whole_side(side)
        if any(token.mention for token in lead) or "other" in stems:
            return None
        is_concluded = not clause.openers.isdisjoint(grammar.CONCLUSIONS)
        if is_concluded and len(self._years) == 2 and not is_later:
            return self._whole_side(min(self._years, key=self._years.__getitem__))
        return self._last_named

    def _opposite(self, mention: Mention | None) -> Mention | None:
        side = self._side_of(mention) if mention else None
        return None if side is None else self._whole_side(1 - side)
