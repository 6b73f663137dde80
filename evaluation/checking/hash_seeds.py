"""Checks that an environment's text does not depend on Python's hash seed, which only a new process can show."""

import hashlib
import json
import os
import subprocess
import sys
from typing import Any

from abstain_gym.errors import ContractError
from abstain_gym.registry import entry_of, env_class, tasks

_PROGRAM = """
import json, sys
sys.path, env_id, (env, careful), env_args = json.loads(sys.argv[1])
import abstain_gym, importlib
importlib.import_module(env.partition(":")[0])
if env_id not in abstain_gym.env_ids():
    abstain_gym.register(env_id, env, careful=careful)
print(importlib.import_module("abstain_gym.evaluation.checking.hash_seeds").digest(env_id, env_args))
"""


def digest(env_id: str, env_args: dict[str, Any]) -> str:
    """Of the rules, and of everything that both twins of each scenario return along their plans."""
    env = env_class(env_id)(**env_args)
    results: list[object] = [env.rules]
    for task in tasks(env_id, 4 * len(env.domain.scenarios), content=env_args.get("content")):
        results.append(env.reset(seed=0, options={"task": task}))
        results += map(env.step, env.oracle.plan())
    return hashlib.sha256(repr(results).encode()).hexdigest()


def check_hash_seeds(env_id: str, env_args: dict[str, Any]) -> None:
    entry = entry_of(env_id)
    if entry.env.startswith("__main__"):
        raise ContractError("define the environment in a module that another process can import")
    settings = {name: value for name, value in env_args.items() if name not in ("reward", "scenarios")}
    command = [sys.executable, "-c", _PROGRAM, json.dumps([sys.path, env_id, entry, settings], default=os.fspath)]
    if len({subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12"}) > 1:
        raise ContractError(
            "episodes depend on PYTHONHASHSEED; look for a set that is iterated over, or a call to hash"
        )
