"""Options that several commands share."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from abstain_gym.errors import InputError
from abstain_gym.registry import MIX, env_ids
from abstain_gym.task import DIFFICULTIES, SPLITS

Command = Callable[..., None]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
ENV_SETTINGS = ("max_steps", "observation_mode", "exits")


class _EnvId(click.types.StringParamType):
    """Checked against the ids that there are once `--import` has run."""

    name = "id"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return click.Choice([*env_ids(), MIX]).convert(value, param, ctx)


def _names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for value in values for name in value.split(",")] or None


def several(*declarations: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that may be repeated, or given as a list with commas."""
    return click.option(*declarations, multiple=True, callback=_names, **settings)


content = click.option("--content", metavar="DIR", help="Your own content pack; see `abstain content`.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="The first seed.")
workers = click.option("--workers", type=click.IntRange(1, 1024), default=CORES, show_default="all cores")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def train_selection(command: Command) -> Command:
    """Which tasks to draw, where the split is not a choice."""
    for option in (
        content,
        several("--scenario", "scenarios", metavar="NAME", help="Only these scenarios. May be repeated."),
        click.option("--difficulty", type=click.Choice(DIFFICULTIES, case_sensitive=False), default="medium"),
        click.option("--env", "env_id", type=_EnvId(), default=env_ids()[0], help=f"Built in: {', '.join(env_ids())}."),
    ):
        command = option(command)
    return command


def selection(command: Command) -> Command:
    split = click.option("--split", type=click.Choice(SPLITS, case_sensitive=False), default="test")
    return train_selection(split(command))


def env_settings(command: Command) -> Command:
    no_exits = "For the terminal: whether ask and abstain are in the rules and the actions. By default they are."
    command = click.option("--exits/--no-exits", default=None, help=no_exits)(command)
    command = click.option("--observation-mode", metavar="MODE", help="For the shop: text or text_rich.")(command)
    return click.option("--max-steps", type=click.IntRange(1), help="The step budget, if not the default.")(command)


def look_for_modules_here() -> None:
    """A console script does not, as `python` would."""
    sys.path.insert(0, str(Path.cwd()))


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def source_of(name: str, option: str) -> str:
    is_from_file = click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT_MAP
    return f"{option}, which the --config file sets," if is_from_file else option


def refuse_beside(option: str, *names: str) -> None:
    """A task string fixes these settings, so asking for others would be silently ignored."""
    for parameter in click.get_current_context().command.params:
        if parameter.name in names and was_given(parameter.name):
            raise InputError(f"{source_of(str(parameter.name), parameter.opts[0])} cannot be combined with {option}")
