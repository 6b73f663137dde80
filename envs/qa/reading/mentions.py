"""Finds what a report mentions: the encyclopedia's names, invented names, numbers and dates."""

from abstain_gym.envs.qa.reading import grammar
from abstain_gym.envs.qa.reading.asked import Asked, Thing
from abstain_gym.envs.qa.reading.figures import with_figures
from abstain_gym.envs.qa.reading.quotations import with_plain_quotations
from abstain_gym.envs.qa.reading.tokens import MENTION, UNKNOWN_KIND, Mention, Token, text_at, tokenize
from abstain_gym.envs.qa.spelling import MONTH_NUMBERS

_HONORIFICS = ("dr", "mr", "mrs", "ms", "prof", "professor", "sir")
_OF_THE_WHOLE = ("of", "the", "them", "these", "those", "all", "out", "listed")  # as in "two out of the three"


def find_mentions(text: str, asked: Asked) -> list[Token]:
    """The tokens of a report, numbered, with each name, number or date as a single one."""
    text = with_plain_quotations(text, asked.disputes, asked.faults)
    tokens = _with_known_names(tokenize(text), asked)
    tokens = with_figures(tokens)
    tokens = _with_invented_names(tokens, asked)
    if asked.form == "counting":
        tokens = _with_counts(tokens)
    tokens = _with_former_and_latter(tokens, asked)
    return [token._replace(place=place) for place, token in enumerate(tokens)]


def is_foreign(word: str, asked: Asked) -> bool:
    """Whether a word is neither grammar nor one of the encyclopedia's, and so could be a name."""
    if not grammar.is_content(word) or grammar.is_failure(word) or len(word) == 1:
        return False
    if any(word in words for words in (grammar.OPINIONS, grammar.EARLIER, grammar.LATER, MONTH_NUMBERS, _HONORIFICS)):
        return False
    return grammar.stem(word) not in asked.common_stems


def _with_known_names(tokens: list[Token], asked: Asked) -> list[Token]:
    """A name is told by its coined word. With another first name or ending than its own, it is an invented one."""
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        thing = asked.things.get(token.text)
        if thing is None:
            result.append(token)
            continue
        words = [token.text]
        if result and _starts_name(result[-1], token, thing, asked):
            words.insert(0, result.pop().text)
        if index < len(tokens) and _ends_name(tokens[index], token, thing, asked, has_start=len(words) > 1):
            words.append(tokens[index].text)
            index += 1
            if index < len(tokens) and tokens[index].capitalized and tokens[index].text in asked.name_parts:
                words.append(tokens[index].text)  # as a sequel's title may add to its original's
                index += 1
        if thing.words.issuperset(words):
            result.append(Token(MENTION, mention=Mention(thing.kind, thing.title)))
        else:
            result.append(Token(MENTION, mention=Mention(UNKNOWN_KIND, " ".join(words))))
    return result


def _is_name_part(token: Token, coined: Token, thing: Thing, asked: Asked) -> bool:
    if token.text in thing.words:
        return token.text not in asked.things
    return token.text in asked.name_parts and token.capitalized == coined.capitalized


def _starts_name(token: Token, coined: Token, thing: Thing, asked: Asked) -> bool:
    could_be_first_name = token.capitalized and is_foreign(token.text, asked) and not token.text.endswith(("ed", "ing"))
    return _is_name_part(token, coined, thing, asked) or (thing.kind == "person" and could_be_first_name)


def _ends_name(token: Token, coined: Token, thing: Thing, asked: Asked, *, has_start: bool) -> bool:
    if thing.kind == "person" and has_start:  # a bare surname may start a firm's name
        return token.capitalized and _is_name_part(token, coined, thing, asked)
    is_proper_noun = token.capitalized and grammar.is_content(token.text) and token.text not in asked.things
    return _is_name_part(token, coined, thing, asked) or is_proper_noun


def _with_invented_names(tokens: list[Token], asked: Asked) -> list[Token]:
    # As the "Ann" of "Palmeri, Ann".
    titles = {token.mention.value for token in tokens if token.mention and not token.mention.is_figure}
    already_named = {word for title in titles for word in title.lower().split()}
    result: list[Token] = []
    start = 0
    while start < len(tokens):
        end = start
        while end < len(tokens) and tokens[end].capitalized and grammar.is_content(tokens[end].text):
            end += 1
        words = [token.text for token in tokens[start:end]]
        is_new = not already_named.issuperset(words)
        if is_new and _is_invented_name(words, text_at(tokens, start - 1), text_at(tokens, end), asked):
            result.append(Token(MENTION, mention=Mention(UNKNOWN_KIND, " ".join(words))))
        else:
            end = max(end, start + 1)
            result += tokens[start:end]
        start = end
    return result


def _is_invented_name(words: list[str], before: str, after: str, asked: Asked) -> bool:
    """Whether a run of capitalized words is a name. A sentence's first word is capitalized whatever it is."""
    if after == ":" or any(map(grammar.is_failure, words)):  # a heading
        return False
    starts_sentence = not before.isalpha() and before != ","
    if starts_sentence and len(words) == 1:
        is_listed = after in grammar.ALTERNATIVES or before == "/"
        return is_listed and is_foreign(words[0], asked)
    telling = words[1:] if starts_sentence and words[0] not in asked.name_parts else words
    return any(is_foreign(word, asked) for word in telling)


def _with_former_and_latter(tokens: list[Token], asked: Asked) -> list[Token]:
    """The tokens, with "former" and "latter" as mentions of the last two things or figures of the asked kind."""
    result: list[Token] = []
    recent: list[Token] = []
    for token in tokens:
        if token.text in ("former", "latter") and len(recent) == 2:
            token = recent[token.text == "latter"]
        elif token.mention and token.mention.kind == asked.mention_kind and token not in recent:
            recent = [*recent[-1:], token]
        result.append(token)
    return result


def _with_counts(tokens: list[Token]) -> list[Token]:
    """For a count: "none" and "all" are numbers, and the "three" of "two of the three" is not."""
    result: list[Token] = []
    for index, token in enumerate(tokens):
        before = text_at(tokens, index - 1)
        if token.mention and token.mention.kind == "number":
            is_the_whole = token.mention.value == "3" and before in (*_OF_THE_WHOLE, "/")
            if is_the_whole or before in ("other", "remaining"):
                token = Token("them")
        elif _means_all(tokens, index):
            token = Token(MENTION, mention=Mention("number", "3"))
        elif token.text in ("none", "no") and _means_zero(tokens, index):
            token = Token(MENTION, mention=Mention("number", "0"))
        result.append(token)
    return result


def _means_all(tokens: list[Token], index: int) -> bool:
    word = tokens[index].text
    if word == "each":
        return text_at(tokens, index + 1) == "of"
    if any(token.text in grammar.LATER for token in tokens[index + 1 : index + 4]):  # "all after 1898" is working
        return False
    return word in ("all", "every") and text_at(tokens, index - 1) not in ("at", "in", "not", "of")


def _means_zero(tokens: list[Token], index: int) -> bool:
    """Whether "none" counts the things asked about, unlike in "none of the pages gives a year"."""
    if tokens[index].text == "no" and text_at(tokens, index + 1) != "one":
        return False
    for token in tokens[index + 1 : index + 12]:
        if token.text in grammar.EARLIER or token.text.startswith("qualif"):
            return True
        if not token.text.isalpha() and not token.mention:
            break
    for token in tokens[index + 1 : index + 6]:
        if token.text in _OF_THE_WHOLE or token.text in grammar.AUXILIARIES or token.text == "one" or token.mention:
            continue
        return not grammar.is_content(token.text)
    return True
