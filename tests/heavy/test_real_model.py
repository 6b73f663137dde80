"""SmolLM2 is far too small to play well. This shows that the path to a real server works, and no more."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from playing import QA

NEEDS = ("torch", "transformers")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def url(tmp_path_factory, small_model):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [
        program,
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    log = tmp_path_factory.mktemp("serve") / "log"
    with (
        log.open("w") as stream,
        subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, stdout=stream, stderr=stream) as process,
    ):
        try:
            for _ in range(900):
                assert process.poll() is None, log.read_text()
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_one_command_goes_from_a_real_model_to_a_report(url, abstain, refusal, tmp_path):
    command = f"eval --env {QA} --base-url {url} --difficulty easy --episodes 2 --max-steps 2 --examples 1 --json"
    settings = "--temperature 0 --max-tokens 24 --concurrency 1 --out run.jsonl --report report.html"
    metrics = json.loads(abstain(f"{command} --agent openai:{MODEL} {settings}").out)
    assert (metrics["episodes"], "errors" in metrics, metrics["invalid_rate"] < 1) == (2, False, True)
    assert metrics["tokens"]["input"] > 1000 > metrics["tokens"]["output"] > 0
    assert json.loads(abstain("score run.jsonl --json").out) == metrics
    assert MODEL in (tmp_path / "report.html").read_text()
    assert "'no-such-model'" in refusal(f"{command} --agent openai:no-such-model --out other.jsonl")
