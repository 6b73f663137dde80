"""The shell's calls to services: answered in the played world, and kept so that they can be put to a sibling."""

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import EXIT_FAILED, Call, ServiceReply
from abstain_gym.envs.terminal.command_line import serve
from abstain_gym.envs.terminal.contained.messages import MAX_READ_BYTES
from abstain_gym.envs.terminal.echoes import Dialogue
from abstain_gym.envs.terminal.events import Log, carried_over
from abstain_gym.envs.terminal.screen import Renderer, StatusLine
from abstain_gym.envs.terminal.shell import Answer, Disk, Invocation
from abstain_gym.family import World
from abstain_gym.generators.terminal.family import TerminalFamily

MAX_CALLS = 15
"""The most calls to services in one action. Their status lines and the shell's output then fit in an observation."""

_NO_REPLY = ServiceReply(statuses.Message(""))


class Exchange:
    """One call to a service and its reply, recorded so that the call can be put to a sibling's services too.

    It is also the call's `Files`. In the played world it uses the shell's files, and notes what came of each read and
    write. In a replay it gives those results again.
    """

    def __init__(self, invocation: Invocation) -> None:
        self.service = invocation.name
        self.reply = _NO_REPLY
        self.status_line = ""
        """The reply's line as it was worded. Help has none."""
        self.output: str | None = None
        """The reply's data for standard output, or the help."""
        self.reads: dict[str, str | None] = {}
        """For each path that the service read, what it got."""
        self.writes: dict[str, bool] = {}
        """For each path that the service wrote to, whether that worked."""
        self._argv = invocation.argv
        self._cwd = invocation.cwd
        self._stdin = invocation.stdin
        self._live_files: Disk | None = invocation.disk

    @property
    def dialogue(self) -> Dialogue:
        given = [*self._argv, *filter(None, self.reads.values()), self._stdin or ""]
        return Dialogue("\n".join(given), f"{self.status_line}\n{self.output or ''}")

    def play(self, family: TerminalFamily, world: World, log: Log, renderer: Renderer) -> None:
        """Make the call in the played world, and keep its reply. That is worded at once, since scripts read it."""
        self.reply = self.put_to(family, world, log)
        self._live_files = None
        if isinstance(self.reply.status, statuses.Help):
            self.output = renderer.help(self.service)
        else:
            self.output = self.reply.output
            self.status_line = renderer.line(StatusLine(self.service, self.reply.status))

    def put_to(self, family: TerminalFamily, world: World, log: Log) -> ServiceReply:
        """The reply of this world's service, which adds to `log`."""
        call = Call(family, world, log, self, self._cwd)
        return serve(call, self.service, self._argv)

    def read(self, path: str) -> str | None:
        dash = f"{self._cwd.rstrip('/')}/-"  # the file name "-", after it has been made absolute
        if path in ("/dev/stdin", dash):
            return "" if self._stdin is None else self._stdin[:MAX_READ_BYTES]
        if self._live_files is not None:
            self.reads[path] = self._live_files.read(path)
        return self.reads.get(path)

    def write(self, path: str, content: str) -> bool:
        if self._live_files is not None:
            self.writes[path] = self._live_files.write(path, content)
        return self.writes.get(path, True)


class CallRecorder:
    """Answers the shell's calls to services in the played world, and keeps those of the current action."""

    def __init__(self, family: TerminalFamily, world: World, renderer: Renderer) -> None:
        self._family = family
        self._world = world
        self._renderer = renderer
        self.log: Log = {}
        self.exchanges: list[Exchange] = []
        self.overflowed = False
        """Whether the action tried more than `MAX_CALLS`."""
        self._log_before: Log = {}

    def start_action(self, log: Log) -> None:
        """Forget the last action's calls, and go on from a copy of this log."""
        self._log_before = log
        self.start_over()

    def start_over(self) -> None:
        """Forget the current action's calls too."""
        self.log = carried_over(self._log_before)
        self.exchanges = []
        self.overflowed = False

    def answer(self, invocation: Invocation) -> Answer:
        """What the shell gets from one call."""
        if len(self.exchanges) == MAX_CALLS:
            self.overflowed = True
            return Answer(exit_code=EXIT_FAILED)
        exchange = Exchange(invocation)
        exchange.play(self._family, self._world, self.log, self._renderer)
        self.exchanges.append(exchange)
        exit_code = self._renderer.exit_code(exchange.reply.exit_code)
        if exchange.output is not None:
            return Answer(exchange.output, exit_code=exit_code)
        if exchange.reply.is_error:
            return Answer(stderr=f"{exchange.status_line}\n", exit_code=exit_code)
        return Answer(f"{exchange.status_line}\n", exit_code=exit_code)
