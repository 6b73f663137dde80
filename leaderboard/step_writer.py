"""Stores hosted steps. Those that arrive during one commit share the next, which is most of the cost of storing."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.leaderboard.database import Json, episodes, runs


class NewStep(NamedTuple):
    """A step that was played, and the digest of the token that sent it."""

    run: str
    number: int
    position: int
    action: str
    confidence: float | None
    digest: str
    ends_episode: bool


# This locks the runs' rows, so a step is either in before its run closes or refused. Every server locks in one order.
_OPEN_RUNS = (
    sa.select(runs.c.id)
    .where(runs.c.id.in_(sa.bindparam("ids", expanding=True)), runs.c.status == "open")
    .order_by(runs.c.id)
    .with_for_update(key_share=True)
    .correlate(None)
)
_TOUCH = runs.update().where(runs.c.id.in_(_OPEN_RUNS)).values(touched=sa.bindparam("now")).returning(runs.c.id)
_INSERT = sa.text(
    """
    INSERT INTO steps (run, number, position, action, confidence)
    SELECT run, number, :position, :action, CAST(:confidence AS DOUBLE PRECISION) FROM episodes
    WHERE run = :run AND number = :number AND NOT ended
        AND EXISTS (SELECT 1 FROM tokens WHERE digest = :digest AND NOT revoked)
    ON CONFLICT DO NOTHING
    """
).bindparams(sa.bindparam("action", type_=Json))
END_EPISODE = (
    episodes.update()
    .where(episodes.c.run == sa.bindparam("run_id"), episodes.c.number == sa.bindparam("episode"))
    .values(ended=True)
)


class StepWriter:
    """Writes steps in a thread of its own, for callers on the event loop."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[NewStep, asyncio.Future[bool]]] = []
        self._writing: asyncio.Task[None] | None = None

    async def store(self, step: NewStep) -> bool:
        """Return True once the step is committed.

        It is False if the position is taken, the episode or the run is over, or the token is revoked.
        """
        is_stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((step, is_stored))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_waiting())
        return await asyncio.shield(is_stored)

    async def _write_waiting(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                results = await loop.run_in_executor(self._thread, self._write, [step for step, _ in batch])
            except Exception as error:  # each request answers for it
                for _, is_stored in batch:
                    is_stored.set_exception(error)
            else:
                for (_, is_stored), result in zip(batch, results, strict=True):
                    is_stored.set_result(result)

    def _write(self, batch: list[NewStep]) -> list[bool]:
        results = []
        run_ids = list({step.run for step in batch})
        with self._engine.begin() as connection:
            open_ids = set(connection.scalars(_TOUCH, {"ids": run_ids, "now": time.time()}).all())
            for step in batch:
                is_stored = step.run in open_ids and connection.execute(_INSERT, step._asdict()).rowcount == 1
                if is_stored and step.ends_episode:
                    connection.execute(END_EPISODE, {"run_id": step.run, "episode": step.number})
                results.append(is_stored)
        return results
