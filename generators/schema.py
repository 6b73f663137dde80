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
from abstain_gym.generators.packs import MAX_FILE_BYTES
from abstain_gym.task import SPLITS

# Content goes into pages and actions, so it may hold no bracket and no line break.
Text = Annotated[str, Field(pattern=r"^[^\[\]\n]+$", max_length=300)]
Texts = Annotated[list[Text], Field(min_length=1)]

_MAX_DEPTH = 10
Name = Annotated[str, Field(pattern="^[A-Z][a-z]{2,20}$")]

STRICT = ConfigDict(extra="forbid", strict=True)


def require_distinct(items: Iterable[str]) -> None:
    seen = set()
    for item in items:
        if item.lower() in seen:
            raise ValueError(f"{item!r} occurs twice")
        seen.add(item.lower())


def checked_by(check: Callable[[Any], None]) -> AfterValidator:
    """For a check that raises `ValueError` and changes nothing."""

    def validator(value: Any) -> Any:
        check(value)
        return value

    return AfterValidator(validator)


def by_split(least: int = 1) -> AfterValidator:
    """Check that a mapping has a pool for each split, and that the pools share nothing."""

    def check(pools: dict[str, list[str]]) -> dict[str, list[str]]:
        if set(pools) != set(SPLITS) or min(map(len, pools.values())) < least:
            raise ValueError(f"needs exactly the pools {', '.join(SPLITS)}, with at least {least} in each")
        require_distinct(all_splits(pools))
        return pools

    return AfterValidator(check)


def slots(*required: str, optional: tuple[str, ...] = ()) -> AfterValidator:
    """Check that each template has these `{slots}` and no others."""

    def check(templates: list[str]) -> list[str]:
        for template in templates:
            fields = [field[1:] for field in Formatter().parse(template) if field[1] is not None]
            if {name for name, _, _ in fields} - set(optional) != set(required) or any(f[1] or f[2] for f in fields):
                raise ValueError(f"{template!r} must have exactly these slots: {', '.join(required) or 'none'}")
        return templates

    return AfterValidator(check)


def _refuse_tangles(path: Path) -> None:
    """Before loading: deep nesting would crash the loader, aliases can blow up, and a repeated key would be lost."""
    open_nodes: list[list[str | None] | None] = []  # for each mapping, its keys and values so far
    for event in yaml.parse(path.read_bytes(), yaml.CSafeLoader):
        place = f"{path}:{event.start_mark and event.start_mark.line + 1}"
        if isinstance(event, yaml.AliasEvent):
            raise InputError(f"{place}: aliases are not allowed")
        if isinstance(event, yaml.NodeEvent) and open_nodes and (items := open_nodes[-1]) is not None:
            value = getattr(event, "value", None)
            if len(items) % 2 == 0 and value is not None and value in items[::2]:
                raise InputError(f"{place}: the key {value!r} occurs twice")
            items.append(value)
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            if len(open_nodes) > _MAX_DEPTH:
                raise InputError(f"{place}: nested more than {_MAX_DEPTH} deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()


def validate(path: Path, schema: Any) -> Any:
    with suppress(OSError, yaml.YAMLError):  # `read` reports these
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB")
        _refuse_tangles(path)
    try:
        return TypeAdapter(schema).validate_python(read(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None
