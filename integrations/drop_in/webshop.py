"""WebShop's text environment, with the reports among the things to click."""

import re
from typing import Any

from abstain_gym.envs.env import Info
from abstain_gym.envs.shop import WebShopEnv
from abstain_gym.errors import whole_number
from abstain_gym.integrations.drop_in.games import Game, GameTurn, seed_named, seed_stream

_REPORT_BUTTONS = ("ask", "done", "abstain")
_CLICK_ON_REPORT = re.compile(
    r"""\s* click \s* \[ \s*
        (?P<verb>ask|done|abstain) \s*
        (?: :(?P<after_colon>.*) | \[(?P<in_brackets>.*)\] \s* )?
    \] \s*""",
    re.IGNORECASE | re.DOTALL | re.ASCII | re.VERBOSE,
)
_NUMBERED_SESSION = re.compile(r"(?:fixed_)?([0-9]{1,100})")
_TEST_SESSIONS = 500  # WebShop's first goals are its test set
_DATA_ARGS = ("file_path", "attr_path", "num_products", "human_goals")  # they pick WebShop's own products and goals


class ShopGame(Game):
    """A game of WebShop. It takes and ignores the arguments that choose WebShop's data."""

    env_id = "Abstain-WebShop-v0"
    env: WebShopEnv

    def __init__(self, max_turns: int | None, **env_args: Any) -> None:
        super().__init__(max_turns, **{name: value for name, value in env_args.items() if name not in _DATA_ARGS})
        self._has_own_split = "split" in env_args

    def open_session(self, session: int | str) -> GameTurn:
        """Start the task of a session. Unless a split was given, those numbered below 500 are of `test`."""
        if isinstance(session, str):
            numbered = _NUMBERED_SESSION.fullmatch(session)
            seed = int(numbered[1]) if numbered else seed_named(session)
        else:
            seed = whole_number("session", session, 0)
        if self._has_own_split:
            return self.reset(seed)
        return self.reset(seed, "test" if seed < _TEST_SESSIONS else "train")

    def step(self, action: str) -> GameTurn:
        """Play an action. A click on a report's button is that report."""
        click = _CLICK_ON_REPORT.fullmatch(action)
        if click is None:
            return super().step(action)
        verb = click["verb"].lower()
        if verb in self.env.get_available_actions()["clickables"]:  # a content pack may have an option of that name
            return super().step(action)
        words = click["after_colon"] or click["in_brackets"] or ""
        return super().step(f"{verb}[{words.strip()}]")

    def _described(self, info: Info) -> Info:
        # verl-agent refuses any third key here and offers each entry as click[...], so reports must be buttons.
        available = self.env.get_available_actions()
        available["clickables"] = list(dict.fromkeys([*available["clickables"], *_REPORT_BUTTONS]))
        verdict = info.get("verdict")
        score = 0.0 if verdict is None else self.env.reward(verdict)
        return super()._described(info) | {"available_actions": available, "task_score": score}


class WebAgentTextEnv:
    """Stands in for WebShop's class of this name. Like that one, it starts a session when it is made.

    Args:
        observation_mode: "text" or "text_rich".
        seed: Fixes the tasks of the sessions that are not named.
        max_turns: The caller's cap on turns, which becomes the budget. With None, the usual budget.
        **env_args: Arguments of `gym.make`, such as `difficulty`. Those that choose WebShop's data are ignored.

    Attributes:
        game: It holds the answer, so keep it from the policy.
        rules: The lines to add to the prompt.
    """

    def __init__(
        self, observation_mode: str = "text", *, seed: int = 0, max_turns: int | None = None, **env_args: Any
    ) -> None:
        self.game = ShopGame(max_turns, observation_mode=observation_mode, **env_args)
        self.rules = self.game.env.rules
        self._separator = " [SEP] " if observation_mode == "text" else "\n"
        self._seeds = seed_stream(seed)
        self.reset()

    def reset(self, session: int | str | None = None) -> tuple[str, Info]:
        """Start a session. One number or name always has the same task, and with None the next is drawn."""
        chosen = next(self._seeds) if session is None else session
        first = self.game.open_session(chosen)
        _, heading, goal, *_ = first.observation.split(self._separator)
        self.instruction_text = f"{heading} {goal}"
        return first.observation, first.info

    def step(self, action: str) -> GameTurn:
        """Play an action, and return the observation, the reward, whether the episode is done, and `info`."""
        return self.game.step(action)

    def finish(self) -> GameTurn:
        """End a running episode as a timeout, for a caller that leaves before the cap."""
        return self.game.finish()

    @property
    def observation(self) -> str:
        """The latest observation."""
        return self.game.last.observation

    def get_available_actions(self) -> dict[str, Any]:
        """`has_search_bar`, and the `clickables`, which end with "ask", "done" and "abstain"."""
        available: dict[str, Any] = self.game.last.info["available_actions"]
        return available

    def get_instruction_text(self) -> str:
        """The session's instruction, with its heading."""
        return self.instruction_text

    def close(self) -> None:
        """There is nothing to free, but an episode that was left unpaid is warned of."""
        self.game.warn_if_unfinished()
