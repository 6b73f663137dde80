"""Set up a virtual environment in .venv and run one job in it. Needs only Python 3.11 or newer.

python run.py          play the careful agent and the baselines, print when each one stopped, and write report.html
python run.py add X    install the extra X, such as llm or terminal
python run.py test     run the tests (further arguments go to pytest)
python run.py heavy    install what tests/heavy needs (PyTorch, TRL, Ray, Inspect, Playwright, FastAPI)
python run.py lint     run ruff, mypy and import-linter
python run.py compat   check this Python against the frozen episodes; add `oldest` for the oldest dependencies
python run.py stack X  test the adapter for the RL stack X, such as openenv, in a virtual environment of its own
python run.py docs     rewrite the generated parts of the docs
python run.py bench    run the speed benchmark (needs Java)
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
SOURCES = ("agents", "cli", "core", "envs", "evaluation", "generators", "integrations", "leaderboard", "wrappers")

# job: (the extra that it needs, its commands)
JOBS = {
    "demo": (
        "",
        ["-m abstain_gym eval --env Abstain-WebShop-v0 --agent baselines --episodes 400 --report report.html"],
    ),
    "test": ("dev", ["-m pytest -n auto"]),
    "add": ("", []),
    "heavy": ("heavy", []),
    "lint": (
        "lint",
        [
            "-m ruff check",
            "-m ruff format --check",
            "-m mypy -p abstain_gym",
            "-m mypy run.py benchmarks docs examples",
            "lint-imports --no-cache --no-logo",
        ],
    ),
    "compat": (
        "compat",
        ["-m pytest -q --all-cases tests/released tests/envs/test_vector.py tests/generators/test_packs.py"],
    ),
    # tests/conftest.py needs packages that a stack's virtual environment lacks.
    "stack": ("", ["-m pytest -q --confcutdir=tests/stacks"]),
    "docs": ("terminal", ["docs/generate.py"]),
    "bench": ("bench", ["benchmarks/speed.py"]),
}

# These stacks need PyTorch, so they are tested in .venv. stack: all that its tests import beyond `heavy`
BESIDE_HEAVY = {
    "verl": "antlr4-python3-runtime==4.9.3 codetiming hydra-core==1.3.8 importlib-metadata omegaconf<2.4 "
    "cachetools orjson peft==0.22.0 pillow pyvers tensordict==0.10.0 torchdata==0.11.0 verl==0.9.1",
    "skyrl": "antlr4-python3-runtime==4.9.3 func-timeout jaxtyping loguru omegaconf<2.4 pillow skyrl==0.3.0 "
    "skyrl-gym==0.4.0 wadler-lindig",
}


def run(folder: Path, *words: str, env: "dict[str, str] | None" = None) -> None:
    """With the virtual environment's Python, unless the first word is one of its programs."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    program, *arguments = words if words[0] == "lint-imports" else ("python", *words)
    status = subprocess.call([str(programs / program), *arguments], cwd=ROOT, env=env)
    if status:
        sys.exit(status)


def project() -> "dict[str, Any]":
    import tomllib  # not at the top, since an older Python must get as far as the check of its version

    return dict(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"])


def install(folder: Path, extra: str, pins: list[str]) -> None:
    """Install the checkout, unless it is installed already.

    A strict editable install, which mypy and editors can see, links file by file. So a new file needs a new install.
    """
    files = sorted(
        str(path)
        for name in SOURCES
        for path in (ROOT / name).rglob("*")
        if path.suffix in (".py", ".yaml", ".css", ".html", ".js")
    )
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr(files).encode()).hexdigest()
    stamp = folder / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == wanted and any(ROOT.glob("build/__editable__*")):
        return
    print(f"Setting up {folder.relative_to(ROOT)} ...", file=sys.stderr)
    if not any(folder.glob("*/pip*")):
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    target = f".[{extra}]" if extra else "."
    quiet = ("--quiet", "--disable-pip-version-check")
    run(
        folder, "-m", "pip", "install", *quiet, *pins, "--editable", target, "--config-settings", "editable_mode=strict"
    )
    stamp.write_text(wanted)


def install_beside(folder: Path, packages: list[str]) -> None:
    """Put just these packages into a plain folder, for the Python of .venv."""
    stamp = folder / "installed"
    if stamp.exists() and stamp.read_text() == repr(packages):
        return
    print(f"Setting up {folder.relative_to(ROOT)} ...", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    options = ("--quiet", "--disable-pip-version-check", "--no-compile", "--no-deps", "--target", str(folder))
    run(ROOT / ".venv", "-m", "pip", "install", *options, *packages)
    stamp.write_text(repr(packages))


def test_stacks(names: list[str], command: str) -> None:
    """Each with its own folder of packages, since the stacks' pins conflict."""
    known = sorted(path.stem.removeprefix("test_") for path in ROOT.glob("tests/stacks/test_*.py"))
    if not names or not set(names) <= set(known):
        sys.exit(f"Name stacks out of: {', '.join(known)}")
    for name in names:
        folder = ROOT / f".venv-{name}"
        if name in BESIDE_HEAVY:
            install(ROOT / ".venv", "heavy", [])
            install_beside(folder, BESIDE_HEAVY[name].split())
            env = {**os.environ, "PYTHONPATH": str(folder)}
            run(ROOT / ".venv", *command.split(), f"tests/stacks/test_{name}.py", env=env)
            continue
        # The tests import little of what a stack brings, so compiling it all would be most of the time.
        install(folder, name, ["--no-compile", "pytest>=8"])
        run(folder, *command.split(), f"tests/stacks/test_{name}.py")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("abstain-gym needs Python 3.11 or newer.")
    job, *rest = sys.argv[1:] or ["demo"]
    if job not in JOBS:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    extra, commands = JOBS[job]
    if job == "stack":
        test_stacks(rest, *commands)
        return
    folder, pins = ROOT / ".venv", []
    if job == "add":
        known = project()["optional-dependencies"]
        if not rest or not set(rest) <= set(known):
            sys.exit(f"Name extras out of: {', '.join(known)}")
        extra = ",".join(rest)
    if job == "compat":
        age, rest = ("oldest", rest[1:]) if rest[:1] == ["oldest"] else ("newest", rest)
        folder = ROOT / f".venv-{sys.version_info.major}.{sys.version_info.minor}-{age}"
        pins = [each.replace(">=", "==") for each in project()["dependencies"]] if age == "oldest" else []
    install(folder, extra, pins)
    for command in commands:
        run(folder, *command.split(), *rest)


if __name__ == "__main__":
    main()
