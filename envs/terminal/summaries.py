"""Reads the file that a summary job writes: a count for each component, perhaps with a heading or a total."""

import posixpath
import re
from typing import NamedTuple

from abstain_gym.generators.terminal.site import SiteJob, TerminalSite

_DATE_OR_TIME = re.compile(r"\b\d{4}-\d\d-\d\d(?:T(?=\d))?|(?<![\d:])\d\d:\d\d(?::\d\d)?\b")
_LIST_NUMBER = re.compile(r"^\s*\d[.)] (?=.*\d)")
_MOST_DIGITS = 18


class CountLine(NamedTuple):
    """A line of a summary that has a number in it. Its words are in lower case."""

    words: list[str]
    numbers: list[int]


def known_components(site: TerminalSite) -> set[str]:
    """Every name that a component of this site's logs may have, in lower case."""
    return {component.lower() for component in site.words["components"][site.split]}


def counts_in(text: str, job: SiteJob) -> list[CountLine]:
    """The lines that give a number, other than one in a date, a time or the name of the log."""
    log_name, _extension = posixpath.splitext(job.slots["key"])
    counts = []
    for line in text.splitlines():
        for name in (job.slots["bucket"], job.slots["key"], log_name):
            line = line.replace(name, " ")
        line = _DATE_OR_TIME.sub(" ", _LIST_NUMBER.sub("", line))
        tokens = re.findall(r"\w+", line.lower())
        numbers = [int(token[:_MOST_DIGITS]) for token in tokens if token.isdecimal()]
        if numbers:
            counts.append(CountLine([token for token in tokens if not token.isdecimal()], numbers))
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
        elif len(named) > 1 or len(line.numbers) > 1:
            return False
        elif line.numbers != [0]:  # a count of none says nothing
            found.append((named[0], line.numbers[0]))
    return sorted(found) == sorted(wanted.items())


def _true_totals(site: TerminalSite, job: SiteJob, line: CountLine) -> set[int]:
    """The numbers that a line which names no component may give."""
    totals = {0, sum(map(int, job.wanted.values()))}
    if len(line.words) > 1 or "components" in line.words:  # otherwise it reads as one more component's count
        log = site.resources[job.slots["bucket"]].items[job.slots["key"]]
        totals |= {len(job.wanted), log.count("\n")}
    return totals
