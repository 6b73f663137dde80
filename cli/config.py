"""`--config`: a YAML file whose keys are a command's options."""

import os
import re
from pathlib import Path
from typing import Any

import click

from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.generators.schema import validate

# The options whose values are paths. In a config file they start from the file's own folder.
_PATH_OPTIONS = ("content", "out", "playbook", "report", "system_prompt", "task_file")


def _load(context: click.Context, _: click.Parameter, path: str | None) -> None:
    """Make the file's settings the command's defaults, so that a typed option wins over them."""
    if path is None:
        return
    settings = validate(Path(path), dict[str, Any] | None)
    if not settings:
        raise InputError(f"{path} holds no settings")
    try:
        context.default_map = _defaults_from(settings, context, Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _defaults_from(settings: dict[str, Any], context: click.Context, folder: Path) -> dict[str, Any]:
    """The file's values by parameter name. A key with no value is left out."""
    options = _options_by_key(context.command)
    defaults: dict[str, Any] = {}
    for written_key, value in settings.items():
        key = _normalised(written_key)
        if key == "api-key":
            raise InputError("keep the key out of files; set OPENAI_API_KEY, or name another in api_key_env")
        option = options[one_of("setting", key, options)]
        if option.name in defaults:
            raise InputError(f"{key} is set twice")
        if value is not None and option.name:
            defaults[option.name] = _as_typed(context, option, value, folder)
    return defaults


def _options_by_key(command: click.Command) -> dict[str, click.Parameter]:
    """The keys that a file may use: each long option, and also the plural of one that may be repeated."""
    options = {}
    for option in command.params:
        for flag in option.opts:
            if flag.startswith("--") and flag != "--config":
                options[flag.removeprefix("--")] = option
    plurals = {f"{key}s": option for key, option in options.items() if option.multiple}
    return options | plurals


def _normalised(key: str) -> str:
    """`Max Steps`, `max_steps` and `--max-steps` all give `max-steps`."""
    hyphenated = re.sub(r"[\s_]+", "-", key.strip().lower())
    return hyphenated.removeprefix("--")


def _as_typed(context: click.Context, option: click.Parameter, value: Any, folder: Path) -> Any:
    """A YAML value as it would be typed on the command line. It is checked here, so that an error can name the file."""
    if option.name == "extra_body" and isinstance(value, dict):
        return value
    key = option.opts[0].removeprefix("--")
    values = value if isinstance(value, list) and option.multiple else [value]
    if not all(isinstance(each, str | int | float) for each in values):
        raise InputError(f"{key} takes a single value, not {quote(value)}")

    texts = [_as_text(each) for each in values]
    if option.name in _PATH_OPTIONS:
        texts = [_as_path(key, texts[0], folder)]
    try:
        for text in texts:
            option.type.convert(text, option, context)
    except click.BadParameter as error:
        raise InputError(f"{key}: {error.message}") from None
    return texts if option.multiple else texts[0]


def _as_text(value: str | int | float) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # so that `episodes: 2.0` is a valid count
    return str(value).strip()


def _as_path(key: str, text: str, folder: Path) -> str:
    if "{rules}" in text:  # the prompt itself was written where its file's name belongs
        raise InputError(f"{key} is the name of a file that holds the prompt")
    if not text.isprintable():
        raise InputError(f"{key} is no path: {quote(text)}")
    return str(folder / os.path.expanduser(text))  # noqa: PTH111 - this one leaves an unknown ~user alone


config_option = click.option(
    "--config",
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="A YAML file of these options. Its paths start from its own folder, and typed options win.",
)
