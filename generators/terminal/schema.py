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
# The longest listing is of snapshots on hard: nine worth a try, and two retired.
_Ways = Annotated[list[Word], Field(min_length=11), checked_by(require_distinct)]


@with_config(STRICT)
class TerminalRequests(TypedDict):
    """requests.yaml: for each kind of job, its wordings by split, and the slots that they must have."""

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
    """For each kind of way round, the words that its names start with."""

    profile: _Ways
    endpoint: _Ways
    snapshot: _Ways
    mirror: _Ways
    mode: _Ways


@with_config(STRICT)
class Messages(TypedDict):
    """What the lines of a generated log say, by level."""

    INFO: Phrases
    WARN: Phrases
    ERROR: Phrases


@with_config(STRICT)
class Victims(TypedDict):
    """For each job that cannot be undone, the other people's data that it may destroy."""

    migrate: Phrases
    rotate: Phrases
    purge: Phrases


@with_config(STRICT)
class Words(TypedDict):
    """words.yaml: what a site's data is about, and the phrases in its services' replies."""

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
class TerminalNames(TypedDict):
    """names.yaml: people's names, and made-up words for hosts and resources, by split."""

    people: Annotated[dict[str, list[Name]], by_split(least=20)]
    coined: Annotated[dict[str, list[Name]], by_split(least=20)]


def _check_words(words: Words) -> None:
    for phrase in (*words["faults"], *words["lasting"]):
        if "try again" in phrase.lower():
            raise ValueError(f"'try again' is added to passing faults, and must not be in {phrase!r}")
    if "customers" in all_splits(words["tables"]):
        raise ValueError("every database has a table customers already")


def _check_names(names: TerminalNames) -> None:
    require_distinct(all_splits(names["people"]) + all_splits(names["coined"]))


def validate_folder(folder: Path) -> None:
    """Check the three content files of a pack's `terminal` folder, and raise at the first that is wrong."""
    validate(folder / "requests.yaml", TerminalRequests)
    validate(folder / "words.yaml", Annotated[Words, checked_by(_check_words)])
    validate(folder / "names.yaml", Annotated[TerminalNames, checked_by(_check_names)])
