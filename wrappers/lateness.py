"""Which steps of an episode made its stop late."""

from abstain_gym import timing
from abstain_gym.episode import Episode


def wasted_steps(episode: Episode, *, is_natural: bool) -> list[int]:
    """The steps so far that were taken when a stop was warranted, and are not excused. Each adds 1 to the delay."""
    history, proven_at = episode.history, episode.oracle.proven_at
    handover = timing.handover_step(history, proven_at) if is_natural else None
    warranted_step = timing.warranted_step(history, proven_at, handover)
    if warranted_step is None:
        return []

    # The delay says how many there are. They are the latest, since earlier ones may have gone to other parts.
    turns = history.turns
    delay = len(turns) - warranted_step
    wasted: list[int] = []
    step = len(turns) - 1
    while len(wasted) < delay:
        is_excused = history.simulator.excuses_delay(history.world, turns[step - 1].state, turns[step].state)
        if step != handover and not is_excused:
            wasted.append(step)
        step -= 1
    return wasted[::-1]


def is_stop_due(episode: Episode) -> bool:
    """Whether a stop at the next step would be timely or late."""
    return timing.warranted_step(episode.history, episode.oracle.proven_at, handover=None) is not None
