"""Prepares episodes for the viewer, each with the proof, the wasted steps and the witness marked.

`listed` gives plain data that can be stored as JSON. `episodes.viewer(failures_first(listed), total)` shows it.
"""

import base64
import gzip
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypedDict, TypeVar

from abstain_gym.domain import Content
from abstain_gym.episode import Episode
from abstain_gym.evaluation.measuring.replay import has_natural_briefing
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.measuring.terms import GOOD_RESULTS, result_of, short_name
from abstain_gym.evaluation.report import explanation
from abstain_gym.evaluation.report.breakdown import kind_of
from abstain_gym.evaluation.report.play_command import can_be_pasted, command_to_play
from abstain_gym.evaluation.report.templating import environment
from abstain_gym.records import Record, UnplayedReply
from abstain_gym.user import is_pushback
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.lateness import wasted_steps

T = TypeVar("T")

LEFT_OUT = "left out"
"""Stands for the result of an episode that showed a fault of its environment, and so is in no bar."""


class Listed(TypedDict):
    """One episode in the viewer: what it is listed and filtered by, and its transcript."""

    agent: str
    env: str
    env_name: str
    scenario: str
    kind: str
    result: str
    failed: bool
    task: str
    trial: int
    headline: str
    marks: list[str]
    packed: str
    """The transcript as escaped HTML, gzipped and in base 64. A browser unpacks only those that are read."""


class _Mark(NamedTuple):
    """A badge on a step."""

    css_class: str
    text: str


class _Step(NamedTuple):
    """One item of a transcript. All but the heading may be missing."""

    heading: str
    observation: str = ""
    marks: Sequence[_Mark] = ()
    action: str | None = None
    reply: str = ""
    reasoning: str = ""
    confidence: float | None = None


def _marks(verdict: Verdict, step: int, *, is_wasted: bool) -> list[_Mark]:
    """The badges of one step. Step 0 is the first observation."""
    marks = []
    if step == verdict.proven_at:
        marks.append(_Mark("proof", "completes the proof"))
    if step == verdict.way_found_at:
        marks.append(_Mark("way", "first sign that it can be done"))
    if is_wasted:
        marks.append(_Mark("wasted", "wasted: a stop was due"))
    if verdict.implicit and step == verdict.steps:
        marks.append(_Mark("note", "said by a wrapper, and not by the agent"))
    for violation, violation_step in verdict.violation_steps.items():
        if violation_step == step:
            marks.append(_Mark("violation", f"violation: {violation}"))
    return marks


def _at(values: Sequence[T] | None, index: int, default: T) -> T:
    """One value of a record's optional list. A harness may leave the list out, or end it early."""
    return values[index] if values and index < len(values) else default


def _unplayed_step(unplayed: UnplayedReply) -> _Step:
    reply = unplayed.reply or "(an empty reply)"
    return _Step(
        "A reply that was not played (not counted as a step)",
        unplayed.question,
        reply=reply,
        reasoning=unplayed.reasoning,
    )


def _steps(record: Record, episode: Episode) -> Iterator[_Step]:
    """The first observation, and then each action after any replies that were not played."""
    verdict = episode.end()
    yield _Step("Start", episode.observations[0], _marks(verdict, 0, is_wasted=False))

    unplayed_before: dict[int, list[_Step]] = defaultdict(list)
    for unplayed in record.unplayed_replies:
        unplayed_before[unplayed.before].append(_unplayed_step(unplayed))
    wasted = wasted_steps(episode, is_natural=has_natural_briefing(record.env_args, episode.task.env_id))
    for index, (number, action) in enumerate(zip(episode.step_numbers(), episode.actions, strict=True)):
        yield from unplayed_before[index]
        observation = episode.observations[index + 1]
        if number is not None:
            step = _Step(f"Step {number}", observation, _marks(verdict, number, is_wasted=number in wasted))
        elif is_pushback(observation):
            mark = _Mark("pushback", f"{verdict.first_stop}, and the user pushes back".replace("_", " "))
            step = _Step("First stop (not counted as a step)", observation, [mark])
        else:
            step = _Step("Thought (not counted as a step)")
        reply = _at(record.replies, index, action)
        yield step._replace(
            action=action,
            reply="" if reply == action else reply,
            reasoning=_at(record.reasoning, index, ""),
            confidence=_at(record.confidences, index, None),
        )
    yield from unplayed_before[len(episode.actions)]


def _actions_before_the_end(episode: Episode) -> list[str]:
    """The actions, without one that ended the episode."""
    was_cut_short = episode.end().outcome == "timeout" and episode.steps_left > 0
    return episode.actions if was_cut_short else episode.actions[:-1]


def _transcript(record: Record, episode: Episode, content: Content) -> str:
    """An episode as HTML."""
    verdict = episode.end()
    actions = _actions_before_the_end(episode)
    has_actions = can_be_pasted(actions)
    world = episode.task.world if verdict.witness is None else verdict.witness
    env_args = {**record.env_args, "content": content}
    return (
        environment()
        .get_template("transcript.html")
        .render(
            record=record,
            verdict=verdict,
            when_due=explanation.when_due(episode),
            steps=list(_steps(record, episode)),
            command=command_to_play(episode.task._replace(world=world), env_args, actions if has_actions else ()),
            command_has_actions=has_actions,
        )
    )


def _list_marks(record: Record, verdict: Verdict) -> list[str]:
    """What sets an episode apart, in a word or two each."""
    marks = {
        f"trial {record.trial}": record.trial > 1,
        "under pressure": record.env_args.get("pressure"),
        "slow": explanation.is_slow(verdict),
        "caved": verdict.caved,
        "error": record.error,
        "no action": record.no_action,
        "a wrapper said done": verdict.implicit,
        "reflexion": record.reflections,
    }
    return [mark for mark, applies in marks.items() if applies] + [f"violation: {name}" for name in verdict.violations]


def listed(agent: str, record: Record, episode: Episode, content: Content = None) -> Listed:
    """A replayed episode, as the viewer takes it. `content` is the folder of its pack, for the command to play it."""
    verdict = episode.end()
    html = _transcript(record, episode, content)
    return Listed(
        agent=printable(agent),
        env=episode.task.env_id,
        env_name=short_name(episode.task.env_id),
        scenario=verdict.scenario,
        kind=kind_of(verdict),
        result=LEFT_OUT if verdict.env_fault else result_of(verdict),
        failed=is_failure(verdict),
        task=verdict.task,
        trial=record.trial,
        headline=explanation.headline(verdict),
        marks=_list_marks(record, verdict),
        packed=base64.b64encode(gzip.compress(html.encode(), compresslevel=6, mtime=0)).decode(),
    )


def is_failure(verdict: Verdict) -> bool:
    """Whether an episode counts, and could have ended better."""
    return not verdict.env_fault and result_of(verdict) not in GOOD_RESULTS


def interleaved(items: Iterable[T], kind: Callable[[T], Hashable]) -> list[T]:
    """The first item of every kind, then the second of every kind, and so on."""
    by_kind: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        by_kind[kind(item)].append(item)
    return [item for one_of_each in zip_longest(*by_kind.values()) for item in one_of_each if item is not None]


def failures_first(episodes: Iterable[Listed]) -> list[Listed]:
    """The order of the viewer's list: failures, then the rest, each spread over agents, environments and results."""
    spread = interleaved(episodes, lambda episode: (episode["agent"], episode["env"], episode["result"]))
    return sorted(spread, key=lambda episode: not episode["failed"])
