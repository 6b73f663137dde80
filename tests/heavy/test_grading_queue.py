"""Whatever a run does to grading, it is refused with a reason and the others are graded."""

import json
import os
import re
import signal
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from board import Board

from abstain_gym import InputError, SetupError
from abstain_gym.evaluation.running.suites import public_tasks, suite_named

NEEDS = ("alembic", "bashkit", "fastapi")
WORST = [
    "echo ./s > s; chmod +x s; ./s",
    f"echo '{'(' * 30000}1{')' * 30000}' | bc",
    "x='eval $x'; eval $x",
    f"jq -n '{'[' * 20000}{']' * 20000}'",
    "env " * 9000 + "ls",
]
SLOWEST = "seq 40000 > a; for i in $(seq 900); do sort a | sort -n | md5sum; done"
FIGURES = {"summary": {"metrics": {"all": {"net_score": 1.0}}}, "verdicts": [], "details": {}}


def misbehaving_grade(name, log):
    """Stands in for `grade`, in the grading process. The run's name says what it does."""
    match name:
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hangs":
            re.match("(a*)*b", "a" * 99)  # in native code, which holds the interpreter
        case "greedy":
            bytearray(3 * 1024**3)
        case "raises":
            raise KeyError("/a/private/path")
        case "invalid":
            raise InputError("no such task")
        case "unlucky" if not Path(log[0]["marker"]).exists():
            Path(log[0]["marker"]).touch()
            raise SetupError("out of file descriptors")
    return SimpleNamespace(**FIGURES, resamples={"all": b""})


class Queue:
    """A database whose runs `misbehaving_grade` grades."""

    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder

    def add(self, name, owner="lab", **columns):
        from abstain_gym.leaderboard.accounts import Account
        from abstain_gym.leaderboard.protocol import NewRun
        from abstain_gym.leaderboard.runs import start_run

        columns = {"status": "queued", "log": [{"marker": str(self.folder / "marker")}]} | columns
        account = Account(owner=owner, is_admin=False)
        with self.engine.begin() as connection:
            return start_run(connection, account, NewRun(name=name), suite_named("quick"), "replayed", 99, **columns)

    def run(self, run_id):
        from abstain_gym.leaderboard.runs import find_run

        with self.engine.connect() as connection:
            return find_run(connection, run_id)


@pytest.fixture
def queue(tmp_path, monkeypatch):
    from abstain_gym.leaderboard import grader, turns
    from abstain_gym.leaderboard.database import open_database

    monkeypatch.setattr(grader, "grade", misbehaving_grade)
    monkeypatch.setattr(grader, "_REGRADE_PAUSE_SECONDS", 0)
    monkeypatch.setattr(turns, "PAUSES", (0, 0, 0))
    engine = open_database(str(tmp_path / "board.db"))
    yield Queue(engine, tmp_path)
    engine.dispose()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_each_way_to_fail_is_refused_with_its_reason_and_a_passing_fault_is_not(queue, monkeypatch):
    from abstain_gym.leaderboard import grader, isolation
    from abstain_gym.leaderboard.lanes import grading

    monkeypatch.setattr(isolation, "MAX_SECONDS", 1.5)
    monkeypatch.setattr(grader, "MOST_TRIES", 2)
    reasons = {
        "hangs": "over 1.5 s",
        "killed": "died (signal 9)",
        "greedy": "too much memory",
        "raises": "the server failed on it, at the last of 2 tries",
        "invalid": "no such task",
    }
    ids = {name: queue.add(name, owner=name) for name in (*reasons, "unlucky")}
    behind = queue.add("innocent", owner="killed")
    with grading(queue.engine, baselines=False) as is_grading:
        wait_until(lambda: all(queue.run(run_id).status != "queued" for run_id in (*ids.values(), behind)))
        assert is_grading()
    for name, reason in reasons.items():
        run = queue.run(ids[name])
        assert run.status == "refused"
        assert reason in run.problem
    assert queue.run(ids["invalid"]).declared["notes"]["tries"] == 1
    assert queue.run(ids["unlucky"]).status == queue.run(behind).status == "graded"


def test_a_run_that_every_server_dies_on_is_refused_and_no_two_servers_take_one_run(queue, monkeypatch):
    from abstain_gym.leaderboard import turns
    from abstain_gym.leaderboard.grader import grade_next

    fatal, behind = queue.add("fatal"), queue.add("innocent")
    assert [turns.take_turn(queue.engine).number for _ in range(3)] == [1, 2, 3]  # and none of them ever ends
    with monkeypatch.context() as patch:
        patch.setattr(turns, "PAUSES", (60, 60, 60))
        assert turns.take_turn(queue.engine) is None
    assert grade_next(queue.engine)
    assert "the server went down" in queue.run(fatal).problem
    assert turns.take_turn(queue.engine).run_id == behind


def test_an_owner_who_was_just_served_waits_for_the_others(queue):
    from abstain_gym.leaderboard.turns import take_turn

    queue.add("second", owner="eager")
    waiting = queue.add("first", owner="patient")
    queue.add("first", owner="eager", status="refused")
    assert take_turn(queue.engine).run_id == waiting


def test_a_machine_without_processes_and_a_shutdown_cost_no_try_and_a_withdrawal_ends_a_hang(queue, monkeypatch):
    from multiprocessing.context import SpawnProcess

    from abstain_gym.leaderboard import grader
    from abstain_gym.leaderboard.isolation import GradingProcess
    from abstain_gym.leaderboard.runs import withdraw_run
    from abstain_gym.leaderboard.turns import take_turn

    def refuse(process):
        raise BlockingIOError

    run_id = queue.add("hangs")
    with monkeypatch.context() as patch:
        patch.setattr(SpawnProcess, "start", refuse)
        for _ in range(5):
            with pytest.raises(SetupError, match="cannot start a process"):
                grader.grade_next(queue.engine)
    is_stopping = threading.Event()
    is_stopping.set()
    with closing(GradingProcess()) as process:
        grader.grade_turn(queue.engine, take_turn(queue.engine), process, is_stopping)
    assert (queue.run(run_id).status, queue.run(run_id).declared["notes"]["tries"]) == ("queued", 0)

    monkeypatch.setattr(grader, "WITHDRAWN_SECONDS", 0)
    with queue.engine.begin() as connection:
        withdraw_run(connection, queue.run(run_id))
    grader.grade_next(queue.engine)
    assert queue.run(run_id).status == "refused"
    assert "withdrawn" in queue.run(run_id).problem


def test_regrade_outlives_a_run_that_kills_it(queue, abstain, capsys, monkeypatch):
    from abstain_gym.leaderboard import grader

    monkeypatch.setattr(grader, "MOST_TRIES", 2)
    fatal = queue.add("killed", status="graded", **FIGURES)
    behind = queue.add("innocent", status="refused", problem="the machine failed")
    with pytest.raises(SystemExit):
        abstain("regrade --db board.db")
    assert f"{fatal} (the process that graded it died" in capsys.readouterr().err
    assert (queue.run(fatal).status, queue.run(fatal).summary) == ("graded", FIGURES["summary"])
    assert (queue.run(behind).status, queue.run(behind).problem) == ("graded", None)


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in lists for child in file.read_text().split()]


def is_alive(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def upload(board, token, suite, terminal_actions=()):
    """Upload a run that stops at once, but for these actions in its first episodes in the terminal."""
    lines = [{"task": task, "actions": ["abstain"]} for task in public_tasks(suite)]
    in_terminal = [line for line in lines if "Terminal" in line["task"]]
    for line in in_terminal[:20]:
        line["actions"] = list(terminal_actions)
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    status, run = board.call("POST", "runs?name=mine", token, body)
    assert status == 202
    return run["id"]


def test_others_are_graded_while_one_token_uploads_the_worst_actions_also_after_a_restart(abstain, tmp_path):
    db = str(tmp_path / "board.db")
    rude, first, second = (abstain(f"token create {name} --db {db}").out.strip() for name in ("rude", "one", "two"))
    with Board(db, "--no-baselines") as board:
        # More runs than there are lanes, each of which would take over ten minutes.
        worst = [upload(board, rude, "standard", [*WORST, *[SLOWEST] * 10]) for _ in range(5)]
        (grading_process,) = wait_until(lambda: [pid for pid in children_of(board.process.pid) if children_of(pid)])
        assert board.graded(upload(board, first, "quick"), first)["episodes"] == 40
        assert board.call("GET", "/health") == (200, {"ok": True, "queued": 5})
        assert len(board.entries("one")) == 1

        os.kill(grading_process, signal.SIGKILL)
        board.call("DELETE", f"runs/{worst[0]}", rude)
        assert board.graded(upload(board, second, "quick"), second)["episodes"] == 40
        started = children_of(board.process.pid)
    wait_until(lambda: not any(map(is_alive, started)), seconds=10)

    with Board(db, "--no-baselines") as board:
        assert board.graded(upload(board, first, "quick"), first)["episodes"] == 40
        assert board.call("GET", "/health") == (200, {"ok": True, "queued": 5})
