"""`--config`: a YAML file whose keys are a command's options."""

import os
import re
from pathlib import Path
from typing import Any

import click

from abstain_gym.errors import InputError, one_of, quote
from abstain_gym.generators.schema import validate

_PATHS = ("content", "out", "playbook", "report", "system_prompt", "task_file")


def _load(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is None:
        return
    options = {name[2:]: option for option in context.command.params for name in option.opts if name[:2] == "--"}
    options.pop("config")
    options |= {f"{name}s": option for name, option in options.items() if option.multiple}
    defaults: dict[str, Any] = {}
    settings = validate(Path(path), dict[str, Any] | None)
    if not settings:
        raise InputError(f"{path} holds no settings")
    for key, value in settings.items():
        name = re.sub(r"[\s_]+", "-", key.strip().lower()).removeprefix("--")
        if name == "api-key":
            raise InputError(f"{path}: keep the key out of files; set OPENAI_API_KEY, or name another in api_key_env")
        try:
            option = options[one_of("setting", name, options)]
            if option.name in defaults:
                raise InputError(f"{name} is set twice")
            if value is not None and option.name:
                defaults[option.name] = _as_typed(context, option, value, Path(path).parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    context.default_map = defaults


def _as_typed(context: click.Context, option: click.Parameter, value: Any, folder: Path) -> Any:
    """Checked as if it had been typed as an option, so that an error can name the file."""
    name = option.opts[0][2:]
    if option.name == "extra_body" and isinstance(value, dict):
        return value
    values = value if isinstance(value, list) and option.multiple else [value]
    if not all(isinstance(each, str | int | float) for each in values):
        raise InputError(f"{name} takes a single value, not {quote(value)}")
    texts = [str(int(each) if isinstance(each, float) and each.is_integer() else each).strip() for each in values]
    if option.name in _PATHS:
        if "{rules}" in texts[0]:
            raise InputError(f"{name} is the name of a file that holds the prompt")
        if not texts[0].isprintable():
            raise InputError(f"{name} is no path: {quote(texts[0])}")
        texts = [str(folder / os.path.expanduser(texts[0]))]  # noqa: PTH111 - this one leaves an unknown ~user alone
    try:
        for text in texts:
            option.type.convert(text, option, context)
    except click.BadParameter as error:
        raise InputError(f"{name}: {error.message}") from None
    return texts if option.multiple else texts[0]


config_option = click.option(
    "--config",
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="A YAML file of these options. Its paths start from its own folder, and typed options win.",
)
