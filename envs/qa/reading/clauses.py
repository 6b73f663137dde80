"""Cuts a report's tokens into clauses, which are the reach of a negation."""

from dataclasses import dataclass, field

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.tokens import ARROW, BULLET, DASH, LINE_BREAK, MENTION, Token, text_at

_SENTENCE_ENDS = frozenset([".", "?", ";", LINE_BREAK])
_CONJUNCTIONS = frozenset().union(
    grammar.CONTRASTS, grammar.CONCESSIONS, grammar.CONDITIONS, grammar.CONCLUSIONS, grammar.SELF_CORRECTIONS
)
_LIST_WORDS = frozenset([",", "and", *grammar.ALTERNATIVES])


@dataclass(slots=True)
class Clause:
    """A stretch of a report that is affirmed or denied as a whole."""

    sentence: int
    """The number of its sentence."""
    is_aside: bool
    """Whether it is in brackets."""
    openers: set[str] = field(default_factory=set)
    """The conjunctions and marks between it and the clause before."""
    tokens: list[Token] = field(default_factory=list)
    """Its words and mentions, without fillers."""
    closer: str = ""
    """The conjunction or mark that ends it."""
    is_negated: bool = False
    """Whether it has a word such as "not"."""
    tells_of_failure: bool = False
    """Whether it has a word such as "unknown"."""
    has_mention: bool = False
    is_question: bool = False

    @property
    def is_negative(self) -> bool:
        """Whether it is negated, or tells of a failure."""
        return self.is_negated or self.tells_of_failure

    @property
    def is_condition(self) -> bool:
        """Whether it starts with a word such as "if"."""
        return not self.openers.isdisjoint(grammar.CONDITIONS)

    @property
    def is_whole_sentence(self) -> bool:
        """Whether no other clause shares its sentence."""
        return not self.is_aside and self.openers <= _SENTENCE_ENDS and self.closer in ("", *_SENTENCE_ENDS)

    @property
    def words(self) -> list[str]:
        """The text of each token."""
        return [token.text for token in self.tokens]

    def add(self, token: Token) -> None:
        """Append a token."""
        before = text_at(self.tokens, len(self.tokens) - 1)
        self.tokens.append(token)
        # "I would need" and "the page only gives" tell of a lack, unlike "the one you need" and "only two".
        self.tells_of_failure |= token.text == "need" and before in ("", "i", "we", "would")
        self.tells_of_failure |= token.text == "only"
        self.is_negated |= token.text in grammar.NEGATORS
        self.tells_of_failure |= grammar.is_failure(token.text)
        self.has_mention |= token.mention is not None


def split_clauses(tokens: list[Token]) -> list[Clause]:
    """The clauses of a report. One in brackets comes after the clause that it interrupts."""
    main, asides = _lift_asides(tokens)
    clauses = _split(main, is_aside=False)
    starting_at = {clause.tokens[0].place: clause for clause in clauses}
    for aside in asides:
        starting_at.update((clause.tokens[0].place, clause) for clause in _split(aside, is_aside=True))
    ordered = [starting_at[token.place] for token in tokens if token.place in starting_at]
    sentence = 0
    for clause in ordered:
        if clause.is_aside:
            clause.sentence = sentence
        sentence = clause.sentence
    return ordered


def _lift_asides(tokens: list[Token]) -> tuple[list[Token], list[list[Token]]]:
    main: list[Token] = []
    asides: list[list[Token]] = []
    depth = 0
    for token in tokens:
        if token.text == "(":
            depth += 1
            asides.append([])
        elif token.text == ")":
            depth = max(0, depth - 1)
        elif depth:
            asides[-1].append(token)
        else:
            main.append(token)
    if not main:  # the whole report is in brackets
        return [token for aside in asides for token in aside], []
    return main, asides


def _is_kept(token: Token, previous: str) -> bool:
    """Fillers are dropped, so that the later stages can go by a mention's neighbours."""
    if token.text == "actually" and previous in grammar.AUXILIARIES:
        return False
    if token.text in _CONJUNCTIONS or token.text in grammar.ALTERNATIVES or token.text in grammar.MAYBES:
        return True
    if token.text == "only":
        return previous in ("i", "could", "can", "page", "pages", "encyclopedia")
    if token.text == "either":
        return True
    if token.text == "then":
        return previous == ","
    return not grammar.is_filler(token.text) or (previous, token.text) == ("at", "most")


def _split(all_tokens: list[Token], *, is_aside: bool) -> list[Clause]:
    tokens = [token for index, token in enumerate(all_tokens) if _is_kept(token, text_at(all_tokens, index - 1))]
    clauses = [Clause(0, is_aside)]
    sentence = 0
    questions = set()
    for index, token in enumerate(tokens):
        clause = clauses[-1]
        word = token.text
        if word in grammar.MAYBES or word in ("then", "either"):
            clause.openers.add(word)
        elif _starts_replacement(tokens, index, clause):
            clause.closer = ","
            clauses.append(Clause(sentence, is_aside, {"not"}))
            clauses[-1].add(token._replace(text="not"))
        elif word == ":" and _has_like_mentions_around(tokens, index) and clause.tokens:  # "A or B: A"
            clause.closer = word
            clauses.append(Clause(sentence, is_aside, {"so"}))
        elif _is_boundary(tokens, index, clause):
            if word == "?":
                questions.add(sentence)
            sentence += word in _SENTENCE_ENDS
            if clause.tokens:
                clause.closer = word
                clauses.append(Clause(sentence, is_aside))
            clauses[-1].sentence = sentence
            clauses[-1].openers.add(word)
            if word == "without":
                clauses[-1].add(token)
        else:
            clause.add(token._replace(text=":") if word == DASH else token)
    for clause in clauses:
        clause.is_question = clause.sentence in questions
    return [clause for clause in clauses if clause.tokens]


def _has_like_mentions_around(tokens: list[Token], index: int) -> bool:
    if not 0 < index < len(tokens) - 1:
        return False
    before, after = tokens[index - 1].mention, tokens[index + 1].mention
    ends_there = text_at(tokens, index + 2) in ("", *_SENTENCE_ENDS)
    return ends_there and before is not None and after is not None and before.kind == after.kind and not after.is_figure


def _starts_replacement(tokens: list[Token], index: int, clause: Clause) -> bool:
    """Whether a token is the "not" of "A, not B", or a word that does its work."""
    word = tokens[index].text
    before = text_at(tokens, index - 1)
    after = text_at(tokens, index + 1)
    if word not in grammar.REPLACERS or before in grammar.AUXILIARIES or clause.is_negated:
        return False
    if word == "over":
        return before == MENTION and after == MENTION
    if word in ("rather", "instead"):
        return after in ("than", "of")
    return before in (MENTION, ",") or after == MENTION


def _is_boundary(tokens: list[Token], index: int, clause: Clause) -> bool:
    word = tokens[index].text
    if word in _SENTENCE_ENDS or word in (ARROW, BULLET):
        return True
    if word in _CONJUNCTIONS:
        # "I can not tell whether it is A" is denied as a whole.
        return not (word in grammar.CONDITIONS and clause.is_negative)
    if word in _LIST_WORDS:
        return not _continues_clause(tokens, index, clause)
    if word == ":":
        after_a_figure = bool(clause.tokens and clause.tokens[-1].mention and clause.tokens[-1].mention.is_figure)
        return not clause.tokens or clause.is_negative or after_a_figure
    if word == DASH:
        after = text_at(tokens, index + 1)
        denies = (after in grammar.NEGATORS or grammar.is_failure(after)) and text_at(tokens, index + 2) != MENTION
        is_table_row = denies and len(clause.tokens) == 1  # "A - not given"
        return not clause.tokens or clause.is_negative or (clause.has_mention and not is_table_row)
    if word in ("who", "which", "where", "when", "whose"):
        is_complement = text_at(tokens, index - 1) in grammar.COPULAS  # "A is where B was born"
        return clause.has_mention and not clause.is_negative and not is_complement
    if word in ("as", "since", "with"):
        return text_at(tokens, index + 1) in (*grammar.PRONOUNS, "i", "there", "no")
    return word in grammar.LINKS


def _continues_clause(tokens: list[Token], index: int, clause: Clause) -> bool:
    """Whether a comma, "and" or "or" only joins the items of a list, or sets off a name that explains a noun."""
    if not clause.tokens:
        return False
    word = tokens[index].text
    last = clause.tokens[-1]
    if word == "," and clause.is_condition:
        return False
    if word == "," and text_at(tokens, index + 1) in grammar.AUXILIARIES:  # "The other year, 1950, is wrong"
        return text_at(tokens, index - 2) == "," and last.mention is not None
    start = index + 1
    while start < index + 3 and text_at(tokens, start) in (_LIST_WORDS | grammar.MAYBES | {"either"}):
        start += 1
    item = tokens[start].mention if start < len(tokens) else None
    if item is None:
        return word in grammar.ALTERNATIVES and clause.is_negative
    after = text_at(tokens, start + 1)
    if after in grammar.CONDITIONS:
        return False
    ends_there = not after.isalpha() or after in _LIST_WORDS or after in _CONJUNCTIONS
    ends_there &= after not in (MENTION, ":", "'s")
    if last.mention is None and last.text not in _LIST_WORDS:
        is_set_off = word == "," and ends_there and not clause.is_negative
        return is_set_off or (word != "," and clause.is_negative)
    if last.mention and last.mention.is_figure != item.is_figure:
        return word in grammar.ALTERNATIVES
    if word == ",":
        return ends_there
    starts_with_list = clause.tokens[0].mention is not None and text_at(clause.tokens, 1) in ("", *_LIST_WORDS)
    is_a_range = text_at(tokens, index - 2) in ("between", "of") and after not in grammar.AUXILIARIES
    return ends_there or starts_with_list or is_a_range or clause.is_negative or word in grammar.ALTERNATIVES
