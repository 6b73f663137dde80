"""Keeps the import paths of the first release, such as `abstain_gym.evaluation.replay`, for modules now in groups."""

import importlib
import sys

_PACKAGE = "abstain_gym.evaluation"

# group: the modules in it that were released directly under `evaluation`. A new module needs no entry.
_MOVED = {
    "running": (
        "allowance",
        "estimate",
        "playing",
        "ray_cluster",
        "resume",
        "runner",
        "suites",
        "task_files",
        "threads",
        "workers",
    ),
    "measuring": (
        "bootstrap",
        "calibration",
        "comparison",
        "logs",
        "metrics",
        "replay",
        "results",
        "scoring",
        "tables",
    ),
    "teaching": ("examples", "learning", "models", "playbook", "training_data"),
    "checking": ("auditing", "contract", "hash_seeds"),
}


def keep_old_paths() -> None:
    """Make each old path another name for the very same module, and for the modules inside it."""
    for group, names in _MOVED.items():
        for name in names:
            old, new = f"{_PACKAGE}.{name}", f"{_PACKAGE}.{group}.{name}"
            setattr(sys.modules[_PACKAGE], name, importlib.import_module(new))
            for path, module in list(sys.modules.items()):
                if path == new or path.startswith(f"{new}."):
                    sys.modules[old + path.removeprefix(new)] = module
