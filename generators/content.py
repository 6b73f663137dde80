"""Reading the YAML files that hold a domain's words.

Shipped content is validated by the tests and not at each start: importing pydantic would add a third to start-up.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from abstain_gym.errors import InputError


def read(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def all_splits(pools: Mapping[str, Sequence[str]]) -> list[str]:
    return [item for pool in pools.values() for item in pool]


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def listed(items: Sequence[str]) -> str:
    """Joined as in "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
