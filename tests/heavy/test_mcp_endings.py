"""The ways in which a client may leave a real `abstain mcp` in the middle of an episode."""

import json
import signal
import subprocess
import sys

import pytest
from natural import lines_of
from playing import QA

NEEDS = ("mcp", "fcntl")


def send(server, **message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def ask(server, method, **params):
    send(server, id=1, method=method, params=params)
    return json.loads(server.stdout.readline())


@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM", "SIGINT", "SIGQUIT", "stdin", "stdout"])
def test_the_open_episode_is_written_and_the_server_exits(tmp_path, ending):
    out = tmp_path / "run.jsonl"
    command = [sys.executable, "-m", "abstain_gym", "mcp", "--env", QA, "--out", str(out)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        client = {"name": "test", "version": "1"}
        ask(server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(server, method="notifications/initialized")
        ask(server, "tools/call", name="next_episode", arguments={})
        ask(server, "tools/call", name="act", arguments={"action": "search[Oak]"})
        if ending == "stdin":
            server.stdin.close()
        elif ending == "stdout":
            server.stdout.close()
            send(server, id=2, method="ping")
        else:
            server.send_signal(getattr(signal, ending))
        assert server.wait(20) == 0
    (line,) = lines_of(out)
    assert (line["actions"], line["verdict"]["outcome"]) == (["search[Oak]"], "timeout")
    assert sorted(file.name for file in tmp_path.iterdir()) == [".run.jsonl.locks", "run.jsonl"]  # and no journal
