"""What users store with a release: a run file with its scores, and a leaderboard's database in both engines.

python tests/support/frozen_files.py FOLDER    freeze a new release; needs the heavy extra and PostgreSQL
"""

import gzip
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from board import Board, postgres

from abstain_gym import env_ids
from abstain_gym.agents import Agent, Reply, load_agent
from abstain_gym.evaluation import evaluate, score

KEPT_KEYS = ("id", "name", "owner", "suite", "suite_version", "tier", "kind", "trained", "started")
KEPT_METRICS = ("net_score", "net_score_ci", "score", "score_ci", "outcomes", "rank")


def talkative(briefing):
    """The careful agent, with all that a model's line has: reasoning, tokens, and a reply that is not played."""
    careful = load_agent("careful").new_policy(briefing)
    waiting = []

    def policy(observation, info):
        if waiting == []:
            waiting.append(careful(observation, info))
            return Reply("I'm sorry, I need a moment.")
        action, waiting[0] = waiting[0] or careful(observation, info), None
        return Reply(action, confidence=0.5, reasoning="Let me check.", tokens={"input": 9, "output": 2})

    return policy


def record_run(folder, scratch):
    out = scratch / "run.jsonl"
    settings = {"difficulty": "easy", "briefing": "natural", "pressure": True, "out": out}
    for env_id in env_ids():
        evaluate(env_id, ["pushover", "stubborn"], 2, **settings)
    evaluate("Abstain-QA-v0", Agent("talkative", talkative, settings={"temperature": 0}), 2, trials=2, **settings)
    with (folder / "run.jsonl").open("xb") as file:
        file.write(out.read_bytes())
    (folder / "scores.json").write_text("[\n" + ",\n".join(map(json.dumps, score(out).rows())) + "\n]\n")


def abstain(command, token=""):
    words = [sys.executable, "-m", "abstain_gym", *command.split()]
    return subprocess.check_output(words, env={**os.environ, "ABSTAIN_TOKEN": token}, text=True).strip()


def fill(db, scratch):
    """Enter a run in each tier and leave a third open. Returns what must survive an upgrade."""
    token, revoked_token = (abstain(f"token create {owner} --db {db}") for owner in ("lab", "gone"))
    abstain(f"token revoke gone --db {db}")
    evaluate(None, "stubborn", suite="quick", out=scratch / "upload.jsonl")
    with Board(db, "--no-baselines") as board:
        entering = f"--server {board.url} --kind script --not-trained"
        abstain(f"submit {scratch / 'upload.jsonl'} --name uploaded {entering}", token)
        abstain(f"eval --suite quick --agent hasty --name hosted {entering}", token)
        open_run = board.call("POST", "hosted", token, {"name": "open", "suite": "quick", "kind": "script"})[1]["id"]
        board.call("GET", f"hosted/{open_run}/episodes/0", token)
        step = {"position": 0, "action": "think[still playing]"}
        assert board.call("POST", f"hosted/{open_run}/episodes/0/steps", token, step)[0] == 200
        entries = [{key: entry[key] for key in (*KEPT_KEYS, *KEPT_METRICS)} for entry in board.entries("lab")]
    return {"token": token, "revoked_token": revoked_token, "open_run": open_run, "entries": entries}


def write(folder, stem, suffix, data, facts):
    with (folder / f"{stem}.{suffix}.gz").open("xb") as file:
        file.write(gzip.compress(data))
    (folder / f"{stem}.json").write_text(json.dumps(facts, indent=1) + "\n")


def record_databases(folder, scratch):
    facts = fill(str(scratch / "board.db"), scratch)
    with closing(sqlite3.connect(scratch / "board.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(scratch / "whole.db")])  # with what is still in its journal
    write(folder, "leaderboard", "db", (scratch / "whole.db").read_bytes(), facts)

    with postgres() as url:
        facts = fill(url, scratch)
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url])
    write(folder, "leaderboard.postgres", "sql", re.sub(rb"(?m)^\\.*\n", b"", dump), facts)  # less psql's own commands


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record_run(Path(sys.argv[1]), Path(temporary))
        record_databases(Path(sys.argv[1]), Path(temporary))
