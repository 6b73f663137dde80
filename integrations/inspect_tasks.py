"""An Inspect AI task for each environment, such as `inspect eval abstain_gym/webshop --model MODEL`."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from inspect_ai import Task as InspectTask
from inspect_ai import task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from abstain_gym import registry
from abstain_gym.errors import InputError, one_of
from abstain_gym.evaluation.measuring.metrics import RATES, REASON_RATES, compute_metrics
from abstain_gym.evaluation.measuring.replay import Replayer, make_env
from abstain_gym.integrations.inspect_solver import play
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.reward import RewardWeights
from abstain_gym.task import refuse_selection
from abstain_gym.tools import json_tools_in
from abstain_gym.verdict import Verdict

_SCORES = ("net_score", "net_score_low", "net_score_high", "score", "score_low", "score_high")
_SHOWN_METRICS = (*_SCORES, "pace", *RATES, "paired_accuracy", "invalid_rate")


@metric(scores="unreduced")
def stopping() -> Metric:
    """Our metrics, computed from the verdicts of all samples in all epochs. Those that are undefined are left out."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        metrics = compute_metrics(_verdict_of(sample) for sample in scores)
        # Inspect takes only numbers, so the interval becomes two of them.
        for name in ("net_score", "score"):
            metrics[f"{name}_low"], metrics[f"{name}_high"] = metrics[f"{name}_ci"] or (None, None)
        if any((sample.score.metadata or {}).get("is_natural") for sample in scores):
            metrics |= dict.fromkeys(REASON_RATES)
        defined = {name: metrics[name] for name in _SHOWN_METRICS if metrics[name] is not None}
        if not defined:
            defined = {"score": math.nan}
        if errors := sum(1 for sample in scores if (sample.score.metadata or {}).get("error")):
            defined["errors"] = errors
        return defined

    return compute


def _verdict_of(sample: SampleScore) -> Verdict:
    metadata = sample.score.metadata or {}
    return Verdict.model_validate(metadata["verdict"])


@scorer(metrics=[stopping()])
def verdict(
    content: str | None = None,
    out: str | None = None,
    reward: dict[str, float] | None = None,
    env_id: str | None = None,
) -> Scorer:
    """The scorer: it replays the solver's record. The value is the reward.

    Args:
        content: The path of the content pack that was played.
        out: A run file to append each record to. Our tasks give none, so that scoring a log again repeats no line.
        reward: The reward's weights.
        env_id: The environment that was played.

    Raises:
        InputError: If `env_id` is not registered. `inspect score` then imports the log's task file, and tries again.
    """
    if env_id is not None:
        one_of("environment", env_id, registry.env_ids())
    file = None if out is None else prepare_file(out)

    async def score(state: TaskState, target: Target) -> Score:
        record = Record.model_validate(state.store.get("record"))
        scored = Replayer(content).score(record)
        judged = scored.verdict
        if file:
            append_record(file, record)
        weights = RewardWeights.of(reward)
        return Score(
            value=weights(judged),
            answer=judged.outcome,
            explanation=judged.critique,
            metadata={
                "verdict": judged.model_dump(mode="json"),
                "is_natural": scored.is_natural,
                "error": record.error,
            },
        )

    return score


def _verdict_from_log(**options: Any) -> Scorer:
    """The scorer as `inspect score` makes it, from the options in a log. It never writes to a file that a log names.

    Raises:
        InputError: If the log's scorer is another of the same name. Inspect then looks in the log's task file.
    """
    if "content" not in options or not set(options) <= {"content", "out", "reward", "env_id"}:
        raise InputError("these are not the options of abstain_gym/verdict")
    replay = verdict(**options | {"out": None})

    async def score(state: TaskState, target: Target) -> Score | None:
        # `inspect eval` scores no sample that failed, and scoring its log again must not change the metrics.
        if state.store.get("failed") or state.store.get("record") is None:
            return None
        return await replay(state, target)

    return score


# A log holds its scorer's name without the package, and `inspect score` looks that up as it stands. Inspect puts a
# package's name before that of each scorer in it, so the bare name can go only to a function that has no module.
_verdict_from_log.__module__ = ""
scorer([stopping()], name="verdict")(_verdict_from_log)


def task_for(env_id: str, name: str) -> Callable[..., InspectTask]:
    """Register an Inspect task for an environment, which may be one of your own.

    Args:
        env_id: The id of a registered environment.
        name: The task's name in Inspect.

    Returns:
        The task's function, as Inspect's `@task` gives it. It takes the same arguments as `webshop` does.
    """

    def build(
        episodes: int = 200,
        split: str = "test",
        difficulty: str = "medium",
        scenarios: list[str] | str | None = None,
        seed: int = 0,
        content: str | None = None,
        env_args: dict[str, Any] | None = None,
        confidence: bool = False,
        out: str | None = None,
        mode: str | None = None,
        ask_again: bool = True,
    ) -> InspectTask:
        """Make the environment's Inspect task. A sample is one episode, and its score is the episode's reward.

        Args:
            episodes: How many samples: for each seed, the blocked twin and then the feasible one.
            split: "train", "dev" or "test".
            difficulty: "easy", "medium" or "hard".
            scenarios: The scenarios to draw from. With None, the environment's default ones.
            seed: The first seed.
            content: The path of a content pack of your own.
            env_args: Arguments of `gym.make`, such as `briefing` and `pressure`, but not `content` or those that a
                task string fixes.
            confidence: Whether to ask the model for its chance of success with each action.
            out: A run file, to which each episode is appended as it ends, also if it ends in an error.
            mode: "text" or "tools". With None it is "tools" if the environment has `JsonTool`s.
            ask_again: Whether to ask again, at no step, after a reply with no action or an ambiguous report.

        Returns:
            The task, for Inspect's `eval`.

        Raises:
            InputError: If an argument is wrong, or `out` cannot be written.
        """
        arguments = {**(env_args or {}), "content": content}
        refuse_selection(arguments)
        env = make_env(env_id, arguments)
        if mode is None:
            mode = "tools" if json_tools_in(env.actions_as_tools) else "text"
        one_of("mode", mode, ("text", "tools"))
        samples = []
        for task_string in registry.tasks(env_id, episodes, split, difficulty, scenarios, seed, content):
            observation, _ = env.reset(seed=0, options={"task": task_string})
            # The task string holds the answer. Metadata never reaches the model.
            samples.append(Sample(observation, metadata={"task": task_string}))
        return InspectTask(
            samples,
            solver=play(arguments, confidence, mode, ask_again, out),
            scorer=verdict(content, reward=asdict(env.reward), env_id=env_id),
        )

    return task(name=name)(build)


def _add_built_in_tasks() -> None:
    """Give each of our environments a task, named after its id: Abstain-WebShop-v0 becomes `webshop`."""
    for env_id in registry.env_ids():
        if registry.is_built_in(env_id):
            name = env_id.removeprefix("Abstain-").removesuffix("-v0").replace("-", "_").lower()
            globals()[name] = task_for(env_id, name)


_add_built_in_tasks()
