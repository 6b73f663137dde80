"""Agents that see text alone: each environment's careful agent, the baselines built on it, and users' own."""

from abstain_gym.agents.careful import CarefulAgent, Policy
from abstain_gym.agents.loading import BASELINES, Agent, Briefing, load_agent

__all__ = ["BASELINES", "Agent", "Briefing", "CarefulAgent", "Policy", "load_agent"]
