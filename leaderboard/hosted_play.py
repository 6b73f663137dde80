"""Serves the episodes of hosted runs. Each is its secret task and its actions, so any server can serve any step."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import sqlalchemy as sa

from abstain_gym.actions import MAX_ACTION_BYTES, too_long
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.leaderboard.accounts import account_of, digest_of
from abstain_gym.leaderboard.database import episodes, runs, steps, tokens
from abstain_gym.leaderboard.hosted import CLOSED, NO_SUCH_EPISODE
from abstain_gym.leaderboard.live_episodes import LiveEpisode, LiveEpisodes, Place
from abstain_gym.leaderboard.protocol import HostedStep, RefusalError
from abstain_gym.leaderboard.runs import RUN_ID, own_run
from abstain_gym.leaderboard.step_writer import NewStep, StepWriter

Result = TypeVar("Result")

AT_ONCE = 2
"""How many of one owner's requests are worked on at once. The others wait without holding a thread or a shell."""
_THREADS = 64
_SHORT_ACTION = 200  # characters

_EPISODE = (
    sa.select(runs.c.suite, episodes.c.task, episodes.c.ended, steps.c.action, steps.c.confidence)
    .select_from(episodes)
    .join(runs, runs.c.id == episodes.c.run)
    .join(tokens, tokens.c.owner == runs.c.owner)
    .outerjoin(steps, sa.and_(steps.c.run == episodes.c.run, steps.c.number == episodes.c.number))
    .where(episodes.c.run == sa.bindparam("run"), episodes.c.number == sa.bindparam("number"), runs.c.status == "open")
    .where(tokens.c.digest == sa.bindparam("digest"), ~tokens.c.revoked)
    .order_by(steps.c.position)
)


class Player(NamedTuple):
    """A token that has been valid. Whether it still is, each request finds out when it reads or stores."""

    owner: str
    token: str
    digest: str


class _Stored(NamedTuple):
    """An episode as the database has it."""

    suite: str
    task: str
    has_ended: bool
    actions: list[str]
    confidences: list[float | None]

    def from_the_start(self) -> LiveEpisode:
        return LiveEpisode(self.task, suite_named(self.suite).secret_share(self.task))


class HostedPlay:
    """Openings and steps, for callers on the event loop. Whatever may be slow is done in threads.

    An episode is out of `LiveEpisodes` while it plays, so one that fails, or whose step is not stored, is forgotten.
    """

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._writer = StepWriter(engine)
        self._live = LiveEpisodes()
        self._threads = ThreadPoolExecutor(_THREADS)
        self._players: dict[str, Player] = {}  # by digest
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE))
        self._locks: WeakValueDictionary[tuple[str, Place], asyncio.Lock] = WeakValueDictionary()

    async def player(self, token: str) -> Player:
        """Whose token this is. One that was never valid is refused with status 401."""
        digest = digest_of(token)
        player = self._players.get(digest)
        if player is None:
            account = await asyncio.to_thread(account_of, self._engine, token)
            player = self._players[digest] = Player(account.owner, token, digest)
        return player

    async def opening(self, player: Player, place: Place, *, with_history: bool) -> dict[str, Any]:
        """An episode's arguments, rules and first observation and, if asked for, each stored step with its answer."""
        async with self._lock_of(player, place):
            stored = await self._in_turn(player, self._read, player, place)
            episode = self._live.take(player.owner, place) or await self._in_turn(player, stored.from_the_start)
            if with_history and stored.actions:
                await self._in_turn(player, episode.catch_up, stored.actions)
            self._live.keep(player.owner, place, episode)
        if not with_history:
            return episode.opening
        played = zip(stored.actions, stored.confidences, episode.answers, strict=False)
        history = [{"action": action, "confidence": confidence, **answer} for action, confidence, answer in played]
        return episode.opening | {"history": history}

    async def step(self, player: Player, place: Place, step: HostedStep) -> dict[str, Any]:
        """Play an action. Repeating a stored step gives the same answer again, but a step can never be changed."""
        if too_long(step.action):
            raise RefusalError(413, f"an action has at most {MAX_ACTION_BYTES // 1024} KB")
        async with self._lock_of(player, place):
            episode = self._live.take(player.owner, place)
            if episode and not _is_next(episode, step):
                self._live.keep(player.owner, place, episode)
                episode = None
            # The usual step follows the one before it, and needs nothing read: storing it checks all the rest.
            while not (episode and await self._play_and_store(player, place, episode, step)):
                episode = await self._as_stored(player, place, step)
                if not _is_next(episode, step):
                    break
            self._live.keep(player.owner, place, episode)
        if step.position >= len(episode.answers):
            raise RefusalError(409, "the episode is over")
        return episode.answers[step.position]

    def forget_run(self, owner: str, run_id: str) -> None:
        """Free the memory and the shells of a run that is closed."""
        self._live.drop_run(owner, run_id)

    async def _play_and_store(self, player: Player, place: Place, episode: LiveEpisode, step: HostedStep) -> bool:
        if episode.runs_commands or any(len(action) > _SHORT_ACTION for action in (*episode.actions, step.action)):
            await self._in_turn(player, episode.play, step.action)
        else:
            episode.play(step.action)  # it takes less time than handing it to a thread would
        played = NewStep(*place, step.position, step.action, step.confidence, player.digest, episode.has_ended)
        return await self._writer.store(played)

    async def _as_stored(self, player: Player, place: Place, step: HostedStep) -> LiveEpisode:
        """The episode after its stored actions, up to this step's if that is one. A step that misfits is refused."""
        stored = await self._in_turn(player, self._read, player, place)
        count = len(stored.actions)
        if step.position > count:
            raise RefusalError(409, f"the next position is {count}")
        if step.position == count and stored.has_ended:
            raise RefusalError(409, "the episode is over")
        if step.position < count and stored.actions[step.position] != step.action:
            raise RefusalError(409, "another action was taken at this position, and an episode is played once")
        episode = self._live.take(player.owner, place) or await self._in_turn(player, stored.from_the_start)
        await self._in_turn(player, episode.catch_up, stored.actions[: step.position + 1])
        return episode

    def _read(self, player: Player, place: Place) -> _Stored:
        """An episode of the player's own open run. Any other is refused."""
        run_id, number = place
        rows = None
        if re.fullmatch(RUN_ID, run_id):  # PostgreSQL fails on some text, such as NUL
            with self._engine.connect() as connection:
                rows = connection.execute(_EPISODE, {"run": run_id, "number": number, "digest": player.digest}).all()
        if not rows:
            raise self._why_not(player, run_id)
        played = [row for row in rows if row.action is not None]
        first = rows[0]
        actions = [row.action for row in played]
        return _Stored(first.suite, first.task, first.ended, actions, [row.confidence for row in played])

    def _why_not(self, player: Player, run_id: str) -> RefusalError:
        self._players.pop(player.digest, None)  # it may have been revoked
        account = account_of(self._engine, player.token)
        with self._engine.connect() as connection:
            run = own_run(connection, run_id, account)
        return RefusalError(404, NO_SUCH_EPISODE) if run.status == "open" else RefusalError(409, CLOSED)

    def _lock_of(self, player: Player, place: Place) -> asyncio.Lock:
        """One request at a time has an episode, so a retry waits for the first try and does not run it again."""
        return self._locks.setdefault((player.owner, place), asyncio.Lock())

    async def _in_turn(self, player: Player, work: Callable[..., Result], *arguments: Any) -> Result:
        async with self._turns[player.owner]:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


def _is_next(episode: LiveEpisode, step: HostedStep) -> bool:
    return step.position == len(episode.actions) and not episode.has_ended
