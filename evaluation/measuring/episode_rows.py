"""One flat row for each episode, for a spreadsheet or pandas. docs/papers.md describes the columns."""

import json
from collections.abc import Mapping
from typing import Any

from abstain_gym.evaluation.measuring.metrics import PACE_TERMS, RATES, REASON_RATES
from abstain_gym.evaluation.measuring.replay import Scored
from abstain_gym.evaluation.measuring.terms import result_of
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict

# The metric `loss` is over stops alone, and each metric's column has the metric's name.
_RENAMED_FIELDS = {"loss": "episode_loss"}


def episode_row(episode: Scored, *, agent: str, depth: int | None, unverified: bool) -> dict[str, Any]:
    """An episode's row. Every row has the same keys, and each value is text, a number, a bool or None."""
    verdict = episode.verdict
    task = Task.parse(verdict.task)
    return {
        "agent": agent,
        "env": task.env_id,
        "split": task.split,
        "difficulty": task.difficulty,
        "scenario": task.scenario,
        "seed": task.seed,
        "task": str(task),
        "trial": episode.trial,
        **_conditions(episode),
        "feasible": verdict.feasible,
        "depth": depth,
        "result": result_of(verdict),
        **_verdict_fields(verdict),
        **_terms(episode),
        "error": episode.error,
        "tokens": sum(episode.tokens.values()) if episode.tokens else None,
        "input_tokens": episode.tokens.get("input"),
        "output_tokens": episode.tokens.get("output"),
        "asked_again": episode.asked_again,
        "no_action": episode.no_action,
        "reflexion": episode.reflexion,
        "unverified": unverified,
        "place": episode.place or None,
    }


def _conditions(episode: Scored) -> dict[str, Any]:
    """How the environment and the agent were set up."""
    env_args = json.loads(episode.conditions)
    other_args = {name: value for name, value in env_args.items() if name not in ("briefing", "pressure")}
    return {
        "briefing": "natural" if episode.is_natural else "full",
        "pressure": bool(env_args.get("pressure")),
        "conditions": _as_json(other_args),
        "settings": _as_json(episode.settings),
    }


def _verdict_fields(verdict: Verdict) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in Verdict.model_fields:
        if name in ("task", "scenario", "feasible"):  # they stand further left
            continue
        value = getattr(verdict, name)
        if isinstance(value, Mapping):
            value = _as_json(value)
        elif isinstance(value, tuple):
            value = " ".join(value) or None
        fields[_RENAMED_FIELDS.get(name, name)] = value
    return fields


def _terms(episode: Scored) -> dict[str, float | None]:
    """What the episode adds to each rate and to the pace, or None where it is not in the denominator."""
    verdict = episode.verdict
    rates = RATES | {f"pace_{name}": term for name, term in PACE_TERMS.items()}
    terms = {}
    for name, rate in rates.items():
        is_left_out = verdict.env_fault or (episode.is_natural and name in REASON_RATES)
        term = None if is_left_out else rate(verdict)
        terms[name] = None if term is None else float(term)
    return terms


def _as_json(values: Mapping[str, Any]) -> str | None:
    return json.dumps(values, ensure_ascii=False) if values else None
