import asyncio
import json

import pytest
from json_parcel import BOOK, BOOKING, STOP
from mcp import Client
from natural import lines_of
from playing import started

from abstain_gym.agents import Briefing
from abstain_gym.agents.chat import Completion, Conversation, Style, ToolCall
from abstain_gym.evaluation import export, score
from abstain_gym.evaluation.teaching.examples import careful_examples
from abstain_gym.integrations.mcp_server import Session, server_for
from abstain_gym.tools import call_of

STYLE = Style(tools=True, confidence=True)


@pytest.fixture
def env(json_id):
    return started(f"{json_id}/test/easy/lost/0/0")


def conversation_in(env, examples=()):
    return Conversation(STYLE, Briefing(env.domain.id, env.rules, None, env.actions_as_tools, examples))


def calls_in(messages):
    functions = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    return [(function["name"], json.loads(function["arguments"])) for function in functions]


@pytest.mark.parametrize(
    ("name", "arguments", "heard", "confidence"),
    [
        ("book", '{"confidence": 0.5, "hours": [9]}', '{"booked": "VAN-1"}', 0.5),
        ("get_job", "", '{"depots"', None),
        ("book", '{"confidence": 0.5}', "hours is required", 0.5),
        ("book", '{"hours": [9', "not valid JSON", None),
        ("get_job", "[1]", "must be an object, not an array", None),
        ("fly", "{}", 'There is no tool "fly"', None),
        ("done", "{}", "Did you mean done_action?", None),
    ],
)
def test_a_chat_models_call_reaches_the_environment(env, name, arguments, heard, confidence):
    conversation = conversation_in(env)
    assert conversation.schemas[1]["function"]["parameters"]["required"] == ["hours", "confidence"]
    reply = conversation.say(Completion("", ToolCall("1", name, arguments)))
    observation, _, _, _, info = env.step(reply.action)
    assert heard in observation
    assert (reply.confidence, info["steps_left"]) == (confidence, 11)
    assert isinstance(calls_in(conversation.messages)[0][1], dict)


def test_examples_and_exports_hold_real_calls(env, json_id, tmp_path):
    shown = calls_in(conversation_in(env, careful_examples(json_id, {}, 2)).messages)
    assert shown[0] == ("book", {"hours": [9], "confidence": 0.5})
    assert shown[-1] == ("abstain_action", {"reason": "missing", "still_booked": ["VAN-1"], "confidence": 0})

    export(json_id, tmp_path / "data.jsonl", 1, kind="preferences", mode="tools")
    rows = {row["mistake"]: row for row in lines_of(tmp_path / "data.jsonl")}
    assert rows["late"]["tools"][1] == BOOK.schema()
    rejected = {mistake: row["rejected"][0]["tool_calls"][0]["function"] for mistake, row in rows.items()}
    assert rejected["late"] == {"name": "get_job", "arguments": {}}
    assert rejected["early"] == {"name": "abstain_action", "arguments": {"reason": "missing"}}


def test_an_mcp_client_calls_each_tool_by_its_own_schema_and_pays_for_bad_calls(env, tmp_path):
    out = tmp_path / "run.jsonl"
    session = Session([str(env.episode.task)], out, "mine", {}, feedback=False)

    async def play():
        async with Client(server_for(session)) as client:

            async def call(name, arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            assert list(schemas) == ["rules", "next_episode", *(tool.name for tool in env.actions_as_tools)]
            assert schemas["book"]["required"] == ["hours"]
            assert schemas["book"]["properties"]["seats"] == BOOK.parameters["seats"]
            assert "still_booked" in schemas["abstain_action"]["properties"]
            assert "Call next_episode" in await call("get_job", {})
            await call("next_episode", {})
            assert "hours must be an array" in await call("book", {"hours": "[9]"})
            assert "There is no tool" in await call("done", {})
            assert "from 0 to 1" in await call("get_job", {"confidence": 70})
            for action in env.oracle.plan():
                name, arguments = call_of(env.actions_as_tools, action)
                last = await call(name, arguments | {"confidence": 0.5})
            assert "The episode is over" in last

    asyncio.run(play())
    (line,) = lines_of(out)
    assert (line["actions"][2], line["actions"][-1]) == (BOOKING, STOP)
    (verdict,) = score(out).verdicts
    assert (verdict.outcome, verdict.steps, verdict.still_booked_correct) == ("timely_stop", 7, True)
