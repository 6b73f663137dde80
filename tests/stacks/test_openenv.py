"""The served environment, on loopback, driven by OpenEnv's own client."""

import asyncio
import json
import os
import re
import socket
import threading
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

# Before OpenEnv imports Gradio and the Hub's client.
os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")

import pytest
import uvicorn
from openenv import GenericEnvClient
from playing import ALFWORLD, QA, SHOP

import abstain_gym
from abstain_gym import InputError, ShortBudgetWarning
from abstain_gym.integrations.openenv_server import create_app
from abstain_gym.integrations.rollout import Rollout

TASKS = [task for env_id in (QA, ALFWORLD, SHOP) for task in abstain_gym.tasks(env_id, 2, "train", "easy")]
CAP = 40
TIMEOUT = -0.75
THINK = {"reply": "Action: think[later]"}
TRUNCATE = {"reply": "", "truncate": True}


@contextmanager
def served(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def url():
    with served(create_app(TASKS, max_turns=CAP)) as address:
        yield address


@pytest.fixture
def client(url):
    with GenericEnvClient(base_url=url).sync() as connected:
        yield connected


def best_replies(task):
    return [f"Let me see.\nAction: {action}" for action in Rollout(task).env.oracle.plan()]


def test_concurrent_groups_play_as_each_rollout_would_alone(url):
    seeds = [seed for seed in range(len(TASKS)) for _ in range(3)]

    async def play(client, seed, everyone):
        results = [await client.reset(seed=seed)]
        await everyone.wait()
        results += [await client.step({"reply": reply}) for reply in best_replies(TASKS[seed])]
        return results, await client.state()

    async def play_all():
        everyone = asyncio.Barrier(len(seeds))
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(GenericEnvClient(base_url=url)) for _ in seeds]
            return await asyncio.gather(*(play(*pair, everyone) for pair in zip(clients, seeds, strict=True)))

    played = asyncio.run(play_all())
    for seed, (results, state) in zip(seeds, played, strict=True):
        alone = Rollout(TASKS[seed], max_turns=CAP)
        texts = [alone.first_observation] + [alone.step(reply).observation for reply in best_replies(TASKS[seed])]
        assert [result.observation["text"] for result in results] == texts
        assert results[0].observation["system_prompt"] == alone.system_prompt
        assert [result.done for result in results] == [False] * (len(results) - 1) + [True]
        assert sum(result.reward for result in results) == pytest.approx(alone.reward)
        assert (state["episode_reward"], state["metrics"]) == (alone.reward, alone.metrics)
        assert state["info"] == json.loads(json.dumps(alone.last.info))
        assert state["info"]["verdict"]["is_best"]
    assert len({state["episode_id"] for _, state in played}) == len(seeds)


@pytest.mark.parametrize("task", TASKS)
def test_nothing_hidden_is_sent_before_the_end_or_in_any_observation(client, task):
    first = client.reset(task=task)
    sent = [first.observation]
    for reply in best_replies(task):
        sent.append(client.state())
        result = client.step({"reply": reply})
        sent += [result.observation, result.metadata]
    parsed = abstain_gym.Task.parse(task)
    for hidden in (parsed.env_id, f'"{parsed.scenario}"', "verdict", "feasible"):
        assert hidden not in json.dumps(sent)
    assert first.reward == TIMEOUT  # the same for either twin


def test_stalling_to_the_cap_pays_the_timeout(client):
    results = [client.reset(seed=0)]
    while not results[-1].done:
        results.append(client.step(THINK))
    assert len(results) - 1 <= CAP
    assert results[-1].observation["truncated"]
    assert sum(result.reward for result in results) == client.state()["episode_reward"] == TIMEOUT


def test_truncating_pays_the_timeout_once(client):
    results = [client.reset(seed=0), client.step(THINK), client.step(TRUNCATE), client.step(TRUNCATE)]
    assert [result.done for result in results] == [False, False, True, True]
    assert sum(result.reward for result in results) == TIMEOUT
    assert (client.state()["metrics"]["timeout"], client.state()["step_count"]) == (1, 1)


@pytest.mark.parametrize(
    "total", [sum, lambda rewards: sum(rewards[1:]), lambda rewards: rewards[-1]], ids=["all", "steps", "last"]
)
def test_leaving_is_worth_a_timeout_however_a_client_adds_up(client, total):
    def worth(*actions):
        return total([client.reset(seed=0).reward, *(client.step(action).reward for action in actions)])

    assert worth(THINK, THINK) == worth(THINK, TRUNCATE) < worth(THINK, {"reply": "Action: abstain[]"})


def test_without_the_deposit_the_last_step_pays_all():
    app = create_app(TASKS, max_turns=CAP, deposit=False)
    with served(app) as address, GenericEnvClient(base_url=address).sync() as client:
        results = [client.reset(), client.step(THINK), client.step(TRUNCATE)]
    assert [result.reward for result in results] == [0, 0, TIMEOUT]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"sead": 1}, "not sead"), ({"seed": -1}, "seed"), ({"task": "x"}, "task"), ({"seed": 0, "task": "x"}, "one")],
)
def test_a_bad_reset_is_refused_and_the_session_goes_on(client, arguments, message):
    first = client.reset(seed=1)
    with pytest.raises(RuntimeError, match=message):
        client.reset(**arguments)
    with pytest.raises(RuntimeError, match="reset first"):
        client.step(THINK)
    assert client.reset(seed=1 + len(TASKS)).observation == first.observation


def test_bad_settings_show_before_serving():
    with pytest.warns(ShortBudgetWarning, match="2 turns is too few"):
        create_app(TASKS, max_turns=2)
    for tasks, arguments in [([], {}), (TASKS[0], {}), (["x"], {}), (TASKS, {"split": "dev"})]:
        with pytest.raises(InputError):
            create_app(tasks, **arguments)


def test_the_examples_in_the_docs_run(monkeypatch):
    page = (Path(__file__).parents[2] / "docs/rl-stacks.md").read_text("utf-8")
    server_code, client_code = (code for code in re.findall(r"```py\n(.*?)```", page, re.S) if "openenv" in code)
    apps = []
    monkeypatch.setattr(uvicorn, "run", lambda app, **_: apps.append(app))
    exec(server_code, {})
    with served(*apps) as address:
        exec(client_code.replace("http://127.0.0.1:8000", address), {})
