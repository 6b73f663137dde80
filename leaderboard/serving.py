"""Runs the service: the web server in this process, and grading in others, so that no replay can stall a page."""

import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from abstain_gym.errors import InputError
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.leaderboard.app import create_app
from abstain_gym.leaderboard.database import open_database
from abstain_gym.leaderboard.grader import add_next_baseline
from abstain_gym.leaderboard.host import UNCONFIGURED, Host
from abstain_gym.leaderboard.lanes import grading

LOOPBACK = "127.0.0.1"


def serve(
    db: str,
    port: int,
    quota: int,
    rate: float,
    say: Callable[[str], None],
    *,
    baselines: bool,
    host: Host = UNCONFIGURED,
) -> None:
    """Serve the leaderboard on loopback until the process is told to stop, and then exit.

    Args:
        db: The database's URL, or the path of a SQLite file.
        port: The port to listen on; 0 takes any that is free.
        quota: How many runs an owner may start in each tier in 24 hours.
        rate: How many requests a second one address may make.
        say: Is given one line with the address, once the port is open.
        baselines: Whether to play and rank the built-in baselines.
        host: What the page on how to submit says of this host.
    """
    engine = open_database(db)
    if baselines:
        # So that the first page is not empty. The grader plays those of the larger suites in the background.
        while add_next_baseline(engine, suite_named("quick")):
            pass
    listener = _listen(port)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn passes it on once it has stopped
    with listener, grading(engine, baselines=baselines) as is_grading:
        app = create_app(engine, quota=quota, rate=rate, is_grading=is_grading, host=host, plays_baselines=baselines)
        _, bound_port = listener.getsockname()
        say(f"Serving on http://{LOOPBACK}:{bound_port}")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])
        raise SystemExit  # which also ends the grader; whatever it had in hand stays queued


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # a step's small answer is sent at once
    return listener
