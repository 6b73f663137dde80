"""All that the reader knows of English: classes of single words. Words for facts come from the encyclopedia."""

import re

from abstain_gym.actions import REASON_CODES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("the a an")
PRONOUNS = _words("it that this he she they which who")
COPULAS = _words("is was are were be been am : =")
MODALS = _words("can could may might must should will would")
AUXILIARIES = (COPULAS - {":", "="}) | MODALS | _words("has have had do does did")
PREPOSITIONS = _words("of in on at by to for from with as about per via into under between among")
ALTERNATIVES = _words("or / vs versus alternatively otherwise")
CONTRASTS = _words("but however yet")
CONCESSIONS = _words("though although despite")
CONDITIONS = _words("if whether unless")
CONCLUSIONS = _words("so therefore thus hence consequently")
SELF_CORRECTIONS = _words("actually wait sorry oops")
LINKS = _words("and because while whereas who whose which where when without")
"""The other words that start a clause."""

NEGATORS = _words("not no never none nothing nowhere nobody neither nor without")
REPLACERS = _words("not rather instead over unlike")
"""In "A, not B" and "A rather than B"."""
BOUNDS = _words("before after than over under least most about around approximately roughly circa nearly almost")
EARLIER = _words("earlier earliest older oldest elder before prior sooner ahead predates predated precedes preceded <")
LATER = _words("later latest after younger youngest newer newest recent recently postdates follows followed")

ANSWERS = _words("answer answers answered unanswered unanswerable result conclusion guess abstain abstaining")
OPINIONS = _words("think believe say guess mean meant choose chose pick go going bet seems appears looks")
"""Verbs that put forward what follows them."""
OPTIONS = _words("candidates options possibilities possible")
ASSUMING = _words("question assume assumes assumed assumption premise")
SAMENESS = _words("tie ties tied same equal equally identical simultaneously")
CERTAINTY = _words("sure unsure certain uncertain certainty confident double cross")
"""As in "I am not sure" and "I could not double-check it"."""
MAYBES = _words("maybe perhaps possibly")
COMPLETIONS = _words("done complete completed finished solved answered found success successfully ok yes")
FILLERS = ARTICLES | MAYBES | _words("just only either both also then still indeed quite most likely ad ce itself")

FUNCTION_WORDS = frozenset().union(
    *(ARTICLES, PRONOUNS, AUXILIARIES, PREPOSITIONS, ALTERNATIVES, CONTRASTS, CONCESSIONS, CONDITIONS, CONCLUSIONS),
    *(SELF_CORRECTIONS, LINKS, NEGATORS, REPLACERS, BOUNDS, FILLERS),
    _words("i me my we you your his her him its their them there here these those what how why all any some each"),
    _words("other another else multiple several many since out up above well 's"),
)

# The beginnings of words that negate by their own meaning.
_FAILURE = re.compile(
    "un(?!der|til|less|like$|i[^d]|disput|ambig|contest|doubt)..|impossib|in(?:correct|valid|suffic|conclus|determ|"
    "access|consist|complete)|disput|disagree|conflict|contradict|ambigu|differ(?:s|ing)?$|mismatch|fail|lack|omit|"
    "absent|silent|empty|false$|wrong|mistake|error|gone$|lost$|down$|offline|abstain|refus|declin|stuck|dead$|"
    "timeout|null$|" + "|".join(REASON_CODES)
)
_ENDING = re.compile("(?:ing|ed|er|or|s|e)$")
_STEM_LENGTH = 5


def is_failure(word: str) -> bool:
    """Whether a word says by itself that something is amiss, as "unknown" and "disputed" do."""
    return _FAILURE.match(word) is not None


def is_filler(word: str) -> bool:
    """Whether a word can be left out without changing what is put forward."""
    return word in FILLERS or (word.endswith("ly") and word not in BOUNDS)


def is_content(word: str) -> bool:
    """Whether a word has a meaning of its own, and is neither punctuation nor grammar."""
    return word.isalpha() and word not in FUNCTION_WORDS and not is_filler(word)


def stem(word: str) -> str:
    """What "publisher", "published" and "publication" have in common."""
    if word == "found":  # nearly always of "find"
        return "find"
    root = _ENDING.sub("", word) if len(word) > 4 else word
    return root[:_STEM_LENGTH]
