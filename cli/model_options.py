"""The options of a model agent."""

import json
from typing import Any

import click

from abstain_gym.cli.options import combined, was_given
from abstain_gym.evaluation.teaching.models import ModelSettings
from abstain_gym.lines import numbered_lines


def _read_prompt(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if not path:
        return path
    return "".join(line for _, line in numbered_lines(path)).strip()


def _parse_json(context: click.Context, option: click.Parameter, value: Any) -> Any:
    if not isinstance(value, str):  # left out, or a mapping from the --config file
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise click.BadParameter("it must be a JSON object, such as '{\"top_p\": 0.9}'") from None


model_options = combined(
    click.option(
        "--base-url", metavar="URL", help="For vLLM, Ollama, llama.cpp or another host; it often ends in /v1."
    ),
    click.option(
        "--api-key-env", metavar="NAME", help="The variable with the key, if not OPENAI_API_KEY or ANTHROPIC_API_KEY."
    ),
    click.option(
        "--api",
        type=click.Choice(["chat", "responses"], case_sensitive=False),
        default="chat",
        help="For openai:MODEL.",
    ),
    click.option(
        "--mode", type=click.Choice(["text", "tools"], case_sensitive=False), default="text", help="How it acts."
    ),
    click.option(
        "--system-prompt",
        metavar="FILE",
        callback=_read_prompt,
        help="Your own, with {rules} in it unless the briefing is natural.",
    ),
    click.option("--examples", type=click.IntRange(0, 20), default=0, help="Worked examples from the train split."),
    click.option("--steps-left/--no-steps-left", default=False, help="Tell the model at each step."),
    click.option("--confidence/--no-confidence", default=False, help="Ask for its chance of success at each step."),
    click.option("--temperature", type=click.FloatRange(0), help="The server's own, if left out."),
    click.option("--max-tokens", type=click.IntRange(1), help="For one reply."),
    click.option(
        "--extra-body", metavar="JSON", type=click.UNPROCESSED, callback=_parse_json, help="More for each request."
    ),
    click.option("--retries", type=click.IntRange(0), default=5, help="Of a request that fails in passing."),
    click.option("--timeout", type=click.FloatRange(0, min_open=True), default=600, help="Seconds for one request."),
    click.option(
        "--window-check/--no-window-check", default=True, help="Fail an episode whose prompt the server shortens."
    ),
    click.option("--max-total-tokens", type=click.IntRange(1), help="Send no request once this many are spent."),
)


def take_model_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Remove the model's settings from a command's, and return those of them that the user gave."""
    taken = {name: settings.pop(name) for name in ModelSettings.model_fields if name in settings}
    return {name: value for name, value in taken.items() if was_given(name)}
