"""Follows an episode step by step, and keeps the worlds that would have shown the agent the very same."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from abstain_gym.errors import ContractError
from abstain_gym.family import World
from abstain_gym.history import History
from abstain_gym.simulator import Turn
from abstain_gym.worlds import Result, Worlds

MAX_HIDDEN_STATES = 4096


class _Apart(NamedTuple):
    """Standing worlds whose hidden state is not the played world's, as after an appliance that only seemed to work."""

    turn: Turn
    worlds: Any


class _Milestone(NamedTuple):
    """The worlds that stood after a step at which any were replayed."""

    step: int
    worlds: Any


class Standing:
    """The worlds that an episode's transcript has not ruled out. It catches up with the history when it is asked."""

    def __init__(self, worlds: Worlds[Any], played: int, history: History) -> None:
        self._worlds = worlds
        self._played = played
        self._history = history
        self._compared = 0
        self._alongside = worlds.everything
        """The standing worlds whose state is the played world's."""
        self._apart: list[_Apart] = []
        self._milestones = [_Milestone(-1, worlds.everything)]

    def now(self) -> Any:
        self._catch_up()
        return self._milestones[-1].worlds

    def after(self, steps: int) -> Any:
        """The worlds that stood when that many steps had been taken."""
        self._catch_up()
        earlier = (each.worlds for each in reversed(self._milestones) if each.step <= steps)
        return next(earlier, self._worlds.everything)

    def first_step_when(self, is_reached: Callable[[Any], bool]) -> int | None:
        """The first step after which the standing worlds pass a test that smaller sets would pass too, or None."""
        if not is_reached(self.now()):
            return None
        return next(max(each.step, 0) for each in self._milestones if is_reached(each.worlds))

    def ask(self, among: Any, question: Callable[[World, Any], Result]) -> Iterator[tuple[Any, Result]]:
        """Put a question about a world and its state to the standing ones of a set. Yields as `Worlds.cases` does."""
        self._catch_up()
        for turn, worlds in [_Apart(self._history.turns[-1], self._alongside), *self._apart]:
            yield from self._worlds.cases(worlds & among, partial(_with_state, question, turn.state))

    def state_of(self, number: int) -> Any:
        """The state that a standing world is in."""
        self._catch_up()
        for turn, worlds in self._apart:
            if self._worlds.contains(worlds, number):
                return turn.state
        return self._history.turns[-1].state

    def _catch_up(self) -> None:
        reads = self._history.reads
        if self._compared == len(reads):
            return
        varying = self._worlds.varying_keys()
        for step in range(self._compared, len(reads)):
            # The same state and the same facts give the same turn, so most steps need no replay.
            if self._apart or not varying.isdisjoint(reads[step]):
                suspects = self._alongside & self._worlds.differing(self._played, reads[step])
                if suspects or self._apart:
                    self._replay(step, suspects)
            self._compared = step + 1

    def _replay(self, step: int, suspects: Any) -> None:
        """Take that step again in the suspects and in the worlds that are apart, and drop those that show otherwise."""
        history = self._history
        played = history.turns[step]
        possible = self._worlds.everything
        for revealed in history.revealed.get(step, ()):
            possible &= self._worlds.having(*revealed)
        alongside = self._alongside & ~suspects
        apart: list[_Apart] = []
        for before, worlds in [(None, suspects), *self._apart]:
            for alike, turn in self._worlds.cases(worlds & possible, partial(history.replay, step, before)):
                if not turn.shows_the_same_as(played):
                    continue
                if turn.state == played.state:
                    alongside |= alike
                else:
                    _set_apart(apart, turn, alike)
        self._alongside = alongside
        self._apart = apart
        standing = alongside
        for each in apart:
            standing |= each.worlds
        self._milestones.append(_Milestone(step, standing))


def _with_state(question: Callable[[World, Any], Result], state: Any, world: World) -> Result:
    return question(world, state)


def _set_apart(apart: list[_Apart], turn: Turn, worlds: Any) -> None:
    """Add worlds to those that are in the same state, so that they are replayed together."""
    for place, each in enumerate(apart):
        if each.turn.state == turn.state:
            apart[place] = _Apart(turn, each.worlds | worlds)
            return
    if len(apart) >= MAX_HIDDEN_STATES:
        raise ContractError(
            f"over {MAX_HIDDEN_STATES:,} hidden states fit the transcript; keep what the agent did in the state, "
            "and read a fact only when its effect is shown"
        )
    apart.append(_Apart(turn, worlds))
