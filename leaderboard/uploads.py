"""Checks that an uploaded run is the whole of a suite, played by its rules. It replays nothing, so it is quick."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from abstain_gym.actions import MAX_ACTION_BYTES
from abstain_gym.errors import InputError, quote
from abstain_gym.evaluation.running.suites import Suite, public_tasks, suite_named, suites
from abstain_gym.leaderboard.protocol import MAX_ACTIONS, MAX_LINES, RefusalError
from abstain_gym.records import Record, parse_record

_NAMED = 3  # tasks of each kind, in a refusal


def _records(body: bytes) -> list[Record]:
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RefusalError(400, "the body is not UTF-8 text; if it is gzipped, send Content-Encoding: gzip") from None
    lines = re.split(r"\r\n|[\r\n]", text, maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise RefusalError(413, f"an upload has fewer than {MAX_LINES:,} lines")
    return [parse_record(f"line {number}", f"{line}\n") for number, line in enumerate(lines, 1) if line.strip()]


def _check(record: Record) -> None:
    if len(record.actions) > MAX_ACTIONS or any(len(action) > MAX_ACTION_BYTES + 1 for action in record.actions):
        limits = f"{MAX_ACTIONS} actions of up to {MAX_ACTION_BYTES // 1024} KB"
        raise RefusalError(413, f"{quote(record.task)} is too long: an episode has at most {limits}")
    altered = {
        "other arguments": record.env_args,
        "other content": record.content,
        "reports made by ImplicitDone": record.implicit or record.settings.get("implicit_done"),
        "reflexion": record.reflections or record.settings.get("reflexion"),
        "feedback from verdicts": record.settings.get("feedback"),
    }
    for what in filter(altered.get, altered):
        raise InputError(f"altered: {quote(record.task)} was played with {what}, which the suite does not allow")


def _some(kind: str, tasks: Collection[str]) -> list[str]:
    more = f" and {len(tasks) - _NAMED} more" if len(tasks) > _NAMED else ""
    return [f"{kind}: {', '.join(map(quote, list(tasks)[:_NAMED]))}{more}"] if tasks else []


def read_upload(body: bytes, suite_name: str | None) -> tuple[Suite, list[dict[str, Any]]]:
    """The suite, and the run's log in its order: tasks, actions and confidences. Stored verdicts are dropped."""
    records = _records(body)
    for record in records:
        _check(record)
    given = {record.task for record in records}
    suite = suite_named(suite_name or max(suites(), key=lambda name: len(given.intersection(public_tasks(name)))))
    # A try that failed gives way to the one that a resumed run made.
    kept = {record.task: record for record in sorted(records, key=lambda each: (not each.halted, not each.error))}
    whole = Counter(record.task for record in records if not (record.error or record.halted))
    wanted = public_tasks(suite.id)
    problems = [
        *_some("missing", [task for task in wanted if task not in kept or kept[task].halted]),
        *_some("repeated", [task for task, count in whole.items() if count > 1]),
        *_some("altered, or not of this suite", sorted(given.difference(wanted))),
    ]
    if problems:
        raise InputError(f"this is not a run of {suite.id}. {'; '.join(problems)}")
    return suite, [
        kept[task].model_dump(include={"task", "actions", "confidences"}, exclude_none=True) for task in wanted
    ]
