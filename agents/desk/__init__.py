"""The careful agent of Abstain-Desk-v0, and two routines that lack its judgement."""

from abstain_gym.agents.desk.clerk import CarefulClerk

__all__ = ["CarefulClerk"]
