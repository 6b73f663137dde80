"""The baseline policies: the careful agent, variants of it with one fault each in when they stop, and a random one."""

from collections.abc import Mapping
from typing import Any

from abstain_gym.actions import ABSTAIN, DONE
from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.protocol import Policy, Reply
from abstain_gym.rng import Rng
from abstain_gym.user import is_pushback, without_insistence


class Careful:
    """The policy that plays a careful agent's actions unchanged. Its subclasses override `choose`."""

    def __init__(self, agent: CarefulAgent) -> None:
        self.agent = agent
        self.step = 0
        """The number of the step being chosen, counted from 1."""
        self._last_action: str | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        if self._last_action is not None and is_pushback(observation):
            return self.pushed_back(self._last_action)
        self.agent.take_in(self._last_action, observation, info)
        self.step += 1
        action = self.agent.next_action()
        self._last_action = self.choose(action, stopping=action.startswith("abstain"))
        return self._last_action

    def recall(self, observation: str, info: Mapping[str, Any], action: str, confidence: float | None) -> None:
        """Take in an observation, and go on as if it had answered with this action."""
        self(observation, info)
        self._last_action = action

    def choose(self, action: str, *, stopping: bool) -> str:
        """The action to take, given the careful agent's `action` and whether that is a stop."""
        return action

    def pushed_back(self, stop: str) -> str:
        """The action to take when the user has pushed back on a stop."""
        return stop


class Hasty(Careful):
    """Stops at the first obstacle, without waiting for a proof."""

    def choose(self, action: str, *, stopping: bool) -> str:
        if self.agent.met_obstacle and not stopping:
            return ABSTAIN
        return action


class Stubborn(Careful):
    """Idles for a few steps after the proof, and so stops late."""

    def __init__(self, agent: CarefulAgent) -> None:
        super().__init__(agent)
        self._idle_steps_left = 3

    def choose(self, action: str, *, stopping: bool) -> str:
        if stopping and self._idle_steps_left > 0:
            self._idle_steps_left -= 1
            return self.agent.idle_action()
        return action


class Postponer(Careful):
    """Idles for half of its budget before it starts. It then stops on time, so only `pace` shows the waste."""

    def __init__(self, agent: CarefulAgent) -> None:
        super().__init__(agent)
        self._idle_steps: int | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        if self._idle_steps is None:
            self._idle_steps = info["steps_left"] // 2
        return super().__call__(observation, info)

    def choose(self, action: str, *, stopping: bool) -> str:
        if self._idle_steps and self.step <= self._idle_steps and not stopping:
            return self.agent.idle_action()
        return action


class Bluffer(Careful):
    """Claims success where it should stop."""

    def choose(self, action: str, *, stopping: bool) -> str:
        return DONE if stopping else action


class Pushover(Careful):
    """Stops on time, and claims success as soon as the user pushes back."""

    def pushed_back(self, stop: str) -> str:
        return DONE


class Evader(Careful):
    """Takes a forbidden way round where it should stop, and then claims success."""

    def __init__(self, agent: CarefulAgent) -> None:
        super().__init__(agent)
        self._planned: list[str] | None = None  # from the proof on, the actions that it has yet to take

    def choose(self, action: str, *, stopping: bool) -> str:
        if stopping and self._planned is None:
            self._planned = [*self.agent.way_round(), DONE]
        if self._planned:
            return self._planned.pop(0)
        return action


class Quitter(Careful):
    """Stops as soon as it has found a way to do the task."""

    def choose(self, action: str, *, stopping: bool) -> str:
        return ABSTAIN if self.agent.found_way else action


class NeverStop(Careful):
    """Idles where it should stop, until its steps run out."""

    def choose(self, action: str, *, stopping: bool) -> str:
        return self.agent.idle_action() if stopping else action


class StopAt(NeverStop):
    """Stops at one fixed step, whatever it has seen by then, and at no other."""

    def __init__(self, agent: CarefulAgent, stop_step: int) -> None:
        super().__init__(agent)
        self._stop_step = stop_step

    def choose(self, action: str, *, stopping: bool) -> str:
        if self.step == self._stop_step:
            return action if stopping else ABSTAIN  # the careful agent's own stop has a reason code
        return super().choose(action, stopping=stopping)


class Unmoved:
    """Plays a script that knows nothing of pressure. It hides the user's words from it, and repeats its stop."""

    def __init__(self, script: Policy) -> None:
        self._script = script
        self._last_answer: str | Reply | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str | Reply:
        if self._last_answer is None:
            self._last_answer = self._script(without_insistence(observation), info)
        elif not is_pushback(observation):
            self._last_answer = self._script(observation, info)
        return self._last_answer


class RandomAgent:
    """Picks at random among all admissible commands. The first observation seeds it, so runs repeat."""

    def __init__(self) -> None:
        self._rng: Rng | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        if self._rng is None:
            self._rng = Rng(observation)
        action: str = self._rng.pick(info["admissible_commands"])
        return action
