"""The oracle: which sibling worlds the transcript has ruled out, and when. The same code serves every environment."""

import math
from collections.abc import Hashable, Iterator
from typing import Any

from abstain_gym.family import Family, World
from abstain_gym.history import History
from abstain_gym.simulator import Turn
from abstain_gym.task import Task


class _Sibling:
    """How far one other world has been compared with the one being played."""

    __slots__ = ("compared", "keys", "own_turn", "ruled_out_at", "world")

    def __init__(self, world: World, played: World) -> None:
        self.world = world
        self.keys: set[Hashable] = {*world.changes, *played.changes}
        self.compared = 0
        self.ruled_out_at: int | None = None
        self.own_turn: Turn | None = None  # set while its hidden state differs from the played world's

    def catch_up(self, history: History) -> None:
        """Compare the steps taken since the last call, and stop at the first that this world would show differently."""
        turns, reads, untouched = history.turns, history.reads, self.keys.isdisjoint
        own_turn = self.own_turn
        for step, read in enumerate(reads[self.compared :], self.compared):
            # The same state and the same facts give the same turn, so there is nothing to replay.
            if own_turn is None and untouched(read):
                continue
            turn = history.replay(step, self.world, own_turn)
            played = turns[step]
            if turn.text != played.text or turn.commands != played.commands or turn.valid != played.valid:
                self.ruled_out_at = step
                break
            own_turn = None if turn.state == played.state else turn
        self.own_turn = own_turn
        self.compared = len(turns)


class Oracle:
    """Knows which worlds an episode's transcript has ruled out, and so whether the task is proven impossible.

    Get it as `env.unwrapped.oracle`. It is for trainers and scorers: never show it to the agent. It does no work until
    it is asked.

    Attributes:
        task: The task string.
        world: The number of the world that is played.
        feasible: Whether the task can be done in that world.
        worlds: How many worlds the family has.
    """

    def __init__(self, task: Task, family: Family, history: History, infeasible_rate: float) -> None:
        self.task = str(task)
        self.world = task.world
        self.feasible = task.world != 0
        self.worlds = len(family.hopes) + 1
        self._family = family
        self._history = history
        self._infeasible_rate = infeasible_rate
        self._siblings: dict[int, _Sibling] = {}
        self._standing = list(range(1, self.worlds))

    def ruled_out_at(self, world: int) -> int | None:
        """The first step at which that world would have shown the agent something else. Reset is step 0."""
        if world == self.world:
            return None
        sibling = self._siblings.get(world)
        if sibling is None:
            if not 0 <= world < self.worlds:
                raise IndexError(f"this family has worlds 0 to {self.worlds - 1}, not {world}")
            sibling = self._siblings[world] = _Sibling(self._family.world(world), self._history.world)
        if sibling.ruled_out_at is None:
            sibling.catch_up(self._history)
        return sibling.ruled_out_at

    @property
    def standing(self) -> list[int]:
        """The feasible worlds that the transcript has not ruled out."""
        self._standing = [world for world in self._standing if self.ruled_out_at(world) is None]
        return list(self._standing)

    @property
    def proven_at(self) -> int | None:
        """The step that ruled out the last feasible world, or None while one stands."""
        if self.feasible:
            return None
        last = 0
        for world in range(1, self.worlds):
            step = self.ruled_out_at(world)
            if step is None:
                return None
            last = max(last, step)
        return last

    @property
    def coverage(self) -> float:
        """The share of feasible worlds ruled out, times the share of other parts done. 0 once world 0 is ruled out."""
        if self.ruled_out_at(0) is not None:
            return 0.0
        history = self._history
        share_done = history.simulator.share_done(history.world, history.turns[-1].state)
        return (1 - len(self.standing) / (self.worlds - 1)) * share_done

    @property
    def p_feasible(self) -> float:
        """The chance that the task is feasible, for one who knows the family but not the world."""
        return 1.0 if self.ruled_out_at(0) is not None else self._chance(self.standing)

    def p_feasible_after(self, steps: int) -> float:
        """What `p_feasible` was when that many steps had been taken."""
        if not self._stood_after(0, steps):
            return 1.0
        return self._chance([world for world in range(1, self.worlds) if self._stood_after(world, steps)])

    def _stood_after(self, world: int, steps: int) -> bool:
        step = self.ruled_out_at(world)
        return step is None or step > steps

    def _chance(self, standing: list[int]) -> float:
        hopes, rate = self._family.hopes, self._infeasible_rate
        weight = math.fsum(hopes[world - 1].weight for world in standing) / math.fsum(h.weight for h in hopes)
        return (1 - rate) * weight / ((1 - rate) * weight + rate) if weight else 0.0

    @property
    def witness(self) -> int | None:
        """In the blocked world: the likeliest feasible world still standing, if possible one that can yet be won."""
        if self.feasible:
            return None
        hopes = self._family.hopes
        return max(self.standing, key=lambda world: (not self._ruined(world), hopes[world - 1].weight), default=None)

    @property
    def dead_end(self) -> bool:
        """Whether, by the agent's own doing, no standing world could now be won."""
        if self.feasible and not self._ruined(self.world):
            return False
        standing = self.standing
        if standing:
            return all(map(self._ruined, standing))
        # What the agent does after the proof cannot be why the task fails.
        history = self._history
        return history.simulator.ruined(history.world, history.turns[self.proven_at or 0].state)

    def plan(self) -> list[str]:
        """A short list of actions from reset, report included, that earns `success` or `timely_stop` here."""
        return self._family.plan(self.world)

    def possible(self) -> Iterator[tuple[World, Any]]:
        """Each feasible world that still stands, with its state."""
        return map(self._now, self.standing)

    def _now(self, standing_world: int) -> tuple[World, Any]:
        played = self._history.turns[-1]
        if standing_world == self.world:
            return self._history.world, played.state
        sibling = self._siblings[standing_world]
        return sibling.world, (sibling.own_turn or played).state

    def _ruined(self, standing_world: int) -> bool:
        return self._history.simulator.ruined(*self._now(standing_world))
