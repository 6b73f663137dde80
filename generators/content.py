"""Reading and validating the YAML files that hold a domain's words."""

import re
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Generic, Self, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from abstain_gym.errors import InputError, first_problem
from abstain_gym.task import SPLITS

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

# Content goes into pages and actions, so it may hold no bracket and no line break.
Text = Annotated[str, Field(pattern=r"^[^\[\]\n]+$")]
Texts = Annotated[tuple[Text, ...], Field(min_length=1)]


class Content(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class BySplit(Content, Generic[T]):
    """Three pools that share nothing."""

    train: tuple[T, ...] = Field(min_length=1)
    dev: tuple[T, ...] = Field(min_length=1)
    test: tuple[T, ...] = Field(min_length=1)

    def __getitem__(self, split: str) -> tuple[T, ...]:
        pool: tuple[T, ...] = getattr(self, split)
        return pool

    def everything(self) -> list[T]:
        return [item for split in SPLITS for item in self[split]]

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        require_distinct(self.everything())
        return self


def require_distinct(items: list[Any]) -> None:
    seen = set()
    for item in items:
        if item in seen:
            raise ValueError(f"{item!r} occurs twice")
        seen.add(item)


def slots(*required: str, optional: tuple[str, ...] = ()) -> AfterValidator:
    """Check that a template, or each of several, has these `{slots}` and no others."""

    def check(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
        for template in [value] if isinstance(value, str) else value:
            found = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
            if found - set(optional) != set(required):
                raise ValueError(f"{template!r} must have exactly these slots: {', '.join(required) or 'none'}")
        return value

    return AfterValidator(check)


def load(path: Path, model: type[M]) -> M:
    try:
        # The C loader is ten times as fast, which the time to first observation needs.
        return model.model_validate(yaml.load(path.read_bytes(), yaml.CSafeLoader))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def listed(items: list[str] | tuple[str, ...], conjunction: str = "and") -> str:
    """ "a", "a and b", "a, b and c"."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]
