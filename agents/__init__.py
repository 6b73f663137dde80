"""Agents that see text alone: each environment's careful agent, the baselines built on it, and users' own."""

from abstain_gym.agents.careful import CarefulAgent
from abstain_gym.agents.loading import BASELINES, load_agent
from abstain_gym.agents.protocol import Agent, Briefing, Policy, Reply

__all__ = ["BASELINES", "Agent", "Briefing", "CarefulAgent", "Policy", "Reply", "load_agent"]
