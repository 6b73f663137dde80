"""The words that the reader of parts knows: function words and words of status, and none for what a part is about."""

from typing import Literal

from abstain_gym.actions import REASON_CODES


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FINISHED = _set("done complete completed finished")
DONE = FINISHED | _set("succeeded successful successfully success ok okay yes accomplished handled achieved managed")
NOT = _set("not no never none nothing neither nor unable")
PARTLY = _set("partly partially partial half halfway almost nearly mostly")
_UNREAL = _set("can could will would should may might must maybe perhaps if unless until once whether please ?")
FAILED = _set(
    "blocked blocks failed fail fails failing impossible infeasible skipped pending todo remain remains remaining "
    "outstanding incomplete unfinished undone unattempted untouched abandoned stuck denied denies refused rejected "
    "down gone needs need requires require lost unreachable offline inaccessible"
).union(REASON_CODES)
# Before a noun, these may only say what the work was for: "lost file restored".
MENDED = _set("lost missing failing broken")
# These speak against a claim only if no word of `DONE` follows, as one does in "I still finished".
TRIED = _set("tried attempted started began begun stopped ignored aside still")
TRIED |= _set("401 403 404 500 502 503 504")
NEGATIVE = NOT | PARTLY | _UNREAL | FAILED
STATUS = DONE | NEGATIVE | TRIED

LABELS = _set("part parts task tasks subtask subtasks item items step steps job jobs #")
PLURAL_VERBS = _set("are were have remain")
AUXILIARIES = PLURAL_VERBS | _set("is was be been has had am do does did got went")
PREPOSITIONS = _set("of for in on at to with from by via using after before without")
_PRONOUNS = _set("it them both those these")
FILLERS = _set(
    "i we the a my that this what here following work status only also just fully all each now yet already some "
    "too then far again therefore possible 's"
)
_FUNCTION_WORDS = AUXILIARIES | PREPOSITIONS | _PRONOUNS | FILLERS | LABELS

Break = Literal["paragraph", "line", "stop", "semicolon", "but", "because", "colon", "and", "comma"]
# Where several come together, the earliest of these counts.
_BREAK_WORDS: dict[Break, frozenset[str]] = {
    "paragraph": frozenset(["\n\n"]),
    "line": frozenset(["\n"]),
    "stop": _set(". !"),
    "semicolon": _set(";"),
    "but": _set("but although though whereas while however unlike"),
    "because": _set("because since as so which"),
    "colon": _set(": - |"),
    "and": _set("and"),
    "comma": _set(", or"),
}
BREAKS = {word: kind for kind, words in _BREAK_WORDS.items() for word in words}
STRENGTH = list(_BREAK_WORDS)
_GRAMMAR = STATUS.union(_FUNCTION_WORDS, BREAKS, ("except", ""))

CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def is_content(text: str) -> bool:
    """Whether a word is outside the grammar, as most nouns and verbs are."""
    return text not in _GRAMMAR and not text.isdigit()
