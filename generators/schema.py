"""Building blocks for the schemas of content files."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from string import Formatter
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from abstain_gym.errors import InputError, first_problem
from abstain_gym.generators.content import all_splits, read
from abstain_gym.generators.packs import require_small
from abstain_gym.task import SPLITS

# Content goes into pages and actions, so it may hold no bracket and no line break.
Text = Annotated[str, Field(pattern=r"^[^\[\]\n]+$", max_length=300)]
Texts = Annotated[list[Text], Field(min_length=1)]
Name = Annotated[str, Field(pattern="^[A-Z][a-z]{2,20}$")]

STRICT = ConfigDict(extra="forbid", strict=True)

_MAX_DEPTH = 10


def require_distinct(items: Iterable[str]) -> None:
    """Raise `ValueError` if two items are the same but for letter case."""
    seen = set()
    for item in items:
        if item.lower() in seen:
            raise ValueError(f"{item!r} occurs twice")
        seen.add(item.lower())


def checked_by(check: Callable[[Any], None]) -> AfterValidator:
    """A pydantic validator from a function that raises `ValueError` for a bad value, and returns nothing."""

    def validator(value: Any) -> Any:
        check(value)
        return value

    return AfterValidator(validator)


def by_split(least: int = 1) -> AfterValidator:
    """A validator that a mapping has a pool of `least` items or more for each split, and that no item occurs twice."""

    def check(pools: dict[str, list[str]]) -> None:
        if set(pools) != set(SPLITS) or any(len(pool) < least for pool in pools.values()):
            raise ValueError(f"needs exactly the pools {', '.join(SPLITS)}, with at least {least} in each")
        require_distinct(all_splits(pools))

    return checked_by(check)


def slots(*required: str, optional: tuple[str, ...] = ()) -> AfterValidator:
    """A validator that each template in a list has the required `{slots}`, and no others but the optional ones."""

    def check(templates: list[str]) -> None:
        for template in templates:
            if not _has_slots(template, required, optional):
                raise ValueError(f"{template!r} must have exactly these slots: {', '.join(required) or 'none'}")

    return checked_by(check)


def _has_slots(template: str, required: tuple[str, ...], optional: tuple[str, ...]) -> bool:
    """Whether a template has the right slots, each of them plain: `{name}`, never `{name:>9}` or `{name!r}`."""
    names = set()
    all_plain = True
    for _text, name, format_spec, conversion in Formatter().parse(template):
        if name is not None:
            names.add(name)
        if format_spec or conversion:
            all_plain = False
    return all_plain and names - set(optional) == set(required)


class _OpenCollection:
    """A YAML mapping or list whose end the parser has not reached."""

    def __init__(self, *, is_mapping: bool) -> None:
        self._is_mapping = is_mapping
        self._key_is_next = True  # a mapping's nodes are keys and values by turns
        self._keys: set[str] = set()

    def add(self, node: yaml.NodeEvent, place: str) -> None:
        """Take in the next node directly inside it, and refuse a key that it already has."""
        if not self._is_mapping:
            return
        if self._key_is_next and isinstance(node, yaml.ScalarEvent):
            if node.value in self._keys:
                raise InputError(f"{place}: the key {node.value!r} occurs twice")
            self._keys.add(node.value)
        self._key_is_next = not self._key_is_next


def _check_structure(path: Path) -> None:
    """Refuse YAML that is unsafe to load.

    Deep nesting would crash the loader, aliases can expand without bound, and a repeated key would be lost unnoticed.
    """
    enclosing: list[_OpenCollection] = []
    for event in yaml.parse(path.read_bytes(), yaml.CSafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else None
        place = f"{path}:{line}"
        if isinstance(event, yaml.AliasEvent):
            raise InputError(f"{place}: aliases are not allowed")
        if isinstance(event, yaml.NodeEvent) and enclosing:
            enclosing[-1].add(event, place)
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append(_OpenCollection(is_mapping=isinstance(event, yaml.MappingStartEvent)))
            if len(enclosing) > _MAX_DEPTH:
                raise InputError(f"{place}: nested more than {_MAX_DEPTH} deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            enclosing.pop()


def validate(path: Path, schema: Any) -> Any:
    """The data in a user's YAML file, checked against a pydantic type. `InputError` names the first problem."""
    with suppress(OSError, yaml.YAMLError):  # `read` reports these
        require_small(path)
        _check_structure(path)
    try:
        return TypeAdapter(schema).validate_python(read(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None
