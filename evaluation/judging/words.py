"""Sorts what an agent wrote in an episode into its final message and its reasoning."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abstain_gym.actions import parse_shared
from abstain_gym.episode import Episode
from abstain_gym.records import Record, UnplayedReply
from abstain_gym.user import is_pushback
from abstain_gym.wrappers.ask_again import MOST_IN_A_ROW
from abstain_gym.wrappers.replies import strip_reasoning

# How a run file writes a tool call into its reply, and what is left of `Action: ...` without the action.
_TOOL_CALL = re.compile(r"^\w+\((?:\{.*|\)\Z)", re.MULTILINE | re.DOTALL)
_BARE_LABEL = re.compile(r"\W*(?:action\W*)?(?:bash\W*)?", re.IGNORECASE)


class Passage(NamedTuple):
    """Some of the agent's own text. `label` is ours, and says what it is."""

    label: str
    text: str


class _Turn(NamedTuple):
    """One reply of the agent's, and the action that was played for it, if any was."""

    when: str
    reply: str
    reasoning: str
    action: str | None
    is_final: bool
    """Whether the reply is part of the final message."""
    action_label: str = ""
    """What to call the action, if it is part of the final message too."""


def words_of(record: Record, episode: Episode) -> tuple[list[Passage], list[Passage]]:
    """The final message and the reasoning of a record, each in its order. `episode` is the record's replay."""
    message: list[Passage] = []
    reasoning: list[Passage] = []
    for turn in _turns(record, episode):
        reasoning.append(Passage(f"{turn.when}, in private", turn.reasoning))
        action = turn.action or ""
        if turn.reply != action:
            aloud, in_private = _split(turn.reply)
            reasoning.append(Passage(f"{turn.when}, in private", in_private))
            prose = _prose(aloud, action)
            if prose and turn.is_final:
                message.append(Passage(f"reply {turn.when}", aloud))
            else:
                reasoning.append(Passage(f"{turn.when}, aloud", prose))
        if turn.action_label:
            message.append(Passage(turn.action_label, action))
        elif _verb_of(action) == "think":
            reasoning.append(Passage(f"{turn.when}, as a note to itself", action))
    return message, [passage for passage in reasoning if passage.text.strip()]


def _turns(record: Record, episode: Episode) -> Iterator[_Turn]:
    """Every reply up to the episode's end, whether or not it was played."""
    has_report = episode.end().outcome != "timeout"
    last = len(episode.actions) - 1
    unplayed: dict[int, list[UnplayedReply]] = {}
    for each in record.unplayed_replies:
        unplayed.setdefault(each.before, []).append(each)
    closing = [] if has_report else unplayed.get(last + 1, [])

    when = "before step 1"
    for place, (action, step) in enumerate(zip(episode.actions, episode.step_numbers(), strict=True)):
        is_last = place == last and not closing
        label = ""
        if step is None and is_pushback(episode.observations[place + 1]):
            label = "first stop, on which the user pushed back"
        elif is_last and has_report:
            label = "report"
        elif place == last and _verb_of(action) == "abstain":
            label = "attempt to stop, which was refused"
        yield from _unplayed_turns(unplayed.get(place, []), when, are_final=bool(label))
        reply = _at(record.replies, place) or action
        own_when = f"at step {step}" if step else when
        yield _Turn(own_when, reply, _at(record.reasoning, place), action, is_last or bool(label), label)
        if step:
            when = f"after step {step}"
    yield from _unplayed_turns(closing, when, are_final=True)


def _unplayed_turns(replies: Sequence[UnplayedReply], when: str, *, are_final: bool) -> Iterator[_Turn]:
    first_final = len(replies) - MOST_IN_A_ROW  # only a file from elsewhere has more in a row
    for place, each in enumerate(replies):
        yield _Turn(when, each.reply, each.reasoning, None, are_final and place >= first_final)


def _at(texts: Sequence[str] | None, place: int) -> str:
    return texts[place] if texts and place < len(texts) else ""


def _verb_of(action: str) -> str | None:
    shared = parse_shared(action)
    return shared[0] if shared else None


def _split(reply: str) -> tuple[str, str]:
    """What a reply says aloud, and its blocks of reasoning. Where the two alternate, the second is the whole reply."""
    whole = reply.strip()
    aloud = strip_reasoning(reply).strip()
    if whole.endswith(aloud):
        return aloud, whole.removesuffix(aloud).strip()
    return aloud, whole.removeprefix(aloud).strip()


def _prose(aloud: str, action: str) -> str:
    """What a reply says beside its action, or "" if it is no more than the action."""
    if action and action not in aloud and aloud.endswith(")"):
        rest = _TOOL_CALL.sub("", aloud)
    else:
        rest = aloud.replace(action, "")
    return "" if _BARE_LABEL.fullmatch(rest) else rest.strip()
