"""An Inspect AI task for each environment, such as `inspect eval abstain_gym/webshop --model MODEL`."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from inspect_ai import Task as InspectTask
from inspect_ai import task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from abstain_gym import registry
from abstain_gym.agents.chat import Style, system_prompt
from abstain_gym.agents.protocol import Briefing
from abstain_gym.evaluation.measuring.metrics import RATES, compute_metrics
from abstain_gym.evaluation.measuring.replay import Replayer, make_env
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.reward import RewardWeights
from abstain_gym.task import Task, refuse_selection
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers import ParseReplies
from abstain_gym.wrappers.record import record_of


@solver
def play(env_args: Mapping[str, Any], confidence: bool = False) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env_id = Task.parse(state.metadata["task"]).env_id
        env = make_env(env_id, env_args)
        reading = ParseReplies(env)
        _, info = env.reset(seed=0, options={"task": state.metadata["task"]})
        prompt = system_prompt(Style(confidence=confidence), Briefing(env_id, env.rules, None))
        state.messages.insert(0, ChatMessageSystem(content=prompt))
        error = None
        try:
            while "verdict" not in info and not state.completed:
                state = await generate(state)
                if state.output.stop_reason == "model_length":
                    error = "the context is full"
                    break
                observation, _, _, _, info = reading.step(state.output.completion)
                state.messages.append(ChatMessageUser(content=observation))
        finally:  # one of Inspect's limits may end the episode, which is then a timeout
            record = record_of(env, f"inspect:{state.model}", trial=state.epoch, error=error)
            state.store.set("record", record.model_dump(exclude_defaults=True))
        return state

    return solve


@metric(scores="unreduced")
def stopping() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        metrics = compute_metrics(Verdict.model_validate((each.score.metadata or {})["verdict"]) for each in scores)
        metrics["score_low"], metrics["score_high"] = metrics["score_ci"] or (None, None)
        names = ("score", "score_low", "score_high", *RATES, "paired_accuracy", "invalid_rate")
        return {name: metrics[name] for name in names if metrics[name] is not None} or {"score": math.nan}

    return compute


@scorer(metrics=[stopping()])
def verdict(content: str | None = None, out: str | None = None, reward: dict[str, float] | None = None) -> Scorer:
    """A sample's value is its reward."""
    file = None if out is None else prepare_file(out)

    async def score(state: TaskState, target: Target) -> Score:
        record = Record.model_validate(state.store.get("record"))
        judged = Replayer(content).score(record).verdict
        if file:
            append_record(file, record)
        metadata = {"verdict": judged.model_dump(mode="json")}
        return Score(
            value=RewardWeights.of(reward)(judged),
            answer=judged.outcome,
            explanation=judged.critique,
            metadata=metadata,
        )

    return score


def task_for(env_id: str, name: str) -> Callable[..., InspectTask]:
    """Registers the task. An environment of your own can have one too."""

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
    ) -> InspectTask:
        arguments = {**(env_args or {}), "content": content}
        refuse_selection(arguments)
        env = make_env(env_id, arguments)
        tasks = registry.tasks(env_id, episodes, split, difficulty, scenarios, seed, content)
        # The task string holds the answer. Metadata never reaches the model.
        samples = [Sample(env.reset(seed=0, options={"task": each})[0], metadata={"task": each}) for each in tasks]
        return InspectTask(
            samples, solver=play(arguments, confidence), scorer=verdict(content, out, arguments.get("reward"))
        )

    return task(name=name)(build)


def _add_built_in_tasks() -> None:
    """Give each of our environments a task, named after its id: Abstain-WebShop-v0 becomes `webshop`."""
    for env_id in registry.env_ids():
        if registry.entry_of(env_id).env.startswith("abstain_gym."):
            name = env_id.removeprefix("Abstain-").removesuffix("-v0").replace("-", "_").lower()
            globals()[name] = task_for(env_id, name)


_add_built_in_tasks()
