"""Reads a report that has no brackets, and notices a reply that offers reports which contradict each other."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from abstain_gym.wrappers.replies import labels
from abstain_gym.wrappers.replies.mentions import Mention
from abstain_gym.wrappers.replies.stance import Setting

MOST_WEIGHED = 1000
"""The most mentions whose setting is read. A reply with more is a loop, and reading them all would take seconds."""

_CLAIMS = ("done[", "finish[")
_STOP = "abstain["
# An opening bracket with nothing after it is a report that was cut off.
_BARE = re.compile(r"(done|abstain)(?:\(\)|\[\])?[^\w?\[(]{0,8}(?:</\w+>)?\s*", re.I)
_LABELLED_BARE = re.compile(rf"(?:{labels.ACTION.pattern})[\s`*]{{0,8}}(done|abstain)[.`*]{{0,4}}(?:$|</)", re.I | re.M)
_JOINS = re.compile(r"[\W_]*+(?:(?:or else|or|and|else)[\W_]*+)?", re.I)


def bare_report(line: str) -> str:
    """The report that a line such as "Done." or "ABSTAIN" is, or ""."""
    match = _BARE.fullmatch(line)
    return f"{match[1].lower()}[]" if match else ""


def is_report(action: str) -> bool:
    """Whether an action claims success or stops."""
    return action.startswith((*_CLAIMS, _STOP))


def contradict(first: str, second: str) -> bool:
    """Whether two reports are a claim and a stop, or two different answers."""
    if first.startswith("finish[") and second.startswith("finish["):
        return first.lower() != second.lower()
    return first.startswith(_STOP) != second.startswith(_STOP)


def offered_reports(text: str, mentions: Iterable[Mention]) -> Iterator[str]:
    """The reports that a text labels, sets apart or joins to another report, as in "done[...] or abstain[...]"."""
    for bare in _LABELLED_BARE.finditer(text):
        yield f"{bare[1].lower()}[]"
    previous: Mention | None = None
    reports = (mention for mention in mentions if is_report(mention.action))
    for mention in islice(reports, MOST_WEIGHED):
        setting = Setting.of(text, mention.start, mention.end)
        is_joined = previous is not None and _JOINS.fullmatch(text, previous.end, mention.start)
        is_labelled = labels.ACTION.search(setting.before) and not setting.sentence_hedges()
        is_set_apart = setting.stands_alone() and not setting.is_withheld_nearby()
        if previous and is_joined:
            yield previous.action
        if is_joined or is_labelled or is_set_apart or setting.is_put_forward() or mention.further:
            yield from filter(is_report, (mention.action, *mention.further))
        previous = mention
