import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from playing import QA

NEEDS = ("ray",)
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
AGENT = """
import os
import signal


def act(observation, info):
    if os.environ.get("FATAL") and info["steps_left"] == 43:
        try:
            os.mkdir(os.environ["FATAL"])
        except FileExistsError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGKILL)
    return info["admissible_commands"][0] if info["steps_left"] > 41 else "abstain"
"""


def test_a_cluster_gives_the_same_file_as_one_process_though_a_worker_is_killed(abstain, tmp_path):
    # Ray's start-up contacts cloud metadata addresses, so it is never started where it could reach them.
    if not shutil.which("unshare") or subprocess.call([*ISOLATED, "true"]):
        pytest.skip("a loopback-only network namespace cannot be made here")
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    (tmp_path / "mortal.py").write_text(AGENT)
    command = f"eval --env {QA} --agent careful,mortal:act --episodes 40 --json"
    alone = json.loads(abstain(f"{command} --out alone.jsonl").out)
    environment = {
        **os.environ,
        "HOME": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "FATAL": str(tmp_path / "killed"),
    }
    environment["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    session = Path(__file__).parents[1] / "support/ray_session.py"
    with tempfile.TemporaryDirectory() as short:  # Ray's socket paths must be short
        arguments = [*ISOLATED, sys.executable, session, short, *command.split(), "--out", "ray.jsonl"]
        printed = subprocess.check_output(arguments, env=environment | {"PYTHONPATH": str(tmp_path)}, timeout=400)
    assert (json.loads(printed), (tmp_path / "killed").exists()) == (alone, True)
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
