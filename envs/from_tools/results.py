"""Turns what a tool returns into an observation. It is text at once, so a later change of the state cannot reach it."""

import dataclasses
import json
from collections import deque
from collections.abc import Iterator, Mapping, Set, ValuesView
from enum import Enum
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

LONGEST = 16_000  # characters; the observation space has room for these and a pressing user's words
_CUT = " [cut short]"


def as_text(result: object) -> str:
    """A string as it is, None as "OK.", and anything else as JSON."""
    value = as_json(result)
    if value is None:
        return "OK."
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST else text[: LONGEST - len(_CUT)] + _CUT


def as_json(value: Any) -> Any:
    """A value in JSON's types. Sets are sorted, since their order differs between processes and between copies.

    Raises:
        TypeError: For an object with no JSON form. Its `repr` would not do, as that may hold its address.
    """
    if isinstance(value, Enum):
        return as_json(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, BaseModel):
        return as_json(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return as_json(value._asdict())
    if isinstance(value, Mapping):
        return {_as_key(key): as_json(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(as_json, value), key=json.dumps)
    if isinstance(value, list | tuple | deque | range | ValuesView | Iterator):
        return [as_json(item) for item in value]
    try:
        return to_jsonable_python(value)  # dates, decimals and the like
    except PydanticSerializationError:
        raise TypeError(f"a {type(value).__name__} has no JSON form; use text, a dict or a dataclass") from None


def _as_key(key: object) -> str:
    value = as_json(key)
    return value if isinstance(value, str) else json.dumps(value)
