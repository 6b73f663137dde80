"""Gymnasium wrappers for any abstain-gym environment. They compose in any order."""

from abstain_gym.wrappers.implicit_done import ImplicitDone
from abstain_gym.wrappers.parse_replies import ParseReplies
from abstain_gym.wrappers.record import RecordEpisodes

__all__ = ["ImplicitDone", "ParseReplies", "RecordEpisodes"]
