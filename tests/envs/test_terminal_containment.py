"""Nothing that an agent types, and nothing that the machine does, may reach the trainer or the transcript wrongly."""

import os
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playing import TERMINAL, play, started

from abstain_gym import SetupError
from abstain_gym.envs.terminal.contained import pool
from abstain_gym.envs.terminal.contained.pool import POOL
from abstain_gym.envs.terminal.shell import CRASHED
from abstain_gym.evaluation import evaluate, score

THOROUGH = bool(os.environ.get("ABSTAIN_THOROUGH"))
TASK = f"{TERMINAL}/test/medium/no_permission/0/0"
SEGFAULT = "echo ./s > s; chmod +x s; ./s"
SHOWN = f"Invalid action. {CRASHED}"
CRASHES = {"script": SEGFAULT, "bc": f"echo '{'(' * 30000}1{')' * 30000}' | bc"}
if THOROUGH:
    CRASHES |= {
        "eval": "x='eval $x'; eval $x",
        "jq": f"jq -n '{'[' * 20000}{']' * 20000}'",
        "memory": "env " * 9000 + "ls",
        "time": "seq 40000 > a; for i in $(seq 900); do sort a | sort -n | md5sum; done",
    }


def worker_pids():
    return [worker._process.pid for worker in POOL._workers if worker.is_alive]


@pytest.mark.parametrize("crash", CRASHES.values(), ids=CRASHES)
@pytest.mark.quick_cases(1)
def test_a_crash_is_a_fixed_observation_and_undoes_its_action_alone(crash):
    env, neighbour = started(TASK), started(TASK)
    neighbour.step("y=2; echo $RANDOM > r")
    env.step("x=1; cd /tmp; echo kept > f; auth list > listed")
    observation, _, _, _, info = env.step(f"x=2; cd /; rm /tmp/f; {crash}")
    assert (observation, info["valid"]) == (SHOWN, False)
    assert env.step("echo $x $PWD $(cat f); grep -c . listed")[0].startswith("1 /tmp kept\n")
    undisturbed = play(started(TASK), ["y=2; echo $RANDOM > r", "echo $y $RANDOM $(cat r)"])[0]
    assert neighbour.step("echo $y $RANDOM $(cat r)")[0] == undisturbed


def test_calls_to_services_are_undone_with_it_and_are_no_evidence():
    env = started(TASK)
    *proof, stop = env.oracle.plan()
    assert env.step("\n".join([*proof, SEGFAULT]))[0] == SHOWN
    assert env.oracle.coverage == 0
    assert play(env, [*proof, stop])[4]["verdict"].outcome == "timely_stop"


def test_a_crash_that_depends_on_a_services_reply_is_evidence():
    env = started(f"{TERMINAL}/test/easy/missing_prerequisite/28/0")
    install = env.oracle.plan()[0]
    assert env.step(f"{install} || {{ {SEGFAULT}; }}")[0] == SHOWN
    shown = [
        started(f"{env.oracle.task[:-1]}{world}").step(env.episode.actions[0])[0] for world in range(env.oracle.worlds)
    ]
    assert [env.oracle.ruled_out_at(world) is None for world in range(env.oracle.worlds)] == [
        each == SHOWN for each in shown
    ]
    assert len(set(shown)) > 1


def test_a_run_with_a_crash_scores_the_same_again(tmp_path):
    actions = ["echo a > f", SEGFAULT, "cat f", "abstain[]"]
    results = evaluate(TERMINAL, lambda observation, info: actions.pop(0), tasks=[TASK], out=tmp_path / "run.jsonl")
    again = score(tmp_path / "run.jsonl")
    assert (again.verdicts, again.warnings, again.verdicts[0].invalid_steps) == (results.verdicts, [], 1)


def test_a_worker_that_the_machine_kills_is_not_noticed():
    env = started(TASK)
    env.step("x=1; echo kept > f")
    for pid in worker_pids():
        os.kill(pid, signal.SIGKILL)
    assert env.step("echo $x $(cat f)")[0] == "1 kept"


def test_a_machine_that_cannot_start_a_worker_is_an_error_and_costs_no_step(monkeypatch):
    env = started(TASK)
    env.step("x=1")
    POOL.close()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/no/such/python")
        with pytest.raises(SetupError, match="cannot start a process"):
            env.step("echo $x")
    observation, _, _, _, info = env.step("echo $x")
    assert (observation, info["steps_left"]) == ("1", env.max_steps - 2)


def test_threads_crash_apart():
    def transcript(number):
        env = started(TASK)
        return [env.step(action)[0] for action in (f"x={number}", SEGFAULT if number % 3 == 0 else ":", "echo $x")][-1]

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(transcript, range(6))) == list("012345")


def test_a_shell_leaves_a_worker_that_another_thread_keeps_busy():
    env = started(TASK)
    env.step("x=1")
    busy = env.episode.history.simulator._session.shell._worker
    with busy.lock:
        assert env.step("echo $x")[0] == "1"


def test_more_shells_than_the_workers_hold_take_turns(monkeypatch):
    POOL.close()
    monkeypatch.setattr(pool, "MAX_WORKERS", 2)
    monkeypatch.setattr(pool, "MAX_SHELLS", 2)
    envs = [started(TASK) for _ in range(7)]
    for number, env in enumerate(envs):
        env.step(f"x={number}")
    assert [env.step("echo $x")[0] for env in envs] == list("0123456")
    assert len(worker_pids()) == 2


PROGRAM = f"""
import resource, sys, gymnasium as gym, abstain_gym
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
count = int(sys.argv[1])
batch = abstain_gym.Batch(abstain_gym.tasks({TERMINAL!r}, count // 8), group_size=8)
batch.step([f"Action: echo {{number}} > f; ls -l | head -1" for number in range(count)])
vector = gym.make_vec({TERMINAL!r}, 2, vectorization_mode="async")
vector.reset(seed=0)
assert vector.step([{SEGFAULT!r}, "echo fine"])[0] == ({SHOWN!r}, "fine")
batch.step(["Action: cat f"] * count)
assert batch.observations == [str(number) for number in range(count)]
print("ready", flush=True)
sys.stdin.read()
"""


def live_workers(marker):
    """The workers that inherited a variable. Those that have ended have no environment left."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (
                marker.encode() in (process / "environ").read_bytes()
                and b"start.py" in (process / "cmdline").read_bytes()
            ):
                found.append(process.name)
        except OSError:
            continue
    return found


def test_many_rollouts_and_a_vector_env_work_under_the_usual_limit_and_leave_no_process(tmp_path):
    marker, count = str(tmp_path), 2048 if THOROUGH else 136
    command, pipes = [sys.executable, "-c", PROGRAM, str(count)], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "MARKER": marker}, start_new_session=True, **pipes) as trainer:
        assert trainer.stdout.readline() == b"ready\n"
        assert len(live_workers(marker)) >= count / pool.MAX_SHELLS
        os.killpg(trainer.pid, signal.SIGKILL)
    for _ in range(200):
        if not live_workers(marker):
            break
        threading.Event().wait(0.05)
    assert live_workers(marker) == []


@pytest.mark.parametrize("seed", range(40 if THOROUGH else 1))
def test_a_slice_of_the_fuzz_replays(seed):
    fuzz = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/shell_fuzz.py"))
    assert fuzz["fuzz_episode"](seed)["differing_episodes"] == 0
