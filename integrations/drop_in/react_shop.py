"""The shop as ReAct's notebook calls it: named sessions, and pages with their buttons in square brackets."""

import re
from typing import Any

from gymnasium.error import ResetNeeded

from abstain_gym.integrations.drop_in.webshop import ShopGame

_REACT_CAP = 14  # its loop has 15 turns, and spends the first on the reset
_BUTTON = re.compile(r"\[button\] (.*) \[button_\]")
_CHOSEN_BUTTON = re.compile(r"\[clicked button\] (.*) \[clicked button_\]")


class ReActShop:
    """Stands in for the class `webshopEnv` of ReAct's notebook.

    Args:
        max_turns: How many actions the caller sends after "reset". That becomes the budget.
        **env_args: Arguments of `gym.make`, such as `difficulty`.

    Attributes:
        sessions: The game of each session. They hold the answers, so keep them from the policy.
        rules: The lines to add to the prompt.
    """

    def __init__(self, max_turns: int | None = _REACT_CAP, **env_args: Any) -> None:
        self._max_turns = max_turns
        self._env_args = env_args
        self.sessions: dict[int | str, ShopGame] = {}
        self.rules = self._new_game().env.rules

    def step(self, session: int | str, action: str) -> tuple[str, float, bool]:
        """Play an action in a session, or start the session with "reset". An invalid action says so, and never raises.

        Returns:
            The observation, the reward, and whether the episode is done.
        """
        if action == "reset":
            if session not in self.sessions:
                self.sessions[session] = self._new_game()
            game = self.sessions[session]
            # The policy can write "reset" too, and must not wipe out a wrong order or win a new budget by it.
            turn = game.step(action) if game.is_under_way else game.open_session(session)
        else:
            turn = self._game_of(session).step(action)
        return bracketed(turn.observation), turn.reward, turn.done

    def finish(self, session: int | str) -> tuple[str, float, bool]:
        """End a running session as a timeout, for a caller that leaves before the cap."""
        turn = self._game_of(session).finish()
        return bracketed(turn.observation), turn.reward, turn.done

    def info(self, session: int | str) -> dict[str, Any]:
        """A session's latest `info`, for which `step` has no place."""
        return self._game_of(session).last.info

    def _new_game(self) -> ShopGame:
        return ShopGame(self._max_turns, observation_mode="text_rich", **self._env_args)

    def _game_of(self, session: int | str) -> ShopGame:
        if session not in self.sessions:
            raise ResetNeeded(f"call step({session!r}, 'reset') first")
        return self.sessions[session]


def bracketed(observation: str) -> str:
    """A `text_rich` page in ReAct's form. What is no page, such as the user's answer, is left as it is.

    ReAct shows three results of ten, and no page after a click on an option. Here nothing is cut but the repeated
    instruction, since the oracle takes the agent to have seen it all.
    """
    lines = [_with_brackets(line) for line in observation.split("\n")]
    if lines[0] == "Instruction:":
        lines = lines[2:]
    elif lines[0] != "WebShop":
        return observation
    if "[Buy Now]" in lines:
        lines = _with_option_rows(lines)
    return "".join(f"\n{line} " for line in lines)


def _with_brackets(line: str) -> str:
    if chosen := _CHOSEN_BUTTON.fullmatch(line):
        return f"[[{chosen[1]}]]"
    if button := _BUTTON.fullmatch(line):
        return f"[{button[1]}]"
    return line


def _with_option_rows(lines: list[str]) -> list[str]:
    """An item page with each option's values on the line of its name."""
    options_start = lines.index("[< Prev]") + 1
    price_at = next(place for place, line in enumerate(lines) if line.startswith("Price: $"))
    title_at = price_at - 1
    rows: list[str] = []
    for line in lines[options_start:title_at]:
        if line.startswith("["):
            rows[-1] += line
        else:
            rows.append(f"{line} ")
    return [*lines[:options_start], *rows, *lines[title_at:]]
