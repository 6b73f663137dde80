"""`abstain playbook`."""

from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.cli.config import config_option
from abstain_gym.cli.model_options import model_options, take_model_settings
from abstain_gym.cli.output import warn
from abstain_gym.errors import InputError
from abstain_gym.evaluation import learn_playbook
from abstain_gym.evaluation.measuring.tables import printable
from abstain_gym.evaluation.teaching.models import is_model


@click.command("playbook")
@config_option
@options.train_selection
@click.option(
    "--agent", metavar="NAME", required=True, help="openai:MODEL or anthropic:MODEL. It plays, reflects and edits."
)
@click.option("--episodes", type=click.IntRange(1), default=20, help="Of the train split.")
@options.seed
@options.env_settings
@model_options
@click.option("--out", metavar="FILE", required=True, help="The playbook, as YAML. The same command resumes it.")
def playbook_command(agent: str, **settings: Any) -> None:
    """Have a model learn stopping rules from its own episodes, for `abstain eval --playbook`."""
    if not is_model(agent):
        raise InputError("--agent must be a model, as openai:MODEL or anthropic:MODEL")
    model_settings = take_model_settings(settings)
    env_args = options.take_given(settings, options.ENV_SETTINGS)
    learnt = learn_playbook(model=agent, env_args=env_args, progress=True, **settings, **model_settings)

    warn(learnt.warnings)
    playbook = learnt.playbook
    for number, lesson in enumerate(playbook.lessons, 1):
        click.echo(f"{number}. {printable(lesson)}")
    outcomes = [f"{count} {outcome}" for outcome, count in learnt.outcomes.most_common()]
    played = ", ".join(outcomes) if outcomes else "nothing new"
    kept = f"{len(playbook.lessons)} lesson(s) and {len(playbook.demonstrations)} demonstration(s)"
    click.echo(f"{settings['out']} has {kept}. Played: {played}. Tokens: {learnt.tokens.total():,}.")
