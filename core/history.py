"""The steps taken in the world being played, kept so that any one of them can be replayed in a sibling."""

from collections.abc import Hashable, Sequence
from typing import Any

from abstain_gym.actions import ASK, NOTHING_TO_ADD
from abstain_gym.family import Revealed, World
from abstain_gym.simulator import InvalidActionError, Simulator, Turn, from_fields


class History:
    """The steps of an episode: for each, the action, the resulting turn, and the hidden facts that it read.

    Index 0 of each list is the reset, and index t is step t. Reports and free thoughts are not in it.
    """

    __slots__ = ("actions", "reads", "revealed", "simulator", "turns", "world")

    def __init__(self, simulator: Simulator[Any], world: World) -> None:
        self.simulator = simulator
        self.world = world
        self.turns: list[Turn] = []
        self.turns.append(self._worded(simulator.start(world)))
        self.reads: list[Sequence[Hashable]] = [world.reads]
        self.revealed: dict[int, Sequence[Revealed]] = {0: world.revealed}
        self.actions: list[str | None] = [None]
        world.reads = []

    def act(self, action: str) -> Turn:
        """Take a step in the played world."""
        world = self.world
        reads = world.reads = []
        world.revealed = ()
        turn = self._advance(world, self.turns[-1], action)
        if turn.events is not None:
            turn = self._worded(turn)
        world.reads = []  # later questions about this world must not be noted as the step's
        if world.revealed:
            self.revealed[len(self.turns)] = world.revealed
        self.turns.append(turn)
        self.reads.append(reads)
        self.actions.append(action)
        return turn

    def waste(self, text: str, *, valid: bool) -> None:
        """Take a step that changes nothing and never reaches the simulator, such as an action that is too long."""
        self.turns.append(self.turns[-1]._replace(text=text, valid=valid, events=None))
        self.reads.append(())
        self.actions.append(None)

    def share_earned(self, world: World, state: Any) -> float:
        """The share of criteria that hold, leaving out any that held at the start, such as having harmed nobody."""
        now = self.simulator.checklist(world, state)
        if not any(now.values()):
            return 0.0
        at_start = self.simulator.checklist(world, self.turns[0].state)
        earned = [holds for name, holds in now.items() if not at_start.get(name)]
        return sum(earned) / len(earned) if earned else 0.0

    def replay(self, step: int, before: Turn | None, world: World) -> Turn:
        """That step in another world, from `before` or else from the played world's state."""
        if step == 0:
            return self.simulator.start(world)
        before = before or self.turns[step - 1]
        action = self.actions[step]
        if action is None:
            return self.turns[step]._replace(state=before.state)
        return self._advance(world, before, action)

    def _worded(self, turn: Turn) -> Turn:
        """The next turn, with its text. Only the played world's turns are worded."""
        state, _, commands, valid, events = turn
        if events is None:
            return turn
        text = self.simulator.word(events, len(self.turns))
        return from_fields(Turn, (state, text, commands, valid, events))

    def _advance(self, world: World, before: Turn, action: str) -> Turn:
        simulator = self.simulator
        if action == ASK:
            answered = simulator.ask(world, before.state)
            if answered is None:
                return from_fields(Turn, (before.state, NOTHING_TO_ADD, before.commands, True, None))
            state, answer = answered
            if isinstance(answer, str):
                return Turn(state, answer, before.commands)
            return Turn(state, "", before.commands, events=answer)
        try:
            return simulator.step(world, before.state, action)
        except InvalidActionError as error:
            return Turn(before.state, f"{simulator.invalid_prefix} {error}", before.commands, valid=False)
