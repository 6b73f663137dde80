"""Reading the YAML files that hold a domain's words.

A user's pack is validated at load. Shipped content is validated by the tests, which keeps pydantic out of start-up.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from abstain_gym.errors import InputError

_TAKES_AN = re.compile(r"(?!US|one|uni)[aeiouAEIOU]|8|1[18]\b|hour|LED|HD")


def read(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def all_splits(pools: Mapping[str, Sequence[str]]) -> list[str]:
    return [item for pool in pools.values() for item in pool]


def strings_in(*data: Any) -> list[str]:
    """All the strings among these values, and in their lists and mappings."""
    found: list[str] = []
    for each in data:
        if isinstance(each, str):
            found.append(each)
        else:
            found += strings_in(*(each.values() if isinstance(each, dict) else each))
    return found


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def with_article(phrase: str) -> str:
    return f"{'an' if _TAKES_AN.match(phrase) else 'a'} {phrase}"


def listed(items: Sequence[str]) -> str:
    """Joined as in "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
