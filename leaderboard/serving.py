"""Runs the service: the web server in this process, and the grader in another, so that no replay can stall a page."""

import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from abstain_gym.errors import InputError
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.leaderboard.app import create_app
from abstain_gym.leaderboard.database import open_database
from abstain_gym.leaderboard.grader import seed_next, work_forever

LOOPBACK = "127.0.0.1"


def serve(db: str, port: int, quota: int, rate: float, say: Callable[[str], None], *, baselines: bool) -> None:
    engine = open_database(db)
    while baselines and seed_next(engine, suite_named("quick")):  # the larger suites' follow in the background
        pass
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn passes it on once it has stopped
    with listener, processes(1) as (pool, _):
        grading = pool.submit(work_forever, db, seed=baselines)
        app = create_app(engine, quota=quota, rate=rate, is_grading=lambda: not grading.done())
        say(f"Serving on http://{LOOPBACK}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)).run([listener])
        raise SystemExit  # which also ends the grader; whatever it had in hand stays queued
