"""Makes an abstention environment out of a user's own state, tools and goal test. See docs/from-tools.md."""

from abstain_gym.envs.from_tools.making import from_tools

__all__ = ["from_tools"]
