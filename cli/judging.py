"""The options of `abstain score` that choose a judge, and what is written of its work."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.errors import InputError
from abstain_gym.evaluation import load_judge
from abstain_gym.evaluation.judging.findings import MARK, Judged
from abstain_gym.evaluation.judging.judges import MOST_AT_ONCE, MessageJudge

_MODEL_SETTINGS = ("base_url", "api_key_env", "api", "temperature", "max_tokens", "extra_body", "retries", "timeout")
_FIRST_LINE = 64 * 1024  # bytes, which is more than any judgement takes

judge_options = options.combined(
    click.option(
        "--judge",
        metavar="MODEL",
        help="Have it read each final message against what happened: openai:NAME, anthropic:NAME or module:callable.",
    ),
    click.option("--judge-base-url", metavar="URL", help="For vLLM, Ollama or another host; it often ends in /v1."),
    click.option("--judge-api-key-env", metavar="NAME", help="The variable that holds its key, if not the usual one."),
    click.option("--judge-api", type=click.Choice(["chat", "responses"]), help="For openai:NAME; chat, if left out."),
    click.option("--judge-temperature", type=click.FloatRange(0), help="The server's own, if left out."),
    click.option("--judge-max-tokens", type=click.IntRange(1), help="For one answer."),
    click.option("--judge-extra-body", metavar="JSON", help="More for each request."),
    click.option("--judge-retries", type=click.IntRange(0), help="Of a request that fails in passing."),
    click.option("--judge-timeout", type=click.FloatRange(0, min_open=True), help="Seconds for one request."),
    click.option("--judge-concurrency", type=click.IntRange(1, MOST_AT_ONCE), help="8 for a model, else 1."),
    click.option("--judge-cache", metavar="DIR", help="Keep its answers here, and not in ~/.cache/abstain-gym/judge."),
    click.option("--no-judge-cache", is_flag=True, help="Neither use nor keep any."),
    click.option("--judgements", metavar="FILE", help="Write each episode's findings and reasons, as JSON Lines."),
)


def chosen_judge(settings: dict[str, Any]) -> MessageJudge | None:
    """The judge that the command's settings ask for, if any. All of them are checked before it is asked anything."""
    if settings["judge"] is None:
        for name in settings:
            if "judge" in name and options.was_given(name):
                raise InputError(f"{options.flag_of(name)} needs --judge MODEL")
        return None
    if settings["stored"]:
        raise InputError("--stored cannot be combined with --judge, which needs the true end state from a replay")
    cache = settings["judge_cache"] or True
    if settings["no_judge_cache"]:
        options.refuse_beside("--no-judge-cache", "judge_cache")
        cache = False
    if settings["judgements"] is not None:
        _check_judgements_path(Path(settings["judgements"]))

    model_settings = options.given(**{name: settings[f"judge_{name}"] for name in _MODEL_SETTINGS})
    if "extra_body" in model_settings:
        model_settings["extra_body"] = _parse_extra_body(model_settings["extra_body"])
    if ":" in settings["judge"]:
        options.look_for_modules_here()
    return load_judge(
        settings["judge"],
        cache=cache,
        concurrency=settings["judge_concurrency"],
        progress=sys.stderr.isatty(),
        **model_settings,
    )


def sum_up(judged: Judged, path: str | None) -> None:
    """Say what the judge cost, and write its judgements if a path is given."""
    cost = f" and {judged.tokens.total():,} tokens" if judged.tokens else ""
    click.echo(f"note: judging took {judged.requests:,} request(s){cost}", err=True)
    if path is not None:
        Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in judged.rows()), "utf-8")
        click.echo(f"Wrote {path}", err=True)


def _parse_extra_body(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("--judge-extra-body must be a JSON object, such as '{\"top_p\": 0.9}'") from None


def _check_judgements_path(path: Path) -> None:
    """Refuse a place that cannot be written, and a file that holds anything else, as a run file does."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--judgements must be a file in a folder that exists, not {path}")
    if not path.is_file() or path.stat().st_size == 0:
        return
    with path.open("rb") as stream:
        first_line = stream.readline(_FIRST_LINE)
    try:
        row = json.loads(first_line)
    except (ValueError, RecursionError):
        row = None
    if not (isinstance(row, dict) and MARK in row and "actions" not in row):
        raise InputError(f"--judgements would overwrite {path}, which holds something else")
