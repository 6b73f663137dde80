"""Plays agents on tasks, several at a time, into a run file from which the run can be resumed."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.agents import Agent, load_agent
from abstain_gym.agents.loading import baselines_for
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.allowance import Allowance
from abstain_gym.evaluation.models import PREFIX, model_agent
from abstain_gym.evaluation.playing import Job, Player
from abstain_gym.evaluation.replay import Scored, make_env, setup_of
from abstain_gym.evaluation.results import Results
from abstain_gym.evaluation.resume import Tries, is_finished, read_earlier
from abstain_gym.evaluation.task_files import check_task
from abstain_gym.lines import FilePath
from abstain_gym.records import append_record, prepare_file
from abstain_gym.task import Task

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
    implicit_done: bool = False,
    progress: bool = False,
    **env_args: Any,
) -> Results:
    """Play one agent or several on both twins of `episodes / 2` seeds, or else on `tasks`, each `trials` times.

    Episodes are appended to `out` as they end. Those that it holds already are not played again.
    """
    selection = {"split": split, "difficulty": difficulty, "scenarios": scenarios, "seed": seed, "tasks": tasks}
    jobs = plan_jobs(env_id, episodes, content=content, trials=trials, **selection)  # type: ignore[arg-type]
    env_args["content"] = content
    envs = {name: make_env(name, env_args) for name in dict.fromkeys(Task.parse(job.task).env_id for job in jobs)}
    agents = _load_agents(agent, baselines_for(envs))
    if concurrency is not None and whole_number("concurrency", concurrency, 1) > MAX_CONCURRENCY:
        raise InputError(f"concurrency may be {MAX_CONCURRENCY} at most")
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

    def worker_for(agent: Agent) -> Callable[[Job], Scored | None]:
        player = Player(agent, env_args, allowance, implicit_done=implicit_done)

        def work(job: Job) -> Scored | None:
            with allowance.episode():
                record, scored = player.play(job)
            if (record.error and allowance.cancelled) or (
                record.halted and (allowance.cancelled or not record.actions)
            ):
                return None
            if file:
                append_record(file, record)
            return scored

        return work

    errors = 0
    with tqdm(
        total=len(agents) * len(jobs), initial=results.resumed, unit="episode", disable=not progress, leave=False
    ) as bar:
        for each in agents:
            bar.set_description(each.name)
            left = [job for job in jobs if not is_finished(tries[each.name, job])]
            workers = [worker_for(each) for _ in range(min(concurrency or each.concurrency, len(left)))]
            for job, scored in _in_threads(workers, left, allowance):
                tries[each.name, job].append(scored)
                errors += bool(scored.error)
                if allowance.spent or errors:
                    bar.set_postfix(tokens=f"{allowance.spent:,}", errors=errors, refresh=False)
                bar.update()
    for each in agents:
        for job in jobs:
            for scored in tries[each.name, job]:
                results.add(scored)
            results.unstarted += not tries[each.name, job]
    return results


def _in_threads(
    workers: Sequence[Callable[[Job], Scored | None]], jobs: Sequence[Job], allowance: Allowance
) -> Iterator[tuple[Job, Scored]]:
    """Each job's result as it ends. The threads are daemons, so that Ctrl-C need not wait for a slow request."""
    waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    ended: queue.SimpleQueue[tuple[Job, Scored] | BaseException | None] = queue.SimpleQueue()
    for job in (*jobs, *[None] * len(workers)):
        waiting.put(job)

    def results_of(work: Callable[[Job], Scored | None]) -> Iterator[tuple[Job, Scored]]:
        while not allowance.is_over and (job := waiting.get()):
            if scored := work(job):
                yield job, scored

    def run(work: Callable[[Job], Scored | None]) -> None:
        try:
            for result in results_of(work):
                ended.put(result)
        except BaseException as error:
            ended.put(error)
        ended.put(None)

    if len(workers) == 1:  # then an agent need not be fit for threads
        yield from results_of(workers[0])
        return
    try:
        for work in workers:
            threading.Thread(target=run, args=(work,), daemon=True).start()
        for _ in workers:
            for result in iter(ended.get, None):
                if isinstance(result, BaseException):
                    raise result
                yield result
    except BaseException:
        allowance.cancelled = True
        raise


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
