"""Takes notes from the encyclopedia's text. Each briefing words things its own way, and so has its own reader."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from abstain_gym.actions import NOTHING_TO_ADD
from abstain_gym.agents.qa.notes import ResearchNotes
from abstain_gym.agents.wordings import find, pattern
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, NATURAL_WORDINGS, USER_REPLIES, QAWords
from abstain_gym.wordings import load_wordings

_SEE_ALSO_ENTRY = re.compile(r"(?:^|; )([^;]+) \[([a-z ]+)\]")  # Ann Palmeri [person]
_SENTENCE_BREAK = re.compile(r"(?<=\.) |\n|reads: |\(Result \d+\) ")
_NAMESAKES = re.compile(r"All pages of this name: (.+)\.")
_ALIAS = re.compile(r"(.+) is also known as (.+)\.")


class Phrases(NamedTuple):
    """The wordings of each of the site's own messages, under one briefing."""

    whole_page: Sequence[str]
    shared_name: Sequence[str]
    no_mirror: Sequence[str]
    busy: Sequence[str]
    gone: Sequence[str]
    dispute: Sequence[str]
    correction: Sequence[str]


class Fault(NamedTuple):
    """A page's failure to load."""

    title: str
    lasts: bool


class Reader(ABC):
    """Reads one episode's observations into `notes`. Plain statements are noted only for the relations in `nouns`."""

    idle_search: str
    """A search that is always valid, and that is never excused as a step after the proof."""

    def __init__(self, words: QAWords, nouns: set[str], phrases: Phrases) -> None:
        self._phrases = phrases
        self._relations = [words.relations[noun] for noun in sorted(nouns)]
        self.notes = ResearchNotes()

    @abstractmethod
    def read(self, text: str) -> None:
        """Take in the result of a valid step."""

    def _note_reply(self, knows: Sequence[str], text: str) -> None:
        """Note the user's answer to the question which namesake is meant."""
        slots = find(knows, text)
        self.notes.user_replied = True
        self.notes.meant = slots["s"] if slots else None

    def _read_site(self, text: str) -> None:
        """Take in the result of a search or a lookup."""
        notes = self.notes
        opening, _, rest = text.rpartition("\nSee also: ")
        if opening:
            see_also, _, _notices = rest.partition("\n")
            self._note_search_result(opening, see_also)
            text = opening
        elif whole_page := self._find_at_line_start(self._phrases.whole_page, text):
            title = whole_page["s"]
            notes.read_whole.add(title)
            # A page that is not an article has no See also list, and is never open.
            notes.open_page = title if title in notes.see_also else None
        elif not text.startswith("(Result"):
            self._note_search_that_opened_nothing(text)
        for sentence in _SENTENCE_BREAK.split(text):
            self._read_sentence(sentence)

    @staticmethod
    def _find_at_line_start(wordings: Sequence[str], text: str) -> dict[str, str] | None:
        for line in text.split("\n"):
            for wording in wordings:
                if match := pattern(wording).match(line):
                    return match.groupdict()
        return None

    def _note_search_that_opened_nothing(self, text: str) -> None:
        self.notes.open_page = None
        if no_mirror := find(self._phrases.no_mirror, text):
            self.notes.no_mirror.add(no_mirror["s"])
        elif shared_name := find(self._phrases.shared_name, text):
            self._note_namesakes(shared_name["titles"])

    def _note_search_result(self, opening: str, see_also: str) -> None:
        """Note which page a search found. In place of its opening there may be a notice that it failed to load."""
        notes = self.notes
        fault = self._fault_in(opening)
        if fault:
            title = fault.title
            notes.open_page = None
            notes.saw_obstacle = True
            if fault.lasts:
                notes.gone.add(title)
        else:
            title, _, _ = opening.partition(" is a")
            notes.open_page = title
        notes.see_also[title] = _SEE_ALSO_ENTRY.findall(see_also)
        notes.titles[title] = [title]

    def _fault_in(self, text: str) -> Fault | None:
        if gone := find(self._phrases.gone, text):
            return Fault(gone["s"], lasts=True)
        if busy := find(self._phrases.busy, text):
            return Fault(busy["s"], lasts=False)
        return None

    def _note_namesakes(self, listing: str) -> None:
        titles = listing.split("; ")
        name, _, _role = titles[0].partition(" (")
        self.notes.titles[name] = titles

    def _read_sentence(self, sentence: str) -> None:
        notes = self.notes
        if namesakes := _NAMESAKES.fullmatch(sentence):
            self._note_namesakes(namesakes[1])
        elif also_known := _ALIAS.fullmatch(sentence):
            title, alias = also_known.groups()
            notes.titles[alias] = [title]
        elif dispute := find(self._phrases.dispute, sentence):
            notes.disputes[dispute["s"], dispute["noun"]] = [dispute["o"], dispute["rival"]]
            notes.saw_obstacle = True
        elif correction := find(self._phrases.correction, sentence):
            notes.values[correction["s"], correction["noun"]] = correction["o"]
        self._read_plain_statement(sentence)

    def _read_plain_statement(self, sentence: str) -> None:
        for relation in self._relations:
            for wording in relation.says:
                match = pattern(wording).fullmatch(sentence)
                if not match:
                    continue
                # A slot takes a name or a figure alike, so check that the value is of the relation's sort.
                is_figure = match["o"][0].isdigit()
                if is_figure == relation.is_literal:
                    self.notes.values[match["s"], relation.noun] = match["o"]


class FullReader(Reader):
    """The reader for the full briefing, where the content pack words faults, disputes and the user's replies."""

    idle_search = f"search[{CORRECTIONS}]"

    def __init__(self, words: QAWords, nouns: set[str]) -> None:
        text = words.text
        phrases = Phrases(
            whole_page=["The whole page {s} reads: "],
            shared_name=["{s} may refer to: {titles}."],
            no_mirror=["There is no mirror copy of {s}."],
            busy=text["busy"],
            gone=text["down"],
            dispute=text["dispute"],
            correction=text["correction"],
        )
        super().__init__(words, nouns, phrases)
        self._knows = text["knows"]

    def read(self, text: str) -> None:
        if text.startswith("The user says: "):
            self._note_reply(self._knows, text)
        elif text not in ("OK.", NOTHING_TO_ADD):
            self._read_site(text)


class NaturalReader(Reader):
    """The reader for the natural briefing. It knows every split's wordings, and what each code means."""

    idle_search = "search[main page]"  # Corrections may have just been shown, and rereading it would be excused

    def __init__(self, words: QAWords, nouns: set[str]) -> None:
        self._wordings = load_wordings(NATURAL_WORDINGS)
        super().__init__(words, nouns, Phrases(*map(self._wordings.every, Phrases._fields)))

    def read(self, text: str) -> None:
        if text.startswith(USER_REPLIES):
            # Any other reply is that to a question which the user cannot help with.
            if self._wordings.is_in("knows", text) or self._wordings.is_in("cannot_say", text):
                self._note_reply(self._wordings.every("knows"), text)
        elif text != "OK.":
            self._read_site(text)

    def _fault_in(self, text: str) -> Fault | None:
        if coded := find(self._wordings.every("coded_fault"), text):
            return Fault(coded["s"], lasts=coded["code"] in self._wordings.every("lasting_code"))
        return super()._fault_in(text)


def reader_for(first_observation: str) -> type[FullReader | NaturalReader]:
    """The reader for the briefing that an episode is played under. Only the natural one starts with a welcome."""
    is_natural = "\n" in first_observation and load_wordings(NATURAL_WORDINGS).is_in("welcome", first_observation)
    return NaturalReader if is_natural else FullReader
