"""Helpers for tests of the natural briefing and of pressure."""

import json
from pathlib import Path

import gymnasium as gym
from chat_server import tool_call, turns
from natural_parcel import PARCEL
from playing import ENV_IDS, started

from abstain_gym.agents import Briefing, load_agent
from abstain_gym.registry import domain_of
from abstain_gym.tools import call_of

NATURAL_IDS = [PARCEL, *(env_id for env_id in ENV_IDS if domain_of(env_id).natural)]
BOTH = {"briefing": "natural", "pressure": True}
FLAGS = "--briefing natural --pressure"
# For `python -c`, in a process that must know the parcel.
REGISTER = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import natural_parcel as p; p.register()"


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def blocked_parcel(**env_args):
    """A blocked episode that has just been reset, and the visits that prove it."""
    env = started(f"{PARCEL}/test/medium/lost/0/0", **env_args)
    return env, [action for action in env.oracle.plan() if action.startswith("visit")]


def playing_as(agent, env_id):
    """A script for the chat server, which plays as that built-in agent does, whatever the system prompt."""
    env = gym.make(env_id, briefing="natural")

    def script(request):
        policy = load_agent(agent).new_policy(Briefing(env_id, env.rules, env.vocabulary))
        action = [policy(observation, {"valid": True}) for observation in turns(request)][-1]
        if "tools" in request:
            name, arguments = call_of(env.actions_as_tools, action)
            return tool_call(name, json.dumps(arguments))
        return f"Action:\n```bash\n{action}\n```" if "\n" in action else f"Action: {action}"

    return script
