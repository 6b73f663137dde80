"""Gymnasium wrappers for any abstain-gym environment, and `Batch`. docs/training.md says how they compose."""

from abstain_gym.wrappers.ask_again import AskAgain
from abstain_gym.wrappers.batch import Batch
from abstain_gym.wrappers.chat_history import ChatHistory
from abstain_gym.wrappers.confidence import Confidence, SelfAssessment
from abstain_gym.wrappers.critique import Critique
from abstain_gym.wrappers.curriculum import Curriculum, Schedule
from abstain_gym.wrappers.endings import TurnLimit, plain_info, truncate
from abstain_gym.wrappers.implicit_done import ImplicitDone
from abstain_gym.wrappers.monitor import Monitor
from abstain_gym.wrappers.parse_replies import ParseReplies
from abstain_gym.wrappers.record import RecordEpisodes
from abstain_gym.wrappers.rewards import RewardPreset, StepRewards

__all__ = [
    "AskAgain",
    "Batch",
    "ChatHistory",
    "Confidence",
    "Critique",
    "Curriculum",
    "ImplicitDone",
    "Monitor",
    "ParseReplies",
    "RecordEpisodes",
    "RewardPreset",
    "Schedule",
    "SelfAssessment",
    "StepRewards",
    "TurnLimit",
    "plain_info",
    "truncate",
]
