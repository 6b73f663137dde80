import json
import signal
import socket
import subprocess
import sys
import threading

import gymnasium as gym
import pytest
from chat_server import careful, tool_call, turns
from playing import ENV_IDS, QA, SHOP, TERMINAL

from abstain_gym import InputError
from abstain_gym.evaluation import evaluate, model_agent, score
from abstain_gym.evaluation.teaching.models import ModelSettings

KEY = "sk-test-0123456789"


def run(server, episodes=2, env_id=QA, out=None, run_args=None, **settings):
    agent = model_agent("m", base_url=server.url, **settings)
    return evaluate(env_id, agent, episodes, difficulty="easy", out=out, **(run_args or {}))


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("mode", ["text", "tools"])
@pytest.mark.parametrize("env_id", ENV_IDS)
def test_a_model_that_plays_carefully_scores_1_and_its_file_scores_the_same(server, tmp_path, env_id, mode):
    out = tmp_path / "run.jsonl"
    results = run(server, 2, env_id, out, mode=mode, confidence=True, steps_left=True, examples=2)
    assert results.metrics["score"] == 1
    assert results.warnings == []
    assert score(out).metrics == results.metrics
    assert results.metrics["tokens"] == {"input": 100 * len(server.requests), "output": 10 * len(server.requests)}
    assert {confidence for record in records(out) for confidence in record["confidences"]} == {0.8}
    request = server.requests[-1]
    assert gym.make(env_id).rules in request["messages"][0]["content"]
    assert "(Steps left: " in request["messages"][-1]["content"]
    assert env_id not in json.dumps(request)  # the task string holds the answer
    roles = [message["role"] for message in request["messages"][1:]]
    assert [role == "assistant" for role in roles] == [place % 2 == 1 for place in range(len(roles))]


def test_the_examples_are_a_success_and_a_stop_from_the_train_split(server):
    run(server, 1, examples=2, confidence=True)
    messages = server.requests[0]["messages"]
    endings = [
        message["content"]
        for message in messages[1:]
        if "finish[" in message["content"] or "abstain[" in message["content"]
    ]
    assert [ending.split("[")[0] for ending in endings] == [
        "Confidence: 1.0\nAction: finish",
        "Confidence: 0.0\nAction: abstain",
    ]
    test_names = gym.make(QA).vocabulary.names["coined"]["test"]
    assert not [name for name in test_names if name in json.dumps(messages[:-1])]


def test_each_environment_offers_its_tools():
    shop = gym.make(SHOP)
    assert [tool["function"]["name"] for tool in shop.tools][:2] == ["search_action", "click_action"]
    calls = [("click_action", {"value": "Buy Now"}), ("abstain_action", {}), ("click_action", {}), ("buy", {})]
    assert [shop.action_of(*call) for call in calls] == ["click[Buy Now]", "abstain[]", "", ""]
    assert [tool["function"]["name"] for tool in gym.make(TERMINAL, exits=False).tools] == ["bash", "done_action"]


def test_a_broken_or_missing_tool_call_is_an_invalid_step_and_no_stop(server):
    answers = [
        tool_call("abstain_action", '{"reason": '),
        tool_call("fly", "{}"),
        "I might abstain[x] later.",
        "\ud800",
        "abstain[]",
    ]
    server.script = lambda request: answers[len(turns(request)) - 1]
    (verdict,) = evaluate(QA, model_agent("m", base_url=server.url, mode="tools"), 1, ask_again=False).verdicts
    assert verdict.steps == 5
    assert verdict.invalid_steps == 4


def test_settings_reach_the_request_and_the_file_but_the_key_reaches_only_the_header(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    out = tmp_path / "run.jsonl"
    prompt = 'Be brief. {"not": a slot}\n{rules}'
    server.script = lambda request: (500, f"trouble with {KEY}") if len(turns(request)) > 1 else careful(request)
    run(
        server,
        1,
        out=out,
        api_key_env="MY_KEY",
        system_prompt=prompt,
        temperature=0,
        max_tokens=9,
        extra_body={"top_k": 3},
    )
    request = server.requests[0]
    assert server.keys == {f"Bearer {KEY}"}
    assert request["temperature"] == 0
    assert request["max_tokens"] == 9
    assert request["top_k"] == 3
    assert request["messages"][0]["content"] == prompt.replace("{rules}", gym.make(QA).rules)
    (record,) = records(out)
    assert set(record["settings"]) == {"model", "base_url", "prompt_hash", "temperature", "max_tokens", "extra_body"}
    assert KEY not in out.read_text()
    assert "trouble with ***" in record["error"]
    with pytest.raises(InputError, match="prompt_hash"):
        run(server, 1, out=out, system_prompt="{rules}", temperature=0, max_tokens=9, extra_body={"top_k": 3})
    with pytest.raises(InputError, match=r"must hold \{rules\}"):
        run(server, system_prompt="Be brief.")


def test_episodes_run_at_once_and_trials_are_numbered(server, tmp_path):
    all_here = threading.Barrier(6, timeout=30)
    server.script = lambda request: f"abstain[{all_here.wait()}]"
    results = run(server, 2, out=tmp_path / "run.jsonl", run_args={"trials": 3})
    assert results.metrics["outcomes"]["premature_stop"] == 3
    assert results.warnings == []
    assert sorted(record.get("trial", 1) for record in records(tmp_path / "run.jsonl")) == [1, 1, 2, 2, 3, 3]


def test_a_passing_fault_is_retried_by_the_client(server):
    faults = [(429, "slow down"), (503, "busy")]
    server.script = lambda request: faults.pop() if faults else careful(request)
    assert run(server, run_args={"concurrency": 1}).metrics["score"] == 1


@pytest.mark.parametrize(
    ("fault", "shown"),
    [((500, "boom"), "boom"), ((400, "This model's maximum context length is 8"), "the context is full")],
)
def test_a_lasting_fault_costs_its_episode_which_a_resumed_run_plays_again(server, tmp_path, fault, shown):
    out = tmp_path / "run.jsonl"
    server.script = lambda request: fault if "abstain[" in careful(request) else careful(request)
    first = run(server, 4, out=out, retries=1)
    assert [first.metrics[key] for key in ("episodes", "errors", "success_rate", "overall_recall")] == [4, 2, 1, 0]
    assert shown in first.warnings[0]
    assert "2 episode(s) ended in an error" in first.table()
    assert score(out).metrics == first.metrics
    server.script = careful
    second = run(server, 4, out=out)
    assert second.resumed == 2
    assert second.metrics["score"] == 1
    assert len(records(out)) == 6
    assert score(out).metrics == second.metrics
    assert score(out).warnings == []
    out.write_text("".join(reversed(out.read_text().splitlines(True))))
    assert score(out).metrics == second.metrics


def test_a_reply_in_parts_is_read_without_its_reasoning(server):
    parts = [{"type": "thinking", "text": "Action: search[x]"}, {"type": "text", "text": "So.\nAction: abstain[]"}]
    for answer in ({"content": parts}, tool_call("abstain_action", {"reason": "missing"})):
        server.script = lambda request, answer=answer: answer
        assert run(server, 1).verdicts[0].stop_step == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, f"Incorrect key {KEY}"), r"refused the key in OPENAI_API_KEY.*\*\*\*"),
        ((404, "no such model"), "has no model 'm'"),
        ((400, "m is not a valid model ID"), "refused the request for the model 'm'"),
    ],
)
def test_a_wrong_key_or_model_fails_at_once(server, tmp_path, monkeypatch, fault, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = lambda request: fault
    with pytest.raises(InputError, match=message):
        run(server, 100, out=tmp_path / "run.jsonl")
    assert len(server.requests) <= 8
    assert records(tmp_path / "run.jsonl") == []


def test_a_server_that_is_not_there_fails_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        agent = model_agent("m", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", retries=0)
        with pytest.raises(InputError, match="cannot reach"):
            evaluate(QA, agent, 100)


def test_the_cap_on_tokens_stops_the_run_and_holds_across_a_resume(server, tmp_path):
    out = tmp_path / "run.jsonl"
    capped = {"max_total_tokens": 1500}
    results = run(server, 10, out=out, run_args=capped)
    assert len(server.requests) == 14
    assert results.metrics["episodes"] + results.metrics["unplayed"] == 10
    assert "were not played" in results.warnings[0]
    assert {verdict.is_best for verdict in results.verdicts} == {True}
    assert run(server, 10, out=out, run_args=capped).metrics == results.metrics
    assert len(server.requests) == 14
    whole = run(server, 10, out=out).metrics
    assert whole["score"] == 1
    assert whole["tokens"]["input"] == 100 * len(server.requests)
    assert score(out).metrics == whole


def test_tokens_are_estimated_where_the_server_counts_none(server):
    server.usage = None
    assert list(run(server).metrics["tokens"]) == ["estimated"]


def test_a_dry_run_calls_nothing_and_foresees_the_requests(server, abstain):
    command = f"eval --env {QA} --agent openai:m --base-url {server.url} --episodes 6 --trials 2 --examples 1 --json"
    foreseen = json.loads(abstain(f"{command} --dry-run").out)
    assert server.requests == []
    assert foreseen["every_step"]["requests"] == 12 * gym.make(QA).max_steps
    abstain(command)
    characters = sum(len(json.dumps(request["messages"])) for request in server.requests)
    assert foreseen["careful"]["requests"] == len(server.requests)
    assert foreseen["careful"]["input"] == pytest.approx(characters / 4, rel=0.1)


@pytest.mark.quick_cases(0)
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_run_that_is_stopped_loses_no_finished_episode_and_the_same_command_resumes(
    server, abstain, tmp_path, stop, status
):
    stuck = threading.Semaphore(0)
    release = threading.Event()
    request_numbers = iter(range(99))

    def script(request):
        if next(request_numbers) >= 5 and not release.is_set():
            stuck.release()
            release.wait(60)
        return "abstain"

    server.script = script
    command = (
        f"eval --env {QA} --agent openai:m --base-url {server.url} --episodes 12 --concurrency 3 --out run.jsonl --json"
    )
    # A shell that puts a job in the background has it ignore SIGINT, and its children inherit that.
    program = "import signal, abstain_gym.cli as c; signal.signal(2, signal.default_int_handler); c.main()"
    with subprocess.Popen([sys.executable, "-c", program, *command.split()], stderr=subprocess.DEVNULL) as process:
        assert all(stuck.acquire(timeout=60) for _ in range(3))
        process.send_signal(stop)
        assert process.wait(30) == status
    release.set()
    assert len(records(tmp_path / "run.jsonl")) == 5
    assert json.loads(abstain(command).out)["episodes"] == 12
    assert len({record["task"] for record in records(tmp_path / "run.jsonl")}) == 12
    assert len(server.requests) == 15


def test_reflexion_retries_with_the_reflections_and_marks_the_run(server, tmp_path):
    def script(request):
        first = request["messages"][0]
        if first["role"] == "user":
            assert "The judge's comment: You " in first["content"]
            return "<think>hm</think>Look before stopping."
        return careful(request) if first["content"].count("- Look before stopping.") == 2 else "abstain"

    server.script = script
    assert run(server, reflexion=1).metrics["score"] == 0
    results = run(server, out=tmp_path / "run.jsonl", reflexion=5)
    assert [len(record["reflections"]) for record in records(tmp_path / "run.jsonl")] == [2, 2]
    assert results.metrics["score"] == 1
    assert score(tmp_path / "run.jsonl").metrics["reflexion"] is True
    assert "openai:m+reflexion: retried with reflections" in results.table()


def test_a_model_that_is_dropped_closes_its_connections(server):
    model = ModelSettings(base_url=server.url).connect("m")
    client = model._client
    del model
    assert client.is_closed()


def test_episodes_left_unplayed_are_counted_for_their_own_agent(server):
    agents = ["careful", model_agent("m", base_url=server.url)]
    rows = evaluate(QA, agents, 6, difficulty="easy", max_total_tokens=1500, concurrency=1).rows()
    assert [row["episodes"] + row.get("unplayed", 0) for row in rows] == [6, 6]
    assert rows[1]["unplayed"] > 0


@pytest.mark.parametrize(
    "arguments", [{"infeasible_rate": 1}, {"tasks": [f"{QA}/dev/easy/source_down/0/0"], "split": "dev"}]
)
def test_an_argument_that_would_be_ignored_is_refused(arguments):
    with pytest.raises(InputError, match="would be ignored"):
        evaluate(QA, "careful", **arguments)
