"""A real leaderboard for tests: its own process, on SQLite or on a PostgreSQL that is started here."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest


@contextmanager
def postgres():
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not any(found):
        pytest.skip("PostgreSQL's initdb is not installed")
    programs, user = Path(next(filter(None, found))).parent, "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", "data", *arguments],
                cwd=folder,
                user=user,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "start")
        try:
            yield f"postgresql://tester@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def add_run(engine, number, log, grade, *, kind="script", **columns):
    """Store a graded run of the quick suite, and return its id. A higher `number` is a later run."""
    from abstain_gym.leaderboard.database import runs
    from abstain_gym.leaderboard.grader import store_grade
    from abstain_gym.leaderboard.protocol import Declaration

    row = {"id": f"{number:016x}", "owner": "lab", "suite": "quick-v1", "tier": "replayed", "status": "queued"}
    row |= {"declared": Declaration(kind=kind).model_dump(), "by_host": False, "started": number, "touched": number}
    with engine.begin() as connection:
        connection.execute(runs.insert(), row | columns)
        store_grade(connection, row["id"], log, grade)
    return row["id"]


def links_in(html):
    """The files that a page links to."""
    return re.findall('<a [^>]*href="([^"#]+)', html)


class Board:
    def __init__(self, db, *options):
        self.db = db
        command = [sys.executable, "-m", "abstain_gym", "serve", "--port", "0", "--db", db, *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()

    def call(self, method, path, token=None, body=None, **headers):
        """The status, and the answer as JSON or else as text."""
        data = body if body is None or not isinstance(body, dict) else json.dumps(body).encode()
        headers = {name.replace("_", "-"): value for name, value in headers.items()} | {
            "Authorization": f"Bearer {token}"
        }
        try:
            response = urlopen(
                Request(self.url + (path if path[0] == "/" else f"/api/v1/{path}"), data, headers, method=method)
            )
        except HTTPError as error:
            response = error
        with response:
            is_json = response.headers["Content-Type"] == "application/json"
            return response.status, json.load(response) if is_json else response.read().decode()

    def graded(self, run_id, token):
        for _ in range(600):
            if (run := self.call("GET", f"runs/{run_id}", token)[1])["status"] == "graded":
                return run["metrics"]["all"]
            time.sleep(0.1)
        raise AssertionError(run)

    def entries(self, owner, query=""):
        return [entry for entry in self.call("GET", f"leaderboard{query}")[1] if entry["owner"] == owner]
