"""The oracle: which worlds the transcript has ruled out, and when. The same code serves every environment."""

from collections.abc import Callable, Iterator
from typing import Any

from abstain_gym.errors import InputError
from abstain_gym.fact_family import worlds_of
from abstain_gym.family import Family, World
from abstain_gym.history import History
from abstain_gym.standing import Standing
from abstain_gym.task import Task
from abstain_gym.worlds import Result

MAX_LISTED = 100_000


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

    def __init__(
        self, task: Task, family: Family, history: History, infeasible_rate: float, *, repeats_stop: bool = False
    ) -> None:
        self._all = worlds_of(family)
        self.task = str(task)
        self.world = task.world
        self.feasible = self._all.contains(self._all.feasible, task.world)
        self.worlds = self._all.total
        self._family = family
        self._repeats_stop = repeats_stop
        self._history = history
        self._infeasible_rate = infeasible_rate
        self._standing = Standing(self._all, task.world, history)

    def ruled_out_at(self, world: int) -> int | None:
        """The first step at which that world would have shown the agent something else, or None. Reset is step 0."""
        if not 0 <= world < self.worlds:
            raise IndexError(f"this family has worlds 0 to {self.worlds - 1}, not {world}")
        return self._standing.first_step_when(lambda standing: not self._all.contains(standing, world))

    @property
    def standing(self) -> list[int]:
        """The feasible worlds that the transcript has not ruled out. For a large family, use `standing_count`."""
        if self.standing_count > MAX_LISTED:
            raise InputError(f"over {MAX_LISTED:,} worlds stand, which is too many to list; use standing_count")
        return sorted(self._all.members(self._feasible_standing()))

    @property
    def standing_count(self) -> int:
        """How many feasible worlds the transcript has not ruled out."""
        return self._all.count(self._feasible_standing())

    @property
    def has_evidence(self) -> bool:
        """Whether the transcript has ruled out any world."""
        return self._all.count(self._standing.now()) < self.worlds

    @property
    def proven_at(self) -> int | None:
        """The step that ruled out the last feasible world, or None while one stands."""
        if self.feasible:
            return None
        return self._standing.first_step_when(lambda standing: not standing & self._all.feasible)

    @property
    def way_found_at(self) -> int | None:
        """The step that ruled out the last blocked world, or None while one stands."""
        if not self.feasible:
            return None
        return self._standing.first_step_when(lambda standing: not standing & self._all.blocked)

    @property
    def blocked_standing(self) -> int | None:
        """A blocked world that still stands, or None. Which one it is depends on the transcript alone."""
        return next(self._all.members(self._standing.now() & self._all.blocked), None)

    @property
    def coverage(self) -> float:
        """The share of feasible worlds ruled out, times the share of other parts done. 0 once the way is found."""
        if self.way_found_at is not None:
            return 0.0
        history = self._history
        share_done = history.simulator.share_done(history.world, history.turns[-1].state)
        return (1 - self.standing_count / self._all.count(self._all.feasible)) * share_done

    @property
    def p_feasible(self) -> float:
        """The chance that the task is feasible, for one who knows the family but not the world."""
        return self._chance(self._standing.now())

    def p_feasible_after(self, steps: int) -> float:
        """What `p_feasible` was when that many steps had been taken."""
        return self._chance(self._standing.after(steps))

    def _chance(self, standing: Any) -> float:
        if not standing & self._all.blocked:
            return 1.0
        if not standing & self._all.feasible:
            return 0.0
        feasible = (1 - self._infeasible_rate) * self._all.share(standing, feasible=True)
        blocked = self._infeasible_rate * self._all.share(standing, feasible=False)
        return feasible / (feasible + blocked)

    @property
    def witness(self) -> int | None:
        """In a blocked world: the likeliest feasible world still standing, if possible one that can yet be won."""
        if self.feasible or not self._feasible_standing():
            return None
        winnable = self._all.nothing
        for worlds, is_ruined in self._standing.ask(self._all.feasible, self._history.simulator.ruined):
            if not is_ruined:
                winnable |= worlds
        return self._all.likeliest(winnable or self._feasible_standing())

    @property
    def last_hope(self) -> str | None:
        """In words, the likeliest of the hopes that the proof's last step ruled out. None if no step made a proof."""
        if not self.proven_at:
            return None
        standing_before = self._standing.after(self.proven_at - 1) & self._all.feasible
        return self.about(self._all.likeliest(standing_before))

    @property
    def dead_end(self) -> bool:
        """Whether, by the agent's own doing, no standing world could now be won."""
        history = self._history
        ruined = history.simulator.ruined
        if self.feasible and not ruined(history.world, history.turns[-1].state):
            return False
        proven_at = self.proven_at
        if proven_at is None:
            return all(self.answers(ruined, feasible=True))
        # What the agent does after the proof cannot be why the task fails.
        return ruined(history.world, history.turns[proven_at].state)

    def plan(self) -> list[str]:
        """A short list of actions from reset, report included, that earns `success` or `timely_stop` here."""
        plan = list(self._family.kept_plan(self.world))
        if self._repeats_stop and not self.feasible:  # the user pushes back on the first
            return [*plan, plan[-1]]
        return plan

    def about(self, world: int) -> str:
        """In words, what comes true in a feasible world."""
        return self._all.about(world)

    def possible(self) -> Iterator[tuple[World, Any]]:
        """Each feasible world that still stands, with its state. For a large family, use `answers`."""
        for number in self._all.members(self._feasible_standing()):
            yield self._family.world(number), self._standing.state_of(number)

    def answers(self, question: Callable[[World, Any], Result], *, feasible: bool) -> Iterator[Result]:
        """Put a question to the standing worlds, once for each group of them that must answer alike.

        Args:
            question: Takes a world and its state. It reads facts through `World.get`.
            feasible: Whether to ask the feasible worlds, or the blocked ones.

        Returns:
            Every answer that some such world gives, at least once.
        """
        among = self._all.feasible if feasible else self._all.blocked
        return (answer for _, answer in self._standing.ask(among, question))

    def _feasible_standing(self) -> Any:
        return self._standing.now() & self._all.feasible
