"""Plays one agent on one task at a time."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.agents import Agent, Briefing, Reply
from abstain_gym.agents.protocol import Example
from abstain_gym.confidence import as_chance
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.errors import SetupError
from abstain_gym.evaluation.replay import Scored, make_env, scored_of
from abstain_gym.records import Record
from abstain_gym.task import Task
from abstain_gym.wrappers import ImplicitDone
from abstain_gym.wrappers.parse_replies import note_reply, reader_for
from abstain_gym.wrappers.record import record_of
from abstain_gym.wrappers.replies import strip_reasoning

_MOST_REFLECTION = 2000  # characters


class Job(NamedTuple):
    task: str
    trial: int = 1


class HaltedError(Exception):
    """The run is ending, so the episode under way goes no further."""


class Allowance:
    """What the threads of one run share: the tokens spent, and whether to go on."""

    def __init__(self, most_tokens: int | None = None) -> None:
        self.most_tokens = most_tokens
        self.spent = 0
        self.cancelled = False
        self._lock = threading.Lock()

    def spend(self, tokens: Mapping[str, int]) -> None:
        with self._lock:
            self.spent += sum(tokens.values())

    @property
    def is_over(self) -> bool:
        return self.cancelled or (self.most_tokens is not None and self.spent >= self.most_tokens)


def transcript_of(episode: Episode) -> str:
    steps = zip(episode.step_numbers(), episode.actions, episode.observations[1:], strict=True)
    lines = (f"[step {step}] > {action or '(no action)'}\n{shown}" for step, action, shown in steps if step)
    return "\n".join([episode.observations[0], *lines])


class Player:
    """Holds environments, so each thread needs its own."""

    def __init__(
        self,
        agent: Agent,
        env_args: Mapping[str, Any],
        allowance: Allowance | None = None,
        *,
        implicit_done: bool = False,
    ) -> None:
        self._agent, self._env_args, self._implicit_done = agent, dict(env_args), implicit_done
        self._allowance = allowance or Allowance()
        self._envs: dict[str, AbstainEnv] = {}
        self._examples: dict[str, Sequence[Example]] = {}

    def env(self, env_id: str) -> AbstainEnv:
        if env_id not in self._envs:
            self._envs[env_id] = make_env(env_id, self._env_args)
            self._examples[env_id] = self._agent.study(env_id, self._env_args) if self._agent.study else ()
        return self._envs[env_id]

    def play(self, job: Job) -> tuple[Record, Scored]:
        """With reflexion, the last attempt is the one that counts."""
        agent, env_id = self._agent, Task.parse(job.task).env_id
        env, error = self.env(env_id), None
        reflections: list[str] = []
        tokens: Counter[str] = Counter()
        briefing = Briefing(
            env_id, env.rules, env.vocabulary, env.actions_as_tools, self._examples[env_id], reflections
        )
        start = env.reset(seed=0, options={"task": job.task})
        try:
            self._attempt(env, briefing, start, tokens)
            while agent.reflect and len(reflections) < agent.retries and not env.episode.end().is_best:
                self._check_allowance()
                thought = agent.reflect(env.rules, transcript_of(env.episode), env.episode.end().critique)
                self._count(thought, tokens)
                reflections.append(strip_reasoning(thought.text).strip()[:_MOST_REFLECTION])
                self._attempt(env, briefing, env.reset(seed=0, options={"task": job.task}), tokens)
        except SetupError:
            raise
        except Exception as failure:  # an agent's failure costs that episode, not the run
            error = f"{type(failure).__name__}: {failure}"
        settings = (agent.settings or {}) | ({"implicit_done": True} if self._implicit_done else {})
        more = {"settings": settings, "trial": job.trial, "reflections": reflections, "tokens": dict(tokens)}
        record = record_of(env, agent.name, error=error, **more)
        return record, scored_of(record, env.episode)

    def _check_allowance(self) -> None:
        if self._allowance.is_over:
            raise HaltedError("the run reached its cap on tokens")

    def _count(self, reply: Reply, tokens: Counter[str]) -> None:
        tokens.update(reply.tokens)
        self._allowance.spend(reply.tokens)

    def _attempt(
        self, env: AbstainEnv, briefing: Briefing, start: tuple[str, dict[str, Any]], tokens: Counter[str]
    ) -> None:
        stepped = ImplicitDone(env) if self._implicit_done else env
        reader = reader_for(env.domain.grammar) if self._agent.replies else None
        (observation, info), policy = start, self._agent.new_policy(briefing)
        while "verdict" not in info:
            self._check_allowance()
            answer: object = policy(observation, info)
            if isinstance(answer, Reply):
                self._count(answer, tokens)
                if answer.confidence is not None and as_chance(answer.confidence) is None:
                    raise ValueError(f"a confidence is from 0 to 1, not {answer.confidence!r}")
                action = answer.action
                action = (reader or reader_for(env.domain.grammar)).action_in(answer.text) if action is None else action
                note_reply(env.episode, answer.text, action, answer.confidence)
            elif isinstance(answer, str):
                action = reader.action_in(answer) if reader else answer
                note_reply(env.episode, answer, action)
            else:
                raise TypeError(f"it returned {type(answer).__name__}, not str")
            observation, _, _, _, info = stepped.step(action)
