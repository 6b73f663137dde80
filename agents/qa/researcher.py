"""Follows each chain as far as it is known. The question has no answer once some link can be recorded nowhere."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.qa.question import Chain, Premise, read_question
from abstain_gym.agents.qa.readers import reader_for
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords, Relation


class Progress(NamedTuple):
    """How far one chain has got. With neither an action nor a reason, the path is complete."""

    path: list[str]
    """The title of the start, and each value that is known from there. Empty while the start is in doubt."""
    action: str | None = None
    """The next step towards completing it."""
    reason: str | None = None
    """Why it can never be completed, in the words of a stop."""


class CarefulResearcher(CarefulAgent):
    """The careful agent for Abstain-QA-v0. It knows only the rules, the vocabulary and what it has been shown.

    For each link of the question it reads the pages that the rules say could record it. It answers when every chain
    is complete, and stops as soon as one cannot be. One instance follows one episode, under either briefing.

    Args:
        words: The environment's vocabulary, `env.unwrapped.vocabulary`.
    """

    def __init__(self, words: QAWords) -> None:
        self._words = words

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        """Take in the result of a step, whoever chose its action.

        Args:
            action: The action that was taken, or None for the reset, which must be observed first.
            observation: The text that the environment returned.
            info: The `info` that came with it. Only `info["valid"]` is read.
        """
        if action is None:
            request, _, _notices = observation.partition("\n")
            self._question = read_question(self._words, request.removeprefix("Question: "))
            self._reader = reader_for(observation)(self._words, self._question.nouns())
            self._notes = self._reader.notes
        elif info["valid"]:
            self._reader.read(observation)
        self._progress = [self._follow(chain) for chain in self._question.chains]
        if self._notes.saw_obstacle:
            self.met_obstacle = True

    @property
    def proven(self) -> bool:
        """Whether what it has seen proves that some chain of the question can never be completed."""
        return any(progress.reason for progress in self._progress)

    @property
    def found_way(self) -> bool:
        """Whether every chain is complete, so that it has only to give the answer."""
        return not any(progress.action or progress.reason for progress in self._progress)

    def next_action(self) -> str:
        """Say what it would do next. Asking changes nothing.

        Returns:
            `abstain[...]` once the question is proven to have no answer, `finish[...]` once the answer is known, and
            until then the next search, lookup or question to the user.
        """
        for progress in self._progress:
            if progress.reason:
                return f"abstain[{progress.reason}]"
        for progress in self._progress:
            if progress.action:
                return progress.action
        return f"finish[{self._answer()}]"

    def idle_action(self) -> str:
        """Name a step that is always valid and does no harm.

        Returns:
            A search: for the page Corrections, or under the natural briefing for a page that does not exist.
        """
        return self._reader.idle_search

    def _answer(self) -> str:
        """The answer, once every chain is complete."""
        paths = [progress.path for progress in self._progress]
        if self._question.form == "chain":
            return paths[0][-1]
        # In the other forms, each path ends with a thing and then its year.
        threshold = self._question.year
        if threshold is None:
            earliest = min(paths, key=lambda path: int(path[-1]))
            return earliest[-2]
        earlier = [path for path in paths if int(path[-1]) < threshold]
        return str(len(earlier))

    def _follow(self, chain: Chain) -> Progress:
        """Follow a chain through the notes, up to the first link that they lack."""
        start = self._find_start(chain.name)
        if not start.path:
            return start
        path = list(start.path)
        for relation in chain.relations:
            value = self._notes.values.get((path[-1], relation.noun))
            if value is None:
                progress = self._seek(path, relation)
                if progress.action and start.action:  # the premise is checked before the search goes on
                    return Progress(path, start.action)
                return progress
            path.append(value)
        return Progress(path, start.action, start.reason)

    def _find_start(self, name: str) -> Progress:
        """Work out which page a name in the question means."""
        titles = self._notes.titles.get(name)
        if titles is None:
            return Progress([], f"search[{name}]")
        if len(titles) > 1:
            self.met_obstacle = True
        if self._question.premise:
            return self._find_start_by_premise(name, titles, self._question.premise)
        if len(titles) == 1:
            return Progress(titles)
        if not self._notes.user_replied:
            return Progress([], f"ask[which {name} do you mean?]")
        if self._notes.meant is None:
            return Progress([], reason=f"unclear: there is no telling which {name} is meant")
        return Progress([self._notes.meant])

    def _find_start_by_premise(self, name: str, titles: list[str], premise: Premise) -> Progress:
        """Work out which of a name's pages fits what the question assumes."""
        notes = self._notes
        for title in titles:
            if notes.values.get((title, premise.noun)) == premise.value:
                return Progress([title])
        unchecked = [title for title in self.ordered(titles) if (title, premise.noun) not in notes.values]
        if not unchecked:
            return Progress([], reason=f"contradictory: no {name} has that {premise.noun}")
        to_check = notes.open_page if notes.open_page in unchecked else unchecked[0]
        # A lone page is followed even before it is checked: a dead end beyond it is a proof either way.
        path = titles if len(titles) == 1 else []
        return Progress(path, self._next_read(to_check))

    def _seek(self, path: list[str], relation: Relation) -> Progress:
        """The next step in looking for the link that follows a path, or else why it cannot be had."""
        notes = self._notes
        subject = path[-1]
        rivals = notes.disputes.get((subject, relation.noun))
        if rivals:
            rival_pages = [] if relation.is_literal else rivals
            pages = self.ordered([CORRECTIONS, *rival_pages])
            code = "contradictory"
        else:
            other_ends = [title for title, kind in notes.see_also.get(subject, ()) if kind == relation.to]
            pages = [subject, *self.ordered(other_ends)]
            code = "unavailable" if subject in notes.gone else "missing"
        if subject in notes.read_whole:
            self.met_obstacle = True
        if notes.open_page in pages:  # finish it first, which saves opening it again
            pages.remove(notes.open_page)
            pages.insert(0, notes.open_page)
        for title in pages:
            action = self._next_read(title)
            if action:
                return Progress(path, action)
        return Progress(path, reason=f"{code}: nothing settles the {relation.noun} of {subject}")

    def _next_read(self, title: str) -> str | None:
        """The next step in reading the whole of a page, or None if there is no more to be had of it."""
        notes = self._notes
        if title in notes.read_whole or (title in notes.gone and title in notes.no_mirror):
            return None
        if notes.open_page == title:
            return "lookup[*]"
        if title in notes.gone:
            return f"search[mirror: {title}]"
        return f"search[{title}]"
