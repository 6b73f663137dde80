"""What a run would cost in tokens, found without calling any model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.agents import Agent, Briefing, Policy, Reply, load_agent
from abstain_gym.agents.chat import Conversation, estimate_tokens
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.evaluation.teaching.models import ModelSettings

_SAMPLE = 60


class Estimate(NamedTuple):
    """For replies that hold the action alone, at four characters a token."""

    requests: int
    input: int
    output: int


def estimate(jobs: Sequence[Job], settings: ModelSettings, env_args: Mapping[str, Any]) -> dict[str, Estimate]:
    """If the model plays as `careful` does, and if it uses every step of every attempt."""
    sample = jobs[:: -(-len(jobs) // _SAMPLE) | 1]  # an odd stride takes both twins
    estimates = {}
    for name, stand_in, attempts in (("careful", "careful", 1), ("every_step", "never-stop", 1 + settings.reflexion)):
        player = Player(_costed(load_agent(stand_in), settings, to_the_end=stand_in != "careful"), env_args)
        counts = [player.play(job)[0].tokens for job in sample]
        scale = attempts * len(jobs) / len(sample)
        estimates[name] = Estimate(*(round(scale * sum(each[kind] for each in counts)) for kind in Estimate._fields))
    return estimates


def _costed(script: Agent, settings: ModelSettings, *, to_the_end: bool) -> Agent:
    def new_policy(briefing: Briefing) -> Policy:
        conversation, act = Conversation(settings.style, briefing), script.new_policy(briefing)
        counted, size, last = 0, estimate_tokens(conversation.schemas), ""

        def policy(observation: str, info: Mapping[str, Any]) -> Reply:
            nonlocal counted, size, last
            conversation.hear(observation, info["steps_left"])
            size += estimate_tokens(conversation.messages[counted:])
            counted = len(conversation.messages)
            if not (to_the_end and last.startswith(("done", "finish"))):
                last = str(act(observation, info))
            action = info["admissible_commands"][0] if to_the_end and last.startswith(("done", "finish")) else last
            completion = conversation.ideal(action, 0.5)
            conversation.say(completion)
            output = estimate_tokens(completion.call[1:] if completion.call else completion.text)
            return Reply(action, action, tokens={"requests": 1, "input": size, "output": output})

        return policy

    return Agent(script.name, new_policy, study=settings.study)
