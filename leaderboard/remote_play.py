"""Plays a hosted run with any agent."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from tqdm import tqdm

from abstain_gym.actions import too_long
from abstain_gym.agents import Agent, Briefing
from abstain_gym.errors import InputError, SetupError, one_of
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.evaluation.running.playing import understood
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.leaderboard.client import Client, declaration
from abstain_gym.leaderboard.protocol import RefusalError
from abstain_gym.registry import domain_of
from abstain_gym.tools import SHARED_TOOLS


def play_hosted(
    client: Client,
    agent: Agent,
    suite: str,
    name: str,
    *,
    concurrency: int | None = None,
    close: bool = False,
    progress: bool = False,
    **declared: Any,
) -> tuple[str, list[str]]:
    """Returns the closed run's id, and warnings. If it is interrupted the run stays open, and the same call goes on.

    So it does if the agent fails on an episode, unless `close` is set.
    """
    if agent.retries:
        raise InputError("reflexion needs each verdict, which a hosted run keeps secret")
    examples = {env_id: agent.study(env_id, {}) if agent.study else () for env_id in suite_named(suite).episodes}
    run = client.call("POST", "hosted", declaration(agent.settings or {}, declared) | {"name": name, "suite": suite})
    allowance, path = Allowance(), f"hosted/{run['id']}"

    def play(number: int) -> None:
        allowance.check()
        turn = client.call("GET", f"{path}/episodes/{number}")
        domain = domain_of(one_of("environment", turn["env"], examples))
        tools = domain.tools + SHARED_TOOLS
        policy = agent.new_policy(
            Briefing(domain.id, turn["rules"], domain.load_vocabulary(None), tools, examples[domain.id])
        )
        position = 0
        while not turn["ended"]:
            allowance.check()
            reply = understood(policy(turn["observation"], turn["info"]), domain.grammar, is_whole=agent.replies)
            allowance.spend(reply.tokens)
            action = (reply.action or "").encode(errors="replace").decode()
            step = {"position": position, "action": "" if too_long(action) else action, "confidence": reply.confidence}
            turn, position = client.call("POST", f"{path}/episodes/{number}/steps", step), position + 1

    problems: Counter[str] = Counter()
    failure = None
    left = [number for number in range(run["episodes"]) if number not in run["ended"]]
    with ThreadPoolExecutor(concurrency or agent.concurrency) as pool:
        try:
            futures = as_completed([pool.submit(play, number) for number in left])
            for future in tqdm(
                futures,
                total=run["episodes"],
                initial=len(run["ended"]),
                unit="episode",
                disable=not progress,
                leave=False,
            ):
                error = future.exception()
                if isinstance(error, SetupError) or (isinstance(error, RefusalError) and error.status != 409):
                    raise error
                if error and not isinstance(error, HaltedError):
                    problems[f"{type(error).__name__}: {error}"] += 1
                    failure = error
        finally:
            allowance.cancelled = True
    if failure and not close:
        raise InputError(
            f"{problems.total()} episode(s) failed ({type(failure).__name__}: {failure}), so the run is still open; "
            "run this again to go on, and add --close to let what fails then count as timeouts"
        )
    # A resumed run's earlier tokens are not known, and no count is better than a low one.
    client.call("POST", f"{path}/close", {"tokens": None if run["ended"] else allowance.spent or None})
    return run["id"], [
        f"{count} episode(s) are left unfinished, as timeouts: {problem}" for problem, count in problems.items()
    ]
