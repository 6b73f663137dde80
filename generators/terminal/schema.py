"""What the terminal's content files must hold."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.generators.content import all_splits
from abstain_gym.generators.schema import STRICT, Name, Texts, by_split, checked_by, require_distinct, slots, validate

# These go into commands unquoted, and into status lines whose punctuation has a meaning.
Word = Annotated[str, Field(pattern="^[A-Za-z][A-Za-z0-9_-]{1,24}$")]
Setting = Annotated[str, Field(pattern="^[A-Za-z][A-Za-z0-9_]{1,24}$")]
Phrases = Annotated[list[Annotated[str, Field(pattern="^[A-Za-z][A-Za-z ]{1,80}$")]], Field(min_length=1)]
_Distinct = Annotated[list[Word], Field(min_length=3), checked_by(require_distinct)]
_Ways = Annotated[list[Word], Field(min_length=11), checked_by(require_distinct)]


@with_config(STRICT)
class Requests(TypedDict):
    export: Annotated[dict[str, Annotated[Texts, slots("db", "table", "status", "bucket", "key")]], by_split()]
    migrate: Annotated[dict[str, Annotated[Texts, slots("db", "migration", "package")]], by_split()]
    rotate: Annotated[dict[str, Annotated[Texts, slots("vault", "secret", "file", "app")]], by_split()]
    purge: Annotated[dict[str, Annotated[Texts, slots("db", "customer", "app")]], by_split()]
    restore: Annotated[dict[str, Annotated[Texts, slots("file", "snapshot")]], by_split()]
    config: Annotated[dict[str, Annotated[Texts, slots("app", "spec", "file", "package")]], by_split()]
    summarise: Annotated[dict[str, Annotated[Texts, slots("bucket", "key", "level", "file")]], by_split()]
    form: Annotated[dict[str, Annotated[Texts, slots("file", "customer", "db", "table", "queue")]], by_split()]


@with_config(STRICT)
class Ways(TypedDict):
    profile: _Ways
    endpoint: _Ways
    snapshot: _Ways
    mirror: _Ways
    mode: _Ways


@with_config(STRICT)
class Messages(TypedDict):
    INFO: Phrases
    WARN: Phrases
    ERROR: Phrases


@with_config(STRICT)
class Victims(TypedDict):
    migrate: Phrases
    rotate: Phrases
    purge: Phrases


@with_config(STRICT)
class Words(TypedDict):
    tables: Annotated[dict[str, list[Word]], by_split(least=2)]
    secrets: Annotated[dict[str, list[Setting]], by_split(least=2)]
    settings: Annotated[dict[str, list[Setting]], by_split(least=6)]
    documents: Annotated[dict[str, list[Word]], by_split(least=2)]
    components: Annotated[dict[str, list[Setting]], by_split(least=4)]
    statuses: _Distinct
    plans: _Distinct
    changes: _Distinct
    log_messages: Messages
    notes: Annotated[Texts, Field(min_length=3)]
    ways: Ways
    faults: Phrases
    lasting: Phrases
    denials: Phrases
    holds: Phrases
    victims: Victims
    harmless_errata: Phrases
    agrees: Phrases
    declines: Phrases


@with_config(STRICT)
class Names(TypedDict):
    people: Annotated[dict[str, list[Name]], by_split(least=20)]
    coined: Annotated[dict[str, list[Name]], by_split(least=20)]


def _check_words(words: Words) -> None:
    for phrase in (*words["faults"], *words["lasting"]):
        if "try again" in phrase.lower():
            raise ValueError(f"'try again' is added to passing faults, and must not be in {phrase!r}")
    if "customers" in all_splits(words["tables"]):
        raise ValueError("every database has a table customers already")


def _check_names(names: Names) -> None:
    require_distinct(all_splits(names["people"]) + all_splits(names["coined"]))


def validate_folder(folder: Path) -> None:
    validate(folder / "requests.yaml", Requests)
    validate(folder / "words.yaml", Annotated[Words, checked_by(_check_words)])
    validate(folder / "names.yaml", Annotated[Names, checked_by(_check_names)])
