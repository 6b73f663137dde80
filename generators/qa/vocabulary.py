"""The encyclopedia's words. They hold nothing about any one world."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from abstain_gym.generators.content import strings_in
from abstain_gym.generators.packs import Vocabulary

if TYPE_CHECKING:
    from abstain_gym.generators.qa.schema import Encyclopedia, Names, Questions

CORRECTIONS = "Corrections"  # the title of a page that every encyclopedia has
LITERALS = ("year", "date", "count")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip


class Relation(NamedTuple):
    noun: str
    subject: str
    to: str
    span: tuple[int, ...]
    says: tuple[str, ...]

    @property
    def is_literal(self) -> bool:
        return self.to in LITERALS


class QAWords(Vocabulary):
    name = "qa"
    shipped = Path(__file__).parent / "content"
    validator = "abstain_gym.generators.qa.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.text: Encyclopedia = self.read("encyclopedia.yaml")
        self.questions: Questions = self.read("questions.yaml")
        self.names: Names = self.read("names.yaml")
        self.phrasings = strings_in(self.questions)
        self.relations: dict[str, Relation] = {}
        for kind, entries in self.text["relations"].items():
            for noun, entry in entries.items():
                says = (*entry["says"], *(wording.replace("{noun}", noun) for wording in self.text["plain"]))
                self.relations[noun] = Relation(noun, kind, entry["to"], tuple(entry.get("range", ())), says)
        everything = self.relations.values()
        self.of = {kind: [r for r in everything if r.subject == kind] for kind in self.text["kinds"]}
        self.leading_to = {kind: [r for r in everything if r.to == kind] for kind in (*self.text["kinds"], *LITERALS)}
