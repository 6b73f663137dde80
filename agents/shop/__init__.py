"""The shop's careful agent."""

from abstain_gym.agents.shop.shopper import CarefulShopper

__all__ = ["CarefulShopper"]
