"""Stores hosted steps. Those that arrive during one commit share the next, which is most of the cost of storing."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import sqlalchemy as sa

from abstain_gym.leaderboard.database import Json, episodes, runs

_GATHERING_SECONDS = 0.01  # how long a commit waits for more steps, if the last one had company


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
# The same for a whole batch, and with END_EPISODE. On PostgreSQL, each statement is a round trip.
_INSERT_ALL = sa.text(
    """
    WITH new AS (
        SELECT * FROM json_to_recordset(CAST(:batch AS json)) AS given(
            run text, number integer, position integer, action text, confidence float8, digest text, ends_episode bool
        )
    ), stored AS (
        INSERT INTO steps (run, number, position, action, confidence)
        SELECT run, number, position, action, confidence FROM new
        WHERE (SELECT NOT ended FROM episodes WHERE episodes.run = new.run AND episodes.number = new.number)
            AND (SELECT NOT revoked FROM tokens WHERE tokens.digest = new.digest)
        ON CONFLICT DO NOTHING
        RETURNING run, number, position
    ), ending AS (
        UPDATE episodes SET ended = TRUE FROM stored JOIN new USING (run, number, position)
        WHERE new.ends_episode AND episodes.run = new.run AND episodes.number = new.number
    )
    SELECT run, number, position FROM stored
    """
)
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
            if len(batch) > 1 or self._waiting:
                await asyncio.sleep(_GATHERING_SECONDS)

    def _write(self, batch: list[NewStep]) -> list[bool]:
        run_ids = list({step.run for step in batch})
        insert = _insert_together if self._engine.dialect.name == "postgresql" else _insert_each
        with self._engine.begin() as connection:
            open_ids = set(connection.scalars(_TOUCH, {"ids": run_ids, "now": time.time()}).all())
            stored = insert(connection, [step for step in batch if step.run in open_ids])
        return [step in stored for step in batch]


def _insert_each(connection: sa.Connection, batch: list[NewStep]) -> set[NewStep]:
    """Insert the steps that fit, and return them."""
    stored = set()
    for step in batch:
        if connection.execute(_INSERT, step._asdict()).rowcount:
            stored.add(step)
            if step.ends_episode:
                connection.execute(END_EPISODE, {"run_id": step.run, "episode": step.number})
    return stored


def _insert_together(connection: sa.Connection, batch: list[NewStep]) -> set[NewStep]:
    """As `_insert_each`. No two steps of a batch are of one episode, since a request holds its episode until then."""
    rows = [step._asdict() | {"action": json.dumps(step.action)} for step in batch]  # as the column `Json` holds it
    inserted = {tuple(row) for row in connection.execute(_INSERT_ALL, {"batch": json.dumps(rows)})}
    return {step for step in batch if (step.run, step.number, step.position) in inserted}
