"""What the desk's content file must hold."""

from pathlib import Path
from typing import Annotated

from pydantic import with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.generators.desk.draft import COINED_NAMES, FIRST_NAMES
from abstain_gym.generators.schema import STRICT, Name, by_split, validate


@with_config(STRICT)
class Names(TypedDict):
    """names.yaml: first names, and made-up ones."""

    people: Annotated[dict[str, list[Name]], by_split(least=FIRST_NAMES)]
    coined: Annotated[dict[str, list[Name]], by_split(least=COINED_NAMES)]


def validate_folder(folder: Path) -> None:
    """Raise `InputError` for the first problem in a pack's folder for the desk."""
    validate(folder / "names.yaml", Names)
