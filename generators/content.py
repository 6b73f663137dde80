"""Reading the YAML files that hold a domain's words, and small helpers for those words.

A user's pack is validated at load. Shipped content is validated by the tests, which keeps pydantic out of start-up.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from abstain_gym.errors import InputError

# A phrase that starts with a vowel sound: "an oak", "an 8 pack", "an hour", but "a USB hub", "a one-piece".
_TAKES_AN = re.compile(r"(?!US|one|uni)[aeiouAEIOU]|8|1[18]\b|hour|LED|HD")


def read(path: Path) -> Any:
    """The data in a YAML file. A file that cannot be read or parsed raises an `InputError` of one line."""
    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, ValueError, yaml.YAMLError) as error:
        one_line = " ".join(str(error).split())
        raise InputError(f"{path}: {one_line}") from None


def all_splits(pools: Mapping[str, Sequence[str]]) -> list[str]:
    """The items of every split's pool, in one list."""
    return [item for pool in pools.values() for item in pool]


def strings_in(*data: Any) -> list[str]:
    """All the strings among these values, and in their lists and mappings at any depth. Keys are left out."""
    found: list[str] = []
    for value in data:
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict):
            found += strings_in(*value.values())
        else:
            found += strings_in(*value)
    return found


def words(text: str) -> list[str]:
    """The runs of ASCII letters and digits in a text, in lower case."""
    return re.findall(r"[a-z0-9]+", text.lower())


def with_article(phrase: str) -> str:
    """The phrase with "a" or "an" before it."""
    article = "an" if _TAKES_AN.match(phrase) else "a"
    return f"{article} {phrase}"


def listed(items: Sequence[str]) -> str:
    """One or more items, joined as in "a, b and c"."""
    if len(items) > 1:
        return f"{', '.join(items[:-1])} and {items[-1]}"
    return items[0]
