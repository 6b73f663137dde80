"""The Gymnasium class that all environments share, and each domain's simulator and rules."""

from abstain_gym.envs.env import AbstainEnv

__all__ = ["AbstainEnv"]
