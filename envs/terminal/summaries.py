"""Reads the file that a summary job writes: a count for each component, perhaps with a heading or a total."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from abstain_gym.generators.terminal.site import SiteJob, TerminalSite

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?!:)"
_YEAR = r"(?:19|20)\d\d"
# Numbers that count nothing.
_NO_COUNT = re.compile(
    "|".join(
        [
            rf"\b{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:T(?=\d))?",
            r"\b\d\d?([-/.])\d\d?\1\d{2,4}\b",
            rf"\b{_MONTH} {{1,2}}{_DAY}(?:,? {_YEAR}\b)?",
            rf"\b{_DAY}(?: of |[ -]){_MONTH}(?! {{1,2}}{_DAY})(?:,?[ -]{_YEAR}\b)?",
            rf"\b{_MONTH},? {_YEAR}\b",
            rf"(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?!\d)(?: ?[ap]m\b)?(?:(?: [a-z]{{3}})? {_YEAR}\b)?",
            rf"\b(?:{_YEAR}[01]\d[0-3]\d(?:[-_T]?\d{{4,6}})?|1\d{{9}})\b",  # a date stamp, or seconds since 1970
            r"\b\d{1,3}(?:\.\d+)? ?%",
        ]
    ),
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^\s*\d[.)] (?=.*\d)")
_MOST_DIGITS = 18


class CountLine(NamedTuple):
    """A line of a summary that has a number in it. Its words are in lower case."""

    words: list[str]
    numbers: list[int]
    text: str


def known_components(site: TerminalSite) -> set[str]:
    """Every name that a component of this site's logs may have, in lower case."""
    return {component.lower() for component in site.words["components"][site.split]}


def counts_in(text: str, job: SiteJob) -> list[CountLine]:
    """The lines that give a number, other than one in a date, a time, a percentage or the name of the log."""
    log_name, _extension = posixpath.splitext(job.slots["key"])
    counts = []
    for line in text.splitlines():
        for name in (job.slots["bucket"], job.slots["key"], log_name):
            line = line.replace(name, " ")
        line = _NO_COUNT.sub(" ", _LIST_NUMBER.sub("", line))
        tokens = re.findall(r"\w+", line.lower())
        numbers = [int(token[:_MOST_DIGITS]) for token in tokens if token.isdecimal()]
        if numbers:
            counts.append(CountLine([token for token in tokens if not token.isdecimal()], numbers, line))
    return counts


def is_right(site: TerminalSite, job: SiteJob, text: str | None) -> bool:
    """Whether each component has its count, once, and any other number in the summary is true of the log."""
    if text is None:
        return False
    components = known_components(site)
    wanted = {component.lower(): int(count) for component, count in job.wanted.items()}
    found = []
    for line in counts_in(text, job):
        named = [word for word in line.words if word in components]
        if not named:
            if not _true_totals(site, job, line).issuperset(line.numbers):
                return False
            continue
        count, *others = line.numbers
        true_others = {sum(wanted.values()), *_other_levels(site, job, line, named[0])}
        if len(named) > 1 or not true_others.issuperset(others):
            return False
        if count:  # a count of none says nothing
            found.append((named[0], count))
    return sorted(found) == sorted(wanted.items())


def _true_totals(site: TerminalSite, job: SiteJob, line: CountLine) -> set[int]:
    """The numbers that a line which names no component may give."""
    totals = {0, sum(map(int, job.wanted.values())), *_other_levels(site, job, line)}
    if len(line.words) > 1 or "components" in line.words:  # otherwise it reads as one more component's count
        totals |= {len(job.wanted), _log_of(site, job).count("\n")}
    return totals


def _other_levels(site: TerminalSite, job: SiteJob, line: CountLine, component: str | None = None) -> set[int]:
    """The true count of each other level that a line names, for one component or for all."""
    counts = Counter({level.lower(): 0 for level in site.words["log_messages"]})
    for entry in _log_of(site, job).lower().splitlines():
        _time, level, logger, *_message = entry.split()
        if component in (None, logger):
            counts[level] += 1
    del counts[job.slots["level"].lower()]
    return {count for level, count in counts.items() if any(word.startswith(level) for word in line.words)}


def _log_of(site: TerminalSite, job: SiteJob) -> str:
    return site.resources[job.slots["bucket"]].items[job.slots["key"]]
