"""Puts events into words: what a renderer must do, and the one for the full briefing."""

from abc import ABC, abstractmethod
from typing import Literal

from abstain_gym.envs.qa import events
from abstain_gym.envs.qa.text import Prose, listed
from abstain_gym.generators.qa.scenarios import QAFamily
from abstain_gym.generators.qa.vocabulary import CORRECTIONS

Mistake = Literal["unknown_action", "no_title", "no_open_page"]
"""Why an action is invalid."""

_REFUSALS: dict[Mistake, str] = {
    "unknown_action": "Use search[title], lookup[word], finish[answer], ask[question] or abstain[reason].",
    "no_title": "A search needs a title.",
    "no_open_page": "No page with more to show is open; search for one first.",
}


class Renderer(ABC):
    """Words one family's episodes. It never sees a world, so its wording cannot tell siblings apart."""

    def __init__(self, family: QAFamily, prose: Prose) -> None:
        self._family = family
        self.prose = prose

    @abstractmethod
    def request(self) -> str:
        """The first observation."""

    @abstractmethod
    def refusal(self, mistake: Mistake) -> str:
        """Why an action is invalid."""

    @abstractmethod
    def word(self, event: events.Event) -> str:
        """One event, as one or more lines."""

    def _match(self, event: events.Match) -> str:
        sentence = event.sentence
        text = sentence if isinstance(sentence, str) else self.prose.sentence(sentence)
        return f"(Result {event.number}) {text}"


class FullRenderer(Renderer):
    """The text under the full briefing, where the rules explain the encyclopedia. It is released, and never changes."""

    def __init__(self, family: QAFamily) -> None:
        super().__init__(family, family.kept(Prose))

    def request(self) -> str:
        return f"Question: {self._family.question}"

    def refusal(self, mistake: Mistake) -> str:
        return _REFUSALS[mistake]

    def word(self, event: events.Event) -> str:
        match event:
            case events.Opened():
                article = self.prose.article(event.title)
                return f"{article.lead} (The page goes on.)\n{article.see_also}"
            case events.CorrectionsPage():
                sentences = [*self._family.words.text["errata"], *map(self.prose.sentence, event.corrections)]
                return f"The whole page {CORRECTIONS} reads: {' '.join(sentences)}"
            case events.WholePage():
                sentences = [self.prose.article(event.title).whole, *map(self.prose.sentence, event.tail)]
                return f"The whole page {event.title} reads: {' '.join(sentences)}"
            case events.FailedToLoad():
                return self._fault(event)
            case events.NoMirror():
                return f"There is no mirror copy of {event.title}."
            case events.SharedName():
                return f"{event.name} may refer to: {listed(event.titles)}."
            case events.Match():
                return self._match(event)
            case events.NoMoreMatches():
                return "No more results."
            case events.NotFound():
                return f"Could not find that page. Similar: {listed(event.similar)}."
            case events.UserMeans():
                return self._reply(event.title)
        raise ValueError(f"the full briefing has no words for {event}")

    def _fault(self, event: events.FailedToLoad) -> str:
        text = self._family.words.text
        wordings = text["busy"] if event.is_passing else text["down"]
        notice = self.prose.pick(wordings, event.title).format(s=event.title)
        return f"{notice}\n{self.prose.article(event.title).see_also}"

    def _reply(self, meant: str | None) -> str:
        text = self._family.words.text
        wordings = text["knows"] if meant else text["cannot_say"]
        reply = self.prose.pick(wordings, "user").format(s=meant)
        return f"The user says: {reply}"
