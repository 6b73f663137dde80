"""Plays agents on tasks, several at a time, into a run file from which the run can be resumed."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from abstain_gym import locks, registry
from abstain_gym.agents import Agent, load_agent
from abstain_gym.agents.loading import baselines_for
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.measuring.replay import Scored, make_env, setup_of
from abstain_gym.evaluation.measuring.results import Results
from abstain_gym.evaluation.running.allowance import Allowance
from abstain_gym.evaluation.running.false_start import FalseStartWatch
from abstain_gym.evaluation.running.playing import Job, Player, TaskArgs, recorded_settings, setting_key
from abstain_gym.evaluation.running.ray_cluster import ray_cluster
from abstain_gym.evaluation.running.resume import Tries, is_finished, read_earlier
from abstain_gym.evaluation.running.suites import public_episodes
from abstain_gym.evaluation.running.task_files import check_task
from abstain_gym.evaluation.running.threads import play_here
from abstain_gym.evaluation.running.workers import Cluster, play_on, processes
from abstain_gym.evaluation.teaching.models import is_model, model_agent
from abstain_gym.lines import FilePath
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.task import Task, refuse_selection

AgentLike = str | Callable[..., Any] | Agent
"""One agent, in any form that `evaluate` takes."""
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
    """List the episodes that `evaluate` plays with these arguments: every task once, and again for each further trial.

    A task that is listed twice is played twice, as two trials.
    """
    if tasks is None:
        count = whole_number("episodes", episodes, 1)
        known_id = one_of("environment", env_id, [*registry.env_ids(), registry.MIX])
        task_strings = registry.tasks(known_id, count, split, difficulty, scenarios, seed, content)
    else:
        is_given = {"split": split != "test", "difficulty": difficulty != "medium", "scenarios": scenarios is not None}
        refuse_selection(name for name in is_given if is_given[name])
        task_strings = _checked_tasks(tasks, env_id, content)
    jobs = []
    times_listed: Counter[str] = Counter()
    for task in task_strings * whole_number("trials", trials, 1):
        times_listed[task] += 1
        jobs.append(Job(task, trial=times_listed[task]))
    return jobs


def _checked_tasks(task_strings: Iterable[str], env_id: str | None, content: Content) -> list[str]:
    """The user's task strings in their standard spelling. Each must exist, and belong to `env_id` if that names one."""
    tasks = [check_task(text, content) for text in task_strings]
    if env_id is not None and env_id != registry.MIX:
        for task in tasks:
            one_of("environment in the task string", task.env_id, [str(env_id)])
    return [str(task) for task in tasks]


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
    suite: str | None = None,
    ask_again: bool = True,
    **env_args: Any,
) -> Results:
    """Play one agent or several on the same tasks, and score them.

    Args:
        env_id: A registered environment, or the mix. It may be None if `tasks` or `suite` is given.
        agent: One agent or several. Each is a baseline's name, "baselines" for all that fit, "openai:MODEL",
            "anthropic:MODEL", an `Agent`, a callable, or a callable's name as "module:callable". The callable takes
            an observation and its `info` and returns an action, or else takes the rules and returns such a callable
            for one episode.
        episodes: How many tasks to play: both twins of half as many seeds.
        split: "train", "dev" or "test".
        difficulty: "easy", "medium" or "hard".
        scenarios: The scenarios to cover evenly. None is the environment's default set.
        seed: The first seed.
        tasks: Task strings to play instead. `episodes` and `seed` are then ignored, and `split`, `difficulty` and
            `scenarios` must be left as they are.
        content: The folder of a content pack, or None for the shipped content.
        trials: How many times each task is played.
        out: A run file, to which each episode is appended as it ends. Those that it holds already are not played
            again, unless they ended in an error or were halted.
        concurrency: How many episodes to play at once, in threads. None leaves it to the agent: 8 for a model.
        max_total_tokens: No request is sent once so many tokens are spent, counting this run's lines in `out`.
        workers: How many processes play. Above 1, it excludes `concurrency`, `max_total_tokens` and `ray`.
        ray: The address of a running Ray cluster to play on. It excludes `concurrency` and `max_total_tokens`.
        implicit_done: Whether to play through the `ImplicitDone` wrapper, for agents that never report `done`.
        progress: Whether to show a progress bar.
        suite: The name of a suite whose public episodes to play, as with `tasks`, each with the suite's arguments.
            It excludes `tasks`, `content` and `env_args`.
        ask_again: Whether a model whose reply has no action, or an unclear report, is asked again as by `AskAgain`.
        **env_args: Further arguments of the environments, such as `max_steps`, `briefing` and `pressure`.

    Returns:
        The scored episodes, those resumed from `out` included. An agent's exception ends only its own episode,
        which is kept with its error.

    Raises:
        InputError: An argument is invalid, or `out` holds episodes of an agent of the same name that may differ.
        SetupError: A model's key, name or address is wrong, its credit is used up, or an agent's first six episodes
            all fail alike.
    """
    task_args: TaskArgs = {}
    if suite is not None:
        if tasks is not None or content is not None or env_args:
            raise InputError("a suite sets its own tasks, content and arguments of the environments")
        task_args = public_episodes(suite)
        tasks = list(task_args)
    jobs = plan_jobs(
        env_id,
        episodes,
        split=split,
        difficulty=difficulty,
        scenarios=scenarios,
        seed=seed,
        tasks=tasks,
        content=content,
        trials=trials,
    )
    refuse_selection(env_args)
    env_args["content"] = Path(content).absolute() if content else content
    groups = _groups_of(jobs, env_args, task_args)
    has_pressure = any(group.env.pressure for group in groups)
    agents = _load_agents(agent, baselines_for((group.env_id for group in groups), pressure=has_pressure))
    if not ask_again:
        agents = [each._replace(asks_again=False) if each.replies else each for each in agents]
    _check_examples(agents, groups)
    _check_parallelism(concurrency, max_total_tokens, workers, ray)
    if max_total_tokens is not None:
        max_total_tokens = whole_number("max_total_tokens", max_total_tokens, 1)

    results = Results()
    results.is_suite = suite is not None
    file = None if out is None else prepare_file(out, results.notes.append)
    claims = [(each.name, group.env_id) for each in agents for group in groups]
    with nullcontext() if out is None else locks.playing(out, claims):
        tries = Tries(list)
        if out is not None and Path(out).is_file():  # a device such as /dev/null can be written to, but not resumed
            tries = read_earlier(out, _setups(agents, groups, implicit_done), set(jobs), content, results.leave_out)
        results.resumed = sum(1 for job_tries in tries.values() if is_finished(job_tries))

        run = _Run(
            agents=agents,
            jobs=jobs,
            env_args=env_args,
            task_args=task_args,
            implicit_done=implicit_done,
            concurrency=concurrency,
            allowance=Allowance(max_total_tokens, spent=_tokens_spent(tries)),
            file=file,
            tries=tries,
        )
        total = len(agents) * len(jobs)
        bar = tqdm(total=total, initial=results.resumed, unit="episode", disable=not progress, leave=False)
        with bar, _open_cluster(workers, ray) as cluster:
            run.play(cluster, bar)
    run.add_to(results)
    return results


class _Group(NamedTuple):
    """The tasks of a run that are played in one environment with the same arguments."""

    env_id: str
    env_args: Mapping[str, Any]
    env: AbstainEnv
    tasks: list[str]


def _groups_of(jobs: Sequence[Job], env_args: Mapping[str, Any], task_args: TaskArgs) -> list[_Group]:
    """Group the tasks, and make each group's environment, which checks its arguments."""
    groups: dict[str, _Group] = {}
    for job in jobs:
        env_id = Task.parse(job.task).env_id
        own_args = task_args.get(job.task, {})
        key = setting_key(env_id, own_args)
        if key not in groups:
            all_args = {**env_args, **own_args}
            groups[key] = _Group(env_id, all_args, make_env(env_id, all_args), [])
        groups[key].tasks.append(job.task)
    return list(groups.values())


@dataclass
class _Run:
    """One call of `evaluate` with its arguments checked: who plays what, and the episodes so far."""

    agents: Sequence[Agent]
    jobs: Sequence[Job]
    env_args: Mapping[str, Any]
    task_args: TaskArgs
    implicit_done: bool
    concurrency: int | None
    allowance: Allowance
    file: Path | None
    tries: Tries

    def play(self, cluster: Cluster | None, bar: "tqdm[Any]") -> None:
        """Play every unfinished job, agent by agent, on the cluster or else in this process."""
        errors = 0
        for agent in self.agents:
            bar.set_description(agent.name)
            for scored in self._watched(agent, cluster):
                job = Job(scored.verdict.task, scored.trial)
                self.tries[agent.name, job].append(scored)
                if scored.error:
                    errors += 1
                if self.allowance.spent or errors:
                    bar.set_postfix(tokens=f"{self.allowance.spent:,}", errors=errors, refresh=False)
                bar.update()

    def add_to(self, results: Results) -> None:
        """Add the episodes in the order of the jobs, whatever the order in which they ended."""
        for agent in self.agents:
            for job in self.jobs:
                job_tries = self.tries[agent.name, job]
                for scored in job_tries:
                    results.add(scored)
                env_id = Task.parse(job.task).env_id
                results.unstarted[agent.name, env_id] += 0 if job_tries else 1

    def _watched(self, agent: Agent, cluster: Cluster | None) -> Generator[Scored]:
        """Play an agent's unfinished jobs, unless the first of them all fail alike."""
        unfinished = [job for job in self.jobs if not is_finished(self.tries[agent.name, job])]
        # What is left of a resumed run may well be only the episodes that always fail.
        has_played_well = len(unfinished) < len(self.jobs)
        watch = FalseStartWatch(agent.name, [] if has_played_well else unfinished)
        with closing(self._play_agent(agent, unfinished, cluster)) as episodes:  # closing it stops the threads
            for scored in episodes:
                watch.see(Job(scored.verdict.task, scored.trial), scored.error)
                yield scored

    def _play_agent(self, agent: Agent, unfinished: Sequence[Job], cluster: Cluster | None) -> Generator[Scored]:
        new_player = partial(Player, agent, self.env_args, implicit_done=self.implicit_done, task_args=self.task_args)
        if cluster is None:
            threads = agent.concurrency if self.concurrency is None else self.concurrency
            players = [new_player(self.allowance) for _ in range(min(threads, len(unfinished)))]
            yield from play_here(players, unfinished, self.allowance, self._write)
            return
        is_costly = agent.concurrency > 1  # an agent asks for threads when it waits on requests
        for record, scored in play_on(cluster, new_player, unfinished, is_costly=is_costly):
            self._write(record)
            self.allowance.spend(record.tokens)
            yield scored

    def _write(self, record: Record) -> None:
        if self.file is not None:
            append_record(self.file, record)


def _setups(
    agents: Sequence[Agent], groups: Sequence[_Group], implicit_done: bool
) -> dict[tuple[str, str], str | None]:
    """What a run file's lines must match to be resumed, in the form that `read_earlier` takes."""
    setups: dict[tuple[str, str], str | None] = {}
    for agent in agents:
        settings = recorded_settings(agent, implicit_done=implicit_done)
        for env_id, _, env, tasks in groups:
            setup = None if agent.settings is None else setup_of(settings, env.replay_args, env.fingerprint)
            if (agent.name, env_id) in setups:  # a further group of a suite
                setups.update({(agent.name, task): setup for task in tasks})
            else:
                setups[agent.name, env_id] = setup
    return setups


def _tokens_spent(tries: Tries) -> int:
    episodes = (episode for job_tries in tries.values() for episode in job_tries)
    return sum(sum(episode.tokens.values()) for episode in episodes)


def _open_cluster(workers: int, ray: str | None) -> AbstractContextManager[Cluster | None]:
    """A context that gives the cluster to play on, or None to play in this process."""
    if ray is not None:
        return ray_cluster(ray)
    if workers > 1:
        return processes(workers)
    return nullcontext()


def _check_examples(agents: Sequence[Agent], groups: Sequence[_Group]) -> None:
    """Make each agent's examples once, so that a prompt or playbook that does not fit is refused before any request."""
    for agent in agents:
        if agent.study:
            for group in groups:
                agent.study(group.env_id, group.env_args)


def _check_parallelism(concurrency: int | None, max_total_tokens: int | None, workers: int, ray: str | None) -> None:
    if concurrency is not None:
        _check_count("concurrency", concurrency)
    _check_count("workers", workers)
    if workers > 1 and ray is not None:
        raise InputError("workers and ray cannot be combined")
    uses_other_processes = workers > 1 or ray is not None
    if uses_other_processes and (concurrency or max_total_tokens):
        raise InputError("concurrency and max_total_tokens work within one process, so not with workers or ray")


def _check_count(name: str, count: int) -> None:
    if whole_number(name, count, 1) > MAX_CONCURRENCY:
        raise InputError(f"{name} may be {MAX_CONCURRENCY} at most")


def _load_agents(agent: AgentLike | Iterable[AgentLike], baselines: Sequence[str]) -> list[Agent]:
    """Load the agents that `evaluate` was given. Their names must differ, since results are grouped by name."""
    by_name: dict[str, Agent] = {}
    for request in _distinct_requests(agent, baselines):
        loaded = model_agent(request) if isinstance(request, str) and is_model(request) else load_agent(request)
        if loaded.name in by_name and by_name[loaded.name] is not loaded:
            raise InputError(f"two agents are named {loaded.name!r}")
        by_name[loaded.name] = loaded
    return list(by_name.values())


def _distinct_requests(agent: AgentLike | Iterable[AgentLike], baselines: Sequence[str]) -> list[AgentLike]:
    """The agents that were asked for, each once, with "baselines" replaced by their names."""
    # An `Agent` is a tuple, and so iterable, but it is one agent.
    given = [agent] if isinstance(agent, str | Agent) or callable(agent) else list(agent)
    distinct: list[AgentLike] = []  # not a set, since an `Agent` with settings cannot be hashed
    for item in given:
        requests = baselines if item == "baselines" else [item]
        for request in requests:
            if request not in distinct:
                distinct.append(request)
    return distinct
