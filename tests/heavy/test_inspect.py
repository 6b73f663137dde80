import json
import os
import subprocess
import sys

import pytest
from chat_server import careful
from natural import BOTH, REGISTER, playing_as
from playing import ENV_IDS

from abstain_gym.evaluation import score

NEEDS = ("inspect_ai",)
NAMES = [f"abstain_gym/{env_id.split('-')[1].lower()}" for env_id in ENV_IDS]


def metrics_in(log_file):
    (scored,) = json.loads(log_file.read_text())["results"]["scores"]
    return {name: metric["value"] for name, metric in scored["metrics"].items()}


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
