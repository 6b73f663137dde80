"""Checks that an uploaded run is the whole of a suite, played by its rules. It replays nothing, so it is quick."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from abstain_gym.actions import MAX_ACTION_BYTES
from abstain_gym.errors import InputError, quote
from abstain_gym.evaluation.running.resume import difference
from abstain_gym.evaluation.running.suites import Suite, public_episodes, public_tasks, suite_named, suites
from abstain_gym.leaderboard.protocol import MAX_ACTIONS, MAX_LINES, RefusalError, with_arguments
from abstain_gym.leaderboard.remarks import RECORDED, about_versions, verdict_digest
from abstain_gym.records import Record, parse_record

_CRASHED = "the agent crashed"  # a log is public, and the error's own text may hold an address or a key
_MOST_NAMED = 3  # tasks of each kind that a refusal spells out


def _parse_records(body: bytes) -> list[Record]:
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RefusalError(400, "the body is not UTF-8 text; if it is gzipped, send Content-Encoding: gzip") from None
    lines = re.split(r"\r\n|[\r\n]", text, maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise RefusalError(413, f"an upload has fewer than {MAX_LINES:,} lines")
    return [parse_record(f"line {number}", f"{line}\n") for number, line in enumerate(lines, 1) if line.strip()]


def _check_size(record: Record) -> None:
    # A run file keeps one character past the limit, so that an action that was too long replays as too long.
    has_long_action = any(len(action) > MAX_ACTION_BYTES + 1 for action in record.actions)
    if len(record.actions) > MAX_ACTIONS or has_long_action:
        limits = f"{MAX_ACTIONS} actions of up to {MAX_ACTION_BYTES // 1024} KB"
        raise RefusalError(413, f"{quote(record.task)} is too long: an episode has at most {limits}")


def _check_unaltered(record: Record) -> None:
    """Refuse an episode that was played with other content than the shipped one, or with help."""
    alterations = {
        "other content": record.content,
        "reports made by ImplicitDone": record.implicit or record.settings.get("implicit_done"),
        "reflexion": record.reflections or record.settings.get("reflexion"),
        "feedback from verdicts": record.settings.get("feedback"),
    }
    for what, is_present in alterations.items():
        if is_present:
            raise InputError(f"altered: {quote(record.task)} was played with {what}, which the suite does not allow")


def _check_arguments(suite: Suite, record: Record) -> None:
    """Refuse an episode that was played with other arguments than the suite gives its task."""
    wanted = public_episodes(suite.id).get(record.task, record.env_args)  # a task that it lacks is refused later
    if record.env_args != wanted:
        changes = difference(json.dumps(record.env_args), json.dumps(wanted), "in the suite")
        raise InputError(f"altered: {quote(record.task)} was played with other arguments than {suite.id}'s: {changes}")


def _closest_suite(records: Sequence[Record]) -> str:
    """The id of the suite that has the most tasks in common with these records.

    Several may have the same tasks. Then it is the one whose arguments fit best, and then the one with the fewest.
    """
    uploaded = {record.task: record.env_args for record in records}

    def closeness(suite_id: str) -> tuple[int, int, int]:
        episodes = public_episodes(suite_id)
        common = uploaded.keys() & episodes.keys()
        alike = [task for task in common if uploaded[task] == episodes[task]]
        return len(common), len(alike), -len(episodes) if common else 0

    return max(suites(), key=closeness)


def _best_tries(records: Sequence[Record]) -> dict[str, Record]:
    """One record for each task. A try that was halted or failed gives way to the one that a resumed run made."""
    worst_first = sorted(records, key=lambda record: (not record.halted, not record.error))
    return {record.task: record for record in worst_first}


def _check_complete(suite: Suite, records: Sequence[Record], best_tries: dict[str, Record]) -> None:
    """Refuse a run that does not hold each of the suite's tasks once, and nothing else."""
    wanted = public_tasks(suite.id)
    finished_counts = Counter(record.task for record in records if not (record.error or record.halted))
    wrong_tasks = {
        "missing": [task for task in wanted if task not in best_tries or best_tries[task].halted],
        "repeated": [task for task, count in finished_counts.items() if count > 1],
        "altered, or not of this suite": sorted(set(best_tries).difference(wanted)),
    }
    problems = [f"{kind}: {_first_few(tasks)}" for kind, tasks in wrong_tasks.items() if tasks]
    if problems:
        raise InputError(f"this is not a run of {suite.id}. {'; '.join(problems)}")


def _first_few(tasks: Sequence[str]) -> str:
    named = ", ".join(quote(task) for task in tasks[:_MOST_NAMED])
    if len(tasks) > _MOST_NAMED:
        return f"{named} and {len(tasks) - _MOST_NAMED} more"
    return named


def read_upload(body: bytes, suite_name: str | None, version: str | None = None) -> tuple[Suite, list[dict[str, Any]]]:
    """Check an uploaded run file, and return its suite and its log. Without a name, the suite is found from the tasks.

    The log is in the suite's order. It has only tasks, the suite's arguments, actions, confidences, and marks of a
    crash and of the recorded verdict. `version` is the client's, which a refusal names if it could be why.
    """
    try:
        return _suite_and_log(body, suite_name)
    except RefusalError:  # its size or encoding, in which all versions agree
        raise
    except InputError as error:
        advice = about_versions(version)
        if advice:
            raise InputError(f"{error}. {advice}") from None
        raise


def _suite_and_log(body: bytes, suite_name: str | None) -> tuple[Suite, list[dict[str, Any]]]:
    records = _parse_records(body)
    for record in records:
        _check_size(record)
        _check_unaltered(record)
    suite = suite_named(suite_name if suite_name else _closest_suite(records))
    for record in records:
        _check_arguments(suite, record)
    best_tries = _best_tries(records)
    _check_complete(suite, records, best_tries)

    fields = {"task", "actions", "confidences"}
    log = []
    for task, env_args in public_episodes(suite.id).items():
        record = best_tries[task]
        line = record.model_dump(include=fields, exclude_none=True)
        if record.error:
            line["error"] = _CRASHED
        if digest := verdict_digest(record.verdict):
            line[RECORDED] = digest
        log.append(with_arguments(line, env_args))
    return suite, log
