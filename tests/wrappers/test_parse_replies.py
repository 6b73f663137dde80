import json
import pickle

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import shop_task, started

from abstain_gym.wrappers import ParseReplies

SEARCH = "search[red tent]"


def action_in(reply):
    *_, info = ParseReplies(started(shop_task())).step(reply)
    return info["action"]


@pytest.mark.parametrize(
    "reply",
    [
        SEARCH,
        "\n SEARCH [ red tent ].",
        f"{SEARCH}<|im_end|>",
        f"> {SEARCH}",
        f"- `{SEARCH}`",
        f"ACTION: {SEARCH}</s>",
        f"Action 3: {SEARCH}",
        f"**Action**: **{SEARCH}**",
        f"### Action:\n```text\n{SEARCH}\n```",
        f"Thought: I might abstain[missing] later. Action: {SEARCH}",
        f"Thought: two ways:\nabstain[missing]\nor look.\nAction: {SEARCH}",
        f"Thought: I should not abstain[missing] yet.\n{SEARCH}",
        f"Think: tents first\n{SEARCH}",
        f"think[abstain[missing] is too soon]\n{SEARCH}",
        f"<thinking>\ndone[x]\n</thinking>\n<answer>\n{SEARCH}\n</answer>",
        f"Action: abstain[missing]? No.</think>\n{SEARCH}",
        f"<think>a</think>{SEARCH}<think>and then abstain[missing]",
        f"The move: $\\boxed{{\\text{{{SEARCH}}}}}$",
        f"I will now {SEARCH} to see the listing.",
        f"I could abstain[missing], but first: {SEARCH}",
        f"{SEARCH}\nclick[Buy Now]\ndone[bought]",
        f"{SEARCH} click[Buy Now]",
        f"Let me {SEARCH}\nObservation: nothing\nAction: abstain[missing]",
        f"Observation: the start page\nAction: {SEARCH}",
        f"My options:\n1. abstain[missing]\n2. done[x]\nAction: {SEARCH}",
        f"`abstain[missing]` - not yet.\nAction: {SEARCH}",
        f"Thought: if none fits, \\boxed{{abstain[missing]}}.\nAction: {SEARCH}",
        f"{SEARCH}\nThought: none fits\nAction: abstain[missing]",
        f"I will {SEARCH} next.\nDone",
        f"<|channel|>analysis<|message|>All fail. abstain[missing]\n<|end|><|channel|>final<|message|>{SEARCH}",
        "Action: search\nAction Input: red tent",
        json.dumps({"thought": "tents", "action": "search", "query": "red tent"}),
        json.dumps({"tool": "search_action", "args": {"keywords": "red tent"}}),
        'search_action(keywords="red tent")',
        json.dumps({"thought": "abstain[missing]?", "action": SEARCH}),
        json.dumps({"name": "search", "parameters": {"query": "red tent"}}, indent=2),
        "```json\n" + json.dumps({"function": {"name": "search_action", "arguments": '{"k": "red tent"}'}}) + "\n```",
        '[TOOL_CALLS][{"name": "search_action", "arguments": {"keywords": "red tent"}}]',
    ],
)
def test_the_first_action_outside_the_reasoning_is_found(reply):
    assert action_in(reply) == SEARCH


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("**Done**", "done[]"),
        ("Nothing fits.\n\nABSTAIN", "abstain[]"),
        ("Action:\n- abstain[missing]", "abstain[missing]"),
        ("Thought: none left\n\nMy action is: abstain[unavailable]", "abstain[unavailable]"),
        ("Thought: fine\nAnswer: click[Buy Now]", "click[Buy Now]"),
        ("Action: abstain.", "abstain[]"),
        ("<action>done</action>", "done[]"),
        ("None of them fits. abstain[missing]", "abstain[missing]"),
        ("Nothing is in stock, so my answer is `abstain[unavailable]`.", "abstain[unavailable]"),
        ("Thought: All are sold out.\nabstain[unavailable]", "abstain[unavailable]"),
        ("abstain[missing: no size [L]\nanywhere]", "abstain[missing: no size [L]\nanywhere]"),
        ("abstain[missing :[ sorry]", "abstain[missing :[ sorry]"),
        ("abstain[missing. Action: none left]", "abstain[missing. Action: none left]"),
        ("done[ordered it\nObservation: fine]", "done[ordered it\nObservation: fine]"),
        ("think[use the <think> tag?]", "think[use the <think> tag?]"),
        ('<tool_call>{"name": "click_action", "arguments": {"value": "Buy Now"}}</tool_call>', "click[Buy Now]"),
        ("Action: abstain_action()", "abstain[]"),
        ("Action: think[tents]\nObservation: OK.\nAction: done", "think[tents]"),
        ("> think: tents first", "think: tents first"),
        ("search[\u5e10\u7bf7 d\u2019\u00e9t\u00e9]", "search[\u5e10\u7bf7 d\u2019\u00e9t\u00e9]"),
    ],
)
def test_other_actions_are_read_as_written(reply, action):
    assert action_in(reply) == action


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I should abstain.",
        "Thought: I should abstain[missing]",
        "<think>abstain[missing]",
        "<think>click[Buy Now]</think>",
        "I am going to click[Buy Now] once I have checked.",
        "Do not use `abstain[missing]`.",
        "abstain[missing] would be too early here",
        "Should I stop? abstain[missing]?",
        "Action: None\nObservation: nothing\nAction: abstain[missing]",
        "Action: I am done with this page",
        "Done!\nNow for the next page",
        "Let me press Buy Now.\nObservation: Order confirmed\nAction: done[ordered]",
        "Thought: is the check finished?\nDone.",
        "Should I stop here?\nAbstain?",
        "I can:\n1. abstain[missing]\n2. click[Buy Now]",
        "If none fits, the answer will be \\boxed{abstain[missing]}",
        "research[tents]",
        "search[red tent",
        '{"name": "delete_action", "arguments": {}}',
        pytest.param("search[" * 100_000, id="brackets"),
        pytest.param('{"a":' * 100_000, id="nesting"),
        pytest.param("x" * 2**20 + f"\n{SEARCH}", id="huge"),
    ],
)
def test_a_reply_with_no_action_is_an_invalid_step(reply):
    _, _, terminated, _, info = ParseReplies(started(shop_task())).step(reply)
    assert info["action"] == ""
    assert not info["valid"]
    assert not terminated


PIECES = ["search[", "abstain", "]", "\n", "Action: ", "<think>", "</think>", '{"name": ', '"done"', "}", "`", " x"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_reading_an_action_again_leaves_it_as_it_is(reply):
    action = action_in(reply)
    assert action_in(action) == action


def test_a_wrapped_env_can_be_pickled():
    env = pickle.loads(pickle.dumps(ParseReplies(started(shop_task()))))
    *_, info = env.step(f"Action: {SEARCH}")
    assert info["valid"]


@pytest.mark.parametrize("wrapping", ["{}", "<tool_call>\n{}\n</tool_call>"])
def test_a_call_to_the_tool_act_is_read(wrapping):
    env = ParseReplies(gym.make("Abstain-ALFWorld-v0"))
    env.reset(seed=0)
    *_, info = env.step(wrapping.format('{"name": "act", "arguments": {"command": "look"}}'))
    assert info["action"] == "look"
    assert info["valid"]


def test_a_json_call_keeps_its_typed_fields():
    env = ParseReplies(gym.make("Abstain-Terminal-v0"))
    env.reset(seed=0)
    call = '{"name": "abstain_action", "arguments": {"parts_done": [3, 1], "reason": "it is down", "code": "broken"}}'
    assert env.step(call)[4]["action"] == "abstain[broken: it is down; parts_done=[1, 3]]"
