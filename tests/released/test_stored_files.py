"""The files that users stored with a release open whole."""

import json
from pathlib import Path

import pytest

from abstain_gym.evaluation import score
from abstain_gym.evaluation.examples import example_of
from abstain_gym.evaluation.playbook import Playbook

V1 = Path(__file__).with_name("v1")


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("release", ["v1", "v2"])
def test_a_released_run_file_replays_and_scores_as_it_did(release, stored):
    folder = Path(__file__).with_name(release)
    results = score(folder / "run.jsonl", stored=stored)
    lines = map(json.loads, (folder / "run.jsonl").read_text().splitlines())
    for verdict, line in zip(results.verdicts, lines, strict=True):
        assert verdict.model_dump(mode="json").items() >= line["verdict"].items()
    assert [warning for warning in results.warnings if "replay" in warning] == []
    expected = json.loads((folder / "scores.json").read_text())
    for row in expected:
        if stored and "calibration" in row:
            row["calibration"]["oracle"] = None  # only a replay gives it
    assert [{key: row[key] for key in old} for row, old in zip(results.rows(), expected, strict=True)] == expected


def test_a_released_playbook_loads_and_its_demonstrations_replay():
    playbook = Playbook.load(V1 / "playbook.yaml")
    assert playbook.lessons
    assert (
        [len(example_of(shown.task, shown.actions, {}).steps) for shown in playbook.demonstrations]
        == [len(shown.actions) for shown in playbook.demonstrations]
        != []
    )
