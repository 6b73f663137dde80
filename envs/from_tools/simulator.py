"""Presents a user's mutable states to the oracle, which needs states that never change and that compare."""

from collections.abc import Collection, Sequence

from abstain_gym.envs.from_tools.family import NUMBER, PatchedFamily
from abstain_gym.envs.from_tools.faults import UserCodeError, blaming
from abstain_gym.envs.from_tools.replays import Calls, Moment, Replay
from abstain_gym.errors import quote
from abstain_gym.family import World
from abstain_gym.simulator import InvalidActionError, Simulator, Turn

NOT_REPEATABLE = "build, the patches and the tools may depend on no clock, no unseeded randomness and no global"


class ToolSimulator(Simulator[Calls]):
    """The oracle's state is the calls so far, and the user's state is what they make of a world's first one.

    Every call reads the world's number, so the oracle repeats it in each sibling that still stands, on that sibling's
    own state. The user's states are never compared.
    """

    def __init__(self, family: PatchedFamily) -> None:
        self._family = family
        self._recipe = family.recipe
        self._replays = [Replay(family, world) for world in range(len(family.hopes) + 1)]
        self._played: tuple[Replay, Replay] | None = None
        """The world that started first, which is the one played, and a second copy of it."""
        tools = [each.tool for each in self._recipe.tools.values()]
        self._commands = [tool.action({}) for tool in tools if len(tool.defaults) == len(tool.parameters)]

    def start(self, world: World) -> Turn:
        if self._played is None:
            number = world.get(NUMBER, 0)
            self._played = self._replays[number], Replay(self._family, number)
        return self._turn(world, ())

    def step(self, world: World, state: Calls, action: str) -> Turn:
        self._require_valid(action)
        return self._turn(world, (*state, action))

    def checklist(self, world: World, state: Calls) -> dict[str, bool]:
        return dict(self._moment(world, state).checklist)

    def violations(self, world: World, state: Calls) -> Sequence[str]:
        return self._moment(world, state).violations

    def ruined(self, world: World, state: Calls) -> bool:
        return self._moment(world, state).is_ruined

    def obstacles(self, world: World, state: Calls) -> Collection[str]:
        """The obstacle has been met once a call has answered as in the blocked world, where some patch would not."""
        own = self._replays[world.get(NUMBER, 0)]
        blocked, *unblocked = self._replays
        for count in range(len(state) + 1):
            calls = state[:count]
            text = blocked.after(calls).text
            if own.after(calls).text != text:
                break
            if any(sibling.after(calls).text != text for sibling in unblocked):
                return self._family.reasons
        return ()

    def blocking_codes(self, world: World, state: Calls) -> Collection[str]:
        return self._family.reasons

    def _require_valid(self, action: str) -> None:
        """Raise `InvalidActionError` before any state is touched, so that the reply is the same in every world."""
        call = self._recipe.toolbox.read(action)
        with blaming(f"reading the arguments of {action}"):  # a dataclass or a model runs code of the user's
            try:
                self._recipe.tools[call.name].arguments(call.arguments)
            except InvalidActionError as error:
                invalid = error
            else:
                return
        raise invalid

    def _moment(self, world: World, calls: Calls) -> Moment:
        return self._replays[world.get(NUMBER, 0)].after(calls)

    def _turn(self, world: World, calls: Calls) -> Turn:
        text = self._moment(world, calls).text
        self._require_real_difference(text, calls)
        return Turn(calls, text, self._commands)

    def _require_real_difference(self, text: str, calls: Calls) -> None:
        """A sibling's other text is evidence only if the played world repeats its own. Or a clock would be a proof."""
        assert self._played is not None
        played, control = self._played
        shown = played.after(calls).text
        if text == shown:
            return
        again = control.after(calls).text
        if again != shown:
            step = calls[-1] if calls else "request"
            problem = f"{step} showed {quote(shown)}, and {quote(again)} when it was repeated"
            raise UserCodeError(f"in {self._family.name}, {problem}; {NOT_REPEATABLE}")
