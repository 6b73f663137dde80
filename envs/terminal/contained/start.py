"""The script that a worker process runs. Its argument is the folder that holds bashkit."""

import sys
from os.path import dirname
from types import ModuleType


def main() -> None:
    # A worker is started again after every crash. Empty stand-ins for the packages above this one keep Gymnasium and
    # NumPy from loading, which would take most of that time.
    folder = dirname(__file__)  # noqa: PTH120 - pathlib is slow to import
    for package in ("abstain_gym.envs.terminal", "abstain_gym.envs", "abstain_gym"):
        folder = dirname(folder)  # noqa: PTH120
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [folder]
    sys.path.append(sys.argv[1])

    from abstain_gym.envs.terminal.contained.worker import serve

    serve()


if __name__ == "__main__":
    main()
