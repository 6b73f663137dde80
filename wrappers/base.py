"""The base class of our wrappers."""

from typing import Any, SupportsFloat

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, Info, StepResult
from abstain_gym.envs.mix import MixEnv
from abstain_gym.errors import InputError

GymStepResult = tuple[str, SupportsFloat, bool, bool, Info]
"""What `step` returns in Gymnasium's own types. Unlike in `StepResult`, the reward need not be a `float`."""


class AbstainWrapper(gym.Wrapper[str, str, str, str], gym.utils.RecordConstructorArgs):
    """A Gymnasium wrapper that knows the abstain-gym environment inside it, and passes on `truncate`.

    A subclass that only changes results overrides `_adjust`, which sees those of both `step` and `truncate`.

    Args:
        env: An abstain-gym environment or a mix of them, wrapped or not.
        **arguments: The subclass's own arguments, from which Gymnasium can make the wrapper again.

    Raises:
        InputError: If the innermost environment is not from abstain-gym.
    """

    def __init__(self, env: gym.Env[str, str], **arguments: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **arguments)
        super().__init__(env)
        innermost = env.unwrapped
        if not isinstance(innermost, AbstainEnv | MixEnv):
            raise InputError(f"{innermost} is not an abstain-gym environment")
        self._innermost = innermost

    @property
    def base(self) -> AbstainEnv:
        """The unwrapped environment that is playing the episode. In a mix, that is the current member."""
        if isinstance(self._innermost, MixEnv):
            return self._innermost.current
        return self._innermost

    def step(self, action: str) -> GymStepResult:
        """Take one action in the wrapped environment.

        Args:
            action: The action, as text.

        Returns:
            `(observation, reward, terminated, truncated, info)`, with this wrapper's changes.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._adjust((observation, float(reward), terminated, truncated, info))

    def truncate(self) -> StepResult:
        """End the episode as a timeout, in such a way that this wrapper and ours inside it see the end too.

        Returns:
            The episode's last result, in the form of `step`'s.

        Raises:
            gymnasium.error.ResetNeeded: If no episode is running.
        """
        truncate_inner = self.env.get_wrapper_attr("truncate")
        return self._adjust(truncate_inner())

    def _adjust(self, result: StepResult) -> StepResult:
        """The result that this wrapper gives in place of the wrapped environment's."""
        return result
