"""`abstain mcp`."""

from typing import Any

import click

from abstain_gym import registry
from abstain_gym.cli import options
from abstain_gym.errors import one_of, require_extra


@click.command("mcp")
@options.selection
@click.option(
    "--episodes", type=click.IntRange(1), default=20, help="One twin each of so many seeds, 5 of each 10 blocked."
)
@options.seed
@options.env_settings
@click.option("--name", default="mcp", help="What to call the agent in the run file.")
@click.option("--feedback", is_flag=True, help="Show the agent each verdict's critique. The run file says so.")
@click.option("--out", metavar="FILE", required=True, help="Append episodes to this run file, and resume from it.")
def mcp_command(env_id: str, episodes: int, name: str, feedback: bool, out: str, **settings: Any) -> None:
    """Serve episodes to a tool-using agent, over MCP on standard input and output."""
    one_of("environment", env_id, registry.env_ids())  # the rules are given once, so a mix would not do
    require_extra("mcp", "mcp", "abstain mcp")
    import asyncio

    from abstain_gym.integrations.mcp_server import Session, serve

    env_args = options.given(content=settings["content"]) | options.take_given(settings, options.ENV_SETTINGS)
    tasks = registry.lone_tasks(env_id, episodes, **settings)
    asyncio.run(serve(Session(tasks, out, name, env_args, feedback=feedback)))
