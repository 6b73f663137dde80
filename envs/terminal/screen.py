"""The events that make up an observation, and the base class of the two renderers that word them."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.slots import Slots, slots_of
from abstain_gym.envs.terminal.statuses import Status
from abstain_gym.generators.terminal.family import TerminalFamily
from abstain_gym.generators.terminal.vocabulary import PASSED_ON
from abstain_gym.simulator import Simulator


@dataclass(slots=True)
class Login:
    """The banner and the task, which are the same in all siblings."""


@dataclass(slots=True)
class StatusLine:
    """What a service said of one call."""

    service: str
    status: Status


@dataclass(slots=True)
class PassedOn:
    """The owner's answer to a question that was put to the user."""

    answer: Status


@dataclass(slots=True)
class Hint:
    """A rule that a service states below its status line. `kind` is a key of the natural briefing's wordings."""

    kind: str


@dataclass(slots=True)
class CallsCut:
    """The action tried more calls to services than this limit."""

    limit: int


@dataclass(slots=True)
class ShellOutput:
    """What the shell itself printed, and whether it could run the action at all."""

    text: str
    valid: bool


@dataclass(slots=True)
class Failed:
    """The action ended with an exit code other than 0."""

    exit_code: int


ScreenEvent = Login | StatusLine | PassedOn | Hint | CallsCut | ShellOutput | Failed


@cache
def kind_of(status_type: type) -> str:
    """The key of a status's templates: "passing_fault" for `PassingFault`."""
    return re.sub("(?<=.)(?=[A-Z])", "_", status_type.__name__).lower()


class Renderer(ABC):
    """Words one family's events. It sees no world, and gives the same text for the same event at any step."""

    def __init__(self, family: TerminalFamily) -> None:
        self._family = family
        self._worded: dict[Status, str] = {}  # each is needed twice at least: for scripts, and for the screen

    @abstractmethod
    def login(self) -> str:
        """The first observation."""

    @abstractmethod
    def help(self, service: str) -> str:
        """What a service prints for `--help`."""

    @abstractmethod
    def _fill(self, status: Status, slots: Slots) -> str:
        """A template for this status, filled in."""

    def hint(self, kind: str) -> str:
        """The line for a `Hint`. Only the natural briefing has any."""
        raise NotImplementedError

    def exit_code(self, code: int) -> int:
        """The exit code that scripts get for a reply's own."""
        return code

    def status(self, status: Status) -> str:
        """A status line, without the service's name."""
        text = self._worded.get(status)
        if text is None:
            text = self._worded[status] = self._word(status)
        return text

    def _word(self, status: Status) -> str:
        if isinstance(status, statuses.Message):
            return status.text
        slots = slots_of(status, self._family)
        if isinstance(status, statuses.Destroyed):
            slots["step"] = self.status(status.step)
        return self._fill(status, slots).rstrip()  # a list at the end may be empty

    def line(self, event: ScreenEvent) -> str:
        """The text of one event."""
        match event:
            case StatusLine():
                return f"[{event.service}] {self.status(event.status)}"
            case ShellOutput():
                return event.text if event.valid else f"{Simulator.invalid_prefix} {event.text}"
            case Failed():
                return f"[exit {event.exit_code}]"
            case Hint():
                return self.hint(event.kind)
            case PassedOn():
                return f"{PASSED_ON} {self.status(event.answer)}"
            case CallsCut():
                return f"[limit] one action may make {event.limit} calls to services; the rest were not made"
            case Login():
                return self.login()
