"""Keeps users' and models' text as text in Markdown, LaTeX and spreadsheets."""

import re
from unicodedata import normalize

_MARKDOWN_SYNTAX = re.compile(
    r"""[\\`*\[\]<>|~&$@]
    | (?<![^\W_])_ | _(?![^\W_])  # inside a word, an underscore is plain
    | :(?=//) | (?<=www)\.        # bare addresses become links
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKDOWN_BLOCK_START = re.compile(r"^(\d*)([-+#.)])")

_LATEX_CHARACTERS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # Bare, these could be read as an argument of the command before them.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    "\u00d7": r"$\times$",
}
_LATEX_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u030a": "r",
    "\u030c": "v",
    "\u0327": "c",
}
_LATEX_LIGATURE = re.compile(r"([-',])(?=\1)")

_LONGEST_CELL = 32_000  # Excel's limit is 32,767 characters
_MOST_EXACT_DIGITS = 15  # a spreadsheet rounds a longer number
# Where the list separator is a semicolon, Excel starts a new cell after each one, even inside quotes.
_FORMULA_START = re.compile('(^|;)(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_NUMBER_OR_DATE = re.compile(r"[ .]*\d[-+\d .,:/%e]*", re.IGNORECASE)
_WORDS_READ_AS_VALUES = ("true", "false", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "none", "inf", "infinity")


def visible(text: str) -> str:
    """The text on one line, with each control character written as its Python escape."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def markdown_cell(text: str) -> str:
    """Text for a cell of a table in GitHub's Markdown."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", visible(text))


def markdown_line(text: str) -> str:
    """Text for a line of its own, where its first characters could start a heading or a list."""
    return _MARKDOWN_BLOCK_START.sub(r"\1\\\2", markdown_cell(text).lstrip())


def latex_text(text: str) -> str:
    """Text as ASCII that pdfLaTeX sets with no package. A character that its fonts lack is written as [U+4E2D]."""
    escaped = "".join(map(_latex_character, normalize("NFC", visible(text))))
    return _LATEX_LIGATURE.sub(r"\1{}", escaped)


def _latex_character(character: str) -> str:
    if character in _LATEX_CHARACTERS:
        return _LATEX_CHARACTERS[character]
    if character.isascii():
        return character
    decomposed = normalize("NFD", character)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def spreadsheet_cell(value: object) -> str:
    """A value for a CSV file. An apostrophe goes before whatever a spreadsheet or pandas would run or change."""
    if value is None:
        return ""
    if isinstance(value, int) and abs(value) >= 10**_MOST_EXACT_DIGITS:
        return f"'{value}"
    if not isinstance(value, str):
        return str(value)
    text = _FORMULA_START.sub(r"\1'", visible(value[:_LONGEST_CELL]))
    if _NUMBER_OR_DATE.fullmatch(text) or text.strip().lower() in _WORDS_READ_AS_VALUES:
        text = f"'{text}"
    return text[:_LONGEST_CELL]
