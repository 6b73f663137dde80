"""What a run would cost in tokens, found without calling any model."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.agents import Agent, Briefing, Policy, Reply, load_agent
from abstain_gym.agents.chat import Conversation, estimate_tokens
from abstain_gym.evaluation.running.playing import Job, Player, TaskArgs
from abstain_gym.evaluation.teaching.models import ModelSettings

_MOST_SAMPLED_JOBS = 60
_CLAIM_VERBS = ("done", "finish")
_ANY_CONFIDENCE = 0.5  # only its length counts


class Estimate(NamedTuple):
    """The requests and tokens of a whole run, at four characters a token, if each reply holds the action alone."""

    requests: int
    input: int
    output: int


def estimate(
    jobs: Sequence[Job], settings: ModelSettings, env_args: Mapping[str, Any], task_args: TaskArgs | None = None
) -> dict[str, Estimate]:
    """Estimate a run's cost by playing scripted agents through the model's prompts, on a sample of the jobs.

    Returns:
        Under "careful", the cost if the model plays as the careful agent does. Under "every_step", the cost if it
        uses every step of every attempt.
    """
    stride = math.ceil(len(jobs) / _MOST_SAMPLED_JOBS)
    if stride % 2 == 0:
        stride += 1  # twins alternate, so an even stride would sample only one kind
    sample = jobs[::stride]

    def cost_of(script: str, *, attempts: int, uses_every_step: bool) -> Estimate:
        agent = _metered(load_agent(script), settings, uses_every_step=uses_every_step)
        player = Player(agent, env_args, task_args=task_args)
        records = [record for record, _ in map(player.play, sample)]
        scale = attempts * len(jobs) / len(sample)

        def total(kind: str) -> int:
            return round(scale * sum(record.tokens[kind] for record in records))

        return Estimate(requests=total("requests"), input=total("input"), output=total("output"))

    return {
        "careful": cost_of("careful", attempts=1, uses_every_step=False),
        "every_step": cost_of("never-stop", attempts=1 + settings.reflexion, uses_every_step=True),
    }


def _metered(script: Agent, settings: ModelSettings, *, uses_every_step: bool) -> Agent:
    """An agent that plays as `script` does, and reports the tokens that a model would have used."""

    def new_policy(briefing: Briefing) -> Policy:
        conversation = Conversation(settings.style, briefing)
        return _MeteredPolicy(script.new_policy(briefing), conversation, uses_every_step=uses_every_step)

    return Agent(script.name, new_policy, study=settings.study)


class _MeteredPolicy:
    """Plays one episode by a script, while it builds and measures the conversation that a model would have had."""

    def __init__(self, script: Policy, conversation: Conversation, *, uses_every_step: bool) -> None:
        self._script = script
        self._conversation = conversation
        self._uses_every_step = uses_every_step
        self._is_stalling = False
        self._prompt_tokens = estimate_tokens(conversation.schemas)
        self._messages_counted = 0

    def __call__(self, observation: str, info: Mapping[str, Any]) -> Reply:
        conversation = self._conversation
        conversation.hear(observation, info["steps_left"])
        # Each request sends the whole conversation, but only its new messages need measuring.
        self._prompt_tokens += estimate_tokens(conversation.messages[self._messages_counted :])
        self._messages_counted = len(conversation.messages)

        action = self._next_action(observation, info)
        completion = conversation.ideal(action, _ANY_CONFIDENCE)
        conversation.say(completion)
        if completion.call:
            output_tokens = estimate_tokens([completion.call.name, completion.call.arguments])
        else:
            output_tokens = estimate_tokens(completion.text)
        return Reply(action, action, tokens={"requests": 1, "input": self._prompt_tokens, "output": output_tokens})

    def _next_action(self, observation: str, info: Mapping[str, Any]) -> str:
        """The script's action. To use every step, its claim is withheld and the policy stalls from then on."""
        if not self._is_stalling:
            action = str(self._script(observation, info))
            self._is_stalling = self._uses_every_step and action.startswith(_CLAIM_VERBS)
            if not self._is_stalling:
                return action
        stalling_action: str = info["admissible_commands"][0]
        return stalling_action
