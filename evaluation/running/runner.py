"""Plays agents on tasks, several at a time, into a run file from which the run can be resumed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.agents import Agent, load_agent
from abstain_gym.agents.loading import baselines_for
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.measuring.replay import Scored, make_env, setup_of
from abstain_gym.evaluation.measuring.results import Results
from abstain_gym.evaluation.running.allowance import Allowance
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.evaluation.running.ray_cluster import ray_cluster
from abstain_gym.evaluation.running.resume import Tries, is_finished, read_earlier
from abstain_gym.evaluation.running.task_files import check_task
from abstain_gym.evaluation.running.threads import play_here
from abstain_gym.evaluation.running.workers import Cluster, play_on, processes
from abstain_gym.evaluation.teaching.models import PREFIX, model_agent
from abstain_gym.lines import FilePath
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.task import Task, refuse_selection

AgentLike = str | Callable[..., Any] | Agent
MAX_CONCURRENCY = 1024


def plan_jobs(
    env_id: str | None,
    episodes: int = 200,
    *,
    split: str = "test",
    difficulty: str = "medium",
    scenarios: Iterable[str] | None = None,
    seed: int = 0,
    tasks: Iterable[str] | None = None,
    content: Content = None,
    trials: int = 1,
) -> list[Job]:
    if tasks is None:
        count = whole_number("episodes", episodes, 1)
        tasks = registry.tasks(
            one_of("environment", env_id, [*registry.env_ids(), registry.MIX]),
            count,
            split,
            difficulty,
            scenarios,
            seed,
            content,
        )
    else:
        asked = {"split": split != "test", "difficulty": difficulty != "medium", "scenarios": scenarios is not None}
        refuse_selection(filter(asked.get, asked))
        listed = [check_task(task, content) for task in tasks]
        for task in listed if env_id not in (None, registry.MIX) else ():
            one_of("environment in the task string", task.env_id, [str(env_id)])
        tasks = map(str, listed)
    # A task that is listed twice is played twice, as two trials.
    jobs, last_trial = [], dict[str, int]()
    for text in list(tasks) * whole_number("trials", trials, 1):
        last_trial[text] = last_trial.get(text, 0) + 1
        jobs.append(Job(text, last_trial[text]))
    return jobs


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
    trials: int = 1,
    out: FilePath | None = None,
    concurrency: int | None = None,
    max_total_tokens: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    implicit_done: bool = False,
    progress: bool = False,
    **env_args: Any,
) -> Results:
    """Play one agent or several on both twins of `episodes / 2` seeds, or else on `tasks`, each `trials` times.

    Episodes are appended to `out` as they end. Those that it holds already are not played again.
    """
    selection = {"split": split, "difficulty": difficulty, "scenarios": scenarios, "seed": seed, "tasks": tasks}
    jobs = plan_jobs(env_id, episodes, content=content, trials=trials, **selection)  # type: ignore[arg-type]
    refuse_selection(env_args)
    env_args["content"] = content and Path(content).absolute()
    envs = {name: make_env(name, env_args) for name in dict.fromkeys(Task.parse(job.task).env_id for job in jobs)}
    agents = _load_agents(agent, baselines_for(envs))
    for study, name in product([each.study for each in agents if each.study], envs):
        study(name, env_args)  # so that a playbook for another environment is refused before anything is paid for
    _check_parallelism(concurrency, max_total_tokens, workers, ray)
    most_tokens = None if max_total_tokens is None else whole_number("max_total_tokens", max_total_tokens, 1)

    results, tries = Results(), Tries(list)
    file = None if out is None else prepare_file(out, results.notes.append)
    if out is not None and Path(out).is_file():
        run = {"implicit_done": True} if implicit_done else {}
        setups = {
            (each.name, name): None
            if each.settings is None
            else setup_of(each.settings | run, env.replay_args, env.fingerprint)
            for each in agents
            for name, env in envs.items()
        }
        tries = read_earlier(out, setups, set(jobs), content)
    allowance = Allowance(most_tokens, sum(sum(each.tokens.values()) for made in tries.values() for each in made))
    results.resumed = sum(map(is_finished, tries.values()))

    def keep(record: Record) -> None:
        if file:
            append_record(file, record)

    def play(agent: Agent, cluster: Cluster | None) -> Iterator[Scored]:
        left = [job for job in jobs if not is_finished(tries[agent.name, job])]
        new_player = partial(Player, agent, env_args, implicit_done=implicit_done)
        if cluster is None:
            players = [new_player(allowance) for _ in range(min(concurrency or agent.concurrency, len(left)))]
            yield from play_here(players, left, allowance, keep)
            return
        for record, scored in play_on(cluster, new_player, left, is_costly=agent.concurrency > 1):
            keep(record)
            allowance.spend(record.tokens)
            yield scored

    errors, total = 0, len(agents) * len(jobs)
    bar = tqdm(total=total, initial=results.resumed, unit="episode", disable=not progress, leave=False)
    with bar, _cluster(workers, ray) as cluster:
        for each in agents:
            bar.set_description(each.name)
            for scored in play(each, cluster):
                tries[each.name, Job(scored.verdict.task, scored.trial)].append(scored)
                errors += bool(scored.error)
                if allowance.spent or errors:
                    bar.set_postfix(tokens=f"{allowance.spent:,}", errors=errors, refresh=False)
                bar.update()
    for each in agents:
        for job in jobs:
            for scored in tries[each.name, job]:
                results.add(scored)
            results.unstarted[each.name, Task.parse(job.task).env_id] += not tries[each.name, job]
    return results


def _cluster(workers: int, ray: str | None) -> AbstractContextManager[Cluster | None]:
    if ray is not None:
        return ray_cluster(ray)
    return processes(workers) if workers > 1 else nullcontext()


def _check_parallelism(concurrency: int | None, max_total_tokens: int | None, workers: int, ray: str | None) -> None:
    for name, count in (("concurrency", 1 if concurrency is None else concurrency), ("workers", workers)):
        if whole_number(name, count, 1) > MAX_CONCURRENCY:
            raise InputError(f"{name} may be {MAX_CONCURRENCY} at most")
    if workers > 1 and ray is not None:
        raise InputError("workers and ray cannot be combined")
    if (workers > 1 or ray is not None) and (concurrency or max_total_tokens):
        raise InputError("concurrency and max_total_tokens work within one process, so not with workers or ray")


def _load_agents(agent: AgentLike | Iterable[AgentLike], baselines: list[str]) -> list[Agent]:
    given = [agent] if isinstance(agent, str | Agent) or callable(agent) else list(agent)
    agents: dict[str, Agent] = {}
    names: list[AgentLike] = []
    for each in (name for item in given for name in (baselines if item == "baselines" else [item])):
        if each not in names:
            names.append(each)
            is_model = isinstance(each, str) and each.startswith(PREFIX)
            loaded = model_agent(str(each).removeprefix(PREFIX)) if is_model else load_agent(each)
            if agents.setdefault(loaded.name, loaded) is not loaded:
                raise InputError(f"two agents are named {loaded.name!r}")
    return list(agents.values())
