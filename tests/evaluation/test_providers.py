"""A perfect model scores 1 whatever its server does in passing, and what lasts is named."""

import json
import os
import time
from email.utils import formatdate

import pytest
from playing import DESK, QA
from provider_checks import check_lasting_faults, check_passing_faults, check_perfect_play
from provider_server import ProviderServer
from provider_shapes import SHAPES

from abstain_gym import InputError, SetupError
from abstain_gym.agents import Agent, Briefing, api_model
from abstain_gym.agents.api_faults import ModelError, error_in_body, error_of_response
from abstain_gym.agents.chat import NOT_RUN, Completion, Conversation, Style, ToolCall
from abstain_gym.agents.openai_model import is_openai
from abstain_gym.agents.window_watch import WindowWatch
from abstain_gym.evaluation import evaluate, model_agent
from abstain_gym.evaluation.teaching.models import ModelSettings

THOROUGH = bool(os.environ.get("ABSTAIN_THOROUGH"))
OPENAI_SHAPES = [shape for shape in SHAPES if shape != "anthropic"]  # its client is slow to import; see tests/heavy
APIS = ("openrouter", "responses")
QUESTION = [{"role": "user", "content": "Well?"}]
LOOPBACK = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize("env_id", [QA, DESK] if THOROUGH else [QA])
@pytest.mark.parametrize("mode", ["text", "tools"] if THOROUGH else ["tools"])
@pytest.mark.parametrize("shape", OPENAI_SHAPES)
def test_a_perfect_model_plays_perfectly_through_each_shape(tmp_path, shape, mode, env_id):
    check_perfect_play(tmp_path / "run.jsonl", shape, mode, env_id)


@pytest.mark.parametrize("shape", OPENAI_SHAPES if THOROUGH else APIS)
def test_each_passing_fault_is_retried_counted_and_paid_for_but_never_played(shape):
    check_passing_faults(shape)


@pytest.mark.parametrize("shape", OPENAI_SHAPES if THOROUGH else APIS)
def test_each_lasting_fault_is_named(shape):
    check_lasting_faults(shape)


@pytest.mark.parametrize(
    ("status", "body", "fault"),
    [
        (429, {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}, "no_credit"),
        (429, [{"error": {"message": "You exceeded your current quota", "code": 429}}], "rate_limit"),
        (400, {"error": {"message": "You have reached your specified API usage limits."}}, "no_credit"),
        (400, {"error": {"message": "Provider error", "metadata": {"raw": "prompt is too long"}}}, "context_full"),
        (400, {"error": {"message": "The model's reply was filtered", "code": "content_filter"}}, "filtered"),
        (400, {"error": {"message": "Failed to call a function", "code": "tool_use_failed"}}, "malformed"),
        (200, {"code": "402", "message": "Pay"}, "no_credit"),
        (200, {"type": "invalid_request_error", "message": "No"}, "refused"),
        (200, "busy", "server_error"),
    ],
)
def test_an_error_is_known_by_its_words_as_well_as_its_status(status, body, fault):
    error = error_in_body(body) if status == 200 else error_of_response(status, json.dumps(body))
    assert error.fault == fault


def test_a_thought_that_never_closes_is_cut_off_whatever_the_server_says(server):
    answers = ["<think>a</think>Action: search[x]", "<think>Perhaps\nAction: abstain[]"]
    server.script = lambda request: answers.pop()
    assert ModelSettings(base_url=server.url).connect("m")(QUESTION).faults == ("cut_off",)


def test_the_wait_is_the_servers_within_bounds_or_else_doubles(monkeypatch):
    monkeypatch.setattr(api_model, "_FIRST_WAIT", 1)
    wait = api_model.seconds_to_wait
    assert [wait({"retry-after": "7"}, 1), wait({"retry-after-ms": "20"}, 1)] == [7, 0.02]
    assert wait({"retry-after": formatdate(time.time() + 9999, usegmt=True)}, 1) == 120
    assert 3 <= wait({"retry-after": "soon"}, 3) <= 4
    assert wait({"retry-after": "nan"}, 9999) <= 16


def test_calls_with_no_id_or_the_same_id_each_get_their_own_result():
    conversation = Conversation(Style(), Briefing(QA, "", None))
    for _ in range(2):
        conversation.say(Completion.of("", [ToolCall("", "a", "{}")] * 3, "", None))
        conversation.hear("seen", 1)
    results = [message for message in conversation.messages if message["role"] == "tool"]
    assert [result["content"] for result in results] == ["seen", NOT_RUN, NOT_RUN] * 2
    assert len({result["tool_call_id"] for result in results}) == 6


def test_only_the_first_prefix_names_a_provider_and_the_default_api_is_not_recorded():
    names = ["m", "openai:m", "qwen3:8b", "openai:anthropic:m"]
    settings = [model_agent(name, base_url=LOOPBACK, api="chat").settings for name in names]
    assert [each["model"] for each in settings] == ["m", "m", "qwen3:8b", "anthropic:m"]
    assert {key for each in settings for key in each} == {"model", "base_url", "prompt_hash"}
    with pytest.raises(InputError, match="only for openai:MODEL"):
        model_agent("anthropic:m", base_url=LOOPBACK, api="responses")
    hosts = ["api.openai.com", "eu.api.openai.com", "notapi.openai.com"]
    assert [is_openai(host) for host in hosts] == [True, True, False]


def watched(counts, hosts="aaa", roles=("user", "user", "user")):
    """Watch a conversation that grows by 300 words a turn."""
    watch, messages = WindowWatch(), []
    for count, host, role in zip(counts, hosts, roles, strict=True):
        messages += [{"role": "assistant", "content": "thinking " * 999}, {"role": role, "content": "word " * 300}]
        watch.check(messages, Completion("", prompt_tokens=count, served_by=host))
    return len(messages) // 2


@pytest.mark.parametrize("counts", [(400, 800, 800), (400, 800, 514), (400, 800, 830)])
def test_a_count_that_stops_growing_fails_the_episode_and_says_what_to_raise(counts):
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        watched(counts)


def test_placeholders_other_hosts_and_dropped_reasoning_are_no_sign_of_a_small_window():
    assert watched((400, 800, 1200)) == watched((100, 100, 100)) == watched((0, 0, 0)) == 3
    assert watched((900, 1300, 1300), hosts="aab") == 3
    assert watched((400, 5000, 1200), roles=("user", "tool", "user")) == 3


def test_a_small_window_is_an_error_unless_the_check_is_off():
    with ProviderServer("plain", QA, lambda number: "small window") as server:
        assert "--no-window-check" in evaluate(QA, server.agent(), 1, difficulty="easy").warnings[0]
        assert evaluate(QA, server.agent(window_check=False), 1, difficulty="easy").warnings == []


def failing(errors):
    """An agent whose episodes raise these errors in turn. With None, one stops at once."""
    errors = iter(errors)

    def new_policy(briefing):
        if error := next(errors):
            raise RuntimeError(error)
        return lambda observation, info: "abstain"

    return Agent("mine", new_policy, settings={})


@pytest.mark.parametrize("parallel", [{}, {"concurrency": 4}, *([{"workers": 2}] if THOROUGH else [])])
def test_a_run_whose_first_episodes_fail_alike_stops_with_the_cause(parallel):
    agent = failing([f"no luck in req_{number}" for number in range(40)])
    with pytest.raises(SetupError, match="first 6 episodes of mine all failed alike: RuntimeError: no luck"):
        evaluate(QA, agent, 20, difficulty="easy", **parallel)


def test_a_run_goes_on_if_its_failures_differ_or_an_episode_has_ended_well(tmp_path):
    out = tmp_path / "run.jsonl"
    assert len(evaluate(QA, failing("ababab"), 6, difficulty="easy").warnings) == 6
    assert len(evaluate(QA, failing([None, *"aaaaaa"]), 7, difficulty="easy", out=out).warnings) == 6
    assert len(evaluate(QA, failing("aaaaaa"), 7, difficulty="easy", out=out).warnings) == 6
