import io
import os
import sys
from collections import Counter

import gymnasium as gym
import json_parcel
import natural_parcel
import pytest
from chat_server import ChatServer
from grouped_suite import GROUPED
from hypothesis import HealthCheck, settings
from natural import NATURAL_IDS

from abstain_gym import registry
from abstain_gym.cli import main
from abstain_gym.evaluation.report.canvas import Chart
from abstain_gym.evaluation.running.suites import Suite, public_episodes, suites
from abstain_gym.family_cache import forget_families
from abstain_gym.generators.schema import validate

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_api(monkeypatch):
    providers = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
    for name in ("ABSTAIN_DB", "ABSTAIN_TOKEN", *providers):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture(autouse=True)
def _patches_reach_generators(monkeypatch):
    """A family that was drawn before a patch must not be played under it, nor one drawn under it afterwards."""

    def then_forgetting(patch):
        def patch_and_forget(*args, **kwargs):
            patch(*args, **kwargs)
            forget_families()

        return patch_and_forget

    for name in ("setattr", "setitem", "delattr", "delitem", "undo"):
        setattr(monkeypatch, name, then_forgetting(getattr(monkeypatch, name)))


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def parcel():
    """Registers the small environment that has a natural briefing, for one test."""
    natural_parcel.register()
    yield
    del registry._entries[natural_parcel.PARCEL], gym.registry[natural_parcel.PARCEL]


@pytest.fixture
def json_id():
    """Registers the small environment that has JSON tools, for one test."""
    json_parcel.register()
    yield json_parcel.JSON_PARCEL
    del registry._entries[json_parcel.JSON_PARCEL], gym.registry[json_parcel.JSON_PARCEL]


@pytest.fixture(params=NATURAL_IDS)
def natural_id(request, parcel):
    """Each environment that has a natural briefing."""
    return request.param


@pytest.fixture
def grouped_suite(parcel, monkeypatch, tmp_path_factory):
    """Adds a suite with groups to the shipped ones, for one test."""
    file = tmp_path_factory.mktemp("suites") / "grouped-v1.yaml"
    file.write_text(GROUPED)
    suite = validate(file, Suite)
    monkeypatch.setitem(suites(), suite.id, suite)
    yield suite
    public_episodes.cache_clear()


@pytest.fixture
def no_drawing(monkeypatch):
    """For tests that do not look at a report's figures, on which most of its time goes."""
    monkeypatch.setattr(Chart, "render", lambda self, *formats: [b"<svg/>"] * len(formats))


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


def pytest_addoption(parser):
    parser.addoption("--all-cases", action="store_true", help="Run every case of the tests marked quick_cases.")


def pytest_collection_modifyitems(config, items):
    """Outside a thorough run, keep only the first few cases of a slow test."""
    if os.environ.get("ABSTAIN_THOROUGH") or config.getoption("--all-cases"):
        return
    seen, kept, dropped = Counter(), [], []
    for item in items:
        mark, test = item.get_closest_marker("quick_cases"), item.nodeid.partition("[")[0]
        seen[test] += 1
        is_dropped = mark and seen[test] > mark.args[0]
        (dropped if is_dropped else kept).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ABSTAIN_THOROUGH"):
        report.outcome = "failed"
    return report
