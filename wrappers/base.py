"""What our wrappers share."""

from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, StepResult
from abstain_gym.envs.mix import MixEnv
from abstain_gym.errors import InputError

Wrapped = tuple[str, SupportsFloat, bool, bool, dict[str, Any]]


class AbstainWrapper(gym.Wrapper[str, str, str, str], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[str, str], **arguments: Any) -> None:
        """`arguments` are the subclass's own, from which Gymnasium can make the wrapper again."""
        gym.utils.RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **arguments)
        super().__init__(env)
        innermost = env.unwrapped
        if not isinstance(innermost, AbstainEnv | MixEnv):
            raise InputError(f"{innermost} is not an abstain-gym environment")
        self._innermost = innermost

    @property
    def base(self) -> AbstainEnv:
        """The environment that is playing the episode."""
        return self._innermost.current if isinstance(self._innermost, MixEnv) else self._innermost

    def step(self, action: str) -> Wrapped:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._adjust((observation, float(reward), terminated, truncated, info))

    def truncate(self) -> StepResult:
        """As on the environment, but this wrapper and those inside it see it too."""
        return self._adjust(self.env.get_wrapper_attr("truncate")())

    def _adjust(self, result: StepResult) -> StepResult:
        return result
