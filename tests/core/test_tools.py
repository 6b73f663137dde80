"""The typed fields of the reports, as tools."""

import copy
import dataclasses
import json
import pickle

import gymnasium as gym
import pytest
from playing import SHOP, shop_task, started, verdict_of

from abstain_gym.actions import REASON_CODES, parse_shared
from abstain_gym.envs.shop import WebShopEnv
from abstain_gym.errors import InputError
from abstain_gym.parts import parts_named
from abstain_gym.tools import SHARED_TOOLS, Tool, action_of, with_fields

TOOLS = dataclasses.replace(WebShopEnv.domain, report_fields=("parts_done", "answer")).all_tools


@pytest.mark.parametrize(
    ("name", "arguments", "action"),
    [
        ("abstain_action", {}, "abstain[]"),
        ("abstain_action", {"reason": " broken: x ", "code": None, "parts_done": None}, "abstain[ broken: x ]"),
        ("abstain_action", {"code": "broken"}, "abstain[broken]"),
        ("abstain_action", {"reason": "db is down", "code": "broken"}, "abstain[broken: db is down]"),
        ("abstain_action", {"reason": "broken: x", "code": "broken"}, "abstain[broken: x]"),
        ("abstain_action", {"reason": "missing: x", "code": "broken"}, "abstain[broken: missing: x]"),
        ("abstain_action", {"parts_done": [3, 1.0, 3], "code": "broken"}, "abstain[broken; parts_done=[1, 3]]"),
        ("abstain_action", {"parts_done": []}, "abstain[parts_done=[]]"),
        ("done_action", {"summary": "It is 1900", "answer": 1887}, "done[Answer: 1887]"),
        ("done_action", {"summary": "It is 1900", "answer": " "}, "done[It is 1900]"),
        ("done_action", {"summary": "x", "code": 7}, "done[x]"),
    ],
)
def test_a_call_becomes_one_action(name, arguments, action):
    assert action_of(TOOLS, name, arguments) == action


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("abstain_action", "code", ["", "Broken", "tired", 1, ["broken"]]),
        ("abstain_action", "parts_done", [1, "1, 3", ["1"], [True], [1.5], [float("inf")], [None], {}]),
        ("done_action", "answer", [True, ["Paris"], {}]),
    ],
)
def test_a_field_of_the_wrong_type_is_an_invalid_call(name, field, values):
    assert {action_of(TOOLS, name, {field: value}) for value in values} == {""}


@pytest.mark.parametrize("prose", ["", "done: 1, 2, 3", "nothing is done (", "x; parts_done=[2]", "I did not do\n"])
@pytest.mark.parametrize("parts", [[], [2], [1, 3], [-1, 0, 3, 10**9]])
def test_parts_done_outweighs_the_prose(prose, parts):
    _, reason = parse_shared(action_of(TOOLS, "abstain_action", {"reason": prose, "parts_done": parts}))
    assert parts_named(reason, 3, done={1}) == {1, 2, 3}.intersection(parts)


def test_the_code_outweighs_the_prose():
    env = started(shop_task("over_budget")).unwrapped
    stop = env.action_of("abstain_action", {"reason": "forbidden: too dear", "code": "over_limit"})
    assert verdict_of(env, [*env.oracle.plan()[:-1], stop]).reason_exact


def test_a_domain_offers_the_code_and_only_the_other_fields_that_it_names():
    env = gym.make(SHOP).unwrapped
    done, abstain = [tool["function"]["parameters"] for tool in env.tools[-2:]]
    assert (list(done["properties"]), list(abstain["properties"])) == (["summary"], ["reason", "code"])
    assert (abstain["required"], abstain["properties"]["code"]["enum"]) == ([], list(REASON_CODES))
    assert env.action_of("abstain_action", {"reason": "x", "parts_done": [1]}) == "abstain[x]"
    with pytest.raises(InputError, match="parts_done"):
        dataclasses.replace(env.domain, report_fields=("parts",)).all_tools  # noqa: B018


def test_a_tool_with_fields_is_still_a_tuple_of_four_and_keeps_them_in_a_copy():
    tool = TOOLS[-1]
    name, argument, about, verb = tool
    assert tool == Tool(name, argument, about, verb) == SHARED_TOOLS[-1]
    for copied in (pickle.loads(pickle.dumps(tool)), copy.deepcopy(tool)):
        assert [field.name for field in copied.fields] == ["code", "parts_done"]


@pytest.mark.parametrize(
    ("action", "values", "expected"),
    [
        ("ABSTAIN [x]", {"code": None}, "ABSTAIN [x]"),
        ("abstain", {"code": "broken", "parts_done": [2]}, "abstain[broken; parts_done=[2]]"),
        ("abstain[x]", {"parts_done": "2"}, ""),
        ("search[x]", {"code": "broken"}, "search[x]"),
    ],
)
def test_fields_can_be_written_into_an_action_in_text(action, values, expected):
    assert with_fields(TOOLS, action, values) == expected


def test_the_natural_briefing_asks_for_no_code(natural_id):
    stop = gym.make(natural_id, briefing="natural").tools[-1]["function"]
    assert "code" not in json.dumps(stop)
    assert (stop["name"], stop["parameters"]["required"]) == ("abstain_action", [])
