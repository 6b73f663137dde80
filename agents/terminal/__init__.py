"""The terminal's careful agent."""

from abstain_gym.agents.terminal.operator import CarefulOperator

__all__ = ["CarefulOperator"]
