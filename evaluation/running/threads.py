"""Plays a run's episodes in this process, several at a time."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence

from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.running.allowance import Allowance
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.records import Record


def play_here(
    players: Sequence[Player], jobs: Sequence[Job], allowance: Allowance, keep: Callable[[Record], None]
) -> Iterator[Scored]:
    """Play the jobs with a thread for each player, and yield the episodes as they end.

    A thread passes its record to `keep` the moment that an episode ends. The threads are daemons, so Ctrl-C waits
    for no slow request. A single player plays in the caller's thread, so its agent need not be thread-safe.
    """
    waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    for job in jobs:
        waiting.put(job)
    for _ in players:
        waiting.put(None)  # tells one player that no job is left

    episodes_by_player = [_play_waiting(player, waiting, allowance, keep) for player in players]
    if len(players) == 1:
        yield from episodes_by_player[0]
        return
    try:
        yield from _merge_in_threads(episodes_by_player)
    except BaseException:
        allowance.cancelled = True
        raise


def _play_waiting(
    player: Player, waiting: queue.SimpleQueue[Job | None], allowance: Allowance, keep: Callable[[Record], None]
) -> Iterator[Scored]:
    """Play jobs from the queue until none is left or the run is over."""
    while not allowance.is_over:
        job = waiting.get()
        if job is None:
            return
        with allowance.episode():
            record, scored = player.play(job)
        if _is_worth_keeping(record, allowance):
            keep(record)
            yield scored


def _is_worth_keeping(record: Record, allowance: Allowance) -> bool:
    """Whether an episode belongs in the run file."""
    if allowance.cancelled:  # an error may then come from the shutdown, and not from the agent
        return not (record.error or record.halted)
    never_began = record.halted and not record.actions
    return not never_began


def _merge_in_threads(sources: Sequence[Iterator[Scored]]) -> Iterator[Scored]:
    """Run each iterator in a thread of its own, and yield their items as they come. An exception is raised here."""
    ended: queue.SimpleQueue[Scored | BaseException | None] = queue.SimpleQueue()

    def forward(source: Iterator[Scored]) -> None:
        try:
            for scored in source:
                ended.put(scored)
        except BaseException as error:
            ended.put(error)
        ended.put(None)  # this thread has ended

    for source in sources:
        threading.Thread(target=forward, args=(source,), daemon=True).start()
    threads_running = len(sources)
    while threads_running:
        result = ended.get()
        if result is None:
            threads_running -= 1
        elif isinstance(result, BaseException):
            raise result
        else:
            yield result
