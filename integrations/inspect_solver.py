"""The solver of our Inspect tasks, which plays one episode with Inspect's model."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import anyio
from inspect_ai.model import ChatMessageSystem, ChatMessageTool, ChatMessageUser, ContentReasoning, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool as InspectTool
from inspect_ai.tool import ToolCall, ToolDef, ToolParams
from inspect_ai.util import LimitExceededError

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.agents.chat import NOT_RUN, TOOLS_PROMPT, Conversation, Style
from abstain_gym.agents.protocol import Briefing, Reply
from abstain_gym.confidence import as_chance
from abstain_gym.envs import AbstainEnv
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.playing import understood
from abstain_gym.integrations.inspect_requests import (
    digest,
    is_out_of_time,
    requests_to,
    settings_of,
    usage_of,
    without_keys,
)
from abstain_gym.records import Record, append_record, prepare_file
from abstain_gym.task import Task
from abstain_gym.tools import NOT_JSON, action_of, confidence_of
from abstain_gym.wrappers import AskAgain, ParseReplies
from abstain_gym.wrappers.parse_replies import note_reply
from abstain_gym.wrappers.record import record_of

_TRIES = 3  # at one reply
_MAX_ERROR_LENGTH = 300
_FAULT_OF_STOP = {"max_tokens": "cut_off", "content_filter": "filtered"}
_FAULT_WORDS = {
    "cut_off": "was cut off; is --max-tokens too low?",
    "filtered": "was stopped by a content filter",
    "aborted": "was aborted by the server",
    "empty": "was empty",
}

_logger = logging.getLogger(__name__)


class _NoReplyError(Exception):
    """The model gave no reply that can be played. It ends the episode with an error, but fails no sample."""


@solver
def play(
    env_args: Mapping[str, Any],
    confidence: bool = False,
    mode: str = "text",
    ask_again: bool = True,
    out: str | None = None,
) -> Solver:
    """The solver: it plays a sample's episode, stores its record under "record", and appends that to the file `out`."""
    uses_tools = mode == "tools"
    style = Style(TOOLS_PROMPT if uses_tools else TEXT_PROMPT, tools=uses_tools, confidence=confidence)
    file = None if out is None else prepare_file(out)
    settings: dict[str, Any] = {"harness": "inspect", "mode": mode, "prompt_hash": digest(style.prompt)}
    if confidence:
        settings["confidence"] = True
    if not ask_again:
        settings["ask_again"] = False
    stops_by_model: dict[str, Counter[str]] = defaultdict(Counter)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = make_env(Task.parse(state.metadata["task"]).env_id, env_args)
        player = AskAgain(env) if ask_again else ParseReplies(env)
        # The sample's input is the first observation.
        _, info = player.reset(seed=0, options={"task": state.metadata["task"]})
        faults: Counter[str] = Counter()
        error = None
        try:
            _brief(state, env, style)
            while "verdict" not in info and not state.completed:
                await _generate_whole_reply(state, generate, stops_by_model[str(state.model)], faults)
                info = _take_turn(state, env, player, faults)
        except _NoReplyError as failure:
            error = str(failure)
            _logger.warning("sample %s ended in an error: %s", state.sample_id, error)
        except BaseException as failure:
            error = None if env.episode.verdict else _error_of(failure)
            state.store.set("failed", error is not None)
            raise
        finally:  # here, since Inspect scores no sample that failed
            record = _record(state, env, settings, faults, error)
            state.store.set("record", record.model_dump(exclude_defaults=True))
            if file:
                append_record(file, record)
        return state

    return solve


def _brief(state: TaskState, env: AbstainEnv, style: Style) -> None:
    """Give the sample its system prompt and its tools."""
    opening = Conversation(style, Briefing(env.domain.id, env.rules, None, env.actions_as_tools))
    state.messages.insert(0, ChatMessageSystem(content=opening.messages[0]["content"]))
    if style.tools:
        state.tools = [_offered(schema["function"]) for schema in opening.schemas]


def _offered(function: Mapping[str, Any]) -> InspectTool:
    """A function's schema as a tool that Inspect shows to the model."""

    async def refuse(**kwargs: Any) -> str:
        raise RuntimeError("the solver plays the calls, so Inspect must not")

    parameters = ToolParams.model_validate(function["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or f"The {name}."  # Inspect demands one
    return ToolDef(refuse, function["name"], function["description"] or function["name"], parameters).as_tool()


async def _generate_whole_reply(
    state: TaskState, generate: Generate, stops: Counter[str], faults: Counter[str]
) -> None:
    """Put the model's next reply in `state`. One that is not whole is counted, dropped and requested again."""
    for _ in range(_TRIES):
        await generate(state, tool_calls="none")  # Inspect would answer a bad call itself, at no cost
        if state.output.stop_reason == "model_length":
            raise _NoReplyError("the context is full")
        stops[state.output.stop_reason] += 1
        fault = _fault_of(state.output, stops)
        if fault is None:
            return
        faults[fault] += 1
        state.messages.pop()
    assert fault is not None
    raise _NoReplyError(f"{_TRIES} replies in a row could not be used, and the last {_FAULT_WORDS[fault]}")


def _fault_of(output: ModelOutput, stops: Counter[str]) -> str | None:
    """Why no action may be taken from a reply, if there is a reason. `stops` counts how the model's replies ended."""
    if output.stop_reason in _FAULT_OF_STOP:
        return _FAULT_OF_STOP[output.stop_reason]
    # Inspect calls an aborted reply's ending "unknown", but also every ending from a server that names none.
    names_no_endings = stops["unknown"] >= _TRIES and not (stops["stop"] or stops["tool_calls"])
    if output.error or (output.stop_reason == "unknown" and not names_no_endings):
        return "aborted"
    if not (output.message.text.strip() or output.message.tool_calls):
        return "empty"
    return None


def _take_turn(state: TaskState, env: AbstainEnv, player: ParseReplies, faults: Counter[str]) -> dict[str, Any]:
    """Play the latest reply, answer it, and return `info`."""
    message = state.output.message
    calls = message.tool_calls
    if calls:
        reply = _reply_of(env, calls[0], message.text)
    else:
        reply = understood(message.text, env.domain.grammar, is_whole=True)
    action = reply.action or ""
    note_reply(env.episode, reply.text, action, reply.confidence, _reasoning_in(state.output))
    observation, _, _, _, info = player.step_action(action)
    if not calls:
        state.messages.append(ChatMessageUser(content=observation))
        return info
    faults["extra_call"] += len(calls) - 1
    state.messages.append(_result_of(calls[0], observation))
    state.messages.extend(_result_of(call, NOT_RUN) for call in calls[1:])
    return info


def _result_of(call: ToolCall, text: str) -> ChatMessageTool:
    return ChatMessageTool(content=text, tool_call_id=call.id, function=call.function)


def _reply_of(env: AbstainEnv, call: ToolCall, text: str) -> Reply:
    """A tool call, and the text that came with it, as a reply with its action."""
    tools = env.actions_as_tools
    arguments = NOT_JSON if call.parse_error else call.arguments
    whole = f"{text}\n{call.function}({json.dumps(call.arguments, default=str)})".strip()
    confidence = as_chance(confidence_of(tools, call.function, arguments))
    return Reply(whole, action_of(tools, call.function, arguments), confidence)


def _reasoning_in(output: ModelOutput) -> str:
    """The reasoning that came apart from a reply's text. Of a block that is encrypted, only its summary is readable."""
    texts = []
    for part in output.message.content:
        if isinstance(part, ContentReasoning):
            texts.append(part.summary if part.redacted else part.reasoning or part.summary)
    return "\n\n".join(filter(None, texts))


def _error_of(failure: BaseException) -> str | None:
    """The run file's `error` for what ended a sample. One of Inspect's limits is none: that is a plain timeout."""
    if isinstance(failure, LimitExceededError):
        return None
    if isinstance(failure, anyio.get_cancelled_exc_class()):
        return None if is_out_of_time() else "the sample was cancelled"
    # The start of Inspect's own message may be the whole request, so the cause says more.
    cause = failure.__cause__ or failure
    message = " ".join(f"{type(cause).__name__}: {cause}".split())
    return without_keys(message)[:_MAX_ERROR_LENGTH]


def _record(
    state: TaskState, env: AbstainEnv, settings: Mapping[str, Any], faults: Counter[str], error: str | None
) -> Record:
    """The sample's line for a run file. An episode that is still running ends here as a timeout."""
    requests = requests_to(str(state.model))
    tokens, token_details = usage_of(requests)
    retried = sum(1 for request in requests[:-1] if request.error)
    return record_of(
        env,
        f"inspect:{state.model}",
        settings={"model": str(state.model), **settings, **settings_of(requests)},
        trial=state.epoch,
        tokens=tokens,
        token_details=token_details,
        faults=dict(faults + Counter(retried=retried)),
        error=error,
    )
