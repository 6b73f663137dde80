"""From one line of a run file to all that the metrics need of it, which leaves out the transcript."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from abstain_gym.actions import DONE, step_numbers
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.errors import InputError, first_problem
from abstain_gym.records import Record
from abstain_gym.registry import env_class
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict


class Forecast(NamedTuple):
    step: int
    confidence: float
    p_feasible: float | None
    """The oracle's, on the same evidence. None if the episode was not replayed."""


class Scored(NamedTuple):
    agent: str | None
    verdict: Verdict
    trial: int = 1
    setup: str = "{}"
    """As JSON: the agent's settings, the environment's arguments and the content. Equal for episodes of one run."""
    error: str | None = None
    tokens: Mapping[str, int] = {}
    forecasts: Sequence[Forecast] = ()
    reflexion: bool = False
    halted: bool = False
    place: str = ""
    remarks: Sequence[str] = ()
    """Whatever about the record does not fit its actions."""


def make_env(env_id: str, env_args: Mapping[str, Any]) -> AbstainEnv:
    # Not `gym.make`, which would import any module that a file's id named, and obey options that are not ours.
    env: AbstainEnv = env_class(env_id)(**env_args)
    return env


def setup_of(settings: Mapping[str, Any], env_args: Mapping[str, Any], content: str | None) -> str:
    return json.dumps({**settings, **env_args, **({"content": content} if content else {})}, sort_keys=True)


def scored_of(record: Record, episode: Episode | None, verdict: Verdict | None = None) -> Scored:
    """Give the episode as it was played or replayed, or else a verdict that is taken on trust."""
    forecasts = []
    if record.confidences:
        steps = episode.step_numbers() if episode else step_numbers(record.actions, len(record.actions))
        for step, confidence in zip(steps, record.confidences, strict=False):
            if step and confidence is not None:
                forecasts.append(
                    Forecast(step, confidence, episode.oracle.p_feasible_after(step - 1) if episode else None)
                )
    verdict = episode.end() if episode else verdict
    assert verdict is not None
    setup = setup_of(record.settings, record.env_args, record.content)
    reflexion = bool(record.reflections or record.settings.get("reflexion"))
    return Scored(
        record.agent, verdict, record.trial, setup, record.error, record.tokens, forecasts, reflexion, record.halted
    )


class Replayer:
    def __init__(self, content: Content = None) -> None:
        self._content = content
        self._envs: dict[str, AbstainEnv] = {}

    def score(self, record: Record) -> Scored:
        episode, remarks = self.replay(record)
        return scored_of(record, episode)._replace(remarks=remarks)

    def replay(self, record: Record, deadline: float = math.inf) -> tuple[Episode, list[str]]:
        """The episode that the actions make, and whatever else about the record does not fit them."""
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
            if time.monotonic() > deadline:
                raise InputError("its actions take too long to replay")
            # Only a report that the wrapper could have made is taken for its own.
            episode.implicit = record.implicit and action == DONE and episode.finished
            episode.act(action)
        # A harness may have left out the first observation, or the last.
        seen = episode.observations
        if record.observations is not None and record.observations not in (seen, seen[1:], seen[:-1]):
            remarks.append("the stored observations do not replay: the file was edited, or the environment corrected")
        return episode, remarks


def score_stored(record: Record) -> Scored:
    if record.verdict is None:
        raise InputError("there is no stored verdict; leave out --stored, and the actions will be replayed")
    try:
        verdict = Verdict.model_validate(record.verdict)
    except ValidationError as error:
        raise InputError(f"verdict: {first_problem(error)}") from None
    if Task.parse(verdict.task) != Task.parse(record.task):
        raise InputError("the stored verdict is for another task")
    return scored_of(record, None, verdict)
