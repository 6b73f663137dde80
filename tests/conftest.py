import io
import os
import sys

import pytest
from chat_server import ChatServer
from hypothesis import HealthCheck, settings

from abstain_gym.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_api(monkeypatch):
    for name in ("ABSTAIN_DB", "ABSTAIN_TOKEN", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def abstain(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(command, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        main(command.split() if isinstance(command, str) else command)
        return capsys.readouterr()

    return run


@pytest.fixture
def refusal(abstain, capsys):
    """The one line with which a command exits with status 2."""

    def run(command):
        with pytest.raises(SystemExit) as stop:
            abstain(command)
        out, err = capsys.readouterr()
        assert (stop.value.code, out, err.count("\n")) == (2, "", 1)
        return err

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ABSTAIN_THOROUGH"):
        report.outcome = "failed"
    return report
