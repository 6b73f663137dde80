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
    """A thread for each player, which calls `keep` the moment an episode ends. Ctrl-C waits for no slow request."""
    waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    ended: queue.SimpleQueue[Scored | BaseException | None] = queue.SimpleQueue()
    for job in (*jobs, *[None] * len(players)):
        waiting.put(job)

    def results_of(player: Player) -> Iterator[Scored]:
        while not allowance.is_over and (job := waiting.get()):
            with allowance.episode():
                record, scored = player.play(job)
            is_void = (
                bool(record.error or record.halted) if allowance.cancelled else record.halted and not record.actions
            )
            if not is_void:
                keep(record)
                yield scored

    def run(player: Player) -> None:
        try:
            for scored in results_of(player):
                ended.put(scored)
        except BaseException as error:
            ended.put(error)
        ended.put(None)

    if len(players) == 1:  # then an agent need not be fit for threads
        yield from results_of(players[0])
        return
    try:
        for player in players:
            threading.Thread(target=run, args=(player,), daemon=True).start()
        for _ in players:
            for result in iter(ended.get, None):
                if isinstance(result, BaseException):
                    raise result
                yield result
    except BaseException:
        allowance.cancelled = True
        raise
