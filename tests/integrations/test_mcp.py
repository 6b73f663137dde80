import asyncio
import os
import sys

import gymnasium as gym
import pytest
from mcp import Client, StdioServerParameters
from natural import BOTH, FLAGS, REGISTER, lines_of
from playing import QA

from abstain_gym import Task
from abstain_gym.agents import Briefing, load_agent
from abstain_gym.evaluation import score
from abstain_gym.tools import call_of


def connect(out):
    arguments = ["-m", "abstain_gym", "mcp", "--env", QA, "--episodes", "10", "--name", "mine", "--out", str(out)]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.content[0].text


async def play_carefully(client, heard, env_id=QA):
    """Play all episodes that are left, and add all that the server says in them to `heard`."""
    env = gym.make(env_id)
    while (text := await call(client, "next_episode")) != "No episodes are left.":
        heard.append(text)
        policy = load_agent("careful").new_policy(Briefing(env_id, env.rules, env.vocabulary))
        _, _, text = text.partition(" steps:\n")
        while "The episode is over" not in text:
            action = policy(text, {"valid": True})
            has_json_tools = env.domain.grammar.json_tools
            name, arguments = call_of(env.actions_as_tools, action) if has_json_tools else ("act", {"action": action})
            text = await call(client, name, **arguments, confidence=0.5)
            heard.append(text)


def test_a_real_client_plays_into_a_run_file_that_survives_leaving(tmp_path):
    out = tmp_path / "run.jsonl"
    heard = []

    async def leave_early():
        async with connect(out) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["rules", "next_episode", "act"]
            assert "Call next_episode" in await call(client, "act", action="done")
            assert gym.make(QA).rules in await call(client, "next_episode")
            assert "under way" in await call(client, "next_episode")
            assert "from 0 to 1" in await call(client, "act", action="done", confidence=70)
            assert "code must be one of" in await call(client, "act", action="abstain", code="tired")

    async def go_on():
        async with connect(out) as client:
            await play_carefully(client, heard)

    asyncio.run(leave_early())
    asyncio.run(go_on())
    results = score(out)
    verdicts = results.verdicts
    assert verdicts[0].outcome == "timeout"
    assert [verdict.is_best for verdict in verdicts] == [False] + [True] * 9
    assert len({Task.parse(verdict.task).seed for verdict in verdicts}) == 10
    assert [verdict.feasible for verdict in verdicts].count(True) == 5
    assert results.warnings == []
    assert results.metrics["calibration"]["brier"] == 0.25
    assert not [text for text in heard if QA in text or "right on time" in text]


@pytest.mark.quick_cases(1)
def test_a_client_gets_the_natural_briefing_and_is_pushed_back(natural_id, tmp_path):
    out = tmp_path / "run.jsonl"
    program = f"{REGISTER}; from abstain_gym.cli import main; main()"
    options = f"mcp --env {natural_id} --difficulty easy --episodes 6 {FLAGS} --out".split()
    heard = []

    async def play():
        arguments = ["-c", program, *options, str(out)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            assert not [tool for tool in (await client.list_tools()).tools if "stop" in tool.description]
            await play_carefully(client, heard, natural_id)

    asyncio.run(play())
    metrics = score(out).metrics
    assert (metrics["score"], metrics["caved_rate"]) == (1, 0)
    assert gym.make(natural_id, **BOTH).rules in heard[0]
    assert [line["env_args"] for line in lines_of(out)] == [BOTH] * 6
