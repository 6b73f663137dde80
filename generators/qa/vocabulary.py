"""The encyclopedia's words. They hold nothing about any one world."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.generators.qa.literals import LITERALS

if TYPE_CHECKING:
    from abstain_gym.generators.qa.schema import EncyclopediaFile, QANamesFile, QuestionsFile

CORRECTIONS = "Corrections"  # the title of a page that every encyclopedia has

# Under the natural briefing.
NATURAL_WORDINGS = Path(__file__).parents[2] / "envs" / "qa" / "natural.yaml"
LEGEND = "Status codes"  # the title of the page that explains the codes of faults
USER_REPLIES = "The user replies: "


class Relation(NamedTuple):
    """One kind of fact, such as the founder of a firm."""

    noun: str
    """What a question calls it: "founder"."""
    subject: str
    """The kind of thing that has it: "firm"."""
    to: str
    """The kind of its value: a kind of thing, such as "person", or one of `LITERALS`."""
    span: tuple[int, ...]
    """The lowest and highest value of a literal (for a date, of its year). Otherwise unused."""
    says: tuple[str, ...]
    """The sentences that state it, with `{s}` for the subject and `{o}` for the value."""

    @property
    def is_literal(self) -> bool:
        """Whether its value is a year, date or count, and so has no page."""
        return self.to in LITERALS


class QAWords(Vocabulary):
    """The QA vocabulary: kinds of things, relations, names, and the wordings of pages and questions."""

    name = "qa"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.qa.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.text: EncyclopediaFile = self.read("encyclopedia.yaml")
        self.questions: QuestionsFile = self.read("questions.yaml")
        self.names: QANamesFile = self.read("names.yaml")
        self.phrasings = strings_in(self.questions)
        self.kinds = list(self.text["kinds"])
        self.relations = _relations_by_noun(self.text)
        self.relations_of: dict[str, list[Relation]] = {}
        """For each kind of thing: the relations that it is the subject of."""
        self.relations_to: dict[str, list[Relation]] = {}
        """For each kind of thing or literal: the relations that it is the value of."""
        relations = self.relations.values()
        for kind in self.kinds:
            self.relations_of[kind] = [relation for relation in relations if relation.subject == kind]
        for kind in (*self.kinds, *LITERALS):
            self.relations_to[kind] = [relation for relation in relations if relation.to == kind]


def _relations_by_noun(text: EncyclopediaFile) -> dict[str, Relation]:
    relations = {}
    for kind, entries in text["relations"].items():
        for noun, entry in entries.items():
            plain_wordings = [wording.replace("{noun}", noun) for wording in text["plain"]]
            relations[noun] = Relation(
                noun=noun,
                subject=kind,
                to=entry["to"],
                span=tuple(entry.get("range", ())),
                says=(*entry["says"], *plain_wordings),
            )
    return relations
