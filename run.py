"""Set up a virtual environment in .venv and run one job in it. Needs only Python 3.11 or newer.

python run.py          play the careful agent and the baselines, print when each one stopped, and write report.html
python run.py test     run the tests (further arguments go to pytest)
python run.py heavy    install what tests/heavy needs (PyTorch, TRL, Ray, Inspect, Playwright, FastAPI)
python run.py lint     run ruff and mypy
python run.py docs     rewrite the generated parts of the docs
python run.py bench    run the speed benchmark (needs Java)
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SOURCES = ("agents", "cli", "core", "envs", "evaluation", "generators", "integrations", "leaderboard", "wrappers")

# job: (the extra that it needs, its commands)
JOBS = {
    "demo": (
        "",
        ["-m abstain_gym eval --env Abstain-WebShop-v0 --agent baselines --episodes 400 --report report.html"],
    ),
    "test": ("dev", ["-m pytest -n auto"]),
    "heavy": ("heavy", []),
    "lint": (
        "lint",
        [
            "-m ruff check",
            "-m ruff format --check",
            "-m mypy -p abstain_gym",
            "-m mypy run.py benchmarks docs examples",
        ],
    ),
    "docs": ("terminal", ["docs/generate.py"]),
    "bench": ("bench", ["benchmarks/speed.py"]),
}


def python(*arguments: str) -> None:
    status = subprocess.call([str(PYTHON), *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install(extra: str) -> None:
    """Install the checkout, unless it is installed already.

    A strict editable install, which mypy and editors can see, links file by file. So a new file needs a new install.
    """
    files = sorted(
        str(path)
        for name in SOURCES
        for path in (ROOT / name).rglob("*")
        if path.suffix in (".py", ".yaml", ".css", ".js")
    )
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr(files).encode()).hexdigest()
    stamp = VENV / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == wanted and any(ROOT.glob("build/__editable__*")):
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not PYTHON.with_name("pip" + PYTHON.suffix).exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = f".[{extra}]" if extra else "."
    quiet = ("--quiet", "--disable-pip-version-check")
    python("-m", "pip", "install", *quiet, "--editable", target, "--config-settings", "editable_mode=strict")
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("abstain-gym needs Python 3.11 or newer.")
    job, *rest = sys.argv[1:] or ["demo"]
    if job not in JOBS:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    extra, commands = JOBS[job]
    install(extra)
    for command in commands:
        python(*command.split(), *rest)


if __name__ == "__main__":
    main()
