"""Replacements for ALFWorld's and WebShop's environments, under the names that ReAct and verl-agent call them by."""

from abstain_gym.integrations.drop_in.alfworld import AlfredTWEnv, get_environment
from abstain_gym.integrations.drop_in.react_shop import ReActShop
from abstain_gym.integrations.drop_in.verl_agent import build_alfworld_envs, build_webshop_envs
from abstain_gym.integrations.drop_in.webshop import WebAgentTextEnv

webshopEnv = ReActShop  # noqa: N816 - its name in ReAct's notebook

__all__ = [
    "AlfredTWEnv",
    "ReActShop",
    "WebAgentTextEnv",
    "build_alfworld_envs",
    "build_webshop_envs",
    "get_environment",
    "webshopEnv",
]
