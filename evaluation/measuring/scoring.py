"""Scores run files by replaying their actions: streamed, and on several cores if they are long."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice

from abstain_gym.domain import Content
from abstain_gym.errors import InputError, whole_number
from abstain_gym.evaluation.measuring.replay import Replayer, Scored, score_stored
from abstain_gym.evaluation.measuring.results import Results
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.lines import FilePath, TornLineError, read_lines
from abstain_gym.records import Record, parse_record

_BATCH_LINES = 200
_BATCH_CHARACTERS = 2 * 1024 * 1024
_BATCHES_ALONE = 5  # about as many as can be scored in the time that it takes to start a process

Batch = list[tuple[str, str]]
Judge = Callable[[Record], Scored]


def _batches(path: FilePath, warn: Callable[[str], None]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    try:
        for place, line in read_lines(path):
            batch.append((place, line))
            size += len(line)
            if len(batch) == _BATCH_LINES or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except TornLineError as error:
        warn(str(error))
    if batch:
        yield batch


def _score_batch(batch: Batch, judge: Judge) -> list[Scored | TornLineError]:
    results: list[Scored | TornLineError] = []
    for place, line in batch:
        try:
            record = parse_record(place, line)
        except TornLineError as error:
            results.append(error)
            continue
        try:
            results.append(judge(record)._replace(place=place))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return results


def _judge(stored: bool, content: Content) -> Judge:
    return score_stored if stored else Replayer(content).score


def _score_elsewhere(batch: Batch, stored: bool, content: Content) -> list[Scored | TornLineError]:
    return _score_batch(batch, _judge(stored, content))


def _score_batches(
    batches: Iterator[Batch], stored: bool, content: Content, workers: int
) -> Iterator[Scored | TornLineError]:
    judge = _judge(stored, content)
    for batch in islice(batches, _BATCHES_ALONE if workers > 1 else None):
        yield from _score_batch(batch, judge)
    if (first := next(batches, None)) is None:
        return
    with processes(workers) as (pool, _):
        # Only a few batches are under way at once, so memory does not grow with the file.
        pending: deque[Future[list[Scored | TornLineError]]] = deque(
            [pool.submit(_score_elsewhere, first, stored, content)]
        )
        for batch in batches:
            pending.append(pool.submit(_score_elsewhere, batch, stored, content))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def read_scored(
    paths: Iterable[FilePath],
    warn: Callable[[str], None],
    *,
    stored: bool = False,
    content: Content = None,
    workers: int = 1,
) -> Iterator[Scored]:
    batches = (batch for path in paths for batch in _batches(path, warn))
    for result in _score_batches(batches, stored, content, whole_number("workers", workers, 1)):
        if isinstance(result, TornLineError):
            warn(str(result))
        else:
            yield result


def score(*paths: FilePath, stored: bool = False, content: Content = None, workers: int = 1) -> Results:
    """Score run files. With `stored`, take their verdicts on trust and mark the results unverified."""
    results, files = Results(unverified=stored), set()
    for scored in read_scored(
        dict.fromkeys(paths), results.notes.append, stored=stored, content=content, workers=workers
    ):
        results.add(scored)
        files.add(scored.place.rpartition(":")[0])
    for path in paths:
        if str(path) not in files:
            raise InputError(f"{path} holds no whole episode")
    return results
