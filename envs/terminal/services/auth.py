"""`auth`: the profiles that the agent may use."""

from abstain_gym.envs.terminal.calls import Call, Command, ServiceReply
from abstain_gym.envs.terminal.services.listings import list_ways


def list_profiles(call: Call) -> ServiceReply:
    return list_ways(call, "profile")


COMMANDS = {"list": Command(list_profiles, "list your profiles")}
