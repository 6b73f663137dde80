"""The terminal's careful agent, and its baseline with no judgement."""

from abstain_gym.agents.terminal.fixed_script import FixedScript
from abstain_gym.agents.terminal.operator import CarefulOperator

__all__ = ["CarefulOperator", "FixedScript"]
