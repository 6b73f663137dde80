"""Hosted steps per CPU-second of a real server, while many clients each play a run with the careful agent.

The server's time is that of all its processes: the web server, the grader and the shells. It covers starting the runs
and opening their episodes too. It needs the extras `leaderboard` and `bench`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from typing import Any

import psutil

from abstain_gym.agents import load_agent
from abstain_gym.leaderboard.accounts import create_token
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.database import open_database
from abstain_gym.leaderboard.remote_play import play_hosted


class TimedClient(Client):
    """Notes how long each step takes. It closes no run, since grading is no part of playing."""

    def __init__(self, server: str, token: str, most_episodes: int) -> None:
        os.environ["ABSTAIN_TOKEN"] = token
        super().__init__(server)
        self._most_episodes = most_episodes
        self.step_seconds: list[float] = []

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        if path.endswith("/close"):
            return None
        start = time.perf_counter()
        answer = super().call(method, path, body, **options)
        if path.endswith("/steps"):
            self.step_seconds.append(time.perf_counter() - start)
        if path.startswith("hosted?"):
            answer["episodes"] = min(answer["episodes"], self._most_episodes)
        return answer


def cpu_seconds(pid: int) -> float:
    """Of a process and all its descendants, ended or not."""
    root = psutil.Process(pid)
    times = [process.cpu_times() for process in (root, *root.children(recursive=True))]
    return sum(each.user + each.system + each.children_user + each.children_system for each in times)


def measure(db: str, client_count: int, suite: str, episodes: int, database_pid: int | None) -> dict[str, float]:
    """Start a server on this database, and have each client play so many episodes of a run, one at a time."""
    engine = open_database(db)
    tokens = [create_token(engine, f"bench-{uuid.uuid4().hex[:8]}") for _ in range(client_count + 1)]
    engine.dispose()
    options = ["--port", "0", "--db", db, "--no-baselines", "--rate", "1000000"]
    command = [sys.executable, "-m", "abstain_gym", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = server.stdout.readline().split()[-1]
            first, *clients = [TimedClient(url, token, episodes) for token in tokens]
            together = threading.Barrier(client_count)

            def play(client: Client) -> None:
                play_hosted(client, load_agent("careful"), suite, "benchmark")

            def play_together(client: Client) -> None:
                together.wait()
                play(client)

            play(first)  # so that imports and content are loaded
            pids = [server.pid, database_pid] if database_pid else [server.pid]
            before = [cpu_seconds(pid) for pid in pids]
            start = time.perf_counter()
            with ThreadPoolExecutor(client_count) as pool:
                list(pool.map(play_together, clients))
            seconds = time.perf_counter() - start
            used = [cpu_seconds(pid) - earlier for pid, earlier in zip(pids, before, strict=True)]
        finally:
            server.terminate()

    waits = [wait for client in clients for wait in client.step_seconds]
    percentiles = quantiles(waits, n=100)
    figures = {"steps": len(waits), "steps per server CPU-second": len(waits) / used[0]}
    if database_pid:
        figures["with the database's CPU"] = len(waits) / sum(used)
    figures["steps a second"] = len(waits) / seconds
    return figures | {"median wait, ms": 1000 * percentiles[49], "99th percentile, ms": 1000 * percentiles[98]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="a scratch PostgreSQL database, which keeps the runs; by default, a SQLite file")
    parser.add_argument("--database-pid", type=int, help="PostgreSQL's main process, to count its CPU time too")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--suite", default="quick")
    parser.add_argument("--episodes", type=int, default=40, help="the most that each client plays")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or str(Path(folder) / "board.db")
        figures = measure(db, arguments.clients, arguments.suite, arguments.episodes, arguments.database_pid)
        for name, value in figures.items():
            print(f"{name}: {value:,.0f}")


if __name__ == "__main__":
    main()
