"""The package works away from the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playing import ENV_IDS

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]
PROGRAM = f"""
import gymnasium as gym
for env_id in {ENV_IDS}:
    env = gym.make("abstain_gym:" + env_id)
    env.reset(seed=1)
    assert [env.step(action) for action in env.unwrapped.oracle.plan()][-1][1] == 1
import abstain_gym.cli
print(abstain_gym.cli.__file__)
"""


@pytest.mark.quick_cases(0)
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_plays(tmp_path, route):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "*.pyc")
    )
    if route == "wheel":
        subprocess.check_call([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source])
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=0"]
        for command in ("init -q", "add -A", "commit -qm copy"):
            subprocess.check_call([*git, *command.split()])
        requirement = f"git+{source.as_uri()}"
    site = tmp_path / "site"
    subprocess.check_call([*PIP, "install", *OFFLINE, "--target", site, requirement])
    environment = {**os.environ, "PYTHONPATH": str(site)}
    found_at = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, text=True)
    assert Path(found_at.strip()).is_relative_to(site)
    packages = {path.name for path in site.iterdir() if "." not in path.name and path.name != "bin"}
    assert packages == {"abstain_gym", "abstain_verifiers"}
