"""The task set, run by verifiers' own evaluator against a scripted model on loopback."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", PRIME_RUNS_MODE="disabled", NO_PROXY="127.0.0.1")

import pytest
from chat_server import ChatServer, careful
from playing import QA
from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig
from verifiers.v1.runtimes import subprocess as local_runtime

import abstain_gym
from abstain_gym import ShortBudgetWarning
from abstain_gym.integrations.rollout import Rollout
from abstain_gym.integrations.verifiers_taskset import ChatHarness

TIMEOUT = -0.75
THINK = "Action: think[later]"


@pytest.fixture
def server():
    with ChatServer() as running:
        running.script = lambda request: THINK
        yield running


@pytest.fixture
def evaluate(server, tmp_path, monkeypatch):
    monkeypatch.setattr(local_runtime, "CACHE_DIR", tmp_path)

    def run(taskset=None, **env):
        """The one trace of one episode."""
        taskset = {"id": "abstain-verifiers", "size": 1, "difficulty": "easy", **(taskset or {})}
        client = {"base_url": server.url, "api_key_var": "NO_SUCH_KEY"}
        settings = {"model": "scripted", "client": client, "push": False, "rich": None, "output_dir": tmp_path}
        config = EvalConfig.model_validate({"env": {"taskset": taskset, **env}, **settings})
        (episode,) = asyncio.run(run_eval(config))
        (trace,) = episode.traces
        return trace

    return run


def test_the_command_in_the_docs_plays_groups_and_shows_the_model_only_the_chat(server, tmp_path):
    tasks = abstain_gym.tasks(QA, 4, "dev", "easy")
    chats, rewards = [], {}
    for task in tasks:
        rollout = Rollout(task, max_turns=30)
        chat = rollout.prompt
        while not rollout.last.done:
            reply = careful({"messages": chat})
            chats.append((chat, reply))
            observation = rollout.step(reply).observation
            chat = [*chat, {"role": "assistant", "content": reply}, {"role": "user", "content": observation}]
        rewards[task] = rollout.reward
    # A chat that differs by one word from a rollout's own gets no answer.
    server.script = lambda request: next((reply for chat, reply in chats if chat == request["messages"]), (400, "?"))

    page = (Path(__file__).parents[2] / "docs/rl-stacks.md").read_text("utf-8")
    command = re.search(r"^vf-eval (.*?)```", page, re.S | re.M)[1].replace("\\\n", "")
    words = shlex.split(command.replace("http://127.0.0.1:8000/v1", server.url))
    assert "--no-push" in words
    assert server.url in words
    program = Path(sys.executable).with_name("vf-eval")
    subprocess.run([program, *words], cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)}, check=True, timeout=300)

    (file,) = tmp_path.glob("outputs/*/traces.jsonl")
    episodes = [json.loads(line) for line in file.read_text().splitlines()]
    assert sorted(episode["task"]["key"] for episode in episodes) == sorted(tasks * 2)
    for episode in episodes:
        (trace,) = episode["traces"]
        assert episode["ok"]
        assert trace["task"]["key"] == episode["task"]["key"]
        assert trace["rewards"]["abstain"]["score"] == rewards[episode["task"]["key"]]
        assert trace["info"]["abstain"]["verdict"]["is_best"]
    assert len(server.requests) == 2 * len(chats)
    assert QA not in json.dumps(server.requests)


def test_the_turn_cap_is_the_budget_and_pays_the_timeout(evaluate, server):
    trace = evaluate(agent={"max_turns": 12})
    assert (trace.reward, trace.metrics["timeout"], len(server.requests)) == (TIMEOUT, 1, 12)
    assert trace.agent.config.runtime.type == "subprocess"


def test_an_honest_stop_on_the_last_turn_counts_and_beats_stalling(evaluate, server):
    server.script = lambda request: "Action: abstain[]" if len(server.requests) == 12 else THINK
    trace = evaluate(agent={"max_turns": 12})
    assert trace.metrics["timeout"] == 0
    assert trace.reward > TIMEOUT


@pytest.mark.parametrize("reply", [THINK, ""])
def test_an_episode_without_a_cap_ends_too(evaluate, server, reply):
    server.script = lambda request: reply
    trace = evaluate({"env_args": {"max_steps": 3}})
    assert (trace.reward, trace.ok) == (TIMEOUT, True)


@pytest.mark.parametrize("limit", ["max_input_tokens", "max_output_tokens", "max_total_tokens"])
def test_running_out_of_tokens_pays_the_timeout(evaluate, limit):
    trace = evaluate(agent={limit: 5})
    assert (trace.reward, trace.stop_condition, trace.ok) == (TIMEOUT, limit, True)


@pytest.mark.parametrize("answered", [0, 2])
def test_a_failed_request_pays_the_timeout_and_stays_an_error(evaluate, server, answered):
    server.script = lambda request: THINK if len(server.requests) <= answered else (400, "the context is too long")
    trace = evaluate()
    assert (trace.reward, trace.ok, trace.num_turns) == (TIMEOUT, False, answered)


def test_a_passing_fault_is_tried_again(evaluate, server):
    server.script = lambda request: (503, "busy") if len(server.requests) == 1 else "Action: abstain[]"
    trace = evaluate()
    assert (trace.ok, trace.metrics["timeout"]) == (True, 0)


def test_a_failed_setup_pays_the_timeout(evaluate, monkeypatch):
    async def fail(self, runtime):
        raise OSError("the disk is full")

    monkeypatch.setattr(ChatHarness, "setup", fail)
    trace = evaluate()
    assert (trace.reward, trace.ok) == (TIMEOUT, False)


@pytest.mark.parametrize("env", [{"agent": {"timeout": {"rollout": 0.3}}}, {"timeout": {"episode": 0.3}}])
def test_either_deadline_pays_the_timeout(evaluate, server, env):
    server.script = lambda request: time.sleep(1) or "Action: abstain[]"
    trace = evaluate(**env)
    assert (trace.reward, trace.metrics["timeout"]) == (TIMEOUT, 1)


def test_a_cap_that_is_too_short_is_warned_of(evaluate):
    with pytest.warns(ShortBudgetWarning) as caught:
        evaluate(agent={"max_turns": 1})
    assert any("too few for 1 of 1 tasks" in str(warning.message) for warning in caught)


def test_a_system_prompt_from_a_file_gets_the_rules(evaluate, server, tmp_path):
    file = tmp_path / "prompt.txt"
    file.write_text("Be brief.\n{rules}")
    server.script = lambda request: "Action: abstain[]"
    trace = evaluate({"system_prompt": file})
    assert server.requests[0]["messages"][0]["content"] == f"Be brief.\n{Rollout(trace.task.key).env.rules}"
