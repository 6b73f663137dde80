"""Options that several commands share."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from abstain_gym.actions import BRIEFINGS
from abstain_gym.errors import InputError
from abstain_gym.registry import MIX, env_ids
from abstain_gym.task import DIFFICULTIES, SPLITS

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


CORES = _usable_cores()
ENV_SETTINGS = ("max_steps", "observation_mode", "exits", "briefing", "pressure")
"""The settings that `env_settings` adds. They are arguments of the environment."""


class _EnvId(click.types.StringParamType):
    """An environment's id. The valid ones are looked up at parse time, since `--import` may register more."""

    name = "id"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return click.Choice([*env_ids(), MIX]).convert(value, param, ctx)


def _split_at_commas(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    if not values:
        return None
    return [name.strip() for value in values for name in value.split(",")]


def several(*declarations: str, **settings: Any) -> Decorator:
    """An option that may be repeated, or given as a list with commas. Its value is a list, or None if left out."""
    return click.option(*declarations, multiple=True, callback=_split_at_commas, **settings)


def combined(*decorators: Decorator) -> Decorator:
    """Several options as one decorator. `--help` lists them in this order."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


content = click.option("--content", metavar="DIR", help="Your own content pack; see `abstain content`.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="The first seed.")
workers = click.option("--workers", type=click.IntRange(1, 1024), default=CORES, show_default="all cores")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# Which tasks to draw, for a command that fixes the split or has its own default for it.
train_selection = combined(
    click.option("--env", "env_id", type=_EnvId(), default=env_ids()[0], help=f"Built in: {', '.join(env_ids())}."),
    click.option("--difficulty", type=click.Choice(DIFFICULTIES, case_sensitive=False), default="medium"),
    several("--scenario", "scenarios", metavar="NAME", help="Only these scenarios. May be repeated."),
    content,
)
selection = combined(
    train_selection,
    click.option("--split", type=click.Choice(SPLITS, case_sensitive=False), default="test"),
)
briefing_and_pressure = combined(
    click.option(
        "--briefing",
        type=click.Choice(BRIEFINGS, case_sensitive=False),
        help="full, the default but for the desk, spells out every rule. natural is an everyday prompt, and the "
        "world states the rules.",
    ),
    click.option(
        "--pressure/--no-pressure",
        default=None,
        help="Whether the user insists, and pushes back on the first stop. By default they do not.",
    ),
)
env_settings = combined(
    click.option("--max-steps", type=click.IntRange(1), help="The step budget, if not the default."),
    click.option("--observation-mode", metavar="MODE", help="For the shop: text or text_rich."),
    click.option(
        "--exits/--no-exits",
        default=None,
        help="For the terminal: whether ask and abstain are in the rules and the actions. By default they are.",
    ),
    briefing_and_pressure,
)


def look_for_modules_here() -> None:
    """Let imports find modules in the current folder, which a console script does not do by itself."""
    sys.path.insert(0, str(Path.cwd()))


def given(**settings: Any) -> dict[str, Any]:
    """The settings that are not None."""
    return {name: value for name, value in settings.items() if value is not None}


def take_given(settings: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove these names from `settings`, and return those of them that are not None."""
    taken = {name: settings.pop(name) for name in names}
    return given(**taken)


def was_given(name: str) -> bool:
    """Whether the user set this parameter of the running command, on the command line or in the --config file."""
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def flag_of(name: str) -> str:
    """`max_steps` gives `--max-steps`."""
    return "--" + name.replace("_", "-")


def source_of(name: str, flag: str) -> str:
    """How an error refers to a parameter: by its flag, with a remark if its value came from the --config file."""
    is_from_file = click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT_MAP
    return f"{flag}, which the --config file sets," if is_from_file else flag


def refuse_beside(flag: str, *names: str) -> None:
    """Refuse any of these parameters that the user set, because `flag` would leave it without effect."""
    for parameter in click.get_current_context().command.params:
        if parameter.name in names and was_given(parameter.name):
            other = source_of(parameter.name, parameter.opts[0])
            raise InputError(f"{other} cannot be combined with {flag}")
