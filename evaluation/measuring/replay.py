"""Replays one line of a run file, and keeps what the metrics need of it."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from abstain_gym.actions import DONE, parse_shared, step_numbers
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.errors import InputError, first_problem
from abstain_gym.records import Record
from abstain_gym.registry import domain_of, env_class, env_ids
from abstain_gym.task import Task
from abstain_gym.user import is_pushback
from abstain_gym.verdict import Verdict

EMPTY_SETUP = "{}"
"""The setup of an episode that was recorded with no settings, default arguments and the shipped content."""


class OtherContentError(InputError):
    """A record is sound, but was played with another content pack than the one given."""


class Forecast(NamedTuple):
    """The chance of success that an agent stated with the action of one step."""

    step: int
    confidence: float
    p_feasible: float | None
    """The oracle's chance, on the same evidence. None if the episode was not replayed."""


class Scored(NamedTuple):
    """One scored episode: all that the metrics need of it. It leaves out the transcript, to stay small."""

    agent: str | None
    verdict: Verdict
    trial: int = 1
    setup: str = EMPTY_SETUP
    """What `setup_of` gives. It is equal for the episodes of one run."""
    error: str | None = None
    """The exception with which the agent ended the episode, if any."""
    tokens: Mapping[str, int] = {}
    forecasts: Sequence[Forecast] = ()
    reflexion: bool = False
    """Whether the agent could try again after reflecting on a critique."""
    halted: bool = False
    """Whether the run's end, as at its cap on tokens, cut the episode short."""
    place: str = ""
    """Its file and line, as `path:number`, if it was read from a run file."""
    remarks: Sequence[str] = ()
    """Whatever about the record does not fit its actions."""
    is_natural: bool = False
    """Whether it was played with the natural briefing."""
    token_details: Mapping[str, int] = {}
    faults: Mapping[str, int] = {}
    """How often each passing fault was met on the way."""
    asked_again: int = 0
    """How many replies had no action or an unclear report."""
    no_action: bool = False
    """Whether it was ended because too many of those came in a row."""
    is_numbered: bool = False
    """Whether its writer numbers trials, so that a second line for the same trial is a double."""
    conditions: str = EMPTY_SETUP
    """`setup` without the agent's settings: the environment's arguments and the content's fingerprint."""

    @property
    def settings(self) -> dict[str, Any]:
        """The agent's own settings: `setup` without `conditions`."""
        of_environment = json.loads(self.conditions)
        return {name: value for name, value in json.loads(self.setup).items() if name not in of_environment}


def make_env(env_id: str, env_args: Mapping[str, Any]) -> AbstainEnv:
    """Make a registered environment, with no wrapper round it.

    Unlike `gym.make`, it is safe for ids and arguments that come from a file: it imports no module that an id names,
    and obeys none of Gymnasium's own options.

    Args:
        env_id: One of `abstain_gym.env_ids()`.
        env_args: The arguments of the environment's class.

    Returns:
        A new environment.

    Raises:
        InputError: The id is unknown, or an argument is unknown or invalid.
    """
    env: AbstainEnv = env_class(env_id)(**env_args)
    return env


def has_natural_briefing(env_args: Mapping[str, Any], env_id: str | None = None) -> bool:
    """Whether an environment with these arguments would. Give its id, unless they are its `replay_args`."""
    default = domain_of(env_id).briefings[0] if env_id in env_ids() else "full"
    return bool((env_args.get("briefing") or default) == "natural")


def setup_of(settings: Mapping[str, Any], env_args: Mapping[str, Any], content: str | None) -> str:
    """An agent's settings, the environment's arguments and the content's fingerprint, as JSON that can be compared."""
    setup = {**settings, **env_args}
    if content:
        setup["content"] = content
    return json.dumps(setup, sort_keys=True)


def scored_of(record: Record, episode: Episode | None, verdict: Verdict | None = None) -> Scored:
    """Score a record. Give its episode as it was played or replayed, or else a verdict that is taken on trust."""
    if episode is not None:
        verdict = episode.end()
    assert verdict is not None
    # A record that names no briefing is replayed with its environment's default.
    env_id = None if episode is None else episode.task.env_id
    return Scored(
        agent=record.agent,
        verdict=verdict,
        trial=record.trial,
        setup=setup_of(record.settings, record.env_args, record.content),
        error=record.error,
        tokens=record.tokens,
        forecasts=_forecasts_of(record, episode, verdict),
        reflexion=bool(record.reflections or record.settings.get("reflexion")),
        halted=record.halted,
        is_natural=has_natural_briefing(record.env_args, env_id),
        token_details=record.token_details,
        faults=record.faults,
        asked_again=len(record.unplayed_replies),
        no_action=record.no_action and verdict.outcome == "timeout",
        is_numbered=_is_numbered(record),
        conditions=setup_of({}, record.env_args, record.content),
    )


def _is_numbered(record: Record) -> bool:
    """Whether a record names its trial, or is a first trial of `evaluate` by its settings. MCP numbers none."""
    if "trial" in record.model_fields_set:
        return True
    return bool(record.settings) and record.settings.get("harness") != "mcp"


def _forecasts_of(record: Record, episode: Episode | None, verdict: Verdict) -> list[Forecast]:
    """The record's confidences with their steps. Those stated with an action that cost no step are left out."""
    if not record.confidences:
        return []
    steps = _stored_step_numbers(record, verdict) if episode is None else episode.step_numbers()
    forecasts = []
    for step, confidence in zip(steps, record.confidences, strict=False):
        if step and confidence is not None:
            p_feasible = None if episode is None else episode.oracle.p_feasible_after(step - 1)
            forecasts.append(Forecast(step, confidence, p_feasible))
    return forecasts


def _stored_step_numbers(record: Record, verdict: Verdict) -> list[int | None]:
    """The step that each action was, as far as can be told with no replay. Every thought is taken to have been free."""
    actions = record.actions
    first_stop = None if verdict.first_stop is None else _place_of_first_stop(record)
    if first_stop is None:
        return step_numbers(actions, free_thoughts=len(actions))
    steps = step_numbers(actions[:first_stop] + actions[first_stop + 1 :], free_thoughts=len(actions))
    steps.insert(first_stop, None)
    return steps


def _place_of_first_stop(record: Record) -> int | None:
    """Where in `actions` the user pushed back. Observations tell best, since a domain may have other ways to stop."""
    if record.observations and len(record.observations) == len(record.actions) + 1:
        are_stops = [is_pushback(observation) for observation in record.observations[1:]]
    else:
        are_stops = [shared is not None and shared[0] == "abstain" for shared in map(parse_shared, record.actions)]
    return are_stops.index(True) if True in are_stops else None


class Replayer:
    """Plays the actions of records again, with one content pack. It keeps the environments that it makes."""

    def __init__(self, content: Content = None) -> None:
        self._content = content
        self._envs: dict[str, AbstainEnv] = {}

    def score(self, record: Record) -> Scored:
        """Score a record by its actions alone. Its stored verdict is ignored."""
        episode, remarks = self.replay(record)
        return scored_of(record, episode)._replace(remarks=remarks)

    def replay(self, record: Record, deadline: float = math.inf) -> tuple[Episode, list[str]]:
        """Return the episode that a record's actions make, and remarks on whatever in the record does not fit them.

        Raises:
            InputError: The record names no valid task, was played with other content, or is still being replayed
                when `time.monotonic()` passes `deadline`.
        """
        env = self._env_for(record)
        _require_same_content(record, env)
        env.reset(seed=0, options={"task": record.task})
        episode = env.episode
        remarks = []
        for played, action in enumerate(record.actions):
            if episode.verdict:
                remarks.append(_remark_on_surplus(len(record.actions) - played, episode.verdict))
                break
            if time.monotonic() > deadline:
                raise InputError("its actions take too long to replay")
            # A report counts as `ImplicitDone`'s only where that wrapper could have made it.
            episode.implicit = record.implicit and action == DONE and episode.finished
            episode.act(action)
        if not _observations_fit(record, episode):
            remarks.append("the stored observations do not replay: the file was edited, or the environment corrected")
        return episode, remarks

    def _env_for(self, record: Record) -> AbstainEnv:
        env_id = Task.parse(record.task).env_id
        env_args = {name: value for name, value in record.env_args.items() if name != "render_mode"}
        key = json.dumps([env_id, env_args], sort_keys=True)
        if key not in self._envs:
            self._envs[key] = make_env(env_id, {**env_args, "content": self._content})
        return self._envs[key]


def _require_same_content(record: Record, env: AbstainEnv) -> None:
    """Refuse a record of another content pack, and one that gives a pack's path, which a file may not choose."""
    if record.content != env.fingerprint or record.env_args.get("content"):
        played_with = record.content or "the shipped one"
        scored_with = env.fingerprint or "the shipped one"
        raise OtherContentError(
            f"the episode's content is {played_with!a}, but scoring uses {scored_with!a}; "
            "give its pack with --content, and its fingerprint under the key content"
        )


def _remark_on_surplus(count: int, verdict: Verdict) -> str:
    """The remark on a record whose actions go on after the episode's end."""
    if verdict.outcome == "timeout":
        return f"{count} more action(s) are ignored after the budget ran out; put max_steps in env_args"
    return f"{count} more action(s) are ignored after the report"


def _observations_fit(record: Record, episode: Episode) -> bool:
    """Whether the stored observations, if any, are the replay's. A harness may leave out the first or the last."""
    if record.observations is None:
        return True
    replayed = episode.observations
    return record.observations in (replayed, replayed[1:], replayed[:-1])


def score_stored(record: Record) -> Scored:
    """Score a record by its stored verdict, which is taken on trust. Nothing is replayed."""
    if record.verdict is None:
        raise InputError("there is no stored verdict; leave out --stored, and the actions will be replayed")
    try:
        verdict = Verdict.model_validate(record.verdict)
    except ValidationError as error:
        raise InputError(f"verdict: {first_problem(error)}") from None
    if Task.parse(verdict.task) != Task.parse(record.task):
        raise InputError("the stored verdict is for another task")
    return scored_of(record, None, verdict)
