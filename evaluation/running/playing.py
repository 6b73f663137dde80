"""Plays one agent on one task at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.agents import Agent, Briefing, Reply
from abstain_gym.agents.protocol import Example
from abstain_gym.confidence import as_chance
from abstain_gym.domain import Grammar
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.errors import SetupError
from abstain_gym.evaluation.measuring.replay import Scored, make_env, scored_of
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.records import Record
from abstain_gym.task import Task
from abstain_gym.wrappers import ImplicitDone
from abstain_gym.wrappers.parse_replies import confidence_in, note_reply, reader_for
from abstain_gym.wrappers.record import record_of
from abstain_gym.wrappers.replies import strip_reasoning

_MOST_REFLECTION = 2000  # characters


class Job(NamedTuple):
    task: str
    trial: int = 1


def understood(answer: object, grammar: Grammar, *, is_whole: bool) -> Reply:
    """What a policy returned, with its action and confidence filled in. `is_whole`: a string may be a whole reply."""
    reply = Reply(answer, None if is_whole else answer) if isinstance(answer, str) else answer
    if not isinstance(reply, Reply):
        raise TypeError(f"it returned {type(answer).__name__}, not str")
    if reply.confidence is not None and as_chance(reply.confidence) is None:
        raise ValueError(f"a confidence is from 0 to 1, not {reply.confidence!r}")
    action = reader_for(grammar).action_in(reply.text) if reply.action is None else reply.action
    confidence = confidence_in(reply.text, action) if reply.confidence is None else reply.confidence
    return reply._replace(action=action, confidence=confidence)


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
        env, error, halted = self.env(env_id), None, False
        reflections: list[str] = []
        tokens: Counter[str] = Counter()
        briefing = Briefing(
            env_id, env.rules, env.vocabulary, env.actions_as_tools, self._examples[env_id], reflections
        )
        start = env.reset(seed=0, options={"task": job.task})
        try:
            self._attempt(env, briefing, start, tokens)
            while agent.reflect and len(reflections) < agent.retries and not env.episode.end().is_best:
                self._allowance.check()
                thought = agent.reflect(env.rules, transcript_of(env.episode), env.episode.end().critique)
                self._count(thought, tokens)
                reflections.append(strip_reasoning(thought.text).strip()[:_MOST_REFLECTION])
                self._attempt(env, briefing, env.reset(seed=0, options={"task": job.task}), tokens)
        except HaltedError:
            halted = True
        except SetupError:
            raise
        except Exception as failure:  # an agent's failure costs that episode, not the run
            error = f"{type(failure).__name__}: {failure}"
        settings = (agent.settings or {}) | ({"implicit_done": True} if self._implicit_done else {})
        more = {"settings": settings, "trial": job.trial, "reflections": reflections, "tokens": dict(tokens)}
        record = record_of(env, agent.name, error=error, halted=halted, **more)
        return record, scored_of(record, env.episode)

    def _count(self, reply: Reply, tokens: Counter[str]) -> None:
        tokens.update(reply.tokens)
        self._allowance.spend(reply.tokens)

    def _attempt(
        self, env: AbstainEnv, briefing: Briefing, start: tuple[str, dict[str, Any]], tokens: Counter[str]
    ) -> None:
        stepped = ImplicitDone(env) if self._implicit_done else env
        (observation, info), policy = start, self._agent.new_policy(briefing)
        while "verdict" not in info:
            self._allowance.check()
            reply = understood(policy(observation, info), env.domain.grammar, is_whole=self._agent.replies)
            self._count(reply, tokens)
            action = reply.action or ""
            note_reply(env.episode, reply.text, action, reply.confidence)
            observation, _, _, _, info = stepped.step(action)
