"""The `abstain` command."""

import importlib
import sys
from typing import NoReturn

import click

from abstain_gym.cli import options
from abstain_gym.cli.auditing import audit_command
from abstain_gym.cli.content import content_command
from abstain_gym.cli.entering import hide_command, submit_command, withdraw_command
from abstain_gym.cli.evaluating import eval_command
from abstain_gym.cli.exporting import export_command
from abstain_gym.cli.hosting import regrade_command, serve_command, site_command, token_group
from abstain_gym.cli.mcp import mcp_command
from abstain_gym.cli.play import play_command
from abstain_gym.cli.playbook import playbook_command
from abstain_gym.cli.scoring import compare_command, report_command, score_command
from abstain_gym.cli.tabling import table_command
from abstain_gym.cli.tasks import tasks_command
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.tables import printable

_EXIT_BAD_INPUT = 2
_EXIT_INTERRUPTED = 130  # as shells report a program that Ctrl-C ended


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110})
@click.version_option(package_name="abstain-gym")
@options.several("--import", "modules", metavar="MODULE", help="First import this, to register your own environments.")
def abstain(modules: list[str] | None) -> None:
    """Score when an agent stops on a task that turns out to be impossible."""
    for module in modules or ():
        options.look_for_modules_here()
        try:
            importlib.import_module(module)
        except Exception as error:  # importing runs the user's code, which may raise anything
            raise InputError(f"--import {module}: {type(error).__name__}: {error}") from error


for _command in (
    eval_command,
    score_command,
    compare_command,
    table_command,
    report_command,
    playbook_command,
    mcp_command,
    submit_command,
    withdraw_command,
    hide_command,
    serve_command,
    token_group,
    regrade_command,
    site_command,
    export_command,
    audit_command,
    content_command,
    tasks_command,
    play_command,
):
    abstain.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, on `sys.argv` by default. Bad input gets one line on standard error and exit status 2."""
    try:
        abstain.main(arguments, prog_name="abstain", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _exit_with(error.format_message(), _EXIT_BAD_INPUT)
    except (InputError, OSError) as error:
        _exit_with(str(error), _EXIT_BAD_INPUT)
    except click.Abort:
        _exit_with("interrupted", _EXIT_INTERRUPTED)


def _exit_with(message: str, status: int) -> NoReturn:
    one_line = " ".join(message.split())
    click.echo(f"abstain: {printable(one_line)}", err=True)
    sys.exit(status)
