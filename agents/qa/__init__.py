"""The careful agent for question answering."""

from abstain_gym.agents.qa.researcher import CarefulResearcher

__all__ = ["CarefulResearcher"]
