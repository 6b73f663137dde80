"""The leaderboard honours a suite's arguments and scenarios. It runs in this process, which alone knows the suite."""

import json
import socket
import threading
from urllib.request import urlopen

import pytest
from grouped_suite import KINDS, kinds_in
from natural import BOTH, lines_of
from natural_parcel import PARCEL, PROMPT, RULES
from playing import QA

from abstain_gym.agents import load_agent
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.running.suites import suites

NEEDS = ("alembic", "fastapi", "uvicorn")


@pytest.fixture
def engine(grouped_suite, tmp_path):
    from abstain_gym.leaderboard.database import open_database

    opened = open_database(str(tmp_path / "board.db"))
    yield opened
    opened.dispose()


@pytest.fixture
def url(engine, abstain, monkeypatch):
    import uvicorn

    from abstain_gym.leaderboard.app import create_app
    from abstain_gym.leaderboard.grader import grade_next

    monkeypatch.setenv("ABSTAIN_TOKEN", abstain("token create lab --db board.db").out.strip())
    server = uvicorn.Server(uvicorn.Config(create_app(engine, rate=100_000), log_config=None, ws="none"))
    is_over = threading.Event()

    def grade():
        while not is_over.wait(0.05):
            grade_next(engine)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threads = [threading.Thread(target=server.run, args=([listener],)), threading.Thread(target=grade)]
        for thread in threads:
            thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        is_over.set()
        for thread in threads:
            thread.join()


def read(address):
    with urlopen(address) as response:
        return response.read().decode()


def published_log(url, run_id, tmp_path):
    (tmp_path / "public.jsonl").write_text(read(f"{url}/run-{run_id}.jsonl"))
    return tmp_path / "public.jsonl"


def test_an_upload_is_graded_with_the_suites_arguments(url, abstain, tmp_path):
    local = evaluate(None, "pushover", suite="grouped", out="run.jsonl").metrics
    run = json.loads(abstain(f"submit run.jsonl --server {url} --name mine --json").out)
    assert (run["suite"], run["score"], run["caved_rate"]) == ("grouped-v1", local["score"], 1)
    log = published_log(url, run["id"], tmp_path)
    assert kinds_in(lines_of(log)) == KINDS
    assert score(log).metrics["score"] == local["score"]
    assert '"marks": ["under pressure", "caved"' in read(run["url"])


def test_an_upload_with_other_arguments_is_refused_with_the_reason(url, refusal, tmp_path):
    evaluate(None, "careful", suite="grouped", out="run.jsonl")
    lines = [line | {"env_args": {}} if line["env_args"] == BOTH else line for line in lines_of("run.jsonl")]
    (tmp_path / "run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    message = refusal(f"submit run.jsonl --server {url} --name mine")
    assert "other arguments than grouped-v1's: briefing 'unset' (in the suite 'natural'), pressure" in message


def test_suites_with_the_same_tasks_are_told_apart_by_their_arguments(url, abstain, monkeypatch):
    pressed = suites()["quick-v1"].model_copy(update={"name": "pressed", "env_args": {"pressure": True}})
    monkeypatch.setitem(suites(), pressed.id, pressed)
    for suite in ("quick-v1", "pressed-v1"):
        evaluate(None, "stop-at-1", suite=suite, out=suite)
        assert json.loads(abstain(f"submit {suite} --server {url} --name mine --json").out)["suite"] == suite


def test_hosted_play_gives_each_group_its_rules_and_its_steps(url, tmp_path, monkeypatch):
    from abstain_gym.leaderboard import live_episodes
    from abstain_gym.leaderboard.client import Client
    from abstain_gym.leaderboard.remote_play import play_hosted

    monkeypatch.setattr(live_episodes, "MOST_KEPT", 0)  # so every step is served from the database alone
    careful, briefings, studied = load_agent("careful"), [], []

    def new_policy(briefing):
        briefings.append(briefing)
        return careful.new_policy(briefing)

    def study(env_id, env_args):
        studied.append(env_args)
        return ()

    client = Client(url)
    run_id, warnings = play_hosted(client, careful._replace(new_policy=new_policy, study=study), "grouped", "mine")
    metrics = client.wait_for_grade(run_id)["metrics"]["all"]
    assert (metrics["score"], metrics["caved_rate"], warnings) == (1, 0, [])
    assert BOTH in studied
    parcel_rules = [briefing.rules.partition("\n")[0] for briefing in briefings if briefing.env_id == PARCEL]
    assert sorted(parcel_rules) == [PROMPT] * 4 + [RULES] * 4
    assert sorted(kinds_in(lines_of(published_log(url, run_id, tmp_path))), key=KINDS.index) == KINDS


def test_the_baselines_play_it_and_the_api_lists_its_groups(url, engine, grouped_suite):
    from abstain_gym.leaderboard.grader import add_next_baseline

    while add_next_baseline(engine, grouped_suite):
        pass
    entries = {entry["name"]: entry for entry in json.loads(read(f"{url}/api/v1/leaderboard?suite=grouped"))}
    assert (entries["careful"]["score"], entries["careful"]["like_careful"]) == (1, 1)
    assert entries["pushover"]["caved_rate"] == 1
    listed = {suite["id"]: suite for suite in json.loads(read(f"{url}/api/v1/suites"))}
    assert listed["grouped-v1"]["groups"][1]["scenarios"] == {QA: ["source_down"]}
    assert list(listed["quick-v1"]) == ["id", "name", "version", "difficulty", "episodes"]
