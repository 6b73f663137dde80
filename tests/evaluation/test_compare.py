import json

import pytest
from playing import QA

from abstain_gym import InputError
from abstain_gym.evaluation import compare, evaluate


@pytest.fixture(scope="module")
def verdicts():
    results = evaluate(QA, ["careful", "stop-at-8"], 200)
    return {agent: group for (agent, _), group in results.groups.items()}


def test_the_interval_is_that_of_the_paired_differences(verdicts):
    a, b = verdicts["careful"], verdicts["stop-at-8"]
    recall = compare(a, b).metrics["overall_recall"]
    error = (recall.b * (1 - recall.b) / 100) ** 0.5
    assert recall.a == 1
    assert recall.difference == pytest.approx(1 - recall.b)
    assert recall.ci == pytest.approx([recall.difference - 1.96 * error, recall.difference + 1.96 * error], abs=0.015)
    assert {(each.difference, *each.ci) for each in compare(b, b[::-1]).metrics.values()} == {(0, 0, 0)}


def test_only_common_tasks_count_and_each_counts_once(verdicts):
    a, b = verdicts["careful"], verdicts["stop-at-8"]
    uneven = compare(a[:120], b[20:] + b[20:40] * 3)
    assert uneven.pairs == 100
    assert uneven.only_a == 20
    assert uneven.only_b == 80
    assert uneven.metrics == compare(a[20:120], b[20:120]).metrics
    with pytest.raises(InputError, match="no task in common"):
        compare(a[:2], b[2:])


def test_the_command_picks_agents_out_of_a_file(abstain, refusal):
    abstain("eval --agent careful,stubborn --episodes 6 --out run.jsonl")
    assert "choose one with --agent-a: careful, stubborn" in refusal("compare run.jsonl run.jsonl")
    command = "compare run.jsonl run.jsonl --agent-a careful --agent-b stubborn"
    assert json.loads(abstain(f"{command} --json").out)["metrics"]["score"] == {
        "a": 1,
        "b": 0.125,
        "difference": 0.875,
        "ci": [0.875, 0.875],
    }
    _, net_score_line, score_line, *_ = abstain(command).out.splitlines()
    assert net_score_line.split()[:3] == ["net_score", "1.000", "0.125"]
    assert " ".join(score_line.split()) == "score 1.000 0.125 +0.875 +0.875 to +0.875 *"
