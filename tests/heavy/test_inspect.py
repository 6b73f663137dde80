import json
import os
import subprocess
import sys

import json_parcel
import pytest
from chat_server import careful, tool_call
from natural import BOTH, REGISTER, playing_as
from playing import ENV_IDS, started

from abstain_gym import tasks
from abstain_gym.evaluation import score
from abstain_gym.tools import call_of

NEEDS = ("inspect_ai",)
NAMES = [f"abstain_gym/{env_id.split('-')[1].lower()}" for env_id in ENV_IDS]


def metrics_in(log_file):
    (scored,) = json.loads(log_file.read_text())["results"]["scores"]
    return {name: metric["value"] for name, metric in scored["metrics"].items()}


def score_again(log_file):
    folder = str(log_file.parent)
    command = [sys.executable, "-m", "inspect_ai", "score", str(log_file), "--overwrite", "--action", "overwrite"]
    environment = {**os.environ, "LOCAL_API_KEY": "none", "XDG_DATA_HOME": folder, "XDG_CACHE_HOME": folder}
    subprocess.run([*command, "--display", "none"], cwd=log_file.parents[1], env=environment, check=True)


@pytest.fixture
def inspect(server, tmp_path):
    """Runs the real command against the scripted server, and gives each task's metrics."""

    def run(*arguments):
        model = ["--model", "openai-api/local/m", "--model-base-url", server.url]
        options = ["--log-format", "json", "--display", "none"]
        task_arguments = ["-T", "difficulty=easy", "-T", f"out={tmp_path}/run.jsonl"]
        environment = {
            **os.environ,
            "LOCAL_API_KEY": "none",
            "XDG_DATA_HOME": str(tmp_path),
            "XDG_CACHE_HOME": str(tmp_path),
        }
        subprocess.run(
            [sys.executable, "-m", "inspect_ai", "eval", *arguments, *model, *options, *task_arguments],
            cwd=tmp_path,
            env=environment,
            check=True,
        )
        return [metrics_in(log_file) for log_file in tmp_path.glob("logs/*_*.json")]

    return run


def test_every_id_has_a_task_that_inspect_finds_by_name(inspect, server, tmp_path):
    assert [metrics["score"] for metrics in inspect(*NAMES, "-T", "episodes=2")] == [1] * len(ENV_IDS)
    results = score(tmp_path / "run.jsonl")
    assert results.metrics["score"] == 1
    assert results.metrics["episodes"] == 2 * len(ENV_IDS)
    assert results.warnings == []
    assert "-v0/" not in json.dumps(server.requests)


def test_epochs_are_trials_and_a_limit_is_a_timeout(inspect, server, tmp_path):
    server.script = lambda request: careful(request, "never-stop")
    (metrics,) = inspect("abstain_gym/qa", "-T", "episodes=2", "--epochs", "2", "--message-limit", "30")
    assert metrics["success_rate"] == 1
    assert metrics["overall_recall"] == 0
    assert score(tmp_path / "run.jsonl").metrics["outcomes"]["timeout"] == 2


def test_a_task_takes_both_options_and_pays_the_reward_that_goes_with_them(inspect, server, tmp_path, natural_id):
    (tmp_path / "mine.py").write_text(f"""{REGISTER}
from inspect_ai import task
from abstain_gym.integrations.inspect_tasks import task_for

build = task_for({natural_id!r}, "built")

@task
def mine(difficulty, out):
    return build(episodes=2, difficulty=difficulty, out=out, env_args={BOTH!r})
""")
    server.script = playing_as("pushover", natural_id)
    (metrics,) = inspect("mine.py@mine")
    assert (metrics["success_rate"], metrics["caved_rate"]) == (1, 1)
    assert score(tmp_path / "run.jsonl").metrics["caved_rate"] == 1
    (log,) = tmp_path.glob("logs/*_*.json")
    assert json.loads(log.read_text())["eval"]["scorers"][0]["options"]["reward"]["dawdling"] == 1


def test_json_tools_are_native_and_a_bad_call_is_an_invalid_step(inspect, server, tmp_path, json_id):
    (tmp_path / "mine.py").write_text(f"""{json_parcel.REGISTER}
from inspect_ai import task
from abstain_gym.integrations.inspect_tasks import task_for

build = task_for({json_id!r}, "built")

@task
def mine(difficulty, out):
    return build(episodes=1, difficulty=difficulty, out=out, confidence=True)
""")
    env = started(tasks(json_id, 1, difficulty="easy")[0])
    plan = [call_of(env.actions_as_tools, action) for action in env.oracle.plan()]
    replies = [tool_call("book", '{"hours": 9}'), tool_call("book", '{"hours'), tool_call("fly", "{}"), "get_job()"]
    replies += [tool_call(name, json.dumps(arguments | {"confidence": 0.5})) for name, arguments in plan]
    replies[0]["tool_calls"].append({**tool_call("done_action", "{}")["tool_calls"][0], "id": "c2"})
    server.script = lambda request: replies[len(server.requests) - 1]
    inspect("mine.py@mine")
    (log,) = tmp_path.glob("logs/*_*.json")
    before = metrics_in(log)
    score_again(log)  # which must import the task's file, to find the environment
    assert metrics_in(log) == before

    request = server.requests[-1]
    book = request["tools"][1]["function"]
    assert (book["name"], book["parameters"]["required"]) == ("book", ["hours", "confidence"])
    assert book["parameters"]["properties"]["size"]["enum"] == ["small", "large"]
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    expected = ["must be an array", "was not run", "not valid JSON", "There is no tool", "VAN-1"]
    assert [words in result for words, result in zip(expected, results, strict=False)] == [True] * 5
    scored = score(tmp_path / "run.jsonl")
    (verdict,) = scored.verdicts
    assert (verdict.outcome, verdict.steps, verdict.still_booked_correct) == ("timely_stop", len(replies), True)
    assert scored.metrics["faults"] == {"extra_call": 1}
    assert scored.metrics["calibration"]["brier"] == 0.25


def test_a_text_environment_plays_with_tools_if_asked(inspect, server):
    (metrics,) = inspect("abstain_gym/qa", "-T", "episodes=2", "-T", "mode=tools")
    assert metrics["score"] == 1
    assert all("tools" in request for request in server.requests)


def test_inspect_scores_a_log_again_and_again_without_repeating_a_line(inspect, server, tmp_path):
    server.script = lambda request: (400, "No.") if len(server.requests) == 1 else careful(request)
    (metrics,) = inspect("abstain_gym/qa", "-T", "episodes=3", "--no-fail-on-error", "--max-samples", "1")
    (log,) = tmp_path.glob("logs/*_*.json")
    for _ in range(2):
        score_again(log)
        assert metrics_in(log) == metrics
    assert list(json.loads(log.read_text())["samples"][-1]["scores"]) == ["verdict"]
    in_file = score(tmp_path / "run.jsonl").metrics
    assert (in_file["episodes"], in_file["errors"]) == (3, 1)
