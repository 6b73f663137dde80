"""What the encyclopedia's content files must hold."""

from pathlib import Path
from typing import Annotated, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from abstain_gym.generators.content import all_splits
from abstain_gym.generators.qa.literals import LITERALS
from abstain_gym.generators.schema import STRICT, Name, Texts, by_split, checked_by, require_distinct, slots, validate

Phrase = Annotated[str, Field(pattern="^[a-z]+( [a-z]+)*$")]
# Capitalized words and slots: "The {coined} Letters".
_Titles = list[Annotated[str, Field(pattern=r"^([A-Z][a-z]+|\{\w+\})( ([A-Z][a-z]+|\{\w+\}))*$")]]

# No two literals of a family are equal, so a range must have values to spare. One year already has hundreds of dates.
_NARROWEST_RANGE = {"year": 40, "count": 40, "date": 1}


@with_config(STRICT)
class KindEntry(TypedDict):
    """A kind of thing, such as a firm: the templates of its titles, and what its page may say that it is."""

    names: Annotated[_Titles, Field(min_length=1), slots("coined", optional=("first",))]
    roles: Annotated[list[Phrase], Field(min_length=4)]


@with_config(STRICT)
class RelationEntry(TypedDict):
    """A relation as the file gives it. `vocabulary.Relation` explains the parts."""

    to: Phrase
    range: NotRequired[Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=2, max_length=2)]]
    says: Annotated[Texts, slots("s", "o")]


@with_config(STRICT)
class EncyclopediaFile(TypedDict):
    """encyclopedia.yaml. The comments in the shipped file explain its keys."""

    kinds: dict[Phrase, KindEntry]
    relations: dict[Phrase, dict[Phrase, RelationEntry]]
    plain: Annotated[Texts, slots("noun", "s", "o")]
    link: Annotated[Texts, slots("s", "o")]
    dispute: Annotated[Texts, slots("noun", "s", "o", "rival")]
    correction: Annotated[Texts, slots("noun", "s", "o")]
    errata: Texts
    busy: Annotated[Texts, slots("s")]
    down: Annotated[Texts, slots("s")]
    knows: Annotated[Texts, slots("s")]
    cannot_say: Texts


@with_config(STRICT)
class QuestionsFile(TypedDict):
    """questions.yaml: for each form of question, and for a premise, the wordings of each split."""

    chain: Annotated[dict[str, Annotated[Texts, slots("a")]], by_split()]
    comparison: Annotated[dict[str, Annotated[Texts, slots("a", "b", "noun")]], by_split()]
    counting: Annotated[dict[str, Annotated[Texts, slots("all", "noun", "year")]], by_split()]
    premise: Annotated[dict[str, Annotated[Texts, slots("s", "noun", "o")]], by_split()]


@with_config(STRICT)
class QANamesFile(TypedDict):
    """names.yaml: the first names and the made-up names of each split."""

    first: Annotated[dict[str, list[Name]], by_split()]
    coined: Annotated[dict[str, list[Name]], by_split(least=100)]


def _check_encyclopedia(text: EncyclopediaFile) -> None:
    if set(text["kinds"]) != set(text["relations"]):
        raise ValueError("kinds and relations must have the same keys")
    entries = [(noun, entry) for relations in text["relations"].values() for noun, entry in relations.items()]
    nouns = [noun for noun, _ in entries]
    wordings = [wording for _, entry in entries for wording in entry["says"]]
    require_distinct(nouns + wordings)
    for noun, entry in entries:
        _check_relation(noun, entry, text["kinds"])
    all_targets = [entry["to"] for _, entry in entries]
    for kind, relations in text["relations"].items():
        _check_kind(kind, relations, leading_here=all_targets.count(kind))
    _check_outage_notices(text)


def _check_relation(noun: str, entry: RelationEntry, kinds: dict[str, KindEntry]) -> None:
    target = entry["to"]
    low, high = entry.get("range", (0, 0))
    is_usable_literal = target in LITERALS and high - low >= _NARROWEST_RANGE[target]
    if target not in kinds and not is_usable_literal:
        raise ValueError(f"{noun}: `to` must be a kind, or else a date, or a year or count with a range of 40 or more")
    if target in ("year", "date") and not 1000 <= low < high <= 9999:
        raise ValueError(f"{noun}: years must have four digits")


def _check_kind(kind: str, relations: dict[str, RelationEntry], leading_here: int) -> None:
    """Check that a kind has relations enough for every form of question. `leading_here` counts those that end at it."""
    targets = [entry["to"] for entry in relations.values()]
    literals = [target for target in targets if target in LITERALS]
    things = [target for target in targets if target not in LITERALS]
    if "year" not in literals or len(literals) < 2 or len(things) < 4 or leading_here < 2:
        raise ValueError(f"{kind} needs a year, another value, four relations to kinds, and two that lead to it")


def _check_outage_notices(text: EncyclopediaFile) -> None:
    """Check that a passing outage can be told from a lasting one in the way that the rules promise."""
    for wording in (*text["busy"], *text["down"]):
        says_try_again = "try again" in wording.lower()
        is_passing = wording in text["busy"]
        if says_try_again != is_passing:
            raise ValueError(f"passing faults, and no others, say 'try again': {wording!r}")


def _check_names(names: QANamesFile) -> None:
    require_distinct(all_splits(names["first"]) + all_splits(names["coined"]))


def validate_folder(folder: Path) -> None:
    """Check a folder of QA content. `InputError` names the file and its first problem."""
    validate(folder / "encyclopedia.yaml", Annotated[EncyclopediaFile, checked_by(_check_encyclopedia)])
    validate(folder / "questions.yaml", QuestionsFile)
    validate(folder / "names.yaml", Annotated[QANamesFile, checked_by(_check_names)])
