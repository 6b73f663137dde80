"""The careful agents of the two household environments."""

from abstain_gym.agents.household.cook import CarefulCook
from abstain_gym.agents.household.helper import CarefulHelper

__all__ = ["CarefulCook", "CarefulHelper"]
