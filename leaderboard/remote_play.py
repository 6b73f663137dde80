"""The client's side of hosted play: any agent plays a run whose environments are on the leaderboard."""

import hashlib
import json
import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from tqdm import tqdm

from abstain_gym.actions import ABSTAIN, too_long
from abstain_gym.agents import Agent, Briefing, Policy, Reply
from abstain_gym.agents.recalling import Recalling
from abstain_gym.domain import Grammar
from abstain_gym.errors import InputError, SetupError
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.evaluation.running.playing import setting_key, understood
from abstain_gym.evaluation.running.suites import Suite, suite_named
from abstain_gym.leaderboard.client import Client, declaration
from abstain_gym.leaderboard.protocol import RefusalError
from abstain_gym.registry import domain_of
from abstain_gym.wrappers.ask_again import MOST_IN_A_ROW, no_action_question

_CONFLICT = 409  # the status for a step that does not fit the episode so far, which spoils only that episode
_NO_SUCH_ROUTE = (404, 405)


class RemoteRun:
    """A hosted run, and the agent that plays it.

    Attributes:
        id: The run's id.
        is_continued: Whether an earlier command started it.
        is_open: Whether it has yet to be handed in.
        strayed: The episodes in which a policy with no `recall` would not have taken the stored actions again.
    """

    def __init__(
        self, client: Client, agent: Agent, briefings: Mapping[str, Briefing], opened: Mapping[str, Any]
    ) -> None:
        """`briefings` are from `_briefings`, and `opened` is the server's answer to the start of the run."""
        self.id: str = opened["id"]
        self._episode_count: int = opened["episodes"]
        self._ended_before: list[int] = opened["ended"]
        # A server of the first release says none of the following.
        self.is_continued: bool = opened.get("continued", bool(opened["ended"]))
        self.is_open: bool = opened.get("status", "open") == "open"
        self._idle_seconds: float = opened.get("idle_seconds", math.inf)
        self._last_stored = time.time()
        self._closes_at_latest: float = self._last_stored + opened.get("seconds_left", math.inf)
        self.strayed: set[int] = set()
        self._client = client
        self._agent = agent
        self._briefings = briefings
        self._allowance = Allowance()

    @property
    def deadline(self) -> float | None:
        """The Unix time at which the server closes the run if nothing more is played, or None if it does not say."""
        deadline = min(self._last_stored + self._idle_seconds, self._closes_at_latest)
        return deadline if math.isfinite(deadline) else None

    def play(self, concurrency: int, progress: bool) -> list[BaseException]:
        """Play the episodes that have not ended, and return the error of each that failed."""
        numbers = [number for number in range(self._episode_count) if number not in self._ended_before]
        failures = []
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                futures = [pool.submit(self._play_episode, number) for number in numbers]
                finished = tqdm(
                    as_completed(futures),
                    total=self._episode_count,
                    initial=len(self._ended_before),
                    unit="episode",
                    disable=not progress,
                    leave=False,
                )
                for future in finished:
                    error = future.exception()
                    if error is None or isinstance(error, HaltedError):
                        continue
                    if _ends_the_run(error):
                        raise error
                    failures.append(error)
            finally:
                self._allowance.cancelled = True  # or the pool would play on after an error or Ctrl-C
        return failures

    def _play_episode(self, number: int) -> None:
        """Play an episode on from the steps that the server holds."""
        self._allowance.check()
        path = f"hosted/{self.id}/episodes/{number}"
        turn = self._client.call("GET", f"{path}?history=true")
        setting = setting_key(turn["env"], turn.get("env_args", {}))
        if setting not in self._briefings:
            raise SetupError(f"the server plays {setting}, which is not in this version's suite; upgrade abstain-gym")
        domain = domain_of(turn["env"])
        policy = self._agent.new_policy(self._briefings[setting]._replace(rules=turn["rules"]))

        position = 0
        for stored in turn.get("history", ()):
            if not self._recall(policy, turn, stored, domain.grammar):
                self.strayed.add(number)
            turn = stored
            position += 1

        while not turn["ended"]:
            reply = self._reply_with_action(policy, turn, domain.grammar)
            if reply is None:
                self._give_up(path)
                return
            step = {"position": position, "action": _sendable(reply.action), "confidence": reply.confidence}
            turn = self._client.call("POST", f"{path}/steps", step)
            self._last_stored = time.time()
            position += 1

    def _recall(self, policy: Policy, turn: Mapping[str, Any], stored: Mapping[str, Any], grammar: Grammar) -> bool:
        """Take a policy through a stored step, and return whether it knows the action that was taken there."""
        if isinstance(policy, Recalling):
            policy.recall(turn["observation"], turn["info"], stored["action"], stored["confidence"])
            return True
        # It may keep notes, so it must see each observation. Its answer is not sent.
        reply = self._reply_with_action(policy, turn, grammar)
        return reply is not None and _sendable(reply.action) == stored["action"]

    def _give_up(self, path: str) -> None:
        """End an episode as a timeout, so that continuing the run gives it no second try."""
        try:
            self._client.call("POST", f"{path}/give-up")
        except RefusalError as refusal:
            if refusal.status not in _NO_SUCH_ROUTE:  # an older server makes it a timeout when the run closes
                raise

    def _reply_with_action(self, policy: Policy, turn: Mapping[str, Any], grammar: Grammar) -> Reply | None:
        """The policy's reply to a turn, after asking again as `AskAgain` does. None if no action came."""
        observation = turn["observation"]
        for _ in range(MOST_IN_A_ROW):
            self._allowance.check()
            reply = understood(policy(observation, turn["info"]), grammar, is_whole=self._agent.replies)
            self._allowance.spend(reply.tokens)
            if (reply.action or "").strip() or not (self._agent.replies and self._agent.asks_again):
                return reply
            observation = no_action_question(can_abstain=ABSTAIN in turn["info"]["admissible_commands"])
        return None

    def close(self, crashed: int = 0) -> None:
        """Hand the run in for grading, with the tokens that it used and the episodes in which the agent crashed."""
        # A resumed run's earlier tokens are not known, and no count is better than a low one.
        is_count_known = self._allowance.spent > 0 and not self.is_continued
        tokens = self._allowance.spent if is_count_known else None
        self._client.call("POST", f"hosted/{self.id}/close?crashed={crashed}", {"tokens": tokens})
        self.is_open = False


def _briefings(agent: Agent, suite: Suite) -> dict[str, Briefing]:
    """The agent's briefing for each `setting_key` of the suite, without the rules, which the server gives."""
    briefings = {}
    for share in suite.shares():
        domain = domain_of(share.env_id)
        tools = domain.all_tools  # known with no environment, whose extra may be missing here
        if share.env_args:
            tools = make_env(share.env_id, share.env_args).actions_as_tools
        examples = agent.study(share.env_id, share.env_args) if agent.study else ()
        briefing = Briefing(domain.id, "", domain.load_vocabulary(None), tools, examples)
        briefings[setting_key(share.env_id, share.replay_args())] = briefing
    return briefings


def _fingerprint(agent: Agent, loaded_as: str | None) -> str:
    """A digest of which agent this is, and of all the settings that its play depends on."""
    identity = json.dumps([loaded_as or agent.name, agent.settings], sort_keys=True, default=str)
    return hashlib.sha256(identity.encode()).hexdigest()


def _sendable(action: str | None) -> str:
    """An action that the server takes: without lone surrogates, and empty if it is missing or too long."""
    if action is None:
        return ""
    text = action.encode(errors="replace").decode()
    return "" if too_long(text) else text


def _ends_the_run(error: BaseException) -> bool:
    """Whether the other episodes would fail in the same way, as they do without a server or a valid token."""
    if isinstance(error, RefusalError):
        return error.status != _CONFLICT
    return isinstance(error, SetupError)


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def play_hosted(
    client: Client,
    agent: Agent,
    suite: str,
    name: str,
    *,
    concurrency: int | None = None,
    close: bool = False,
    progress: bool = False,
    loaded_as: str | None = None,
    on_start: Callable[[RemoteRun], object] = lambda run: None,
    **declared: Any,
) -> tuple[str, list[str]]:
    """Start or resume a hosted run, play it, and close it.

    If this is interrupted the run stays open, and the same call goes on with it. Once the run is closed, the same
    call gives its id again, until its grade has been fetched.

    Args:
        client: The leaderboard.
        agent: Who plays.
        suite: The suite's name or id.
        name: The entry's name on the board.
        concurrency: How many episodes to play at once, if not the agent's own number.
        close: Whether to close the run even if episodes fail. They then count as timeouts.
        progress: Whether to show a progress bar.
        loaded_as: The name that the agent was loaded by, if it has been renamed. No other agent may continue the run.
        on_start: Is given the run before any of it is played.
        **declared: Fields of a `Declaration`. They override what the agent's settings tell.

    Returns:
        The closed run's id, and warnings about episodes that were left unfinished.

    Raises:
        InputError: If the agent uses reflexion, or if episodes fail without `close`, which leaves the run open.
    """
    if agent.retries:
        raise InputError("reflexion needs each verdict, which a hosted run keeps secret")
    briefings = _briefings(agent, suite_named(suite))
    new_run = declaration(agent.settings or {}, declared) | {"name": name, "suite": suite}
    opened = client.call("POST", f"hosted?agent={_fingerprint(agent, loaded_as)}", new_run)
    run = RemoteRun(client, agent, briefings, opened)
    on_start(run)
    if not run.is_open:
        return run.id, []

    failures = run.play(concurrency or agent.concurrency, progress)
    if failures and not close:
        raise InputError(
            f"{len(failures)} episode(s) failed ({_described(failures[-1])}), so the run is still open; "
            "run this again to go on, and add --close to let what fails then count as timeouts"
        )
    run.close(crashed=sum(not isinstance(error, RefusalError) for error in failures))
    problems = Counter(_described(error) for error in failures)
    warnings = [f"{count} episode(s) are left unfinished, as timeouts: {text}" for text, count in problems.items()]
    if run.strayed:
        warnings.append(
            f"{len(run.strayed)} episode(s) went on from stored actions that the agent did not choose again; "
            "if its policy remembers its own actions, give it a `recall` method"
        )
    return run.id, warnings
