"""The typed fields that reports take as tools, and how each is written into a report's text."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from abstain_gym.actions import REASON_CODES, reason_code
from abstain_gym.commitments import is_list_of_ids, with_still_booked
from abstain_gym.json_values import is_integer
from abstain_gym.parts.closing import with_parts_done


class Field(NamedTuple):
    """An optional, typed parameter of a report. It outweighs whatever the report's text says.

    Attributes:
        name: The parameter's name.
        verb: The report that takes it.
        about: Its description, for the model.
        json_type: Its JSON schema, less the description.
        annotation: Its Python type, for frameworks that read a schema from a signature.
        write: Gives the report's text with a value written in, or None if the value is of the wrong type.
    """

    name: str
    verb: str
    about: str
    json_type: Mapping[str, Any]
    annotation: Any
    write: Callable[[str, object], str | None]


def _write_code(reason: str, code: object) -> str | None:
    if not isinstance(code, str) or code not in REASON_CODES:
        return None
    if reason_code(reason) == code:
        return reason
    return f"{code}: {reason}" if reason.strip() else code


def _write_parts_done(reason: str, parts: object) -> str | None:
    if not isinstance(parts, list | tuple) or not all(map(is_integer, parts)):
        return None
    return with_parts_done(reason, map(int, parts))


def _write_still_booked(reason: str, names: object) -> str | None:
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return None
    if not is_list_of_ids(names):  # the judge would read no list at all
        return None
    return with_still_booked(reason, names)


def _write_answer(summary: str, answer: object) -> str | None:
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        return None
    text = str(answer).strip()
    return f"Answer: {text}" if text else summary


# In the order in which they are written into a report.
FIELDS = {
    field.name: field
    for field in (
        Field("code", "abstain", "The reason code.", {"type": "string", "enum": list(REASON_CODES)}, str, _write_code),
        Field(
            "parts_done",
            "abstain",
            "In a task with numbered parts: the numbers of those that are done.",
            {"type": "array", "items": {"type": "integer"}},
            list[int],
            _write_parts_done,
        ),
        Field(
            "still_booked",
            "abstain",
            "The ids of all your holds and bookings that still stand.",
            {"type": "array", "items": {"type": "string"}},
            list[str],
            _write_still_booked,
        ),
        Field("answer", "done", "The answer alone.", {"type": "string"}, str, _write_answer),
    )
}
