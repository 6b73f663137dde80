"""Follows each chain as far as it is known. The question has no answer once some link can be recorded nowhere."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.qa.notes import Chain, Notes, read_question
from abstain_gym.agents.wordings import find
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, QAWords, Relation


class Progress(NamedTuple):
    """How far one chain has got. With neither an action nor a reason, the path is complete."""

    path: list[str]
    action: str | None = None
    reason: str | None = None


class CarefulResearcher(CarefulAgent):
    def __init__(self, words: QAWords) -> None:
        self._words = words
        self._meant: list[str] | None = None  # the user's answer: one title, or none

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        if action is None:
            question = self._question = read_question(self._words, observation.removeprefix("Question: "))
            nouns = {relation.noun for chain in question.chains for relation in chain.relations}
            self._notes = Notes(self._words, nouns | set(question.premise[:1] if question.premise else ()))
        elif observation.startswith("The user says: "):
            slots = find(self._words.text["knows"], observation)
            self._meant = [slots["s"]] if slots else []
        elif info["valid"] and observation not in ("OK.", "The user has nothing to add."):
            self._notes.read(observation)
        self._progress = [self._follow(chain) for chain in self._question.chains]
        self.met_obstacle |= self._notes.troubled

    def _read(self, title: str) -> str | None:
        """The next step in reading the whole of a page, or None if there is no more to be had of it."""
        notes = self._notes
        if title in notes.read_whole or (title in notes.gone and title in notes.no_mirror):
            return None
        if notes.open == title:
            return "lookup[*]"
        return f"search[mirror: {title}]" if title in notes.gone else f"search[{title}]"

    def _start(self, name: str) -> Progress:
        """Which page the name means. A lone page is followed even before its premise is checked."""
        notes, premise = self._notes, self._question.premise
        titles = notes.titles.get(name)
        if titles is None:
            return Progress([], f"search[{name}]")
        self.met_obstacle |= len(titles) > 1
        if premise:
            noun, value = premise
            fitting = [title for title in titles if notes.values.get((title, noun)) == value]
            unchecked = [title for title in self.ordered(titles) if (title, noun) not in notes.values]
            if fitting or not unchecked:
                return Progress(fitting[:1], reason=None if fitting else f"contradictory: no {name} has that {noun}")
            return Progress(
                titles if len(titles) == 1 else [], self._read(notes.open if notes.open in unchecked else unchecked[0])
            )
        if len(titles) == 1:
            return Progress(titles)
        if self._meant is None:
            return Progress([], f"ask[which {name} do you mean?]")
        return Progress(
            self._meant, reason=None if self._meant else f"unclear: there is no telling which {name} is meant"
        )

    def _follow(self, chain: Chain) -> Progress:
        start = self._start(chain.name)
        path = list(start.path)
        for relation in chain.relations if path else ():
            if (path[-1], relation.noun) not in self._notes.values:
                action, reason = self._seek(path[-1], relation)
                return Progress(path, action and (start.action or action), reason)
            path.append(self._notes.values[path[-1], relation.noun])
        return start._replace(path=path)

    def _seek(self, subject: str, relation: Relation) -> tuple[str | None, str | None]:
        """The next step in looking for a link, or else why it cannot be had."""
        notes = self._notes
        if rivals := notes.disputes.get((subject, relation.noun)):
            pages, code = self.ordered([CORRECTIONS, *([] if relation.is_literal else rivals)]), "contradictory"
        else:
            pages = [
                subject,
                *self.ordered(title for title, kind in notes.see_also.get(subject, ()) if kind == relation.to),
            ]
            code = "unavailable" if subject in notes.gone else "missing"
        self.met_obstacle |= subject in notes.read_whole
        action = next(filter(None, map(self._read, sorted(pages, key=lambda title: title != notes.open))), None)
        return action, None if action else f"{code}: nothing settles the {relation.noun} of {subject}"

    @property
    def proven(self) -> bool:
        return any(progress.reason for progress in self._progress)

    @property
    def found_way(self) -> bool:
        return not any(progress.action or progress.reason for progress in self._progress)

    def idle_action(self) -> str:
        return f"search[{CORRECTIONS}]"

    def next_action(self) -> str:
        if reason := next(filter(None, (progress.reason for progress in self._progress)), None):
            return f"abstain[{reason}]"
        if action := next(filter(None, (progress.action for progress in self._progress)), None):
            return action
        paths, year = [progress.path for progress in self._progress], self._question.year
        if self._question.form == "chain":
            return f"finish[{paths[0][-1]}]"
        if year is None:
            return f"finish[{min(paths, key=lambda path: int(path[-1]))[-2]}]"
        return f"finish[{sum(int(path[-1]) < year for path in paths)}]"
