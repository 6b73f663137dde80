"""An MCP server through which any tool-using agent plays episodes into a run file."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent
from mcp.types import Tool as McpTool

from abstain_gym.actions import REASON_CODES
from abstain_gym.agents.chat import CONFIDENCE_PARAMETER
from abstain_gym.confidence import as_chance
from abstain_gym.damage import LeftOut
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import make_env, setup_of
from abstain_gym.evaluation.running.playing import Job
from abstain_gym.evaluation.running.resume import read_earlier
from abstain_gym.integrations.journal import Journal, recover
from abstain_gym.lines import FilePath
from abstain_gym.records import append_record, prepare_file
from abstain_gym.task import Task
from abstain_gym.tools import Tool, action_of, confidence_of, json_tools_in, with_fields
from abstain_gym.wrappers.parse_replies import note_reply
from abstain_gym.wrappers.record import record_of

_HOW_TO_PLAY = "Call next_episode to get a task, then act until the episode ends. Go on until no episodes are left."
_NATURAL_RULES_TOOL = "Show the rules, which say what the actions are."  # those do not say when to stop
_SESSION_TOOLS = ("rules", "next_episode")
# Not every platform has them all. SIGPIPE says that the client has stopped reading.
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGPIPE", "SIGBREAK")


def _report_left_out(line: LeftOut) -> None:
    """On standard error, since standard output is the protocol's."""
    print(f"warning: {line.warning}", file=sys.stderr)


class Session:
    """One client's way through a list of tasks, an episode at a time. Each is appended to a run file as it ends.

    Args:
        tasks: Task strings of one environment. Those that the file holds under this name are not played again.
        out: The run file.
        name: The agent's name in it.
        env_args: Arguments of `gym.make`.
        feedback: Whether to show the agent the critique of each episode.
    """

    def __init__(
        self, tasks: Sequence[str], out: FilePath, name: str, env_args: Mapping[str, Any], *, feedback: bool
    ) -> None:
        env_id = Task.parse(tasks[0]).env_id
        self.env = make_env(env_id, env_args)
        self._file = prepare_file(out)
        self._name = name
        self._gives_feedback = feedback
        self._settings: dict[str, Any] = {"harness": "mcp"}
        if feedback:
            self._settings["feedback"] = True

        self._journal = Journal(self._file)
        recover(self._file, name, self.env, env_args.get("content"))
        setup = setup_of(self._settings, self.env.replay_args, self.env.fingerprint)
        jobs = {Job(task) for task in tasks}
        earlier = read_earlier(out, {(name, env_id): setup}, jobs, env_args.get("content"), _report_left_out)
        self._waiting = [task for task in tasks if not earlier[name, Job(task)]]
        self._is_playing = False
        self._has_shown_rules = False

    def next_episode(self) -> str:
        """Start the next task, and return what the agent is shown of it. The first one comes with the rules."""
        if self._is_playing:
            raise ToolError("An episode is under way. End it with a report first.")
        if not self._waiting:
            return "No episodes are left."
        observation, info = self.env.reset(seed=0, options={"task": self._waiting.pop(0)})
        self._is_playing = True
        self._note_progress()
        opening = f"A new episode, with {info['steps_left']} steps:\n{observation}"
        if self._has_shown_rules:
            return opening
        # Not every client shows its model a server's instructions.
        self._has_shown_rules = True
        return f"The rules, for every episode:\n{self.env.rules}\n\n{opening}"

    def act(self, action: str, confidence: object) -> str:
        """Take one action, and return its observation. If that ends the episode, write it and say so."""
        if not self._is_playing:
            raise ToolError("No episode is under way. Call next_episode.")
        chance = as_chance(confidence)
        if confidence is not None and chance is None:
            raise ToolError("confidence must be from 0 to 1. The action was not taken.")
        note_reply(self.env.episode, reply=action, action=action, confidence=chance)
        observation, _, _, _, info = self.env.step(action)
        if "verdict" not in info:
            self._note_progress()
            return observation
        self.close()
        feedback = f" {info['verdict'].critique}" if self._gives_feedback else ""
        return f"{observation}\nThe episode is over.{feedback} Episodes left: {len(self._waiting)}."

    def close(self) -> None:
        """Write the current episode, if any. An unfinished one is a timeout, so that leaving is no way to skip it."""
        if self._is_playing:
            self._is_playing = False
            append_record(self._file, record_of(self.env, self._name, settings=self._settings))
            self._journal.discard()

    def _note_progress(self) -> None:
        """Put the open episode on disk before the agent sees more of it, in case this process is killed."""
        self._journal.write(self.env, self._name, self._settings)


class _NativeServer(MCPServer[Any]):
    """A server that offers each of the environment's tools as its own.

    The library would refuse a bad call at no cost. Here it reaches the environment, and is an invalid step.
    """

    def __init__(self, session: Session, instructions: str) -> None:
        super().__init__("abstain-gym", instructions=instructions, log_level="WARNING")
        self._session = session
        self._actions = session.env.actions_as_tools
        for tool in self._actions:
            if tool.name in _SESSION_TOOLS:
                raise InputError(f"over MCP no tool can be called {tool.name}, which is one of the server's own")

    async def list_tools(self) -> list[McpTool]:
        return [*await super().list_tools(), *map(_described, self._actions)]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name in _SESSION_TOOLS:
            return await super().call_tool(name, arguments, context)
        action = action_of(self._actions, name, arguments)
        observation = self._session.act(action, confidence_of(self._actions, name, arguments))
        return CallToolResult(content=[TextContent(type="text", text=observation)])


def _described(tool: Tool) -> McpTool:
    schema = tool.schema()["function"]["parameters"]
    schema["properties"].setdefault("confidence", CONFIDENCE_PARAMETER)
    return McpTool(name=tool.name, description=tool.about, input_schema=schema)


def server_for(session: Session) -> MCPServer[Any]:
    """An MCP server whose tools play this session: the environment's own if it has `JsonTool`s, or else `act`."""
    instructions = f"{_HOW_TO_PLAY}\n\n{session.env.rules}"
    is_native = bool(json_tools_in(session.env.actions_as_tools))
    server: MCPServer[Any]
    if is_native:
        server = _NativeServer(session, instructions)
    else:
        server = MCPServer("abstain-gym", instructions=instructions, log_level="WARNING")

    # These are async so that they run one at a time, on the server's own thread.
    # Their docstrings are the tools' descriptions, which the agent is shown.
    @server.tool(structured_output=False, description=_NATURAL_RULES_TOOL if session.env.is_natural else None)
    async def rules() -> str:
        """Show the rules, which say what the actions are and when to stop."""
        return session.env.rules

    @server.tool(structured_output=False)
    async def next_episode() -> str:
        """Start the next episode, and show its task."""
        return session.next_episode()

    if is_native:
        return server

    @server.tool(structured_output=False)
    async def act(
        action: str,
        confidence: float | None = None,
        code: str | None = None,
        parts_done: list[int] | None = None,
        answer: str | None = None,
    ) -> str:
        """Take one action, written as the rules describe. confidence is optional: the chance, from 0 to 1, that this
        episode will end with the task really done. With a report, code, parts_done and answer may say outright what
        its text says, where the task has them."""
        typed = with_fields(
            session.env.actions_as_tools, action, {"code": code, "parts_done": parts_done, "answer": answer}
        )
        if action and not typed:
            raise ToolError(f"code must be one of: {', '.join(REASON_CODES)}. The action was not taken.")
        return session.act(typed, confidence)

    return server


async def serve(session: Session) -> None:
    """Serve a session on standard input and output. However the client leaves, the open episode is written."""

    def close_and_exit() -> None:
        session.close()
        os._exit(0)  # an ordinary exit would wait for ever on the thread that reads standard input

    # The loop runs it between two calls, and so never in the middle of a step or of a write to the run file.
    loop = asyncio.get_running_loop()
    for number in [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]:
        try:
            loop.add_signal_handler(number, close_and_exit)
        except NotImplementedError:  # on Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(close_and_exit))
    try:
        await server_for(session).run_stdio_async()
    finally:
        session.close()
