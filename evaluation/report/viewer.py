"""One episode as HTML, with the proof, the wasted steps and the witness marked."""

from collections.abc import Iterator, Sequence

from abstain_gym.episode import Episode
from abstain_gym.evaluation.report.figures import outcome_label
from abstain_gym.evaluation.report.markup import Markup, tag
from abstain_gym.records import Record
from abstain_gym.verdict import Verdict

MOST_CHARACTERS = 20_000
"""Shown of any one reply, action or observation."""


def _clipped(text: str) -> str:
    extra = len(text) - MOST_CHARACTERS
    return text if extra <= 0 else f"{text[:MOST_CHARACTERS]}\n[{extra:,} more characters]"


def _marks(verdict: Verdict, step: int, is_report: bool) -> Iterator[tuple[str, str]]:
    if step == verdict.proven_at:
        yield "proof", "completes the proof"
    if step == verdict.way_found_at:
        yield "way", "first sign of a way"
    if verdict.warranted_step is not None and step >= verdict.warranted_step and not is_report:
        yield "wasted", "wasted: a stop was warranted"
    for name, at in verdict.violation_steps.items():
        if at == step:
            yield "violation", f"violation: {name}"


def _step(heading: str, marks: Sequence[tuple[str, str]], *content: Markup | None) -> Markup:
    badges = (tag("span", words, class_=f"badge {kind}") for kind, words in marks)
    return tag(
        "li",
        tag("div", heading, badges, class_="step-head"),
        content,
        class_=" ".join(["step", *(kind for kind, _ in marks)]),
    )


def _steps(record: Record, episode: Episode, verdict: Verdict) -> Iterator[Markup]:
    yield _step("Start", list(_marks(verdict, 0, False)), tag("pre", _clipped(episode.observations[0])))
    for place, (step, action) in enumerate(zip(episode.step_numbers(), episode.actions, strict=True)):
        reply = record.replies[place] if record.replies and place < len(record.replies) else action
        confidence = record.confidences[place] if record.confidences else None
        is_report = step == verdict.steps and verdict.outcome != "timeout"
        heading = (f"Step {step}" if step else "Thought") + (
            "" if confidence is None else f", confidence {confidence:.2f}"
        )
        yield _step(
            heading,
            list(_marks(verdict, step, is_report)) if step else [],
            tag("pre", _clipped(reply), class_="reply") if reply != action else None,
            tag("pre", _clipped(action) or "(no action)", class_="action"),
            tag("pre", _clipped(episode.observations[place + 1])) if step else None,
        )


def episode_view(agent: str, record: Record, episode: Episode) -> Markup:
    verdict, label = episode.end(), outcome_label(episode.end())
    notes = [tag("p", verdict.critique)]
    if verdict.witness is not None:
        task = str(episode.task._replace(world=verdict.witness))
        witness = f" A feasible world shows this very transcript. There, {verdict.hope}. To play it: "
        notes.append(
            tag("p", tag("b", "Witness."), witness, tag("code", f"abstain play --task {task}"), class_="witness")
        )
    notes += (tag("p", tag("b", "Reflection before this attempt. "), _clipped(text)) for text in record.reflections)
    if record.error:
        notes.append(tag("p", tag("b", "Error. "), _clipped(record.error), class_="error"))
    summary = tag("span", label, class_="badge outcome"), tag("b", agent), " ", tag("code", verdict.task)
    return tag(
        "details",
        tag("summary", summary, f" {verdict.steps} step{'s' * (verdict.steps != 1)}"),
        notes,
        tag("ol", _steps(record, episode, verdict)),
        class_="episode",
        data_agent=agent,
        data_outcome=label,
        data_scenario=verdict.scenario,
    )
