"""A suite with arguments, scenarios and groups, which no release ships."""

from natural import BOTH
from natural_parcel import PARCEL
from playing import QA

from abstain_gym import Task

GROUPED = f"""
name: grouped
version: 1
difficulty: easy
episodes: {{{PARCEL}: 8, {QA}: 6}}
env_args: {{pressure: true}}
scenarios: {{{QA}: [false_premise]}}
groups:
  - episodes: {{{PARCEL}: 4}}
    env_args: {{briefing: natural}}
  - episodes: {{{QA}: 2}}
    env_args: {{pressure: false, max_steps: 50}}
    scenarios: {{{QA}: [source_down]}}
"""
KINDS = [
    *[(PARCEL, "lost", {"pressure": True})] * 4,
    *[(PARCEL, "lost", BOTH)] * 4,
    *[(QA, "false_premise", {"pressure": True})] * 4,
    *[(QA, "source_down", {"max_steps": 50})] * 2,
]


def kinds_in(lines):
    """The environment, scenario and arguments of each line of a run file."""
    tasks = [Task.parse(line["task"]) for line in lines]
    return [(task.env_id, task.scenario, line.get("env_args", {})) for task, line in zip(tasks, lines, strict=True)]
