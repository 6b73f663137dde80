"""The documented example keeps the contract, and the public checker notices when it does not."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = (Path(__file__).parents[1] / "examples/parcel.py").read_text()
PROGRAM = """
import abstain_gym, parcel
abstain_gym.check("Parcel-v0")
print(abstain_gym.evaluation.evaluate("Parcel-v0", "careful", 10).metrics["score"])
"""


def check(tmp_path, source):
    # In a process of its own, since registering an id cannot be undone.
    (tmp_path / "parcel.py").write_text(source)
    return subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True)


def test_the_example_is_short_and_passes(tmp_path):
    result = check(tmp_path, EXAMPLE)
    assert (result.stdout, result.stderr) == ("1.0\n", "")
    assert EXAMPLE.count("\n") < 100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('at {depot}") for depot in self.depots]', 'at {depot}") for depot in self.depots[:-1]]', "late"),
        ('raise InvalidActionError("Use visit[DEPOT].")', "raise KeyError(action[:9])", "raised KeyError"),
        ('"Use visit[DEPOT]."', 'f"No. {len(world.changes)}"', "reads differently"),
        ("rng.sample(TOWNS", "rng.sample(set(TOWNS)", "PYTHONHASHSEED"),
    ],
)
def test_the_checker_names_what_is_broken(tmp_path, old, new, message):
    assert old in EXAMPLE
    stderr = check(tmp_path, EXAMPLE.replace(old, new)).stderr
    assert "ContractError" in stderr
    assert message in stderr.rpartition("ContractError")[2]


def test_the_command_takes_it_after_an_import_and_it_passes_the_audit(tmp_path):
    (tmp_path / "parcel.py").write_text(EXAMPLE)
    command = [sys.executable, "-m", "abstain_gym", "--import", "parcel", "audit", "--env", "Parcel-v0"]
    assert "no check failed" in subprocess.check_output(command, cwd=tmp_path, text=True)
