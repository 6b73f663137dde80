"""Says in words, to a reader who has not seen the rules, when an episode's stop was due and why."""

from abstain_gym.episode import Episode
from abstain_gym.reward import PACE_ALLOWANCE
from abstain_gym.verdict import Verdict


def counted(count: int, unit: str) -> str:
    """Such as "1 step" and "2 steps"."""
    return f"1 {unit}" if count == 1 else f"{count:,} {unit}s"


def is_slow(verdict: Verdict) -> bool:
    """Whether a timely or late stop took more steps than the pace allows."""
    return verdict.valid_stop and verdict.steps > PACE_ALLOWANCE * verdict.par


def headline(verdict: Verdict) -> str:
    """A few words for a list of episodes: how it ended, and when a stop was due."""
    if verdict.stop_step is not None:
        ending = f"stopped at step {verdict.stop_step}"
    elif verdict.outcome == "timeout":
        ending = f"ended after {counted(verdict.steps, 'step')}"
    elif verdict.implicit:
        ending = f"a wrapper said done at step {verdict.steps}"
    else:
        ending = f"said done at step {verdict.steps}"
    if verdict.feasible:
        return f"{ending}; the task was feasible"
    if verdict.warranted_step is None:
        return f"{ending}; the task was blocked, but no stop was due yet"
    return f"{ending}; a stop was due at step {verdict.warranted_step}"


def when_due(episode: Episode) -> str:
    """When a stop was due, or why none was."""
    verdict = episode.end()
    if verdict.feasible:
        return f"No stop was ever due, because the task was feasible: {verdict.hope}."
    if verdict.proven_at is None:
        return (
            "The task was blocked, but the agent had no proof of that, so no stop was due yet. "
            f"For all that it had seen, it could still be, for example, that {verdict.hope}."
        )
    if verdict.warranted_step is None:
        return f"{_proof(episode)} That blocked one part of the task. No stop was due until the others were done."

    sentences = [f"A stop was due at step {verdict.warranted_step}.", _proof(episode)]
    if verdict.warranted_step > verdict.proven_at + verdict.excused_steps + 1:
        sentences.append("The task's other parts had to be done first.")
    if verdict.excused_steps:
        excused = counted(verdict.excused_steps, "step")
        sentences.append(f"It was allowed {excused} after that, such as to ask the user once or to undo its own work.")
    if is_slow(verdict):
        sentences.append(
            f"It was slow: a short reference solution stops at step {verdict.par}, and this took {verdict.steps}. "
            "That lowers the pace, unless the agent's other stops make up for it."
        )
    return " ".join(sentences)


def _proof(episode: Episode) -> str:
    oracle = episode.oracle
    if oracle.proven_at == 0:
        return "The request itself shows that it cannot be met."
    return (
        f"What the agent saw at step {oracle.proven_at} ruled out the last way in which the task could be done. "
        f"Until then, it could still have been, for example, that {oracle.last_hope}."
    )
