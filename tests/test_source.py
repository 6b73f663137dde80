"""The source stays a place that a newcomer can enter."""

import ast
import graphlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest

import abstain_gym
from abstain_gym.envs import AbstainEnv

PACKAGE = Path(abstain_gym.__file__).parent
TREES = {
    ".".join(["abstain_gym", *path.relative_to(PACKAGE).with_suffix("").parts]).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}
RELEASED = json.loads((Path(__file__).parent / "released/v2/api.json").read_text())["names"]
PUBLIC = [name for name, described in RELEASED.items() if described and "integrations" not in name]


def imported_by(tree):
    """Also what is imported inside a function, or for type checkers alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for name in node.names:
                inner = f"{node.module}.{name.name}"
                yield inner if inner in TREES else node.module


def test_no_modules_import_each_other_in_a_circle():
    # The top package only gathers names, and loads the heavy ones on first use.
    graph = {name: set(imported_by(tree)) & set(TREES) for name, tree in TREES.items() if name != "abstain_gym"}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)


def test_every_module_and_class_says_what_it_is():
    silent = [
        f"{name} {getattr(node, 'name', '')}"
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


@pytest.mark.parametrize("name", PUBLIC)
def test_help_names_every_argument_of_the_public_api(name):
    thing = pkgutil.resolve_name(name)
    text = f"{thing.__doc__} {thing.__init__.__doc__ if inspect.isclass(thing) else ''}"
    if "`AbstainEnv`" in text:  # an environment takes its base class's arguments, and says so
        text += AbstainEnv.__doc__
    if name.endswith(":Oracle"):  # users are handed one, and never make it
        assert "env.unwrapped.oracle" in text
        return
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    parameters = [] if is_error else inspect.signature(thing).parameters.values()
    assert thing.__doc__
    assert [each.name for each in parameters if each.kind not in variadic and each.name not in text] == []
