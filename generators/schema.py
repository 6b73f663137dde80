"""Building blocks for the schemas of content files."""

from collections.abc import Iterable
from pathlib import Path
from string import Formatter
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from abstain_gym.errors import InputError, first_problem
from abstain_gym.generators.content import all_splits, read
from abstain_gym.task import SPLITS

# Content goes into pages and actions, so it may hold no bracket and no line break.
Text = Annotated[str, Field(pattern=r"^[^\[\]\n]+$", max_length=300)]
Texts = Annotated[list[Text], Field(min_length=1)]

STRICT = ConfigDict(extra="forbid", strict=True)


def require_distinct(items: Iterable[str]) -> None:
    seen = set()
    for item in items:
        if item.lower() in seen:
            raise ValueError(f"{item!r} occurs twice")
        seen.add(item.lower())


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


def validate(path: Path, schema: Any) -> Any:
    try:
        return TypeAdapter(schema).validate_python(read(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None
