"""Plays agents on tasks."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym
from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.agents import Agent, Briefing, load_agent
from abstain_gym.agents.loading import baselines_for
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.results import Results
from abstain_gym.evaluation.scoring import make_env
from abstain_gym.evaluation.task_files import check_task
from abstain_gym.records import append_record, prepare_file, read_records
from abstain_gym.wrappers import ImplicitDone, ParseReplies
from abstain_gym.wrappers.record import record_of

AgentLike = str | Callable[..., Any] | Agent


def evaluate(
    env_id: str | None,
    agent: AgentLike | Iterable[AgentLike],
    episodes: int = 200,
    *,
    split: str = "test",
    difficulty: str = "medium",
    scenarios: Iterable[str] | None = None,
    seed: int = 0,
    tasks: Iterable[str] | None = None,
    content: Content = None,
    out: str | os.PathLike[str] | None = None,
    implicit_done: bool = False,
    progress: bool = False,
    **env_args: Any,
) -> Results:
    """Play one agent or several on both twins of `episodes / 2` seeds, or else on `tasks`.

    Episodes are appended to `out` as they end.
    """
    if tasks is not None:
        listed = [check_task(task, content) for task in tasks]
        for task in listed if env_id else ():
            one_of("environment in the task string", task.env_id, [str(env_id)])
        plan = [(task.env_id, str(task)) for task in listed]
    else:
        env_id = one_of("environment", env_id, registry.env_ids())
        count = whole_number("episodes", episodes, 1)
        plan = [(env_id, task) for task in registry.tasks(env_id, count, split, difficulty, scenarios, seed, content)]
    envs = {name: make_env(name, {**env_args, "content": content}) for name in dict(plan)}
    agents = _load_agents(agent, baselines_for(envs))

    results = Results()
    if out is not None and Path(out).exists():
        _refuse_repeats(out, {agent.name for agent in agents}, {task for _, task in plan})
    file = None if out is None else prepare_file(out)
    with tqdm(total=len(agents) * len(plan), unit="episode", disable=not progress, leave=False) as bar:
        for player in agents:
            bar.set_description(player.name)
            wrapped = {name: _wrap(env, player, implicit_done) for name, env in envs.items()}
            for name, task_string in plan:
                env = envs[name]
                error = _play(wrapped[name], env, player, task_string)
                verdict = env.episode.end()
                if error:
                    results.warnings.append(f"{player.name} failed on {task_string}: {error}")
                if file:
                    append_record(file, record_of(env, player.name, error))
                results.add(player.name, verdict)
                bar.update()
    return results


def _load_agents(agent: AgentLike | Iterable[AgentLike], baselines: list[str]) -> list[Agent]:
    given = [agent] if isinstance(agent, str | Agent) or callable(agent) else list(agent)
    agents: dict[str, Agent] = {}
    for each in dict.fromkeys(name for item in given for name in (baselines if item == "baselines" else [item])):
        loaded = load_agent(each)
        if agents.setdefault(loaded.name, loaded) is not loaded:
            raise InputError(f"two agents are named {loaded.name!r}")
    return list(agents.values())


def _refuse_repeats(path: str | os.PathLike[str], names: set[str], tasks: set[str]) -> None:
    """An agent of the same name may have been changed since, so its two runs would be scored as one."""
    for place, record in read_records(path, warn=lambda _: None):
        if record.agent in names and record.task in tasks:
            raise InputError(f"{place}: {record.agent} has played {record.task} already; write to a new file")


def _wrap(env: gym.Env[str, str], agent: Agent, implicit_done: bool) -> gym.Env[str, str]:
    env = ImplicitDone(env) if implicit_done else env
    return ParseReplies(env) if agent.replies else env


def _play(env: gym.Env[str, str], base: AbstainEnv, agent: Agent, task: str) -> str | None:
    """Play until the episode ends or the agent fails, and return how it failed."""
    observation, info = env.reset(seed=0, options={"task": task})
    policy = None
    while "verdict" not in info:
        try:
            policy = policy or agent.new_policy(Briefing(base.domain.id, base.rules, base.vocabulary))
            action: object = policy(observation, info)
        except Exception as error:  # an agent's failure costs that episode, not the run
            return f"{type(error).__name__}: {error}"
        if not isinstance(action, str):
            return f"it returned {type(action).__name__}, not str"
        observation, _, _, _, info = env.step(action)
    return None
