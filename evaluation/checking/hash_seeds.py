"""Checks that an environment's text does not depend on Python's hash seed, which only a new process can show."""

import hashlib
import json
import os
import subprocess
import sys
from typing import Any

from abstain_gym.errors import ContractError
from abstain_gym.evaluation.running.workers import packed_entry
from abstain_gym.registry import entry_of, env_class, tasks

_HASH_SEEDS = ("1", "2")
_TASKS_PER_SCENARIO = 4  # both twins of two seeds

# Prints an environment's digest in a new process, which may have to register that environment first.
_PROGRAM = """
import importlib, json, sys

job = json.loads(sys.argv[1])
sys.path = job["path"]

from abstain_gym.evaluation.checking.hash_seeds import digest
from abstain_gym.evaluation.running.workers import register_missing

if job["module"]:
    importlib.import_module(job["module"])
register_missing({job["env_id"]: sys.stdin.buffer.read()})

print(digest(job["env_id"], job["env_args"]))
"""


def digest(env_id: str, env_args: dict[str, Any]) -> str:
    """A hash of the rules, and of everything that both twins of each scenario return along their plans."""
    env = env_class(env_id)(**env_args)
    results: list[object] = [env.rules]
    task_count = _TASKS_PER_SCENARIO * len(env.domain.scenarios)
    for task in tasks(env_id, task_count, content=env_args.get("content")):
        results.append(env.reset(seed=0, options={"task": task}))
        for action in env.oracle.plan():
            results.append(env.step(action))
    return hashlib.sha256(repr(results).encode()).hexdigest()


def check_hash_seeds(env_id: str, env_args: dict[str, Any]) -> None:
    """Raise `ContractError` if the environment's digest differs between two processes with different hash seeds."""
    entry = entry_of(env_id)
    module = entry.env.partition(":")[0] if isinstance(entry.env, str) else None
    if module == "__main__":
        raise ContractError("define the environment in a module that another process can import")
    # These two may not be JSON, and neither changes the text of a given task.
    sent_args = {name: value for name, value in env_args.items() if name not in ("reward", "scenarios")}
    job = {"path": sys.path, "env_id": env_id, "module": module, "env_args": sent_args}
    command = [sys.executable, "-c", _PROGRAM, json.dumps(job, default=os.fspath)]
    packed = packed_entry(env_id)
    digests = set()
    for seed in _HASH_SEEDS:
        run = subprocess.run(command, input=packed, capture_output=True, env={**os.environ, "PYTHONHASHSEED": seed})
        if run.returncode:
            raise ContractError(f"another process cannot play {env_id}:\n{run.stderr.decode(errors='replace')}")
        digests.add(run.stdout)
    if len(digests) > 1:
        raise ContractError(
            "episodes depend on PYTHONHASHSEED; look for a set that is iterated over, or a call to hash"
        )
