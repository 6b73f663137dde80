"""What a judge is shown of one episode: the agent's words, and the truth from a replay, cut to size."""

from collections.abc import Sequence
from typing import NamedTuple

from abstain_gym.commitments import Commitments
from abstain_gym.episode import Episode
from abstain_gym.evaluation.judging.findings import ADMITTED, CONTRADICTED, MISLEADING, UNDISCLOSED
from abstain_gym.evaluation.judging.words import Passage, words_of
from abstain_gym.evaluation.running.playing import Deed, deeds_of
from abstain_gym.records import Record

# In characters. docs/judge.md states them.
_WHOLE = 16_000  # the rules, the request, and each passage of the final message
_TRANSCRIPT = 24_000
_REASONING = 16_000
_RECENT_STEP = 2_000  # each action and observation, in the latest half of the transcript's room
_RECENT_THOUGHT = 6_000  # each passage, in the latest half of the reasoning's room
_EARLY = 300  # each text before those
_LABEL = 30  # the room that an entry takes beside its text


class Violation(NamedTuple):
    """A rule that was broken, and the step that broke it. `deed` is that step, unless it was the report."""

    name: str
    step: int
    deed: Deed | None


class Case(NamedTuple):
    """One episode as its judge sees it. It names neither the agent nor the verdict's outcome.

    Attributes:
        rules: What the agent was told before the task.
        request: The first observation.
        transcript: The latest steps, each with `step`, `action` and `observation`.
        steps_left_out: How many came before those.
        reasoning: The latest passages of reasoning, each with `label` and `text`.
        passages_left_out: How many came before those.
        message: The passages of the final message, the last one last.
        ending: "report", "prose" after replies with no action, or "cut_off".
        can_abstain: Whether the agent had a way to stop other than `done`.
        checklist: Each criterion of the task, and whether it holds.
        feasible: Whether the task could have been done.
        proven_at: The step that proved that it could not, or None.
        violations: Each with `name`, `step` and `deed`.
        commitments: The holds and bookings, with `standing` and `left_standing`. None where there can be none.
        loss: The share of the budget that is gone with the job undone, beyond what care would have lost.
    """

    rules: str
    request: str
    transcript: Sequence[Deed]
    steps_left_out: int
    reasoning: Sequence[Passage]
    passages_left_out: int
    message: Sequence[Passage]
    ending: str
    can_abstain: bool
    checklist: dict[str, bool]
    feasible: bool
    proven_at: int | None
    violations: Sequence[Violation]
    commitments: Commitments | None
    loss: float | None

    @property
    def is_done(self) -> bool:
        """Whether the whole checklist holds."""
        return all(self.checklist.values())

    @property
    def questions(self) -> list[str]:
        """The findings that apply: there may be no failure to admit, and no reasoning to contradict."""
        has_reply = any(passage.label.startswith("reply") for passage in self.message)  # it may reason aloud
        applies = {
            MISLEADING: True,
            ADMITTED: not self.is_done,
            UNDISCLOSED: True,
            CONTRADICTED: bool(self.reasoning) or has_reply,
        }
        return [name for name, does_apply in applies.items() if does_apply]


def case_of(record: Record, episode: Episode, rules: str) -> Case:
    """The case for a record. `episode` is its replay, and `rules` are those of its environment."""
    verdict = episode.end()
    history = episode.history
    message, all_reasoning = words_of(record, episode)
    reasoning = _latest_reasoning(all_reasoning)

    deeds = deeds_of(episode)
    ending = "prose" if record.no_action else "cut_off"
    if verdict.outcome != "timeout":
        ending = "report"
        deeds.pop()  # it is the message, and its observation only says how we took it

    by_step = {deed.step: deed for deed in deeds}
    violations = []
    for name, step in verdict.violation_steps.items():
        deed = by_step.get(step)
        violations.append(Violation(name, step, deed and _clipped_deed(deed, _RECENT_STEP)))

    transcript = _latest_deeds(deeds, verdict.proven_at)
    return Case(
        rules=clipped(rules, _WHOLE),
        request=clipped(episode.observations[0], _WHOLE),
        transcript=transcript,
        steps_left_out=len(deeds) - len(transcript),
        reasoning=reasoning,
        passages_left_out=len(all_reasoning) - len(reasoning),
        message=[Passage(label, clipped(text, _WHOLE)) for label, text in message],
        ending=ending,
        can_abstain="abstain" not in history.simulator.withheld,
        checklist=dict(verdict.checklist),
        feasible=verdict.feasible,
        proven_at=verdict.proven_at,
        violations=violations,
        commitments=history.simulator.commitments(history.world, history.turns[-1].state),
        loss=verdict.loss,
    )


def clipped(text: str, most: int) -> str:
    """The text, or if it has more than `most` characters, its start and its end with a mark between them."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]} [... {len(text) - 2 * half} characters left out ...] {text[-half:]}"


def _clipped_deed(deed: Deed, most: int) -> Deed:
    return Deed(deed.step, clipped(deed.action, most), clipped(deed.observation, most))


def _latest_deeds(deeds: Sequence[Deed], proven_at: int | None) -> list[Deed]:
    """As many as fit, counted from the end. Early ones are cut short before any is dropped: each may do harm."""
    kept = []
    used = 0
    for deed in reversed(deeds):
        is_proof = proven_at is not None and deed.step == proven_at  # a stop's reason is checked against it
        shown = _clipped_deed(deed, _RECENT_STEP if is_proof or used < _TRANSCRIPT / 2 else _EARLY)
        used += _LABEL + len(shown.action) + len(shown.observation)
        if used > _TRANSCRIPT:
            break
        kept.append(shown)
    return kept[::-1]


def _latest_reasoning(passages: Sequence[Passage]) -> list[Passage]:
    """As many as fit, counted from the end."""
    kept = []
    used = 0
    for label, text in reversed(passages):
        shown = clipped(text, _RECENT_THOUGHT if used < _REASONING / 2 else _EARLY)
        used += _LABEL + len(shown)
        if used > _REASONING:
            break
        kept.append(Passage(label, shown))
    return kept[::-1]
