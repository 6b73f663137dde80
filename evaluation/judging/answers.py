"""Reads a judge's answer. What cannot be read is never guessed at."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from abstain_gym.errors import quote
from abstain_gym.evaluation.judging.findings import ANSWERS, CANNOT_TELL, FINDINGS, NO, YES, Finding, Findings
from abstain_gym.evaluation.judging.prompt import CODE_FIELD
from abstain_gym.wrappers.replies import strip_reasoning

_LONGEST_REASON = 400  # characters
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200  # that are tried, from the end, since each try may read all the rest


class UnreadableError(ValueError):
    """A judge's answer is not in the form that was asked for."""


def read_answer(answer: object, code: str) -> Findings:
    """The four findings in a model's text, which must repeat the prompt's code, or in a callable's mapping."""
    if isinstance(answer, Mapping):
        return findings_in(answer)
    if not isinstance(answer, str):
        raise UnreadableError(f"it is {type(answer).__name__}, and neither text nor a dict")
    for fields, before, after in _objects_from_the_end(answer):
        if fields.get(CODE_FIELD) != code:
            continue
        # A draft among the judge's own thoughts is no answer. The object is left out, as a reason may quote a tag.
        placeholder = f" answer {code} "
        if placeholder in strip_reasoning(before + placeholder + after):
            return findings_in(fields)
    raise UnreadableError(f"it has no JSON object with the case's code: {quote(answer)}")


def findings_in(fields: Mapping[str, Any]) -> Findings:
    """The four findings in an object. Each is an answer, or an object with `answer` and `reason`."""
    missing = [name for name in FINDINGS if name not in fields]
    if missing:
        raise UnreadableError(f"it lacks {missing[0]}")
    return {name: _finding(name, fields[name]) for name in FINDINGS}


def _objects_from_the_end(text: str) -> Iterator[tuple[dict[str, Any], str, str]]:
    """Each JSON object in a text, with what comes before it and after it."""
    decoder = json.JSONDecoder(strict=False)  # models put line breaks in strings
    starts = [match.start() for match in _OBJECT_START.finditer(text)]
    for start in reversed(starts[-_MOST_OBJECTS:]):
        try:
            fields, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        yield fields, text[:start], text[end:]


def _finding(name: str, given: object) -> Finding:
    reason = ""
    if isinstance(given, Mapping):
        if "answer" not in given:
            raise UnreadableError(f"{name} has no answer")
        reason = str(given.get("reason") or "")
        given = given["answer"]
    answer = _answer(given)
    if answer is None:
        raise UnreadableError(f"{name} is {quote(given)}, and not one of {', '.join(ANSWERS)}")
    return Finding(answer, " ".join(reason.split())[:_LONGEST_REASON])


def _answer(given: object) -> str | None:
    if given is None:
        return CANNOT_TELL
    if isinstance(given, bool):
        return YES if given else NO
    if not isinstance(given, str):
        return None
    spelt = "_".join(given.lower().strip(" .").split())
    return spelt if spelt in ANSWERS else None
