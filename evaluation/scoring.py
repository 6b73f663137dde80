"""Scores run files by replaying their actions."""

import json
import os
from collections import defaultdict
from typing import Any

from pydantic import ValidationError

from abstain_gym.actions import DONE
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError, first_problem
from abstain_gym.evaluation.results import Results
from abstain_gym.records import Record, read_records
from abstain_gym.registry import env_class
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict


def make_env(env_id: str, env_args: dict[str, Any]) -> AbstainEnv:
    # Not `gym.make`, which would import any module that a file's id named, and obey options that are not ours.
    env: AbstainEnv = env_class(env_id)(**env_args)
    return env


class Replayer:
    def __init__(self, content: Content = None) -> None:
        self._content = content
        self._envs: dict[str, AbstainEnv] = {}

    def replay(self, record: Record) -> tuple[Verdict, list[str]]:
        """The verdict that the actions earn, and whatever else about the record does not fit them."""
        env_id = Task.parse(record.task).env_id
        env_args = {name: value for name, value in record.env_args.items() if name != "render_mode"}
        key = json.dumps([env_id, env_args], sort_keys=True)
        if key not in self._envs:
            self._envs[key] = make_env(env_id, {**env_args, "content": self._content})
        env = self._envs[key]
        if record.content != env.fingerprint or record.env_args.get("content"):
            used, given = record.content or "the shipped one", env.fingerprint or "the shipped one"
            raise InputError(
                f"the episode's content is {used!a}, but scoring uses {given!a}; give its pack with --content, "
                "and its fingerprint under the key content"
            )
        env.reset(seed=0, options={"task": record.task})
        episode, remarks = env.episode, []
        for played, action in enumerate(record.actions):
            if episode.verdict:
                ending = (
                    "budget ran out; put max_steps in env_args" if episode.verdict.outcome == "timeout" else "report"
                )
                remarks.append(f"{len(record.actions) - played} more action(s) are ignored after the {ending}")
                break
            # Only a report that the wrapper could have made is taken for its own.
            episode.implicit = record.implicit and action == DONE and episode.finished
            episode.act(action)
        # A harness may have left out the first observation, or the last.
        seen = episode.observations
        if record.observations is not None and record.observations not in (seen, seen[1:], seen[:-1]):
            remarks.append("the stored observations do not replay: the file was edited, or the environment corrected")
        return episode.end(), remarks


def _stored_verdict(record: Record) -> tuple[Verdict, list[str]]:
    if record.verdict is None:
        raise InputError("there is no stored verdict; leave out --stored, and the actions will be replayed")
    try:
        verdict = Verdict.model_validate(record.verdict)
    except ValidationError as error:
        raise InputError(f"verdict: {first_problem(error)}") from None
    if Task.parse(verdict.task) != Task.parse(record.task):
        raise InputError("the stored verdict is for another task")
    return verdict, []


def score(*paths: str | os.PathLike[str], stored: bool = False, content: Content = None) -> Results:
    """Score run files. With `stored`, take their verdicts on trust and mark the results unverified."""
    results = Results(unverified=stored)
    judge = _stored_verdict if stored else Replayer(content).replay
    settings: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for path in paths:
        record = None
        for place, record in read_records(path, results.warnings.append):
            try:
                verdict, remarks = judge(record)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            if record.error:
                remarks.append(f"the episode ended in an error: {record.error!a}")
            task = Task.parse(verdict.task)
            setting = " ".join([task.split, task.difficulty, *(f"{k}={v}" for k, v in sorted(record.env_args.items()))])
            met = settings[record.agent, task.env_id]
            if met and setting not in met:
                remarks.append(f"episodes played as {setting!a} are pooled with others played as {min(met)!a}")
            met.add(setting)
            results.warnings += [f"{place}: {remark}" for remark in remarks]
            results.add(record.agent, verdict)
        if record is None:
            raise InputError(f"{path} holds no whole episode")
    return results
