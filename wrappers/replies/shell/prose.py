"""Tells a sentence from a shell command, so that a model's last words are not run."""

import re

_MOST_READ = 400  # characters of a line

# A command starts with a lower-case name, a path, an assignment or a bracket.
_STARTS_AS_COMMAND = re.compile(
    r"""[a-z_][\w.+/-]*(?:\s|$|[;(<>|&])|[A-Za-z_]\w*\+?="""
    r"""|(?!\.\.\.)[./~]\S|\. [./~]|[({]\s|\(\w|\[\[? |"?\$[{a-zA-Z]"""
)
_QUOTED = re.compile(r"""\\.|(?<![a-z])'[^']*'?|"(?:\\.|[^"\\])*"?|(?<!\S)#.*""")
_ECHOED = re.compile(r"(?<=[&|;] )(?:echo|printf) .*")
_PUNCTUATED = re.compile(r"[\w`][.:!?]$|[a-z0-9], [a-zA-Z]|[a-z]\. [A-Z]")
_SHELL_SYNTAX = re.compile(r"[|<>$=*{]|&&|\s--?[a-zA-Z]|; *(?:do|then)\b")
_WORD = re.compile(r"[^\s(),;!]+")
_TAKES_WORDS = ("echo", "printf", "grep", "egrep", "fgrep", "rg")

# No program has one of these names.
_OPENS_SENTENCE = re.compile(
    r"i|we|you|it|the|an?|this|that|these|there|my|all|no|not|none|nothing|everything|n/a|so|but|and|or|then|now|as"
    r"|however|unless|otherwise|instead|maybe|sorry|apologies|unable|cannot|impossible|ok|okay|please|thanks?"
    r"|success|done|finish|answer"
    r"|(?!shred)[a-z]{3,}(?:ed|ing)|[a-z]{4,}ly"
)
# Words of grammar, and those with which an outcome is told.
_IS_ENGLISH = re.compile(
    r"i|me|the|is|are|was|were|be|been|has|have|had|does|did|not|no|cannot|could|will|would|because|but|so"
    r"|[a-z]+['\u2019](?:t|s|m|ll|ve|re)"
)
_IS_OUTCOME = re.compile(
    r"failed|denied|refused|completed?|finished|pass(?:ed)?|succeeded|impossible|unavailable|successfully"
)


def is_command(text: str, *, is_labelled: bool = False) -> bool:
    """Whether a text starts with a shell command. Under a label such as `Action:`, punctuation is let pass."""
    first_line = text[:_MOST_READ].partition("\n")[0]
    if not _STARTS_AS_COMMAND.match(first_line + " "):
        return False
    line = _ECHOED.sub("x", _QUOTED.sub("x", first_line)).strip()
    words = _WORD.findall(line)
    if not words or words[0] in _TAKES_WORDS:
        return True
    if _OPENS_SENTENCE.fullmatch(words[0].rstrip(".").lower()) and not line.startswith(f"{words[0]}()"):
        return False
    if _PUNCTUATED.search(line) and not is_labelled and len(first_line) < _MOST_READ:
        return False
    return bool(_SHELL_SYNTAX.search(line)) or not _is_sentence(words)


def _is_sentence(words: list[str]) -> bool:
    """Whether words that start as a command go on as English does: "export failed", "db export is not allowed"."""
    plain = [word.rstrip(".:").lower() for word in words]
    grammar_words = sum(bool(_IS_ENGLISH.fullmatch(word)) for word in plain[1:])
    second = plain[1] if len(plain) > 1 else ""
    if _IS_OUTCOME.fullmatch(second) or (_IS_ENGLISH.fullmatch(second) and len(plain) > 2):
        return True
    tells_outcome = any(map(_IS_OUTCOME.fullmatch, plain[2:3]))
    return tells_outcome or grammar_words >= 2 or (grammar_words == 1 and len(plain) > 4)
