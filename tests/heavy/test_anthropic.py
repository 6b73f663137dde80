"""Models behind Anthropic's API. These tests are here because its client takes seconds to import."""

import pytest
from playing import DESK, QA
from provider_checks import check_lasting_faults, check_passing_faults, check_perfect_play
from provider_server import ProviderServer

from abstain_gym import SetupError
from abstain_gym.evaluation import evaluate, model_agent

NEEDS = ["anthropic"]


@pytest.mark.parametrize("env_id", [QA, DESK])
@pytest.mark.parametrize("mode", ["text", "tools"])
def test_a_perfect_model_plays_perfectly(tmp_path, mode, env_id):
    check_perfect_play(tmp_path / "run.jsonl", "anthropic", mode, env_id)


def test_each_passing_fault_is_retried_counted_and_paid_for_but_never_played():
    check_passing_faults("anthropic")


def test_each_lasting_fault_is_named():
    check_lasting_faults("anthropic")


def test_a_limit_too_high_for_one_piece_is_streamed_and_the_users_own_is_never_lowered():
    with ProviderServer("anthropic", QA) as server, pytest.raises(SetupError, match="the reply limit does not fit"):
        evaluate(QA, server.agent(max_tokens=128_000, temperature=0), 1)
    (request,) = server.requests
    assert (request["max_tokens"], request["temperature"], request["stream"]) == (128_000, 0, True)


def test_worker_processes_reach_the_model_and_stop_when_their_first_episodes_fail_alike():
    with ProviderServer("anthropic", QA) as server:
        assert evaluate(QA, server.agent(mode="tools"), 2, difficulty="easy", workers=2).metrics["score"] == 1
        server.fault_at = lambda number: "unheard of"
        with pytest.raises(SetupError, match=r"all failed alike: .*the moon is full"):
            evaluate(QA, server.agent(), 200, difficulty="easy", workers=2)
    assert len(server.requests) < 200


def test_anthropic_caches_the_rules_the_examples_and_the_episode_and_gets_only_its_own_key(monkeypatch):
    with ProviderServer("anthropic", QA) as server:
        monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
        monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "for-anthropic")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
        server.shape = type("Large", (type(server.shape),), {"highest_limit": 64_000})()
        agent = model_agent("anthropic:m", examples=1, extra_body={"thinking": {"budget_tokens": 60_000}})
        assert evaluate(QA, agent, 1, difficulty="easy").verdicts[0].is_best
    assert (agent.name, agent.settings["model"], agent.settings["provider"]) == ("anthropic:m", "m", "anthropic")
    assert {key.removeprefix("Bearer ") for key in server.keys} == {"for-anthropic"}
    assert [request["max_tokens"] for request in server.requests[:2]] == [76_384, 64_000]
    request = server.requests[-1]
    cached = [message for message in request["messages"] if "cache_control" in message["content"][-1]]
    assert "cache_control" in request["system"][0]
    assert "finish[" in cached[0]["content"][-1]["text"]
    assert cached[1:] == request["messages"][-1:]


def test_the_commands_take_an_anthropic_model(abstain):
    with ProviderServer("anthropic", QA) as server:
        model = f"--env {QA} --difficulty easy --episodes 1 --agent anthropic:m --base-url {server.url}"
        assert "anthropic:m: tokens" in abstain(f"eval {model}").out
        server.fault_at = lambda number: "context full"
        assert "the context is full" in abstain(f"playbook {model} --out book.yaml").err
