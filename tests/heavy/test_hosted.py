"""Hosted runs: going on with one, what the server keeps of its episodes, and one token beside the others."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from types import SimpleNamespace

import pytest
from board import Board, postgres

from abstain_gym import InputError, SetupError
from abstain_gym.agents import Agent, load_agent
from abstain_gym.envs.terminal.shell import CRASHED, Shell
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.remote_play import play_hosted

NEEDS = ("alembic", "fastapi", "psutil", "psycopg")
TERMINAL = "Abstain-Terminal-v0"
SEGFAULT = "echo ./s > s; chmod +x s; ./s"
EATS_MEMORY = "env " * 9000 + "ls"
TOO_SLOW = "seq 40000 > a; for i in $(seq 900); do sort a | sort -n | md5sum; done"


def opened(db):
    from abstain_gym.leaderboard.database import open_database

    return open_database(db)


class LocalBoard(Board):
    """The web server alone, in a thread, so that a test sees inside it and decides when a run is graded."""

    def __init__(self, db):
        import uvicorn

        from abstain_gym.leaderboard.app import create_app

        self.engine = opened(db)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.server = uvicorn.Server(uvicorn.Config(create_app(self.engine, rate=1e6), log_level="critical"))
        self.thread = threading.Thread(target=self.server.run, args=([self.listener],))
        self.thread.start()

    def __exit__(self, *error):
        self.server.should_exit = True
        self.thread.join()
        self.listener.close()
        self.engine.dispose()

    def grade(self):
        from abstain_gym.leaderboard.grader import grade_next

        assert grade_next(self.engine)


@pytest.fixture
def board(tmp_path):
    with LocalBoard(str(tmp_path / "board.db")) as running:
        yield running


def new_user(engine):
    from abstain_gym.leaderboard.accounts import create_token

    name = f"lab-{uuid.uuid4().hex[:6]}"
    return SimpleNamespace(name=name, token=create_token(engine, name))


@pytest.fixture
def user(board, monkeypatch):
    """An owner, whose token the client uses."""
    owner = new_user(board.engine)
    monkeypatch.setenv("ABSTAIN_TOKEN", owner.token)
    return owner


def rows(engine, query):
    with engine.connect() as connection:
        return connection.exec_driver_sql(query).all()


def terminal_episodes(board, engine, user, count=None):
    """Start a run of the standard suite, and return the paths of its episodes in the terminal, or of so many."""
    from abstain_gym.leaderboard.database import episodes

    run_id = board.call("POST", "hosted", user.token, {"name": "mine", "suite": "standard"})[1]["id"]
    tasks = rows(engine, f"SELECT number, task FROM episodes WHERE run = '{run_id}'")
    numbers = [number for number, task in tasks if task.startswith(TERMINAL)]
    if count:  # further episodes cost no quota, and no time to draw
        task = dict(tasks)[numbers[0]]
        numbers = range(len(tasks), len(tasks) + count)
        with engine.begin() as connection:
            connection.execute(episodes.insert(), [{"run": run_id, "number": each, "task": task} for each in numbers])
    return [f"hosted/{run_id}/episodes/{number}" for number in numbers]


def step(board, user, episode, position, action):
    return board.call("POST", f"{episode}/steps", user.token, {"position": position, "action": action})


@pytest.mark.parametrize("mode", ["text", "tools"])
def test_a_model_that_samples_goes_on_from_the_stored_steps_with_no_request_for_them(board, user, server, mode):
    from abstain_gym.evaluation import model_agent

    def sampled():
        question = uuid.uuid4().hex
        if mode == "text":
            return f"Action: ask[{question}]"
        function = {"name": "ask_action", "arguments": json.dumps({"question": question})}
        return {"content": None, "tool_calls": [{"id": "c1", "type": "function", "function": function}]}

    def is_first(request):
        return len(request["messages"]) == 2

    agent = model_agent("m", base_url=server.url, retries=0, mode=mode, confidence=True)
    server.script = lambda request: sampled() if is_first(request) else (503, "down")
    with pytest.raises(InputError, match="still open"):
        play_hosted(Client(board.url), agent, "quick", "mine", concurrency=1)
    before = [request["messages"] for request in server.requests if not is_first(request)]

    server.requests.clear()
    server.script = lambda request: "Action: abstain[]"
    _, warnings = play_hosted(Client(board.url), agent, "quick", "mine", concurrency=1)
    after = [request["messages"] for request in server.requests]
    assert (warnings, len(after)) == ([], 40)
    assert json.dumps(after) == json.dumps(before).replace('"c1"', '"call00002"')
    assert rows(board.engine, "SELECT count(*) FROM episodes WHERE ended") == [(40,)]


def test_the_careful_agent_goes_on_midway_and_loses_nothing(board, user):
    careful = load_agent("careful")

    def failing(briefing):
        answers = iter([careful.new_policy(briefing)] * 2)
        return lambda observation, info: next(answers)(observation, info)

    with pytest.raises(InputError, match="still open"):
        play_hosted(Client(board.url), careful._replace(new_policy=failing), "quick", "mine")
    run_id, warnings = play_hosted(Client(board.url), careful, "quick", "mine")
    board.grade()
    assert (board.graded(run_id, user.token)["score"], warnings) == (1, [])


def test_a_plain_policy_sees_the_stored_steps_again_and_one_that_was_given_up_gets_no_second_try(board, user):
    seen = []

    def run(*script):
        def new_policy(briefing):
            seen.append(observations := [])
            answers = iter(["", "", ""] if len(seen) == 1 else script)
            return lambda observation, info: observations.append(observation) or next(answers)

        return play_hosted(Client(board.url), Agent("own", new_policy, replies=True), "quick", "mine")

    with pytest.raises(InputError, match="39 episode"):
        run("think[one]")
    run_id = rows(board.engine, "SELECT id FROM runs")[0][0]
    assert step(board, user, f"hosted/{run_id}/episodes/0", 0, "ask[]") == (409, {"detail": "the episode is over"})
    _, (warning,) = run("think[another]", "abstain[]")
    assert seen[40:] == seen[1:40]
    assert warning.startswith("39 episode(s) went on from stored actions")
    assert rows(board.engine, "SELECT DISTINCT action FROM steps WHERE position = 0") == [('"think[one]"',)]


def test_ctrl_c_says_how_to_go_on_and_no_other_agent_may(board, user, tmp_path, refusal):
    (tmp_path / "slow.py").write_text(
        "import time\ndef act(observation, info):\n    print('acting')\n    time.sleep(0.2)\n    return 'ask[]'\n"
    )
    command = f"eval --server {board.url} --suite quick --name mine --json --agent"
    arguments = [sys.executable, "-u", "-m", "abstain_gym", *command.split(), "slow:act"]
    with subprocess.Popen(
        arguments,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        assert process.stderr.readline() == "acting\n"
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130
    run_id, deadline = re.search(r"the run (\w+), repeat this command before (\S+ \S+)", said).groups()
    assert datetime.fromisoformat(deadline).timestamp() == pytest.approx(time.time() + 24 * 3600, abs=120)
    assert f"{run_id} under this name is open, and declares another agent" in refusal(f"{command} careful")


def test_after_ctrl_c_at_the_wait_for_a_grade_the_same_command_shows_it(board, user, abstain, monkeypatch, capsys):
    from abstain_gym.cli import main

    def interrupt(*arguments):
        raise KeyboardInterrupt

    command = f"eval --server {board.url} --suite quick --name mine --agent stop-at-1 --json"
    for _ in range(2):
        with monkeypatch.context() as patch:
            patch.setattr(Client, "wait_for_grade", interrupt)
            with pytest.raises(SystemExit):
                main(command.split())
        assert "Repeat this command to see its grade" in capsys.readouterr().err
    board.grade()
    shown = json.loads(abstain(command).out)
    assert rows(board.engine, "SELECT id FROM runs") == [(shown["id"],)]
    assert play_hosted(Client(board.url), load_agent("stop-at-1"), "quick", "mine")[0] != shown["id"]


def test_an_abandoned_run_never_replaces_a_finished_one_and_one_that_is_closed_does(board, user):
    from abstain_gym.leaderboard.database import runs
    from abstain_gym.leaderboard.hosted import LONGEST_IDLE

    def start():
        return board.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"]

    def ranked_after_abandoning():
        with board.engine.begin() as connection:
            connection.execute(runs.update().where(runs.c.status == "open").values(touched=time.time() - LONGEST_IDLE))
        board.grade()
        return [entry["id"] for entry in board.entries(user.name)]

    first = start()
    assert ranked_after_abandoning() == [first]
    finished = start()
    board.call("POST", f"hosted/{finished}/close", user.token)
    assert ranked_after_abandoning() == [finished]
    assert start() != finished
    assert ranked_after_abandoning() == [finished]


def test_no_command_runs_twice_for_an_opening_or_a_retry_and_a_fault_of_the_shell_is_no_step(board, user, monkeypatch):
    episode = terminal_episodes(board, board.engine, user)[0]
    commands, faults = [], []
    run = Shell.run

    def counted(shell, action):
        if faults:
            raise faults.pop()
        commands.append(action)
        return run(shell, action)

    monkeypatch.setattr(Shell, "run", counted)
    _, opening = board.call("GET", episode, user.token)
    _, first = step(board, user, episode, 0, "x=kept")
    history = [{"action": "x=kept", "confidence": None, **first}]
    assert board.call("GET", episode, user.token)[1] == opening
    assert board.call("GET", f"{episode}?history=true", user.token)[1] == opening | {"history": history}
    assert step(board, user, episode, 0, "x=kept")[1] == first
    assert step(board, user, episode, 1, "echo $x")[1]["observation"] == "kept"
    assert commands == ["x=kept", "echo $x"]

    faults.append(SetupError("no more processes"))
    assert step(board, user, episode, 2, "echo $x again")[0] == 503
    assert rows(board.engine, "SELECT count(*) FROM steps") == [(2,)]
    _, retried = step(board, user, episode, 2, "echo $x again")
    assert (retried["observation"], retried["info"]["steps_left"]) == ("kept again", first["info"]["steps_left"] - 2)


def test_an_episode_in_memory_is_still_refused_to_a_stranger_a_revoked_token_and_a_withdrawn_run(board, user):
    from abstain_gym.leaderboard.accounts import revoke_tokens

    other = new_user(board.engine)
    run_ids = [
        board.call("POST", "hosted", each.token, {"name": "a", "suite": "quick"})[1]["id"] for each in (user, other)
    ]
    mine, theirs = (f"hosted/{run_id}/episodes/0" for run_id in run_ids)
    assert [step(board, user, mine, 0, "x")[0], step(board, other, theirs, 0, "x")[0]] == [200, 200]
    assert step(board, other, mine, 1, "x")[0] == 403
    revoke_tokens(board.engine, user.name)
    board.call("DELETE", f"runs/{run_ids[1]}", other.token)
    assert [step(board, user, mine, 1, "x")[0], step(board, other, theirs, 1, "x")[0]] == [401, 409]
    assert rows(board.engine, "SELECT count(*) FROM steps") == [(2,)]


def test_health_answers_head(board):
    connection = http.client.HTTPConnection(*board.listener.getsockname())
    connection.request("HEAD", "/health")
    assert connection.getresponse().status == 200
    connection.close()


def test_thousands_of_half_played_terminal_episodes_need_few_descriptors(tmp_path):
    import psutil

    db = str(tmp_path / "board.db")
    engine = opened(db)
    user = new_user(engine)
    with Board(db, "--no-baselines", "--rate", "100000") as board, ThreadPoolExecutor(4) as pool:
        episodes = terminal_episodes(board, engine, user, 2000)
        assert set(pool.map(lambda episode: step(board, user, episode, 0, "x=kept")[0], episodes)) == {200}
        assert psutil.Process(board.process.pid).num_fds() < 128
        assert step(board, user, episodes[0], 1, "echo $x")[1]["observation"] == "kept"
    engine.dispose()


def test_a_server_goes_on_serving_others_while_one_token_crashes_and_stalls_its_shells():
    with postgres() as db, Board(db, "--no-baselines", "--rate", "100000") as board, ThreadPoolExecutor(60) as pool:
        engine = opened(db)
        rude, polite = new_user(engine), new_user(engine)
        worst = [TOO_SLOW, EATS_MEMORY, *[SEGFAULT] * 3, *["echo waiting"] * 50]  # more than FastAPI has threads
        theirs = terminal_episodes(board, engine, rude, len(worst))
        mine = terminal_episodes(board, engine, polite, 300)
        engine.dispose()
        assert step(board, polite, mine[0], 0, "x=kept")[0] == 200

        sent = [pool.submit(step, board, rude, each, 0, action) for each, action in zip(theirs, worst, strict=True)]
        waits = []
        for episode in mine[1:]:
            start = time.monotonic()
            assert step(board, polite, episode, 0, "echo served")[1]["observation"] == "served"
            waits.append(time.monotonic() - start)
            if all(future.done() for future in sent):
                break
            time.sleep(0.1)

        shown = [future.result()[1]["observation"] for future in sent]
        assert shown == [f"Invalid action. {CRASHED}"] * 5 + ["waiting"] * 50
        assert len(waits) > 10
        assert max(waits) < 2.5  # half of what one slow action takes
        assert step(board, polite, mine[0], 1, "echo $x")[1]["observation"] == "kept"
        assert board.call("GET", "/health")[0] == 200
