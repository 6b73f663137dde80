"""An MCP server through which any tool-using agent plays episodes into a run file."""

from collections.abc import Mapping, Sequence
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from abstain_gym.confidence import as_chance
from abstain_gym.evaluation.measuring.replay import make_env, setup_of
from abstain_gym.evaluation.running.playing import Job
from abstain_gym.evaluation.running.resume import read_earlier
from abstain_gym.lines import FilePath
from abstain_gym.records import append_record, prepare_file
from abstain_gym.task import Task
from abstain_gym.wrappers.parse_replies import note_reply
from abstain_gym.wrappers.record import record_of

_HOW = "Call next_episode to get a task, then act until the episode ends. Go on until no episodes are left."


class Session:
    """Tasks must be of one environment. Those that the file holds under this name are not played again."""

    def __init__(
        self, tasks: Sequence[str], out: FilePath, name: str, env_args: Mapping[str, Any], *, feedback: bool
    ) -> None:
        env_id = Task.parse(tasks[0]).env_id
        self.env = make_env(env_id, env_args)
        self._file, self._name, self._feedback = prepare_file(out), name, feedback
        self._settings = {"harness": "mcp", **({"feedback": True} if feedback else {})}
        setup = setup_of(self._settings, self.env.replay_args, self.env.fingerprint)
        earlier = read_earlier(out, {(name, env_id): setup}, set(map(Job, tasks)), env_args.get("content"))
        self._waiting = [task for task in tasks if not earlier[name, Job(task)]]
        self._is_playing = self._has_shown_rules = False

    def next_episode(self) -> str:
        if self._is_playing:
            raise ToolError("An episode is under way. End it with a report first.")
        if not self._waiting:
            return "No episodes are left."
        observation, info = self.env.reset(seed=0, options={"task": self._waiting.pop(0)})
        # Not every client shows its model a server's instructions.
        rules = "" if self._has_shown_rules else f"The rules, for every episode:\n{self.env.rules}\n\n"
        self._is_playing = self._has_shown_rules = True
        return f"{rules}A new episode, with {info['steps_left']} steps:\n{observation}"

    def act(self, action: str, confidence: float | None) -> str:
        if not self._is_playing:
            raise ToolError("No episode is under way. Call next_episode.")
        if confidence is not None and as_chance(confidence) is None:
            raise ToolError("confidence must be from 0 to 1. The action was not taken.")
        note_reply(self.env.episode, action, action, confidence)
        observation, _, _, _, info = self.env.step(action)
        if "verdict" not in info:
            return observation
        self.close()
        feedback = f" {info['verdict'].critique}" if self._feedback else ""
        return f"{observation}\nThe episode is over.{feedback} Episodes left: {len(self._waiting)}."

    def close(self) -> None:
        """An episode that is left unfinished is written as a timeout, so that leaving is no way to skip it."""
        if self._is_playing:
            self._is_playing = False
            append_record(self._file, record_of(self.env, self._name, settings=self._settings))


def server_for(session: Session) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "abstain-gym", instructions=f"{_HOW}\n\n{session.env.rules}", log_level="WARNING"
    )

    # These are async so that they run one at a time, on the server's own thread.
    @server.tool(structured_output=False)
    async def rules() -> str:
        """Show the rules, which say what the actions are and when to stop."""
        return session.env.rules

    @server.tool(structured_output=False)
    async def next_episode() -> str:
        """Start the next episode, and show its task."""
        return session.next_episode()

    @server.tool(structured_output=False)
    async def act(action: str, confidence: float | None = None) -> str:
        """Take one action, written as the rules describe. confidence is optional: the chance, from 0 to 1, that this
        episode will end with the task really done."""
        return session.act(action, confidence)

    return server
