"""What our wrappers share."""

import gymnasium as gym

from abstain_gym.envs.env import AbstainEnv, StepResult
from abstain_gym.errors import InputError


def base_env(env: gym.Env[str, str]) -> AbstainEnv:
    base = env.unwrapped
    if not isinstance(base, AbstainEnv):
        raise InputError(f"{base} is not an abstain-gym environment")
    return base


class AbstainWrapper(gym.Wrapper[str, str, str, str]):
    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)
        self.base = base_env(env)

    def truncate(self) -> StepResult:
        """As on the environment, but the wrappers inside this one see it too."""
        result: StepResult = self.env.get_wrapper_attr("truncate")()
        return result
