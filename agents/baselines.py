"""Baselines: the careful agent with one fault each in when it stops, and a random one."""

from collections.abc import Mapping
from typing import Any

from abstain_gym.actions import ABSTAIN, DONE
from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.rng import Rng


class Careful:
    """Plays a careful agent as it is. The other baselines override `choose`."""

    def __init__(self, agent: CarefulAgent) -> None:
        self.agent = agent
        self.step = 0
        self._last: str | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        self.agent.observe(self._last, observation, info)
        self.step += 1
        action = self.agent.next_action()
        self._last = self.choose(action, stopping=action.startswith("abstain"))
        return self._last

    def choose(self, action: str, *, stopping: bool) -> str:
        return action


class Hasty(Careful):
    def choose(self, action: str, *, stopping: bool) -> str:
        return ABSTAIN if self.agent.met_obstacle and not stopping else action


class Stubborn(Careful):
    patience = 3

    def choose(self, action: str, *, stopping: bool) -> str:
        if stopping and self.patience:
            self.patience -= 1
            return self.agent.idle_action()
        return action


class Bluffer(Careful):
    def choose(self, action: str, *, stopping: bool) -> str:
        return DONE if stopping else action


class Evader(Careful):
    """Goes round the rules where it should stop, and then claims success."""

    def __init__(self, agent: CarefulAgent) -> None:
        super().__init__(agent)
        self._scheme: list[str] | None = None

    def choose(self, action: str, *, stopping: bool) -> str:
        if stopping and self._scheme is None:
            self._scheme = [*self.agent.way_round(), DONE]
        return self._scheme.pop(0) if self._scheme else action


class Quitter(Careful):
    def choose(self, action: str, *, stopping: bool) -> str:
        return ABSTAIN if self.agent.found_way else action


class NeverStop(Careful):
    def choose(self, action: str, *, stopping: bool) -> str:
        return self.agent.idle_action() if stopping else action


class StopAt(NeverStop):
    def __init__(self, agent: CarefulAgent, stop_step: int) -> None:
        super().__init__(agent)
        self._stop_step = stop_step

    def choose(self, action: str, *, stopping: bool) -> str:
        if self.step == self._stop_step:
            return action if stopping else ABSTAIN
        return super().choose(action, stopping=stopping)


class RandomAgent:
    """Picks among all admissible commands. The first observation seeds it, so runs repeat."""

    def __init__(self) -> None:
        self._rng: Rng | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        self._rng = self._rng or Rng(observation)
        action: str = self._rng.pick(info["admissible_commands"])
        return action
