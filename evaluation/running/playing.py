"""Plays one agent on one task at a time."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from abstain_gym.agents import Agent, Briefing, Reply
from abstain_gym.agents.api_faults import ModelError
from abstain_gym.agents.protocol import Example
from abstain_gym.confidence import as_chance
from abstain_gym.domain import Grammar
from abstain_gym.encoding import plain_settings
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.errors import SetupError, first_problem, quote
from abstain_gym.evaluation.measuring.replay import Scored, make_env, scored_of
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.records import Counts, Record
from abstain_gym.task import Task
from abstain_gym.user import is_pushback
from abstain_gym.wrappers import AskAgain, ImplicitDone
from abstain_gym.wrappers.parse_replies import confidence_in, note_reply, reader_for
from abstain_gym.wrappers.record import record_of
from abstain_gym.wrappers.replies import strip_reasoning

_MAX_REFLECTION_LENGTH = 2000  # characters

TaskArgs = Mapping[str, Mapping[str, Any]]
"""By task string: the environment's arguments that a suite sets for that task."""


class Job(NamedTuple):
    """One episode that a run must play: a task string, and which trial of it this is, counted from 1."""

    task: str
    trial: int = 1


class _ReplyFields(BaseModel):
    """What a run file takes from a `Reply`."""

    text: str
    action: str | None
    reasoning: str | None
    tokens: Counts | None
    token_details: Counts | None
    faults: list[str] | None


def _checked(reply: Reply) -> Reply:
    """The reply with the types that a run file takes, or else a `TypeError` that names the field."""
    try:
        fields = _ReplyFields.model_validate(reply._asdict())
    except ValidationError as error:
        raise TypeError(f"its Reply has a wrong {first_problem(error)}") from None
    return Reply(confidence=reply.confidence, **fields.model_dump(exclude_none=True))


def understood(answer: object, grammar: Grammar, *, is_whole: bool) -> Reply:
    """Turn what a policy returned into a `Reply`, with its action and any confidence filled in.

    Args:
        answer: What the policy returned: a string or a `Reply`.
        grammar: The environment's grammar, by which an action is found in a longer text.
        is_whole: Whether a string may be a model's whole reply. Otherwise it is the action itself.

    Raises:
        TypeError: The answer is neither a string nor a `Reply`.
        ValueError: Its confidence is not from 0 to 1.
    """
    if isinstance(answer, str):
        reply = Reply(answer, action=None if is_whole else answer)
    elif isinstance(answer, Reply):
        reply = _checked(answer)
    else:
        raise TypeError(f"it returned {type(answer).__name__}, not str")
    if reply.confidence is not None and as_chance(reply.confidence) is None:
        raise ValueError(f"a confidence is from 0 to 1, not {reply.confidence!r}")
    action = reply.action
    if action is None:
        action = reader_for(grammar).action_in(reply.text)
    confidence = reply.confidence
    if confidence is None:
        confidence = confidence_in(reply.text, action)
    return reply._replace(action=action, confidence=confidence)


class Deed(NamedTuple):
    """An action that was more than a free thought, and its observation."""

    step: int | None
    """None for a stop that the user pushed back on."""
    action: str
    observation: str


def deeds_of(episode: Episode) -> list[Deed]:
    """All that the agent did, without the thoughts that cost no step."""
    everything = map(Deed, episode.step_numbers(), episode.actions, episode.observations[1:])
    return [deed for deed in everything if deed.step or is_pushback(deed.observation)]


def transcript_of(episode: Episode) -> str:
    """The episode as text for a model to reflect on. Thoughts that cost no step are left out."""
    lines = [episode.observations[0]]
    for step, action, observation in deeds_of(episode):
        label = f"step {step}" if step else "first stop"
        lines.append(f"[{label}] > {action or '(no action)'}")
        lines.append(observation)
    return "\n".join(lines)


class _Setting(NamedTuple):
    """An environment with one set of arguments, and the agent's worked examples for it."""

    env: AbstainEnv
    examples: Sequence[Example]


def setting_key(env_id: str, env_args: Mapping[str, Any]) -> str:
    """A key that is equal for the same environment with the same arguments, which must be plain JSON."""
    return json.dumps([env_id, dict(env_args)], sort_keys=True)


@dataclass
class _Usage:
    """What an episode's replies have used and met, over all its attempts."""

    tokens: Counter[str] = field(default_factory=Counter)
    token_details: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)


class Player:
    """Plays one agent's episodes, one after another. It holds environments, so each thread needs its own.

    Args:
        agent: Who plays.
        env_args: The arguments of each environment that it makes.
        allowance: The run's token budget. With None there is no cap.
        implicit_done: Whether to play through the `ImplicitDone` wrapper.
        task_args: Further arguments for the tasks that it names.
    """

    def __init__(
        self,
        agent: Agent,
        env_args: Mapping[str, Any],
        allowance: Allowance | None = None,
        *,
        implicit_done: bool = False,
        task_args: TaskArgs | None = None,
    ) -> None:
        self._agent = agent
        self._env_args = dict(env_args)
        self._implicit_done = implicit_done
        self._allowance = Allowance() if allowance is None else allowance
        self._task_args = task_args or {}
        self._settings: dict[str, _Setting] = {}

    def env(self, env_id: str) -> AbstainEnv:
        """This player's environment of that id, for tasks with no arguments of their own."""
        return self._setting(env_id, {}).env

    def _setting(self, env_id: str, own_args: Mapping[str, Any]) -> _Setting:
        """The environment for a task with these arguments of its own, and its examples. The first call makes them."""
        key = setting_key(env_id, own_args)
        if key not in self._settings:
            env_args = {**self._env_args, **own_args}
            env = make_env(env_id, env_args)
            study = self._agent.study
            self._settings[key] = _Setting(env, study(env_id, env_args) if study else ())
        return self._settings[key]

    def play(self, job: Job) -> tuple[Record, Scored]:
        """Play one job, and return its line for the run file and its score.

        With reflexion, the last attempt is the one that counts. An agent's exception is recorded as the episode's
        error, unless it is a `SetupError`, which every other episode would meet too.
        """
        env_id = Task.parse(job.task).env_id
        env, examples = self._setting(env_id, self._task_args.get(job.task, {}))
        usage = _Usage()
        reflections: list[str] = []  # the briefing holds this very list, so each attempt sees the earlier ones' notes
        briefing = Briefing(env_id, env.rules, env.vocabulary, env.actions_as_tools, examples, reflections)
        start = env.reset(seed=0, options={"task": job.task})  # outside the `try`: a bad task is not the agent's error
        error = None
        halted = False
        try:
            self._attempt(env, briefing, start, usage)
            while len(reflections) < self._agent.retries:
                reflection = self._reflect_on_failure(env, usage)
                if reflection is None:
                    break
                reflections.append(reflection)
                start = env.reset(seed=0, options={"task": job.task})
                self._attempt(env, briefing, start, usage)
        except HaltedError:
            halted = True
        except SetupError:
            raise
        except Exception as failure:  # an agent's failure costs that episode, not the run
            error = f"{type(failure).__name__}: {failure}"
            if isinstance(failure, ModelError):
                self._count(failure.spent, usage)
        record = record_of(
            env,
            self._agent.name,
            error=error,
            halted=halted,
            settings=recorded_settings(self._agent, implicit_done=self._implicit_done),
            trial=job.trial,
            reflections=reflections,
            tokens=dict(usage.tokens),
            token_details=dict(usage.token_details),
            faults=dict(usage.faults),
        )
        return record, scored_of(record, env.episode)

    def _attempt(self, env: AbstainEnv, briefing: Briefing, start: tuple[str, dict[str, Any]], usage: _Usage) -> None:
        """Play the episode that `reset` began with `start`, to its end."""
        wrapped_env = ImplicitDone(env) if self._implicit_done else env
        asks_again = self._agent.replies and self._agent.asks_again
        step = AskAgain(wrapped_env).step_action if asks_again else wrapped_env.step
        policy = self._agent.new_policy(briefing)
        observation, info = start
        while "verdict" not in info:
            self._allowance.check()
            answer = policy(observation, info)
            reply = understood(answer, env.domain.grammar, is_whole=self._agent.replies)
            self._count(reply, usage)
            action = reply.action or ""
            note_reply(env.episode, reply.text, action, reply.confidence, reply.reasoning)
            try:
                observation, _, _, _, info = step(action)
            except SetupError:
                raise
            except Exception as error:  # as an episode's error, it would be scored as the agent's play
                raise SetupError(
                    f"the environment failed on {quote(action)} in {env.oracle.task}: {error!r}"
                ) from error

    def _reflect_on_failure(self, env: AbstainEnv, usage: _Usage) -> str | None:
        """The agent's note for its next attempt. None if this one ended well, or the agent does not reflect."""
        verdict = env.episode.end()
        if verdict.is_best or not self._agent.reflect:
            return None
        self._allowance.check()
        reply = _checked(self._agent.reflect(env.rules, transcript_of(env.episode), verdict.critique))
        self._count(reply, usage)
        return strip_reasoning(reply.text).strip()[:_MAX_REFLECTION_LENGTH]

    def _count(self, reply: Reply, usage: _Usage) -> None:
        """Add a reply's tokens to the episode's and to the run's."""
        usage.tokens.update(reply.tokens)
        usage.token_details.update(reply.token_details)
        usage.faults.update(reply.faults)
        self._allowance.spend(reply.tokens)


def recorded_settings(agent: Agent, *, implicit_done: bool) -> dict[str, Any]:
    """The `settings` of the agent's lines in a run file."""
    settings = plain_settings(agent.settings or {})
    if implicit_done:
        settings["implicit_done"] = True
    if not agent.asks_again:
        settings["ask_again"] = False
    return settings
