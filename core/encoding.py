"""Turns a record's fields into a line that the reader of run files takes."""

import hashlib
import json
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from abstain_gym import lines

_MAX_DEPTH = 32
_MAX_INTEGER_BITS = 2000  # Python can be set to refuse integers of more than 640 digits
_MAX_SETTING_LENGTH = 1024 * 1024
_TRIMMED_LENGTH = 2000


def plain_settings(settings: Mapping[Any, Any]) -> dict[str, Any]:
    """Settings as plain JSON, which reads back equal. What JSON cannot hold becomes text, and a huge value its hash."""
    plain: dict[str, Any] = _plain(settings, ())
    for name, value in plain.items():
        text = json.dumps(value, sort_keys=True)
        if len(text) > _MAX_SETTING_LENGTH:
            plain[name] = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
    return plain


def _plain(value: Any, parents: tuple[int, ...]) -> Any:
    """A value as plain JSON. `parents` has the ids of the containers round it."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Integral):
        return int(value) if int(value).bit_length() <= _MAX_INTEGER_BITS else hex(int(value))
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(value)
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return str(value)
    if id(value) in parents or len(parents) == _MAX_DEPTH:
        return "..."
    parents = (*parents, id(value))
    if isinstance(value, Mapping):
        return {_key(key): _plain(item, parents) for key, item in value.items()}
    items = [_plain(item, parents) for item in value]
    return sorted(items, key=json.dumps) if isinstance(value, set | frozenset) else items


def _key(key: Any) -> str:
    plain = _plain(key, ())
    return plain if isinstance(plain, str) else json.dumps(plain)


def encode_line(fields: dict[str, Any]) -> bytes:
    """The line for these fields, with its line break.

    Over the limit, texts that scoring does not need are trimmed, the least useful first. Actions are never touched:
    if they alone are too long, the line is marked so that the reader takes it all the same.
    """
    line = json.dumps(fields)
    for name in ("reasoning", "unplayed_replies", "reflections", "error", "observations", "replies"):
        if len(line) < lines.MAX_LINE_LENGTH:
            break
        if name in fields:
            fields = {**fields, name: _trimmed(name, fields[name]), "trimmed": [*fields.get("trimmed", []), name]}
            line = json.dumps(fields)
    if len(line) >= lines.MAX_LINE_LENGTH:
        line = json.dumps({"format": fields["format"], "long": True, **fields})
    return f"{line}\n".encode()


def _trimmed(name: str, value: Any) -> Any:
    if name == "observations":  # a replay gives them again
        return None
    if name == "replies":  # a judge reads the last
        return _clipped(value[:-1]) + value[-1:]
    return _clipped(value)


def _clipped(value: Any) -> Any:
    if isinstance(value, list):
        return [_clipped(item) for item in value]
    if isinstance(value, dict):
        return {key: _clipped(item) for key, item in value.items()}
    return value[:_TRIMMED_LENGTH] if isinstance(value, str) else value
