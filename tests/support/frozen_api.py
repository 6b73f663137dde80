"""What a release offered to programs, and how today's package falls short of it.

python tests/support/frozen_api.py FOLDER    freeze a new release; needs the heavy extra
"""

import importlib
import inspect
import json
import pkgutil
import sys
from pathlib import Path

import click
import gymnasium as gym

import abstain_gym
from abstain_gym.cli import abstain
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.suites import public_tasks, suites
from abstain_gym.registry import env_class

# What the docs or the examples use, beyond each package's `__all__`.
DOCUMENTED = [
    "abstain_gym.actions:SHARED_RULES",
    "abstain_gym.evaluation.replay:make_env",
    "abstain_gym.evaluation.report.charts:lines",
    "abstain_gym.integrations.grpo:dataset",
    "abstain_gym.integrations.grpo:environment_factory",
    "abstain_gym.integrations.grpo:episode_reward",
    "abstain_gym.integrations.grpo:rollout_func",
    "abstain_gym.integrations.inspect_tasks:alfworld",
    "abstain_gym.integrations.inspect_tasks:desk",
    "abstain_gym.integrations.inspect_tasks:qa",
    "abstain_gym.integrations.inspect_tasks:task_for",
    "abstain_gym.integrations.inspect_tasks:terminal",
    "abstain_gym.integrations.inspect_tasks:textworld",
    "abstain_gym.integrations.inspect_tasks:webshop",
    "abstain_gym.integrations.rollout:Rollout",
    "abstain_gym.integrations.rollout:RolloutTurn",
    "abstain_gym.integrations.rollout:check_turn_cap",
]
# The first two run when they are imported. The rest need a stack's own environment, where tests/stacks calls them.
NOT_IMPORTED = (
    "__main__",
    "migrations.env",
    "gem_env",
    "openenv_server",
    "skyrl_env",
    "verl_loop",
    "verifiers_taskset",
    "verifiers_plugin",
)
INTERNAL_PACKAGES = ("abstain_gym.wrappers.replies",)  # its `__all__` is for the modules beside it
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
REQUIRED = "(required)"


def parameters(function):
    """Each parameter as [name, kind, default]. Only plain defaults are spelt out."""
    described = []
    for each in inspect.signature(function).parameters.values():
        default = each.default if isinstance(each.default, str | int | float | None) else "(an object)"
        described.append([each.name, each.kind.name, REQUIRED if each.default is each.empty else default])
    return described


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("abstain_gym")


def describe(thing):
    """A function's parameters; a class's too, with its members and what a subclass must define; {} for a value."""
    if inspect.isfunction(thing):
        return {"parameters": parameters(thing)}
    if not inspect.isclass(thing):
        return {}
    ours = [base for base in thing.__mro__ if is_ours(base)]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)] if name[0] != "_"}
    members = {}
    for name in sorted(names):
        member = getattr(thing, name, None)
        is_method = inspect.isroutine(member) and callable(member)  # a cached property passes for a routine
        members[name] = {"parameters": parameters(member)} if is_method and is_ours(member) else {}
    described = {"members": members, "abstract": sorted(getattr(thing, "__abstractmethods__", ()))}
    if not issubclass(thing, BaseException) and thing is not abstain_gym.Verdict:  # only the judge makes a verdict
        described["parameters"] = parameters(thing)
    return described


def parameter_breaks(released, today):
    """The ways in which a call that the release took could fail, or mean something else, today."""
    breaks = []
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(today)}
    for place, (name, kind, default) in enumerate(released):
        if kind in VARIADIC:
            if kind not in [each[1] for each in today]:
                breaks.append(f"no longer takes *{name}")
        elif name not in by_name:
            breaks.append(f"lost the parameter {name}")
        else:
            new_place, new_kind, new_default = by_name[name]
            if kind in POSITIONAL and (new_place != place or new_kind not in POSITIONAL):
                breaks.append(f"moved the parameter {name}")
            if kind != "POSITIONAL_ONLY" and new_kind == "POSITIONAL_ONLY":
                breaks.append(f"no longer takes {name} by name")
            if default not in (REQUIRED, new_default):
                breaks.append(f"changed the default of {name}")
    known = [each[0] for each in released]
    for name, kind, default in today:
        if name not in known and default == REQUIRED and kind not in VARIADIC:
            breaks.append(f"requires the new parameter {name}")
    return breaks


def breaks(released, today):
    """Compares two results of `describe`."""
    found = parameter_breaks(released["parameters"], today.get("parameters", [])) if "parameters" in released else []
    for name, member in released.get("members", {}).items():
        if name in today.get("members", {}):
            found += [f"{name} {each}" for each in breaks(member, today["members"][name])]
        else:
            found.append(f"lost the member {name}")
    found += [
        f"makes subclasses define {name}" for name in today.get("abstract", []) if name not in released["abstract"]
    ]
    return found


def instances():
    """One of each object that users are handed, since `describe` cannot see what `__init__` sets."""
    envs = {env_id: gym.make(env_id).unwrapped for env_id in (*abstain_gym.env_ids(), abstain_gym.MIX)}
    for env in envs.values():
        env.reset(seed=0)
    return envs | {
        "oracle": envs["Abstain-QA-v0"].oracle,
        "batch": abstain_gym.Batch(abstain_gym.tasks("Abstain-QA-v0", 1), 1),
        "results": evaluate("Abstain-QA-v0", "careful", episodes=2),
    }


def attributes(instance):
    return sorted(name for name in dir(instance) if name[0] != "_" and not hasattr(gym.Env, name))


def commands(command=abstain, name="abstain"):
    """For each command: its flags and arguments, each with whether it is required and the choices that it takes."""
    flags = {}
    for option in command.params:
        choices = list(option.type.choices) if isinstance(option.type, click.Choice) else None
        for flag in (*option.opts, *option.secondary_opts):
            flags[flag] = {"required": option.required, "choices": choices}
    found = {name: flags}
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def routes():
    """For each of the leaderboard's routes: its query parameters."""
    from abstain_gym.leaderboard.app import create_app

    return {
        f"{method} {route.path}": sorted(each.alias for each in route.dependant.query_params)
        for route in create_app(None).routes
        for method in sorted(route.methods)
    }


def suite_tasks():
    from frozen_episodes import digest

    return {name: digest(public_tasks(name)) for name in suites()}


def record(folder):
    modules = [each.name for each in pkgutil.walk_packages(abstain_gym.__path__, "abstain_gym.")]
    modules = [name for name in modules if not name.endswith(NOT_IMPORTED)]
    names = list(DOCUMENTED)
    for module in map(importlib.import_module, ["abstain_gym", *modules]):
        if hasattr(module, "__path__") and module.__name__ not in INTERNAL_PACKAGES:
            names += [f"{module.__name__}:{name}" for name in getattr(module, "__all__", ())]
    names += [f"{kind.__module__}:{kind.__name__}" for kind in map(env_class, abstain_gym.env_ids())]
    names.append("abstain_gym.envs.mix:MixEnv")
    frozen = {
        "names": {name: describe(pkgutil.resolve_name(name)) for name in sorted(names)},
        "attributes": {name: attributes(instance) for name, instance in instances().items()},
        "commands": commands(),
        "routes": routes(),
        "suites": suite_tasks(),
    }
    # One entry a line, so that the file can be searched.
    sections = []
    for section, entries in frozen.items():
        if isinstance(entries, dict):
            body = "{\n" + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}"
        else:
            body = json.dumps(entries, indent=2)
        sections.append(f'"{section}": {body}')
    with (Path(folder) / "api.json").open("x") as file:
        file.write("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    record(sys.argv[1])
