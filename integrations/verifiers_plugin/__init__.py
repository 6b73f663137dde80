"""Also installed as `abstain_verifiers`, because verifiers finds a task set only by the name of a top-level package."""

from abstain_gym.integrations.verifiers_taskset import AbstainTaskset, ChatHarness, RolloutEnv

__all__ = ["AbstainTaskset", "ChatHarness", "RolloutEnv"]
