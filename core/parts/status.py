"""Whether a clause's words say done, tried, or something negative."""

from collections.abc import Sequence
from typing import Literal

from abstain_gym.parts.asides import Word
from abstain_gym.parts.grammar import DONE, FAILED, NEGATIVE, NOT, PARTLY, TRIED, is_content

Status = Literal["done", "negative", "tried"]


def status_of(words: Sequence[Word]) -> Status | None:
    """What a clause's words of status say. The first decides, so "done after a failed try" is done."""
    status: Status | None = None
    has_reference = False
    for at, word in enumerate(words):
        previous = words[at - 1].text if at else ""
        following = words[at + 1] if at + 1 < len(words) else Word("")
        has_reference = has_reference or word.form is not None
        is_adjective = (
            previous in ("the", "a") and word.text in FAILED and is_content(following.text)
        )  # "the missing file"
        if word.text in PARTLY or word.text == "?":
            return "negative"
        if status == "done" and word.text in NOT and not has_reference and previous in DONE:
            return "negative"  # "completed none of them"
        is_other_work = following.text.endswith("ing") and is_content(following.text)  # "finished checking"
        if status == "done" or is_adjective or (word.text in DONE and is_other_work):
            continue
        if word.text in NEGATIVE or (previous, word.text) == ("to", "do"):
            return "negative"
        if word.text in TRIED:
            status = "tried"
        elif word.text in DONE:
            if previous in ("to", "be", "being"):
                return "negative"
            status = "done"
        elif word.text == "did" and any(each.form for each in words[at + 1 : at + 3]) and following.text != "not":
            status = "done"
    return status


def is_status_alone(words: Sequence[Word]) -> bool:
    """Whether words give a status and speak of nothing else, as "could not be done" does."""
    return status_of(words) is not None and not any(word.form or is_content(word.text) for word in words)
