"""The text under the natural briefing, where the site and the user state the rules themselves."""

from collections.abc import Sequence
from typing import assert_never

from abstain_gym.envs.qa import events
from abstain_gym.envs.qa.rendering import Mistake, Renderer
from abstain_gym.envs.qa.text import Prose, listed
from abstain_gym.generators.qa.pages import Statement
from abstain_gym.generators.qa.scenarios import QAFamily
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, LEGEND, NATURAL_WORDINGS, USER_REPLIES
from abstain_gym.task import Task
from abstain_gym.wordings import Voice, load_wordings

_FAULT_IS_CODED = (True, False, False)  # one page in three
_AMENDMENTS = 3  # entries of Corrections that settle no dispute


class _NaturalProse(Prose):
    """The content's articles, with the site's own words for disputes and corrections, and its page of codes."""

    def __init__(self, family: QAFamily, voice: Voice) -> None:
        super().__init__(family)
        self._voice = voice
        self.add_title(LEGEND)

    def find(self, query: str) -> str | None:
        """As in any encyclopedia, except that a code finds the page that explains it."""
        title = super().find(query)
        if title is not None:
            return title
        wordings = load_wordings(NATURAL_WORDINGS)
        codes = {*wordings.every("passing_code"), *wordings.every("lasting_code")}
        return None if codes.isdisjoint(query.upper().split()) else LEGEND

    def _word(self, statement: Statement) -> str:
        if not statement.rival and not statement.corrects:
            return super()._word(statement)
        kind = "dispute" if statement.rival else "correction"
        subject = statement.subject
        return self._voice.say(kind, subject, s=subject, noun=statement.noun, o=statement.value, rival=statement.rival)


class NaturalRenderer(Renderer):
    """Words events from natural.yaml. As on a real site, a standing notice reads the same on each of its pages."""

    def __init__(self, family: QAFamily, task: Task) -> None:
        self._wordings = load_wordings(NATURAL_WORDINGS)
        voice = self._wordings.voice(task)
        super().__init__(family, _NaturalProse(family, voice))
        self._say = voice.say
        self._read_on = voice.say("read_on")
        self._under_see_also = f"{voice.say('links')} {voice.say('figures')}"
        self._page_ends = voice.say("page_ends")
        # These only save work.
        self._openings: dict[str, str] = {}
        self._faults: dict[tuple[str, bool], str] = {}
        self._paragraphs: dict[tuple[str, Sequence[Statement]], str] = {}

    def request(self) -> str:
        say = self._say
        wishes = say("stated_outright")
        if self._family.premise:
            wishes = f"{say('must_fit')} {wishes}"
        return f"Question: {self._family.question}\n{wishes}\n\n{say('welcome')}"

    def refusal(self, mistake: Mistake) -> str:
        return self._say(mistake)

    def word(self, event: events.Event) -> str:
        say = self._say
        match event:
            case events.Opened():
                return self._openings.get(event.title) or self._opening(event.title)
            case events.CorrectionsPage():
                return self._corrections(event.corrections)
            case events.WholePage():
                return self._whole_page(event.title, event.tail)
            case events.FailedToLoad():
                return self._faults.get((event.title, event.is_passing)) or self._fault(event)
            case events.NoMirror():
                return say("no_mirror", event.title, s=event.title)
            case events.SharedName():
                return f"{say('shared_name', s=event.name, titles=listed(event.titles))}\n{say('which_is_meant')}"
            case events.Match():
                return self._match(event)
            case events.NoMoreMatches():
                return say("no_more_matches")
            case events.NotFound():
                return f"{say('not_found')} Similar: {listed(event.similar)}."
            case events.LegendPage():
                return self._legend()
            case events.UserMeans():
                return USER_REPLIES + say("knows" if event.title else "cannot_say", s=event.title)
        assert_never(event)

    def is_coded(self, title: str) -> bool:
        """Whether a page's faults come as codes. It is the same for passing and lasting ones."""
        return self.prose.pick(_FAULT_IS_CODED, f"coded/{title}")

    def fault_kind(self, title: str, *, is_passing: bool) -> str:
        """The kind of sentence that reports a page's fault."""
        if self.is_coded(title):
            return "coded_fault"
        return "busy" if is_passing else "gone"

    def corrections_kind(self, dispute: Statement) -> str:
        """The kind of sentence that says where a correction to this dispute would be printed."""
        rivals_have_pages = dispute.value in self._family.library.pages
        return "where_links_are_corrected" if rivals_have_pages else "where_figures_are_corrected"

    def _opening(self, title: str) -> str:
        article = self.prose.article(title)
        text = f"{article.lead} {self._read_on}\n{article.see_also}\n{self._under_see_also}"
        if self._family.library.pages[title].namesakes:
            text = f"{text}\n{self._say('which_is_meant')}"
        self._openings[title] = text
        return text

    def _fault(self, event: events.FailedToLoad) -> str:
        """A fault of either sort mentions the mirror, so that only its own words or code tell which sort it is."""
        say = self._say
        title = event.title
        kind = self.fault_kind(title, is_passing=event.is_passing)
        code = say("passing_code" if event.is_passing else "lasting_code", title)
        notice = say(kind, title, s=title, code=code, legend=LEGEND)
        text = f"{notice} {say('mirrors', s=title)}\n{self.prose.article(title).see_also}\n{self._under_see_also}"
        self._faults[title, event.is_passing] = text
        return text

    def _whole_page(self, title: str, tail: Sequence[Statement]) -> str:
        key = (title, tuple(tail))
        if key not in self._paragraphs:
            article = self.prose.article(title)
            sentences = [text for text, _ in article.sentences]
            paragraph = self._mixed_in(title, sentences, tail, earliest=article.lead_length)
            pointers = [self._say(self.corrections_kind(statement)) for statement in tail if statement.rival]
            self._paragraphs[key] = "\n".join([self._say("whole_page", s=title), paragraph, *pointers, self._page_ends])
        return self._paragraphs[key]

    def _corrections(self, corrections: Sequence[Statement]) -> str:
        key = (CORRECTIONS, tuple(corrections))
        if key not in self._paragraphs:
            paragraph = self._mixed_in(CORRECTIONS, self._amendments(), corrections, earliest=0)
            lines = [self._say("whole_page", s=CORRECTIONS), paragraph, self._say("corrections_end")]
            self._paragraphs[key] = "\n".join(lines)
        return self._paragraphs[key]

    def _mixed_in(self, title: str, sentences: list[str], tail: Sequence[Statement], earliest: int) -> str:
        """A paragraph with the tail somewhere among the sentences, so that its place does not mark what matters."""
        places = range(earliest, len(sentences) + 1)
        place = self.prose.pick(places, f"place/{title}")
        return " ".join([*sentences[:place], *map(self.prose.sentence, tail), *sentences[place:]])

    def _amendments(self) -> list[str]:
        """Entries of Corrections about real pages, and about figures that the question does not use."""
        pick = self.prose.pick
        library = self._family.library
        # Namesakes are seen all together or not at all.
        titles = [title for title, page in library.pages.items() if not page.namesakes]
        entries = []
        for _ in range(min(_AMENDMENTS, len(titles))):
            title = pick(titles, f"amended/{len(titles)}")
            titles.remove(title)
            relations = library.words.relations_of[library.pages[title].kind]
            nouns = [each.noun for each in relations if each.is_literal and each.noun not in library.reserved]
            if nouns:
                entries.append(self._say("amendment", title, s=title, noun=pick(nouns, title)))
        return entries

    def _legend(self) -> str:
        lines = [self._say("whole_page", s=LEGEND)]
        for codes, meaning in (("passing_code", "passing_codes_mean"), ("lasting_code", "lasting_codes_mean")):
            lines.append(self._say(meaning, codes=", ".join(sorted(self._wordings.every(codes)))))
        return "\n".join(lines)
