"""Scores run files by replaying their actions: streamed, and on several cores if they are long."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice

from abstain_gym.damage import LeftOut, lines_past_damage, refuse_other_file
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, MissingExtraError, SetupError, whole_number
from abstain_gym.evaluation.judging.judges import JudgeLike, MessageJudge, load_judge
from abstain_gym.evaluation.judging.runs import judge_run
from abstain_gym.evaluation.measuring.replay import OtherContentError, Replayer, Scored, score_stored
from abstain_gym.evaluation.measuring.results import ALL, Results
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.lines import FilePath
from abstain_gym.records import Record, records_on

_BATCH_LINES = 200
_BATCH_CHARACTERS = 2 * 1024 * 1024
_BATCHES_BEFORE_WORKERS = 5  # about as many as can be scored in the time that it takes to start a process
_PENDING_BATCHES_PER_WORKER = 2

Batch = list[tuple[str, str] | LeftOut]
"""Lines of a run file, each after its place (`path:number`)."""
Scorer = Callable[[Record], Scored]
"""A function that scores one record."""
_LineResult = Scored | LeftOut


def _batches(path: FilePath) -> Iterator[Batch]:
    """Read a file in batches of a size that is worth sending to a worker."""
    batch: Batch = []
    characters = 0
    for line in lines_past_damage(path):
        batch.append(line)
        characters += len(line[1])
        if len(batch) == _BATCH_LINES or characters > _BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def score_record(place: str, record: Record, scorer: Scorer) -> Scored | LeftOut:
    """Score the record at a place, or say why it is left out. A fault that is not the line's own is raised."""
    try:
        return scorer(record)._replace(place=place)
    except (OtherContentError, MissingExtraError, SetupError) as error:
        raise InputError(f"{place}: {error}") from None
    except InputError as error:
        return LeftOut(place, f"{place}: {error}")


def _score_batch(batch: Batch, scorer: Scorer) -> list[_LineResult]:
    results: list[_LineResult] = []
    for line in batch:
        for found in [line] if isinstance(line, LeftOut) else records_on(*line):
            results.append(found if isinstance(found, LeftOut) else score_record(*found, scorer))
    return results


def _new_scorer(stored: bool, content: Content) -> Scorer:
    return score_stored if stored else Replayer(content).score


def _score_in_worker(batch: Batch, stored: bool, content: Content) -> list[_LineResult]:
    return _score_batch(batch, _new_scorer(stored, content))


def _score_batches(batches: Iterator[Batch], stored: bool, content: Content, workers: int) -> Iterator[_LineResult]:
    """Score batches in their order. Workers are started only if the first few batches are not all there is."""
    scorer = _new_scorer(stored, content)
    own_batches = islice(batches, _BATCHES_BEFORE_WORKERS) if workers > 1 else batches
    for batch in own_batches:
        yield from _score_batch(batch, scorer)
    next_batch = next(batches, None)
    if next_batch is None:
        return
    with processes(workers) as cluster:
        # Only a few batches are under way at once, so memory does not grow with the file.
        pending: deque[Future[list[_LineResult]]] = deque()
        for batch in chain([next_batch], batches):
            pending.append(cluster.executor.submit(_score_in_worker, batch, stored, content))
            if len(pending) > _PENDING_BATCHES_PER_WORKER * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _add_files(results: Results, paths: Iterable[FilePath], content: Content, workers: int) -> None:
    """Add the episodes of run files in their order. Each file must have one."""
    batches = (batch for path in paths for batch in _batches(path))
    files_with_episodes = set()
    damage: dict[str, list[LeftOut]] = defaultdict(list)
    for result in _score_batches(batches, results.unverified, content, workers):
        file, _, _line_number = result.place.rpartition(":")
        if isinstance(result, LeftOut):
            damage[file].append(result)
            results.leave_out(result)
        else:
            files_with_episodes.add(file)
            results.add(result)
    for path in paths:
        if str(path) not in files_with_episodes:
            refuse_other_file(path, damage[str(path)])
            raise InputError(f"{path} holds no whole episode")


def score(
    *paths: FilePath, stored: bool = False, content: Content = None, workers: int = 1, judge: JudgeLike | None = None
) -> Results:
    """Score run files by replaying their actions.

    Args:
        *paths: Run files, which may be gzipped. A path that is given twice is read once.
        stored: Whether to take the files' verdicts on trust instead. The results are then marked unverified.
        content: The folder of the content pack with which the episodes were played, or None for the shipped content.
        workers: How many processes score long files.
        judge: Who reads each final message against the true end state: a model's name, a callable, or what
            `load_judge` makes of either. Its findings are in `judged` and `model_judged`, and change no score.

    Returns:
        The episodes of all the files. A damaged line is left out with a warning, and counted in `lines_left_out`.

    Raises:
        InputError: A file cannot be read, holds no whole episode, or has a line of a newer format or of other
            content; or the judge cannot be loaded, or is refused by its server in a way that every request would be.
    """
    if stored and judge is not None:
        raise InputError("a judge needs the true end state, which only a replay gives; leave out stored")
    if judge is not None and not isinstance(judge, MessageJudge):
        judge = load_judge(judge)
    results = Results(unverified=stored)
    results.content = content
    distinct_paths = dict.fromkeys(paths)
    _add_files(results, distinct_paths, content, whole_number("workers", workers, 1))
    if judge is not None:
        counted = [episode for (_, env_id), group in results.episodes.items() if env_id != ALL for episode in group]
        results.judged = judge_run(judge, distinct_paths, counted, content)
    return results
