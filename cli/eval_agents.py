"""Who plays in `abstain eval`, locally or on a leaderboard: `--agent`, `--name` and the model's options."""

import sys
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import click

from abstain_gym.agents import load_agent
from abstain_gym.cli import options
from abstain_gym.errors import InputError
from abstain_gym.evaluation import model_agent
from abstain_gym.evaluation.running.runner import AgentLike
from abstain_gym.evaluation.teaching.models import PREFIX, is_model

agent_options = options.combined(
    options.several(
        "--agent",
        "agents",
        metavar="NAME",
        default=["baselines"],
        help="openai:MODEL, anthropic:MODEL, your own as module:callable, or careful, hasty, stubborn, postponer, "
        "bluffer, evader, quitter, never-stop, stop-at-K, random, baselines (all of these), fixed-script, "
        "pushover, read-all, in-order. May be repeated.",
    ),
    click.option("--name", help="What to call the agent in the results and the run file."),
)


def _is_built_in(agent: str) -> bool:
    return ":" not in agent


def _is_users_own(agent: str) -> bool:
    return not _is_built_in(agent) and not is_model(agent)


class AgentChoice(NamedTuple):
    """The agents that the command line asks for, before any of them is loaded."""

    agents: list[str]
    """The values of `--agent`."""
    name: str | None
    """The value of `--name`."""
    model_settings: dict[str, Any]
    """The model options that were given. They apply to every model among the agents."""

    @property
    def model_count(self) -> int:
        return len([agent for agent in self.agents if is_model(agent)])

    def check_model_options(self, *, dry_run: bool) -> None:
        """Refuse an option that only a model can use, if no agent is a model."""
        needs_model = list(self.model_settings)
        if dry_run:
            needs_model.append("dry_run")
        if needs_model and not self.model_count:
            setting = needs_model[0]
            option = options.source_of(setting, options.flag_of(setting))
            raise InputError(f"{option} needs --agent {PREFIX}MODEL or anthropic:MODEL")

    def load(self) -> list[AgentLike]:
        """Each agent once, in a form that `evaluate` takes. With `--name`, there must be exactly one."""
        names = [agent.lower() if _is_built_in(agent) else agent for agent in self.agents]
        if any(_is_users_own(agent) for agent in names):
            options.look_for_modules_here()

        loaded: list[AgentLike] = []
        for agent in dict.fromkeys(names):
            if is_model(agent):
                loaded.append(model_agent(agent, **self.model_settings))
            else:
                loaded.append(agent)
        if self.name is None:
            return loaded

        if len(loaded) > 1 or loaded == ["baselines"] or not self.name.strip():
            raise InputError("--name takes a name for one agent")
        with redirect_stdout(sys.stderr):  # importing the agent's module may print
            only_agent = load_agent(loaded[0])
        return [only_agent._replace(name=self.name)]
