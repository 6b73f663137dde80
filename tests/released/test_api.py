"""All that a release offered to programs is still there: names, parameters, command flags and routes."""

import importlib
import json
import pkgutil
from pathlib import Path

import frozen_api
import pytest

RELEASES = {path.parent.name: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*/api.json"))}
EXTRAS = {"inspect_tasks": "inspect_ai", "grpo": "trl"}


def cases(section):
    return [(release, name) for release, api in RELEASES.items() for name in api[section]]


@pytest.mark.parametrize(("release", "name"), cases("names"))
def test_a_released_name_takes_the_calls_that_it_took(release, name):
    if needed := EXTRAS.get(name.partition(":")[0].rpartition(".")[2]):
        pytest.importorskip(needed, reason="run: python3 run.py heavy")
    assert frozen_api.breaks(RELEASES[release]["names"][name], frozen_api.describe(pkgutil.resolve_name(name))) == []


@pytest.mark.parametrize("name", RELEASES["v1"]["evaluation_modules"])
def test_a_released_module_keeps_its_import_path(name):
    if name.endswith("ray_cluster"):
        pytest.importorskip("ray", reason="run: python3 run.py heavy")
    module = importlib.import_module(name)
    parent, _, last = name.rpartition(".")
    assert getattr(importlib.import_module(parent), last) is module


def test_environments_oracles_batches_and_results_keep_their_attributes():
    today = frozen_api.instances()
    lost = [
        f"{kind}.{name}"
        for release, kind in cases("attributes")
        for name in RELEASES[release]["attributes"][kind]
        if name not in dir(today[kind])
    ]
    assert lost == []


@pytest.mark.parametrize(("release", "command"), cases("commands"))
def test_a_command_takes_the_flags_that_it_took(release, command):
    released, today = RELEASES[release]["commands"][command], frozen_api.commands()[command]
    assert [flag for flag in released if flag not in today] == []
    for flag, now in today.items():
        then = released.get(flag, {"required": False, "choices": None})
        assert then["required"] or not now["required"], flag
        if flag in released and now["choices"] is not None:
            assert set(now["choices"]) >= set(then["choices"] or ["any text"]), flag


@pytest.mark.parametrize("release", RELEASES)
def test_the_leaderboard_keeps_its_routes(release):
    pytest.importorskip("fastapi", reason="run: python3 run.py heavy")
    released, today = RELEASES[release]["routes"], frozen_api.routes()
    assert [route for route in released if route not in today] == []
    assert [route for route, query in released.items() if not set(query) <= set(today[route])] == []


def test_the_suites_hold_the_same_tasks():
    today = frozen_api.suite_tasks()
    assert [name for release, name in cases("suites") if today.get(name) != RELEASES[release]["suites"][name]] == []


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a: None, ["lost the parameter b"]),
        (lambda a, c=0, b=1: None, ["moved the parameter b"]),
        (lambda a, b=2: None, ["changed the default of b"]),
        (lambda a, /, b=1: None, ["no longer takes a by name"]),
        (lambda a, b=1, *, c: None, ["requires the new parameter c"]),
    ],
)
def test_the_guard_tells_a_break_from_an_addition(today, expected):
    assert frozen_api.breaks(frozen_api.describe(lambda a, b=1: None), frozen_api.describe(today)) == expected
