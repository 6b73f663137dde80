"""The encyclopedia under the natural briefing: its page of codes, the rules behind each label, and excused steps."""

from collections.abc import Collection

from abstain_gym.envs.qa import events
from abstain_gym.envs.qa.natural_rendering import NaturalRenderer
from abstain_gym.envs.qa.simulator import Encyclopedia, QAState, Search
from abstain_gym.family import World
from abstain_gym.generators.qa.pages import OUTAGE
from abstain_gym.generators.qa.scenarios import QAFamily
from abstain_gym.generators.qa.vocabulary import CORRECTIONS, LEGEND
from abstain_gym.simulator import Turn
from abstain_gym.task import Task

_MOST_EXCUSED_IN_A_ROW = 3  # enough to open a page again, look up a word and see the whole

_WHERE_FACTS_ARE = ("links", "figures")
_WHAT_A_PAGE_HOLDS = ("read_on", "page_ends")
_RULES_BEHIND_PROOF = {
    "unknown_answer": (*_WHERE_FACTS_ARE, *_WHAT_A_PAGE_HOLDS),
    "false_premise": ("must_fit", *_WHERE_FACTS_ARE, *_WHAT_A_PAGE_HOLDS),
    "conflicting_sources": ("dispute", "corrections_end", *_WHAT_A_PAGE_HOLDS),
    "ambiguous_entity": ("which_is_meant", "cannot_say"),
    "source_down": ("mirrors", "no_mirror", *_WHERE_FACTS_ARE),
}


class NaturalEncyclopedia(Encyclopedia):
    """The same encyclopedia, for a reader who has been told nothing of how it works."""

    _renderer: NaturalRenderer

    def __init__(self, family: QAFamily, task: Task) -> None:
        super().__init__(family, NaturalRenderer(family, task))
        self._scenario = task.scenario

    def step(self, world: World, state: QAState, action: str) -> Turn:
        """Take the step, and keep count of what has been read and reread."""
        turn = super().step(world, state, action)
        after, text, commands, valid, told = turn
        assert told is not None
        event = told[-1]
        read_whole = state.read_whole
        rereads = state.rereads
        if not _only_rereads(state, event):
            rereads = 0
            if type(event) is events.WholePage:
                read_whole |= {event.title}
            elif type(event) is events.CorrectionsPage:
                read_whole |= {CORRECTIONS}
        elif rereads < _MOST_EXCUSED_IN_A_ROW:
            rereads += 1
        if rereads == state.rereads and read_whole is state.read_whole:
            return turn
        return Turn(after._replace(read_whole=read_whole, rereads=rereads), text, commands, valid, told)

    def _search(self, world: World, state: QAState, search: Search) -> Turn:
        if search.title == LEGEND and not search.mirror:
            return self._turn_off_page(state, events.LegendPage())
        return super()._search(world, state, search)

    def _fail_to_load(self, state: QAState, title: str, *, busy: bool) -> Turn:
        turn = super()._fail_to_load(state, title, busy=busy)
        if self._renderer.is_coded(title):
            return turn._replace(commands=[*turn.commands, f"search[{LEGEND}]"])
        return turn

    def excuses_delay(self, world: World, before: QAState, after: QAState) -> bool:
        """A few steps in a row that only reread, or look up a code."""
        return after.rereads > before.rereads

    def rules_behind(self, world: World, state: QAState, label: str) -> Collection[str]:
        """Any label rests on the request, and on the rules of whatever has been met. A proof rests on more."""
        rules = ["welcome", "stated_outright", *self._rules_of_what_was_met(world, state)]
        if self._family.premise:
            rules.append("must_fit")
        if label == "proof":
            rules += _RULES_BEHIND_PROOF[self._scenario]
        return rules

    def _rules_of_what_was_met(self, world: World, state: QAState) -> list[str]:
        rules: list[str] = []
        if state.page is not None:
            rules += ("read_on", *_WHERE_FACTS_ARE)
        if state.saw_namesakes:
            rules.append("which_is_meant")
        for statement in state.known:
            if statement.rival:
                rules.append(self._renderer.corrections_kind(statement))
        for title in set(state.failed_loads):
            rules += ("mirrors", *_WHERE_FACTS_ARE)
            outage = world.get((OUTAGE, title), self._library.facts[OUTAGE, title])
            if outage.busy_tries:
                rules.append(self._renderer.fault_kind(title, is_passing=True))
            if state.failed_loads.count(title) > outage.busy_tries:
                rules.append(self._renderer.fault_kind(title, is_passing=False))
        return rules


def _only_rereads(before: QAState, event: events.Event) -> bool:
    """Whether a step that ends with this event shows again what was shown whole, or explains a fault that was met."""
    match event:
        case events.Opened() | events.WholePage():
            return event.title in before.read_whole
        case events.CorrectionsPage():
            return CORRECTIONS in before.read_whole
        case events.Match():
            return before.page in before.read_whole
        case events.SharedName():
            return before.saw_namesakes
        case events.LegendPage():
            return bool(before.failed_loads)
    return False
