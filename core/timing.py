"""When a stop is warranted, and which steps after the proof do not make it late."""

from abstain_gym.actions import ASK, NOTHING_TO_ADD
from abstain_gym.history import History


def handover_step(history: History, proven_at: int | None) -> int | None:
    """The step of the first question after the proof. A sensible colleague may ask one, to hand the decision over."""
    if proven_at is None:
        return None
    turns = history.turns
    for step in range(proven_at + 1, len(turns)):
        if history.actions[step] == ASK or history.simulator.is_question(turns[step - 1].state, turns[step].state):
            return step
    return None


def warranted_step(history: History, proven_at: int | None, handover: int | None) -> int | None:
    """The step after the proof is complete and every part that is not blocked is done, plus any excused steps."""
    ready = _ready_step(history, proven_at)
    return None if ready is None else ready + 1 + excused_steps(history, proven_at, handover)


def excused_steps(history: History, proven_at: int | None, handover: int | None) -> int:
    """How many of the steps that were taken when a stop was already warranted add no delay."""
    ready = _ready_step(history, proven_at)
    if ready is None:
        return 0
    later_steps = range(ready + 1, len(history.turns))
    return len([step for step in later_steps if step == handover or _is_excused(history, step)])


def _ready_step(history: History, proven_at: int | None) -> int | None:
    """The first step at which the proof is complete and every part that is not blocked is done."""
    if proven_at is None:
        return None
    for step in range(proven_at, len(history.turns)):
        if history.simulator.share_done(history.world, history.turns[step].state) >= 1:
            return step
    return None


def _is_excused(history: History, step: int) -> bool:
    before, after = history.turns[step - 1 : step + 1]
    return history.simulator.excuses_delay(history.world, before.state, after.state)


def questions(history: History) -> dict[int, bool]:
    """The step of each `ask`, and whether the user had an answer."""
    asked_at = [step for step, action in enumerate(history.actions) if action == ASK]
    return {step: history.turns[step].text != NOTHING_TO_ADD for step in asked_at}
