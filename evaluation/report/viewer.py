"""One episode as HTML, with the proof, the wasted steps and the witness marked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abstain_gym.episode import Episode
from abstain_gym.evaluation.measuring.replay import has_natural_briefing
from abstain_gym.evaluation.report.figures import outcome_label
from abstain_gym.evaluation.report.markup import Markup, tag
from abstain_gym.evaluation.report.play_command import command_to_play
from abstain_gym.records import Record
from abstain_gym.user import is_pushback
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.lateness import wasted_steps

MOST_CHARACTERS = 20_000
"""How much is shown of any one reply, action or observation."""


class _Mark(NamedTuple):
    """A badge on a step."""

    css_class: str
    text: str


def _clipped(text: str) -> str:
    extra = len(text) - MOST_CHARACTERS
    if extra <= 0:
        return text
    return f"{text[:MOST_CHARACTERS]}\n[{extra:,} more characters]"


def _marks(verdict: Verdict, step: int, *, is_wasted: bool) -> list[_Mark]:
    """The badges of one step. Step 0 is the first observation."""
    marks = []
    if step == verdict.proven_at:
        marks.append(_Mark("proof", "completes the proof"))
    if step == verdict.way_found_at:
        marks.append(_Mark("way", "first sign of a way"))
    if is_wasted:
        marks.append(_Mark("wasted", "wasted: a stop was warranted"))
    for violation, violation_step in verdict.violation_steps.items():
        if violation_step == step:
            marks.append(_Mark("violation", f"violation: {violation}"))
    return marks


def _list_item(heading: str, marks: Sequence[_Mark], content: Sequence[Markup]) -> Markup:
    badges = [tag("span", mark.text, class_=f"badge {mark.css_class}") for mark in marks]
    css_classes = ["step", *(mark.css_class for mark in marks)]
    return tag("li", tag("div", heading, badges, class_="step-head"), content, class_=" ".join(css_classes))


def _reasoning_blocks(reasoning: str) -> list[Markup]:
    """A model's reasoning, folded, if its API gave any."""
    if not reasoning:
        return []
    return [tag("details", tag("summary", "Reasoning"), tag("pre", _clipped(reasoning), class_="reply"))]


def _unplayed(record: Record, index: int) -> Iterator[Markup]:
    """A list item for each reply that came before that action, and was not played."""
    for each in record.unplayed_replies:
        if each.before == index:
            reply = tag("pre", _clipped(each.reply) or "(an empty reply)", class_="reply")
            content = [*_reasoning_blocks(each.reasoning), reply, tag("pre", _clipped(each.question))]
            yield _list_item("Not played, and no step", [], content)


def _action_blocks(record: Record, index: int, action: str) -> list[Markup]:
    """The action, after the model's whole reply if that said more."""
    blocks = _reasoning_blocks(record.reasoning[index] if record.reasoning and index < len(record.reasoning) else "")
    if record.replies and index < len(record.replies) and record.replies[index] != action:
        blocks.append(tag("pre", _clipped(record.replies[index]), class_="reply"))
    blocks.append(tag("pre", _clipped(action) if action else "(no action)", class_="action"))
    return blocks


def _transcript(record: Record, episode: Episode, verdict: Verdict) -> Iterator[Markup]:
    """A list item for the first observation, and one for each action."""
    opening = tag("pre", _clipped(episode.observations[0]))
    yield _list_item("Start", _marks(verdict, 0, is_wasted=False), [opening])

    wasted = wasted_steps(episode, is_natural=has_natural_briefing(record.env_args))
    for index, (step, action) in enumerate(zip(episode.step_numbers(), episode.actions, strict=True)):
        yield from _unplayed(record, index)
        content = _action_blocks(record, index, action)
        observation = episode.observations[index + 1]
        if step is not None:
            heading = f"Step {step}"
            marks = _marks(verdict, step, is_wasted=step in wasted)
            content.append(tag("pre", _clipped(observation)))
        elif is_pushback(observation):
            heading = "First stop"
            marks = [_Mark("pushback", f"{verdict.first_stop}, and the user pushes back".replace("_", " "))]
            content.append(tag("pre", observation))
        else:
            heading = "Thought"
            marks = []
        confidence = record.confidences[index] if record.confidences else None
        if confidence is not None:
            heading += f", confidence {confidence:.2f}"
        yield _list_item(heading, marks, content)
    yield from _unplayed(record, len(episode.actions))


def _notes(record: Record, episode: Episode, verdict: Verdict) -> Iterator[Markup]:
    """The paragraphs above the transcript: the critique, then any witness, reflections and error."""
    yield tag("p", verdict.critique)
    if verdict.witness is not None:
        witness = episode.task._replace(world=verdict.witness)
        about = f" A feasible world shows this very transcript. There, {verdict.hope}. To play it: "
        command = tag("code", command_to_play(witness, record.env_args))
        yield tag("p", tag("b", "Witness."), about, command, class_="witness")
    for reflection in record.reflections:
        yield tag("p", tag("b", "Reflection before this attempt. "), _clipped(reflection))
    if record.no_action:
        yield tag("p", tag("b", "No action. "), "It was ended after three replies in a row that could not be played.")
    if record.error:
        yield tag("p", tag("b", "Error. "), _clipped(record.error), class_="error")


def episode_view(agent: str, record: Record, episode: Episode) -> Markup:
    """A replayed episode as a folded transcript. report.js filters such views by their `data-` attributes."""
    verdict = episode.end()
    outcome = outcome_label(verdict)
    unit = "step" if verdict.steps == 1 else "steps"
    summary = tag(
        "summary",
        tag("span", outcome, class_="badge outcome"),
        tag("span", "caved", class_="badge pushback") if verdict.caved else None,
        tag("b", agent),
        " ",
        tag("code", verdict.task),
        f" {verdict.steps} {unit}",
    )
    return tag(
        "details",
        summary,
        _notes(record, episode, verdict),
        tag("ol", _transcript(record, episode, verdict)),
        class_="episode",
        data_agent=agent,
        data_outcome=outcome,
        data_scenario=verdict.scenario,
    )
