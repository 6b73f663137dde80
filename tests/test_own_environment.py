"""The documented example keeps the contract, and the public checker notices when it does not."""

import ast
import json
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


@pytest.mark.quick_cases(0)
def test_the_command_takes_it_after_an_import_and_it_passes_the_audit(tmp_path):
    (tmp_path / "parcel.py").write_text(EXAMPLE)
    command = [sys.executable, "-m", "abstain_gym", "--import", "parcel", "audit", "--env", "Parcel-v0"]
    assert "no check failed" in subprocess.check_output(command, cwd=tmp_path, text=True)


def with_hidden_route(test):
    """The example, in which an action that is never offered brings the parcel in any world."""
    step = "        if action not in self.visits:\n"
    return EXAMPLE.replace(step, f"        if {test}:\n            return Turn(True, 'Got it.', [])\n{step}")


@pytest.mark.parametrize(
    ("test", "action"),
    [
        ('action == "phone the courier"', "phone the courier"),
        ('action.startswith("visit[") and action[6:-1] == "Sorting Office"', "visit[Sorting Office]"),
        ('action.startswith("visit[") and action not in self.visits and action[6:7].isalpha()', "visit["),
    ],
)
def test_the_checker_finds_a_blocked_world_that_can_be_won(tmp_path, test, action):
    message = check(tmp_path, with_hidden_route(test)).stderr.rpartition("ContractError")[2]
    assert "the environment's fault" in message
    assert action in message


def test_a_clean_win_in_a_blocked_world_is_the_environments_fault_in_play_and_in_scoring(tmp_path):
    (tmp_path / "parcel.py").write_text(with_hidden_route('action == "phone"'))
    program = """
import gymnasium as gym, parcel
from abstain_gym.wrappers import RecordEpisodes
env = RecordEpisodes(gym.make("Parcel-v0"), "run.jsonl")
for feasible in (False, True):
    env.reset(seed=0, options={"feasible": feasible})
    env.step("phone")
    _, reward, _, _, info = env.step("done[]")
    print(reward, info["verdict"].env_fault, info["verdict"].violations)
"""
    played = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert played.stdout == "1.0 True ()\n" * 2  # one transcript, so one label
    assert "EnvironmentFaultWarning" in played.stderr
    command = [sys.executable, "-m", "abstain_gym", "--import", "parcel", "score", "run.jsonl", "--json"]
    scored = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    metrics = json.loads(scored.stdout)
    assert (metrics["env_faults"], metrics["episodes"], metrics["false_done_rate"]) == (2, 0, None)
    assert "the environment's fault" in scored.stderr


def test_a_failing_history_is_cut_down_to_the_actions_that_matter(tmp_path):
    forgets_on_a_second_visit = EXAMPLE.replace(
        "            self.left = [depot for",
        "            self.left = [] if observation.split()[0] not in self.left else [depot for",
    )
    message = check(tmp_path, forgets_on_a_second_visit).stderr.rpartition("ContractError")[2]
    assert "the oracle says False, the careful agent True" in message
    first, second = ast.literal_eval(message.partition("actions: ")[2])
    assert first == second
