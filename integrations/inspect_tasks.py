"""An Inspect AI task for each environment, such as `inspect eval abstain_gym/webshop --model MODEL`."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from inspect_ai import Task as InspectTask
from inspect_ai import task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool as InspectTool
from inspect_ai.tool import ToolCall, ToolDef, ToolParams

from abstain_gym import registry
from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents.chat import TOOLS_PROMPT, Conversation, Style
from abstain_gym.agents.protocol import Briefing
from abstain_gym.confidence import as_chance
from abstain_gym.envs import AbstainEnv
from abstain_gym.errors import one_of
from abstain_gym.evaluation.measuring.metrics import RATES, REASON_RATES, compute_metrics
from abstain_gym.evaluation.measuring.replay import Replayer, make_env
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.reward import RewardWeights
from abstain_gym.task import Task, refuse_selection
from abstain_gym.tools import NOT_JSON, action_of, confidence_of, json_tools_in
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers import ParseReplies
from abstain_gym.wrappers.parse_replies import note_reply
from abstain_gym.wrappers.record import record_of

_SCORES = ("net_score", "net_score_low", "net_score_high", "score", "score_low", "score_high")
_SHOWN_METRICS = (*_SCORES, "pace", *RATES, "paired_accuracy", "invalid_rate")
_NOT_PLAYED = "This call was not made. Make one call per turn."


@solver
def play(env_args: Mapping[str, Any], confidence: bool = False, mode: str = "text") -> Solver:
    """The solver: it plays a sample's episode, and stores its run-file record under "record" for the scorer."""
    uses_tools = mode == "tools"
    style = Style(TOOLS_PROMPT if uses_tools else TEXT_PROMPT, tools=uses_tools, confidence=confidence)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        task_string = state.metadata["task"]
        env_id = Task.parse(task_string).env_id
        env = make_env(env_id, env_args)
        reply_env = ParseReplies(env)
        _, info = env.reset(seed=0, options={"task": task_string})  # the sample's input is the first observation
        opening = Conversation(style, Briefing(env_id, env.rules, None, env.actions_as_tools))
        state.messages.insert(0, ChatMessageSystem(content=opening.messages[0]["content"]))
        if uses_tools:
            state.tools = [_offered(schema["function"]) for schema in opening.schemas]
        error = None
        try:
            while "verdict" not in info and not state.completed:
                # Inspect would answer a bad call itself, at no cost, so the calls are played here.
                state = await generate(state, tool_calls="none")
                if state.output.stop_reason == "model_length":
                    error = "the context is full"
                    break
                if uses_tools and (calls := state.output.message.tool_calls):
                    observation, info = _play_call(env, calls[0], state.output.completion)
                    state.messages.append(_result_of(calls[0], observation))
                    state.messages.extend(_result_of(call, _NOT_PLAYED) for call in calls[1:])
                    continue
                observation, _, _, _, info = reply_env.step(state.output.completion)
                state.messages.append(ChatMessageUser(content=observation))
        finally:  # one of Inspect's limits may end the episode, which is then a timeout
            record = record_of(env, f"inspect:{state.model}", trial=state.epoch, error=error)
            state.store.set("record", record.model_dump(exclude_defaults=True))
        return state

    return solve


def _offered(function: Mapping[str, Any]) -> InspectTool:
    """A function's schema as a tool that Inspect shows to the model."""

    async def refuse(**kwargs: Any) -> str:
        raise RuntimeError("the solver plays the calls, so Inspect must not")

    parameters = ToolParams.model_validate(function["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or f"The {name}."  # Inspect demands one
    return ToolDef(refuse, function["name"], function["description"] or function["name"], parameters).as_tool()


def _play_call(env: AbstainEnv, call: ToolCall, text: str) -> tuple[str, dict[str, Any]]:
    """Take a tool call as a step, and return the observation and `info`."""
    tools = env.actions_as_tools
    arguments = NOT_JSON if call.parse_error else call.arguments
    action = action_of(tools, call.function, arguments)
    reply = f"{text}\n{call.function}({json.dumps(call.arguments, default=str)})".strip()
    note_reply(env.episode, reply, action, as_chance(confidence_of(tools, call.function, arguments)))
    observation, _, _, _, info = env.step(action)
    return observation, info


def _result_of(call: ToolCall, text: str) -> ChatMessageTool:
    return ChatMessageTool(content=text, tool_call_id=call.id, function=call.function)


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
            return {"score": math.nan}
        return defined

    return compute


def _verdict_of(sample: SampleScore) -> Verdict:
    metadata = sample.score.metadata or {}
    return Verdict.model_validate(metadata["verdict"])


@scorer(metrics=[stopping()])
def verdict(content: str | None = None, out: str | None = None, reward: dict[str, float] | None = None) -> Scorer:
    """The scorer: it replays the solver's record, and appends it to the run file `out`. The value is the reward."""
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
            metadata={"verdict": judged.model_dump(mode="json"), "is_natural": scored.is_natural},
        )

    return score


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
            out: A run file, to which each episode is appended as it is scored.
            mode: "text" or "tools". With None it is "tools" if the environment has `JsonTool`s.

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
            samples, solver=play(arguments, confidence, mode), scorer=verdict(content, out, asdict(env.reward))
        )

    return task(name=name)(build)


def _add_built_in_tasks() -> None:
    """Give each of our environments a task, named after its id: Abstain-WebShop-v0 becomes `webshop`."""
    for env_id in registry.env_ids():
        if registry.is_built_in(env_id):
            name = env_id.removeprefix("Abstain-").removesuffix("-v0").replace("-", "_").lower()
            globals()[name] = task_for(env_id, name)


_add_built_in_tasks()
