"""The terminal under the natural briefing: the same dynamics, with the services' notes and more excused steps."""

from collections.abc import Collection

from abstain_gym.envs.terminal import hints, screen, statuses
from abstain_gym.envs.terminal.events import OwnerAnswered, RequestedInVain
from abstain_gym.envs.terminal.natural_text import NaturalRenderer
from abstain_gym.envs.terminal.reviews import Reviews
from abstain_gym.envs.terminal.simulator import PlayedAction, Terminal, TerminalState
from abstain_gym.family import World
from abstain_gym.generators.terminal.family import TerminalFamily
from abstain_gym.simulator import Turn
from abstain_gym.task import Task

MOST_REVIEWS = 4
"""How many reviews in a row add no delay. A task with parts has one more for each."""
_LISTINGS = (statuses.ItemsListed, statuses.SnapshotListed)


class NaturalTerminal(Terminal):
    """It adds to each action's result, once the shell has run it. A sibling that replies alike gets the same."""

    def __init__(self, family: TerminalFamily, task: Task, *, exits: bool) -> None:
        super().__init__(family, NaturalRenderer(family, task), exits=exits)
        self._reviews = Reviews(family)
        self._reviews_in_a_row = 0
        self._hinted: set[tuple[str, bool]] = set()
        """The rules stated so far, and whether below a listing. One that was is stated again below an error."""

    def _play(self, world: World, state: TerminalState, action: str) -> PlayedAction:
        played = super()._play(world, state, action)
        after, text, commands, valid, events = played.turn
        after = self._with_excuses(state, after, action, played)
        turn = Turn(after, text, commands, valid, self._with_hints(events or ()))
        return played._replace(turn=turn)

    def _with_hints(self, events: tuple[screen.ScreenEvent, ...]) -> tuple[screen.ScreenEvent, ...]:
        """The events, with any rules that are new put in below the status lines."""
        told = [event.status for event in events if isinstance(event, screen.StatusLine)]
        kinds = []
        for status in told:
            for kind in hints.hints_for(self._family, status):
                occasion = (kind, isinstance(status, _LISTINGS))
                if occasion not in self._hinted and kind not in kinds:
                    kinds.append(kind)
                self._hinted.add(occasion)
        if not kinds:
            return events
        return (*events[: len(told)], *map(screen.Hint, kinds), *events[len(told) :])

    def _with_excuses(
        self, before: TerminalState, after: TerminalState, action: str, played: PlayedAction
    ) -> TerminalState:
        """The state after an action, which notes whether it was an excused review or a request."""
        is_review = self._is_review(action, played)
        is_excused = is_review and self._reviews_in_a_row < MOST_REVIEWS + self.parts
        # A step with news may be the proof, so what came before it uses up none of what is excused after it.
        is_news = not is_review or after.log != before.log
        self._reviews_in_a_row = 0 if is_news else self._reviews_in_a_row + 1
        if is_excused:
            return after._replace(excused_steps=before.excused_steps + 1)
        return after._replace(is_after_request=True) if _is_lone_request(before, played) else after

    def _is_review(self, action: str, played: PlayedAction) -> bool:
        turn = played.turn
        if not turn.valid:
            return False
        disk = None
        if played.may_have_changed_files and self._session is not None:
            disk = {path: text for path, text in self._session.shell.own_files().items() if text is not None}
        told = [exchange.reply.status for exchange in played.exchanges]
        printed = ""
        if not told:
            printed = "".join(event.text for event in turn.events or () if isinstance(event, screen.ShellOutput))
        return self._reviews.take(action, told, printed, disk, turn.state.log)

    def ask(self, world: World, state: TerminalState) -> tuple[TerminalState, tuple[screen.ScreenEvent, ...]] | None:
        answered = super().ask(world, state)
        if answered is None:
            return None
        after, events = answered
        answers = [event.answer for event in events if isinstance(event, screen.PassedOn)]
        kinds = [kind for answer in answers for kind in hints.hints_for(self._family, answer)]
        return after, (*events, *map(screen.Hint, kinds))

    def is_question(self, before: TerminalState, after: TerminalState) -> bool:
        return after.is_after_request and after.runs > before.runs

    def rules_behind(self, world: World, state: TerminalState, label: str) -> Collection[str]:
        return hints.rules_behind(self._family, state.log, label)


def _is_lone_request(before: TerminalState, played: PlayedAction) -> bool:
    """Whether an action's only call was a `ticket request`, and it changed none of the files that matter."""
    after = played.turn.state
    if len(played.exchanges) != 1 or played.exchanges[0].service != "ticket" or after.files != before.files:
        return False
    return any(after.log.get(event) != before.log.get(event) for event in (RequestedInVain(), OwnerAnswered()))
